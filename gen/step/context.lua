-- What the parts of the step share while they write one machine's procedures. Each procedure is made when it is first
-- needed, so a machine has only those that its features call for.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local types = require("base.types")
local walk = require("ir.walk")

---@class Step
---@field plan Plan
---@field uses table<string, boolean>
---@field m table<string, Expr> the machine's own fields
---@field none Expr no state, which is also the number of the root
---@field made table<any, table<any, any>>
---@field finishers fun()[] what completes the tables, once nothing more is asked of them
---@field expand fun(step: Step, block: Stmt[]): Stmt[]
---@field expand_expr fun(step: Step, root: Expr): Expr
---@field follow_always_rows fun(step: Step): Procedure
---@field rules table<Trigger, Rules> of the triggers that get handlers
---@field rows RowTable of the others
---@field has_only_rows boolean
---@field has_bytecode boolean
---@field longest_chain? integer of tests for states, before halving pays
local Step = {}
Step.__index = Step

local context = {}

---Where procedures stand in the source: those of each kind in the order of their states, after all helpers.
context.RANKS = { own = 0, blocks = 1e6, handlers = 2e6, calls = 3e6, last = 4e6 }

---@param plan Plan
---@param late table the methods that are written in terms of the parts that use them
---@return Step
function context.new(plan, late)
  local step = setmetatable(list.with(late, { plan = plan, uses = plan.uses, m = {}, made = {}, finishers = {} }), Step)
  for name, field in pairs(plan.own) do
    step.m[name] = expr.read(field)
  end
  step.none = step:state(plan.root)
  plan.calls, plan.helpers, plan.roots, plan.dispatch = {}, {}, {}, { from_rows = {}, own_triggers = {} }
  return step
end

---@generic T
---@param kind any
---@param key any
---@param make fun(): T
---@return T
function Step:once(kind, key, make)
  local known = self.made[kind]
  if not known then
    known = {}
    self.made[kind] = known
  end
  if known[key] == nil then
    known[key] = make() or false
  end
  return known[key]
end

---Turns a function that describes a procedure into one that answers it, the same each time.
---@param name string
---@param describe fun(step: Step): table
---@return fun(step: Step): Procedure
function context.helper(name, describe)
  return function(step)
    return step:once("helper", name, function()
      local fields = describe(step)
      fields.name = name
      return step:procedure(fields)
    end)
  end
end

---@param fields table
---@return Procedure
function Step:procedure(fields)
  fields.plan = self.plan
  return ir.procedure(fields)
end

---Makes a procedure one that the C back end or the machine's host may call.
---@param name string
---@param proc Procedure
function Step:offer(name, proc)
  self.plan.helpers[name] = proc
  table.insert(self.plan.roots, proc)
end

---@param node Node
---@return Expr
function Step:state(node)
  local plan, known = self.plan, self.made.state
  return known and known[node]
    or self:once("state", node, function()
      local number = node.history and #plan.states + node.number or node.parent and node.index - 1 or #plan.states
      return ir.symbol(plan.types.state, number, "state", node)
    end)
end

---@param trigger Trigger
---@return Expr
function Step:trigger(trigger)
  return self:once("trigger", trigger, function()
    local plan = self.plan
    local index = trigger.index or #plan.events + #plan.completions + list.index(plan.dispatch.own_triggers, trigger)
    return ir.symbol(trigger.index and plan.types.event or ir.INDEX, index - 1, "trigger", trigger)
  end)
end

---@param entry Remembered
---@return Expr
function Step:memory(entry)
  return ir.get(self.m.memory, ir.symbol(ir.INDEX, entry.index - 1, "memory", entry))
end

---One of the header's counts.
---@param what "STATE"|"EVENT"|"INPUT"|"STATUS"|"AUTHORITY"
---@param items any[]
---@return Expr
function context.count(what, items)
  return ir.symbol(types.counter(#items), #items, "public", what .. "_COUNT")
end

---@param slot integer|Expr
---@return Expr
function Step:active(slot)
  return ir.get(self.m.active, slot)
end

---Whether the machine has neither ended nor faulted. One that has not started has done neither.
---@return Expr
function Step:goes_on()
  return self.m.result and ir.eq(self.m.result, ir.results.running) or expr.TRUE
end

---@return Expr
function Step:has_faulted()
  return self.uses.faults and ir.FAULTED or expr.FALSE
end

---@param proc Procedure
---@return boolean
local function needs_instance(proc)
  local found = proc.may_fault
  walk.each(proc.body, function(node)
    found = found or node.var
  end, function(node)
    found = found or node.var or node.state or node.tag == "instance" or expr.calls_hook(node)
    found = found or node.proc and not (node.proc.is_free or node.has_instance)
  end)
  return found and true or false
end

---Lowering's procedure, in the step's own terms.
---@param proc Procedure
---@param node? Node that it belongs to
---@return Procedure
function Step:lowered(proc, node)
  if not proc.plan then
    proc.plan, proc.is_shareable = self.plan, not proc.locals
    proc.rank = node and context.RANKS.blocks + (node.index or node.parent.index) or proc.locals and context.RANKS.own
    proc.body = self:expand(proc.body)
    proc.is_free = proc.locals and not needs_instance(proc)
  end
  return proc
end

local SHORT = 3

---Whether a block is no longer than a call of it: a few plain assignments.
---@param block Stmt[]
---@return boolean
function context.is_short(block)
  for index, node in ipairs(block) do
    if index > SHORT or node.tag ~= "assign" and node.tag ~= "store" or not ir.is_plain(node.value) then
      return false
    elseif node.value.type.is_data or node.target and not ir.is_plain(node.target) then
      return false
    end
  end
  return true
end

---Runs one of a state's procedures, if it has it.
---@param node Node
---@param role string
---@return Stmt[]
function Step:run(node, role)
  local proc = node.procs[role] and self:lowered(node.procs[role], node)
  local is_one_call = proc and not proc.body[2] and proc.body[1] and proc.body[1].tag == "evaluate"
  return not proc and {}
    or (is_one_call or context.is_short(proc.body)) and proc.body
    or { ir.run(proc, table.unpack(proc.params)) }
end

return context
