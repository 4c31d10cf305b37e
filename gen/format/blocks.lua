-- Decides which blocks open up, and so which pieces start a line, and how far in.
-- Of the layout as written, only blank lines, the line breaks beside comments and the rows of arrays count.

local arrays = require("format.arrays")
local list = require("base.list")
local style = require("format.style")

---@class LaidItem
---@field node Ast
---@field first integer index of a piece
---@field last integer
---@field blocks LaidBlock[]

---@class LaidBlock
---@field open integer index of the brace; 0 for the file
---@field close integer
---@field items LaidItem[]

local STATES = list.words("state final")
local LISTS = list.words("enum struct")
local ALWAYS_OPEN = list.words("machine template any work sequence selector invert")

---@param pieces Piece[]
---@param open integer
---@return LaidBlock
local function read_block(pieces, open)
  local items, index = {}, open + 1
  while pieces[index].kind ~= "}" and pieces[index].kind ~= "end" do
    local piece = pieces[index]
    if piece.item then
      items[#items + 1] = { node = piece.item, first = index, blocks = {} }
    elseif piece.kind == "{" then
      local block = read_block(pieces, index)
      table.insert(items[#items].blocks, block)
      index = block.close
    end
    if piece.kind ~= "comment" then
      items[#items].last = index
    end
    index = index + 1
  end
  return { open = open, close = index, items = items }
end

---@param pieces Piece[]
---@param from integer
---@param to integer
---@return boolean
local function has_blank_line(pieces, from, to)
  for index = from, to do
    if pieces[index].was_apart then
      return true
    end
  end
  return false
end

---Whether all that its block holds may share a line: the members of a type, or the actions that a row calls, with no
---blank line between them.
---@param pieces Piece[]
---@param item LaidItem
---@return boolean
local function is_a_list(pieces, item)
  local items = item.blocks[1].items
  for index = 2, #items do
    if has_blank_line(pieces, items[index - 1].last + 1, items[index].first) then
      return false
    end
  end
  return LISTS[item.node.tag]
    or item.node.tag == "row"
      and not list.find(items, function(inner)
        return not pieces[inner.first].is_step
      end)
end

---Whether an item is plain and short enough for one line.
---@param pieces Piece[]
---@param item LaidItem
---@param indent integer
---@return boolean
local function fits_a_line(pieces, item, indent)
  local block, width = item.blocks[1], indent + pieces[item.first].width
  local inner = block and block.items or {}
  if item.blocks[2] or inner[1] and (ALWAYS_OPEN[item.node.tag] or inner[1].blocks[1] or STATES[inner[1].node.tag]) then
    return false
  elseif inner[2] and not is_a_list(pieces, item) then
    return false
  end
  width = width + math.max(#inner - 1, 0)
  for index = item.first + 1, item.last do
    local piece = pieces[index]
    width = width + piece.width + (piece.is_tight and 0 or 1)
    if width > style.width or piece.is_tall or piece.must_start_line or piece.array and piece.array.is_broken then
      return false
    end
  end
  return true
end

---A state stays on one line only in a list of such states, which then reads as a table.
---@param pieces Piece[]
---@param items LaidItem[]
---@param indent integer
---@return boolean[]
local function choose_one_liners(pieces, items, indent)
  local chosen, first, all_fit = {}, 1, true
  for index, item in ipairs(items) do
    local following, is_state = items[index + 1], STATES[item.node.tag]
    all_fit = all_fit and fits_a_line(pieces, item, indent)
    local goes_on = is_state and following and STATES[following.node.tag]
    if not goes_on or has_blank_line(pieces, item.last + 1, following.first) then
      for member = first, index do
        chosen[member] = all_fit and (not is_state or index > first)
      end
      first, all_fit = index + 1, true
    end
  end
  return chosen
end

---Places the comments between two items, or an item and a brace, and the token after them.
---@param pieces Piece[]
---@param from integer the piece after the previous token
---@param to integer the next token
---@param indent integer
---@param is_open boolean
---@return boolean is_broken
local function lay_gap(pieces, from, to, indent, is_open)
  local is_closing, has_break, start = pieces[to].kind == "}", false, from
  for index = from, to do
    has_break = has_break or pieces[index].was_first or pieces[index].is_tall == true
    start = index < to and pieces[index].had_separator and index + 1 or start
  end
  local is_broken, is_top = false, from == 1 or pieces[from - 1].kind == "{"
  for index = from, to do
    local piece = pieces[index]
    local is_due = index == to and (is_closing or index > from and pieces[index - 1].is_tall)
      or index == start and not has_break and not is_closing
    if piece.is_pinned then
      piece.starts_line = piece.was_first
    else
      piece.starts_line = is_open and (piece.was_first or is_due)
    end
    piece.is_apart = piece.was_apart and (is_broken or not is_top) and piece.kind ~= "}"
    piece.indent, is_broken = indent, is_broken or piece.starts_line == true
  end
  return is_broken
end

---The piece that a separator follows: the item's last, or a comment that stood before the separator.
---@param pieces Piece[]
---@param last integer
---@return Piece
local function end_of_item(pieces, last)
  local index = last
  while not pieces[index].had_separator do
    index = index + 1
    local piece = pieces[index]
    if piece.kind ~= "comment" or piece.was_first or piece.is_tall then
      return pieces[last]
    end
  end
  return pieces[index]
end

local lay_item

---@param pieces Piece[]
---@param block LaidBlock
---@param indent integer of the items
---@param is_open boolean
---@param has_commas? boolean
local function lay_block(pieces, block, indent, is_open, has_commas)
  local items = block.items
  local one_liners = choose_one_liners(pieces, items, indent)
  lay_gap(pieces, block.open + 1, items[1] and items[1].first or block.close, indent, is_open)
  for index, item in ipairs(items) do
    local following = items[index + 1]
    local is_broken = lay_gap(pieces, item.last + 1, following and following.first or block.close, indent, is_open)
    if has_commas and (following or is_broken) or following and not is_broken then
      end_of_item(pieces, item.last).separator = has_commas and "," or ";"
    end
    lay_item(pieces, item, indent, one_liners[index])
    if not is_open then
      for inner = item.first, item.last do
        pieces[inner].column = nil
      end
    end
  end
end

---@param pieces Piece[]
---@param block LaidBlock
---@return boolean
local function has_content(pieces, block)
  for index = block.open + 1, block.close do
    if pieces[index].item or pieces[index].is_tall or pieces[index].must_start_line then
      return true
    end
  end
  return false
end

---Marks the parts of a row or a state that line up with those of its neighbours.
---@param pieces Piece[]
---@param item LaidItem
local function mark_columns(pieces, item)
  local node, block = item.node, item.blocks[1]
  if node.label and pieces[item.first + 1].kind == ":" and pieces[item.first + 2].kind ~= "comment" then
    pieces[item.first + 2].column = "trigger"
  end
  if block and STATES[node.tag] then
    pieces[block.open].column = "body"
  elseif block and node.tag == "row" and pieces[block.open - 1].kind ~= "comment" then
    pieces[block.open - 1].column = "action"
  elseif node.tag == "row" then
    for index = item.first, item.last do
      pieces[index].column = pieces[index].kind == "->" and "target" or pieces[index].column
    end
  end
end

---@param pieces Piece[]
---@param item LaidItem
---@param indent integer
---@param is_one_liner boolean
function lay_item(pieces, item, indent, is_one_liner)
  local index, next_block, depth, follows_block = item.first + 1, 1, 0, false
  local literals = {} ---@type LaidArray[]
  while index <= item.last do
    local piece, block = pieces[index], item.blocks[next_block]
    if piece.array and not (literals[1] and index < literals[#literals].close) then
      literals[#literals + 1] = piece.array
    end
    depth = depth - (piece.kind == ")" and 1 or 0)
    local is_flush = piece.kind == "{" or piece.kind == ")" and depth == 0 or follows_block
    follows_block = follows_block and piece.kind == "comment"
    piece.starts_line = piece.must_start_line
    piece.indent = is_flush and indent or indent + style.hang + style.indent * math.max(depth - 1, 0)
    depth = depth + (piece.kind == "(" and 1 or 0)
    if block and index == block.open then
      local is_open = not is_one_liner and has_content(pieces, block)
      lay_block(pieces, block, indent + style.indent, is_open, LISTS[item.node.tag])
      pieces[block.close].indent = indent
      index, next_block, follows_block = block.close, next_block + 1, true
    end
    index = index + 1
  end
  for _, array in ipairs(literals) do
    arrays.lay(pieces, array, indent, item.first)
  end
  if is_one_liner then
    mark_columns(pieces, item)
  end
end

---@param pieces Piece[]
return function(pieces)
  arrays.find(pieces)
  lay_block(pieces, read_block(pieces, 0), 0, true)
end
