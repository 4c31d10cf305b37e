-- The part of the C driver that holds the table of params, which a script changes in place.

local listing = require("c.listing")
local tuning = require("c.tuning")

local params = {}

local TABLE = [=[
@tunables static ${type} driver_params;
@tunables
void driver_tune(uint64_t number) {
  const word value = driver_read();
  (void)number, (void)value;
  ${setters}
}
@if tunables

static void driver_put_params(void) {
  ${lines}
}
@end
]=]

---@param names Names
---@return string
function params.type(names)
  return tuning.keeper(names):public("params_t")
end

---@param names Names of the main machine
---@param values DriverValues
---@return string
function params.write(names, values)
  local plan = names.plan
  local function place_of(tunable)
    return "driver_params." .. tuning.path(names, plan.tuning.field_of[tunable])
  end
  return names:fill(TABLE, {
    type = plan.uses.tunables and params.type(names),
    setters = listing.lines(plan.tunables, function(tunable)
      return ("if (number == %d) { %s }"):format(
        tunable.index,
        values:get(names, tunable.type, place_of(tunable), "value")
      )
    end),
    lines = listing.lines(plan.tunables, function(tunable, place)
      return ('printf("param %x"); %s driver_end_line();'):format(place, values:put(tunable.type, place_of(tunable)))
    end),
  })
end

return params
