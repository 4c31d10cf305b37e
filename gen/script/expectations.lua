-- Holds a script's expectations against what was observed, whichever back end ran it.

local expr = require("base.expr")
local faults = require("base.faults")
local interp = require("interp")
local list = require("base.list")
local session = require("script.session")
local text = require("syntax.text")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

local expectations = {}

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
  local holds, fault = interp.look(seen, condition)
  local found = read[1] and table.concat(read, ", ") or "it is false"
  return not holds and (fault and faults[fault.reason] .. "; " or "") .. found or nil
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
  emitted = function(command, seen)
    local function shown(outputs, written)
      local parts = list.map(outputs, function(each, place)
        -- An output that is written without arguments may have any.
        local model = written[place]
        local is_bare = #each.args == 0 or model and model.output == each.output and #model.args == 0
        return is_bare and text.name(each.output.name) or session.show_call(each.output, each.args)
      end)
      return parts[1] and table.concat(parts, " ") or "nothing"
    end
    return shown(command.wanted, {}), shown(seen.emitted, command.wanted)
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
function expectations.complaint(command, seen)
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
function expectations.difference(wanted, found)
  local ours, theirs = facets(wanted), facets(found)
  for index, name in ipairs(FACETS) do
    if ours[index] ~= theirs[index] then
      return ("%s: '%s', not '%s'"):format(name, theirs[index], ours[index])
    end
  end
  return nil
end

---@param commands Command[]
---@param observations Observation[] one for each expectation
---@param report Report
---@return integer met
---@return table<Command, Diagnostic> failures
function expectations.judge_all(commands, observations, report)
  local count, met, failures = 0, 0, {}
  for _, command in ipairs(commands) do
    if command.tag == "expect" then
      count = count + 1
      local complaint = expectations.complaint(command, observations[count])
      failures[command] = complaint and report:add("expectation", command.span, "%s", complaint)
      met = met + (complaint and 0 or 1)
    end
  end
  return met, failures
end

return expectations
