-- The mailbox: a ring that one producer fills, from an interrupt or a thread, and the machine's owner drains.

local listing = require("c.listing")
local payloads = require("c.payloads")
local types = require("base.types")

local DECLARATIONS = [=[
/* A mailbox of zeros is empty. It holds ${capacity} events. */
typedef struct {
  volatile ${index} first; /* written only by $_drain */
  volatile ${index} end; /* written only by the producer */
  @reentrant bool is_draining;
  $_message items[${size}];
} $_mailbox_t;

/* For one producer at a time, which may be an interrupt or another thread. False if the mailbox is full. */
bool $_post($_mailbox_t *box, $_event event);
${typed_posts}

/* Ask with interrupts masked before sleeping, so that no event is posted between the answer and the sleep. */
bool $_mailbox_is_empty(const $_mailbox_t *box);

/* Sends what has been posted, in order, and answers how many. An event that finds no room to be deferred stays,
   and is sent again after each later one that is taken. */
size_t $_drain($_t *m, $_mailbox_t *box);
]=]

local DEFINITIONS = [=[
static ${index} $.next_place(${index} place) {
  return (${index})(place == ${capacity}U ? 0U : place + 1U);
}

static bool $.post_message($_mailbox_t *box, $_message message) {
  const ${index} end = box->end;
  ${index} first;
  DETENT_ACQUIRE(first, box->first);
  if ($.next_place(end) == first) {
    return false;
  }
  box->items[end] = message;
  DETENT_RELEASE(box->end, $.next_place(end));
  return true;
}

bool $=post($_mailbox_t *box, $_event event) {
  @if params
  $_message message;
  detent_zero(&message, sizeof message);
  message.event = event;
  return event < $^EVENT_COUNT && $.post_message(box, message);
  @else
  return event < $^EVENT_COUNT && $.post_message(box, ($_message){event});
  @end
}

${typed_posts}

bool $=mailbox_is_empty(const $_mailbox_t *box) {
  ${index} first;
  ${index} end;
  DETENT_ACQUIRE(first, box->first);
  DETENT_ACQUIRE(end, box->end);
  return first == end;
}

@if may_stay
/* The events before it move up to close the gap, since the producer owns the other end. */
static void $.take_out($_mailbox_t *box, ${index} place) {
  ${index} gap = place;
  while (gap != box->first) {
    const ${index} before = (${index})(gap == 0U ? ${capacity}U : gap - 1U);
    box->items[gap] = box->items[before];
    gap = before;
  }
  DETENT_RELEASE(box->first, $.next_place(gap));
}

@end
size_t $=drain($_t *m, $_mailbox_t *box) {
  @if reentrant
  if (box->is_draining) { /* called from a hook, and the outer call will go on */
    return 0;
  }
  box->is_draining = true;
  @end
  size_t count = 0;
  ${index} end;
  DETENT_ACQUIRE(end, box->end);
  ${index} place = box->first;
  @reentrant while (place != end && !(${is_busy}(m) && m->queue.count == ${queue_limit}U)) {
  @!reentrant while (place != end) {
    const $_message message = box->items[place];
    @if may_stay
    if (${submit}(m, message.event${args}) == DETENT_FULL) {
      place = $.next_place(place);
    } else {
      $.take_out(box, place);
      place = box->first;
      count++;
    }
    @else
    place = $.next_place(place);
    DETENT_RELEASE(box->first, place);
    (void)${submit}(m, message.event${args});
    count++;
    @end
  }
  @reentrant box->is_draining = false;
  return count;
}
]=]

---@param text string
---@param typed fun(names: Names, head: string, event: Trigger): string
---@return fun(names: Names): string
local function section(text, typed)
  return function(names)
    local capacity = names.plan.limits.posts --[[@as integer]]
    local typed_posts = listing.lines(payloads.events(names.plan), function(event)
      return typed(
        names,
        "bool " .. payloads.head(names, "post", event, "$_mailbox_t *box", text == DEFINITIONS),
        event
      )
    end)
    local index = names:type(types.counter(capacity))
    local values = { capacity = capacity, size = capacity + 1, index = index, typed_posts = typed_posts }
    values.args = names.plan.uses.params and ", message.args" or ""
    values.may_stay, values.queue_limit = names.plan.uses.defer or names.plan.uses.guests, names.plan.limits.queue
    names:include("detent_mailbox.h")
    return names:fill(text, values)
  end
end

---@type Part
return {
  needs = "posts",
  declarations = section(DECLARATIONS, function(_, head)
    return head .. ";"
  end),
  definitions = section(DEFINITIONS, function(names, head, event)
    local values = { head = head, message = payloads.message(names, event, payloads.arguments(names, event)) }
    return names:fill("${head} {\n  return $.post_message(box, ${message});\n}\n", values)
  end),
}
