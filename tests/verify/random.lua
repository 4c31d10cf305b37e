-- Holds the verifier against an exhaustive search with the interpreter, on small random machines; see --help.

package.path = "gen/?.lua;gen/?/init.lua;tests/lua/?.lua;tests/?.lua;" .. package.path

local parser = require("argparse")("random.lua", "Compares the verifier with the interpreter on random machines.")
parser:argument("first", "The first seed.", "1"):convert(math.tointeger)
parser:argument("count", "How many machines.", "1"):convert(math.tointeger)
parser:option("--seeds", "These seeds instead."):args("+"):convert(math.tointeger)
parser:option("--opt", "The build to search.", "speed"):choices({ "speed", "size" })
parser:flag("--data", "Machines with arrays, structs and procedures, and few states.")
parser:flag("--members", "Small owners, whose members talk and often deadlock.")
parser:flag("--show", "Print each spec, and what came of it.")
local args = parser:parse()

local compile = require("support.compile")
local counterexample = require("pipeline.counterexample")
local data_machine = dofile("tests/verify/data_machine.lua")
local explore = dofile("tests/verify/explore.lua")
local goals = require("verify.goals")
local instances = require("model.instances")
local list = require("base.list")
local machine_model = require("model.machine")
local member_machine = dofile("tests/verify/member_machine.lua")
local random_machine = require("random.machine")
local strategy = require("verify.strategy")
local system = require("cli.support.system")
local types = require("base.types")
local value = require("base.value")
local verify = require("verify")

local MOST_CALLS, FEW_STATES = 3000, 10000
local SETTINGS = { internal = {} }

local spin = require("cli.support.spin").new(1024, function() end)

local function checked(text)
  return compile.must(text, { stop_after = "check" }).program.main
end

--- A random spec, with short times, few values from outside, and a host that writes and applies a little.
local function small_spec(seed)
  local text = random_machine.text((random_machine.generate(seed, nil, true)))
  text = text:gsub("%f[%w](%d+)ms", function(time)
    return time % 4 .. "ms"
  end)
  -- The interpreter tries only a few lengths of ticks, which is enough to compare `dt` but not to compute with it.
  text = text:gsub("%f[%w]dt%f[%W]", "elapsed"):gsub("%f[%w](%d+) < elapsed", "dt > %1")
  text = text:gsub("(%l+) > (%d+)", function(clock, time)
    return (clock == "elapsed" or clock == "dt") and clock .. " > " .. time % 4
  end)
  text = text:gsub(" & 15", " & 3"):gsub("\n%s*log = [^\n]*", ""):gsub("(p%d: [iu]%d+)", "%1 in 0..2")
  text = text:gsub("(output %w+%(p1: %w+) in 0%.%.2", "%1")
  text = text:gsub("(_f%d%b(): [iu]%d+)", "%1 in {0, 3}"):gsub("(_f%d%b(): f%d+)", "%1 in {0.0, 2.5}")
  -- Beside such a weight, no seed that can be found draws another child.
  text = text:gsub("1e300?", "3.0")
  local head, tail = text:match("^(.*machine subject {)(.*)$")
  tail = seed % 3 == 0 and tail:gsub("status z1", "host %0"):gsub("var (v%d: bool)", "host var %1", 1) or tail
  local states = list.names(checked(head .. tail).states)
  local form = '  reachable in("%s")\n  reachable in("%s") and not in("%s")\n}\n'
  return head .. tail:gsub("}\n$", form:format(states[#states], states[seed % #states + 1], states[1]))
end

local function patiently()
  return 20
end

--- A machine that is too large for the interpreter gets a single attempt.
local function decide(machine, is_small, minds_deadlocks)
  local attempts, exact = is_small and 8 or 1, verify.translate(machine, SETTINGS, strategy.EXACT, args.opt)
  local verdict = strategy.decide({
    translate = function(precision)
      return precision == strategy.EXACT and exact or verify.translate(machine, SETTINGS, precision, args.opt)
    end,
    search = function(attempt)
      attempts = attempts - (attempt.goal and 0 or 1)
      attempt.most_states = is_small and attempt.most_states or FEW_STATES
      return spin:search(attempt, patiently)
    end,
    replay = counterexample.replay,
    minds_deadlocks = minds_deadlocks,
    seconds_left = function()
      return attempts
    end,
  })
  return verdict, exact
end

--- Loose searches must still find all that the interpreter does. Answers the name of one that finds nothing.
local function blind_search(machine, translation, with_data)
  local attempts = {}
  if with_data then
    local precision = { approximated = {}, budget = strategy.EXACT.budget }
    for _, quantity in ipairs(translation.quantities.all) do
      precision.approximated[quantity.key] = quantity.is_input
        or quantity.subject.role == "variable"
        or quantity.subject.key == "#elapsed"
    end
    precision.blurs = true
    local loose = verify.translate(machine, SETTINGS, precision, args.opt)
    attempts[1] = { translation = loose, precision = precision, time = "free" }
  end
  attempts[#attempts + 1] = { translation = translation, precision = strategy.EXACT, time = "exact" }
  for _, attempt in ipairs(attempts) do
    for _, deferred in ipairs({ "unordered", "pooled" }) do
      local result = spin:search(list.with(attempt, { most_states = FEW_STATES, deferred = deferred }), patiently)
      if result.outcome == "complete" and not next(result.sampled) then
        return ("%s time and %s deferred events"):format(attempt.time, deferred)
      end
    end
  end
end

local function keeping_invariants(text, is_kept, keeps_reachables)
  local function filter(machine)
    for _, state in ipairs(machine_model.all_states(machine)) do
      state.invariants = list.filter(state.invariants, is_kept)
      state.reachables = keeps_reachables and state.reachables or {}
    end
    list.map(machine_model.inner_machines(machine), filter)
    return machine
  end
  return filter(checked(text))
end

local function is_spelt_exactly(type)
  type = types.innermost(type)
  return not (
    type.kind == "float"
    or type.target
    or list.find(type.fields or {}, function(field)
      return not is_spelt_exactly(field.type)
    end)
  )
end

--- The states and the variables of an instance and of its members, as conditions.
local function facts_of(instance, prefix)
  local facts = list.map(instance:is_running() and instance:leaves() or {}, function(state)
    return not state.is_implied and ("in(%s%s)"):format(prefix, state.name) or nil
  end)
  for _, var in ipairs(instance.machine.root.vars) do
    local is_plain = is_spelt_exactly(var.type) and instance.values[var] ~= math.mininteger
    facts[#facts + 1] = is_plain and ("%s%s == %s"):format(prefix, var.name, value.show(instance.values[var], var.type))
      or nil
  end
  for _, member in ipairs(instance.machine.members) do
    for place, child in ipairs(instance.members[member]) do
      list.extend(facts, facts_of(child, prefix .. instances.name(member, place - 1) .. "."))
    end
  end
  return facts
end

--- A spec whose only invariant says that the machine is never as it is in this instance.
local function denying(text, instance)
  local facts = list.join({ "true" }, facts_of(instance, ""))
  for _, status in ipairs(instance.machine.statuses) do
    facts[#facts + 1] = (instance.statuses[status] and "" or "not ") .. status.name
  end
  local bare = text:gsub("\n%s*invariant [^\n]*", ""):gsub("\n%s*reachable [^\n]*", "")
  return bare:gsub("}\n$", ("  invariant not (%s)\n}\n"):format(table.concat(facts, " and ")))
end

local function entered_by(verdict)
  local names = {}
  for state, number in pairs(verdict.attempt.translation.state_numbers) do
    names[state.span.from .. state.name] = state.parent and verdict.result.entered[number] or nil
  end
  return names
end

local function compare_states(found, verdict)
  local theirs, ours = entered_by(verdict), {}
  for state in pairs(found.entered) do
    local key = state and state.parent and state.span.from .. state.name
    if key and not theirs[key] then
      return "the verifier never enters " .. state.name
    end
    ours[key or false] = true
  end
  local is_exact = found.is_complete and strategy.is_exact(verdict.attempt)
  for _, key in ipairs(is_exact and list.sorted_keys(theirs) or {}) do
    if not ours[key] then
      return "only the verifier enters " .. key:match("%d+(.*)")
    end
  end
end

local function compare_goals(found, verdict)
  local is_exact = found.is_complete and strategy.is_exact(verdict.attempt)
  for goal = goals.DEADLOCK, #verdict.attempt.translation.reachables do
    local reachable, way = verdict.attempt.translation.reachables[goal], verdict.ways[goal]
    local name, is_found = reachable and reachable.text or "a deadlock", found.deadlocks
    if reachable then
      is_found = found.reached[reachable.span.from]
    end
    if way == nil and is_exact then
      return "the verifier does not decide " .. name
    elseif way == false and is_found then
      return "only the interpreter comes to " .. name
    elseif way and not is_found and found.is_complete then
      return ("only the verifier comes to %s\n%s"):format(name, way.script)
    end
  end
end

--- Answers what is wrong, or else nil and how far the comparison went.
local function compare(text, seed)
  local found =
    explore(checked(text), (args.data or args.members) and 4 * MOST_CALLS or MOST_CALLS, args.data and { 0 })
  local verdict = decide(
    keeping_invariants(text, function(invariant)
      return not found.broken[invariant.text]
    end, true),
    found.is_complete or found.faults,
    true
  )
  if found.faults then
    return verdict.outcome ~= "failed" and "the interpreter faults, and the verifier says " .. verdict.outcome or nil,
      "fault"
  elseif found.is_complete and verdict.outcome ~= "proved" then
    local script = verdict.counterexample and verdict.counterexample.script or ""
    return ("the interpreter finds nothing, and the verifier says %s\n%s"):format(verdict.outcome, script)
  elseif verdict.outcome == "failed" then
    return nil, "failure beyond the interpreter's reach"
  end
  local problem = verdict.outcome == "proved" and compare_states(found, verdict) or compare_goals(found, verdict)
  local wrong = list.map(list.sorted_keys(found.broken), function(broken)
    return keeping_invariants(text, function(invariant)
      return invariant.text == broken
    end)
  end)
  wrong[#wrong + 1] = checked((denying(text, found.last)))
  for _, machine in ipairs(wrong) do
    local other, exact = decide(machine, found.is_complete)
    if other.outcome == "proved" or other.outcome == "undecided" and found.is_complete then
      problem = problem or "the interpreter breaks an invariant, and the verifier says " .. other.outcome
    end
    local blind = blind_search(machine, exact, (args.data or seed % 2 == 0) and machine == wrong[#wrong])
    problem = problem or blind and "a search with " .. blind .. " misses a state of the interpreter"
  end
  return problem or nil,
    (found.is_complete and "complete" or "partial") .. (verdict.ways[goals.DEADLOCK] and " with a deadlock" or "")
end

local failed, tally, seeds = 0, {}, args.seeds or {}
for index = 1, args.seeds and 0 or args.count do
  seeds[index] = args.first + index - 1
end
for _, seed in ipairs(seeds) do
  local text = (args.data and data_machine or args.members and member_machine or small_spec)(seed)
  local ok, problem, extent = xpcall(compare, debug.traceback, text, seed)
  if problem then
    failed = failed + 1
    print(("seed %d: %s"):format(seed, not ok and problem.message or problem))
  else
    tally[extent] = (tally[extent] or 0) + 1
  end
  io.write(args.show and ("%sseed %d: %s\n"):format(text, seed, extent) or "")
  io.flush()
end
system.clean_up()
local extents = list.map(list.sorted_keys(tally), function(extent)
  return ("%s: %d"):format(extent, tally[extent])
end)
print(("%d passed (%s), %d failed"):format(#seeds - failed, table.concat(extents, ", "), failed))
os.exit(failed == 0)
