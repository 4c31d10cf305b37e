-- Sending events, and running to completion.

local dispatch = require("c.dispatch")
local listing = require("c.listing")
local offering = require("c.offering")
local payloads = require("c.payloads")

local DECLARATIONS = [=[
/* Runs an event to completion. An event with parameters gets zeros, unless it is sent by its own call. */
detent_outcome $_send($_t *m, $_event event);
${typed_sends}
]=]

local OFFER = [=[
@if blocks guests
static detent_outcome $.offer($_t *m, unsigned event) {
  @if blocks
  if ($.is_blocked(m, event)) {
    return DETENT_BLOCKED;
  }
  @end
  @if guests
  const detent_outcome kept = $.offer_to_guests(m, event);
  @faults if (kept != DETENT_IGNORED || m->result == DETENT_FAULTED) {
  @!faults if (kept != DETENT_IGNORED) {
    return kept;
  }
  @end
  return $.dispatch(m, event);
}

@end
@if args
static detent_outcome $.offer_message($_t *m, $_message message) {
  m->args = message.args;
  return ${offer}(m, message.event);
}

@end
@if messages+trace
static detent_outcome $.offer_recorded($_t *m, $_message message) {
  @if completions
  if (message.event >= $^EVENT_COUNT) {
    return ${offer_it};
  }
  @end
  $.record_event(m, &message);
  const detent_outcome outcome = ${offer_it};
  @guests detent_trace_note(&m->trace, DETENT_TRACE_OUTCOME, outcome == $.deferred_inside ? DETENT_DEFERRED : outcome);
  @!guests detent_trace_note(&m->trace, DETENT_TRACE_OUTCOME, outcome);
  return outcome;
}

@end
@if delivers
/* Offers an event that comes from inside, for which having no room is a fault. */
@always static detent_outcome $.deliver($_t *m, $_message message) {
@!always static void $.deliver($_t *m, $_message message) {
  const detent_outcome outcome = ${offer_waiting};
  @defer if (outcome == DETENT_FULL || (outcome == DETENT_DEFERRED && !$.keep_for_later(m, message))) {
  @!defer if (outcome == DETENT_FULL) {
    $:halt(m, DETENT_FAULT_QUEUE);
  }
  @always return outcome;
}

@end
]=]

local SETTLE = [=[
@if always
static void $.follow_always_rows($_t *m) {
  for (uint32_t steps = 1; m->result == DETENT_RUNNING && $.try_always(m) == DETENT_HANDLED; steps++) {
    if (steps > ${steps}U && m->result == DETENT_RUNNING) {
      $:halt(m, DETENT_FAULT_STEPS);
    }
  }
}

@end
@if always
/* Runs to completion. `always` rows are tried only after a row has fired. */
static void $.settle($_t *m, bool has_fired) {
@end
@if settles+!always
/* Runs to completion, by offering the events that wait. */
static void $.settle($_t *m) {
@end
  @queue uint32_t budget = ${budget}U;
  @defer uint32_t recalled = UINT32_MAX;
  @if always+!queue+!defer
  if (has_fired) {
    $.follow_always_rows(m);
  }
  @end
  @if queue+!always+!defer
  while (m->result == DETENT_RUNNING && m->queue.count > 0U) {
    ${offer_raised}
  }
  @end
  @if defer always+queue
  for (;;) {
    @if always
    if (has_fired) {
      $.follow_always_rows(m);
    }
    @end
    @if defer
    if (m->moved) {
      m->moved = false;
      recalled = 0;
    }
    @end
    @if result
    if (m->result != DETENT_RUNNING) {
      return;
    }
    @end
    @if queue
    if (m->queue.count > 0U) {
      ${offer_raised}
    @end
    @if defer
    @queue } else if (recalled < m->deferred.count) {
    @!queue if (recalled < m->deferred.count) {
      const $_message message = m->deferred.items[recalled];
      const detent_outcome outcome = ${offer_waiting};
      if (outcome == DETENT_DEFERRED || outcome == DETENT_FULL) {
        recalled++;
      } else {
        $.drop_deferred(m, (unsigned)recalled);
      }
      @always has_fired = outcome == DETENT_HANDLED;
    @end
    } else {
      return;
    }
  }
  @end
@settles }

]=]

local OFFER_RAISED = [=[
if (budget == 0U) {
  $:halt(m, DETENT_FAULT_STEPS);
  return;
}
budget--;
const $_message message = $.take_raised(m);
@always has_fired = ${deliver} == DETENT_HANDLED;
@!always ${deliver};
]=]

local SEND = [=[
@if messages
static detent_outcome ${run}($_t *m, $_message message) {
@else
static detent_outcome ${run}($_t *m, $_event event) {
@end
  @if checks_running
  if (DETENT_SELDOM(!$.is_running(m))) {
    return DETENT_IGNORED;
  }
  @end
  @if hooks
  if (DETENT_SELDOM(m->busy)) {
    $.raise(m, message);
    return m->result == DETENT_FAULTED ? DETENT_FULL : DETENT_QUEUED;
  }
  m->busy = true;
  @end
  @if !settles+!guests
  return ${offer_it};
  @else
  @defer detent_outcome outcome = ${offer_it};
  @!defer const detent_outcome outcome = ${offer_it};
  @if defer
  if (outcome == DETENT_DEFERRED && !$.keep_for_later(m, message)) {
    outcome = DETENT_FULL;
  }
  @end
  @always $.settle(m, outcome == DETENT_HANDLED);
  @defer+!always $.settle(m);
  @if queue+!always+!defer
  if (DETENT_SELDOM(m->queue.count > 0U)) {
    $.settle(m);
  }
  @end
  @hooks m->busy = false;
  @guests return outcome == $.deferred_inside ? DETENT_DEFERRED : outcome;
  @!guests return outcome;
  @end
}

@if checks
@messages static detent_outcome ${submit}($_t *m, $_message message) {
@!messages static detent_outcome ${submit}($_t *m, $_event event) {
  @messages const detent_outcome outcome = ${run}(m, message);
  @!messages const detent_outcome outcome = ${run}(m, event);
  $.check_invariants(m);
  return outcome;
}

@end
@if trace
@messages static detent_outcome $.submit($_t *m, $_message message) {
@!messages static detent_outcome $.submit($_t *m, $_event event) {
  @messages const bool is_recorded = $.open_call(m, DETENT_TRACE_CALL_SEND, message.event);
  @!messages const bool is_recorded = $.open_call(m, DETENT_TRACE_CALL_SEND, event);
  if (is_recorded) {
    @params $.record_arguments(m, &message);
    detent_put_done(m->trace.recorder);
  } else {
    @messages $.record_event(m, &message);
    @!messages $.record_event(m, event);
  }
  @messages const detent_outcome outcome = ${submit}(m, message);
  @!messages const detent_outcome outcome = ${submit}(m, event);
  $.record_end(m, is_recorded, outcome);
  if (!is_recorded) {
    detent_trace_note(&m->trace, DETENT_TRACE_OUTCOME, outcome);
  }
  return outcome;
}

@end
@fused DETENT_HANDLER detent_outcome $_send($_t *m, $_event event) {
@!fused detent_outcome $_send($_t *m, $_event event) {
  @if events
  if (event >= $^EVENT_COUNT) {
    return DETENT_REFUSED;
  }
  @if params
  $_message message;
  detent_zero(&message, sizeof message);
  message.event = event;
  return $.submit(m, message);
  @else
  @messages return $.submit(m, ($_message){event});
  @!messages+!is_bare return $.submit(m, event);
  @is_bare return $.dispatch(m, event);
  @end
  @else
  (void)m;
  (void)event;
  return DETENT_REFUSED;
  @end
}

${typed_sends}
]=]

local TYPED_SEND = [=[
${head} {
  return $.submit(m, ${message});
}
]=]

---@param names Names
---@param event Trigger
---@return string
local function typed_head(names, event)
  return "detent_outcome " .. payloads.head(names, "send", event, "$_t *m")
end

---@param names Names
---@return string
local function definitions(names)
  local plan, uses = names.plan, names.plan.uses
  local values = { steps = plan.limits.steps, budget = plan.limits.steps + plan.limits.queue }
  values.checks_running = uses.result or uses.blocks or uses.guests or not uses.fused
  values.is_bare = dispatch.is_bare(plan)
  values.offer, values.offer_it = offering.first_stop(names), offering.call(names)
  values.offer_waiting, values.deliver = offering.of_waiting(names), offering.delivery(names)
  values.delivers = offering.may_lack_room(plan) and (uses.queue or uses.delays)
  values.offer_raised = uses.queue and names:fill(OFFER_RAISED, values)
  values.submit = names:private(uses.trace and "untraced_submit" or "submit")
  values.run = uses.checks and names:private("unchecked_submit") or values.submit
  values.typed_sends = listing.lines(payloads.events(plan), function(event)
    local message = payloads.message(names, event, payloads.arguments(names, event))
    return names:fill(TYPED_SEND, { head = typed_head(names, event), message = message })
  end)
  return names:fill(OFFER .. SETTLE .. SEND, values)
end

---@type Part
return {
  declarations = function(names)
    local typed_sends = listing.lines(payloads.events(names.plan), function(event)
      return typed_head(names, event) .. ";"
    end)
    return names:fill(DECLARATIONS, { typed_sends = typed_sends })
  end,
  definitions = definitions,
}
