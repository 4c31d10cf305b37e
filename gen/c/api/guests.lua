-- Offering an event to the hosted machines that declare it.

local emit = require("c.expr")
local expr = require("base.expr")
local list = require("base.list")
local listing = require("c.listing")
local recorded = require("c.recorded")
local types = require("base.types")

local DEFINITIONS = [=[
/* Not a public outcome: a hosted machine has deferred the event, so its host must not. */
enum { $.deferred_inside = DETENT_REFUSED + 1 };

/* Of the answers of several hosted machines, the one that keeps the event most firmly. */
static detent_outcome $.firmer(detent_outcome kept, detent_outcome answer) {
  if (kept == DETENT_HANDLED || answer == DETENT_HANDLED) {
    return DETENT_HANDLED;
  }
  if (kept == $.deferred_inside || answer == DETENT_DEFERRED) {
    return $.deferred_inside;
  }
  return answer == DETENT_FULL ? answer : kept;
}

static detent_outcome $.offer_to_guests($_t *m, unsigned event) {
  detent_outcome kept = DETENT_IGNORED;
  ${offers}
  return kept;
}

static bool $.guest_can(const $_t *m, unsigned event) {
  ${questions}
  return false;
}
]=]

local OFFER = [=[
if (event == ${event} && ${is_active}) {
  @trace ${lend}
  kept = $.firmer(kept, ${send});
  @if may_fault
  if (${result}(${guest}) == DETENT_FAULTED) {
    $:halt(m, DETENT_FAULT_HOSTED);
    return DETENT_IGNORED;
  }
  @end
}
]=]

local QUESTION = [=[
if (event == ${event} && ${is_active} && ${can}(${guest}, ${theirs})) {
  return true;
}
]=]

---@param names Names
---@return table[] links what the templates need for each event that a hosted machine shares
local function links(names)
  local plan, found, ours = names.plan, {}, {}
  for _, event in ipairs(plan.events) do
    ours[event.name] = event
  end
  for _, field in ipairs(plan.hosted) do
    local theirs, guest = names:of(field.hosted), "&m->" .. names:path(field)
    for _, event in ipairs(field.hosted.events) do
      local own = ours[event.name]
      local args = list.map(own and own.params or {}, function(param)
        return emit.inline(names, expr.new.param(param.type, param))
      end)
      local send = args[1] and theirs:declared("send_%s", "event", event) or theirs:public("send")
      found[#found + 1] = own
        and {
          event = names:trigger(own),
          is_active = field.owner.parent and emit.inline(names, expr.new.active(types.bool, field.owner)) or "true",
          guest = guest,
          lend = recorded.lend(names, field),
          send = ("%s(%s, %s)"):format(send, guest, args[1] and table.concat(args, ", ") or theirs:trigger(event)),
          may_fault = field.hosted.uses.faults,
          result = theirs:public("result"),
          can = theirs:public("can"),
          theirs = theirs:trigger(event),
        }
    end
  end
  return found
end

---@type Part
return {
  needs = "guests",
  definitions = function(names)
    local all = links(names)
    local function each(text)
      return listing.lines(all, function(link)
        return names:snippet(text, link)
      end)
    end
    return names:fill(DEFINITIONS, { offers = each(OFFER), questions = each(QUESTION) })
  end,
}
