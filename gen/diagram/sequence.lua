-- Writes a sequence diagram for the terminal, for Mermaid or for PlantUML. In those two a lane goes by its number, so a
-- name is never read as syntax.

local escapes = require("diagram.escapes")
local list = require("base.list")
local writer = require("base.writer")

---An arrow or, without `from` and `to`, a remark.
---@class SequenceRow
---@field text string
---@field from? integer a lane
---@field to? integer
---@field time? string
---@field is_answer? boolean it goes from a machine to whoever has it
---@field is_dropped? boolean

---@class Sequence
---@field lanes string[] their names
---@field rows SequenceRow[]

local sequence = {}

local TIME_WIDTH, AROUND_TEXT, ROWS_UNDER_A_HEADING = 10, 7, 50

---@param text string
---@return string[]
local function characters(text)
  local found = {}
  for character in text:gmatch(utf8.charpattern) do
    found[#found + 1] = character
  end
  return found
end

---Each lane stands as far left as its neighbour's name, and the texts of the arrows that end there, allow.
---@param diagram Sequence
---@return integer[] columns
local function columns_of(diagram)
  local ending_at, columns = {}, { 1 }
  for _, row in ipairs(diagram.rows) do
    local right = row.from and math.max(row.from, row.to) + (row.from == row.to and 1 or 0) or 1
    ending_at[right] = list.extend(ending_at[right] or {}, { row })
  end
  for lane = 2, #diagram.lanes do
    columns[lane] = columns[lane - 1] + #characters(diagram.lanes[lane - 1]) + 2
    for _, row in ipairs(ending_at[lane] or {}) do
      columns[lane] = math.max(columns[lane], columns[math.min(row.from, row.to)] + #characters(row.text) + AROUND_TEXT)
    end
  end
  return columns
end

---@param row SequenceRow
---@param columns integer[]
---@return string drawn
---@return integer column at which it starts
local function arrow(row, columns)
  local left, right = columns[math.min(row.from, row.to)], columns[math.max(row.from, row.to)]
  if left == right then
    return "<- " .. row.text, left + 1
  end
  local rest, is_leftward = right - left - #characters(row.text) - 5, row.to < row.from
  local head = row.is_dropped and "x" or is_leftward and "<" or ">"
  return is_leftward and ("%s%s %s -"):format(head, ("-"):rep(rest), row.text) or ("- %s %s%s"):format(
    row.text,
    ("-"):rep(rest),
    head
  ),
    left + 1
end

---@param diagram Sequence
---@return string
function sequence.text(diagram)
  local columns, lines, time = columns_of(diagram), {}, nil
  local function add(margin, pieces)
    local cells = {}
    for _, piece in ipairs(pieces) do
      for column = #cells + 1, piece.column - 1 do
        cells[column] = " "
      end
      local own = characters(piece.text)
      table.move(own, 1, #own, piece.column, cells)
    end
    lines[#lines + 1] = ("%" .. TIME_WIDTH .. "s  %s\n"):format(margin, table.concat(cells))
  end
  local function across(texts)
    return list.map(columns, function(column, lane)
      return { column = column, text = texts[lane] or "|" }
    end)
  end
  add("time", across(diagram.lanes))
  for place, row in ipairs(diagram.rows) do
    local pieces = { { column = 1, text = ("== %s =="):format(row.text) } }
    if row.from then
      local drawn, column = arrow(row, columns)
      pieces = list.join(across({}), { { column = column, text = drawn } })
    end
    add(row.time ~= time and row.time or "", pieces)
    time = row.time
    if place % ROWS_UNDER_A_HEADING == 0 and diagram.rows[place + 1] then
      add("", across(diagram.lanes))
    end
  end
  return table.concat(lines)
end

---@class SequenceSyntax formats, of which `arrow` takes one of the three heads
---@field opening string
---@field closing? string
---@field lane string
---@field time string
---@field remark string
---@field arrow string
---@field heads { plain: string, answer: string, dropped: string }
---@field spell fun(text: string): string

---@param syntax SequenceSyntax
---@return fun(diagram: Sequence): string
local function writing(syntax)
  return function(diagram)
    local out, time = writer.new(), nil
    out:text(syntax.opening)
    for lane, name in ipairs(diagram.lanes) do
      out:text(syntax.lane:gsub("NUMBER", lane):format(syntax.spell(name)))
    end
    for _, row in ipairs(diagram.rows) do
      if row.time and row.time ~= time then
        out:line(syntax.time, syntax.spell(row.time))
      end
      time = row.time
      if row.from then
        local head = syntax.heads[row.is_dropped and "dropped" or row.is_answer and "answer" or "plain"]
        out:line(syntax.arrow, row.from, head, row.to, syntax.spell(row.text))
      else
        out:line(syntax.remark, #diagram.lanes, syntax.spell(row.text))
      end
    end
    out:text(syntax.closing or "")
    return out:result()
  end
end

sequence.mermaid = writing({
  opening = "---\n# Drawn by Detent\nconfig:\n  sequence:\n    messageMargin: 25\n---\nsequenceDiagram",
  lane = "  participant pNUMBER as %s",
  time = "  Note over p1: %s",
  remark = "  Note over p1,p%d: %s",
  arrow = "  p%d%sp%d: %s",
  heads = { plain = "->>", answer = "-->>", dropped = "-x" },
  -- There is no Markdown here, and Mermaid makes room for an entity as it is written.
  spell = function(text)
    return (escapes.mermaid(text):gsub("#%d+;", { ["#91;"] = "[", ["#93;"] = "]", ["#42;"] = "*" }))
  end,
})

sequence.plantuml = writing({
  opening = "@startuml\n' Drawn by Detent\nskinparam shadowing false",
  closing = "@enduml",
  lane = 'participant "%s" as pNUMBER',
  time = "note over p1 : %s",
  remark = "note over p1, p%d : %s",
  arrow = "p%d %s p%d : %s",
  heads = { plain = "->", answer = "-->", dropped = "->x" },
  spell = escapes.plantuml,
})

return sequence
