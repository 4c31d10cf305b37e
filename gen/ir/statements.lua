-- Adds the builders of statements and procedures to those of expressions. Wherever a block is wanted, a statement,
-- nested lists with gaps, or a function that makes them will do.

local expr = require("base.expr")
local flatten = require("ir.flatten")
local list = require("base.list")
local types = require("base.types")

---@class Ir
local ir = require("ir.expressions")

---@param ... any
---@return Stmt[]
function ir.block(...)
  return flatten(select("#", ...) > 1 and { ... } or ..., {})
end

---@param variable Expr
---@param value? Expr|integer|boolean
---@return Stmt
function ir.declare(variable, value)
  return { tag = "declare", target = variable, value = value ~= nil and ir.fit(value, variable.type) or nil }
end

---@param target Expr
---@param value Expr|integer|boolean
---@return Stmt
function ir.set(target, value)
  local fitted = ir.fit(value, target.type)
  return target.tag == "var" and { tag = "assign", var = target.var, value = fitted }
    or { tag = "store", target = target, value = fitted }
end

---@param target Expr
---@param op "+"|"-"|"|"|"^"
---@param value? Expr|integer 1 by default
---@return Stmt
function ir.change(target, op, value)
  return { tag = "store", target = target, op = op, value = ir.value(value or 1) }
end

---@param value Expr
---@return Stmt
function ir.evaluate(value)
  return { tag = "evaluate", value = value }
end

---@param proc Procedure
---@param ... Expr|integer|boolean
---@return Stmt
function ir.run(proc, ...)
  return ir.evaluate(ir.call(proc, ...))
end

---@param value? Expr|integer|boolean
---@return Stmt
function ir.answer(value)
  return { tag = "answer", value = value ~= nil and ir.value(value) or nil }
end

local NOTHING = {}

---@param branches Branch[]
---@param otherwise? Stmt[]
---@return Stmt
function ir.branch(branches, otherwise)
  return { tag = "branch", branches = branches, otherwise = otherwise or NOTHING }
end

---Runs the block of the first condition that holds. Blocks that cannot be reached are never made.
---@param cases ({ [1]: Expr, [2]: any }|false)[]
---@param otherwise? any
---@return Stmt[]
function ir.cases(cases, otherwise)
  local branches = {}
  for _, case in ipairs(cases) do
    if case and expr.is(case[1], true) then
      otherwise = case[2]
      break
    elseif case and not expr.is(case[1], false) then
      branches[#branches + 1] = { condition = case[1], body = ir.block(case[2]) }
    end
  end
  local last = ir.block(otherwise)
  while
    not last[1]
    and branches[1]
    and not branches[#branches].body[1]
    and ir.is_plain(branches[#branches].condition)
  do
    branches[#branches] = nil
  end
  if branches[1] and #last == 1 and last[1].tag == "branch" and not last[1].is_brief then
    list.extend(branches, last[1].branches)
    last = last[1].otherwise
  end
  return branches[1] and { ir.branch(branches, last) } or last
end

---@param condition Expr
---@param yes any
---@param no? any
---@return Stmt[]
function ir.when(condition, yes, no)
  if no or condition.tag == "const" then
    return ir.cases({ { condition, yes } }, no)
  end
  local body = ir.block(yes)
  return { (body[1] or not ir.is_plain(condition)) and ir.branch({ { condition = condition, body = body } }) or nil }
end

---@alias Arm { first: Expr, test: Expr, body: any }

local LONGEST_CHAIN = 4

---Runs the block of the one range that `subject` lies in, if any, and finds it by halving.
---@param subject Expr
---@param ranges Arm[] ascending
---@param is_complete? boolean it lies in one of them
---@param longest? integer chain of tests
---@return Stmt[]
function ir.search(subject, ranges, is_complete, longest)
  local function among(from, to)
    if to - from >= (longest or LONGEST_CHAIN) then
      local upper = (from + to + 1) // 2
      return ir.when(ir.lt(subject, ranges[upper].first), among(from, upper - 1), among(upper, to))
    end
    local cases = {}
    for index = from, to do
      cases[#cases + 1] = { is_complete and index == to and expr.TRUE or ranges[index].test, ranges[index].body }
    end
    return ir.cases(cases)
  end
  return among(1, #ranges)
end

---@param subject Expr
---@param value Expr
---@param body any
---@return Arm
function ir.equal_to(subject, value, body)
  return { first = value, test = ir.eq(subject, value), body = body }
end

---@param condition Expr
---@param body any
---@param start? Stmt
---@param step? Stmt
---@return Stmt
function ir.loop(condition, body, start, step)
  return { tag = "loop", value = condition, body = ir.block(body), start = start, step = step }
end

---Runs a block for each number from `first` up to, but without, `limit`.
---@param name string
---@param first Expr|integer
---@param limit Expr|integer
---@param body fun(index: Expr): any
---@return Stmt[]
function ir.count(name, first, limit, body)
  local from, to, index = ir.value(first), ir.value(limit), ir.variable(name)
  if from.tag == "const" and to.tag == "const" and to.value - from.value < 2 then
    return ir.block(to.value > from.value and body(from))
  end
  local turn = ir.block(body(index))
  return { turn[1] and ir.loop(ir.lt(index, to), turn, ir.declare(index, from), ir.change(index, "+")) }
end

ir.LEAVE_LOOP = { tag = "leave_loop" } ---@type Stmt
ir.WON = { tag = "won" } ---@type Stmt

---@param rule Rule
---@return Stmt
function ir.won(rule)
  return { tag = "won", rule = rule }
end

---Has a rule taken, in step with those that other regions choose, when the handler ends.
---@param exits any
---@param action any
---@param entries any
---@return Stmt
function ir.choose(exits, action, entries)
  local yield = { tag = "yield" }
  return { tag = "choose", body = ir.block(exits, yield, action, yield, entries) }
end

---Leaves the step by `otherwise` if the machine has to settle, or has faulted.
---@param otherwise Stmt
---@return Stmt
function ir.pause(otherwise)
  return { tag = "pause", body = { otherwise } }
end

---Makes a state the innermost active one of its slot.
---@param node Node
---@return Stmt
function ir.place(node)
  return { tag = "place", state = node, slot = node.slot }
end

---@param slot integer
---@return Stmt
function ir.vacate(slot)
  return { tag = "vacate", slot = slot }
end

---Stops the machine, and leaves the procedure.
---@param reason string
---@return Stmt
function ir.fault(reason)
  return { tag = "fault", op = reason }
end

---Whether nothing after the block can be reached.
---@param block Stmt[]
---@return boolean
function ir.ends(block)
  local last = block[#block]
  if last and last.tag == "branch" then
    return ir.ends(last.otherwise)
      and not list.find(last.branches, function(branch)
        return not ir.ends(branch.body)
      end)
  end
  return last ~= nil and (last.tag == "answer" or last.tag == "fault" or last.tag == "leave_loop")
end

---Joins blocks, and makes none that follows one that ends.
---@param parts any[]
---@return Stmt[]
function ir.sequence(parts)
  local block = {}
  for _, part in ipairs(parts) do
    if not ir.ends(block) then
      flatten(part, block)
    end
  end
  return block
end

---@param fields table
---@return Procedure
function ir.procedure(fields)
  fields.type, fields.params = fields.type or types.void, fields.params or {}
  fields.comments, fields.comment = fields.comments or { fields.comment }, nil
  fields.body = fields.body and ir.block(fields.body)
  return fields
end

return ir
