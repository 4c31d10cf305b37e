-- Puts a verdict into words: what was proved or why not, what came of the goals, and the states that no run uses.

local assumptions = require("verify.assumptions")
local blurring = require("verify.blurring")
local goals = require("verify.goals")
local list = require("base.list")
local machine_model = require("model.machine")
local quantities = require("verify.quantities")
local shell = require("base.shell")
local strategy = require("verify.strategy")
local types = require("base.types")
local words = require("verify.words")

local counted, label, listed = words.counted, words.label, words.listed

local account = {}

local DEFERRED = {
  unordered = "deferred events may come back in any order",
  pooled = "deferred events may come back in any order, and any that is ever deferred may be among them",
}

local ON_THE_WAY = list.words("binding local output result")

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
  local range = quantity.type.kind == "float" and "{0.0, 0.5, 1.0}" or quantity.domain and "0..9" or "0..100"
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

local FEW_INSTANCES = 3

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
    for _, machine in ipairs(result.bound ~= "waiting" and translation.machines or {}) do
      for _, member in ipairs(machine.members) do
        local format = "verify it with fewer than %d instances of %s: their states multiply"
        advice[#advice + 1] = member.count > FEW_INSTANCES and format:format(member.count, member.name) or nil
      end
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
---@param item string
---@return string
function account.line(heading, item)
  return ("  %-14s%s"):format(heading .. ":", item)
end

---@param heading string
---@param items string[]
---@return string[]
local function section(heading, items)
  return list.map(items, function(item)
    return account.line(heading, item)
  end)
end

---Each invariant or each `reachable`, with the state or the inner machine that it belongs to.
---@param translation Translation
---@param word "invariant"|"reachable"
---@return string[]
local function claims(translation, word)
  local lines = {}
  for _, machine in ipairs(list.reversed(translation.machines)) do
    for _, state in ipairs(machine_model.all_states(machine)) do
      local owners = list.join(machine ~= translation.machine and { machine.name }, state.parent and { state.name })
      local place = owners[1] and ("in %s, "):format(table.concat(owners, " > ")) or ""
      for _, claim in ipairs(state[word .. "s"]) do
        lines[#lines + 1] = ("%s%s %s"):format(place, word, claim.text)
      end
    end
  end
  return lines
end

---@param way Counterexample
---@return string
function account.when(way)
  return way.steps > 0 and "after " .. counted(way.steps, "step") or "at the start"
end

---@param verdict Verdict
---@param goal integer
---@return string
local function why_undecided(verdict, goal)
  return verdict.is_glimpsed[goal] and "a search came to it, but by no run that a script replays"
    or verdict.outcome ~= "proved" and "no search was complete"
    or #approximations(verdict.attempt) > 0 and "the search was approximate"
    or "too much can happen without a row firing"
end

---@param verdict Verdict
---@param minds_deadlocks boolean
---@return string[]
local function goal_lines(verdict, minds_deadlocks)
  local lines, deadlock = {}, verdict.ways[goals.DEADLOCK]
  for goal, claim in ipairs(claims(verdict.attempt.translation, "reachable")) do
    local way = verdict.ways[goal]
    local outcome = way and ", " .. account.when(way) or way == nil and ": " .. why_undecided(verdict, goal) or ""
    list.extend(lines, section(way and "reached" or way == nil and "not decided" or "never", { claim .. outcome }))
  end
  local ready = goals.ever_ready(verdict.attempt.translation)
  local if_only = ready and (", if only since '%s' can always fire"):format(ready.trigger_text) or ""
  local is_open = minds_deadlocks and deadlock == nil
  return list.join(
    section("holds", { deadlock == false and "no run ends in a deadlock" .. if_only or nil }),
    lines,
    section("not decided", { is_open and "deadlock: " .. why_undecided(verdict, goals.DEADLOCK) or nil })
  )
end

---@param verdict Verdict
---@return Invariant[] reachables that no run reaches
function account.refuted(verdict)
  return list.map(verdict.attempt.translation.reachables, function(reachable, goal)
    return verdict.ways[goal] == false and reachable or nil
  end)
end

---@param verdict Verdict that is no failure
---@param settings HostSettings
---@param deadlocks "shown"|"sought"|"allowed" whether one is told of or, if not, was looked for
---@return string[] lines the first of which is the verdict
function account.lines(verdict, settings, deadlocks)
  local translation, states = verdict.attempt.translation, counted(verdict.result.states, "state")
  local assumed, of_goals =
    section("assumed", assumptions(translation, settings)), goal_lines(verdict, deadlocks == "sought")
  local deadlock = deadlocks == "shown"
    and "can deadlock " .. account.when(verdict.ways[goals.DEADLOCK] --[[@as Counterexample]])
  if verdict.outcome == "undecided" then
    local reasons, advice = obstacles(verdict)
    local headline = ("%snot proved, though no failure was found in %s"):format(
      deadlock and deadlock .. "; " or "",
      states
    )
    return list.join({ headline }, section("because", reasons), section("try", advice), of_goals, assumed)
  end
  local invariants = claims(translation, "invariant")
  local claim = invariants[2] and #invariants .. " invariants hold and the machine never faults"
    or invariants[1] and "the invariant holds and the machine never faults"
    or "the machine never faults; it has no invariants"
  local flaws = list.join(
    account.refuted(verdict)[1] and { "fails: no run comes to a 'reachable'" },
    { deadlock or nil },
    strategy.undecided(verdict)[1] and { "not proved: a 'reachable' is not decided" }
  )
  local opening = flaws[1] and table.concat(flaws, "; ") .. ", though" or "proved:"
  return list.join(
    { ("%s %s (a complete search of %s)"):format(opening, claim, states) },
    section("holds", invariants),
    of_goals,
    assumed,
    section("approximated", approximations(verdict.attempt))
  )
end

---Reports each `reachable` that no run reaches, the states that none enters, and those that none leaves.
---@param verdict Verdict a proof
---@param report Report
function account.warn(verdict, report)
  local translation, result = verdict.attempt.translation, verdict.result
  local numbers, has_choice = translation.state_numbers, {}
  for _, reachable in ipairs(account.refuted(verdict)) do
    report
      :add("never-reached", reachable.span, "no run comes to rest with '%s' true", reachable.text)
      :help("check the rows that should lead there, and what was assumed of the host")
  end
  for _, machine in ipairs(translation.machines) do
    -- An inner machine is left with the one around it, and a machine without moves is meant to stay put.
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
