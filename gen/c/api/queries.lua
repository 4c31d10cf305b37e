-- Asking a machine about its states.

local dispatch = require("c.dispatch")
local list = require("base.list")
local listing = require("c.listing")
local text = require("c.text")

local DEFINITIONS = [=[
bool $_is(const $_t *m, $_state_t state) {
  @is_flat return state < $^STATE_COUNT && m->active[0] == state;
  @!is_flat return state < $^STATE_COUNT && $:is_active(m, state);
}

$_state_t $_state(const $_t *m) {
  @express return ($_state_t)m->active[0];
  @!express return m->active[0];
}

static const char *const DETENT_ROM $.state_names[] = {
  ${state_names}
};

const char *$_state_name($_state_t state) {
  return state < $^STATE_COUNT ? DETENT_READ($.state_names[state]) : "";
}

static const char *const DETENT_ROM $.event_names[] = {
  ${event_names}
};

const char *$_event_name($_event event) {
  @events return event < $^EVENT_COUNT ? DETENT_READ($.event_names[event]) : "";
  @!events (void)event;
  @!events return "";
}

@if has_takers
typedef struct {
  $_state_t state;
  $_event event; /* $^EVENT_COUNT for `on *` */
} $.taker;

static const DETENT_ROM $.taker $.takers[] = {
  ${takers}
};

static bool $.has_row(const $_t *m, $_event event) {
  for (size_t i = 0; i < sizeof $.takers / sizeof $.takers[0]; i++) {
    const $_event taken = DETENT_READ($.takers[i].event);
    const $_state_t state = DETENT_READ($.takers[i].state);
    if ((taken == event || taken == $^EVENT_COUNT) && (state == $^NO_STATE || $_is(m, state))) {
      return true;
    }
  }
  return false;
}

@end
bool $_can(const $_t *m, $_event event) {
  @if can_answer
  @blocks if (event >= $^EVENT_COUNT || !$.is_running(m) || $.is_blocked(m, event)) {
  @!blocks if (event >= $^EVENT_COUNT || !$.is_running(m)) {
    return false;
  }
  return ${answer};
  @else
  (void)m;
  (void)event;
  return false;
  @end
}
]=]

---Which states have a row for which events.
---@param names Names
---@return string[]
local function takers(names)
  local plan, lines, seen = names.plan, {}, {}
  for _, rule in ipairs(plan.rules) do
    for _, trigger in ipairs(rule.kind ~= "defer" and rule.triggers or {}) do
      local event = trigger.kind == "event" and names:trigger(trigger)
        or trigger == plan.wildcard and names:public("EVENT_COUNT")
      local line = event and ("{%s, %s},"):format(names:state(rule.owner), event)
      if line and not seen[line] then
        lines[#lines + 1], seen[line] = line, true
      end
    end
  end
  return lines
end

---@param names Names
---@return string
local function definitions(names)
  local plan, uses = names.plan, names.plan.uses
  -- A fused table answers by itself, unless it has cells for `defer` or has dropped a row that can never fire.
  -- It knows only leaves, and a hook may ask in the middle of a move.
  local table_knows = plan.fusion
    and plan.fusion.cells[1]
    and not (uses.defer or uses.hooks or plan.fusion.has_dropped_cells)
  local lines = (table_knows or not uses.events) and {} or takers(names)
  local answers = list.join(
    table_knows and uses.events and { dispatch.has_cell(names) },
    lines[1] and { names:private("has_row") .. "(m, event)" },
    uses.guests and { names:private("guest_can") .. "(m, event)" }
  )
  return names:fill(DEFINITIONS, {
    is_flat = not (uses.nested or uses.parallel),
    state_names = listing.lines(plan.states, function(node)
      return ("[%s] = %s,"):format(names:state(node), text.string(node.name))
    end),
    event_names = listing.lines(plan.events, function(event)
      return ("[%s] = %s,"):format(names:trigger(event), text.string(event.name))
    end),
    has_takers = lines[1] ~= nil,
    takers = table.concat(lines, "\n"),
    can_answer = answers[1] ~= nil,
    answer = table.concat(answers, " || "),
  })
end

---@type Part
return {
  declarations = [=[
/* True for an active leaf and its ancestors. */
bool $_is(const $_t *m, $_state_t state);

/* The first active leaf; $^NO_STATE before the start. */
$_state_t $_state(const $_t *m);

/* The names in the spec; "" for a number out of range. */
const char *$_state_name($_state_t state);
const char *$_event_name($_event event);

/* Whether the event is not blocked and an active state has a row for it. No condition is evaluated. */
bool $_can(const $_t *m, $_event event);
]=],
  definitions = definitions,
}
