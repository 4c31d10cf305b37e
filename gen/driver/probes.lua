-- For the differential tests: each hook prints what its queries answer, in the words of script/probe.lua.

local list = require("base.list")
local listing = require("c.listing")

local PROBE = [=[
void driver_probe_${name}(const $_t *m) {
  printf("sees 0 state=%u is=", (unsigned)$_state(m));
  for (uint32_t state = 0; state < $^STATE_COUNT; state++) {
    putchar($_is(m, ($_state_t)state) ? '1' : '0');
  }
  @if can
  fputs(" can=", stdout);
  @if events
  for (uint32_t event = 0; event < $^EVENT_COUNT; event++) {
    putchar($_can(m, ($_event)event) ? '1' : '0');
  }
  @end
  @end
  fputs(" has=", stdout);
  @if statuses
  for (unsigned status = 0; status < $^STATUS_COUNT; status++) {
    putchar($_has(m, ($_status_t)status) ? '1' : '0');
  }
  @end
  printf(" deadline=%" PRIu32 " result=%u", $_next_deadline(m), (unsigned)$_result(m));
  ${variables}
  putchar('\n');
}
]=]

---@param unit Unit
---@param registry Registry
---@return string definitions of `driver_probe_NAME`
return function(unit, registry)
  return table.concat(list.map(unit.plans, function(plan)
    local names = registry.by_plan[plan]
    local variables = listing.lines(plan.variables, function(field)
      return field.type.kind == "int" and ("driver_put_bits((uint64_t)m->%s);"):format(names:path(field)) or nil
    end)
    return names:fill(PROBE, { name = plan.name, variables = variables })
  end))
end
