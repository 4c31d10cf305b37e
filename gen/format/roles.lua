-- What the syntax tree knows about the tokens and a layout needs: where items start, and what each sign means.

local ast = require("syntax.ast")
local list = require("base.list")

---Each table is keyed by a byte offset.
---@class Roles
---@field items table<integer, Ast|Name> by their start: whatever stands in a list in braces, or in the file
---@field prefixes table<integer, true> unary operators
---@field groups table<integer, true> parentheses that follow no name
---@field sets table<integer, true> the opening braces of ranges
---@field arrays table<integer, true> the opening brackets of literals
---@field named table<integer, true> the values of a struct's named fields
---@field steps table<integer, true> the calls of actions that the file declares
---@field operators table<integer, integer> by the end of what precedes one: its precedence, which is 0 for '?' and ':'

local IS_LIST = list.words("events outputs")

---@param node table
---@return (Ast|Name)[]? members what stands in its braces
local function members_of(node)
  if node.tag == "struct" then
    return list.map(node.params, function(field)
      return field.name
    end)
  end
  return node.tag == "enum" and node.names or not IS_LIST[node.tag] and node.items or node.body or node.otherwise
end

---@param node table
---@param roles Roles
---@param actions table<string, true>
local function visit(node, roles, actions)
  local tag = node.tag
  for _, member in ipairs(members_of(node) or {}) do
    roles.items[member.span.from] = member
  end
  if tag == "unary" then
    roles.prefixes[node.span.from] = true
  elseif tag == "group" then
    roles.groups[node.span.from] = true
  elseif tag == "array" then
    roles.arrays[node.span.from] = true
  elseif tag == "named" then
    roles.named[node.value.span.from] = true
  elseif tag == "call" then
    roles.steps[node.span.from] = actions[node.name.text]
  elseif node.is_set then
    roles.sets[node.span.from] = true
  elseif tag == "binary" then
    roles.operators[node.left.span.to] = ast.precedence[node.op]
  elseif tag == "choice" then
    roles.operators[node.condition.span.to], roles.operators[node.left.span.to] = 0, 0
  end
  for field, child in pairs(node) do
    if type(child) == "table" and field ~= "span" then
      visit(child, roles, actions)
    end
  end
end

---@param file AstFile
---@return Roles
return function(file)
  local roles =
    { items = {}, prefixes = {}, groups = {}, sets = {}, arrays = {}, named = {}, steps = {}, operators = {} }
  local actions = {}
  for _, outer in ipairs(file.items) do
    for _, node in ipairs(outer.items or {}) do
      if node.tag == "action" then
        actions[node.name.text] = true
      end
    end
  end
  visit({ items = file.items }, roles, actions)
  return roles
end
