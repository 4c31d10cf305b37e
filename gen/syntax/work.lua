-- Parses a state's work: a task, a hosted machine or a tree.

local expressions = require("syntax.expressions")
local limits = require("base.limits")
local members = require("syntax.members")
local renames = require("syntax.renames")

---@param p Cursor
---@return Ast
local function task(p)
  local first = p.token
  local call = expressions.call(p)
  local cancel = p:accept("cancel") and expressions.call(p)
  return p:node("task", first, { call = call, cancel = cancel })
end

---Whether the word at hand and one pair of parentheses are the whole node, as in `wait(5)`.
---@param p Cursor
---@return boolean
local function is_whole_call(p)
  local distance, depth = 0, 0
  repeat
    distance = distance + 1
    local kind = p:peek(distance).kind
    depth = kind == "end" and 0 or depth + (kind == "(" and 1 or kind == ")" and -1 or 0)
  until depth <= 0
  local after = p:peek(distance + 1)
  local ends = after.starts_line or after.kind == ";" or after.kind == "}"
  return distance > 1 and (ends or after.text == "cancel" or after.text == "then")
end

---@param p Cursor
---@return Ast
local function node(p)
  local first, label = p.token, renames.label(p)
  local word = p.token.text
  p:descend("trees", limits.block_depth)
  local fields
  if (word == "sequence" or word == "selector") and p:peek(1).kind == "{" then
    p:take()
    fields = { items = p:items(node, p:open_brace()) }
  elseif word == "invert" and p:peek(1).kind ~= "(" then
    p:take()
    fields = { work = node(p) }
  elseif (word == "check" or word == "wait") and not is_whole_call(p) then
    p:take()
    fields = { value = expressions.expression(p) }
  end
  p:ascend()
  local read = fields and p:node(word, first, fields) or task(p)
  read.label_name, read.span = label, p:span_from(first)
  return read
end

---@param p Cursor
---@return Ast
return function(p)
  local first = p.token
  if p:accept_modifier({ machine = true }) then
    local name = p:name("a machine")
    local bindings = members.bindings(p)
    return p:node("hosted", first, { name = name, bindings = bindings })
  elseif p:accept_modifier({ tree = true }) then
    local root = node(p)
    return p:node("tree", first, { work = root })
  end
  return task(p)
end
