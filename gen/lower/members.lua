-- Lowers a machine's members: a field for the instances of each, its bindings, and the events that its outputs become.

local list = require("base.list")
local locals = require("lower.locals")
local numbering = require("model.numbering")
local starts_quietly = require("lower.quiet_start")

local members = {}

---Comes before the layout, which needs to know what the messages carry.
---@param lowering Lowering
function members.declare(lowering)
  local machine, plan = lowering.machine, lowering.plan
  for _, member in ipairs(machine.members) do
    local theirs, routes = lowering.plan_of[member.machine], {}
    for cause, event in pairs(member.routes) do
      routes[type(cause) == "string" and cause or cause.index] = lowering.trigger_of[event]
    end
    local function field_of(var)
      return theirs.variables[var.index]
    end
    ---@type PlanMember
    local lowered = {
      name = member.name,
      span = member.span,
      was = member.was,
      index = member.index,
      plan = theirs,
      count = member.count,
      is_array = member.is_array,
      is_spawned = member.is_spawned,
      is_random = member.machine.is_random,
      number = locals.new(lowering.read_of):declare(member.number --[[@as Local]]),
      routes = routes,
      recorded_offset = numbering.hosting(machine).offsets[member],
      recorded_stride = numbering.hosting(member.machine).count,
      spawnings = list.map(member.spawnings, function(spawning)
        return { index = spawning.index, span = spawning.span, given = list.map(spawning.given, field_of) }
      end),
    }
    plan.members[member.index], lowering.member_of[member] = lowered, lowered
  end
  for output, event in pairs(machine.guest_routes) do
    local theirs = lowering.plan_of[event.route.guest]
    plan.guest_routes[theirs.outputs[output.index]] = lowering.trigger_of[event]
  end
end

---@param lowering Lowering
function members.lower_bindings(lowering)
  for _, member in ipairs(lowering.machine.members) do
    local lowered = lowering.member_of[member]
    local function lower(binding)
      return { field = lowered.plan.variables[binding.var.index], value = lowering.expr(binding.value) }
    end
    lowered.bindings = list.map(member.bindings, lower)
    lowered.starts_quietly = starts_quietly(member, lowered)
    for index, spawning in ipairs(member.spawnings) do
      lowered.spawnings[index].late = list.map(spawning.late, lower)
    end
  end
end

---@param lowering Lowering
---@param node Expr that reads a member
---@return Expr
function members.reading(lowering, node)
  local path = list.map(node.path, function(member)
    return lowering.member_of[member] or lowering.plan_of[member.owner].members[member.index]
  end)
  local theirs, inner = path[#path].plan, node.inner
  lowering.plan.reads_members = lowering.plan.reads_members or node.tag == "owned_var"
  return list.with(
    node,
    { path = path, inner = inner and (inner.type and theirs.variables or theirs.states)[inner.index] }
  )
end

---Gives a statement that emits, sends or spawns the plan's subjects.
---@param lowering Lowering
---@param node Stmt a copy
function members.translate(lowering, node)
  local member = lowering.member_of[node.owned]
  node.owned, node.output = member, node.output and lowering.plan.outputs[node.output.index]
  node.inner = node.inner and member.plan.events[node.inner.index]
  node.spawning = node.spawning and member.spawnings[node.spawning.index]
end

return members
