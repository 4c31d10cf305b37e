-- Makes text of placed pieces: breaks the lines that are too long, and lines up the columns of neighbouring ones.

local list = require("base.list")
local style = require("format.style")

local LAST_RESORT = 1 << 20 -- costs more than any joint

---@class LaidLine
---@field pieces Piece[]
---@field padding table<Piece, integer>

---@param piece Piece
---@param is_first boolean
---@return integer
local function room_for(piece, is_first)
  return (is_first and piece.indent or piece.is_tight and 0 or 1) + piece.width + #(piece.separator or "")
end

---@param pieces Piece[]
---@param first integer
---@return integer? overflow the first token that does not fit; comments may stick out
local function find_overflow(pieces, first)
  local width, index = 0, first
  repeat
    width = width + room_for(pieces[index], index == first)
    if pieces[index].is_tall then
      width = 0
    elseif width > style.width and pieces[index].kind ~= "comment" then
      return index
    end
    index = index + 1
  until pieces[index].starts_line
  return nil
end

---The loosest joint of a long line, among those that leave it a third full or let the rest fit.
---A value that fits a line of its own is kept whole.
---@param pieces Piece[]
---@param first integer
---@param overflow integer
---@return Piece?
local function choose_break(pieces, first, overflow)
  local best, least, width, index = nil, math.huge, room_for(pieces[first], true), first + 1
  while not pieces[index].starts_line and (index <= overflow or not best) do
    local piece = pieces[index]
    if piece.cost and not piece.is_pinned and piece.indent < width then
      local rest_fits = not find_overflow(pieces, index)
      local is_useful = rest_fits or width > style.width // 3
      local cost = piece.starts_value and rest_fits and 0 or piece.cost + (is_useful and 0 or LAST_RESORT)
      if cost <= least then
        best, least = piece, cost
      end
    end
    width, index = width + room_for(piece, false), index + 1
  end
  return best
end

---@param pieces Piece[]
---@return LaidLine[]
local function split(pieces)
  local lines = {}
  pieces[1].starts_line, pieces[#pieces].starts_line = true, true
  for index = 1, #pieces - 1 do
    if pieces[index].starts_line then
      local overflow = find_overflow(pieces, index)
      local joint = overflow and choose_break(pieces, index, overflow)
      if joint then
        joint.starts_line = true
      end
      lines[#lines + 1] = { pieces = {}, padding = {} }
    end
    table.insert(lines[#lines].pieces, pieces[index])
  end
  return lines
end

-- A comment at the end of a line that starts with one of these lines up with no other.
local UNALIGNED = list.words("comment }")

---@class LaidCell
---@field line LaidLine
---@field piece Piece
---@field offset integer where it would start
---@field slack integer how far it may move before the line is too long

---@param line LaidLine
---@param column string
---@return LaidCell?
local function find_cell(line, column)
  local pieces, width, code_width, found, offset = line.pieces, 0, 0, nil, 0
  for index, piece in ipairs(pieces) do
    local is_remark = index == #pieces and piece.kind == "comment" and not UNALIGNED[pieces[1].kind]
    if piece.is_tall then
      return nil
    elseif not found and index > 1 and (piece.column or is_remark and "comment") == column then
      found, offset = piece, width
    end
    width = width + room_for(piece, index == 1) + (line.padding[piece] or 0)
    code_width = piece.kind == "comment" and code_width or width
  end
  local slack = style.width - (column == "comment" and width or code_width)
  return found and { line = line, piece = found, offset = offset, slack = slack }
end

---Lines up all of the cells, or none.
---@param cells LaidCell[]
---@param most integer
local function pad(cells, most)
  local offset = 0
  for _, cell in ipairs(cells) do
    offset = math.max(offset, cell.offset)
  end
  for _, cell in ipairs(cells) do
    if offset - cell.offset > math.min(most, math.max(cell.slack, 0)) then
      return
    end
  end
  for _, cell in ipairs(cells) do
    cell.line.padding[cell.piece] = offset - cell.offset
  end
end

---@param lines LaidLine[]
---@param column string
local function align(lines, column)
  local cells = {}
  for _, line in ipairs(lines) do
    local cell, first = find_cell(line, column), line.pieces[1]
    local is_passed_over = first.kind == "comment" and not line.pieces[2] and column ~= "comment"
    if
      cells[1] and (not (cell or is_passed_over) or first.is_apart or first.indent ~= cells[1].line.pieces[1].indent)
    then
      pad(cells, style.padding[column])
      cells = {}
    end
    cells[#cells + 1] = cell
  end
  pad(cells, style.padding[column])
end

---A comment with a star down its left side moves as a whole. In any other, the blanks may mean something.
---@param comment Piece
---@return string
local function with_stars_aligned(comment)
  if comment.text:find("\n[ \t]*[^ \t*]") then
    return comment.text
  end
  return (comment.text:gsub("\n[ \t]+", "\n" .. (" "):rep(comment.indent + 1)))
end

---@param line LaidLine
---@return string
local function render(line)
  local parts = { line.pieces[1].is_apart and "\n" or "" }
  for index, piece in ipairs(line.pieces) do
    local blanks = index == 1 and piece.indent or (piece.is_tight and 0 or 1) + (line.padding[piece] or 0)
    local text = index == 1 and piece.is_tall and with_stars_aligned(piece) or piece.text
    parts[#parts + 1] = (" "):rep(blanks) .. text .. (piece.separator or "")
  end
  return table.concat(parts) .. "\n"
end

---@param pieces Piece[]
---@return string
return function(pieces)
  local lines = split(pieces)
  for _, column in ipairs({ "trigger", "action", "target", "body", "comment" }) do
    align(lines, column)
  end
  return table.concat(list.map(lines, render))
end
