-- With --trace: recording. The instance keeps a copy of what
-- was last recorded, by which it notices the variables that the user's C has written.

local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")
local recorded_members = require("c.api.recorded_members")
local recorded_rest = require("c.api.recorded_rest")
local recorded_states = require("c.api.recorded_states")
local recorded_values = require("c.api.recorded_values")
local recorded_variables = require("c.api.recorded_variables")
local text = require("c.text")

local POINTEE = [=[
static void ${name}(const $_t *m, uint32_t access, const volatile void *pointer, uint32_t first${param}) {
  detent_recorder *const out = m->trace.recorder;
  @counts_calls if (m->trace.open_calls > 0U && out != NULL && out->in_machine) {
  @!counts_calls if (out != NULL && out->in_machine) {
    detent_put_pointee(out, ${instance}, access, pointer, first);
    ${put}
    detent_put_done(out);
  }
}
]=]

local ANSWER = [=[
static void ${name}($_t *m${param}) {
  detent_recorder *const out = m->trace.recorder;
  if (out != NULL) {
    ${compare_params}
    @has_data+callees_may_act $.record_data(m, DETENT_TRACE_WRITTEN);
    @if callees_may_act+members callees_may_act+is_member
    out->has_compared = false;
    @end
    @callees_may_act+reads_members $.compare_members(m);
    @callees_may_act out->in_machine = out->depth > 0U;
    detent_put_kind(out, ${instance}, DETENT_TRACE_ANSWER);
    ${put}
    detent_put_done(out);
  }
}
]=]

local STATE = [=[
static void ${name}($_t *m, uint32_t state) {
  detent_trace_write(&m->trace, state, DETENT_TRACE_${kind}, ${instance});
  @is_in_whole detent_trace_tell(&m->trace, ${machine}, m, DETENT_TRACE_${kind}, state);
}
]=]

local SUPPORT = [=[
${states}
@if has_rows
static void $.trace_row($_t *m, uint32_t row, uint16_t cause) {
  m->trace.last_row = row;
  m->trace.last_cause = cause;
  detent_trace_write(&m->trace, row, DETENT_TRACE_ROW, ${instance});
  @is_in_whole detent_trace_tell(&m->trace, ${machine}, m, DETENT_TRACE_ROW, row);
}

@end
@if has_data
/* Records the variables and statuses that have changed, or for DETENT_TRACE_VALUE all of them. */
static void $.record_data($_t *m, unsigned kind) {
  detent_recorder *const out = m->trace.recorder;
  @if has_scalars
  detent_scalars changes = {out, ${instance}, kind, 0U, 0U, false};
  detent_scalars *const scalars = &changes;
  @end
  ${variables}
  @if statuses
  if (m->statuses != m->recorded_statuses || kind == (unsigned)DETENT_TRACE_VALUE) {
    m->recorded_statuses = m->statuses;
    detent_put_kind(out, ${instance}, DETENT_TRACE_STATUSES);
    detent_put_u64(out, m->statuses);
    detent_put_done(out);
  }
  @end
}

@end
@if has_fault
static void $.record_fault($_t *m, int32_t code) {
  @if minds_inner_hooks
  if (m->trace.recorder != NULL) {
    $.record_data(m, m->trace.recorder->in_machine ? (unsigned)DETENT_TRACE_CHANGED : (unsigned)DETENT_TRACE_WRITTEN);
  }
  @end
  detent_trace_note(m->trace.recorder, ${instance}, DETENT_TRACE_FAULT, detent_fold_sign(code));
}

@end
@if tunables
/* Records the params that have changed, of all machines inside too, or for DETENT_TRACE_VALUE all of them. */
static void $.record_params($_t *m, unsigned kind) {
  detent_recorder *const out = m->trace.recorder;
  const ${table} *const params = m->params;
  @if has_scalar_params
  detent_scalars changes = {out, 0U, kind, 0U, 0U, false};
  detent_scalars *const scalars = &changes;
  @end
  ${tunings}
}

@if is_in_whole
static void $.compare_params(void *outermost) {
  $.record_params(outermost, DETENT_TRACE_WRITTEN);
}

@end
@end
${instances}
@if params
@if is_member
static void $.record_arguments(detent_recorder *out, unsigned event, $_args args) {
@else
static void $.record_arguments($_t *m, unsigned event, $_args args) {
  detent_recorder *const out = m->trace.recorder;
@end
  ${arguments}
}

@end
${put_output}
${rest}
${state_variables}
/* Records the active states if they have changed, and everything if a checkpoint is due. */
static void $.record_state($_t *m) {
  detent_recorder *const out = m->trace.recorder;
  const bool is_due = out->written >= out->checkpoint_after;
  @if parallel
  bool has_moved = false;
  for (unsigned slot = 0; slot < ${slots}U; slot++) {
    has_moved = has_moved || m->recorded_active[slot] != m->active[slot];
    m->recorded_active[slot] = ($_state_t)m->active[slot];
  }
  @end
  if (is_due) {
    detent_put_checkpoint(out, ${fingerprint});
    @has_data $.record_data(m, DETENT_TRACE_VALUE);
    @tunables $.record_params(m, DETENT_TRACE_VALUE);
    @members $.record_members(m, DETENT_TRACE_VALUE);
  @parallel } else if (!has_moved) {
  @!parallel } else if (m->recorded_active[0] == m->active[0]) {
    return;
  }
  detent_put_kind(out, 0U, DETENT_TRACE_ACTIVE);
  @if parallel
  for (unsigned slot = 0; slot < ${slots}U; slot++) {
    if ($_is(m, m->recorded_active[slot])) {
      detent_put_u32(out, m->recorded_active[slot]);
    }
  }
  @else
  m->recorded_active[0] = $_state(m);
  if (m->recorded_active[0] != $^NO_STATE) {
    detent_put_u32(out, m->recorded_active[0]);
  }
  @end
  detent_put_done(out);
  if (is_due) {
    const bool is_whole = detent_put_whole(out, ${pieces_fingerprint});
    @if has_rest
    if (is_whole) {
      $.record_rest(m);
    }
    @end
    detent_put_checkpoint_done(out, is_whole);
  }
}

/* Starts the record of a call, and answers true, if it comes from the user's C. */
static bool $.open_call($_t *m, unsigned kind, uint32_t number) {
  @if random authority
  if (kind != (unsigned)DETENT_TRACE_CALL_SEED && kind != (unsigned)DETENT_TRACE_CALL_AUTHORITY) {
    m->trace.has_run = true;
  }
  @else
  m->trace.has_run = true;
  @end
  @counts_calls m->trace.open_calls++;
  if (!detent_trace_takes_call(m->trace.recorder, ${instance})) {
    @if members+is_inner
    if (kind == (unsigned)DETENT_TRACE_CALL_START) {
      $.record_members(m, DETENT_TRACE_CHANGED); /* by `init` */
    }
    @end
    return false;
  }
  @if shares_params
  if (m->trace.recorder->depth == 0U) {
    @tunables m->trace.recorder->compare_params = $.compare_params;
    @tunables m->trace.recorder->outermost = m;
    @tunables+is_inner $.compare_params(m);
    @!tunables m->trace.recorder->compare_params = NULL;
  }
  @end
  ${compare_params}
  @has_data $.record_data(m, DETENT_TRACE_WRITTEN);
  @if members
  if (m->trace.recorder->depth == 0U) {
    m->trace.recorder->has_compared = false;
    $.compare_members(m);
  }
  @end
  @follows_pointers m->trace.recorder->pointee = 0;
  detent_trace_call(m->trace.recorder, ${instance}, kind, number);
  return true;
}

static bool $.record_call($_t *m, unsigned kind, uint32_t number) {
  const bool is_recorded = $.open_call(m, kind, number);
  if (is_recorded) {
    detent_put_done(m->trace.recorder);
  }
  return is_recorded;
}

static void $.close_call($_t *m, detent_outcome outcome) {
  detent_recorder *const out = m->trace.recorder;
  if (out->depth == 1U || out->checkpoint_after == 0U) {
    @if has_state_variables
    if (DETENT_HAS_WHOLE_CHECKPOINTS) {
      $.record_state_variables(m, out, 0U);
    }
    @end
    $.record_state(m);
  }
  detent_trace_return(out, ${instance}, outcome, $_result(m));
}

static void $.record_end($_t *m, bool is_recorded, detent_outcome outcome) {
  @counts_calls m->trace.open_calls--;
  if (m->trace.recorder != NULL) {
    @if minds_inner_hooks
    /* Since a fault, only the hooks of the machines inside can have run. */
    $.record_data(m, m->result == DETENT_FAULTED ? (unsigned)DETENT_TRACE_WRITTEN : (unsigned)DETENT_TRACE_CHANGED);
    @else
    @has_data $.record_data(m, DETENT_TRACE_CHANGED);
    @end
    @if members
    if (!is_recorded || m->trace.recorder->depth == 1U) {
      /* A whole call may also have stopped members without calling them. */
      m->trace.recorder->has_compared = m->trace.recorder->has_compared && !is_recorded;
      $.compare_members(m);
    }
    @end
    @if is_member
    if (!is_recorded && m->trace.instance != 0U) {
      $.record_position(m, $_result(m) != DETENT_RUNNING);
    }
    @end
    if (is_recorded) {
      $.close_call(m, outcome);
    }
  }
}

/* Records a call after which the instance may be in any state, and a checkpoint that tells which. */
static void $.record_afresh($_t *m, unsigned kind, uint32_t number) {
  detent_recorder *const out = m->trace.recorder;
  if (detent_trace_takes_call(out, ${instance})) {
    detent_trace_call(out, ${instance}, kind, number);
    detent_put_done(out);
    out->checkpoint_after = 0;
    $.close_call(m, DETENT_IGNORED);
  }
}

@if events
/* Records an event that comes from inside, or from the machine's host. */
static void $.record_event($_t *m, unsigned event${param}) {
  if (m->trace.recorder != NULL) {
    @has_data $.record_data(m, DETENT_TRACE_CHANGED);
    @reads_members $.compare_members(m);
    detent_put_start(m->trace.recorder, ${instance}, DETENT_TRACE_EVENT, event);
    @params $.record_arguments(${arguments_to}, event, args);
    detent_put_done(m->trace.recorder);
  }
}

static void $.record_outcome($_t *m, detent_outcome outcome) {
  detent_trace_note(m->trace.recorder, ${instance}, DETENT_TRACE_OUTCOME, outcome);
}

static bool $.record_send($_t *m, unsigned event${param}) {
  @if params
  const bool is_recorded = $.open_call(m, DETENT_TRACE_CALL_SEND, event);
  if (is_recorded) {
    $.record_arguments(${arguments_to}, event, args);
    detent_put_done(m->trace.recorder);
  } else {
    $.record_event(m, event, args);
  }
  @else
  const bool is_recorded = $.record_call(m, DETENT_TRACE_CALL_SEND, event);
  if (!is_recorded) {
    $.record_event(m, event);
  }
  @end
  return is_recorded;
}

@end
@if calls_out
static void $.record_hook($_t *m, uint32_t number) {
  @if callees_may_act
  if (m->trace.recorder != NULL) {
    @has_data $.record_data(m, DETENT_TRACE_CHANGED);
    detent_trace_note(m->trace.recorder, ${instance}, DETENT_TRACE_HOOK, number);
    m->trace.recorder->in_machine = false;
  }
  @else
  detent_trace_note(m->trace.recorder, ${instance}, DETENT_TRACE_HOOK, number);
  @end
}

@end
${exchanges}
${answers}
]=]

local DEFINITIONS = [=[
void $=record_to($_t *m, detent_recorder *recorder) {
  m->trace.recorder = recorder;
  if (recorder != NULL) {
    detent_recorder_begin(recorder, ${fingerprint});
    $.record_afresh(m, DETENT_TRACE_CALL_BEGIN, m->trace.has_run ? 0U : 1U);
    @if random
    if (m->random != 0U) {
      $_seed(m, m->random);
    }
    @end
    @if authority
    if (m->authority != 0U) {
      $_set_authority(m, m->authority);
    }
    @end
  }
}

void $=record_checkpoint($_t *m) {
  detent_recorder *const out = m->trace.recorder;
  if (detent_trace_takes_call(out, ${instance}) && out->depth == 0U) {
    const bool is_recorded = $.record_call(m, DETENT_TRACE_CALL_CHECKPOINT, 0U);
    detent_recorder_want_checkpoint(out);
    $.record_end(m, is_recorded, DETENT_IGNORED);
  }
}
]=]

---@param hash? integer
---@return string
local function literal(hash)
  return ("UINT32_C(0x%08X)"):format(hash)
end

---@param names Names
---@return string number of the instance in a recording
local function instance(names)
  local plan = names.plan
  return names:once("instance", plan, function()
    local is_hosted = plan.options.is_guest or plan.options.is_member
    for host in pairs(is_hosted and {} or names.registry.by_plan) do -- the main machine may be hosted too
      is_hosted = is_hosted
        or list.find(host.hosted, function(field)
          return field.hosted == plan
        end) ~= nil
    end
    return is_hosted and "m->trace.instance" or "0U"
  end)
end

---@param plan Plan
---@return boolean whether it, or a machine that it hosts or owns, uses a struct through a pointer
local function follows_pointers(plan)
  return plan.pointees[1] ~= nil
    or list.find(plans.inner_fields(plan), function(field)
      return follows_pointers(field.hosted)
    end) ~= nil
end

---@param writing RecordedValues
---@param event Trigger
---@return string?
local function arguments(writing, event)
  local names = writing.names
  local puts = listing.lines(event.params, function(param)
    return "  " .. writing:put(param.type, names:argument_path(event, param))
  end)
  return event.params[1] and ("if (event == %s) {\n%s\n}"):format(names:trigger(event), puts)
end

---A function that the step calls with a value.
---@param writing RecordedValues
---@param template string
---@param values table<string, any>
---@param type Type
---@param param string
---@return string
local function of_value(writing, template, values, type, param)
  local names, own = writing.names, { param = "", put = "" }
  if type.kind ~= "void" then
    own.param = ", " .. (type.kind == "ptr" and "const volatile void *" .. param or names:declaration(type, param))
    own.put = writing:put(type, param)
  end
  return names:fill(template, list.with(values, own))
end

---@param names Names
---@return string
local function support(names)
  local plan, uses = names.plan, names.plan.uses
  local values = { slots = plan.root.width, fingerprint = literal(plan.fingerprint), instance = instance(names) }
  values.pieces_fingerprint, values.has_rest = literal(plan.pieces_fingerprint), recorded_rest.has_any(plan)
  values.has_rows, values.has_fault = names.templates.trace_row ~= nil, names.templates.record_fault ~= nil
  values.is_inner, values.is_member = values.instance ~= "0U", plan.options.is_member or false
  values.is_in_whole, values.machine = values.is_inner or uses.hosts or uses.members, text.string(plan.name)
  values.reads_members, values.arguments_to =
    plan.reads_members or false, values.is_member and "m->trace.recorder" or "m"
  values.states = listing.lines({ "enter", "exit", "discard" }, function(what)
    local name = "trace_" .. what
    return names.templates[name]
      and names:fill(STATE, list.with(values, { name = names:private(name), kind = what:upper() })) .. "\n"
  end)
  values.has_data = plan.variables[1] ~= nil or uses.statuses
  values.minds_inner_hooks = values.has_fault and names.templates.record_own ~= nil
  values.callees_may_act = list.find(plan.functions, function(callee)
    return not callee.is_const
  end) ~= nil
  local writing = recorded_values.new(names)
  recorded_variables.add(writing, values)
  recorded_variables.add_params(writing, values)
  values.follows_pointers = follows_pointers(plan)
  values.counts_calls = plan.pointees[1] ~= nil and values.instance ~= "0U"
  values.arguments = listing.lines(plan.events, function(event)
    return arguments(writing, event)
  end)
  values.param, values.calls_out =
    uses.params and names:snippet(", $_args args") or "", names.templates.record_hook ~= nil
  values.answers = listing.lines(list.sorted_keys(names.templates), function(name)
    local proc = names.templates[name]
    local named = list.with(values, { name = (proc.recorded or proc.pointed_to) and names:private(name) })
    return proc.recorded and of_value(writing, ANSWER, named, proc.recorded, "answer")
      or proc.pointed_to and of_value(writing, POINTEE, named, proc.pointed_to, "value")
  end)
  values.instances = recorded_members.instances(names, values)
  values.put_output, values.rest = recorded_members.put_output(writing), recorded_rest.write(writing, values)
  values.state_variables, values.has_state_variables = recorded_states.write(writing), recorded_states.has_any(plan)
  values.exchanges = recorded_members.exchanges(writing, values)
  local filled = names:fill(SUPPORT, values)
  return table.concat(list.join(writing.functions, { filled }), "\n")
end

---@type Part
return {
  needs = "trace",

  declarations = [=[
/* Records all that the instance is told and does, for `detent trace`, until it is given NULL. The recorder must stay
   in place, and serve no other instance. */
void $_record_to($_t *m, detent_recorder *recorder);

/* Between calls, records a checkpoint, from which a reader who joins now learns all of the instance's state. */
void $_record_checkpoint($_t *m);
]=],

  support = support,

  definitions = function(names)
    return names:fill(DEFINITIONS, { fingerprint = literal(names.plan.fingerprint), instance = instance(names) })
  end,
}
