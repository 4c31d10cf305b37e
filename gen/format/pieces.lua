-- Turns a file into the pieces that a layout places: its tokens and comments in one list, without the separators
-- between items. Decides the blanks between pieces on a line, and where a line may break.

local list = require("base.list")
local width_of = require("base.source").width

---@class Piece
---@field kind string a token's kind; brackets, and the braces of a range, count as "(" and ")"
---@field text string
---@field width integer
---@field from integer
---@field to integer
---@field was_first boolean on its line, as written
---@field was_apart boolean a blank line preceded it
---@field is_tall? boolean a comment of several lines
---@field is_pinned? boolean it starts a line if and only if it did so as written
---@field had_separator? boolean a ';' or the ',' that ends a member or a field followed it
---@field must_start_line? boolean whatever the layout would prefer
---@field item? Ast that starts here
---@field is_step? boolean it starts the call of an action
---@field opens_array? boolean
---@field array? LaidArray
---@field is_tight? boolean no blank precedes it
---@field cost? integer of breaking the line before it; nil where that is not allowed
---@field starts_value? boolean it follows an assignment's sign
---@field starts_line? boolean this and what follows is for the layout to fill in
---@field is_apart? boolean
---@field indent integer
---@field separator? string
---@field column? string what it lines up with on neighbouring lines

local BRACKETS = { ["["] = "(", ["]"] = ")" }
local TIGHT_BEFORE = list.words(", ) . .. :")
local TIGHT_AFTER = list.words("( . ..")
local ASSIGNMENTS = list.words("= += -= *= /= %= |= &= ^= <<= >>=")

local COSTS = { label = 1, comma = 2, operator = 3, assignment = 6, arrow = 15, opening = 15, parenthesis = 20 }

---The layout decides on the commas after members and fields, and on an array's last. It keeps that one if it is
---parted from its element, since a comment may then speak for its line.
---@param is_parted boolean
---@param following Token
---@param roles Roles
---@return boolean
local function is_optional_comma(is_parted, following, roles)
  return following.kind == "}" or roles.items[following.from] ~= nil or following.kind == "]" and not is_parted
end

---@param file AstFile
---@param roles Roles
---@return Piece[]
local function merge(file, roles)
  local text, pieces, after, is_first, is_apart = file.source.text, {}, 1, true, false
  local in_set, next_comment = false, 1
  ---@param token Token
  ---@param following? Token
  local function add(token, following)
    local kind, space = BRACKETS[token.kind] or token.kind, text:sub(after, token.from - 1)
    is_first, is_apart = is_first or space:find("\n") ~= nil, is_apart or space:find("\n.*\n") ~= nil
    after = token.to + 1
    local is_parted = is_first or (pieces[#pieces] or {}).kind == "comment"
    if kind == ";" or kind == "," and following and is_optional_comma(is_parted, following, roles) then
      (pieces[#pieces] or {}).had_separator = true
      return
    elseif roles.sets[token.from] or in_set and kind == "}" then
      kind, in_set = in_set and ")" or "(", not in_set
    end
    local spelling = kind == "comment" and token.text:match("^.*[^ \t]") or token.text
    pieces[#pieces + 1] = {
      kind = kind,
      text = spelling,
      width = width_of(spelling),
      from = token.from,
      to = token.to,
      was_first = is_first,
      was_apart = is_apart,
      is_tall = kind == "comment" and spelling:find("\n") ~= nil,
      item = roles.items[token.from],
      is_step = roles.steps[token.from],
      opens_array = roles.arrays[token.from],
    }
    is_first, is_apart = false, false
  end
  for index, token in ipairs(file.tokens) do
    while file.comments[next_comment] and file.comments[next_comment].from < token.from do
      add(file.comments[next_comment])
      next_comment = next_comment + 1
    end
    add(token, file.tokens[index + 1])
  end
  return pieces
end

---@param pieces Piece[]
---@param source Source
---@param lines table<integer, true>
local function pin(pieces, source, lines)
  local starts, line, follows_pinned = source:lines(), 1, false
  local function is_kept(offset)
    while starts[line + 1] and starts[line + 1] <= offset do
      line = line + 1
    end
    return lines[line]
  end
  for _, piece in ipairs(pieces) do
    piece.is_pinned = is_kept(piece.from) or follows_pinned
    -- A stray ';' before a comment keeps it from speaking for the next line.
    local is_on_kept_line = piece.was_first and piece.kind == "comment" and is_kept(piece.from)
    if is_on_kept_line and source.text:sub(starts[line], piece.from):find(";") then
      piece.text = "; " .. piece.text
    end
    follows_pinned = is_kept(piece.to)
  end
end

---An opening brace goes up to its item, past the comments that would keep it on a line of its own.
---@param pieces Piece[]
local function raise_braces(pieces)
  for index, brace in ipairs(pieces) do
    local place, is_held, is_parted = index, brace.is_pinned, brace.was_first
    while brace.kind == "{" and pieces[place - 1].kind == "comment" do
      place = place - 1
      is_held = is_held or pieces[place].is_pinned
      is_parted = is_parted or pieces[place].was_first or pieces[place].is_tall == true
    end
    if place < index and is_parted and not is_held then
      table.move(pieces, place, index - 1, place + 1)
      pieces[place] = brace
      pieces[index + 1].was_first = pieces[index + 1].was_first or brace.was_first
      brace.was_first = false
    end
  end
end

---@param left Piece
---@param right Piece
---@param roles Roles
---@return boolean
local function touch(left, right, roles)
  if left.kind == "comment" then
    return right.kind == "," or right.kind == ")"
  elseif right.kind == "comment" then
    return left.kind == "(" and right.text:find("^/%*") ~= nil
  elseif roles.prefixes[left.from] then
    return left.text ~= "not" and not (left.text == right.text and left.text:find("[+-]"))
  elseif right.kind == ".." and left.text:find("%.$") or roles.operators[left.to] then
    return false
  end
  local is_call = right.text == "(" and not roles.groups[right.from] or right.text == "[" and not right.opens_array
  return is_call or TIGHT_AFTER[left.kind] or TIGHT_BEFORE[right.kind] or left.kind == "{" and right.kind == "}"
end

---@param before? Piece the token before `token`
---@param token Piece
---@param roles Roles
---@return integer? cost of a break after `token`, where the grammar allows one
local function cost_after(before, token, roles)
  local precedence = before and roles.operators[before.to]
  return precedence and COSTS.operator + precedence
    or token.kind == "," and COSTS.comma
    or token.kind == ":" and before and before.item and before.kind == "string" and COSTS.label
    or ASSIGNMENTS[token.kind] and COSTS.assignment
    or token.kind == "->" and COSTS.arrow
    or token.kind == "(" and token.text ~= "[" and COSTS.opening
    or nil
end

---@param pieces Piece[]
---@param roles Roles
local function space(pieces, roles)
  local depth, before = 0, nil
  for index = 2, #pieces do
    local left, right = pieces[index - 1], pieces[index]
    right.is_tight = touch(left, right, roles)
    right.must_start_line = right.was_first and (right.is_pinned or right.kind == "comment" or left.kind == "comment")
    if left.kind ~= "comment" then
      depth = depth + (left.kind == "(" and 1 or left.kind == ")" and -1 or 0)
      local cost = right.kind ~= "comment" and right.kind ~= ")" and cost_after(before, left, roles)
      right.cost = cost and cost + depth * COSTS.parenthesis or nil
      right.starts_value, before = ASSIGNMENTS[left.kind] and not roles.named[right.from], left
    end
  end
end

---@param file AstFile
---@param roles Roles
---@param kept_lines table<integer, true> lines that are to be neither split nor joined
---@return Piece[] pieces the last has the kind "end"
return function(file, roles, kept_lines)
  local pieces = merge(file, roles)
  pin(pieces, file.source, kept_lines)
  raise_braces(pieces)
  space(pieces, roles)
  return pieces
end
