-- The tables from which the runtime saves and loads a machine: see detent_snapshot.h.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")
local text = require("c.text")

local TABLE = [=[
static const DETENT_ROM ${type} ${name}[] = {
  ${entries}
};

]=]

local SCHEMA = [=[
static const DETENT_ROM detent_schema $.schema = {
  .key = ${key},
  ${tables}
  .root = $^NO_STATE,
  .slot_count = ${slots},
  .active = DETENT_PLACE($_t, active[0]),
  @ends .can_end = true,
  @result .result = DETENT_PLACE($_t, result),
  @faults .fault_code = DETENT_PLACE($_t, fault_code),
  @memory .memory = DETENT_PLACE($_t, memory[0]),
  @statuses .status_bits = DETENT_PLACE($_t, statuses),
  @if queue defer delays
  .event_count = $^EVENT_COUNT,
  .message_event = DETENT_PLACE($_message, event),
  @end
  @if push
  .frame_active = DETENT_PLACE($_t, stack.items[0].active[0]),
  .frame_domain = DETENT_PLACE($_t, stack.items[0].domain),
  .frame_branch = DETENT_PLACE($_t, stack.items[0].branch),
  @end
  @if requests
  .request_state = DETENT_PLACE($_t, requests.items[0].state),
  .request_how = DETENT_PLACE($_t, requests.items[0].how),
  @end
  ${lists}
};

]=]

local LIST = [=[
.${name} = {
  .capacity = ${capacity},
  .item = DETENT_PLACE($_t, ${member}.items[0]),
  .count = DETENT_PLACE($_t, ${member}.count),
  @is_ring .first = DETENT_PLACE($_t, ${member}.first),
  @is_timed .left = DETENT_PLACE($_t, ${member}.left[0]),
},
]=]

local LISTS = {
  { feature = "push", name = "stack", member = "stack", limit = "stack" },
  { feature = "requests", name = "requests", member = "requests", limit = "requests" },
  { feature = "queue", name = "raised", member = "queue", limit = "queue" },
  { feature = "defer", name = "deferred", member = "deferred", limit = "queue" },
  { feature = "delays", name = "delayed", member = "delayed", limit = "queue" },
}

---@param names Names
---@return string[]
local function state_entries(names)
  local plan, is_pushed = names.plan, plans.pushed_branches(names.plan)
  return list.map(list.join(plan.states, { plan.root }), function(node)
    local traits =
      list.join(node.kind == "parallel" and { "DETENT_IS_PARALLEL" }, is_pushed[node] and { "DETENT_IS_PUSHED" })
    return ("[%s] = {%s, %s, %s, %d, %s},"):format(
      names:state(node),
      node.parent and layout.key(names, node) or "0",
      names:state(node.parent or node),
      names:state(plan.states[node.last]),
      node.slot,
      traits[1] and table.concat(traits, " | ") or "0"
    )
  end)
end

---The states that an `initial` leads to while no history has recorded anything.
---@param chooser Node a state or a history
---@return Node[]
local function initial_states(chooser)
  local found = {}
  for _, target in ipairs(chooser.initial) do
    local states = target.history and initial_states(target) or { target }
    list.extend(found, states[1] and states or { target.parent })
  end
  return found
end

---@param names Names
---@return string[]
local function initial_entries(names)
  local entries = {}
  for _, node in ipairs(names.plan.states) do
    for _, target in ipairs(node.kind ~= "parallel" and initial_states(node) or {}) do
      if target ~= node and target ~= node.children[1] then
        entries[#entries + 1] = ("{%s, %s},"):format(names:state(node), names:state(target))
      end
    end
  end
  return entries
end

local KINDS = { float = "FLOAT", bool = "BOOL", enum = "NAME" }

---@param names Names
---@param subject Field|Parameter
---@param place string
---@param owner string
---@param saved SavedField|SavedParameter
---@return string
local function field_entry(names, subject, place, owner, saved)
  return ("{%s, DETENT_PLACE(%s), %s, DETENT_SAVED_%s, DETENT_WHILE_%s, %d, %d},"):format(
    layout.key(names, subject),
    place,
    owner,
    KINDS[subject.type.kind] or subject.type.signed and "SIGNED" or "UNSIGNED",
    (saved.lifetime or "any"):upper(),
    saved.members and saved.members.first or 0,
    saved.members and #saved.members.items or 0
  )
end

---@param names Names
---@return { name: string, type: string, count: string?, entries: string[] }[]
local function tables_of(names)
  local plan, saved = names.plan, layout.of(names)
  local fields = list.map(saved.fields, function(each)
    local place = names:public("t") .. ", " .. names:path(each.field)
    return field_entry(names, each.field, place, names:state(each.owner), each)
  end)
  local params = list.map(saved.params, function(each)
    local place = names:public("message") .. ", " .. names:argument_path(each.event, each.param)
    return field_entry(names, each.param, place, names:trigger(each.event), each)
  end)
  local memories = list.map(plan.memory, function(entry)
    return ("[%s] = {%s, %s},"):format(names:memory(entry), layout.key(names, entry), names:state(entry.region))
  end)
  local members = {}
  for _, enum in ipairs(saved.enums) do
    for _, member in ipairs(enum.items) do
      members[#members + 1] = ("%s, %s"):format(layout.key(names, member), text.comment({ member.name }))
    end
  end
  local triggers = list.map(list.join(plan.events, plan.completions), function(trigger)
    return saved.keys[trigger] and ("[%s] = %s,"):format(names:trigger(trigger), layout.key(names, trigger))
  end)
  local statuses = list.map(plan.statuses, function(each)
    return ("[%s] = %s,"):format(names:status(each.status), layout.key(names, each.status))
  end)
  return {
    { name = "states", type = "detent_saved_state", entries = state_entries(names) },
    { name = "initials", type = "detent_saved_initial", count = "initial_count", entries = initial_entries(names) },
    { name = "fields", type = "detent_saved_field", count = "field_count", entries = fields },
    { name = "params", type = "detent_saved_field", count = "param_count", entries = params },
    { name = "memories", type = "detent_saved_memory", count = "memory_count", entries = memories },
    { name = "members", type = "uint32_t", entries = members },
    { name = "triggers", type = "uint32_t", count = "trigger_count", entries = triggers },
    { name = "statuses", type = "uint32_t", count = "status_count", entries = statuses },
  }
end

---@param names Names
---@return string definitions of `$.schema` and its tables
return function(names)
  local plan, parts, members = names.plan, {}, {}
  for _, each in ipairs(tables_of(names)) do
    if each.entries[1] then
      local name = names:private("saved_" .. each.name)
      parts[#parts + 1] =
        names:fill(TABLE, { type = each.type, name = name, entries = table.concat(each.entries, "\n") })
      members[#members + 1] = (".%s = %s,"):format(each.name, name)
      members[#members + 1] = each.count and (".%s = %d,"):format(each.count, #each.entries)
    end
  end
  local lists = listing.lines(LISTS, function(each)
    local values =
      { capacity = plan.limits[each.limit], is_ring = each.name == "raised", is_timed = each.name == "delayed" }
    return plan.uses[each.feature] and names:snippet(LIST, list.with(each, values)) or nil
  end)
  local values =
    { key = layout.key(names, plan), tables = table.concat(members, "\n"), slots = plan.root.width, lists = lists }
  return table.concat(parts) .. names:fill(SCHEMA, values)
end
