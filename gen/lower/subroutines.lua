-- Turns actions and functions into procedures, and so too each block that has locals.
--
-- A query, such as `next_deadline`, cannot fault the machine. For a function that could, it calls two others instead:
-- one that says whether the function would get through, and one that is the function without its tests.

local expr = require("base.expr")
local list = require("base.list")
local locals = require("lower.locals")
local stmt = require("base.stmt")
local types = require("base.types")

local subroutines = {}

---@param lowering Lowering
---@param name string
---@param params Local[]
---@param block Stmt[] of the model
---@param type Type
---@return Procedure
local function procedure(lowering, name, params, block, type)
  local names = locals.new(lowering.read_of)
  local declared = list.map(params, function(param)
    return names:declare(param)
  end)
  local body = lowering.statements(names:block(block))
  return { name = name, params = declared, body = body, type = type, comments = {}, locals = names.all }
end

---@param block Stmt[]
---@return boolean
function subroutines.has_locals(block)
  local found = false
  stmt.each(block, function(node)
    found = found or node.tag == "declare" or node.tag == "count"
  end)
  return found
end

---@param lowering Lowering
---@param block Stmt[] of the model
---@param name string
---@return Stmt[]
function subroutines.apart(lowering, block, name)
  local proc = procedure(lowering, name, {}, block, types.void)
  stmt.each_expr(block, function(node)
    proc.calls_hook = proc.calls_hook or expr.calls_hook(node)
  end)
  return { stmt.new.run(proc) }
end

---@param operand Expr
---@param called Subroutine
---@return Expr operand or a copy, if it is an array that could change during the call
local function by_value(operand, called)
  local root, is_pointed_to = expr.root_of(operand)
  local may_change = is_pointed_to and called.acts or called.writes_data and (root.tag == "var" or root.tag == "choice")
  return operand.type.kind == "array" and may_change and expr.new.copy(operand.type, { operand }) or operand
end

---@param lowering Lowering
---@param node Expr a call, whose operands have been lowered
---@return Expr
function subroutines.call(lowering, node)
  local called, procs = assert(node.subroutine), lowering.procs_of
  if not procs[called] then
    local proc = procedure(lowering, called.name, list.join(called.params, called.implied), called.body, called.type)
    proc.may_fault = lowering.bounds:may_fault(node)
    proc.is_query, procs[called] = not (called.acts or proc.may_fault), proc
  end
  local operands = list.map(node.operands, function(operand)
    return by_value(operand, called)
  end)
  return { tag = "invoke", type = node.type, proc = procs[called], operands = operands, subroutine = called }
end

---@param lowering Lowering
---@param proc Procedure
---@return Procedure
local function unchecked(lowering, proc)
  local function without_test(node)
    return node.tag == "checked" and node.operands[1]
      or expr.may_divide_by_zero(node) and list.with(node, { is_safe = true })
      or node.proc and node.proc.may_fault and list.with(node, { proc = unchecked(lowering, node.proc) })
      or nil
  end
  if not lowering.procs_of[proc] then
    local body = stmt.rewrite(proc.body, function(root)
      return expr.rewrite(root, without_test)
    end)
    lowering.procs_of[proc] = list.with(proc, { name = proc.name .. "_unchecked", body = body, is_query = true })
    lowering.procs_of[proc].may_fault = nil
  end
  return lowering.procs_of[proc]
end

---@param lowering Lowering
---@param proc Procedure
---@return Procedure
local function gets_through(lowering, proc)
  local twin = unchecked(lowering, proc)
  if not lowering.procs_of[twin] then
    local body = stmt.rewrite(proc.body, function(root)
      return subroutines.for_query(lowering, root)
    end, function(node)
      return node.tag == "answer" and { stmt.new.evaluate(node.value), stmt.new.answer(expr.TRUE) } or nil
    end)
    lowering.procs_of[twin] = list.with(twin, { name = proc.name .. "_gets_through", body = body, type = types.bool })
  end
  return lowering.procs_of[twin]
end

---A lowered expression as a query evaluates it.
---@param lowering Lowering
---@param root Expr
---@return Expr
function subroutines.for_query(lowering, root)
  local function call(node, operands)
    if node.operands[#operands + 1] then
      return expr.once(node.operands[#operands + 1], function(read)
        return call(node, list.join(operands, { read }))
      end)
    end
    local test = list.with(node, { type = types.bool, proc = gets_through(lowering, node.proc), operands = operands })
    local answer = list.with(node, { proc = unchecked(lowering, node.proc), operands = operands })
    return expr.new.provided(node.type, { test, answer }, "index")
  end
  return expr.rewrite(root, function(node)
    return node.proc and node.proc.may_fault and call(node, {}) or nil
  end)
end

return subroutines
