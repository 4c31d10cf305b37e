-- The tick, and how long a machine may sleep before the next.

local dispatch = require("c.dispatch")
local list = require("base.list")
local offering = require("c.offering")

local DECLARATIONS = [=[
/* Lets `dt` ${unit} pass, then runs timers, polled rows, work and requests. */
void $_tick($_t *m, uint32_t dt);

/* How many ${unit} may pass before a tick has anything to do, or DETENT_NEVER. */
uint32_t $_next_deadline(const $_t *m);
]=]

local TICK = [=[
@if delays
static void $.advance_delayed($_t *m, uint32_t dt) {
  for (unsigned i = 0; i < m->delayed.count; i++) {
    m->delayed.left[i] = detent_time_sub(m->delayed.left[i], dt);
  }
}

/* Events that keep coming due at once wait for the next tick, past the limit on steps. */
static void $.deliver_due_events($_t *m) {
  for (uint32_t budget = ${budget}U; budget > 0U; budget--) {
    if (m->result != DETENT_RUNNING || m->delayed.count == 0U || m->delayed.left[0] != 0U) {
      return;
    }
    const $_message message = m->delayed.items[0];
    $.drop_delayed(m, 0);
    @always $.settle(m, ${deliver} == DETENT_HANDLED);
    @!always ${deliver};
    @settles+!always $.settle(m);
  }
}

@end
@if closes
/* One scan of the rows of a tick. Answers whether it took a row with a target. */
static bool $.scan($_t *m) {
  const bool took = $.try_tick_rows(m) == DETENT_HANDLED;
  @always $.settle(m, took);
  @settles+!always $.settle(m);
  return took;
}

@end
@if stirs
/* The closing scan after the opening one has taken a row, for the regions that this left alone. */
static void $.scan_unstirred($_t *m) {
  @always $.settle(m, $:scan_except(m, $:on_tick, m->stirred) == DETENT_HANDLED);
  @!always (void)$:scan_except(m, $:on_tick, m->stirred);
  @settles+!always $.settle(m);
}

@end
static void $.run_tick($_t *m, uint32_t dt) {
  @!has_advance+!delays+!expiry (void)dt;
  @has_advance $.advance_states(m, dt);
  @delays $.advance_delayed(m, dt);
  @expiry ${expire}(m, dt);
  @delays $.deliver_due_events(m);
  @always $.settle(m, true);
  @queue+expiry+!always $.settle(m);
  @if always delays expiry+faults
  ${unless_running}
  @end
  @has_open $.open_states(m);
  @stirs detent_zero(m->stirred, sizeof m->stirred);
  @closes m->work_ended = false;
  @if tick_rows
  @closes bool took = $.scan(m);
  @!closes+always $.settle(m, $.try_tick_rows(m) == DETENT_HANDLED);
  @!closes+!always (void)$.try_tick_rows(m);
  @!closes+!always+settles $.settle(m);
  @if has_work requests
  ${unless_running}
  @end
  @end
  @if has_work
  $.work_states(m);
  @queue+always $.settle(m, false);
  @queue+!always $.settle(m);
  @end
  @if closes
  @result if (m->work_ended && m->result == DETENT_RUNNING${unless_took}) {
  @!result if (m->work_ended${unless_took}) {
    @if stirs
    if (took) {
      $.scan_unstirred(m);
    } else {
      took = $.scan(m);
    }
    @else
    took = $.scan(m);
    @end
  }
  @!has_complete (void)took;
  @end
  @if has_complete
  @if closes
  if (!took) {
    $.complete_states(m);
  }
  @else
  $.complete_states(m);
  @end
  @end
  @requests $.apply_requests(m);
}

@trace static void $.untraced_tick($_t *m, uint32_t dt) {
@!trace void $_tick($_t *m, uint32_t dt) {
  @if hooks
  if (m->busy) {
    $:halt(m, DETENT_FAULT_REENTRY);
  }
  @end
  @if is_idle
  @!hooks+!checks (void)m;
  (void)dt;
  @else
  @if direct+!result
  $.tick_state(m, dt);
  @else
  if ($.is_running(m)) {
    @hooks m->busy = true;
    @direct $.tick_state(m, dt);
    @!direct $.run_tick(m, dt);
    @hooks m->busy = false;
  }
  @end
  @end
  @checks $.check_invariants(m);
}

uint32_t $_next_deadline(const $_t *m) {
  @if !has_deadline+!delays+!requests
  (void)m;
  return DETENT_NEVER;
  @else
  if (!$.is_running(m)) {
    return DETENT_NEVER;
  }
  @if requests
  if (m->requests.count > 0U) {
    return 0;
  }
  @end
  @delays const uint32_t due = m->delayed.count > 0U ? m->delayed.left[0] : DETENT_NEVER;
  @delays+has_deadline return detent_time_min(due, $.states_deadline(m));
  @delays+!has_deadline return due;
  @!delays+has_deadline return $.states_deadline(m);
  @!delays+!has_deadline return DETENT_NEVER;
  @end
}
]=]

local UNLESS_RUNNING = [=[
@if result
if (m->result != DETENT_RUNNING) {
  return;
}
@end
]=]

---@param names Names
---@return string
local function definitions(names)
  local plan, uses = names.plan, names.plan.uses
  local values = list.with(dispatch.phases(plan), {
    deliver = offering.delivery(names),
    budget = plan.limits.steps + plan.limits.queue,
    expire = plan.expire and names:proc(plan.expire),
    unless_running = names:fill(UNLESS_RUNNING),
    unless_took = uses.stirs and "" or " && !took",
  })
  local has_steps = list.find({ "always", "tick_rows", "delays", "expiry", "requests" }, function(flag)
    return uses[flag]
  end)
  local runs_steps = (has_steps or values.has_advance or values.has_work) and not uses.direct
  values.is_idle = not (runs_steps or values.has_tick)
  return names:fill(TICK, values)
end

---@type Part
return {
  members = "@closes bool work_ended; /* in this tick */\n",

  declarations = function(names)
    return names:fill(DECLARATIONS, { unit = names.plan.clock == "ms" and "milliseconds" or "microseconds" })
  end,

  definitions = definitions,
}
