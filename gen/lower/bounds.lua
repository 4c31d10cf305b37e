-- Finds the tests of indices, pointers and casts that can never fail, by following what each block and row knows.

local expr = require("base.expr")
local facts = require("lower.facts")
local list = require("base.list")
local machine_model = require("model.machine")
local stmt = require("base.stmt")

---@class Bounds
---@field can_fail table<table, boolean> the sites of the tests that have to stay
---@field given table<Local, Stretch> what the calls pass to each parameter
---@field faulting table<Subroutine, boolean>
local Bounds = {}
Bounds.__index = Bounds

local NOTHING, NOT_NULL = {}, { { low = 1, high = 1 } }
local ANYTHING, POINTEES = { instance = true, pointees = true }, { pointees = true, data = true }
local OPPOSITES = { ["=="] = "!=", ["!="] = "==", ["<"] = ">=", [">="] = "<", [">"] = "<=", ["<="] = ">" }
local MIRRORED = { ["<"] = ">", [">"] = "<", ["<="] = ">=", [">="] = "<=" }

---@param node Expr|Stmt
---@return Footprint? writes of the node itself
local function writes_of(node)
  if node.tag == "assign" or node.tag == "store" or node.tag == "declare" then
    local root, is_pointed_to = expr.root_of(node.target or expr.read(node.var))
    -- A pointer may lead into the machine's own structs.
    return is_pointed_to and POINTEES
      or { [root.var or root.variable] = true, pointees = root.var and root.type.is_data }
  elseif node.callee then
    return node.callee.is_hook and not node.callee.is_const and ANYTHING or POINTEES
  end
  return (node.tag == "apply" or node.subroutine and node.subroutine.acts) and ANYTHING or nil
end

---@param block Stmt[]
---@param writes Footprint is added to
---@return Footprint writes
local function add_writes(block, writes)
  local function add(node)
    for subject, is_written in pairs(writes_of(node) or NOTHING) do
      writes[subject] = writes[subject] or is_written
    end
  end
  stmt.each(block, add)
  stmt.each_expr(block, add)
  return writes
end

---@param known Facts
---@param node Expr|Stmt
---@return Facts
local function after(known, node)
  local writes = next(known) and writes_of(node)
  return writes and facts.without(known, writes) or known
end

---What is known may be about a later value than the one that an expression read, if that calls something.
---@param known Facts
---@param node Expr
---@return Facts
local function usable_for(known, node)
  return not expr.find(node, writes_of) and known or NOTHING
end

---@param known Facts
---@param node Expr a test, whose operand has been evaluated
---@return Facts
function Bounds:check(known, node)
  local operand = node.operands[1]
  local usable = usable_for(known, operand)
  local possible = node.allowed and facts.numbers(usable, operand)
  local passing = possible and facts.common(possible, node.allowed) or NOT_NULL
  local is_sure = facts.about(usable, operand) ~= nil
  if possible then
    is_sure = #passing == #possible
    for index = 1, is_sure and #possible or 0 do
      is_sure = is_sure and passing[index].low == possible[index].low and passing[index].high == possible[index].high
    end
  end
  self.can_fail[node.site] = self.can_fail[node.site] or not is_sure
  return not is_sure and facts.with(known, operand, passing) or known
end

---@param known Facts
---@param node Expr a call of an action or a function, whose operands have been evaluated
function Bounds:pass(known, node)
  for index, param in ipairs(node.subroutine.params) do
    if param.type.kind == "int" then
      local usable = not list.find(node.operands, function(operand)
        return expr.find(operand, writes_of)
      end)
      local now = facts.hull(usable and known or NOTHING, node.operands[index])
      local before = self.given[param] or now
      self.given[param] = { low = math.min(now.low, before.low), high = math.max(now.high, before.high) }
    end
  end
end

---@param known Facts
---@param node Expr a condition
---@return Facts|false if_true
---@return Facts|false if_false
function Bounds:test(known, node)
  local op, operands = node.op, node.operands
  if node.tag == "unary" then
    local yes, no = self:test(known, operands[1])
    return no, yes
  elseif node.tag == "logical" then
    local going_on, decided = known, false ---@type Facts|false, Facts|false
    for _, operand in ipairs(operands) do
      local yes, no = self:test(going_on or NOTHING, operand)
      going_on, decided = op == "and" and yes or no, facts.either(decided, op == "and" and no or yes)
    end
    return op == "and" and going_on or decided, op == "and" and decided or going_on
  end
  known = self:evaluate(known, node)
  if node.tag ~= "binary" or not OPPOSITES[op] or expr.find(node, writes_of) then
    return known, known
  end
  local left, right = operands[1], operands[2]
  local function given(holding)
    if left.type.kind == "int" then
      return facts.comparing(facts.comparing(known, left, holding, right), right, MIRRORED[holding] or holding, left)
    end
    local pointer = left.type.kind == "ptr"
      and holding == "!="
      and (right.tag == "const" and left or left.tag == "const" and right)
    return pointer and facts.with(known, pointer, NOT_NULL) or known
  end
  return given(op), given(OPPOSITES[op])
end

---@param known Facts
---@param place Expr
---@param value Expr has been evaluated
---@param write Expr|Stmt
---@return Facts
local function assigning(known, place, value, write)
  local numbers = place.type.kind == "int" and facts.numbers(usable_for(known, value), value)
    or place.type.kind == "ptr" and facts.about(known, value)
  -- Writing a part may change where that part is.
  return numbers and not place.operands and facts.with(after(known, write), place, numbers) or after(known, write)
end

---@param known Facts
---@param node Expr
---@return Facts
function Bounds:evaluate(known, node)
  local tag, operands = node.tag, node.operands or NOTHING
  if tag == "logical" then
    return facts.either(self:test(known, node)) or NOTHING
  elseif tag == "choice" then
    local yes, no = self:test(known, operands[1])
    return facts.either(self:evaluate(yes or NOTHING, operands[2]), self:evaluate(no or NOTHING, operands[3]))
      or NOTHING
  elseif tag == "let" then
    local bound = expr.new.bound(operands[1].type, node.binding)
    known = facts.without(self:evaluate(known, operands[1]), { [node.binding] = true })
    return self:evaluate(assigning(known, bound, operands[1], bound), operands[2])
  end
  for _, operand in ipairs(operands) do
    known = self:evaluate(known, operand)
  end
  if node.subroutine then
    self:pass(known, node)
  end
  return tag == "checked" and self:check(known, node) or after(known, node)
end

---@param known Facts
---@param node Stmt
---@return Facts|false
function Bounds:statement(known, node)
  if node.branches then
    local joined = false ---@type Facts|false
    for _, branch in ipairs(node.branches) do
      local yes, no = self:test(known, branch.condition)
      joined, known = facts.either(joined, self:block(yes, branch.body)), no or NOTHING
    end
    return facts.either(joined, self:block(known, node.otherwise))
  end
  for _, root in ipairs(stmt.expressions(node)) do
    known = self:evaluate(known, root)
  end
  if node.body then
    local first, last = node.args[1], node.args[2]
    local usable = usable_for(usable_for(known, first), last)
    local turns = { { low = facts.hull(usable, first).low, high = facts.hull(usable, last).high } }
    known = facts.without(known, add_writes(node.body, { [node.target.variable] = true }))
    self:block(facts.with(known, node.target, facts.common(turns, turns)), node.body)
    return known
  elseif node.var or node.target then
    return assigning(known, node.target or expr.read(node.var), node.value, node)
  end
  return node.tag ~= "answer" and after(known, node)
end

---@param known Facts|false
---@param block Stmt[]
---@return Facts|false
function Bounds:block(known, block)
  local is_reached = known ~= false
  for _, node in ipairs(block) do
    known = self:statement(known or NOTHING, node)
    is_reached = is_reached and known ~= false
  end
  return is_reached and known
end

---Whether a node itself can fault.
---@param node Expr
---@return boolean
function Bounds:may_fault(node)
  local called = node.subroutine
  if called and self.faulting[called] == nil then
    self.faulting[called] = false
    stmt.each_expr(called.body, function(inner)
      self.faulting[called] = self.faulting[called] or self:may_fault(inner)
    end)
  end
  return self.can_fail[node.site] or self.faulting[called] or expr.may_divide_by_zero(node)
end

---What may be written between a row's condition and its action, if the row leaves states, and if it does not.
---@param machine Machine
---@return Footprint
---@return Footprint
local function writes_before_actions(machine)
  local leaving, staying = {}, {}
  for _, state in ipairs(machine_model.all_states(machine)) do
    add_writes(state.discard, add_writes(state.exit, leaving))
    leaving = state.work and list.with(leaving, ANYTHING) or leaving
    staying = state.kind == "parallel" and ANYTHING or staying
  end
  for _, status in ipairs(machine.statuses) do
    staying = status.duration and not expr.is_quiet(status.duration) and ANYTHING or staying
  end
  return list.with(leaving, staying), staying
end

---Whether a row is only ever tried just after the condition of another has failed.
---@param row Row
---@param before? Row
---@return boolean
local function follows(row, before)
  return before ~= nil
    and row.events[1] ~= nil
    and before.events[1] == row.events[1]
    and before.owner == row.owner
    and before.is_any == row.is_any
    and not (row.events[2] or row.results or before.readers or before.continues)
end

---The number of the instance that an output comes from is in range, unless it has waited in a snapshot.
---@param event? Event
---@return Facts
local function of_instance(event)
  local route = event and event.route
  if not (route and route.index) or route.is_deferred then
    return NOTHING
  end
  return facts.with(
    NOTHING,
    expr.new.param(route.index.type, route.index),
    { { low = 0, high = route.member.count - 1 } }
  )
end

---@param machine Machine
---@return Bounds
return function(machine)
  local self = setmetatable({ can_fail = {}, given = {}, faulting = {} }, Bounds)
  if not machine.has_checks then
    return self
  end
  local leaving, staying = writes_before_actions(machine)
  local is_done, passed_over = {}, NOTHING
  for index, row in ipairs(machine.rows) do
    local known = follows(row, machine.rows[index - 1]) and passed_over or of_instance(row.events[1])
    local holding, failing = self:test(known, row.condition)
    self:block(facts.without(holding or NOTHING, row.target and leaving or staying), row.action)
    passed_over = failing or NOTHING
    is_done[row.condition], is_done[row.action] = true, true
  end
  machine_model.each_root(machine, function(root)
    if not is_done[root] then
      self:evaluate(NOTHING, root)
    end
  end, function(block)
    if not is_done[block] then
      self:block(NOTHING, block)
    end
  end)
  for _, subroutine in ipairs(list.reversed(machine.subroutines)) do
    local known = NOTHING
    for _, param in ipairs(subroutine.params) do
      known = self.given[param] and facts.with(known, expr.of_local(param), { self.given[param] }) or known
    end
    self:block(known, subroutine.body)
  end
  return self
end
