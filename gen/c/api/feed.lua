-- Sending a run of events. Where an event needs nothing but its cell, the instance is worked on as a local copy,
-- which can stay in registers; handlers are then inlined, and each ends in its own jump to the next.

local dispatch = require("c.dispatch")
local listing = require("c.listing")

local MOST_THREADED_CELLS = 600 -- each handler is compiled a second time

local FEED = [=[
@threads DETENT_FLATTEN
void $_feed($_t *m, const $_event *events, size_t count) {
@if threads
#if DETENT_THREADS
  DETENT_FILLED static const void *const targets[$^STATE_COUNT + 1][$^EVENT_COUNT] = {
    DETENT_FILL($^STATE_COUNT + 1, $^EVENT_COUNT, &&next)
    ${targets}
  };
  $_t copy = *m;
  size_t done = 0;
next:
  DETENT_JUMP_TO_NEXT($^EVENT_COUNT);
  ${labels}
finished:
  *m = copy;
#else
@end
  @if copies
  $_t copy = *m;
  for (size_t i = 0; i < count; i++) {
    if (events[i] < $^EVENT_COUNT) {
      (void)$.dispatch(&copy, events[i]);
    }
  }
  *m = copy;
  @else
  for (size_t i = 0; i < count; i++) {
    (void)$_send(m, events[i]);
  }
  @end
@threads #endif
}
]=]

---@param names Names
---@return string
local function definitions(names)
  local plan = names.plan
  local is_bare = plan.uses.events and dispatch.is_bare(plan)
  local cells = is_bare and not plan.uses.express and plan.fusion.cells or {}
  local threads = cells[1] ~= nil and #cells <= MOST_THREADED_CELLS and dispatch.is_filled(plan)
  local is_used = {}
  for _, cell in ipairs(threads and cells or {}) do
    is_used[cell.handler] = true
  end
  return names:fill(FEED, {
    copies = is_bare and plan.uses.express,
    threads = threads,
    targets = listing.lines(threads and cells or {}, function(cell)
      return ("[%s][%s] = &&%s,"):format(names:state(cell.leaf), names:trigger(cell.trigger), names:proc(cell.handler))
    end),
    labels = listing.lines(threads and plan.fusion.handlers or {}, function(handler)
      return is_used[handler] and ("DETENT_THREAD(%s, %s);"):format(names:proc(handler), names:public("EVENT_COUNT"))
    end),
  })
end

---@type Part
return {
  declarations = [=[
/* The same as sending each event in turn. */
void $_feed($_t *m, const $_event *events, size_t count);
]=],
  definitions = definitions,
}
