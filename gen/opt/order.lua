-- Makes the order of evaluation one that C keeps, and stops at a fault. A call that may fault gets a statement of its
-- own and a test after it; a division tests its divisor; operands that a later one may change are held in locals.

local copies = require("opt.copies")
local effects = require("ir.effects")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local types = require("base.types")
local value = require("base.value")

---@class Ordering
---@field plan Plan
---@field proc Procedure
---@field has_won? boolean
---@field names table the names that this pass has given to locals in scope, as a list and as a set
---@field bound table<any, Expr>
local Ordering = {}
Ordering.__index = Ordering

local DEEPEST = 24 -- of nesting in one C expression
local MOST_MOOT = 4 -- statements to look past

local HAS_ADDRESS = list.words("var local table member element tuned")

---Whether C needs a local for the node itself, or for the array or struct of which it picks a part.
---@param node Expr
---@return boolean
local function needs_local(node)
  if ir.is_part(node) then
    return node.operands[1].type.is_data and not HAS_ADDRESS[node.operands[1].tag] or false
  end
  return node.tag == "copy"
    or node.type.is_data and (node.tag == "choice" or node.tag == "record") and not copies.is_literal(node)
    or false
end

---@param node Expr
---@return boolean
local function changes_values(node)
  return effects.of_expr(node) & effects.CHANGES > 0
end

---Whether an expression needs no statement before it.
---@param node Expr
---@param depth integer
---@return boolean
local function is_one_piece(node, depth)
  local tag, operands = node.tag, node.operands
  if not operands then
    return tag ~= "bound"
  end
  local is_simple = tag ~= "let"
    and effects.of_node(node) & (effects.CHANGES | effects.FAULTS) == 0
    and depth < DEEPEST - 1
  is_simple = is_simple and not needs_local(node)
  for index = 1, #operands do
    is_simple = is_simple and is_one_piece(operands[index], depth + 1)
  end
  return is_simple
end

---What leaves the procedure after a fault.
---@return Stmt
function Ordering:bail()
  local type = self.proc.type
  if type == ir.OUTCOME then
    return ir.answer(self.has_won and ir.outcomes.handled or ir.outcomes.ignored)
  end
  return ir.answer(type ~= types.void and expr.new.const(type, value.zero(type)) or nil)
end

---@return Stmt
function Ordering:check()
  return list.with(ir.when(ir.FAULTED, self:bail())[1], { is_brief = true })
end

---@param cause string
---@return Stmt[]
function Ordering:fault(cause)
  return ir.block(not self.proc.is_query and ir.run(self.plan.gate.halt, ir.fault_code(cause)), self:bail())
end

---Whether a test has to follow this call.
---@param node Expr
---@return boolean
function Ordering:may_fault(node)
  return effects.of_node(node) & effects.FAULTS > 0 and not self.proc.minds_faults
end

---@param out Stmt[]
---@param node Expr
---@param is_variable? boolean
---@return Expr local
function Ordering:hold(out, node, is_variable)
  local stem, number = node.callee and node.callee.name .. "_answer", 1
  local name = stem or "t1"
  while self.names[name] or self.proc.locals and self.proc.locals[name] do
    number = number + 1
    name = (stem and stem .. "_" or "t") .. number
  end
  local held = { tag = "local", type = node.type, name = name, is_held = true, is_variable = is_variable }
  self.names[name], self.names[#self.names + 1] = true, name
  list.extend(out, copies.declare(held, node, self.proc.locals or {}))
  return held
end

---Makes a block whose locals end with it.
---@param fill fun(out: Stmt[])
---@return Stmt[]
function Ordering:scope(fill)
  local out, has_won, names = {}, self.has_won, self.names
  local count = #names
  fill(out)
  while names[count + 1] do
    names[table.remove(names)] = nil
  end
  self.has_won = has_won
  return out
end

---@param out Stmt[]
---@param node Expr
---@param depth integer
---@return Expr node with its operands in order
function Ordering:operands(out, node, depth)
  local given, operands, last, has_changed = node.operands, {}, 0, false
  for index = 1, given[2] and #given or 0 do
    last = (changes_values(given[index]) or last > 0 and given[index].tag ~= "const") and index or last
  end
  for index, operand in ipairs(given) do
    local ordered = self:value(out, operand, depth + 1)
    local is_fixed = ordered.tag == "const" or ordered.is_held or ordered.variable
    -- An array of the spec is a value, which only a later call can change.
    local is_array = ordered.type.kind == "array"
    is_fixed = is_fixed
      or is_array
        and not (ordered.type.is_data and list.find(table.move(given, index + 1, #given, 1, {}), changes_values))
    local is_deep = depth % DEEPEST == DEEPEST - 1 and ordered.operands
    operands[index] = (index < last or is_deep) and not is_fixed and self:hold(out, ordered) or ordered
    has_changed = has_changed or operands[index] ~= operand
  end
  return has_changed and list.with(node, { operands = operands }) or node
end

---Orders the indices and pointers that lead to a part of an array or a struct, which is not read yet.
---@param out Stmt[]
---@param node Expr
---@param must_last boolean they are held, since something may change them before the part is used
---@return Expr
function Ordering:place(out, node, must_last)
  if not ir.is_part(node) then
    return self:value(out, node, 1)
  end
  local function key(given, is_held)
    local ordered = self:value(out, given, 1)
    local is_fixed = ordered.tag == "const" or ordered.is_held or ordered.variable
    return is_held and not is_fixed and self:hold(out, ordered) or ordered
  end
  local outer, index = node.operands[1], node.operands[2]
  local outer_must_last = must_last or index ~= nil and changes_values(index)
  outer = outer.type.target and key(outer, outer_must_last) or self:place(out, outer, outer_must_last)
  outer = outer.type.is_data and not HAS_ADDRESS[outer.tag] and self:hold(out, outer) or outer
  return list.with(node, { operands = { outer, index and key(index, must_last) } })
end

---@param out Stmt[]
---@param target Expr
---@param source Expr both are in order
function Ordering:assign(out, target, source)
  -- The elements may read what they are to replace.
  source = source.tag == "record" and source.type.kind == "array" and self:hold(out, source) or source
  list.extend(out, copies.assign(target, source, self.proc.locals or {}))
end

---@param out Stmt[]
---@param node Stmt that writes an array or a struct, or a part of one
function Ordering:write(out, node)
  local is_array = node.value.type.kind == "array"
  local target = self:place(out, node.target or expr.read(node.var), is_array or changes_values(node.value))
  local source = is_array and self:place(out, node.value, true) or self:value(out, node.value, 0)
  if node.tag == "declare" then
    list.extend(out, copies.declare(target, source, self.proc.locals or {}))
  else
    self:assign(out, target, source)
  end
end

---@param out Stmt[]
---@param node Expr "and" or "or"
---@param depth integer
---@return Expr
function Ordering:logical(out, node, depth)
  local so_far, held = { self:value(out, node.operands[1], depth + 1) }, nil
  for index = 2, #node.operands do
    local before = {}
    local operand = self:value(before, node.operands[index], depth + 1)
    if before[1] then
      local joined = expr.logical(node.op --[[@as "and"]], so_far)
      out[#out + 1] = held and joined ~= held and ir.set(held, joined) or nil
      held = held or self:hold(out, joined, true)
      list.extend(out, ir.when(node.op == "and" and held or ir.no(held), { before, ir.set(held, operand) }))
      so_far = { held }
    else
      so_far[#so_far + 1] = operand
    end
  end
  return expr.logical(node.op --[[@as "and"]], so_far)
end

---@param out Stmt[]
---@param node Expr
---@param depth integer
---@return Expr
function Ordering:choice(out, node, depth)
  local condition, before = self:value(out, node.operands[1], depth + 1), { {}, {} }
  local arms =
    { self:value(before[1], node.operands[2], depth + 1), self:value(before[2], node.operands[3], depth + 1) }
  if not (before[1][1] or before[2][1] or node.type.kind == "array") then
    return list.with(node, { operands = { condition, arms[1], arms[2] } })
  end
  local held = self:hold(out, expr.new.const(node.type, value.zero(node.type)), true)
  self:assign(before[1], held, arms[1])
  self:assign(before[2], held, arms[2])
  list.extend(out, ir.when(condition, before[1], before[2]))
  return held
end

---Adds what has to come before an expression, and answers what is left of it.
---@param out Stmt[]
---@param node Expr
---@param depth integer
---@return Expr
function Ordering:value(out, node, depth)
  local tag = node.tag
  if not node.operands or depth == 0 and is_one_piece(node, 0) then
    return tag == "bound" and self.bound[node.binding] or node
  elseif tag == "logical" or tag == "choice" then
    return self[tag](self, out, node, depth)
  elseif tag == "provided" then
    local test = ir.when(ir.no(self:value(out, node.operands[1], 0)), self:fault(node.op))
    list.extend(out, test[1] and test[1].branches and { list.with(test[1], { is_brief = true }) } or test)
    return self:value(out, node.operands[2], depth)
  elseif ir.is_part(node) then
    return self:place(out, node, false)
  elseif tag == "copy" then
    return self:hold(out, self:place(out, node.operands[1], false))
  elseif tag == "let" then
    local argument = self:value(out, node.operands[1], depth)
    self.bound[node.binding] = (argument.tag == "const" or argument.is_held) and argument or self:hold(out, argument)
    local is_used = expr.find(node.operands[2], function(inner)
      return inner.binding == node.binding
    end)
    out[#out + 1] = not is_used and ir.evaluate(self.bound[node.binding]) or nil
    return self:value(out, node.operands[2], depth)
  end
  node = self:operands(out, node, depth)
  if tag == "store" then
    out[#out + 1] = ir.set(expr.read(node.var), node.operands[1])
    return expr.TRUE
  elseif expr.may_divide_by_zero(node) then
    local left, right = node.operands[1], node.operands[2]
    left = effects.of_expr(left) & effects.CHANGES > 0 and self:hold(out, left) or left
    right = right.is_held and right or self:hold(out, right, right.tag == "const")
    list.extend(out, ir.when(ir.eq(right, ir.value(0, right.type)), self:fault("division")))
    return list.with(node, { operands = { left, right }, is_safe = true })
  elseif self:may_fault(node) then
    node = self:hold(out, node)
    out[#out + 1] = self:check()
  end
  return needs_local(node) and self:hold(out, node) or node
end

---@param out Stmt[]
---@param node Stmt
---@param is_last boolean
---@param first integer
function Ordering:branch(out, node, is_last, first)
  local branches, otherwise, only = {}, nil, node.branches[first]
  local is_alone = not (node.branches[first + 1] or node.otherwise[1])
  local parts = is_alone and only.condition.op == "and" and only.condition.operands or {}
  for index = 2, #parts do
    -- With nothing to do otherwise, the rest of an "and" can be a branch of its own.
    if not is_one_piece(parts[index], 1) then
      local inner = ir.when(ir.all(table.move(parts, index, #parts, 1, {})), only.body)
      return self:branch(out, ir.when(ir.all(table.move(parts, 1, index - 1, 1, {})), inner)[1], is_last, 1)
    end
  end
  local is_negated = only.condition.op == "not"
  local call = is_negated and only.condition.operands[1] or only.condition
  if is_alone and call.tag == "call" and self:may_fault(call) and self.proc.is_handler and not self.has_won then
    -- A polled hook mostly says no, and then one test shows both that and that it has not faulted.
    local held = self:hold(out, self:operands(out, call, 0))
    local test =
      ir.native(is_negated and "DETENT_NO_OR_FAULTED" or "DETENT_YES_OR_FAULTED", types.bool, { ir.INSTANCE, held })
    return list.extend(out, ir.when(test, { self:check(), self:block(only.body, is_last) }))
  end
  for index = first, #node.branches do
    local branch = node.branches[index]
    if index > first and not is_one_piece(branch.condition, 0) then
      otherwise = self:scope(function(inner)
        self:branch(inner, node, is_last, index)
      end)
      break
    end
    local condition = self:value(out, branch.condition, 0)
    branches[#branches + 1] = { condition = condition, body = self:block(branch.body, is_last) }
  end
  out[#out + 1] = ir.branch(branches, otherwise or self:block(node.otherwise, is_last))
end

local CALLS = list.words("call invoke jump native")

---@param out Stmt[]
---@param node Stmt
---@param is_last boolean what follows only leaves the procedure, as after a fault
function Ordering:statement(out, node, is_last)
  local tag, root = node.tag, node.value
  if tag == "branch" then
    return self:branch(out, node, is_last, 1)
  elseif tag == "fault" then
    list.extend(out, self:fault(node.op))
  elseif node.body then
    out[#out + 1] = list.with(node, { body = self:block(node.body, false) })
  elseif root and CALLS[root.tag] and (tag == "evaluate" or tag == "answer" or tag == "declare") then
    local call = self:operands(out, root, 0)
    out[#out + 1] = call == root and node or list.with(node, { value = call })
    out[#out + 1] = tag ~= "answer" and not is_last and self:may_fault(call) and self:check() or nil
  elseif (node.var or node.target) and root and (root.type.is_data or node.target and ir.is_part(node.target)) then
    self:write(out, node)
  else
    local ordered = root and self:value(out, root, 0)
    out[#out + 1] = ordered == root and node or list.with(node, { value = ordered })
    self.has_won = self.has_won or tag == "won"
  end
end

---Whether a statement may as well run after a fault.
---@param node? Stmt
---@return boolean?
local function is_moot(node)
  return node and node.tag == "assign" and node.var.is_moot_at_fault and effects.of_expr(node.value) == 0
end

---@param block Stmt[]
---@param is_last boolean
---@return Stmt[]
function Ordering:block(block, is_last)
  return block[1]
      and self:scope(function(out)
        for index, node in ipairs(block) do
          local following, start = index + 1, #out + 1
          while is_moot(block[following]) and following - index <= MOST_MOOT do
            following = following + 1
          end
          local after = block[following]
          -- Only a machine that can have something pending tests for a fault at a pause.
          local leaves = after
            and (
              after.tag == "pause" and self.plan.uses.pending
              or after.tag == "answer" and (not after.value or after.value.tag == "const")
            )
          self:statement(out, node, leaves or is_last and not after)
          if node.span and not out[start].span then
            out[start] = list.with(out[start], { span = node.span })
          end
        end
      end)
    or block
end

---@param plan Plan
return function(plan)
  local self = setmetatable({ plan = plan, names = {}, bound = {} }, Ordering)
  for _, proc in ipairs(plan.procs) do
    effects.of_procedure(proc)
    self.proc = proc
    proc.body = self:block(proc.body, true)
  end
end
