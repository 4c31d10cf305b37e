-- Events as data, and the bounded queues in which they wait: raised, deferred and delayed.

local listing = require("c.listing")
local types = require("base.types")

local TYPES = [=[
@if params
typedef union {
  ${payloads}
} $_args;

@end
@if messages
typedef struct {
  @params $_args args;
  $_event event;
} $_message;
@end
]=]

local MEMBERS = [=[
@args $_args args; /* of the event being handled */
@if queue
struct {
  $_message items[${capacity}];
  ${count} first;
  ${count} count;
} queue;
@end
@if defer
struct {
  $_message items[${capacity}];
  ${count} count;
} deferred;
bool moved; /* since the deferred events were last offered */
@end
@if delays
struct {
  uint32_t left[${capacity}]; /* soonest first */
  $_message items[${capacity}];
  ${count} count;
} delayed;
@end
]=]

local SUPPORT = [=[
@if queue
static void $.raise($_t *m, $_message message) {
  if (m->queue.count == ${capacity}U) {
    $:halt(m, DETENT_FAULT_QUEUE);
    return;
  }
  const ${wide} end = (${wide})m->queue.first + m->queue.count;
  m->queue.items[end < ${capacity}U ? end : end - ${capacity}U] = message;
  m->queue.count++;
}

static $_message $.take_raised($_t *m) {
  const $_message message = m->queue.items[m->queue.first];
  m->queue.first = (${count})(m->queue.first == ${last}U ? 0U : m->queue.first + 1U);
  m->queue.count--;
  return message;
}

@end
@if defer
static bool $.keep_for_later($_t *m, $_message message) {
  if (m->deferred.count == ${capacity}U) {
    return false;
  }
  m->deferred.items[m->deferred.count] = message;
  m->deferred.count++;
  return true;
}

static void $.drop_deferred($_t *m, unsigned index) {
  m->deferred.count--;
  for (unsigned i = index; i < m->deferred.count && i < ${last}U; i++) {
    m->deferred.items[i] = m->deferred.items[i + 1U];
  }
}

@end
@if delays
static void $.schedule($_t *m, $_message message, uint32_t delay) {
  unsigned place = m->delayed.count;
  if (place >= ${capacity}U) {
    $:halt(m, DETENT_FAULT_QUEUE);
    return;
  }
  for (; place > 0U && m->delayed.left[place - 1U] > delay; place--) {
    m->delayed.left[place] = m->delayed.left[place - 1U];
    m->delayed.items[place] = m->delayed.items[place - 1U];
  }
  m->delayed.left[place] = delay;
  m->delayed.items[place] = message;
  m->delayed.count++;
}

static void $.drop_delayed($_t *m, unsigned index) {
  m->delayed.count--;
  for (unsigned i = index; i < m->delayed.count && i < ${last}U; i++) {
    m->delayed.left[i] = m->delayed.left[i + 1U];
    m->delayed.items[i] = m->delayed.items[i + 1U];
  }
}

static void $.cancel($_t *m, $_event event) {
  for (unsigned end = m->delayed.count; end > 0U; end--) {
    if (m->delayed.items[end - 1U].event == event) {
      $.drop_delayed(m, end - 1U);
    }
  }
}
@end
]=]

---@param text string
---@return fun(names: Names): string
local function with_capacity(text)
  return function(names)
    local capacity = names.plan.limits.queue
    local count, wide = names:type(types.counter(capacity)), capacity > 0x7FFF and "uint32_t" or "unsigned"
    return names:fill(text, { capacity = capacity, last = capacity - 1, count = count, wide = wide })
  end
end

---@type Part
return {
  types = function(names)
    local payloads = listing.lines(names.plan.events, function(event)
      local members = listing.lines(event.params, function(param)
        return "  " .. names:declaration(param.type, names:member(param, event.params)) .. ";"
      end)
      return event.params[1] and ("struct {\n%s\n} %s;"):format(members, names:member(event, "args"))
    end)
    return names:fill(TYPES, { payloads = payloads })
  end,
  members = with_capacity(MEMBERS),
  support = with_capacity(SUPPORT),
}
