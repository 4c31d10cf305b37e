-- Statuses: one bit each, the events that they block, and the events that apply them.

local list = require("base.list")
local listing = require("c.listing")
local statements = require("c.stmt")
local stmt = require("base.stmt")
local types = require("base.types")

---@param names Names
---@return string
local function mask_type(names)
  return names:type(types.mask(#names.plan.statuses))
end

local SUPPORT = [=[
static bool $.status_is_on(const $_t *m, unsigned status) {
  return (m->statuses & ((${wide})1 << status)) != 0U;
}

static void $.turn_on($_t *m, unsigned status) {
  m->statuses = (${mask})(m->statuses | ((${wide})1 << status));
}

static void $.turn_off($_t *m, unsigned status) {
  m->statuses = (${mask})(m->statuses & ~((${wide})1 << status));
}
]=]

local DEFINITIONS = [=[
@if blocks
static const DETENT_ROM ${mask} $.blockers[$^EVENT_COUNT] = {
  ${blockers}
};

static bool $.is_blocked(const $_t *m, unsigned event) {
  return event < $^EVENT_COUNT && (m->statuses & DETENT_READ($.blockers[event])) != 0U;
}

@end
static void (*const DETENT_ROM $.appliers[$^STATUS_COUNT])($_t *m) = {
  ${appliers}
};

@trace static void $.untraced_apply($_t *m, $_status_t status) {
@!trace void $_apply($_t *m, $_status_t status) {
  @faults if (status < $^STATUS_COUNT && m->result != DETENT_FAULTED) {
  @!faults if (status < $^STATUS_COUNT) {
    DETENT_READ($.appliers[status])(m);
  }
  @checks $.check_invariants(m);
}

@trace static void $.untraced_clear($_t *m, $_status_t status) {
@!trace void $_clear($_t *m, $_status_t status) {
  if (status < $^STATUS_COUNT) {
    $.turn_off(m, status);
  }
  @checks $.check_invariants(m);
}

bool $_has(const $_t *m, $_status_t status) {
  return status < $^STATUS_COUNT && $.status_is_on(m, status);
}
@if applies+!fused

/* Sets the statuses that an event applies, before its row runs. */
static void $:apply_statuses($_t *m, unsigned event) {
  ${applying}
}
@end
]=]

---@param names Names
---@param event Trigger
---@return string
local function applying(names, event)
  local block = list.map(event.applies, function(status)
    return stmt.new.apply(status)
  end)
  local code = statements.block(names, block, types.void)
  return names:snippet("if (event == ${event}) {\n  ${code}\n}", { event = names:trigger(event), code = code })
end

---@param names Names
---@return string
local function definitions(names)
  local plan, mask = names.plan, mask_type(names)
  return names:fill(DEFINITIONS, {
    mask = mask,
    blockers = listing.lines(plan.events, function(event)
      local bits = list.map(event.blockers, function(status)
        return ("(%s)1 << %s"):format(mask, names:status(status))
      end)
      return bits[1] and ("[%s] = %s,"):format(names:trigger(event), table.concat(bits, " | "))
    end),
    appliers = listing.lines(plan.statuses, function(each)
      return ("[%s] = %s,"):format(names:status(each.status), names:proc(each.apply))
    end),
    applying = listing.lines(plan.uses.fused and {} or plan.events, function(event)
      return event.applies[1] and applying(names, event)
    end),
  })
end

---@type Part
return {
  needs = "statuses",

  members = function(names)
    return mask_type(names) .. " statuses;"
  end,

  declarations = [=[
/* Applying a status that is active renews it. */
void $_apply($_t *m, $_status_t status);
void $_clear($_t *m, $_status_t status);
bool $_has(const $_t *m, $_status_t status);
]=],

  support = function(names)
    return names:fill(
      SUPPORT,
      { mask = mask_type(names), wide = #names.plan.statuses <= 16 and "unsigned" or mask_type(names) }
    )
  end,

  definitions = definitions,
}
