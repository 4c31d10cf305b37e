-- Puts a verdict into words: what was proved or why not, what was assumed, and the states that no run uses.

local blurring = require("verify.blurring")
local domain = require("base.domain")
local flow = require("verify.flow")
local list = require("base.list")
local machine_model = require("model.machine")
local quantities = require("verify.quantities")
local shell = require("base.shell")
local strategy = require("verify.strategy")
local types = require("base.types")
local value = require("base.value")
local values = require("verify.values")

local account = {}

---@param words string[]
---@return string "a, b and c"
local function listed(words)
  return words[2] and table.concat(words, ", ", 1, #words - 1) .. " and " .. words[#words] or words[1]
end

---@param quantity Quantity
---@return string
local function label(quantity)
  return quantity.label
end

---@param number integer
---@param noun string
---@return string
local function counted(number, noun)
  local digits = tostring(number):reverse():gsub("(%d%d%d)%f[%d]", "%1,"):reverse()
  return ("%s %s%s"):format(digits, noun, number == 1 and "" or "s")
end
account.counted = counted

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
---@return string[] names of the variables and statuses that hosted machines leave to their host
local function of_guests(translation)
  local names = {}
  for _, machine in ipairs(translation.machines) do
    for _, part in ipairs(machine ~= translation.machine and list.join(machine.root.vars, machine.statuses) or {}) do
      names[#names + 1] = part.is_host and machine.name .. "." .. part.name or nil
    end
  end
  return names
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
local function assumptions(translation, settings)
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
  local own = relevant(function(quantity)
    local is_variable = quantity.kind == "variable" and quantity.subject.role == "variable"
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
  local inner = of_guests(translation)
  assume(
    translation.machines[2],
    "the host does not reach into a hosted machine%s",
    inner[1] and ", for " .. listed(inner) or ""
  )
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

local DEFERRED = {
  unordered = "deferred events may come back in any order",
  pooled = "deferred events may come back in any order, and any that is ever deferred may be among them",
}

local ON_THE_WAY = list.words("binding local result")

---@param attempt Attempt that proved the machine
---@return string[]
local function approximations(attempt)
  local found = {}
  local approximated = list.filter(attempt.translation.quantities.all, function(quantity)
    return quantity.is_approximated
      and quantity.is_relevant
      and not ON_THE_WAY[quantity.kind]
      and not quantities.is_period(quantity.subject)
  end)
  found[1] = attempt.time == "free" and "time: a timer may end at any tick, whatever its duration" or nil
  found[#found + 1] = DEFERRED[attempt.deferred]
  found[#found + 1] = attempt.precision.blurs
    and ("in an array of more than %d, an element that a varying index picks may have any value"):format(blurring.SHORT)
  found[#found + 1] = approximated[1]
    and ("whatever is computed from %s may have any value within rough bounds"):format(
      listed(list.map(approximated, label))
    )
  return found
end

---@param quantity Quantity an input
---@return string
local function range_advice(quantity)
  local range = quantity.type.kind == "float" and "{0.0, 0.5, 1.0}" or "0..100"
  local name = quantity.label:gsub("%(%)$", "")
  if quantity.kind == "time" then
    return ("compare '%s' with a duration, instead of computing with it"):format(quantity.subject.name)
  elseif quantity.kind == "draw" then
    return ("draw among fewer numbers in %s, or compare it only with constants"):format(quantity.label)
  elseif not types.is_number(quantity.type) then
    return ("compare %s only with constants"):format(quantity.label)
  elseif quantity.whole then
    return ("compare %s with constants before computing with it, so that few values get through"):format(quantity.label)
  end
  return ("give %s a %srange: 'in %s' after its type, or --range %s"):format(
    quantity.label,
    quantity.domain and "smaller " or "",
    range,
    shell.quote(name .. "=" .. range)
  )
end

local BOUNDS = {
  time = { "the search reached its bound on time", "allow more with --timeout" },
  memory = { "the search reached its bound on memory", "allow more with --memory" },
  allocation = {
    "the system refused memory that the search asked for",
    "lower --memory to what is free, since a search reserves part of it at once",
  },
  waiting = { "more can wait in a queue than the search follows", "lower the 'limit' of that queue" },
  timers = { "more timers run at once than the search can follow" },
  choices = { "one call makes more choices than the search can follow" },
  parts = { "one call uses more of the host's structs, or of their members, than the search can follow" },
  accident = { "SPIN's search stopped unexpectedly" },
}

---@param quantity Quantity
---@return any
local function is_given_pointer(quantity)
  return quantity.is_relevant and (quantity.is_input or quantity.is_lent) and quantity.type.target
end

---@param verdict Verdict
---@return string[] reasons
---@return string[] advice
local function obstacles(verdict)
  local translation, result, reasons, advice = verdict.attempt.translation, verdict.result, {}, {}
  if result.outcome == "failure" then
    reasons[1] = "a run of the C fails, but no lengths of ticks and no seed were found with which the interpreter does"
    reasons[2] = list.find(translation.quantities.all, is_given_pointer)
      and "no script can give two pointers to one struct, have an extern change one, or reach one by a plain 'ptr'"
  elseif result.outcome == "bounded" then
    reasons[1], advice[1] = table.unpack(BOUNDS[result.bound])
    reasons[1] = result.last_words and reasons[1] .. ":\n" .. result.last_words or reasons[1]
    for _, quantity in ipairs(strategy.most_varied(translation, result)) do
      advice[#advice + 1] = quantity.is_input and not result.sampled[quantity.id] and range_advice(quantity)
        or not quantity.is_input and ("keep %s within bounds: it takes very many values"):format(quantity.label)
        or nil
    end
    local uses = translation.main.uses
    advice[#advice + 1] = (uses.defer or uses.delays)
        and result.bound ~= "waiting"
        and "lower 'limit queue': every order of waiting events is a state"
      or nil
  end
  for _, quantity in ipairs(strategy.sampled(translation, result)) do
    reasons[#reasons + 1] = ("only some values of %s (%s) were tried"):format(quantity.label, quantity.type.name)
    advice[#advice + 1] = range_advice(quantity)
  end
  return reasons, advice
end

---@param heading string
---@param items string[]
---@return string[]
local function section(heading, items)
  return list.map(items, function(item)
    return ("  %-14s%s"):format(heading .. ":", item)
  end)
end

---Each invariant, with the state or the hosted machine that it belongs to.
---@param translation Translation
---@return string[]
local function invariant_lines(translation)
  local lines = {}
  for _, machine in ipairs(list.reversed(translation.machines)) do
    for _, state in ipairs(machine_model.all_states(machine)) do
      local owners = list.join(machine ~= translation.machine and { machine.name }, state.parent and { state.name })
      local place = owners[1] and ("in %s, "):format(table.concat(owners, " > ")) or ""
      for _, invariant in ipairs(state.invariants) do
        lines[#lines + 1] = place .. "invariant " .. invariant.text
      end
    end
  end
  return lines
end

---@param verdict Verdict that is no failure
---@param settings HostSettings
---@return string[] lines the first of which is the verdict
function account.lines(verdict, settings)
  local translation, states = verdict.attempt.translation, counted(verdict.result.states, "state")
  local assumed = section("assumed", assumptions(translation, settings))
  if verdict.outcome == "undecided" then
    local reasons, advice = obstacles(verdict)
    local headline = ("not proved, though no failure was found in %s"):format(states)
    return list.join({ headline }, section("because", reasons), section("try", advice), assumed)
  end
  local invariants = invariant_lines(translation)
  local claim = invariants[2] and #invariants .. " invariants hold and the machine never faults"
    or invariants[1] and "the invariant holds and the machine never faults"
    or "the machine never faults; it has no invariants"
  return list.join(
    { ("proved: %s (a complete search of %s)"):format(claim, states) },
    section("holds", invariants),
    assumed,
    section("approximated", approximations(verdict.attempt))
  )
end

---Warns of the states that no run enters, and of those that none leaves.
---@param verdict Verdict a proof
---@param report Report
function account.warn(verdict, report)
  local translation, result = verdict.attempt.translation, verdict.result
  local numbers, has_choice = translation.state_numbers, {}
  for _, machine in ipairs(translation.machines) do
    -- A hosted machine is left with its host, and a machine without moves is meant to stay put.
    local should_move = machine == translation.machine
      and list.find(machine.rows, function(row)
        return row.target
      end)
    local has_run = list.find(machine.states, function(state)
      return result.entered[numbers[state]]
    end)
    for _, state in ipairs(has_run and machine.states or {}) do
      local parent = state.parent --[[@as State]]
      has_choice[state] = has_choice[parent] or parent.kind ~= "parallel" and #parent.children > 1
      if not result.entered[numbers[state]] then
        if not parent.parent or result.entered[numbers[parent]] then
          report
            :add("unreachable-state", state.span, "no run enters '%s'", state.name)
            :help("check the conditions of the rows that lead to it, and what was assumed of the host")
        end
      elseif
        should_move
        and has_choice[state]
        and not (state.children[1] or state.final or result.left[numbers[state]])
      then
        report
          :add("dead-end", state.span, "no run leaves '%s' once it is there", state.name)
          :help("check the conditions of its rows or, if this is the end, declare it with 'final'")
      end
    end
  end
end

return account
