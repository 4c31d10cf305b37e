-- Usage: misra.lua PAGE FINDINGS...
-- Counts cppcheck's MISRA findings by rule, and fails on a rule that the page's table does not list.

local listed = {}
for line in io.lines(arg[1]) do
  listed[line:match("^| (%d+%.%d+) |") or ""] = true
end

local rules, by_number, seen, is_listed = {}, {}, {}, true
for index = 2, #arg do
  for line in io.lines(arg[index]) do
    local number, file, place = line:match("^misra%-c2012%-(%S+) .-([^/:]*)(:%d+:%d+)$")
    if line:find("^syntaxError") or line:find("^internal") or line:find("^preprocessorError") then
      error("cppcheck gave up: " .. line, 0)
    end
    -- Each example has a copy of the runtime; a place in it counts once.
    if number and not seen[number .. file .. place] then
      seen[number .. file .. place] = true
      if not by_number[number] then
        by_number[number] = { number = number, runtime = 0, generated = 0, first = line }
        rules[#rules + 1] = by_number[number]
      end
      local part = file:find("^detent") and "runtime" or "generated"
      by_number[number][part] = by_number[number][part] + 1
    end
  end
end
assert(rules[1], "no findings at all: the add-on did not run")

local function rank(rule)
  local chapter, item = rule.number:match("(%d+)%.(%d+)")
  return chapter * 100 + item
end
table.sort(rules, function(a, b)
  return rank(a) < rank(b)
end)
print("rule   runtime generated")
for _, rule in ipairs(rules) do
  local note = listed[rule.number] and "" or ("  not in %s: %s"):format(arg[1], rule.first)
  print(("%-6s %7d %9d%s"):format(rule.number, rule.runtime, rule.generated, note))
  is_listed = is_listed and note == ""
end
os.exit(is_listed)
