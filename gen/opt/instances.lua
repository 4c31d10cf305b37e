-- Names the instance of a member that a procedure or a loop works on, for the reader, and to find it only once.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local walk = require("ir.walk")

local WORTH_A_NAME = 3

---@param node? Expr
---@return boolean
local function is_index(node)
  return node ~= nil and node.tag == "local" and node.name == "index" and node.type == ir.INDEX
end

---@param node Expr
---@return boolean
local function is_instance(node)
  return node.tag == "element"
    and node.type.kind == "instance"
    and node.operands[1].var ~= nil
    and expr.find(node.operands[2], is_index) ~= nil
end

---@param block Stmt[] in all of which `index` stays the same
---@return Stmt[]
local function naming(block)
  local found = {}
  walk.each(block, nil, function(node)
    found[#found + 1] = is_instance(node) and (not found[1] or walk.is_same(node, found[1])) and node or nil
  end)
  if #found < WORTH_A_NAME then
    return block
  end
  local pointer = ir.variable("member", { kind = "ptr", name = "ptr", target = found[1].type })
  local named = walk.with_expressions(block, function(node)
    local is_it = is_instance(node) and walk.is_same(node, found[1])
    return (is_it or node.tag == "address" and node.operands[1] == pointer) and pointer or nil
  end)
  return list.join({ ir.declare(pointer, ir.address(found[1])) }, named)
end

---@param plan Plan
return function(plan)
  for _, proc in ipairs(plan.members[1] and plan.procs or {}) do
    if list.find(proc.params, is_index) then
      proc.body = naming(proc.body)
    elseif not proc.is_query then
      proc.body = walk.rewrite(proc.body, function(node)
        return node.start and is_index(node.start.target) and { walk.with_blocks(node, naming) } or nil
      end)
    end
  end
end
