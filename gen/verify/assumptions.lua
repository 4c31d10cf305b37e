-- What a search has assumed of the host, as far as that could matter.

local domain = require("base.domain")
local flow = require("verify.flow")
local list = require("base.list")
local machine_model = require("model.machine")
local quantities = require("verify.quantities")
local tuning = require("model.tuning")
local value = require("base.value")
local values = require("verify.values")
local words = require("verify.words")

local counted, label, listed = words.counted, words.label, words.listed

---@param machine Machine
---@return table<Status, boolean>
local function applied_by_spec(machine)
  local is_applied = {}
  machine_model.each_stmt(machine, function(node)
    is_applied[node.tag == "apply" and node.status] = true
  end)
  for _, event in ipairs(machine.events) do
    for _, status in ipairs(event.applies) do
      is_applied[status] = true
    end
  end
  return is_applied
end

---@param translation Translation
---@return string? assumption about hosted machines and members
local function of_inner_machines(translation)
  local unwritten, has_guests, has_members, has_inputs = {}, false, false, false
  for index, machine in ipairs(translation.machines) do
    local plan = translation.plans[index]
    has_guests, has_members = has_guests or plan.hosted[1] ~= nil, has_members or plan.members[1] ~= nil
    local parts = machine ~= translation.machine and list.join(machine.root.vars, machine.statuses) or {}
    for place, part in ipairs(parts) do
      local quantity = translation.quantities.by_subject[plan.variables[place] or false]
      local is_input = quantity and quantity.is_input
      unwritten[#unwritten + 1] = part.is_host and not is_input and machine.name .. "." .. part.name or nil
      has_inputs = has_inputs or is_input == true
    end
  end
  local clauses = list.join(has_guests and { "does not reach into a hosted machine" }, has_members and {
    "sends members no events of its own",
    has_inputs and "writes only their 'host var's" or "writes nothing in them",
  })
  return clauses[1]
    and ("the host %s%s"):format(
      listed(clauses),
      unwritten[1] and (has_members and ", not even " or ", for ") .. listed(unwritten) or ""
    )
end

---What is assumed of pointers to structs.
---@param translation Translation
---@return string[]
local function of_pointers(translation)
  local known, found = translation.quantities, {}
  for _, pointer in ipairs(translation.lent) do
    local name, struct = pointer.label, pointer.type.target.name
    local format = "the host %s %s to its own %s before the start, and leaves it so; otherwise pass --host %s"
    local may_be_null = values.of_pointer(known, pointer)
    found[#found + 1] = format:format(may_be_null and "may point" or "points", name, struct, name)
    local owned = list.map(flow.written_through(known, pointer), function(leaf)
      return name .. leaf.label:sub(#struct + 1)
    end)
    found[#found + 1] = owned[1] and ("after the start, the host does not write %s between calls"):format(listed(owned))
  end
  return list.extend(found, known.has_pointees and {
    "a struct that a pointer leads to is no part of the instance, or of another such struct",
    "during a call, C changes such a struct only if it is passed a pointer, and is no const hook",
  } or nil)
end

---@param translation Translation
---@param settings HostSettings
---@return string[]
return function(translation, settings)
  local machine, found = translation.machine, {}
  local function assume(is_needed, format, ...)
    found[#found + 1] = is_needed and format:format(...) or nil
  end
  local function relevant(suits)
    return list.filter(translation.quantities.all, function(quantity)
      return quantity.is_relevant and not quantity.type.is_data and suits(quantity)
    end)
  end
  for _, field in ipairs(translation.fixed) do
    local held = field.type.is_data and "as it starts" or value.show(field.initial.value, field.type)
    assume(true, "%s stays %s; if the host writes it, declare it 'host var' or pass --host", field.name, held)
  end
  for _, tunable in ipairs(tuning.within(machine)) do
    local held = tunable.type.is_data and "its default" or value.show(tunable.initial.value, tunable.type)
    local fix = tunable.type.is_data and "" or "; to try other values, give it a range"
    assume(not tunable.domain, "the param %s is %s%s", tuning.name(machine, tunable), held, fix)
  end
  assume(next(translation.main.given_params), "no param changes after the start")
  local own = relevant(function(quantity)
    local is_variable = quantity.kind == "variable"
      and quantity.subject.role == "variable"
      and not quantity.subject.tunable
    return is_variable and quantity.plan == translation.main and not (quantity.is_input or quantity.is_lent)
  end)
  assume(own[1], "only the spec writes %s", listed(list.map(own, label)))
  list.extend(found, of_pointers(translation))
  local is_applied, spec_statuses = applied_by_spec(machine), {}
  for _, status in ipairs(machine.statuses) do
    local format = "%s is never applied; if the host applies it, declare it 'host status' or pass --host"
    assume(not (status.is_host or is_applied[status]), format, status.name)
    spec_statuses[#spec_statuses + 1] = is_applied[status] and not status.is_host and status.name or nil
  end
  assume(spec_statuses[1], "only the spec applies and clears %s", listed(spec_statuses))
  found[#found + 1] = of_inner_machines(translation)
  assume(machine.outputs[1], "the host takes all outputs after each call")
  for _, quantity in ipairs(translation.quantities.all) do
    if quantity.is_relevant and quantity.domain and quantity.kind ~= "draw" then
      assume(true, "%s is in %s", quantity.label, domain.show(quantity.domain, quantity.type))
    end
  end
  local floats = relevant(function(quantity)
    return quantity.is_input and quantity.type.kind == "float" and not quantity.domain
  end)
  assume(
    floats[1],
    "the float%s %s never NaN",
    floats[2] and "s" or "",
    floats[1] and listed(list.map(floats, label)) .. (floats[2] and " are" or " is")
  )
  local enums = relevant(function(quantity)
    return quantity.is_input and quantity.whole and quantity.type.kind == "enum"
  end)
  assume(enums[1], "the host puts only an enum's members in %s", listed(list.map(enums, label)))
  local internal = list.filter(machine.events, function(event)
    return settings.internal[event]
  end)
  assume(internal[1], "the host never sends %s", listed(list.names(internal)))
  local hooks_can_act = list.find(translation.plans, function(plan)
    return plan.uses.reentrant
  end)
  local has_tasks = relevant(function(quantity)
    return quantity.never_faults
  end)[1]
  assume(hooks_can_act, "hooks only answer: they do not act on the machine")
  local has_periods = relevant(function(quantity)
    return quantities.timer_kind(quantity.subject) == "periodic"
  end)[1]
  local longest = machine.clock == "us" and "71 minutes" or "49 days"
  assume(has_periods, "no 'every' row falls behind by %s, less its period", longest)
  assume(has_tasks, "no task answers 'faulted'")
  assume(machine.takes_requests and not settings.requests, "the host requests no state; if it does, pass --requests")
  assume(
    true,
    "the host starts the machine once, and does not %s",
    (settings.requests or machine.takes_requests) and "stop it, fault it or load a snapshot"
      or "stop it, fault it, load a snapshot or request a state"
  )
  local is_limited = settings.requests and translation.most_requests < machine.limits.requests
  assume(settings.requests and not is_limited, "the host makes a request only when there is room for it")
  assume(
    is_limited,
    "the host makes no request while %s",
    counted(translation.most_requests, "is waiting"):gsub("is waitings", "are waiting")
  )
  return found
end
