-- The calls by which the driver ticks and sends. With --crowd its machine is one instance of a crowd, and with
-- DRIVER_BULK defined it goes through `tick_all` and `feed`, so that scripts test those paths too.
-- The other instances never start, and the machine takes another place each time.

local ROUTES = [=[
enum { driver_places = 77 };

static void driver_tick($_t *m, uint32_t dt) {
  static size_t place;
  place = (place + 13U) % driver_places;
#if defined(DRIVER_BULK)
  static $_t machines[driver_places];
  for (size_t i = 0; i < driver_places; i++) {
    $_init(&machines[i]);
  }
  machines[place] = *m;
  $_tick_all(machines, driver_places, dt);
  *m = machines[place];
#else
  @if crowd
  static void *storage;
  $_crowd_t crowd;
  storage = storage != NULL ? storage : driver_allocate($_crowd_size(driver_places));
  $_crowd_init(&crowd, storage, driver_places);
  $_crowd_put(&crowd, place, m);
  $_crowd_tick(&crowd, dt);
  $_crowd_get(&crowd, place, m);
  @else
  $_tick(m, dt);
  @end
#endif
}

static detent_outcome driver_send_plainly($_t *m, $_event event) {
@if is_silent
#if defined(DRIVER_BULK)
  $_t copy = *m;
  $_feed(m, &event, 1);
  m = &copy;
#endif
@end
  return $_send(m, event);
}
]=]

---@param unit Unit
---@param names Names of its main machine
---@return string
return function(unit, names)
  -- `feed` answers no outcome, so a copy is sent the event too, if that cannot be seen.
  local is_silent = #unit.plans == 1 and not unit.main.functions[1] and not unit.main.uses.trace
  return names:fill(ROUTES, { is_silent = is_silent })
end
