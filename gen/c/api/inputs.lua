-- Raw inputs, and the maps that turn them into events.

local listing = require("c.listing")

local DEFINITIONS = [=[
@if has_maps
typedef struct {
  $_input_t input;
  $_state_t state;
  $_event event;
} $.map;

/* Inner states come first. */
static const DETENT_ROM $.map $.maps[] = {
  ${maps}
};

@end
@trace static detent_outcome $.untraced_input($_t *m, $_input_t input) {
@!trace detent_outcome $_input($_t *m, $_input_t input) {
  @if has_maps
  for (size_t i = 0; i < sizeof $.maps / sizeof $.maps[0]; i++) {
    const $_state_t state = DETENT_READ($.maps[i].state);
    if (DETENT_READ($.maps[i].input) == input && (state == $^NO_STATE || $_is(m, state))) {
      return $_send(m, DETENT_READ($.maps[i].event));
    }
  }
  @else
  (void)m;
  @end
  @checks $.check_invariants(m);
  return input < $^INPUT_COUNT ? DETENT_IGNORED : DETENT_REFUSED;
}
]=]

---@type Part
return {
  needs = "inputs",

  declarations = [=[
/* Sends the event that the innermost active `map` gives the input. */
detent_outcome $_input($_t *m, $_input_t input);
]=],

  definitions = function(names)
    local maps = listing.lines(names.plan.maps, function(map)
      local input = names:declared("IN_%s", "input", map.input, true)
      return ("{%s, %s, %s},"):format(input, names:state(map.state), names:trigger(map.event))
    end)
    return names:fill(DEFINITIONS, { maps = maps, has_maps = maps ~= "" })
  end,
}
