-- Code that differs only in its constants has one shape, so one copy can serve for all, with the constants as data.

local list = require("base.list")
local types = require("base.types")
local walk = require("ir.walk")

local shapes = {}

-- A constant divisor or shift count makes for much less code than a variable one.
local WANTS_CONSTANT = list.words("/ % << >>")
local NARROWEST_FIRST = { types.u8, types.i8, types.u16, types.i16, types.u32, types.i32 }

---A block with its constants replaced.
---@param block Stmt[]
---@param may_vary fun(constant: Expr): any
---@param replace fun(constant: Expr, place: integer, subject: string): Expr `subject` is what it is used with
---@return Stmt[]
function shapes.with_constants(block, may_vary, replace)
  local place, subject = 0, "value"
  local function map(node)
    local named = node.var or node.callee
    subject = named and named.name or subject
    if node.tag == "const" and may_vary(node) then
      place = place + 1
      return replace(node, place, subject)
    end
    return node.operands
        and list.with(node, {
          operands = list.map(node.operands, function(operand, index)
            return index == 2 and node.tag == "binary" and WANTS_CONSTANT[node.op] and operand or map(operand)
          end),
        })
      or node
  end
  return walk.rewrite(block, function(node)
    subject = node.var and node.var.name or subject
    local branches = node.branches
      and list.map(node.branches, function(branch)
        return { condition = map(branch.condition), body = branch.body }
      end)
    local target = node.target and map(node.target)
    return { list.with(node, { target = target, value = node.value and map(node.value), branches = branches }) }
  end)
end

---@param numbers integer[]
---@return Type? type the narrowest of up to 32 bits that holds them all
function shapes.narrowest(numbers)
  return list.find(NARROWEST_FIRST, function(type)
    return not list.find(numbers, function(number)
      return number < type.min or number > type.max
    end)
  end)
end

return shapes
