-- Text templates. `${name}` stands for a value, and a missing one is an internal error.
-- Whole lines are chosen by `@if a b` (either holds), `@if a+!b` (a but not b), `@else` and `@end`.
-- A line that starts with `@a+!b ` is kept on that condition alone.

---@param condition string
---@param values table<string, any>
---@return boolean
local function holds(condition, values)
  for alternative in condition:gmatch("%S+") do
    local all = true
    for negation, name in alternative:gmatch("(!?)([%w_]+)") do
      assert(values[name] ~= nil, "a template lacks the flag " .. name)
      all = all and (values[name] and true or false) == (negation == "")
    end
    if all then
      return true
    end
  end
  return false
end

---@param line string
---@param values table<string, any>
---@return string? line nil if it held only a value, and that is empty
local function fill(line, values)
  local function lookup(name)
    return tostring((assert(values[name], "a template lacks the value " .. name)))
  end
  local indent, alone = line:match("^(%s*)%${([%w_]+)}$")
  if not alone then
    return (line:gsub("%${([%w_]+)}", lookup))
  end
  local text = lookup(alone):gsub("\n$", "")
  return text ~= "" and indent .. text:gsub("\n([^\n#])", "\n" .. indent .. "%1") or nil
end

---@param text string
---@param values table<string, any>
---@return string
return function(text, values)
  local lines, open, skipping = {}, {}, 0
  for line in text:gmatch("([^\n]*)\n") do
    local word, rest = line:match("^%s*@(%S+) ?(.*)")
    if word == "if" then
      open[#open + 1] = holds(rest, values)
      skipping = skipping + (open[#open] and 0 or 1)
    elseif word == "else" then
      open[#open] = not open[#open]
      skipping = skipping + (open[#open] and -1 or 1)
    elseif word == "end" then
      skipping = skipping - (table.remove(open) and 0 or 1)
    elseif skipping == 0 and (not word or holds(word, values)) then
      lines[#lines + 1] = fill(word and line:match("^%s*") .. rest or line, values)
    end
  end
  assert(#open == 0, "a template lacks an @end")
  return #lines > 0 and table.concat(lines, "\n") .. "\n" or ""
end
