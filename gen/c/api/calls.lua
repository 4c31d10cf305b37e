-- What the header says of the calls that are part of the step, and the constants that only the source numbers.

local data = require("c.data")
local list = require("base.list")
local listing = require("c.listing")
local payloads = require("c.payloads")

-- The calls of every machine, each with what it does.
local CORE = {
  { "void $_init($_t *m);", "sets the defaults; runs no action" },
  { "void $_start($_t *m);", "enters the first states, unless it is running" },
  { "void $_stop($_t *m);", "leaves every state, unless it has faulted" },
  { "detent_outcome $_send($_t *m, $_event event);", "runs to completion; any parameters are zero" },
  { "void $_tick($_t *m, uint32_t dt);", "lets `dt` ${unit} pass" },
  { "uint32_t $_next_deadline(const $_t *m);", "the time until a tick is due, or DETENT_NEVER" },
  { "bool $_is(const $_t *m, $_state_t state);", "true for an active leaf and its ancestors" },
  { "$_state_t $_state(const $_t *m);", "the first active leaf, or $^NO_STATE" },
  { "detent_result $_result(const $_t *m);", "DETENT_RUNNING until it ends or faults" },
}

local DECLARATIONS = [=[
${core}
@if typed_sends

/* Each sends an event with its arguments. */
${typed_sends}
@end
@if inputs

/* Sends the event that the innermost active `map` gives the input. */
detent_outcome $_input($_t *m, $_input_t input);
@end
@if requests

/* Asks for a move to a state at the end of the next tick. With no room for it, the machine faults. */
detent_outcome $_request($_t *m, detent_how how, $_state_t state);
@end
@if names

/* The names in the spec; "" for a number out of range. */
const char *$_state_name($_state_t state);
const char *$_event_name($_event event);
@end
@if can

/* Whether the event is not blocked and an active state has a row for it. No condition is evaluated. */
bool $_can(const $_t *m, $_event event);
@end
@if faults

/* Stops the machine as faulted, as a hook may. The code is the caller's own, from 0 up. */
void $_fault($_t *m, int32_t code);

/* Why the machine faulted: a DETENT_FAULT_ constant, or the code given to $_fault. */
int32_t $_fault_code(const $_t *m);
@end
@if invariants

/* After DETENT_FAULT_INVARIANT: the invariant as the spec writes it. Otherwise "". */
const char *$_broken_invariant(const $_t *m);
@end
@if statuses

/* Applying a status that is active renews it. */
void $_apply($_t *m, $_status_t status);
void $_clear($_t *m, $_status_t status);
bool $_has(const $_t *m, $_status_t status);
@end
@if authority

/* Rows that read a variable which this authority may not read are passed over. */
void $_set_authority($_t *m, $_authority_t authority);
@end
@if random

/* Equal seeds give equal choices on every platform. The seed is 0 until this is called. */
void $_seed($_t *m, uint32_t seed);
@end
]=]

---@param names Names
---@return string
local function core(names)
  local width, unit = 0, names.plan.clock == "ms" and "milliseconds" or "microseconds"
  local heads = list.map(CORE, function(call)
    local head = names:snippet(call[1])
    width = math.max(width, #head)
    return head
  end)
  return listing.lines(heads, function(head, index)
    return ("%s%s /* %s */"):format(head, (" "):rep(width - #head), names:snippet(CORE[index][2], { unit = unit }))
  end)
end

---@param names Names
---@param comment string
---@param items any[]
---@param name_of fun(names: Names, item: any): string
---@param first? string
---@return string?
local function numbers(names, comment, items, name_of, first)
  local lines = listing.lines(items, function(item, index)
    return name_of(names, item) .. (index == 1 and first and " = " .. names:snippet(first) or "") .. ","
  end)
  return items[1] and names:fill("/* ${comment} */\nenum {\n  ${lines}\n};\n", { comment = comment, lines = lines })
end

---@type Part
return {
  types = function(names)
    local types, uses = names.plan.types, names.plan.uses
    local records = list.join(
      { types.args and data.record(names, types.args) },
      uses.messages and { data.record(names, types.message) }
    )
    return table.concat(records, "\n\n")
  end,

  declarations = function(names)
    local typed_sends = listing.lines(payloads.events(names.plan), function(event)
      return ("detent_outcome %s;"):format(payloads.head(names, "send", event, "$_t *m"))
    end)
    return names:fill(DECLARATIONS, { core = core(names), typed_sends = typed_sends ~= "" and typed_sends })
  end,

  support = function(names)
    local plan = names.plan
    -- Only tables refer to a history by its number, and they have been printed by now.
    local histories = list.find(plan.histories, function(history)
      return (names.cache.private or {})[history]
    end) and plan.histories or {}
    local triggers = list.join(plan.completions, plan.dispatch.own_triggers)
    return table.concat(
      list.join(
        { numbers(names, "Triggers that only the machine itself makes.", triggers, names.trigger, "$^EVENT_COUNT") },
        { numbers(names, "Histories are numbered on from the states.", histories, names.state, "$^NO_STATE + 1") },
        { numbers(names, "The places in `memory`.", plan.memory, names.memory) }
      ),
      "\n"
    )
  end,
}
