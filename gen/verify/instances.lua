-- Writes the C that goes through all the instances in one: to see what they have done and what they wait for, and to
-- say in which a variable lies.

local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")

local FUNCTIONS = [=[
static void detent_survey_${name}(const $_t *m) {
  detent_sees(m->active, sizeof m->active, $_result(m), m->${fired});
  if ($_result(m) != DETENT_RUNNING || m->active[0] == $^NO_STATE) {
    return;
  }
  ${states}
  ${surveys}
}

static void detent_locate_${name}(const $_t *m, const void *place) {
  ${searches}
}

]=]

local SURVEY = [=[
for (unsigned i = 0; i < ${count}; i++) {
  detent_survey_${theirs}(${instance});
}
]=]

local SEARCH = [=[
for (unsigned i = 0; i < ${count}; i++) {
  if ((uintptr_t)place - (uintptr_t)${instance} < sizeof *${instance}) {
    DETENT_TELL("within ${number} %u\n", i);
    detent_locate_${theirs}(${instance}, place);
  }
}
]=]

---@param names Names
---@param node Node
---@param number integer of its state in the search
---@return string?
local function while_active(names, node, number)
  local has_target = list.find(list.join(node.any_rules, node.rules), function(rule)
    return rule.kind ~= "stay" and rule.kind ~= "defer"
  end)
  local statements = { has_target and ("detent_awaits(%d);"):format(number) or nil }
  for _, field in ipairs(node.fields) do
    statements[#statements + 1] = field.hosted
      and ("detent_survey_%s(&m->%s);"):format(field.hosted.name, names:path(field))
  end
  local body = table.concat(statements, " ")
  local test = node.parent and ("m->active[%d] - %dU <= %dU"):format(node.slot, node.index - 1, node.last - node.index)
  return statements[1] and ("if (%s) { %s }"):format(test or "true", body)
end

---@param translation Translation
---@param registry Registry
---@return string
return function(translation, registry)
  return table.concat(list.map(translation.plans, function(plan, index)
    local names, machine = registry.by_plan[plan], translation.machines[index]
    local function for_members(text)
      return listing.lines(plan.members, function(member)
        local instance = ("&m->%s%s"):format(names:path(member.field), member.is_array and "[i]" or "")
        local words = { count = member.count, theirs = member.plan.name, instance = instance, number = member.index }
        return names:fill(text, words)
      end)
    end
    return names:fill(FUNCTIONS, {
      name = plan.name,
      fired = names:path(plan.own.fired),
      states = listing.lines(plans.nodes(plan), function(node)
        return while_active(
          names,
          node,
          translation.state_numbers[node.parent and machine.states[node.index] or machine.root]
        )
      end),
      surveys = for_members(SURVEY),
      searches = for_members(SEARCH),
    })
  end))
end
