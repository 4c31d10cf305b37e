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

---@class TemplateLine
---@field word? string what follows its `@`
---@field rest string what follows that word
---@field text string without the condition
---@field has_values boolean
---@field alone? string the name of the value that is all the line holds
---@field indent string

---@type table<string, TemplateLine[]> some templates are filled once for each event or state
local parsed = {}

---@param text string
---@return TemplateLine[]
local function parse(text)
  local lines = {}
  for line in text:gmatch("([^\n]*)\n") do
    local word, rest = line:match("^%s*@(%S+) ?(.*)")
    local kept = word and line:match("^%s*") .. rest or line
    local indent, alone = kept:match("^(%s*)%${([%w_]+)}$")
    local has_values = kept:find("${", 1, true) ~= nil
    lines[#lines + 1] =
      { word = word, rest = rest, text = kept, has_values = has_values, alone = alone, indent = indent }
  end
  parsed[text] = lines
  return lines
end

---@param line TemplateLine
---@param lookup fun(name: string): string
---@return string? text nil if the line held only a value, and that is empty
local function fill(line, lookup)
  if not line.alone then
    return line.has_values and line.text:gsub("%${([%w_]+)}", lookup) or line.text
  end
  local text, indent = lookup(line.alone), line.indent
  text = text:sub(-1) == "\n" and text:sub(1, -2) or text
  if text == "" then
    return nil
  end
  return indent == "" and text or indent .. text:gsub("\n([^\n#])", "\n" .. indent .. "%1")
end

---@param text string
---@param values table<string, any>
---@return string
return function(text, values)
  local lines, open, skipping = {}, {}, 0
  local function lookup(name)
    return tostring(values[name] or error("a template lacks the value " .. name))
  end
  for _, line in ipairs(parsed[text] or parse(text)) do
    local word, rest = line.word, line.rest
    if word == "if" then
      open[#open + 1] = holds(rest, values)
      skipping = skipping + (open[#open] and 0 or 1)
    elseif word == "else" then
      open[#open] = not open[#open]
      skipping = skipping + (open[#open] and -1 or 1)
    elseif word == "end" then
      skipping = skipping - (table.remove(open) and 0 or 1)
    elseif skipping == 0 and (not word or holds(word, values)) then
      lines[#lines + 1] = fill(line, lookup)
    end
  end
  assert(#open == 0, "a template lacks an @end")
  return #lines > 0 and table.concat(lines, "\n") .. "\n" or ""
end
