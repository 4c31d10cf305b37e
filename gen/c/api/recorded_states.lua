-- With --trace: the variables of the active states, in a machine and in all inside it. Within a call a state may be
-- half entered, so they are compared only at its end.

local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")
local recorded_members = require("c.api.recorded_members")
local recorded_rest = require("c.api.recorded_rest")
local recorded_variables = require("c.api.recorded_variables")

local FUNCTION = [=[
/* Records the variables of the active states that have changed, and all of a state that has become active. */
static void $.record_state_variables($_t *m, detent_recorder *out, uint32_t instance) {
  ${states}
  ${inner}
}

]=]

local STATE = [=[
if (${is_active}) {
  const unsigned kind = m->recorded_live[${flag}] ? (unsigned)DETENT_TRACE_CHANGED : (unsigned)DETENT_TRACE_VALUE;
  @if has_scalars
  detent_scalars changes = {out, instance, kind, 0U, 0U, false};
  detent_scalars *const scalars = &changes;
  @end
  ${comparisons}
}
m->recorded_live[${flag}] = ${is_active};
]=]

local GUEST = [=[
if (${is_live}) {
  ${theirs}(&m->${place}, out, instance + ${offset}U);
}
]=]

local MEMBER = [=[
@if is_array
for (uint32_t index = 0; index < ${count}U; index++) {
  ${theirs}(&m->${place}[index], out, instance + ${offset}U + index${stride});
}
@else
${theirs}(&m->${place}, out, instance + ${offset}U);
@end
]=]

local recorded_states = {}

---@param plan Plan
---@return boolean whether it, or a machine inside it, has a state with a variable to record
function recorded_states.has_any(plan)
  return plan.recorded_states[1] ~= nil
    or list.find(plans.inner_fields(plan), function(field)
        return recorded_states.has_any(field.hosted)
      end)
      ~= nil
end

---A fault may have cut the entry of a state short.
---@param names Names
---@param condition string
---@return string
local function sound_and(names, condition)
  return (names.plan.uses.faults and "m->result != DETENT_FAULTED && " or "") .. condition
end

---@param writing RecordedValues
---@return string
local function states(writing)
  local names, plan = writing.names, writing.names.plan
  local first = #plan.variables + #plan.recorded_params
  return listing.lines(plan.recorded_states, function(recorded, place)
    local comparisons = listing.lines(recorded.copies, function(copy)
      return recorded_variables.comparison(writing, copy.type, {
        known = "m->" .. names:path(copy),
        now = "m->" .. names:path(copy.original),
        number = first + copy.original.piece.number,
        instance = "instance",
      })
    end)
    return names:snippet(STATE, {
      is_active = sound_and(names, names:snippet("$_is(m, ${state})", { state = names:state(recorded.node) })),
      flag = place - 1,
      has_scalars = recorded_variables.has_scalars(recorded.copies),
      comparisons = comparisons,
    })
  end)
end

---@param names Names
---@param template string
---@param field Field that holds other machines
---@param values table<string, any>
---@return string?
local function call_inner(names, template, field, values)
  if recorded_states.has_any(field.hosted) then
    values.theirs, values.place = names:of(field.hosted):private("record_state_variables"), names:path(field)
    return names:snippet(template, values)
  end
end

---@param writing RecordedValues
---@return string
function recorded_states.write(writing)
  local names, plan = writing.names, writing.names.plan
  if not recorded_states.has_any(plan) then
    return ""
  end
  local guests = list.map(plan.hosted, function(field)
    local is_live = sound_and(names, recorded_rest.is_live(names, field.owner))
    return call_inner(names, GUEST, field, { is_live = is_live, offset = field.recorded_offset })
  end)
  local members = list.map(plan.members, function(member)
    return call_inner(names, MEMBER, member.field, {
      is_array = member.is_array,
      count = member.count,
      offset = member.recorded_offset,
      stride = recorded_members.stride(member),
    })
  end)
  return names:fill(FUNCTION, { states = states(writing), inner = table.concat(list.join(guests, members), "\n") })
end

return recorded_states
