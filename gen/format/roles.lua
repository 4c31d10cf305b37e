-- What the syntax tree knows about the tokens and a layout needs: where items start, and what each sign means.

local ast = require("syntax.ast")

---Each table is keyed by a byte offset.
---@class Roles
---@field items table<integer, Ast|Name> by their start: whatever stands in a list in braces, or in the file
---@field prefixes table<integer, true> unary operators
---@field groups table<integer, true> parentheses that follow no name
---@field sets table<integer, true> the opening braces of ranges
---@field operators table<integer, integer> by the end of what precedes one: its precedence, which is 0 for '?' and ':'

---@param node table
---@param roles Roles
local function visit(node, roles)
  local tag = node.tag
  local members = tag == "enum" and node.names or tag ~= "events" and node.items or node.body or node.otherwise
  for _, member in ipairs(members or {}) do
    roles.items[member.span.from] = member
  end
  if tag == "unary" then
    roles.prefixes[node.span.from] = true
  elseif tag == "group" then
    roles.groups[node.span.from] = true
  elseif node.is_set then
    roles.sets[node.span.from] = true
  elseif tag == "binary" then
    roles.operators[node.left.span.to] = ast.precedence[node.op]
  elseif tag == "choice" then
    roles.operators[node.condition.span.to], roles.operators[node.left.span.to] = 0, 0
  end
  for field, child in pairs(node) do
    if type(child) == "table" and field ~= "span" then
      visit(child, roles)
    end
  end
end

---@param file AstFile
---@return Roles
return function(file)
  local roles = { items = {}, prefixes = {}, groups = {}, sets = {}, operators = {} }
  visit({ items = file.items }, roles)
  return roles
end
