-- Makes a text that has a syntax error whole again, by putting back what its broken lines held when it last parsed.
-- Every line keeps its number, so what is learnt from the mended text holds for the one in the editor.

local diagnostic = require("base.diagnostic")
local list = require("base.list")
local parse = require("syntax.parser")
local source = require("base.source")

---@alias Rows string[] the text for each of the editor's lines; one may hold deleted lines too

local mending = {}

---@param text string
---@return string[]
local function lines_of(text)
  local lines = {}
  for line in (source.new("", text).text .. "\n"):gmatch("([^\n]*)\n") do
    lines[#lines + 1] = line
  end
  return lines
end

---@param lines string[]
---@return table<string, integer|false> numbers of the lines whose text stands once
local function unique(lines)
  local numbers = {}
  for number, line in ipairs(lines) do
    numbers[line] = numbers[line] == nil and number
  end
  return numbers
end

---Pairs the lines that are unique in both texts, if they come in order, and then their equal neighbours.
---@param old string[]
---@param new string[]
---@return table<integer, integer> origins for a new line, the old one that it is
local function match(old, new)
  local in_old, in_new = unique(old), unique(new)
  local origins, is_taken, last = { [0] = 0, [#new + 1] = #old + 1 }, {}, 0
  local function pair(number, origin)
    if not origins[number] and not is_taken[origin] and old[origin] == new[number] then
      origins[number], is_taken[origin] = origin, true
    end
  end
  for number, line in ipairs(new) do
    if in_new[line] and (in_old[line] or 0) > last then
      last = in_old[line] --[[@as integer]]
      pair(number, last)
    end
  end
  for number = 1, #new do
    pair(number, (origins[number - 1] or -1) + 1)
  end
  for number = #new, 1, -1 do
    pair(number, (origins[number + 1] or 1) - 1)
  end
  return origins
end

---@param a string
---@param b string
---@return integer bytes that they share at their starts and ends
local function likeness(a, b)
  local most, head, tail = math.min(#a, #b), 0, 0
  while head < most and a:byte(head + 1) == b:byte(head + 1) do
    head = head + 1
  end
  while head + tail < most and a:byte(-tail - 1) == b:byte(-tail - 1) do
    tail = tail + 1
  end
  return head + tail
end

---@param old string[]
---@param new string[]
---@return Rows rows of the old text; a new line is empty there, and deleted ones follow the line before them
local function earlier_rows(old, new)
  local origins, rows, number = match(old, new), {}, 0
  while number <= #new do
    local following = number + 1
    while not origins[following] do
      following = following + 1
    end
    local first, last = origins[number] + 1, origins[following] - 1
    local shift, shift_at_end = number + 1 - first, following - 1 - last
    -- Where lines were added beside a changed one, they may be before it or after it.
    if first <= last and shift_at_end > shift then
      local is_at_end = likeness(old[last], new[following - 1]) > likeness(old[first], new[number + 1])
      shift = is_at_end and shift_at_end or shift
    end
    for origin = first, last do
      local row = math.max(math.min(origin + shift, following - 1), 1)
      rows[row] = rows[row] and rows[row] .. "\n" .. old[origin] or old[origin]
    end
    if new[following] then
      rows[following] = (rows[following] and rows[following] .. "\n" or "") .. new[following]
    end
    number = following
  end
  for row = 1, #new do
    rows[row] = rows[row] or ""
  end
  return rows
end

---@param rows Rows
---@return integer[] lines that have a syntax error
local function broken_lines(rows)
  local text, report = source.new("", table.concat(rows, "\n")), diagnostic.report()
  parse(text, report)
  return list.map(report.items, function(item)
    return item.severity == "error" and (text:position(item.span.from)) or nil
  end)
end

---Takes back the lines that have the errors or, if that is not enough, all that have changed.
---@param good string the text when it last parsed
---@param text string
---@return Rows rows
---@return string[] lines of `text`
function mending.rows(good, text)
  local lines = lines_of(text)
  local earlier, rows = earlier_rows(lines_of(good), lines), list.join(lines)
  for _, line in ipairs(broken_lines(lines)) do
    rows[line] = earlier[line]
  end
  return broken_lines(rows)[1] and earlier or rows, lines
end

---@param rows Rows
---@return integer[] starts of the editor's lines in the mended text
function mending.line_starts(rows)
  local starts = { 1 }
  for row = 2, #rows do
    starts[row] = starts[row - 1] + #rows[row - 1] + 1
  end
  return starts
end

return mending
