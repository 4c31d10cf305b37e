-- Leaves a lowered plan with fewer kinds of node for the analysis to know. Tests and built-in functions become what the
-- step would make of them, comparisons of data become those of its parts, and the spec's own procedures are listed.

local blocks = require("verify.blocks")
local code = require("model.code")
local data = require("step.data")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local quantities = require("verify.quantities")
local stmt = require("base.stmt")
local types = require("base.types")
local walk = require("ir.walk")

local new = expr.new

---@class Expr
---@field roll? { name: string, type: Type } built_in: what a `random` is to the verifier
---@field is_check? boolean const: the null that a pointer is tested against before its members are used

---@class Stmt
---@field leaves? Procedure answer: the one of the spec's that it is in

---@class Preparing
---@field plan Plan
---@field made table<string|Type, Procedure> by a procedure and its clocks, or by the type that it compares
local Preparing = {}
Preparing.__index = Preparing

local LARGEST_SPELT_OUT = 64 -- in bytes: larger data is compared by a function
local NO_STEP = {} --[[@as Step]] -- what is borrowed from step.data needs none

---@param proc Procedure
---@param body Stmt[] that is prepared
---@return Procedure proc whose answers name it
function Preparing:list(proc, body)
  proc.body = walk.rewrite(body, function(node)
    return node.tag == "answer" and { list.with(node, { leaves = proc }) } or nil
  end)
  table.insert(self.plan.subroutines, proc)
  return proc
end

---@param outer Expr
---@param place integer|Expr from 1, or an index
---@return Expr
local function part_of(outer, place)
  local type = outer.type
  if outer.tag == "const" and math.type(place) then
    return new.const(types.part(type, place --[[@as integer]]), outer.value[place])
  end
  return ir.get(outer, type.fields and type.fields[place] or math.type(place) and place - 1 or place)
end

---@param a Expr
---@param b Expr both may be evaluated often
---@return Expr
function Preparing:parts_are_equal(a, b)
  local tests = {}
  for place = 1, a.type.count or #a.type.fields do
    tests[place] = self:are_equal(part_of(a, place), part_of(b, place))
  end
  return expr.logical("and", tests)
end

---@param type Type
---@return Procedure
function Preparing:comparing(type)
  if not self.made[type] then
    local a, b = expr.of_local({ name = "a", type = type }), expr.of_local({ name = "b", type = type })
    local body = { stmt.new.answer(type.count and expr.TRUE or self:parts_are_equal(a, b)) }
    if type.count then
      local index = expr.of_local({ name = "i", type = types.u32, low = 0, high = type.count - 1 })
      local differs = ir.no(self:are_equal(part_of(a, index), part_of(b, index)))
      local ends = { new.const(types.u32, 0), new.const(types.u32, type.count - 1) }
      table.insert(body, 1, stmt.new.count(index, ends, stmt.when(differs, { stmt.new.answer(expr.FALSE) })))
    end
    local proc = { name = "equal", params = { a, b }, type = types.bool, is_query = true, locals = list.words("a b i") }
    self.made[type] = self:list(ir.procedure(proc), body)
  end
  return self.made[type]
end

---@param a Expr
---@param b Expr
---@return Expr
function Preparing:are_equal(a, b)
  if not a.type.is_data then
    return expr.binary("==", a, b)
  elseif a.type.bytes > LARGEST_SPELT_OUT then
    return list.with(ir.call(self:comparing(a.type), a, b), { subroutine = { name = "==" } })
  end
  return expr.once(a, function(left)
    return expr.once(b, function(right)
      return self:parts_are_equal(left, right)
    end)
  end, not ir.is_plain(b))
end

---A procedure reads the clocks that it is given for itself, so that it compares times and not numbers.
---@param node Expr|Stmt that calls or runs one of the spec's procedures
---@return any
function Preparing:calling(node)
  local proc, clocks, params, operands = node.proc, {}, {}, {}
  local key = tostring(walk.number_of(proc))
  for index, param in ipairs(proc.params) do
    local operand = node.operands[index]
    if quantities.timer_kind(operand.var) == "clock" and operand.type == param.type then
      clocks[param.variable], key = operand, ("%s %d=%d"):format(key, index, walk.number_of(operand.var))
    else
      params[#params + 1], operands[#operands + 1] = param, operand
    end
  end
  self.made[key] = self.made[key] or self:list(list.with(proc, { params = params }), self:block(proc.body, clocks))
  return list.with(node, { proc = self.made[key], operands = node.operands and operands })
end

---@param pointer Expr
---@param is_check? boolean the spec did not write the test
---@return Expr
local function is_set(pointer, is_check)
  local null = list.with(new.const(pointer.type, false), { is_check = is_check })
  return new.binary(types.bool, { pointer, null }, "!=")
end

---@type table<string, fun(self: Preparing, node: Expr): Expr?>
local EXPRESSIONS = {
  checked = function(_, node)
    return node.allowed and data.checked(NO_STEP, node)
      or expr.once(node.operands[1], function(pointer)
        return new.provided(node.type, { is_set(pointer, true), pointer }, node.op)
      end)
  end,
  built_in = function(_, node)
    if node.op ~= "random" then
      return data.built_in(NO_STEP, node)
    end
    local ends = list.map({ node.operands[1], node.operands[2] }, function(each)
      return each.tag == "const" and code.expression(each) or "..."
    end)
    return list.with(node, { roll = { name = ("random(%s, %s)"):format(ends[1], ends[2]), type = node.type } })
  end,
  binary = function(self, node)
    local are_equal = node.operands[1].type.is_data and self:are_equal(node.operands[1], node.operands[2])
    return are_equal and (node.op == "==" and are_equal or ir.no(are_equal)) or nil
  end,
  element = function(self, node)
    self.plan.has_indices = self.plan.has_indices or node.operands[2].tag ~= "const"
  end,
  -- Nothing says which struct a pointer of another type leads to.
  cast = function(_, node)
    local is_adopted = node.type.target and node.operands[1].type ~= node.type
    local adopted = { tag = "adopted", type = node.type }
    return is_adopted and expr.choice(is_set(node.operands[1]), adopted, new.const(node.type, false)) or nil
  end,
  invoke = function(self, node)
    return node.proc.locals and self:calling(node) or nil
  end,
}

---@param block Stmt[]
---@param clocks table<Local, Expr>
---@return Stmt[]
function Preparing:block(block, clocks)
  local function replace(node)
    return clocks[node.variable] or EXPRESSIONS[node.tag] and EXPRESSIONS[node.tag](self, node)
  end
  return stmt.rewrite(block, function(root)
    return expr.rewrite(root, replace)
  end, function(node)
    return node.proc and node.proc.locals and { self:calling(node) } or nil
  end)
end

---@param plan Plan is changed
return function(plan)
  local self = setmetatable({ plan = plan, made = {} }, Preparing)
  plan.subroutines = {}
  blocks.replace(plan, function(block)
    return self:block(block, {})
  end)
end
