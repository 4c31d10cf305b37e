-- The calls by which the driver ticks and sends. With --crowd its machine is one instance of a crowd, and with
-- DRIVER_BULK defined it goes through `tick_all` and `feed`, so that scripts test those paths too; hooks then
-- also call `drain` and `load`.
-- The other instances never start, and the machine takes another place each time.

local list = require("base.list")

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
  driver_outermost = &machines[place];
  $_tick_all(machines, driver_places, dt);
  *m = machines[place];
#else
  @if crowd
  static void *storage;
  $_crowd_t crowd;
  storage = storage != NULL ? storage : driver_allocate($_crowd_size(driver_places));
  $_crowd_init(&crowd, storage, driver_places);
  $_crowd_put(&crowd, place, m);
  @if hosts members
  driver_outermost = &crowd.rest[place];
  @end
  $_crowd_tick(&crowd, dt);
  $_crowd_get(&crowd, place, m);
  @else
  $_tick(m, dt);
  @end
#endif
  driver_outermost = m;
}
]=]

local CALLS = [=[
@if reentrant
#if defined(DRIVER_BULK)
/* `save` answers 0 to a hook. */
static bool driver_is_busy_${name}($_t *m) {
  static unsigned char saved[$^SNAPSHOT_SIZE];
  return $_save(m, saved, sizeof saved) == 0;
}
#endif

@end
static detent_outcome driver_send_${name}($_t *m, $_event event) {
#if defined(DRIVER_BULK)
  @if is_silent
  $_t copy = *m;
  $_feed(m, &event, 1);
  m = &copy;
  @end
  @if reentrant
  if (driver_is_busy_${name}(m) && $_result(m) == DETENT_RUNNING) {
    @if posts
    $_mailbox_t box = {0};
    if ($_post(&box, event) && $_drain(m, &box) == 1) {
      return DETENT_QUEUED;
    }
    @end
    $_feed(m, &event, 1);
    return $_result(m) == DETENT_RUNNING ? DETENT_QUEUED : DETENT_FULL;
  }
  @end
#endif
  return $_send(m, event);
}

static void driver_tick_${name}($_t *m, uint32_t dt) {
#if defined(DRIVER_BULK)
  $_tick_all(m, 1, dt);
#else
  $_tick(m, dt);
#endif
}

static void driver_start_${name}($_t *m) {
@if reentrant
#if defined(DRIVER_BULK)
  if (driver_is_busy_${name}(m) && !$_load(m, "", 0)) {
    return;
  }
#endif
@end
  $_start(m);
}
]=]

---@param unit Unit
---@param registry Registry
---@return string
return function(unit, registry)
  -- `feed` answers no outcome, so a copy is sent the event too, if that cannot be seen.
  local main = unit.main
  local has_pointer = list.find(main.variables, function(field)
    return field.type.target
  end)
  local is_silent = #unit.plans == 1 and not (main.functions[1] or main.uses.trace or has_pointer)
  local calls = list.map(unit.plans, function(plan)
    return registry.by_plan[plan]:fill(CALLS, { name = plan.name, is_silent = is_silent })
  end)
  return registry.by_plan[unit.main]:fill(ROUTES) .. "\n" .. table.concat(calls, "\n")
end
