-- A machine's `save`, made of the parts of detent_snapshot.h that its features need.

local by_kind = require("c.snapshot.kinds")
local layout = require("c.snapshot.layout")
local list = require("base.list")
local listing = require("c.listing")
local members = require("c.snapshot.members")
local outputs = require("c.snapshot.outputs")
local parts = require("c.snapshot.parts")

local KINDS = {
  INTEGER = "detent_save_integer(out, key, type, value);",
  FLOAT = "detent_save_float(out, key, type, value);",
  BOOL = "detent_save_bool(out, key, value);",
  NAME = "detent_save_name(out, key, type, value, DETENT_READ(field->members));",
}

local SAVE = [=[
@if has_fields has_params has_output_params
static void $.save_field(detent_writer *out, const detent_saved_field *field, const void *record) {
  const uint32_t key = DETENT_READ(field->key);
  @reads_type const unsigned type = detent_field_type(field);
  const void *const value = &((const uint8_t *)record)[DETENT_READ(field->offset)];
  ${by_kind}
}

@end
@if queue defer delays
static void $.save_messages(detent_writer *out, uint32_t key, const $_message *items,
    unsigned count${first}${left}) {
  if (count == 0U) {
    return;
  }
  uint8_t *const list = detent_save_open(out, key);
  @queue unsigned place = first;
  for (unsigned i = 0; i < count; i++) {
    @queue const $_message *const message = &items[place];
    @queue place = place + 1U == ${capacity}U ? 0U : place + 1U;
    @!queue const $_message *const message = &items[i];
    uint8_t *const group = detent_save_open(out, DETENT_READ($.saved_triggers[message->event]));
    @if delays
    if (left != NULL) {
      detent_save_record(out, DETENT_KEY_TIME_LEFT, DETENT_SAVED_UNSIGNED | 4U, left[i]);
    }
    @end
    @if has_params
    for (unsigned param = 0; param < DETENT_LENGTH($.saved_params); param++) {
      if (detent_field_owner(&$.saved_params[param]) == message->event) {
        $.save_field(out, &$.saved_params[param], message);
      }
    }
    @end
    ${data_params}
    detent_save_close(out, group);
  }
  detent_save_close(out, list);
}

@end
${helpers}
@if is_heard members
@is_heard /* An owner saves it without outputs, which wait there only if they will never be heard. */
static size_t $.save_instance(${instance}, void *buffer, size_t size${choices}) {
@else
size_t $=save(${instance}, void *buffer, size_t size) {
@end
  @if reentrant
  if (${is_busy}(m)) {
    return 0;
  }
  @end
  detent_writer out;
  detent_save_begin(&out, ${key}, buffer, size);
  @counts_microseconds detent_save_record(&out, DETENT_KEY_MICROSECONDS, DETENT_SAVED_MARK, 0);
  @faults detent_save_result(&out, m->result, m->fault_code);
  @result+!faults detent_save_result(&out, m->result, 0);
  detent_save_slots(&out, &$.schema, DETENT_KEY_ACTIVE, m->active);
  @if has_parents
  uint8_t *const parents = detent_save_open(&out, DETENT_KEY_PARENTS);
  for (unsigned i = 0; i < DETENT_LENGTH($.saved_parents); i++) {
    const unsigned state = DETENT_READ($.saved_parents[i]);
    if ($.is_current(m, state, DETENT_WHILE_LIVE)) {
      detent_save_record(&out, detent_state_key(&$.schema, state), DETENT_SAVED_MARK, 0);
    }
  }
  detent_save_close(&out, parents);
  @end
  @if push
  if (m->stack.count > 0U && m->result != DETENT_FAULTED) {
    uint8_t *const list = detent_save_open(&out, DETENT_KEY_STACK);
    for (unsigned i = 0; i < m->stack.count; i++) {
      const uint32_t key = detent_state_key(&$.schema, m->stack.items[i].branch);
      detent_save_slots(&out, &$.schema, key, m->stack.items[i].active);
    }
    detent_save_close(&out, list);
  }
  @end
  @if requests
  if (m->requests.count > 0U) {
    uint8_t *const list = detent_save_open(&out, DETENT_KEY_REQUESTS);
    for (unsigned i = 0; i < m->requests.count; i++) {
      const uint32_t key = detent_state_key(&$.schema, m->requests.items[i].state);
      detent_save_record(&out, key, DETENT_SAVED_UNSIGNED | 1U, m->requests.items[i].how);
    }
    detent_save_close(&out, list);
  }
  @end
  @queue $.save_messages(&out, DETENT_KEY_RAISED, m->queue.items, m->queue.count, m->queue.first${untimed});
  @defer $.save_messages(&out, DETENT_KEY_DEFERRED, m->deferred.items, m->deferred.count${in_order}${untimed});
  @delays $.save_messages(&out, DETENT_KEY_DELAYED, m->delayed.items, m->delayed.count${in_order}, m->delayed.left);
  @if has_fields
  for (unsigned i = 0; i < DETENT_LENGTH($.saved_fields); i++) {
    @if has_lifetimes
    const detent_saved_field *const field = &$.saved_fields[i];
    if ($.is_current(m, detent_field_owner(field), detent_field_lifetime(field))) {
      $.save_field(&out, field, m);
    }
    @else
    $.save_field(&out, &$.saved_fields[i], m);
    @end
  }
  @end
  ${data_fields}
  @if has_rows
  for (unsigned i = 0; i < DETENT_LENGTH($.saved_rows); i++) {
    if ($.has_row(m, i)) {
      detent_save_remarks(&out, &$.schema, &$.saved_rows[i], m);
    }
  }
  @end
  @if statuses
  ${mask} statuses = m->statuses;
  for (unsigned i = 0; i < DETENT_LENGTH($.saved_statuses); i++) {
    if ((statuses & 1U) != 0U) {
      detent_save_record(&out, DETENT_READ($.saved_statuses[i]), DETENT_SAVED_MARK, 0);
    }
    statuses = (${mask})(statuses >> 1U);
  }
  @end
  @has_memory detent_save_memory(&out, &$.schema, m->memory);
  ${guests}
  @if is_heard
  if (has_outputs) {
    $.save_outputs(&out, m);
  }
  @end
  @outputs+!is_heard $.save_outputs(&out, m);
  ${save_members}
  return detent_save_end(&out, buffer);
}

@if is_heard members
size_t $=save(${instance}, void *buffer, size_t size) {
  return ${save_all};
}

@end
]=]

local GUEST = [=[
if ($.is_current(m, ${host}, DETENT_WHILE_WORKING)) {
  uint8_t *const group = detent_save_open(&out, ${key});
  detent_save_guest(&out, ${save}(&m->${path}, out.next, out.room));
  detent_save_close(&out, group);
}
]=]

local DATA_FIELD = [=[
@if is_owned
if ($.is_current(m, ${owner}, DETENT_WHILE_LIVE)) {
  $.save_data(&out, ${index}, m);
}
@else
$.save_data(&out, ${index}, m);
@end
]=]

local DATA_PARAM = [=[
if (message->event == ${event}) {
  $.save_data(out, ${index}, message);
}
]=]

---@param names Names
---@return string
return function(names)
  local plan, uses = names.plan, names.plan.uses
  local guests = list.map(plan.hosted, function(field)
    local values = { key = layout.key(names, field), host = names:state(field.owner), path = names:path(field) }
    values.save = names:of(field.hosted):public("save")
    return names:fill(GUEST, values)
  end)
  local values = {
    key = layout.key(names, plan),
    counts_microseconds = plan.clock == "us",
    capacity = plan.limits.queue,
    mask = uses.statuses and names:type(plan.own.statuses.type),
    guests = table.concat(guests),
    data_fields = listing.lines(layout.of(names).data, function(saved)
      return saved.field
        and names:snippet(
          DATA_FIELD,
          { index = parts.index(names, saved), is_owned = saved.lifetime ~= "any", owner = names:state(saved.owner) }
        )
    end),
    data_params = parts.for_params(names, DATA_PARAM),
    -- The lists of messages share a function, whose last parameters serve one list each.
    first = uses.queue and ", unsigned first" or "",
    in_order = uses.queue and ", 0" or "",
    left = uses.delays and ", const uint32_t *left" or "",
    untimed = uses.delays and ", NULL" or "",
  }
  local savers, calls = members.saving(names)
  values.helpers, values.save_members = outputs.saving(names) .. savers, calls
  values.is_heard = uses.outputs and plan.options.is_member or false
  values.choices = (values.is_heard and ", bool has_outputs" or "") .. (uses.members and ", bool has_instances" or "")
  values.save_all = layout.saving(names, "m, buffer, size", { outputs = true, instances = true })
  values.instance = names:snippet(uses.const_hooks and "$_t *m" or "const $_t *m")
  values.by_kind, values.reads_type = by_kind(layout.of(names).kinds, KINDS)
  return names:fill(SAVE, list.with(layout.of(names).flags, values))
end
