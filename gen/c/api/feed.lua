-- Sending a run of events. Where an event needs nothing but its cell, the instance is worked on as a local copy,
-- which can stay in registers; handlers are then inlined, and each ends in its own jump to the next.

local listing = require("c.listing")

local MOST_THREADED_CELLS, LARGEST_THREADED_TABLE = 600, 8192 -- each handler is compiled a second time

local FEED = [=[
@threads DETENT_FLATTEN
void $=feed($_t *m, const $_event *events, size_t count) {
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
      (void)${dispatch}(&copy, events[i]);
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
  local dispatch, plan = names.plan.dispatch, names.plan
  local cells = dispatch.is_bare and not dispatch.is_data and dispatch.cells.entries or {}
  local threads = cells[1] ~= nil
    and not plan.uses.const_hooks -- a hook may tell instances apart by their addresses
    and #cells <= MOST_THREADED_CELLS
    and #plan.states * #plan.events <= LARGEST_THREADED_TABLE
  local is_used = {}
  if threads then
    names:include("detent_threads.h")
  end
  return names:fill(FEED, {
    copies = dispatch.is_bare and dispatch.is_data or false,
    dispatch = dispatch.is_bare and names:proc(dispatch.procedure),
    threads = threads,
    targets = listing.lines(threads and cells or {}, function(cell)
      local state, event = cell.keys[2].symbol.subject, cell.keys[1].symbol.subject
      return ("[%s][%s] = &&%s,"):format(names:state(state), names:trigger(event), names:proc(cell.value.proc))
    end),
    labels = listing.lines(threads and cells or {}, function(cell)
      local proc = cell.value.proc
      is_used[proc] = (is_used[proc] or 0) + 1
      return is_used[proc] == 1 and ("DETENT_THREAD(%s, %s);"):format(names:proc(proc), names:public("EVENT_COUNT"))
        or nil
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
