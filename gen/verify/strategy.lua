-- Decides which searches to run. The first follows the machine exactly. If that is too large, or has to sample an
-- input, others follow it loosely: they allow runs that it cannot make, so they can still prove it. A failure counts
-- only once it has been replayed, and a proof only from a complete search that sampled nothing. A search that
-- comes by a goal is run again, to get the way there.

local blurring = require("verify.blurring")
local goals = require("verify.goals")
local list = require("base.list")

---@class Attempt
---@field precision Precision
---@field translation Translation
---@field time "exact"|"free"|"sampled" ticks of any length, timers that end at any tick, or ticks of a few lengths
---@field deferred? "few"|"unordered"|"pooled" how it follows deferred events, if not as they are
---@field is_unaliased? boolean each pointer from outside leads to a new struct, as in a script; it proves nothing
---@field is_deep? boolean depth first, which needs less memory but finds longer counterexamples
---@field seeks_deadlocks? boolean
---@field goal? integer it fails there, and nowhere else
---@field seconds number
---@field most_states? integer makes it a quick one, which also gets only a few seconds of work

---@class SearchResult
---@field outcome "complete"|"failure"|"bounded"
---@field bound? "time"|"memory"|"allocation"|"choices"|"timers"|"waiting"|"parts"|"accident"
---@field has_omissions? boolean it left out runs after which too much waited
---@field has_aliases? boolean it has let a pointer from outside lead to a struct that the machine knew
---@field last_words? string of a search that stopped by accident
---@field states integer
---@field entered table<integer, boolean> by the numbers of states
---@field left table<integer, boolean>
---@field sampled table<integer, boolean> by the ids of quantities
---@field variety table<integer, integer> about how many values a variable had
---@field grows table<integer, boolean> whether it still took new ones late in the search
---@field reached table<integer, boolean> by the numbers of goals
---@field is_live? boolean a row can still fire from each state that it met
---@field told? string[] the failing run, if it can be told

---@class Searcher
---@field translate fun(precision: Precision): Translation
---@field search fun(attempt: Attempt): SearchResult
---@field replay fun(translation: Translation, told: string[], goal: integer?): Counterexample?
---@field minds_deadlocks? boolean
---@field persistence? number how many more seconds deadlock is worth, once all else has been decided
---@field seconds_left fun(): number

---@class Verdict
---@field outcome "proved"|"failed"|"undecided"
---@field attempt Attempt that proved it; otherwise the most exact one
---@field result SearchResult of that attempt
---@field counterexample? Counterexample
---@field ways table<integer, Counterexample|false> to each goal; false if there is none, and nil if that is not decided
---@field is_glimpsed table<integer, boolean> the goals that some search came by

local strategy = {}

strategy.EXACT = { approximated = {}, budget = { declared = 1 << 16, undeclared = 256 } } ---@type Precision
local WIDE = { declared = 1 << 16, undeclared = 1 << 16 }
local NARROW = { declared = 0, undeclared = 0 }
local QUICK_STATES, MANY_VALUES = 100000, 12
local LONG_RUN, SHORTENING_SECONDS = 20, 10

---Whether the attempt follows the machine as closely as any does.
---@param attempt Attempt
---@return boolean
function strategy.is_exact(attempt)
  return attempt.precision == strategy.EXACT
    and attempt.time == "exact"
    and not (attempt.deferred or attempt.is_unaliased)
end

---The quantities that took so many values that they are likely to be why a search did not end.
---@param translation Translation
---@param result SearchResult
---@return Quantity[]
function strategy.most_varied(translation, result)
  local function variety(quantity)
    return quantity.is_approximated and 0
      or math.max(result.variety[quantity.id] or 0, quantity.values and #quantity.values or 0)
  end
  local most = 0
  for _, quantity in ipairs(translation.quantities.all) do
    most = math.max(most, variety(quantity))
  end
  return list.filter(translation.quantities.all, function(quantity)
    return variety(quantity) >= math.max(MANY_VALUES, most // 2)
  end)
end

---A checksum takes very many values, while the lengths and the indices beside it have to stay exact.
---@param translation Translation
---@param result SearchResult
---@return Quantity[] variables that are each worth approximating alone
local function likely_checksums(translation, result)
  local has_indices = list.find(translation.plans, function(plan)
    return plan.has_indices
  end)
  local varied = list.filter(has_indices and translation.quantities.all or {}, function(quantity)
    return not quantity.is_approximated and (result.variety[quantity.id] or 0) >= MANY_VALUES
  end)
  table.sort(varied, function(a, b)
    local more = result.variety[a.id] - result.variety[b.id]
    return more > 0 or more == 0 and a.id < b.id
  end)
  return { varied[1], varied[2] }
end

---@param translation Translation
---@param result SearchResult
---@return Quantity[]
function strategy.sampled(translation, result)
  return list.filter(translation.quantities.all, function(quantity)
    return result.sampled[quantity.id]
  end)
end

---@param precision Precision
---@return string
local function key_of(precision)
  local budget = precision.budget
  return ("%d %d %s %s"):format(
    budget.declared,
    budget.undeclared,
    precision.blurs,
    table.concat(list.sorted_keys(precision.approximated), ",")
  )
end

---The attempts that may do better than one that decided nothing, the most promising first.
---@param attempt Attempt
---@param result SearchResult
---@return table[] changes to it
local function successors(attempt, result)
  local translation, precision, found = attempt.translation, attempt.precision, {}
  local is_bounded, sampled = result.outcome == "bounded", strategy.sampled(translation, result)
  local is_first = strategy.is_exact(attempt)
  local function add(is_wanted, changes)
    found[#found + 1] = is_wanted and changes or nil
  end
  if result.outcome == "failure" then
    add(result.has_aliases, { is_unaliased = true, is_deep = false })
    add(translation.has_timers and not translation.is_loose, { time = "sampled", is_deep = false })
    return attempt.deferred == "pooled" and { { deferred = "unordered", is_deep = false } }
      or attempt.time == "exact" and not attempt.deferred and found
      or {}
  elseif attempt.deferred == "few" or attempt.is_unaliased then
    add(is_bounded and result.bound ~= "waiting", { is_deep = true })
    return found
  end
  local function approximating(more)
    local approximated = list.with(precision.approximated)
    for _, quantity in ipairs(list.join(sampled, more)) do
      approximated[quantity.key] = true
    end
    return { precision = list.with(precision, { approximated = approximated }), is_deep = false }
  end
  local growing = list.filter(translation.quantities.all, function(quantity)
    return result.grows[quantity.id] and not quantity.is_approximated
  end)
  local has_long_table = list.find(translation.quantities.all, function(quantity)
    return quantity.values and #quantity.values > 4 * MANY_VALUES
  end)
  local has_16_bits = list.find(sampled, function(quantity)
    return quantity.type.kind == "int" and quantity.kind ~= "time" and (quantity.type.bits == 16 or quantity.cuts[2])
  end)
  local may_loosen = attempt.time ~= "sampled" and precision.budget == strategy.EXACT.budget
  local defers = not attempt.deferred and list.find(translation.plans, function(plan)
    return plan.uses.defer
  end)
  add(may_loosen and is_bounded and defers, { deferred = "pooled", is_deep = false })
  add(is_first and is_bounded and defers, { deferred = "few", is_deep = false })
  local has_long_array = list.find(translation.quantities.all, function(quantity)
    return quantity.is_relevant and quantity.kind ~= "binding" and (quantity.type.count or 0) > blurring.SHORT
  end)
  add(
    may_loosen and is_bounded and has_long_array,
    { precision = list.with(precision, { blurs = true }), is_deep = false }
  )
  for _, quantity in ipairs(likely_checksums(translation, result)) do
    add(may_loosen and is_bounded, approximating({ quantity }))
  end
  add(may_loosen, approximating(is_bounded and growing))
  add(may_loosen and is_bounded, approximating(strategy.most_varied(translation, result)))
  add(may_loosen and is_bounded and translation.has_timers, { time = "free", is_deep = false })
  add(is_first and is_bounded and has_long_table, { precision = { approximated = {}, budget = NARROW } })
  add(is_first and not is_bounded and has_16_bits, { precision = { approximated = {}, budget = WIDE } })
  add(is_bounded, { is_deep = true })
  return found
end

---@param searcher Searcher
---@param attempt Attempt
---@return SearchResult
---@return Counterexample?
local function try(searcher, attempt)
  local result = searcher.search(attempt)
  local found = result.told and searcher.replay(attempt.translation, result.told, attempt.goal) or nil
  if found and attempt.is_deep and found.steps > LONG_RUN then
    local shortening = { is_deep = false, deferred = "few", seconds = SHORTENING_SECONDS }
    local _, other = try(searcher, list.with(attempt, shortening))
    found = other and other.steps < found.steps and other or found
  end
  return result, found
end

-- A search that has outgrown its deferred events once is the less likely to end, the more it keeps of them.
local DEEP_ORDER = { pooled = 1, few = 2, unordered = 3 }

---@param planned Attempt a deep one
---@param attempt Attempt that is planned later
---@return boolean
local function goes_before(planned, attempt)
  return not attempt.deferred or (DEEP_ORDER[planned.deferred] or math.huge) < DEEP_ORDER[attempt.deferred]
end

---Only a search that follows all data as it is can tell that nothing will happen.
---@param attempt Attempt
---@return boolean
local function can_see_deadlocks(attempt)
  return not (attempt.translation.is_loose or attempt.is_unaliased) and (attempt.deferred or "few") == "few"
end

---Decides what a search lets be decided of the goals.
---@param searcher Searcher
---@param verdict Verdict is changed
---@param attempt Attempt
---@param result SearchResult
---@param is_proof boolean
local function follow_goals(searcher, verdict, attempt, result, is_proof)
  for goal = goals.DEADLOCK, #attempt.translation.reachables do
    local is_seen_well = goal ~= goals.DEADLOCK or result.is_live and attempt.time == "exact"
    if verdict.ways[goal] == nil and result.reached[goal] then
      local again = list.with(attempt, { goal = goal, most_states = false, seconds = 2 * attempt.seconds })
      again.seeks_deadlocks, verdict.is_glimpsed[goal] = goal == goals.DEADLOCK, true
      verdict.ways[goal] = attempt.deferred ~= "pooled" and select(2, try(searcher, again)) or nil
    elseif verdict.ways[goal] == nil and is_proof and is_seen_well then
      verdict.ways[goal] = false
    end
  end
end

---@param verdict Verdict
---@return Invariant[] reachables of which it is not known whether a run reaches them
function strategy.undecided(verdict)
  return list.map(verdict.attempt.translation.reachables, function(reachable, goal)
    return verdict.ways[goal] == nil and reachable or nil
  end)
end

---@param searcher Searcher
---@return Verdict
function strategy.decide(searcher)
  local quick, deep, is_planned, translations = {}, {}, {}, {}
  local function plan(attempt)
    local manner = ("%s %s %s %s"):format(
      attempt.time,
      attempt.is_deep or false,
      attempt.deferred,
      attempt.is_unaliased
    )
    local key = key_of(attempt.precision) .. " " .. manner
    if not is_planned[key] then
      is_planned[key] = true
      local place = 1
      while attempt.is_deep and deep[place] and goes_before(deep[place], attempt) do
        place = place + 1
      end
      table.insert(attempt.is_deep and deep or quick, place, attempt)
    end
  end
  plan({ precision = strategy.EXACT, time = "exact" })
  local verdict, whole_time = { outcome = "undecided", ways = {}, is_glimpsed = {} }, searcher.seconds_left()
  repeat
    -- Quick attempts beget more, which must leave half of the time to the deep ones.
    local is_late = deep[1] and searcher.seconds_left() < whole_time / 2
    local attempt = not is_late and table.remove(quick, 1) or table.remove(deep, 1) ---@type Attempt
    local key = key_of(attempt.precision)
    translations[key] = translations[key] or searcher.translate(attempt.precision)
    local left = searcher.seconds_left()
    attempt.translation = translations[key]
    attempt.seconds = (deep[1] or not attempt.is_deep) and left / 2 or left
    if verdict.outcome == "proved" and not strategy.undecided(verdict)[1] then
      attempt.seconds = math.min(attempt.seconds, searcher.persistence)
    elseif searcher.minds_deadlocks and goals.ever_ready(attempt.translation) then
      verdict.ways[goals.DEADLOCK] = false
    end
    attempt.most_states = not attempt.is_deep and QUICK_STATES or nil
    attempt.seeks_deadlocks = searcher.minds_deadlocks
      and verdict.ways[goals.DEADLOCK] == nil
      and can_see_deadlocks(attempt)
    local result, counterexample = try(searcher, attempt)
    local has_sampled = attempt.time == "sampled" or attempt.is_unaliased or next(result.sampled)
    local is_proof = result.outcome == "complete" and not has_sampled
    if counterexample then
      return list.with(
        verdict,
        { outcome = "failed", attempt = attempt, result = result, counterexample = counterexample }
      )
    elseif is_proof or strategy.is_exact(attempt) and verdict.outcome ~= "proved" then
      verdict.outcome, verdict.attempt, verdict.result = is_proof and "proved" or "undecided", attempt, result
    end
    follow_goals(searcher, verdict, attempt, result, is_proof)
    local is_open = strategy.undecided(verdict)[1] or searcher.persistence and verdict.ways[goals.DEADLOCK] == nil
    for _, changes in ipairs(list.reversed(successors(attempt, result))) do
      plan(list.with(attempt, changes))
    end
    if verdict.outcome == "proved" then
      -- Looser searches could add nothing.
      quick, deep = {}, list.filter(is_open and deep or {}, strategy.is_exact)
    end
  until not (quick[1] or deep[1]) or searcher.seconds_left() <= 0
  return verdict
end

return strategy
