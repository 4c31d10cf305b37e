-- With --invariants: each call from outside that may have changed the machine ends by checking them.
-- A hosted machine is at rest only when its host is, so the outermost machine checks for all.

local emit = require("c.expr")
local expr = require("base.expr")
local list = require("base.list")
local plans = require("plan.plan")
local text = require("c.text")
local types = require("base.types")

local DEFINITIONS = [=[
/* The text of the first invariant that does not hold, or NULL. */
static const char *$.find_broken_invariant(const $_t *m) {
  @has_guests const char *of_guest;
  if (m->result == DETENT_FAULTED || m->active[0] == $^NO_STATE) {
    return NULL;
  }
  ${tests}
  return NULL;
}

@if checks
static void $.check_invariants($_t *m) {
  @hooks const char *const broken = m->busy ? NULL : $.find_broken_invariant(m);
  @!hooks const char *const broken = $.find_broken_invariant(m);
  if (DETENT_SELDOM(broken != NULL)) {
    m->broken_invariant = broken;
    $:halt(m, DETENT_FAULT_INVARIANT);
  }
}

@end
const char *$_broken_invariant(const $_t *m) {
  return m->broken_invariant != NULL ? m->broken_invariant : "";
}
]=]

local OWN = [=[
@is_active if (${is_active} && !${holds}(m)) {
@!is_active if (!${holds}(m)) {
  return ${text};
}
]=]

local GUEST = [=[
@is_active of_guest = ${is_active} ? ${find}(&m->${path}) : NULL;
@!is_active of_guest = ${find}(&m->${path});
if (of_guest != NULL) {
  return of_guest;
}
]=]

---@param names Names
---@return string
local function definitions(names)
  local plan, tests, has_guests = names.plan, {}, false
  for _, node in ipairs(plans.nodes(plan)) do
    local host = list.find(node.fields, function(field)
      return field.hosted and field.hosted.uses.invariants
    end)
    local is_active = node.parent ~= nil and emit.inline(names, expr.new.active(types.bool, node))
    for _, invariant in ipairs(node.invariants) do
      local values = { is_active = is_active, holds = names:proc(invariant.holds), text = text.string(invariant.text) }
      tests[#tests + 1] = names:fill(OWN, values)
    end
    if host then
      local find = names:of(host.hosted):private("find_broken_invariant")
      tests[#tests + 1] = names:fill(GUEST, { is_active = is_active, find = find, path = names:path(host) })
      has_guests = true
    end
  end
  return names:fill(DEFINITIONS, { tests = table.concat(tests), has_guests = has_guests })
end

---@type Part
return {
  needs = "invariants",
  members = "const char *broken_invariant;\n",

  declarations = [=[
/* After DETENT_FAULT_INVARIANT: the invariant as the spec writes it. Otherwise "". */
const char *$_broken_invariant(const $_t *m);
]=],

  definitions = definitions,
}
