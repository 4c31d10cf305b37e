-- What the parts of lowering share while they turn one machine into its plan.

local expr = require("base.expr")
local ir = require("ir")
local layout = require("ir.layout")
local list = require("base.list")
local members = require("lower.members")
local stmt = require("base.stmt")
local subroutines = require("lower.subroutines")
local types = require("base.types")

---The statements that the features of a state add to its procedures.
---@class Parts
---@field reset Stmt[] at entry, before `enter`
---@field begin Stmt[] at entry, after `enter`
---@field cancel Stmt[] before `exit` or `discard`
---@field advance Stmt[]
---@field open Stmt[]
---@field work Stmt[]
---@field complete Stmt[]
---@field deadlines Expr[]
---@field action? Expr
---@field elapsed? Expr
---@field result? Field of its work
---@field answered Field[] to be cleared when its work starts a pass
---@field finishing? Procedure|false what follows if it has finished, where that is shared
---@field begin_again? fun(): Stmt[]

---@class Lowering
---@field machine Machine
---@field plan Plan
---@field plan_of table<Machine, Plan>
---@field node_of table<State, Node>
---@field read_of table<any, Expr> the node that all its reads share
---@field member_of table<Member, PlanMember>
---@field bounds Bounds
---@field procs_of table<Subroutine|Procedure, Procedure> see lower.subroutines
---@field trigger_of table<Event|Node, Trigger>
---@field parts_of table<Node, Parts>
---@field taken table<any, table<string, integer>>
---@field finished_procs table<Node, Procedure>
---@field expr fun(root: Expr): Expr translates one of the model
---@field statements fun(block: Stmt[]): Stmt[] likewise, once its locals have names
local Lowering = {}
Lowering.__index = Lowering

local context = {}

local NONE = {}

---@param fields table
---@return Lowering
function context.new(fields)
  local self = setmetatable(fields, Lowering)
  self.read_of, self.trigger_of, self.parts_of, self.taken, self.finished_procs = {}, {}, {}, {}, {}
  self.procs_of, self.member_of = {}, {}
  local function translate_leaf(node)
    if node.tag == "active" then
      return expr.new.active(types.bool, self.node_of[node.state])
    elseif node.tag == "checked" then
      return not self.bounds:may_fault(node) and node.operands[1] or nil
    elseif node.tag == "subroutine" then
      return subroutines.call(self, node)
    elseif node.path then
      return members.reading(self, node)
    elseif node.tunable and self.plan.options.is_searched then
      return self.read_of[node.tunable]
    elseif node.tunable then
      local field = self.plan.tuning.field_of[node.tunable]
      return list.with(node, { field = field, operands = { expr.read(self.plan.own.params) } })
    elseif node.tag == "dt" then
      return self:dt()
    end
    return node.tag == "elapsed" and self:elapsed(self.node_of[node.state]) or self.read_of[node.var or node.variable]
  end
  local function translate_subjects(node)
    if node.tag == "apply" and node.value then
      return context.applying(self.plan.status_of[node.status], node.value, node.span)
    end
    if node.owned or node.output then
      members.translate(self, node)
    end
    node.var = node.var and self.read_of[node.var].var
    node.event, node.state = self.trigger_of[node.event], self.node_of[node.state]
    return node.tag == "cancel" and not self.plan.uses.delays and NONE or nil
  end
  function self.expr(root)
    return expr.rewrite(root, translate_leaf)
  end
  function self.statements(block)
    return stmt.rewrite(block, self.expr, translate_subjects)
  end
  return self
end

---Translates a block of the model.
---@param block Stmt[]
---@param name string for a procedure, if it needs one
---@return Stmt[]
function Lowering:block(block, name)
  return subroutines.has_locals(block) and subroutines.apart(self, block, name) or self.statements(block)
end

---@param field Field
---@param value any an expression, or a value of the field's type
---@return Stmt
function context.set(field, value)
  return stmt.new.assign(field, type(value) == "table" and value or expr.new.const(field.type, value))
end

---@param field Field
---@param op string
---@param value any
---@return Expr
function context.compare(field, op, value)
  return expr.binary(op, expr.read(field), expr.new.const(field.type, value))
end

---@param op "+"|"-"|"min"
---@param a Expr
---@param b Expr
---@return Expr
function context.saturating(op, a, b)
  return expr.new.saturating(types.u32, { a, b }, op)
end

---Turns a status on.
---@param lowered PlanStatus
---@param duration? Expr
---@param span? Span
---@return Stmt[]
function context.applying(lowered, duration, span)
  local block = list.join(
    lowered.left and { context.set(lowered.left, duration or 0) },
    lowered.is_limited and { context.set(lowered.is_limited, duration ~= nil) },
    { stmt.new.mark(lowered.status) }
  )
  block[1].span = span
  return block
end

context.DT = ir.DT

---The tick's length, where it is no parameter.
---@return Expr
function Lowering:dt()
  return expr.read(layout.transient(self.plan, "dt"))
end

---The time that a state starts at.
---@param node Node
---@return Expr
function Lowering:time_at_entry(node)
  local carried = node.parent and self.plan.own.carried
  return carried and expr.read(carried) or expr.new.const(types.u32, 0)
end

---@param space any
---@param name string
---@return string name with a number after it, if the space has seen it before
function Lowering:unique(space, name)
  local taken = self.taken[space] or {}
  self.taken[space] = taken
  local candidate = name
  while taken[candidate] do
    taken[name] = taken[name] + 1
    candidate = name .. "_" .. taken[name]
  end
  taken[candidate] = 1
  return candidate
end

---@param node Node
---@return Parts
function Lowering:parts(node)
  self.parts_of[node] = self.parts_of[node]
    or {
      reset = {},
      begin = {},
      cancel = {},
      advance = {},
      open = {},
      work = {},
      complete = {},
      deadlines = {},
      answered = {},
    }
  return self.parts_of[node]
end

---Adds a field that a state needs for its timers or its work.
---@param node Node
---@param name string
---@param type Type
---@param key? string if `name` depends on the order of the spec
---@return Field
function Lowering:field(node, name, type, key)
  local field =
    { name = self:unique(node, name), key = "#" .. (key or name), type = type, role = "internal", owner = node }
  table.insert(node.fields, field)
  return field
end

---@param place RowPlace
---@param part string
---@param type Type
---@return Field
function Lowering:row_field(place, part, type)
  local field = self:field(place.node, place.name .. "_" .. part, type, place.key .. "/" .. part)
  field.row, field.part = place.row, part
  return field
end

---@param node Node
---@return Expr
function Lowering:elapsed(node)
  local parts = self:parts(node)
  if not parts.elapsed then
    local field = self:field(node, "elapsed", types.u32)
    parts.elapsed = expr.read(field)
    self:count_time(field, true)
  end
  return parts.elapsed
end

---Makes a field a clock that starts at its state's entry.
---@param field Field
---@param may_share boolean
function Lowering:count_time(field, may_share)
  local parts = self:parts(field.owner)
  table.insert(parts.reset, context.set(field, expr.cast(self:time_at_entry(field.owner), field.type)))
  -- The time of a suspended state stands still. Other machines advance all their shared clocks at once.
  field.shared_in = may_share and not self.plan.uses.push and "elapsed" or nil
  local later = field.type == types.u64 and expr.binary("+", expr.read(field), expr.cast(context.DT, types.u64))
    or context.saturating("+", expr.read(field), context.DT)
  parts.advance[#parts.advance + 1] = not field.shared_in and context.set(field, later) or nil
end

---Adds a procedure to the plan, unless it would do nothing.
---@param name string
---@param body Stmt[]
---@param fields? table
---@return Procedure?
function Lowering:proc(name, body, fields)
  if #body == 0 then
    return nil
  end
  local proc = { name = name, body = body, type = types.void, comments = NONE, params = NONE }
  proc = fields and list.with(proc, fields) or proc
  table.insert(self.plan.procs, proc)
  return proc
end

---@param name string
---@param value Expr
---@param is_query? boolean
---@return Procedure
function Lowering:answering(name, value, is_query)
  return self:proc(name, { stmt.new.answer(value) }, { type = value.type, is_query = is_query }) --[[@as Procedure]]
end

return context
