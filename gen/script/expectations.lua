-- Holds a script's expectations against what was observed, whichever back end ran it.

local code = require("model.code")
local expr = require("base.expr")
local instances = require("model.instances")
local interp = require("interp")
local list = require("base.list")
local pointees = require("script.pointees")
local scalars = require("model.scalars")
local session = require("script.session")
local text = require("syntax.text")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")
local wording = require("script.wording")

local expectations = {}

local MOST_SHOWN_WHOLE = 16 -- scalars
local MET = {} --[[@as Observation]]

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
---@return Expr condition with the numbered structs as they were observed
local function bound(condition, seen)
  return expr.rewrite(condition, function(node)
    local held = node.tag == "const"
      and pointees.mapped(node.value, node.type, function(struct)
        return struct.number and seen.structs[pointees.key(struct)] or struct
      end)
    return held and held ~= node.value and list.with(node, { value = held }) or nil
  end)
end

---@param node Expr
---@return string
local function spelt(node)
  return node.tag == "const" and not node.constant and wording.value(node.value, node.type) or code.expression(node)
end

---How a large array or struct differs from what it was to equal.
---@param node Expr
---@param parts Seen
---@return string?
local function inequality(node, parts)
  local left, right = table.unpack(node.op == "==" and node.operands or {})
  if not (left and parts[node] == false and scalars.count(left.type) > MOST_SHOWN_WHOLE) then
    return nil
  elseif left.tag == "const" then
    left, right = right, left
  end
  return wording.changes(wording.part(left, parts, spelt), parts[right], parts[left], left.type, function(name, _, held)
    return name .. " = " .. held
  end)
end

---Where the instance is that `in(...)` asks about.
---@param node Expr
---@param seen Observation
---@param parts Seen
---@return string
local function whereabouts(node, seen, parts)
  local world, names, given = seen, {}, 0
  for place, member in ipairs(node.path) do
    given = given + (member.is_array and 1 or 0)
    local index = member.is_array and parts[node.operands[given]] or 0
    world = world.members[member][index + 1] --[[@as Observation]]
    names[place] = instances.name(member, index)
  end
  return ("%s is %s"):format(table.concat(names, "."), wording.position(world.leaves, world.result))
end

---@param condition Expr
---@param seen Observation
---@param parts Seen
---@return string
local function readings(condition, seen, parts)
  local read, is_told = {}, {}
  local function tell(line)
    read[#read + 1], is_told[line] = not is_told[line] and line or nil, true
  end
  wording.each_reading(condition, function(node)
    local held, difference = parts[node], inequality(node, parts)
    if node.var then
      held = seen.values[node.var]
    end
    if difference then
      is_told[node.operands[1]], is_told[node.operands[2]] = true, true
      tell(difference)
    elseif node.status then
      tell(("%s is %s"):format(node.status.name, seen.statuses[node.status] and "on" or "off"))
    elseif node.tag == "active" then
      tell(("%s is %s"):format(node.state.name, seen.active[node.state] and "active" or "not active"))
    elseif node.tag == "owned_in" and held ~= nil then
      tell(whereabouts(node, seen, parts))
    elseif
      held ~= nil
      and not is_told[node]
      and (node.var or node.path or node.subroutine or wording.is_part(node))
    then
      tell(("%s = %s"):format(wording.part(node, parts, spelt), wording.contents(held, node.type)))
    end
  end)
  return table.concat(read, ", ")
end

---@param command Command
---@param seen Observation
---@return string? what it found, if the condition does not hold
local function judge_condition(command, seen)
  local condition, parts = (command.structs or {})[1] and bound(command.condition, seen) or command.condition, {}
  local absent = expr.find(condition, function(node)
    return node.var and seen.values[node.var] == nil
  end)
  if absent then
    return ("the state '%s', which holds '%s', is not active"):format(absent.var.owner.name, absent.var.name)
  end
  local holds, fault = interp.look(seen, condition, parts)
  if holds then
    return nil
  end
  local read = readings(condition, seen, parts)
  if not fault then
    return read ~= "" and read or "it is false"
  end
  local why = wording.fault(fault.reason, fault.culprit, fault.held)
  return (fault.culprit.tag == "checked" and "that " or "") .. why .. (read ~= "" and "; " .. read or "")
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
    return wanted, judge_condition(command, seen) or wanted
  end,
})

---@param command Command an expectation
---@param seen Observation
---@return string? complaint what was wanted and what was found, unless it is met
function expectations.complaint(command, seen)
  if seen == MET then
    return nil
  end
  local wanted, found = COMPARE[command.what](command, seen)
  local what = command.what == "condition" and "" or command.what .. " "
  return wanted ~= found and ("expected %s%s, but found %s"):format(what, wanted, found) or nil
end

---Forgets an observation that meets its expectation. A long script would otherwise keep each version of each array.
---@param command Command
---@param seen Observation
---@return Observation
function expectations.unless_met(command, seen)
  return expectations.complaint(command, seen) and seen or MET
end

---@param seen Observation
---@return string
local function variables(seen)
  local held = {}
  for var, content in pairs(seen.values) do
    -- A fault may come before a state's variables are set.
    if not (var.owner.parent and seen.result == types.results.faulted) then
      held[#held + 1] = ("%s = %s"):format(var.name, value.show(content, var.type))
    end
  end
  table.sort(held)
  return table.concat(held, ", ")
end

---@param seen Observation
---@return string
local function members(seen)
  local found = {}
  for member, worlds in pairs(seen.members or {}) do
    local each = list.map(worlds, function(world, place)
      ---@cast world Observation
      local parts = { wording.position(world.leaves, world.result), variables(world), members(world) }
      return ("%s %s"):format(instances.name(member, place - 1), table.concat(parts, " "):match("^(.-) *$"))
    end)
    found[member.index] = table.concat(each, "; ")
  end
  return table.concat(found, "; ")
end

---@param seen Observation
---@return string[] facets as text, in the order of FACETS
local function facets(seen)
  local outputs = list.map(seen.emitted or {}, function(each)
    return session.show_call(each.output, each.args)
  end)
  return {
    state_list(seen.leaves),
    session.result_name(seen.result),
    variables(seen),
    table.concat(seen.calls, " "),
    table.concat(outputs, " "),
    members(seen),
  }
end

local FACETS = { "active states", "result", "variables", "calls", "outputs", "members" }

local LONGEST_FACET = 200

---Two texts, or of long ones the place where they begin to differ.
---@param a string
---@param b string
---@return string
---@return string
local function excerpts(a, b)
  local at = 1
  while a:byte(at) == b:byte(at) do
    at = at + 1
  end
  local from = math.max(#a, #b) > LONGEST_FACET and math.max(at - LONGEST_FACET // 2, 1) or 1
  local function excerpt(whole)
    local to = from + LONGEST_FACET
    return (from > 1 and "..." or "") .. whole:sub(from, to) .. (to < #whole and "..." or "")
  end
  return excerpt(a), excerpt(b)
end

---@param wanted Observation
---@param found Observation
---@return string? difference the first
function expectations.difference(wanted, found)
  local ours, theirs = facets(wanted), facets(found)
  for index, name in ipairs(FACETS) do
    if ours[index] ~= theirs[index] then
      return ("%s: '%s', not '%s'"):format(name, excerpts(theirs[index], ours[index]))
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
