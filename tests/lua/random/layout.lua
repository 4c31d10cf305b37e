-- Scrambles the layout of random machines, with comments between any two tokens, and checks what `fmt` makes of them.
-- From the command line: lua5.4 tests/lua/random/layout.lua FIRST COUNT

package.path = "gen/?.lua;gen/?/init.lua;tests/lua/?.lua;" .. package.path

local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local format = require("pipeline.format")
local list = require("base.list")
local new_dice = require("random.dice")
local parse = require("syntax.parser")
local random_machine = require("random.machine")
local source = require("base.source")

local CARRIES_ON = list.words(", -> = += -= and or && || == != < > + / % ? ( {")

local function parsed(text)
  return parse(source.new("test.hsm", text), diagnostic.report())
end

local function formatted(text)
  local report = diagnostic.report()
  return assert(format(source.new("test.hsm", text), report), compile.rendered(report))
end

--- Writes the tokens anew. `chance` is that of a comment in each gap, in percent. Without comments, no line breaks
--- directly inside brackets, where it would make a row of an array.
local function scrambled(text, dice, chance, has_directives)
  local tokens, parts, open, count = parsed(text).tokens, {}, {}, 0
  local function remark()
    count = count + 1
    return (has_directives and dice:chance(30) and "detent: allow(dead-end) " or "\255 ") .. count
  end
  local function line_break()
    return chance > 0 and dice:chance(15) and "\n \n\n" or dice:pick({ "\n", "\r\n\t", " \n    " })
  end
  for index, token in ipairs(tokens) do
    local before = tokens[index - 1] or { kind = ";", text = ";" }
    local may_break = token.starts_line or open[1] or CARRIES_ON[before.text] or token.text == "else"
    may_break = may_break or token.kind == "{" and before.text ~= "in"
    may_break = may_break and (chance > 0 or open[#open] ~= "[")
    local needs_break = token.starts_line
    if
      needs_break
      and not open[1]
      and token.kind ~= "{"
      and not CARRIES_ON[before.text]
      and token.text ~= "else"
      and dice:chance(20)
    then
      parts[#parts + 1], needs_break = ";", false
    end
    while dice:chance(chance) do
      local forms = may_break and { " /* %s */", " // %s\n", "\n// %s\n", "\n/* %s */", " /* %s\n   * more */" }
      parts[#parts + 1] = dice:pick(forms or { " /* %s */" }):format(remark())
    end
    parts[#parts + 1] = (needs_break or may_break and dice:chance(20)) and line_break()
      or dice:pick({ " ", "\t", "  " })
    parts[#parts + 1] = token.text
    if token.kind == "(" or token.kind == "[" then
      table.insert(open, token.kind)
    elseif token.kind == ")" or token.kind == "]" then
      table.remove(open)
    end
  end
  return table.concat(parts)
end

local function comments_of(text)
  return table.concat(list.map(parsed(text).comments, function(comment)
    return (comment.text:gsub("%s+", " "))
  end))
end

local function c_of(text, seed)
  local output = compile.must(text, { options = { opt = seed % 2 == 0 and "size" or "speed" } }).output
  return output.header .. output.source
end

local function check(seed)
  local plain, dice = random_machine.text((random_machine.generate(seed))), new_dice(seed)
  local canonical = formatted(plain)
  assert(formatted(canonical) == canonical, "a second run changes the plain text")
  assert(formatted(scrambled(plain, dice, 0)) == canonical, "the spacing shows in the result")
  local messy = scrambled(plain, dice, dice:pick({ 2, 10, 40 }), seed % 3 == 0)
  local tidy = formatted(messy)
  assert(comments_of(tidy) == comments_of(messy), "the comments differ")
  assert(formatted(tidy) == tidy, "a second run changes the text")
  assert(c_of(tidy, seed) == c_of(plain, seed), "the C differs")
end

local first, count, failed = tonumber(arg[1] or 1), tonumber(arg[2] or 1), 0
for seed = first, first + count - 1 do
  local ok, problem = pcall(check, seed)
  if not ok then
    failed = failed + 1
    print(("seed %d: %s"):format(seed, tostring(problem):sub(1, 600)))
  end
end
print(("%d passed, %d failed"):format(count - failed, failed))
os.exit(failed == 0)
