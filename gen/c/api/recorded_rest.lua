-- With --trace: the rest of a whole checkpoint, which is all that an instance needs to go on besides its machine-level
-- variables, statuses and active states. Nothing waits among the raised events and the messages between calls.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local listing = require("c.listing")

local REST = [=[
@if is_stacked
static bool $.is_live(const $_t *m, unsigned slot, unsigned state, unsigned last) {
  bool is_live = m->active[slot] >= state && m->active[slot] <= last;
  for (unsigned i = 0; i < m->stack.count; i++) {
    is_live = is_live || (m->stack.items[i].active[slot] >= state && m->stack.items[i].active[slot] <= last);
  }
  return is_live;
}

@end
/* Records what a replay needs to go on from a checkpoint. */
static void $.record_rest($_t *m) {
  @if has_pieces
  detent_recorder *const out = m->trace.recorder;
  detent_put_kind(out, ${instance}, DETENT_TRACE_REST);
  ${lasting}
  ${living}
  detent_put_done(out);
  @end
  ${inner}
}

]=]

local LASTING = [=[
@random detent_put_piece(out, DETENT_PIECE_SEED, m->random);
@authority detent_put_piece(out, DETENT_PIECE_AUTHORITY, m->authority);
${fields}
${memories}
@if outputs
for (unsigned i = 0; i < m->outputs.count; i++) {
  detent_put_u32(out, DETENT_PIECE_OUTPUT);
  detent_put_u32(out, m->outputs.items[i].kind);
  $.put_output(out, &m->outputs.items[i]);
}
@end
]=]

local MEMORY = [=[
for (unsigned i = ${first}U; i <= ${last}U; i++) {
  if (m->memory[i] != $^NO_STATE) {
    detent_put_u32(out, DETENT_PIECE_REMEMBER);
    detent_put_u32(out, ${history}U);
    detent_put_u32(out, m->memory[i]);
  }
}
]=]

local LIVING = [=[
${fields}
@if push
for (unsigned i = 0; i < m->stack.count; i++) {
  detent_put_u32(out, DETENT_PIECE_PUSHED);
  detent_put_u32(out, m->stack.items[i].branch);
  detent_put_u32(out, ${slots}U);
  for (unsigned slot = 0; slot < ${slots}U; slot++) {
    detent_put_u32(out, m->stack.items[i].active[slot]);
  }
}
@end
@if defer
for (unsigned i = 0; i < m->deferred.count; i++) {
  detent_put_u32(out, DETENT_PIECE_DEFERRED);
  detent_put_u32(out, m->deferred.items[i].event);
  @params $.record_arguments(${arguments_to}, m->deferred.items[i].event, m->deferred.items[i].args);
}
@end
@if delays
for (unsigned i = 0; i < m->delayed.count; i++) {
  detent_put_u32(out, DETENT_PIECE_DELAYED);
  detent_put_u32(out, m->delayed.left[i]);
  detent_put_u32(out, m->delayed.items[i].event);
  @params $.record_arguments(${arguments_to}, m->delayed.items[i].event, m->delayed.items[i].args);
}
@end
@if requests
for (unsigned i = 0; i < m->requests.count; i++) {
  detent_put_u32(out, DETENT_PIECE_REQUEST);
  detent_put_u32(out, m->requests.items[i].state);
  detent_put_u32(out, m->requests.items[i].how);
}
@end
]=]

local GUEST = [=[
detent_trace_lend(&m->${place}.trace, &m->trace, ${offset}U);
${record_whole}(&m->${place}, DETENT_TRACE_VALUE);
@record_rest ${record_rest}(&m->${place});
]=]

local MEMBER = [=[
@if is_array
for (uint32_t index = 0; index < ${count}U; index++) {
  ${record_rest}(&m->${place}[index]);
}
@else
${record_rest}(&m->${place});
@end
]=]

local recorded_rest = {}

---@param plan Plan
---@return boolean whether it has a function for the rest
function recorded_rest.has_any(plan)
  local uses = plan.uses
  local has_lists = uses.memory or uses.outputs or uses.push or uses.defer or uses.delays or uses.requests
  return has_lists
    or uses.random
    or uses.authority
    or list.find(layout.lasting_fields(plan), function(saved)
      return saved.field.piece
    end) ~= nil
    or list.find(plan.members, function(member)
      return recorded_rest.has_any(member.plan)
    end) ~= nil
end

---@param names Names
---@param condition string|false
---@param body string
---@return string
local function only_if(names, condition, body)
  return condition and body ~= "" and names:snippet("if (${test}) {\n  ${body}\n}", { test = condition, body = body })
    or body
end

---@param names Names
---@param node Node
---@return string condition that it is active or suspended
function recorded_rest.is_live(names, node)
  local values = { state = names:state(node), slot = node.slot, last = names:state(names.plan.states[node.last]) }
  local test = not node.parent and "m->active[0] != $^NO_STATE"
    or names.plan.uses.push and "$.is_live(m, ${slot}U, ${state}, ${last})"
    or "$_is(m, ${state})"
  return names:snippet(test, values)
end

---A piece that is left out is zero, unless it has to be worked out as its state is entered.
---@param writing RecordedValues
---@param field Field
---@return string
local function piece(writing, field)
  local own, code = assert(field.piece), "m->" .. writing.names:path(field)
  if own.kind == "set" or own.kind == "period" or own.type.bits == 64 then
    return ("detent_put_u32(out, %dU);\n%s"):format(own.number, writing:put(own.type, code))
  end
  return ("detent_put_piece(out, %dU, %s);"):format(own.number, code)
end

---@param writing RecordedValues
---@return string lasting for the fields that always mean something
---@return string living for those of the states that are active or suspended
---@return boolean has_states whether those belong to any but the root
local function fields(writing)
  local names, lasting, owners, own = writing.names, {}, {}, {}
  for _, saved in ipairs(layout.lasting_fields(names.plan)) do
    local owner = saved.owner
    if saved.field.piece and saved.lifetime == "any" then
      table.insert(lasting, piece(writing, saved.field))
    elseif saved.field.piece then
      owners[#owners + 1] = not own[owner] and owner or nil
      own[owner] = list.extend(own[owner] or {}, { piece(writing, saved.field) })
    end
  end
  local living = listing.lines(owners, function(owner)
    return only_if(names, recorded_rest.is_live(names, owner), table.concat(own[owner], "\n"))
  end)
  return table.concat(lasting, "\n"), living, owners[1] ~= nil and owners[#owners].parent ~= nil
end

---The entries of the regions come first, and then those of each history.
---@param names Names
---@return string
local function memories(names)
  local stretches = {}
  for _, entry in ipairs(names.plan.memory) do
    local history, last = entry.history and entry.history.number or 0, stretches[#stretches]
    stretches[#stretches + 1] = not (last and last.history == history)
        and { first = entry.index - 1, history = history }
      or nil
    stretches[#stretches].last = entry.index - 1
  end
  return listing.lines(stretches, function(stretch)
    return names:snippet(MEMORY, stretch)
  end)
end

---@param names Names
---@param field Field that holds other machines
---@return table<string, any>
local function of_inner(names, field)
  local theirs = names:of(field.hosted)
  return {
    place = names:path(field),
    offset = field.recorded_offset,
    record_whole = theirs:private("record_whole"),
    record_rest = recorded_rest.has_any(theirs.plan) and theirs:private("record_rest"),
  }
end

---@param writing RecordedValues
---@param values table<string, any> those of the machine's own recording
---@return string
function recorded_rest.write(writing, values)
  local names, plan = writing.names, writing.names.plan
  if not recorded_rest.has_any(plan) then
    return ""
  end
  -- A fault may have cut the entry of a state short, and nothing reads its fields or the queues again.
  local is_sound = plan.uses.faults and "m->result != DETENT_FAULTED"
  local guests = listing.lines(plan.hosted, function(field)
    return only_if(names, recorded_rest.is_live(names, field.owner), names:snippet(GUEST, of_inner(names, field)))
  end)
  local members = listing.lines(plan.members, function(member)
    local own = list.with(of_inner(names, member.field), { is_array = member.is_array, count = member.count })
    return own.record_rest and names:snippet(MEMBER, own) or nil
  end)
  local lasting, living, has_states = fields(writing)
  lasting = names:snippet(LASTING, { fields = lasting, memories = memories(names) })
  living = only_if(names, is_sound, names:snippet(LIVING, list.with(values, { fields = living })))
  return names:fill(REST, {
    instance = values.instance,
    is_stacked = plan.uses.push and has_states,
    has_pieces = lasting ~= "" or living ~= "",
    lasting = lasting,
    living = living,
    inner = only_if(names, is_sound, guests) .. (guests ~= "" and "\n" or "") .. members,
  })
end

return recorded_rest
