-- With --trace: the table of variables, and the instance as a link reaches it.

local descriptions = require("c.descriptions")
local errands = require("c.errands")
local list = require("base.list")
local listing = require("c.listing")
local text = require("c.text")
local tuning = require("c.tuning")

local DECLARATIONS = [=[
/* The instance as a variable, whose parts detent_next_part gives. */
detent_variable $_variables(const $_t *m);
@if is_outermost

/* For detent_link_add. */
detent_remote $_remote($_t *m);
@end
]=]

local DEFINITIONS = [=[
#ifdef DETENT_VARIABLES
@if has_states
static bool $.is_active(const void *m, uint32_t state) {
  return $_is(m, ($_state_t)state);
}

@end
@if has_params
static const void *$.params_of(const void *m) {
  return ((const $_t *)m)->params;
}

@end
${descriptions}

detent_variable $=variables(const $_t *m) {
  return (detent_variable){.name = ${name}, .type = &${description}, .place = m, .size = sizeof *m};
}
@if is_outermost

static void $.remote_record_to(void *m, detent_recorder *recorder) {
  $_record_to(m, recorder);
}

static void $.remote_checkpoint(void *m) {
  $_record_checkpoint(m);
}

static bool $.remote_send(void *m, const detent_errand *errand) {
  ${errands}
}

detent_remote $=remote($_t *m) {
  return (detent_remote){m, &${description}, ${fingerprint}, $.remote_record_to, $.remote_checkpoint, $.remote_send};
}
@end
#endif
]=]

---@param described Descriptions
---@return string[]
local function params_of(described)
  local names, plan = described.names, described.names.plan
  return list.map(not plan.options.is_guest and plan.tunables or {}, function(tunable)
    local name = plan.tunable_names[tunable]
    local holder, path = tuning.keeper(names):public("params_t"), tuning.path(names, plan.tuning.field_of[tunable])
    return descriptions.part(name, described:of(tunable.type), holder, path, ", .home = DETENT_OF_PARAMS")
  end)
end

---@param described Descriptions
---@param field Field
---@param node? Node the state that has it
---@return string
local function part_of(described, field, node)
  local names, guest = described.names, node and field.hosted
  local type = guest and { kind = "instance", plan = guest } or field.type
  local more = node and ", .home = DETENT_OF_STATE"
  if node and node.parent then
    more = ("%s, .state = %s, .state_name = %s"):format(more, names:state(node), text.string(node.name))
  end
  return descriptions.part((guest or field).name, described:of(type), names:public("t"), names:path(field), more)
end

---@param names Names
---@return string
local function definitions(names)
  local plan, described, is_outermost = names.plan, descriptions.new(names), not names.plan.options.is_guest
  local parts, has_states = params_of(described), false
  local has_params = parts[1] ~= nil
  for _, field in ipairs(plan.variables) do
    parts[#parts + 1] = part_of(described, field)
  end
  for _, member in ipairs(plan.members) do
    parts[#parts + 1] = part_of(described, member.field)
  end
  for _, node in ipairs(list.join({ plan.root }, plan.states)) do
    for _, field in ipairs(node.fields) do
      if field.hosted or field.role == "variable" and node.parent then
        parts[#parts + 1], has_states = part_of(described, field, node), has_states or node.parent ~= nil
      end
    end
  end
  local sending = is_outermost and errands(described)
  local table_name = parts[1]
    and described:table(names:private("parts"), "detent_described_part", listing.lines(parts, tostring))
  local more = list.join(
    table_name and { (".count = %dU, .parts = %s"):format(#parts, table_name) },
    has_states and { ".is_active = " .. names:private("is_active") },
    has_params and { ".params = " .. names:private("params_of") }
  )
  described:define(descriptions.of_machine(names), plan.name, "MACHINE", more)
  return names:fill(DEFINITIONS, {
    is_outermost = is_outermost,
    has_states = has_states,
    has_params = has_params,
    descriptions = table.concat(described.definitions, "\n"),
    description = descriptions.of_machine(names),
    name = text.string(plan.name),
    fingerprint = ("UINT32_C(0x%08X)"):format(plan.fingerprint),
    errands = sending,
  })
end

---@type Part
return {
  needs = "variables",

  types = function(names)
    names:include("detent_variables.h", "header")
    return ""
  end,

  declarations = function(names)
    return names:fill(DECLARATIONS, { is_outermost = not names.plan.options.is_guest })
  end,

  definitions = definitions,
}
