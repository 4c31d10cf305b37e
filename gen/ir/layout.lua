-- The instance: the machine's bookkeeping, the user's variables and each state's own fields, as one record.

local ir = require("ir")
local list = require("base.list")
local plans = require("ir.plan")
local types = require("base.types")

local layout = {}

local DEEPEST_SHARING = 8 -- unions, one in another

---@param name string
---@param type any
---@param comment? string
---@return Field
local function member(name, type, comment)
  return { name = name, type = type, comment = comment }
end

---@param plan Plan
local function declare_types(plan)
  local function numbering(name, most)
    return list.with(types.counter(most), { name = name, public_name = name, plan = plan })
  end
  plan.types = {
    state = numbering("state_t", #plan.states + #plan.histories),
    event = numbering("event", #plan.events + #plan.completions),
  }
  local function union_of(events, traits)
    local payloads = list.map(events, function(event)
      local type = event.params[1] and ir.record_type(event.params, { group = event.params, plan = plan })
      event.payload = type and member(event.name, type)
      return event.payload
    end)
    return payloads[1] and ir.record_type(payloads, list.with(traits, { is_union = true, plan = plan }))
  end
  plan.types.args = union_of(plan.events, { public_name = "args", group = "args" })
  local outputs, kind = union_of(plan.outputs, {}), member("kind", numbering("output_kind", #plan.outputs))
  plan.types.output = ir.record_type(
    { kind, outputs and member("args", outputs) },
    { public_name = "output_t", plan = plan }
  )
  local parts =
    list.join(plan.types.args and { member("args", plan.types.args) }, { member("event", plan.types.event) })
  plan.types.message = ir.record_type(parts, { public_name = "message" })
end

---A bounded list. Its counts come first, where small processors reach them soonest.
---@param item Type
---@param capacity integer
---@param has_first? boolean
---@param more? Field
---@return Type
local function bounded(item, capacity, has_first, more)
  local count = types.counter(capacity)
  local counts = list.join({ member("count", count) }, has_first and { member("first", count) })
  return ir.record_type(list.join(counts, { more }, { member("items", ir.array_type(item, capacity)) }))
end

---A queue whose two ends move on their own, so it has one place that is never filled.
---@param item Type
---@param capacity integer
---@return Type
local function ring(item, capacity)
  local place = types.counter(capacity)
  local items = member("items", ir.array_type(item, capacity + 1))
  return ir.record_type({ member("first", place), member("end", place), items })
end

---Gives each member its field, and answers what a message holds, if there can be any.
---@param plan Plan
---@return Type?
local function declare_members(plan)
  local payloads, most_instances, most_events = {}, 0, 0
  plan.recipients = {}
  local function add(recipient, name, type)
    recipient.payload = member(name, type)
    payloads[#payloads + 1] = type and type.fields[1] and recipient.payload or nil
    table.insert(plan.recipients, recipient)
  end
  for _, owned in ipairs(plan.members) do
    local one =
      { name = owned.plan.name, kind = "instance", public_name = "t", plan = owned.plan, holds_machines = true }
    local type = owned.is_array and list.with(ir.array_type(one, owned.count), { holds_machines = true }) or one
    owned.field = { name = owned.name, span = owned.span, type = type, role = "machine", hosted = owned.plan }
    if owned.plan.events[1] then
      add(owned, owned.name, owned.plan.types.args)
      most_instances = math.max(most_instances, owned.is_array and owned.count or 0)
      most_events = math.max(most_events, #owned.plan.events)
    end
    for _, spawning in ipairs(owned.spawnings) do
      local fields = list.map(spawning.given, function(field)
        return member(field.name, field.type)
      end)
      spawning.member = owned
      add(
        spawning,
        "spawn_" .. owned.name .. (spawning.index > 1 and "_" .. spawning.index or ""),
        ir.record_type(fields)
      )
    end
  end
  local fields = list.join(
    { payloads[1] and member("args", ir.record_type(payloads, { is_union = true })) },
    most_instances > 0 and { member("index", types.counter(most_instances)) },
    most_events > 0 and { member("event", types.counter(most_events)) }
  )
  fields[#fields + 1] = (plan.recipients[2] or not fields[1]) and member("to", types.counter(#plan.recipients)) or nil
  return plan.recipients[1] and ir.record_type(fields)
end

---The runtime's `detent_trace`.
local TRACE = ir.record_type({
  member("sink", types.ptr),
  member("whole_sink", types.ptr),
  member("context", types.ptr),
  member("recorder", types.ptr),
  member("instance", types.u16),
  member("index", types.u16),
  member("last_row", types.u32),
  member("last_cause", types.u16),
  member("has_run", types.bool),
  member("open_calls", types.u8),
}, { native = "detent_trace" })

---Declares the bookkeeping of the features in use, as `plan.own` and in the order of the instance.
---@param plan Plan
function layout.declare(plan)
  declare_types(plan)
  local uses, limits, own, state, message = plan.uses, plan.limits, plan.own, plan.types.state, plan.types.message
  local slots, mask = ir.array_type(state, plan.root.width), types.mask(#plan.statuses)
  local members = {}
  plan.hot_fields = members
  local function add(is_used, name, type, comment)
    if is_used then
      own[name] = { name = name, key = "#" .. name, type = type, role = "machine", comment = comment }
      members[#members + 1] = own[name]
    end
  end
  add(true, "active", ir.array_type(state, plan.root.width), "the innermost active state of each concurrent region")
  local gate = types.counter(#plan.events)
  gate = uses.reentrant and list.with(gate, { native = ("DETENT_ALONE(uint%d_t)"):format(gate.bits), is_alone = true })
    or gate
  add(uses.gate, "gate", gate, "the number of events while it can take one at once, else 0")
  add(uses.started, "started", types.bool, "also while a move has left all states")
  add(uses.pending, "pending", types.u8, "why a call cannot simply end; 0 if it can")
  add(uses.result, "result", types.result)
  -- Beside those two, which every call reads, stands nothing that calls write.
  add(uses.faults, "fault_code", types.i32)
  add(uses.statuses, "statuses", mask)
  add(uses.authority, "authority", types.enum_of("authority", plan.authorities))
  add(uses.defer, "moved", types.bool, "since the deferred events were last offered")
  add(uses.defer, "recalling", types.bool, "the event being handled is among the deferred ones")
  add(uses.rescans, "work_ended", types.bool, "in this tick")
  add(uses.touches, "touched", ir.array_type(types.bool, plan.root.width), "the regions that have moved in this tick")
  add(uses.memory, "memory", ir.array_type(state, #plan.memory), "the child that each region was last left in")
  add(uses.args, "args", plan.types.args, "of the event being handled")
  members = {}
  plan.cold_fields = members
  add(uses.random, "random", types.u32)
  add(uses.outputs, "outputs", bounded(plan.types.output, limits.outputs))
  local for_member = declare_members(plan)
  add(for_member, "messages", for_member and ring(for_member, limits.messages))
  add(uses.queue, "queue", bounded(message, limits.queue, true))
  add(uses.defer, "deferred", bounded(message, limits.queue))
  local times = member("left", ir.array_type(types.u32, limits.queue), "soonest first")
  add(uses.delays, "delayed", bounded(message, limits.queue, false, times))
  local request = ir.record_type({ member("state", state), member("how", ir.HOW) })
  add(uses.requests, "requests", bounded(request, limits.requests))
  local frame = ir.record_type({ member("active", slots), member("domain", state), member("branch", state) })
  add(uses.push, "stack", bounded(frame, limits.stack))
  local picks = 0
  for _, node in ipairs(uses.scores and plans.nodes(plan) or {}) do
    local competes = node.kind == "utilitarian" or node.kind == "random" or uses.scores_anywhere
    if competes and node.children[1] and node.kind ~= "parallel" then
      node.pick, picks = picks, picks + 1
    end
  end
  add(picks > 0, "picks", ir.array_type(state, picks), "in a move: what each region has chosen by its scores")
  add(uses.invariants, "broken_invariant", types.str)
  add(uses.tunables, "params", list.with(types.ptr, { public_name = "params_t" }))
  add(uses.hook_table, "hooks", list.with(types.ptr, { public_name = "hooks_t" }))
  add(uses.crowd and uses.hooks, "index", list.with(types.ptr, { native = "size_t" }), "in its crowd")
  add(uses.trace, "trace", TRACE)
  add(uses.trace and uses.statuses, "recorded_statuses", mask)
  add(uses.trace, "recorded_active", slots)
  own.active.holds_states = true
  if own.moved then
    own.moved.is_moot_at_fault = true
  end
  for _, field in pairs({ own.pending or own.gate, own.moved }) do
    field.unsettles = true
  end
end

---Bookkeeping that means nothing between calls, which an instance gets when it is first asked for.
local TRANSIENT = {
  dt = member("dt", types.u32, "the length of this tick"),
  carried = member("carried", types.u32, "the time that the states being entered start at"),
  continued = member("continued", types.bool, "a row has run for this event, and let it go on"),
}

---@param plan Plan
---@param name "dt"|"carried"|"continued"
---@return Field
function layout.transient(plan, name)
  if not plan.own[name] then
    plan.own[name] = list.with(TRANSIENT[name], { key = "#" .. name, role = "machine", is_transient = true })
    table.insert(plan.hot_fields, plan.own[name])
  end
  return plan.own[name]
end

---Makes a member of the instance that holds other fields.
---@param name string
---@param fields Field[]
---@param traits? table of its type
---@return Field?
local function container(name, fields, traits)
  local holder = member(name, ir.record_type(fields, traits))
  for _, field in ipairs(fields) do
    field.within = holder
  end
  return fields[1] and holder
end

---Gives the fields of one kind a place in an array, the same for states that are never active together. The innermost
---get the first, so that a new outer timer renumbers nothing inside it.
---@param plan Plan
---@param name string
---@param type Type
---@param comment string
---@return Field[] places
local function share(plan, name, type, comment)
  local holder, places, key = member(name, type, comment), {}, "#" .. name
  ---@return integer free the first place that nothing inside `node` uses
  local function assign(node, first)
    local free = first
    for _, child in ipairs(node.children) do
      free = math.max(free, assign(child, node.kind == "parallel" and free or first))
    end
    for _, field in ipairs(node.fields) do
      if field.shared_in == name then
        places[free + 1] = places[free + 1]
          or { name = name, key = key, type = type, role = "machine", within = holder, position = free }
        places[free + 1].is_moot_at_fault = true
        field.storage, free = places[free + 1], free + 1
      end
    end
    return free
  end
  holder.type = ir.array_type(type, assign(plan.root, 0))
  return places
end

---@param plan Plan
function layout.share_clocks(plan)
  plan.clocks = share(plan, "elapsed", types.u32, "the clocks of the active states that have timers")
  plan.marks = share(plan, "fresh", types.bool, "the active states with work that were entered in this tick")
end

---A state's fields, widest first so that little is lost to padding.
---@param node Node
---@return Field[]
local function own_fields(node)
  local sorted = {}
  for bits = node.fields[1] and 6 or 0, 3, -1 do
    for _, field in ipairs(node.fields) do
      sorted[#sorted + 1] = select(2, types.size(field.type)) * 8 == 1 << bits and not field.storage and field or nil
    end
  end
  return sorted
end

---The members for the states inside `node` whose fields lie over each other. The others are added to `apart`.
---@param node Node
---@param depth integer
---@param apart Field[]
---@param found Field[]
---@param fields_of fun(node: Node): Field[]
---@return Field[] found
local function overlaid(node, depth, apart, found, fields_of)
  for _, child in ipairs(node.children) do
    local fields = fields_of(child)
    if depth > DEEPEST_SHARING or list.find(fields, function(field)
      return field.outlives_state
    end) then
      apart[#apart + 1], fields = container(child.name, fields), {}
    end
    local is_parallel = child.kind == "parallel"
    if fields[1] or is_parallel or node.kind == "parallel" then
      local inner = overlaid(child, depth + 1, apart, {}, fields_of)
      local traits = { is_union = not is_parallel and inner[2] ~= nil }
      found[#found + 1] = fields[1] and container(child.name, list.join(fields, { container("in", inner, traits) }))
        or container(child.name, inner, traits)
    else
      overlaid(child, depth, apart, found, fields_of)
    end
  end
  return found
end

---The members that hold the fields of all states.
---@param plan Plan
---@param prefix string
---@param fields_of fun(node: Node): Field[]
---@return Field[]
local function of_states(plan, prefix, fields_of)
  local apart = { container("root", fields_of(plan.root)) }
  -- Suspended states stay live, and a crowd has a column for each field.
  local depth = (plan.uses.push or plan.uses.crowd) and math.huge or 1
  local inner = overlaid(plan.root, depth --[[@as integer]], apart, {}, fields_of)
  return list.join(
    { container(prefix .. "in", inner, { is_union = plan.root.kind ~= "parallel" and inner[2] ~= nil }) },
    { container(prefix .. "states", apart) }
  )
end

---The members that hold the variables of states as they were last recorded.
---@param plan Plan
---@return Field[]
local function recorded_states(plan)
  local all = {}
  plan.recorded_states = all
  local holders = of_states(plan, "recorded_", function(node)
    local copies = list.map(own_fields(node), function(field)
      -- The number of a struct behind a pointer depends on when the recording first has its address.
      local is_recorded = field.role == "variable" and not field.type.target
      return is_recorded and { name = field.name, type = field.type, original = field } or nil
    end)
    all[#all + 1] = copies[1] and { node = node, copies = copies }
    return copies
  end)
  local flags = ir.array_type(types.bool, #all)
  return all[1] and list.join(holders, { member("recorded_live", flags, "the states whose copies are in use") }) or {}
end

---@param plan Plan
function layout.arrange(plan)
  local recorded = list.map(plan.uses.trace and plan.variables or {}, function(field)
    return { name = field.name, type = field.type, namesake = field }
  end)
  plan.recorded_params = list.map(plan.uses.trace and plan.tunables or {}, function(tunable)
    return { name = tunable.name, span = tunable.span, type = tunable.type, tunable = tunable }
  end)
  local fields = list.join(
    plan.hot_fields,
    { plan.marks[1] and plan.marks[1].within },
    { container("vars", plan.variables, { group = "vars" }) },
    { plan.clocks[1] and plan.clocks[1].within },
    of_states(plan, "", own_fields),
    plan.cold_fields,
    { container("recorded_vars", recorded) },
    { container("recorded_params", plan.recorded_params) },
    plan.uses.trace and recorded_states(plan),
    {
      container(
        "members",
        list.map(plan.members, function(owned)
          return owned.field
        end)
      ),
    }
  )
  plan.types.instance = ir.record_type(fields)
end

return layout
