-- With --trace: recording. Each public call that can change the machine is wrapped, and the instance keeps a copy of
-- what was last recorded, by which it notices the variables that the user's C has written.

local list = require("base.list")
local listing = require("c.listing")
local recorded = require("c.recorded")
local types = require("base.types")

local MEMBERS = [=[
@if has_vars
struct {
  ${vars}
} recorded_vars;
@end
@statuses ${mask} recorded_statuses;
$_state_t recorded_active[${slots}];
]=]

local VARIABLE = [=[
if (${differs} || kind == (unsigned)DETENT_TRACE_VALUE) {
  m->recorded_vars.${member} = m->vars.${member};
  detent_put_kind(m->trace.recorder, m->trace.instance, kind);
  detent_put_u32(m->trace.recorder, ${number}U);
  ${put}
  detent_put_done(m->trace.recorder);
}
]=]

local ANSWER = [=[
static void ${name}($_t *m${param}) {
  if (m->trace.recorder != NULL) {
    @has_data $.record_data(m, DETENT_TRACE_WRITTEN);
    m->trace.recorder->in_machine = m->trace.recorder->depth > 0U;
    detent_put_kind(m->trace.recorder, m->trace.instance, DETENT_TRACE_ANSWER);
    ${put}
    detent_put_done(m->trace.recorder);
  }
}
]=]

local SUPPORT = [=[
@if has_data
/* Records the variables and statuses that have changed, or for DETENT_TRACE_VALUE all of them. */
static void $.record_data($_t *m, unsigned kind) {
  ${variables}
  @if statuses
  if (m->statuses != m->recorded_statuses || kind == (unsigned)DETENT_TRACE_VALUE) {
    m->recorded_statuses = m->statuses;
    detent_put_kind(m->trace.recorder, m->trace.instance, DETENT_TRACE_STATUSES);
    detent_put_u64(m->trace.recorder, m->statuses);
    detent_put_done(m->trace.recorder);
  }
  @end
}

@end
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
  @else
  const bool has_moved = m->recorded_active[0] != m->active[0];
  m->recorded_active[0] = $_state(m);
  @end
  if (is_due) {
    detent_put_checkpoint(out, ${fingerprint});
    @has_data $.record_data(m, DETENT_TRACE_VALUE);
  }
  if (is_due || has_moved) {
    detent_put_kind(out, 0U, DETENT_TRACE_ACTIVE);
    @if parallel
    for (unsigned slot = 0; slot < ${slots}U; slot++) {
      if ($_is(m, m->recorded_active[slot])) {
        detent_put_u32(out, m->recorded_active[slot]);
      }
    }
    @else
    if (m->recorded_active[0] != $^NO_STATE) {
      detent_put_u32(out, m->recorded_active[0]);
    }
    @end
    detent_put_done(out);
  }
  if (is_due) {
    detent_put_checkpoint_done(out);
  }
}

/* Starts the record of a call, and answers true, if it comes from the user's C. */
static bool $.open_call($_t *m, unsigned kind, uint32_t number) {
  if (kind != (unsigned)DETENT_TRACE_CALL_SEED && kind != (unsigned)DETENT_TRACE_CALL_AUTHORITY) {
    m->trace.has_run = true;
  }
  if (!detent_trace_takes_call(&m->trace)) {
    return false;
  }
  @has_data $.record_data(m, DETENT_TRACE_WRITTEN);
  detent_trace_call(&m->trace, kind, number);
  return true;
}

static bool $.record_call($_t *m, unsigned kind, uint32_t number) {
  const bool is_recorded = $.open_call(m, kind, number);
  if (is_recorded) {
    detent_put_done(m->trace.recorder);
  }
  return is_recorded;
}

static void $.record_end($_t *m, bool is_recorded, detent_outcome outcome) {
  if (m->trace.recorder != NULL) {
    @has_data $.record_data(m, DETENT_TRACE_CHANGED);
    if (is_recorded) {
      if (m->trace.recorder->depth == 1U) {
        $.record_state(m);
      }
      detent_trace_return(&m->trace, outcome, $_result(m));
    }
  }
}

/* Records a call after which the instance may be in any state, and a checkpoint that tells which. */
static void $.record_afresh($_t *m, unsigned kind, uint32_t number) {
  if (detent_trace_takes_call(&m->trace)) {
    detent_trace_call(&m->trace, kind, number);
    detent_put_done(m->trace.recorder);
    m->trace.recorder->checkpoint_after = 0;
    $.record_state(m);
    detent_trace_return(&m->trace, DETENT_IGNORED, $_result(m));
  }
}

@if params
static void $.record_arguments($_t *m, const $_message *message) {
  ${arguments}
}

@end
/* Records an event that comes from inside, or from the machine's host. */
@messages static void $.record_event($_t *m, const $_message *message) {
@!messages static void $.record_event($_t *m, $_event event) {
  if (m->trace.recorder != NULL) {
    @has_data $.record_data(m, DETENT_TRACE_CHANGED);
    detent_put_kind(m->trace.recorder, m->trace.instance, DETENT_TRACE_EVENT);
    @messages detent_put_u32(m->trace.recorder, message->event);
    @!messages detent_put_u32(m->trace.recorder, event);
    @params $.record_arguments(m, message);
    detent_put_done(m->trace.recorder);
  }
}

static void $.record_hook($_t *m, uint32_t number) {
  if (m->trace.recorder != NULL) {
    @has_data $.record_data(m, DETENT_TRACE_CHANGED);
    detent_trace_note(&m->trace, DETENT_TRACE_HOOK, number);
    m->trace.recorder->in_machine = false;
  }
}

${answers}
]=]

local WRAPPER = [=[
${type} ${public}($_t *m${params}) {
  const bool is_recorded = $.record_call(m, DETENT_TRACE_CALL_${kind}, ${number});
  @if answers
  const detent_outcome outcome = ${inner}(m${args});
  $.record_end(m, is_recorded, outcome);
  return outcome;
  @else
  ${inner}(m${args});
  $.record_end(m, is_recorded, DETENT_IGNORED);
  @end
}
]=]

local DEFINITIONS = [=[
${wrappers}

void $_record_to($_t *m, detent_recorder *recorder) {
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
]=]

-- Another part defines each of these as `untraced_NAME`, or as `inner`. A send is recorded in c.api.events.
local CALLS = {
  { name = "start" },
  { name = "stop" },
  { name = "tick", params = "uint32_t dt" },
  { name = "input", needs = "inputs", params = "$_input_t input", answers = true },
  {
    name = "request",
    needs = "requests",
    params = "detent_how how, $_state_t state",
    number = "((uint32_t)state << 8U) | how",
    answers = true,
  },
  { name = "apply", needs = "statuses", params = "$_status_t status" },
  { name = "clear", needs = "statuses", params = "$_status_t status" },
  { name = "seed", needs = "random", params = "uint32_t seed" },
  { name = "set_authority", needs = "authority", params = "$_authority_t authority", kind = "authority" },
  { name = "fault", needs = "faults", params = "int32_t code", number = "(uint32_t)code", inner = "$:halt" },
}

---@param names Names
---@return string
local function fingerprint(names)
  return ("UINT32_C(0x%08X)"):format(names.plan.fingerprint)
end

---@param names Names
---@return string
local function wrappers(names)
  return listing.lines(CALLS, function(call)
    if call.needs and not names.plan.uses[call.needs] then
      return nil
    end
    local params = call.params and ", " .. names:snippet(call.params) or ""
    local args = params:gsub(", [%w_]+ ", ", ")
    return names:fill(WRAPPER, {
      type = call.answers and "detent_outcome" or "void",
      answers = call.answers or false,
      public = names:public(call.name),
      inner = names:snippet(call.inner or ("$.untraced_" .. call.name)),
      kind = (call.kind or call.name):upper(),
      number = call.number or call.params and args:sub(3) or "0U",
      params = params,
      args = args,
    })
  end)
end

---@param names Names
---@param field Field
---@param index integer
---@return string
local function variable(names, field, index)
  local member, type = names:member(field, "vars"), field.type
  -- By their bits, a NaN equals itself and the two zeros differ.
  local form = type.kind == "float" and ("detent_%s_bits(%%s)"):format(type.name) or "%s"
  local differs = form:format("m->vars." .. member) .. " != " .. form:format("m->recorded_vars." .. member)
  local values =
    { member = member, differs = differs, number = index - 1, put = recorded.put(type, "m->vars." .. member) }
  return names:snippet(VARIABLE, values)
end

---@param names Names
---@param event Trigger
---@return string?
local function arguments(names, event)
  local puts = listing.lines(event.params, function(param)
    return "  " .. recorded.put(param.type, "message->" .. names:argument_path(event, param))
  end)
  return event.params[1] and ("if (message->event == %s) {\n%s\n}"):format(names:trigger(event), puts)
end

---@param names Names
---@return string
local function support(names)
  local plan, uses, is_written = names.plan, names.plan.uses, {}
  local values = { slots = plan.root.width, fingerprint = fingerprint(names) }
  values.has_data = plan.variables[1] ~= nil or uses.statuses
  values.variables = listing.lines(plan.variables, function(field, index)
    return variable(names, field, index)
  end)
  values.arguments = listing.lines(plan.events, function(event)
    return arguments(names, event)
  end)
  values.answers = listing.lines(plan.functions, function(callee)
    local type, name = callee.type, recorded.answerer(names, callee.type)
    local param = type.kind == "ptr" and "const volatile void *answer" or names:declaration(type, "answer")
    local own = type.kind == "void" and { param = "", put = "" }
      or { param = ", " .. param, put = recorded.put(type, "answer") }
    local is_new = not is_written[name]
    is_written[name] = true
    return is_new and names:fill(ANSWER, list.with(own, { name = name, has_data = values.has_data })) or nil
  end)
  return names:fill(SUPPORT, values)
end

---@type Part
return {
  needs = "trace",

  members = function(names)
    local plan = names.plan
    return names:fill(MEMBERS, {
      has_vars = plan.variables[1] ~= nil,
      vars = listing.lines(plan.variables, function(field)
        return names:declaration(field.type, names:member(field, "vars")) .. ";"
      end),
      mask = names:type(types.mask(#plan.statuses)),
      slots = plan.root.width,
    })
  end,

  declarations = [=[
/* Records all that the instance is told and does, for `detent trace`, until it is given NULL. A recording can be
   replayed if this comes before the start. The recorder must stay in place, and serve no other instance. */
void $_record_to($_t *m, detent_recorder *recorder);
]=],

  support = support,

  definitions = function(names)
    return names:fill(DEFINITIONS, { wrappers = wrappers(names), fingerprint = fingerprint(names) })
  end,
}
