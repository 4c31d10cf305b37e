-- The tables from which the runtime saves and loads a machine: see detent_snapshot.h.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")
local shapes = require("c.snapshot.shapes")
local text = require("c.text")
local types = require("base.types")

local TABLE = [=[
static const DETENT_ROM ${type} ${name}[] = {
  ${entries}
};

]=]

local SCHEMA = [=[
static const DETENT_ROM detent_schema $.schema = {
  .states = $.saved_states,
  @has_initials .initials = $.saved_initials,
  @has_initials .initial_count = DETENT_LENGTH($.saved_initials),
  @has_fields+has_lifetimes .fields = $.saved_fields,
  @has_fields+has_lifetimes .field_count = DETENT_LENGTH($.saved_fields),
  @has_memory .memories = $.saved_memories,
  @has_memory .memory_count = DETENT_LENGTH($.saved_memories),
  .root = $^NO_STATE,
  .slot_count = ${slots},
  .state_size = sizeof($_state_t),
  .slot_size = sizeof(${slot_type}),
};

@if has_lifetimes
/* Whether the fields of `owner` that have this lifetime mean something now. */
static bool $.is_current(const $_t *m, unsigned owner, unsigned lifetime) {
  @if faults
  if (m->result == DETENT_FAULTED && lifetime == DETENT_WHILE_WORKING) {
    return false;
  }
  @end
  @if push
  /* A fault may leave a frame half made, and nothing reads the stack after one. */
  for (unsigned i = 0; m->result != DETENT_FAULTED && i < m->stack.count; i++) {
    if (detent_slots_hold(&$.schema, m->stack.items[i].active, owner)) {
      return true;
    }
  }
  @end
  return lifetime == DETENT_WHILE_ANY || detent_slots_hold(&$.schema, m->active, owner);
}

@end
@if has_rows
static bool $.has_row(const $_t *m, unsigned row) {
  return $.is_current(m, detent_field_owner(detent_row_field(&$.schema, &$.saved_rows[row])), DETENT_WHILE_WORKING);
}

@end
]=]

local ENDINGS = { [types.results.success] = "DETENT_IS_SUCCESS", [types.results.failure] = "DETENT_IS_FAILURE" }

---@param names Names
---@return string[]
local function state_entries(names)
  local plan, is_pushed = names.plan, plans.pushed_branches(names.plan)
  return list.map(list.join(plan.states, { plan.root }), function(node)
    local traits =
      list.join(node.kind == "parallel" and { "DETENT_IS_PARALLEL" }, is_pushed[node] and { "DETENT_IS_PUSHED" })
    traits[#traits + 1] = ENDINGS[node.final]
    return ("[%s] = {%s, {%s, %s, %d, %s}},"):format(
      names:state(node),
      node.parent and layout.key(names, node) or "0",
      names:state(node.parent or node),
      names:state(plan.states[node.last]),
      node.slot,
      traits[1] and table.concat(traits, " | ") or "0"
    )
  end)
end

---@param names Names
---@return string[]
local function initial_entries(names)
  local entries = {}
  for _, node in ipairs(names.plan.states) do
    for _, target in ipairs(node.kind ~= "parallel" and plans.initial_states(node) or {}) do
      if target ~= node and target ~= node.children[1] then
        entries[#entries + 1] = ("{%s, %s},"):format(names:state(node), names:state(target))
      end
    end
  end
  return entries
end

---@param names Names
---@param owner string
---@param saved SavedField|SavedParameter
---@return string
local function field_entry(names, owner, saved)
  local subject = saved.field or saved.param
  return ("DETENT_FIELD(%s, %s, DETENT_SAVED_%s, %s, %s, DETENT_WHILE_%s),"):format(
    layout.key(names, subject),
    table.concat({ layout.place(names, saved) }, ", "),
    shapes.kind(subject.type),
    saved.members and layout.members_name(names, saved.members) or "NULL",
    owner,
    (saved.lifetime or "any"):upper()
  )
end

---@param names Names
---@param enum Members
---@return string
local function members_table(names, enum)
  local keys = listing.lines(enum.items, function(member)
    return ("%s, %s"):format(layout.key(names, member), text.comment({ member.name }))
  end)
  local entries = ("%d,\n%s\n%d,"):format(#enum.items, keys, enum.scope)
  for place, number in ipairs(enum.numbers or {}) do
    entries = entries .. ("\n0x%XU, %s"):format(number & 0xFFFFFFFF, text.comment({ enum.items[place].name }))
  end
  return names:fill(TABLE, { type = "uint32_t", name = layout.members_name(names, enum), entries = entries })
end

---@param names Names
---@return { name: string, type: string, entries: string[] }[]
local function tables_of(names)
  local plan, saved = names.plan, layout.of(names)
  local fields = list.map(saved.plain_fields, function(each)
    return field_entry(names, names:state(each.owner), each)
  end)
  local function param_entry(each)
    return field_entry(names, layout.holder(names, each), each)
  end
  local outputs = list.map(plan.outputs, function(output)
    return ("[%s] = %s,"):format(names:output(output), layout.key(names, output))
  end)
  local memories = list.map(plan.memory, function(entry)
    return ("[%s] = {%s, %s},"):format(names:memory(entry), layout.key(names, entry), names:state(entry.region))
  end)
  local triggers = list.map(list.join(plan.events, plan.completions), function(trigger)
    return saved.keys[trigger] and ("[%s] = %s,"):format(names:trigger(trigger), layout.key(names, trigger))
  end)
  local statuses = list.map(plan.statuses, function(each)
    return ("[%s] = %s,"):format(names:status(each.status), layout.key(names, each.status))
  end)
  local places = list.places(saved.plain_fields)
  local rows = list.map(saved.rows, function(row)
    local synonym, remark = row.synonym and layout.key(names, row.synonym), row.remark and layout.key(names, row.remark)
    local entry = ("{%d, %s, %s, %dU}, "):format(places[row.saved] - 1, synonym or "0", remark or "0", row.period or 0)
    return entry .. text.comment({ saved.catalogue.entries[row.field].name })
  end)
  local parents = list.map(saved.parents, function(node)
    return names:state(node) .. ","
  end)
  local renames = list.map(saved.catalogue:renames(), function(rename)
    return ("{0x%08XU, 0x%08XU, %dU}, %s"):format(rename.from, rename.to, rename.scope, text.comment({ rename.name }))
  end)
  return {
    { name = "rows", type = "detent_saved_row", entries = rows },
    { name = "parents", type = "unsigned", entries = parents },
    { name = "renames", type = "detent_rename", entries = renames },
    { name = "states", type = names:snippet("DETENT_SAVED_STATE($_state_t)"), entries = state_entries(names) },
    { name = "initials", type = "detent_saved_initial", entries = initial_entries(names) },
    { name = "fields", type = "detent_saved_field", entries = fields },
    { name = "params", type = "detent_saved_field", entries = list.map(saved.plain_params, param_entry) },
    { name = "output_params", type = "detent_saved_field", entries = list.map(saved.plain_output_params, param_entry) },
    { name = "outputs", type = "uint32_t", entries = outputs },
    { name = "memories", type = "detent_saved_memory", entries = memories },
    { name = "triggers", type = "uint32_t", entries = triggers },
    { name = "statuses", type = "uint32_t", entries = statuses },
  }
end

---@param names Names
---@return string definitions of `$.schema`, the tables `$.saved_*` and `$.is_current`
return function(names)
  local plan, saved, is_written = names.plan, layout.of(names), {}
  local parts = list.map(saved.enums, function(enum)
    return members_table(names, enum)
  end)
  for _, each in ipairs(tables_of(names)) do
    if each.entries[1] then
      local values = { type = each.type, name = names:private("saved_" .. each.name) }
      values.entries, is_written[each.name] = table.concat(each.entries, "\n"), true
      parts[#parts + 1] = names:fill(TABLE, values)
    end
  end
  local slot_type = plan.own.active.type.element --[[@as Type]]
  assert(not plan.uses.push or slot_type.bits == plan.types.state.bits, "a frame's slots differ from the machine's")
  local values = { slots = plan.root.width, slot_type = names:type(slot_type) }
  values.has_initials = is_written.initials or false
  return table.concat(parts) .. names:fill(SCHEMA, list.with(saved.flags, values))
end
