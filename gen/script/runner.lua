-- Holds a script's expectations against what was observed, whichever back end ran it.

local expr = require("base.expr")
local interp = require("interp")
local list = require("base.list")
local phrase = require("script.phrase")
local session = require("script.session")
local story = require("script.story")
local text = require("syntax.text")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

local runner = {}

---@param states State[]
---@return string
local function state_list(states)
  local sorted = list.join(states)
  table.sort(sorted, function(a, b)
    return a.index < b.index
  end)
  local shown = list.map(sorted, function(state)
    return text.name(state.name)
  end)
  return shown[1] and table.concat(shown, " ") or "nothing"
end

---@param condition Expr
---@param seen Observation
---@return string? what it found, if the condition does not hold
local function judge_condition(condition, seen)
  local read, is_listed, absent = {}, {}, nil
  expr.each(condition, function(node)
    local subject = node.var or node.status or node.state
    if subject and not is_listed[subject] then
      local held = node.var and seen.values[node.var]
      absent = absent or node.var and held == nil and node.var
      is_listed[subject] = true
      read[#read + 1] = node.var and held ~= nil and ("%s = %s"):format(subject.name, value.show(held, node.type))
        or node.status and ("%s is %s"):format(subject.name, seen.statuses[subject] and "on" or "off")
        or ("%s is %s"):format(subject.name, seen.active[subject] and "active" or "not active")
    end
  end)
  if absent then
    return ("the state '%s', which holds '%s', is not active"):format(absent.owner.name, absent.name)
  end
  local world = list.with(seen, { fault = error })
  local ok, holds = pcall(interp.evaluate, world, condition)
  if ok and holds then
    return nil
  end
  return (ok and "" or "a division by zero; ") .. (read[1] and table.concat(read, ", ") or "it is false")
end

---Each answers what was wanted and what was found, in a form in which equal means met.
---@type table<string, fun(command: Command, seen: Observation): string, string>
local COMPARE = union.cases("expectation", {
  active = function(command, seen)
    return state_list(command.wanted), state_list(seen.leaves)
  end,
  trace = function(command, seen)
    local function shown(steps)
      return steps[1] and table.concat(steps, " ") or "no exits or entries"
    end
    return shown(command.wanted), shown(seen.trace)
  end,
  outcome = function(command, seen)
    return command.wanted, seen.outcome or "no event sent yet"
  end,
  fired = function(command, seen)
    return value.quote(command.wanted), seen.fired and value.quote(seen.fired) or "no row taken yet"
  end,
  result = function(command, seen)
    return command.wanted, session.result_name(seen.result)
  end,
  condition = function(command, seen)
    local wanted = command.text:gsub("^expect%s*", "")
    return wanted, judge_condition(command.condition, seen) or wanted
  end,
})

---@param command Command an expectation
---@param seen Observation
---@return string? complaint what was wanted and what was found, unless it is met
function runner.complaint(command, seen)
  local wanted, found = COMPARE[command.what](command, seen)
  local what = command.what == "condition" and "" or command.what .. " "
  return wanted ~= found and ("expected %s%s, but found %s"):format(what, wanted, found) or nil
end

---@param seen Observation
---@return string[] facets as text, in the order of FACETS
local function facets(seen)
  local held = {}
  for var, content in pairs(seen.values) do
    -- A fault may come before a state's variables are set.
    if not (var.owner.parent and seen.result == types.results.faulted) then
      held[#held + 1] = ("%s = %s"):format(var.name, value.show(content, var.type))
    end
  end
  table.sort(held)
  return {
    state_list(seen.leaves),
    session.result_name(seen.result),
    table.concat(held, ", "),
    table.concat(seen.calls, " "),
  }
end

local FACETS = { "active states", "result", "variables", "calls" }

---@param wanted Observation
---@param found Observation
---@return string? difference the first
function runner.difference(wanted, found)
  local ours, theirs = facets(wanted), facets(found)
  for index, name in ipairs(FACETS) do
    if ours[index] ~= theirs[index] then
      return ("%s: '%s', not '%s'"):format(name, theirs[index], ours[index])
    end
  end
  return nil
end

---Plays the script again on the interpreter, to give each failure the steps since the one before it.
---@param commands Command[]
---@param failures table<Command, Diagnostic>
---@param machine Machine
local function add_steps(commands, failures, machine)
  local told, steps, heading = story.new(machine), story.no_steps(), "= steps that led here:"
  for _, command in ipairs(commands) do
    local failure = failures[command]
    if failure then
      failure.details = steps.count > 0 and list.join({ heading }, story.steps(steps, machine))
        or { "= no step since the failure before" }
      if runner.complaint(command, told.session:observe()) ~= failure.message then
        table.insert(
          failure.details,
          "= note: the interpreter, which told these steps, differs from the generated C here"
        )
      end
      steps, heading = story.no_steps(), "= steps since the failure before:"
    elseif command.tag ~= "expect" then
      story.add_step(steps, told:perform(command))
    end
  end
end

---@param commands Command[]
---@param observations Observation[] one for each expectation
---@param report Report
---@param machine? Machine with it, each failure shows the steps that led to it
---@return integer met
function runner.judge_all(commands, observations, report, machine)
  local count, met, failures = 0, 0, {}
  for _, command in ipairs(commands) do
    if command.tag == "expect" then
      count = count + 1
      local complaint = runner.complaint(command, observations[count])
      failures[command] = complaint and report:add("expectation", command.span, "%s", complaint)
      met = met + (complaint and 0 or 1)
    end
  end
  if machine and met < count then
    add_steps(commands, failures, machine)
  end
  return met
end

---Reports the invariant that the last of the commands broke, with the steps as the interpreter tells them.
---@param commands Command[]
---@param found Break
---@param report Report
---@param machine Machine
function runner.report_break(commands, found, report, machine)
  local told, steps, last = story.new(machine), story.no_steps(), commands[#commands]
  for _, command in ipairs(commands) do
    if command.tag ~= "expect" then
      story.add_step(steps, told:perform(command))
    end
  end
  local breach = list.find(told.session.breaches, function(each)
    return each.invariant.text == found.text
  end)
  local span = breach and breach.invariant.span or last.span or machine.span
  local whose = breach and breach.guest and (" of the hosted machine '%s'"):format(breach.guest) or ""
  local why = breach and phrase.breach(breach) or "the generated C says so, but the interpreter does not"
  local failure = report:add("broken-invariant", span, "the invariant '%s'%s is broken: %s", found.text, whose, why)
  failure.details = list.join({ "= steps that led here:" }, story.steps(steps, machine))
  failure:note(breach and last.span, "the script ends at this command")
end

---Plays a script on the interpreter, and tells what each command did.
---@param commands Command[]
---@param machine Machine
---@param say fun(line: string)
function runner.explain(commands, machine, say)
  local told = story.new(machine)
  for _, command in ipairs(commands) do
    local lines
    if command.tag == "expect" then
      local complaint = runner.complaint(command, told.session:observe())
      lines = { complaint and "failed  " .. complaint }
    else
      lines = story.lines(told:perform(command), machine)
    end
    say(table.concat(story.headed(command, lines), "\n"))
  end
end

return runner
