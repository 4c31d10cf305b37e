-- Lays out the literals of arrays. One stays on its line, unbroken, or opens up into rows between its brackets.
-- The rows as written are kept, since they may be those of a table.

local style = require("format.style")

---@class LaidElement
---@field first integer index of a piece
---@field last integer
---@field arrays LaidArray[] the outermost ones in it

---@class LaidArray
---@field open integer index of the bracket
---@field close integer
---@field elements LaidElement[]
---@field is_broken boolean it has rows as written, or comments that need them

local arrays = {}

---@param pieces Piece[]
---@param open integer
---@return LaidArray
local function read(pieces, open)
  local elements, is_broken, index, depth, element = {}, false, open, 0, nil
  repeat
    index = index + 1
    local piece = pieces[index]
    local is_between = depth == 0 and (piece.kind == "," or piece.kind == ")")
    local starts_row = piece.was_first and (element and is_between or not element and piece.kind ~= ")")
    is_broken = is_broken or starts_row or piece.must_start_line or piece.is_tall == true
    if is_between then
      element = nil
    elseif piece.kind ~= "comment" then
      element = element or { first = index, arrays = {} }
      elements[#elements + (element.last and 0 or 1)] = element
      if piece.opens_array then
        local inner = read(pieces, index)
        table.insert(element.arrays, inner)
        index, is_broken = inner.close, is_broken or inner.is_broken
      else
        depth = depth + (piece.kind == "(" and 1 or piece.kind == ")" and -1 or 0)
      end
      element.last = index
    end
  until is_between and piece.kind == ")"
  is_broken = is_broken or elements[1] ~= nil and pieces[index].was_first
  pieces[open].array = { open = open, close = index, elements = elements, is_broken = is_broken }
  return pieces[open].array
end

---Gives each opening bracket of a literal its `array`.
---@param pieces Piece[]
function arrays.find(pieces)
  for index, piece in ipairs(pieces) do
    if piece.opens_array and not piece.array then
      read(pieces, index)
    end
  end
end

---@param pieces Piece[]
---@param first integer
---@param last integer
---@return number width on one line; infinite if they cannot share one
local function width_of(pieces, first, last)
  local width = 0
  for index = first, last do
    local piece = pieces[index]
    if piece.is_tall or index > first and piece.must_start_line or piece.array and piece.array.is_broken then
      return math.huge
    end
    width = width + piece.width + ((index == first or piece.is_tight) and 0 or 1)
  end
  return width
end

---Places the comma and the comments before an element or the closing bracket.
---@param pieces Piece[]
---@param from integer
---@param to integer that element or bracket
---@param indent integer
---@param column number where the line has got to
---@return number column
---@return boolean is_fresh one of them has started a line
---@return boolean was_broken the author ended a row before the comma or before the element
local function lay_gap(pieces, from, to, indent, column)
  local is_fresh, was_broken, is_top = false, pieces[to].was_first, pieces[from - 1].text == "["
  for index = from, to do
    local piece = pieces[index]
    piece.indent, piece.cost, piece.is_tight = indent, nil, piece.kind == "," or piece.is_tight and piece.is_pinned
    piece.is_apart = piece.was_apart and (is_fresh or not is_top) and piece.kind ~= ")"
    if index < to then
      is_fresh = is_fresh or piece.starts_line == true
      was_broken = was_broken or piece.was_first and not piece.starts_line
      column = (piece.starts_line and indent or column + (piece.is_tight and 0 or 1)) + width_of(pieces, index, index)
    end
  end
  return column, is_fresh, was_broken
end

---@param pieces Piece[]
---@param array LaidArray
---@param indent integer of the closing bracket
local function open_up(pieces, array, indent)
  local inside, after, column = indent + style.indent, array.open + 1, math.huge
  for _, element in ipairs(array.elements) do
    local first, width = pieces[element.first], width_of(pieces, element.first, element.last)
    local reached, is_fresh, was_broken = lay_gap(pieces, after, element.first, inside, column)
    local is_compound = first.opens_array or pieces[element.first + 1].text == "(" and first.kind == "name"
    local is_due = reached + width + #" ," > style.width or is_compound and not array.is_broken
    if not first.is_pinned then
      first.starts_line = was_broken or is_due and not is_fresh
    end
    for index = element.first + 1, element.last do
      pieces[index].indent = inside + style.hang
    end
    for _, inner in ipairs(element.arrays) do
      arrays.lay(pieces, inner, inside, element.first)
    end
    after, column = element.last + 1, (first.starts_line and inside or reached + 1) + width
  end
  local bracket = pieces[array.close]
  local _, is_fresh = lay_gap(pieces, after, array.close, inside, column)
  bracket.indent, bracket.starts_line = indent, bracket.was_first or not bracket.is_pinned
  local has_comma = false
  for index = after, array.close do
    has_comma = has_comma or pieces[index].kind == ","
  end
  if (bracket.starts_line or is_fresh) and array.elements[1] and not has_comma then
    pieces[after - 1].separator = ","
  end
end

---Opens a literal up if it is broken or too long. A whole value is too long if it does not fit where it stands, and
---any other if it would not fit the next line either.
---@param pieces Piece[]
---@param array LaidArray
---@param indent integer of the item or the element that holds it
---@param first integer where that starts
function arrays.lay(pieces, array, indent, first)
  local is_whole = array.open == first or pieces[array.open].starts_value
  local width = is_whole and width_of(pieces, first, array.close)
    or style.hang + width_of(pieces, array.open, array.close)
  local comma = array.open == first and 1 or 0
  if array.is_broken or array.elements[1] and indent + width + comma > style.width then
    return open_up(pieces, array, indent)
  end
  for index = array.open + 1, array.close do
    pieces[index].cost = nil
  end
end

return arrays
