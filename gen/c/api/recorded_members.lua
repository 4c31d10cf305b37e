-- With --trace: recording outputs, messages and the instances of members.
--
-- Comparing every instance after every hook would take time in proportion to the square of their number. So what a hook
-- writes to another instance is recorded later, but before anything uses it: as that instance is called, before an
-- owner that reads its members goes on, or at the end of the call.

local list = require("base.list")
local listing = require("c.listing")

local recorded_members = {}

local ONE = [=[
static void ${name}($_t *m, uint32_t index, unsigned kind) {
  ${their_type} *const member = &m->${place};
  if (m->trace.recorder != NULL && (kind != (unsigned)DETENT_TRACE_WRITTEN || !m->trace.recorder->has_compared)) {
    detent_trace_lend(&member->trace, &m->trace, ${offset}U + index${stride});
    ${record_whole}(member, kind);
  }
}

]=]

local EACH = [=[
@if is_array
for (uint32_t index = 0; index < ${count}U; index++) {
  ${name}(m, index, kind);
}
@else
${name}(m, 0U, kind);
@end
]=]

local INSTANCES = [=[
@if compares_own
static void $.record_own($_t *m, unsigned kind) {
  if (m->trace.recorder != NULL) {
    $.record_data(m, kind);
  }
}

@end
@if members
${ones}
static void $.record_members($_t *m, unsigned kind) {
  ${each}
}

/* Records what the user's C has written to the members, unless none has run since they were last compared. */
static void $.compare_members($_t *m) {
  detent_recorder *const out = m->trace.recorder;
  if (out != NULL && !out->has_compared) {
    $.record_members(m, DETENT_TRACE_WRITTEN);
    out->has_compared = ${is_outermost};
  }
}

@end
@if is_inner
static void $.record_position($_t *m, bool is_due) {
  detent_recorder *const out = m->trace.recorder;
  bool has_moved = false;
  for (unsigned slot = 0; slot < ${slots}U; slot++) {
    has_moved = has_moved || m->recorded_active[slot] != m->active[slot];
    m->recorded_active[slot] = ($_state_t)m->active[slot];
  }
  if (has_moved || is_due) {
    detent_put_start(out, m->trace.instance, DETENT_TRACE_POSITION, $_result(m));
    for (unsigned slot = 0; slot < ${slots}U; slot++) {
      if ($_is(m, m->recorded_active[slot])) {
        detent_put_u32(out, m->recorded_active[slot]);
      }
    }
    detent_put_done(out);
  }
}

/* For its owner or its host: records what has changed, or for DETENT_TRACE_VALUE everything. */
static void $.record_whole($_t *m, unsigned kind) {
  @has_data $.record_data(m, kind);
  $.record_position(m, kind == (unsigned)DETENT_TRACE_VALUE);
  @members $.record_members(m, kind);
}

@end
]=]

local MESSAGES = [=[
static void ${put}(detent_recorder *out, uint32_t index, unsigned event${param}) {
  detent_put_u32(out, index);
  detent_put_u32(out, event);
  @has_args ${record_arguments}(out, event, args);
  detent_put_done(out);
}

@if record
static void ${record}($_t *m, unsigned kind, uint32_t index, unsigned event${param}) {
  if (m->trace.recorder != NULL) {
    detent_put_start(m->trace.recorder, ${instance}, kind, ${number}U);
    ${put}(m->trace.recorder, index, event${args});
  }
}

@end
/* DETENT_EACH is recorded as the number of instances, and an index out of range as one more. */
static bool ${send}($_t *m, size_t index, unsigned event${param}) {
  const bool is_recorded = $.open_call(m, DETENT_TRACE_CALL_SEND_TO, ${number}U);
  if (is_recorded) {
    const uint32_t other = index == DETENT_EACH ? ${count}U : ${count}U + 1U;
    ${put}(m->trace.recorder, index < ${count}U ? (uint32_t)index : other, event${args});
  }
  return is_recorded;
}

]=]

local SPAWNING = [=[
static void ${name}($_t *m${param}) {
  detent_recorder *const out = m->trace.recorder;
  if (out != NULL) {
    detent_put_start(out, ${instance}, DETENT_TRACE_SPAWN, ${number}U);
    detent_put_u32(out, ${spawning}U);
    ${puts}
    detent_put_done(out);
  }
}

]=]

local OUTPUT = [=[
@if outputs
static void $.put_output(detent_recorder *out, const $_output_t *output) {
  @!has_payloads (void)output;
  ${payloads}
  detent_put_done(out);
}

@end
]=]

local EXCHANGES = [=[
@if outputs
@if emits
static void $.record_emit($_t *m, const $_output_t *output) {
  if (m->trace.recorder != NULL) {
    detent_put_start(m->trace.recorder, ${instance}, DETENT_TRACE_EMIT, output->kind);
    $.put_output(m->trace.recorder, output);
  }
}

@end
static void $.record_take($_t *m, const $_output_t *output) {
  detent_recorder *const out = m->trace.recorder;
  if (detent_trace_takes_call(out, ${instance})) {
    detent_trace_call(out, ${instance}, DETENT_TRACE_CALL_TAKE, output->kind);
    $.put_output(out, output);
    detent_trace_return(out, ${instance}, DETENT_IGNORED, $_result(m));
  }
}

@end
@if hands_over
/* Says that the next event passes between the machine and one of its members. */
static void $.record_handover($_t *m) {
  if (m->trace.recorder != NULL) {
    detent_put_kind(m->trace.recorder, ${instance}, DETENT_TRACE_HANDOVER);
    detent_put_done(m->trace.recorder);
  }
}

@end
@if spawns
static void $.record_spawned($_t *m, uint32_t offset) {
  detent_trace_note(m->trace.recorder, ${instance}, DETENT_TRACE_SPAWNED, offset);
}

@end
@if follows_guests
/* The hooks of a hosted machine may have written to any instance. */
static void $.record_guest_done($_t *m) {
  if (m->trace.recorder != NULL) {
    m->trace.recorder->has_compared = false;
    @has_data $.record_data(m, DETENT_TRACE_WRITTEN);
    @reads_members $.compare_members(m);
  }
}

@end
${messages}
]=]

---@param member PlanMember
---@return string code that follows an index, to make it a distance between the numbers of instances
function recorded_members.stride(member)
  return member.recorded_stride > 1 and (" * %dU"):format(member.recorded_stride) or ""
end

---The functions that compare instances with what was last recorded of them.
---@param names Names
---@param values table<string, any> those of the machine's own recording
---@return string
function recorded_members.instances(names, values)
  local ones, each = {}, {}
  for index, member in ipairs(names.plan.members) do
    local theirs = names:of(member.plan)
    local own = {
      name = names:private("record_one_of_" .. member.name),
      their_type = theirs:public("t"),
      record_whole = theirs:private("record_whole"),
      place = names:path(member.field) .. (member.is_array and "[index]" or ""),
      is_array = member.is_array,
      count = member.count,
      offset = member.recorded_offset,
      stride = recorded_members.stride(member),
    }
    ones[index], each[index] = names:fill(ONE, own), names:snippet(EACH, own)
  end
  local own = { ones = table.concat(ones), each = table.concat(each, "\n") }
  own.compares_own = names.templates.record_own ~= nil
  own.is_outermost = values.instance == "0U" and "true" or values.instance .. " == 0U"
  return names:fill(INSTANCES, list.with(values, own))
end

---@param names Names
---@param member PlanMember
---@param instance string
---@return string
local function messages_to(names, member, instance)
  local theirs, has_args, record = names:of(member.plan), member.plan.types.args ~= nil, "record_for_" .. member.name
  return names:fill(MESSAGES, {
    put = names:private("put_message_to_" .. member.name),
    record = names.templates[record] ~= nil and names:private(record),
    send = names:private("record_send_to_" .. member.name),
    record_arguments = theirs:private("record_arguments"),
    has_args = has_args,
    param = has_args and theirs:snippet(", $_args args") or "",
    args = has_args and ", args" or "",
    number = member.index - 1,
    count = member.count,
    instance = instance,
  })
end

---@param writing RecordedValues
---@param union Type
---@param payload Field
---@param before string the C that leads to the union
---@return string statements that add each of the payload's values
local function put_payload(writing, union, payload, before)
  local names = writing.names
  return listing.lines(payload.type.fields, function(field)
    return writing:put(field.type, before .. names:field(payload, union) .. "." .. names:field(field, payload.type))
  end)
end

---@param writing RecordedValues
---@param spawning PlanSpawning
---@param instance string
---@return string?
local function spawn(writing, spawning, instance)
  local names, name = writing.names, "record_queued_" .. spawning.payload.name
  local proc, has_values = names.templates[name], spawning.given[1] ~= nil
  return proc
    and names:fill(SPAWNING, {
      name = names:private(name),
      param = has_values and ", unsigned place" or "",
      puts = has_values and put_payload(writing, proc.queued_in, spawning.payload, "m->messages.items[place].args.")
        or "",
      number = spawning.member.index - 1,
      spawning = spawning.index - 1,
      instance = instance,
    })
end

---@param writing RecordedValues
---@return string
function recorded_members.put_output(writing)
  local names, plan = writing.names, writing.names.plan
  local payloads = listing.lines(plan.outputs, function(output)
    local puts = output.payload
      and put_payload(writing, plan.types.output.fields[2].type, output.payload, "output->args.")
    return puts
      and names:snippet("if (output->kind == ${kind}) {\n  ${puts}\n}", { kind = names:output(output), puts = puts })
  end)
  return names:fill(OUTPUT, { payloads = payloads, has_payloads = payloads ~= "" })
end

---The functions that record what passes between machines.
---@param writing RecordedValues
---@param values table<string, any> those of the machine's own recording
---@return string
function recorded_members.exchanges(writing, values)
  local names, plan = writing.names, writing.names.plan
  local messages = list.map(plan.recipients or {}, function(subject)
    return subject.given and spawn(writing, subject --[[@as PlanSpawning]], values.instance)
      or not subject.given and messages_to(names, subject --[[@as PlanMember]], values.instance)
      or nil
  end)
  local own = { messages = table.concat(messages) }
  own.emits, own.spawns = names.templates.record_emit ~= nil, names.templates.record_spawned ~= nil
  own.hands_over, own.follows_guests = names.templates.record_handover ~= nil, names.templates.record_guest_done ~= nil
  return names:fill(EXCHANGES, list.with(values, own))
end

return recorded_members
