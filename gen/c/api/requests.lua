-- Requests: moves that wait for the end of a tick.

local types = require("base.types")

---@param text string
---@return fun(names: Names): string
local function with_capacity(text)
  return function(names)
    local capacity = names.plan.limits.requests
    return names:fill(text, { capacity = capacity, last = capacity - 1, count = names:type(types.counter(capacity)) })
  end
end

---@type Part
return {
  needs = "requests",

  members = with_capacity([=[
struct {
  struct {
    $_state_t state;
    detent_how how;
  } items[${capacity}];
  ${count} count;
} requests;
]=]),

  declarations = [=[
/* Asks for a move to a state at the end of the next tick. With no room for it, the machine faults. */
detent_outcome $_request($_t *m, detent_how how, $_state_t state);
]=],

  support = with_capacity([=[
static void $.add_request($_t *m, detent_how how, $_state_t state) {
  if (m->requests.count >= ${capacity}U) {
    $:halt(m, DETENT_FAULT_REQUESTS);
    return;
  }
  m->requests.items[m->requests.count].state = state;
  m->requests.items[m->requests.count].how = how;
  m->requests.count++;
}
]=]),

  definitions = with_capacity([=[
@trace static detent_outcome $.untraced_request($_t *m, detent_how how, $_state_t state) {
@!trace detent_outcome $_request($_t *m, detent_how how, $_state_t state) {
  if (how > DETENT_RANDOMIZE || state >= $^STATE_COUNT) {
    return DETENT_REFUSED;
  }
  if (!$.is_running(m)) {
    return DETENT_IGNORED;
  }
  $.add_request(m, how, state);
  return m->result == DETENT_FAULTED ? DETENT_FULL : DETENT_QUEUED;
}

/* Applies the requests that are waiting now; those made meanwhile wait for the next tick. */
static void $.apply_requests($_t *m) {
  for (unsigned due = m->requests.count; due > 0U && m->result == DETENT_RUNNING; due--) {
    const unsigned target = m->requests.items[0].state;
    const unsigned how = m->requests.items[0].how;
    m->requests.count--;
    for (unsigned i = 0; i < m->requests.count && i < ${last}U; i++) {
      m->requests.items[i] = m->requests.items[i + 1U];
    }
    const unsigned domain = $:active_domain(m, $:parent(target));
    $:leave(m, domain);
    if (m->result != DETENT_FAULTED) {
      $:enter(m, domain, target, how);
    }
    @defer m->moved = true;
    @always $.settle(m, true);
    @settles+!always $.settle(m);
  }
}
]=]),
}
