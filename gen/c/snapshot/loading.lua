-- A machine's `load`, made of the parts of detent_snapshot.h that its features need. Until the end, `m` is a new
-- instance, and `in` holds the snapshot's outermost records.

local by_kind = require("c.snapshot.kinds")
local completion = require("c.snapshot.completion")
local explaining = require("c.snapshot.explaining")
local layout = require("c.snapshot.layout")
local list = require("base.list")
local members = require("c.snapshot.members")
local outputs = require("c.snapshot.outputs")
local parts = require("c.snapshot.parts")
local types = require("base.types")

local KINDS =
  list.with(parts.LOADS, { NAME = "return detent_load_name(in, type, value, DETENT_READ(field->members));" })

local STATES = [=[
@if nested parallel
/* Makes a configuration of the group last taken from `from`, if it could come about. */
static bool $.load_slots(detent_reader *in, const detent_reader *from, void *slots${faulted_param}) {
  if (!detent_load_marks(from, &$.schema, slots)) {
    return false;
  }
  @if faults
  if (is_faulted) { /* a move may have been cut short of a leaf */
    @parallel return detent_load_ancestors(in, &$.schema, slots);
    @!parallel return true;
  }
  @end
  return ${descent};
}

@end
@if push
static bool $.load_stack($_t *m, detent_reader *in) {
  detent_reader frames;
  if (!detent_open_list(in, DETENT_KEY_STACK, DETENT_OF_STATES, &frames)) {
    return false;
  }
  for (unsigned i = 0; detent_take(&frames); i++) {
    if (i == ${stack}U) {
      return detent_refuse(&frames, DETENT_LOAD_NO_ROOM);
    }
    if (m->result == DETENT_FAULTED || !${load_frame}) {
      return false;
    }
    const unsigned branch = detent_pushed_branch(&$.schema, m->stack.items[i].active, frames.key);
    m->stack.items[i].branch = ($_state_t)branch;
    m->stack.items[i].domain = ($_state_t)detent_parent(&$.schema, branch);
    m->stack.count++;
  }
  /* A branch is active until the next push, and what it suspends is not active again before the return. */
  for (unsigned i = 0; i < m->stack.count; i++) {
    const unsigned branch = m->stack.items[i].branch;
    const unsigned sibling = detent_suspended_sibling(&$.schema, m->stack.items[i].active, branch);
    for (unsigned later = m->stack.count; later > i; later--) {
      const $_state_t *const slots = later == m->stack.count ? m->active : m->stack.items[later].active;
      if (sibling == $^NO_STATE || detent_slots_hold(&$.schema, slots, sibling) ||
          (later == i + 1U && !detent_slots_hold(&$.schema, slots, branch))) {
        return false;
      }
    }
  }
  return true;
}

@end
@if requests
static bool $.load_requests($_t *m, detent_reader *in) {
  detent_reader list;
  if (!detent_open_list(in, DETENT_KEY_REQUESTS, DETENT_OF_STATES, &list)) {
    return false;
  }
  for (unsigned i = 0; detent_take(&list); i++) {
    const unsigned state = detent_state_with_key(&$.schema, list.key);
    if (i == ${most_requests}U || state == $^NO_STATE) {
      return detent_refuse(&list, state == $^NO_STATE ? DETENT_LOAD_STATE_GONE : DETENT_LOAD_NO_ROOM);
    }
    if (!detent_load_constant(&list, &m->requests.items[i].how, DETENT_RANDOMIZE)) {
      return false;
    }
    m->requests.items[i].state = ($_state_t)state;
    m->requests.count++;
  }
  return true;
}

@end
]=]

local DATA = [=[
@if has_fields has_params has_output_params
static bool $.load_value(const detent_reader *in, const detent_saved_field *field, void *record) {
  @reads_type const unsigned type = detent_field_type(field);
  void *const value = &((uint8_t *)record)[DETENT_READ(field->offset)];
  ${by_kind}
}

/* A field that the snapshot lacks stays as it is. */
static bool $.load_field(detent_reader *in, const detent_saved_field *field, void *record) {
  if (!detent_find(in, DETENT_READ(field->key)) || $.load_value(in, field, record)) {
    return true;
  }
  return in->loading->refusal == DETENT_LOAD_IMPOSSIBLE && detent_refuse(in, DETENT_LOAD_UNFIT_VALUE);
}

@end
@if queue defer delays
static bool $.load_messages(detent_reader *in, uint32_t key, $_message *items,
    ${counter} *count${left}${messages_param}) {
  @completions const unsigned known = key == DETENT_KEY_RAISED ? DETENT_LENGTH($.saved_triggers) : $^EVENT_COUNT;
  @!completions const unsigned known = $^EVENT_COUNT;
  detent_reader list;
  detent_reader group;
  if (!detent_open_list(in, key, DETENT_OF_EVENTS, &list)) {
    return false;
  }
  for (unsigned i = 0; detent_take(&list); i++) {
    const unsigned event = detent_key_index($.saved_triggers, known, list.key);
    if (i == ${capacity}U || event == known) {
      return detent_refuse(&list, event == known ? DETENT_LOAD_EVENT_GONE : DETENT_LOAD_NO_ROOM);
    }
    if (!detent_open_group(&list, list.key, &group)) {
      return false;
    }
    @if delays
    if (left != NULL &&
        (!detent_find(&group, DETENT_KEY_TIME_LEFT) ||
         !detent_load_integer(&group, DETENT_SAVED_UNSIGNED | 4U, &left[i]) || (i > 0U && left[i] < left[i - 1U]))) {
      return false;
    }
    @end
    @if has_params
    for (unsigned param = 0; param < DETENT_LENGTH($.saved_params); param++) {
      const detent_saved_field *const field = &$.saved_params[param];
      if (detent_field_owner(field) == event && !$.load_field(&group, field, &items[i])) {
        return false;
      }
    }
    @end
    ${data_params}
    ${indices}
    items[i].event = ($_event)event;
    (*count)++;
  }
  return true;
}

@end
@if has_fields
static bool $.load_fields($_t *m, detent_reader *in) {
  for (unsigned i = 0; i < DETENT_LENGTH($.saved_fields); i++) {
    @if has_lifetimes
    const detent_saved_field *const field = &$.saved_fields[i];
    if ($.is_current(m, detent_field_owner(field), detent_field_lifetime(field)) && !$.load_field(in, field, m)) {
    @else
    if (!$.load_field(in, &$.saved_fields[i], m)) {
    @end
      return false;
    }
  }
  return true;
}

@end
@if has_rows
static bool $.load_rows($_t *m, detent_reader *in) {
  const unsigned count = DETENT_LENGTH($.saved_rows);
  for (unsigned i = 0; i < count; i++) {
    if ($.has_row(m, i) && !detent_load_row(in, &$.schema, &$.saved_rows[i], m)) {
      return false;
    }
  }
  for (unsigned i = 0; i < count; i++) {
    if ($.has_row(m, i) && !detent_is_row_safe(in, &$.schema, $.saved_rows, count, i, m)) {
      return false;
    }
  }
  return true;
}

@end
@if statuses
static bool $.load_statuses($_t *m, detent_reader *in) {
  ${mask} status = 1;
  m->statuses = 0;
  for (unsigned i = 0; i < DETENT_LENGTH($.saved_statuses); i++) {
    if (detent_find(in, DETENT_READ($.saved_statuses[i]))) {
      if (in->type != DETENT_SAVED_MARK) {
        return false;
      }
      m->statuses |= status;
    }
    status = (${mask})(status << 1U);
  }
  return true;
}

@end
]=]

local DATA_PARAM = [=[
if (event == ${event} && !$.load_data(&group, ${index}, &items[i], changes)) {
  return false;
}
]=]

local LOAD = [=[
/* Fills a new instance from a snapshot, and answers whether it can run. */
static bool $.load_records($_t *m, detent_reader *in${old_param}${changes_param}) {
  @if has_completion
  const bool is_sound = ${steps};
  if (!is_sound) {
    return false;
  }
  ${completion}
  return ${load_members};
  @else
  return ${steps};
  @end
}

static bool $.open_snapshot(detent_reader *in, detent_loading *loading, const void *buffer, size_t size) {
  @has_renames loading->renames = $.saved_renames;
  @has_renames loading->rename_count = DETENT_LENGTH($.saved_renames);
  @!has_renames loading->renames = NULL;
  @!has_renames loading->rename_count = 0;
  return detent_open_snapshot(in, loading, ${key}, buffer, size);
}

@members bool $=load_using($_t *m, $_t *spare, const void *buffer, size_t size) {
@!members bool $=load($_t *m, const void *buffer, size_t size) {
  @if reentrant
  if (${refuse_hook}(m)) {
    return false;
  }
  @end
  @!members $_t loaded;
  detent_loading loading;
  detent_reader in;
  $_init(${loaded});
  @hook_table ${in_loaded}hooks = m->hooks;
  @trace $_trace_to(${loaded}, m->trace.sink, m->trace.context);
  @if trace+hosts trace+members
  ${in_loaded}trace.whole_sink = m->trace.whole_sink;
  @end
  if (!$.open_snapshot(&in, &loading, buffer, size) || !$.load_records(${loaded}, &in${old}${no_changes})) {
    return false;
  }
  @trace ${in_loaded}trace.recorder = m->trace.instance == 0U ? m->trace.recorder : NULL;
  @trace ${in_loaded}trace.has_run = true;
  @if gate started
  ${come_to_rest}(${loaded});
  @end
  detent_copy(m, ${loaded}, sizeof ${whole});
  @trace $.record_afresh(m, DETENT_TRACE_CALL_LOAD, 0U);
  return true;
}
@if members

bool $=load($_t *m, const void *buffer, size_t size) {
  $_t spare;
  return $_load_using(m, &spare, buffer, size);
}
@end
]=]

---What must hold, one after the other. A list that the machine lacks must be empty.
local STEPS = [=[
detent_has_clock(in, ${counts_microseconds})
@faults detent_load_result(in, &m->result, ${can_end}, &m->fault_code)
@result+!faults detent_load_result(in, &m->result, true, NULL)
@!result !detent_find(in, DETENT_KEY_RESULT)
detent_find(in, DETENT_KEY_ACTIVE)
${load_active}
detent_has_parents(in, &$.schema)
@ends (m->result != DETENT_RUNNING || detent_may_run(in, &$.schema, m->active))
@push $.load_stack(m, in)
@!push detent_is_empty(in, DETENT_KEY_STACK)
@requests $.load_requests(m, in)
@!requests detent_is_empty(in, DETENT_KEY_REQUESTS)
@queue $.load_messages(in, DETENT_KEY_RAISED, m->queue.items, &m->queue.count${untimed}${changes})
@!queue ${lacks_raised}
@defer $.load_messages(in, DETENT_KEY_DEFERRED, m->deferred.items, &m->deferred.count${untimed}${changes})
@!defer ${lacks_deferred}
@delays $.load_messages(in, DETENT_KEY_DELAYED, m->delayed.items, &m->delayed.count, m->delayed.left${changes})
@!delays ${lacks_delayed}
@outputs $.load_outputs(m, in${output_changes})
@has_fields $.load_fields(m, in)
@has_rows $.load_rows(m, in)
@statuses $.load_statuses(m, in)
@has_memory detent_load_memory(in, &$.schema, m->memory)
]=]

---How saved slots become a whole configuration.
local DESCENT = [=[
@has_memory !detent_shows_child(in, &$.schema, slots)
@parallel detent_load_ancestors(in, &$.schema, slots)
@parallel detent_load_regions(in, &$.schema, slots)
@!parallel detent_load_children(in, &$.schema, slots, $^NO_STATE)
]=]

---@param names Names
---@param conditions string a template with one on each line
---@param values table
---@return string
local function all_of(names, conditions, values)
  return (names:snippet(conditions, values):gsub("\n", " &&\n         "))
end

---@param names Names
---@param from string the reader that has taken the group of marks
---@param slots string
---@param is_faulted string
---@return string call
local function load_slots(names, from, slots, is_faulted)
  local uses = names.plan.uses
  if uses.nested or uses.parallel then
    return ("%s(in, %s, %s%s)"):format(
      names:private("load_slots"),
      from,
      slots,
      uses.faults and ", " .. is_faulted or ""
    )
  end
  return ("detent_load_marks(%s, &%s, %s)"):format(from, names:private("schema"), slots)
end

---@param names Names
---@return string
return function(names)
  local plan, uses = names.plan, names.plan.uses
  local code, reads_old = completion(names), layout.of(names).reads_old
  local loaders, load_members = members.loading(names)
  local values = list.with(layout.of(names).flags, {
    key = layout.key(names, plan),
    counts_microseconds = tostring(plan.clock == "us"),
    can_end = tostring(uses.ends),
    capacity = plan.limits.queue,
    stack = plan.limits.stack,
    most_requests = plan.limits.requests,
    counter = names:type(types.counter(plan.limits.queue)),
    mask = uses.statuses and names:type(plan.own.statuses.type),
    left = uses.delays and ", uint32_t *left" or "",
    untimed = uses.delays and ", NULL" or "",
    faulted_param = uses.faults and ", bool is_faulted" or "",
    load_active = load_slots(names, "in", "m->active", "m->result == DETENT_FAULTED"),
    load_frame = load_slots(names, "&frames", "m->stack.items[i].active", "false"),
    has_completion = code ~= "" or uses.members,
    load_members = load_members,
    indices = members.index_checks(names),
    loaded = uses.members and "spare" or "&loaded",
    in_loaded = uses.members and "spare->" or "loaded.",
    whole = uses.members and "*spare" or "loaded",
    completion = code,
    old_param = reads_old and names:snippet(", const $_t *old") or "",
    old = reads_old and ", m" or "",
  })
  -- Events that wait in an ended machine never run, so it needs no queue for them: its hooks may now be const.
  local none_wait = uses.result and "(m->result != DETENT_RUNNING || %s)" or "%s"
  for _, queue in ipairs({ "raised", "deferred", "delayed" }) do
    values["lacks_" .. queue] = none_wait:format(("detent_is_empty(in, DETENT_KEY_%s)"):format(queue:upper()))
  end
  -- What becomes of each part is noted for `explain_load`.
  local CHANGES = ", uint8_t *changes"
  values.changes_param, values.no_changes = values.has_data and CHANGES or "", values.has_data and ", NULL" or ""
  values.messages_param = values.has_data_params and CHANGES or ""
  values.changes, values.data_params = values.has_data_params and ", changes" or "", parts.for_params(names, DATA_PARAM)
  values.output_changes = values.has_output_data and ", changes" or ""
  values.by_kind, values.reads_type = by_kind(layout.of(names).kinds, KINDS)
  if values.has_fields or values.has_params or values.has_output_params or values.has_data then
    names:include("detent_convert.h")
  end
  values.steps, values.descent = all_of(names, STEPS, values), all_of(names, DESCENT, values)
  return table.concat({
    names:fill(STATES, values),
    names:fill(DATA, values),
    outputs.loading(names),
    loaders,
    names:fill(LOAD, values),
    members.load_unsaved(names, values),
    explaining(names),
  })
end
