-- Turns what the search tells of a failing run into the lines of a script.

local domain = require("base.domain")
local find_seed = require("verify.seeds")
local list = require("base.list")
local new_timing = require("verify.timing")
local text = require("syntax.text")
local types = require("base.types")
local value = require("base.value")

---One call of the host, and what it meets.
---@class TrailStep
---@field call Call
---@field told table<Quantity, Value[]> each value that was chosen for an input
---@field order Quantity[]
---@field draws Draw[]
---@field request? string
---@field tick? integer which tick it is

local trail = {}

local HOWS = { [0] = "", "restart ", "resume ", "utilize ", "randomize " }

---A value as a script writes it.
---@param held Value
---@param type Type
---@return string
local function written(held, type)
  if held == math.huge or held == -math.huge then
    return ("%s(%s1.0 / 0.0)"):format(type.name, held < 0 and "-" or "")
  end
  return type == types.result and type.members[held + 1] or value.show(held, type)
end

---@param translation Translation
---@param owner string the name of the machine that calls it
---@param callee Function
---@param answers Value[]
---@return string
local function stub(translation, owner, callee, answers)
  local is_shared = list.find(translation.machines, function(machine)
    return machine.name ~= owner and machine.named["function"][callee.name]
  end)
  local shown = list.map(answers, function(answer)
    return written(answer, callee.type)
  end)
  while shown[2] and shown[#shown] == shown[#shown - 1] do
    shown[#shown] = nil
  end
  return ("stub %s%s = %s"):format(is_shared and owner .. "." or "", callee.name, table.concat(shown, ", "))
end

---@param translation Translation
---@param step TrailStep
---@return string
local function arguments(translation, step)
  local shown = list.map(step.call.subject.params, function(param)
    local told = step.told[translation.quantities.by_subject[param]]
      or { param.domain and param.domain[1].low or value.zero(param.type) }
    return written(told[1], param.type)
  end)
  return shown[1] and "(" .. table.concat(shown, ", ") .. ")" or ""
end

---@param translation Translation
---@param step TrailStep
---@param lengths integer[]
---@param show_duration fun(time: integer): string
---@return string[]
local function lines_of(translation, step, lengths, show_duration)
  local lines = list.map(step.order, function(quantity)
    if quantity.kind == "answer" then
      return stub(translation, translation.quantities.titles[quantity.plan], quantity.subject, step.told[quantity])
    end
    return quantity.kind == "variable"
        and ("set %s = %s"):format(quantity.label, written(step.told[quantity][1], quantity.type))
      or nil
  end)
  local seed, length = step.draws[1] and find_seed(step.draws), lengths[step.tick] or 0
  local rest = step.call.tag == "send" and arguments(translation, step)
    or step.request
    or length > 0 and " " .. show_duration(length)
    or ""
  return list.join(lines, { seed and "seed " .. seed or nil }, { step.call.command .. rest })
end

---@param translation Translation
---@param told string[] the search's lines, without their prefix
---@return TrailStep[]
---@return Timing
local function read(translation, told)
  local steps, timing, guests = {}, new_timing(), {}
  for _, line in ipairs(told) do
    local words, step = {}, steps[#steps]
    for word in line:gmatch("%S+") do
      words[#words + 1] = tonumber(word) or word
    end
    local what, first, second, third, fourth = table.unpack(words)
    if what == "call" then
      steps[#steps + 1] = { call = translation.calls[first], told = {}, order = {}, draws = {} }
      timing:begin_call()
    elseif what == "value" then
      local quantity = translation.quantities.all[first + 1]
      step.order[#step.order + 1] = not step.told[quantity] and quantity or nil
      step.told[quantity] = list.extend(step.told[quantity] or {}, { quantity.values[second + 1] })
    elseif what == "draw" then
      table.insert(guests[first] or step.draws, { low = second, high = third })
    elseif what == "spawn" then
      guests[second] = {}
      table.insert(guests[first] or step.draws, { guest = guests[second] })
    elseif what == "request" then
      step.request = " " .. HOWS[second] .. text.name(translation.machine.states[first + 1].name)
    elseif what == "time" then
      timing:define(first, second, third, fourth)
      step.tick = second == "tick" and timing.ticks or step.tick
    elseif what == "keep" then
      timing:keep(first)
    elseif what == "reaches" or what == "stays_below" then
      timing:require(first, second, what == "reaches")
    end
  end
  return steps, timing
end

---The stubs without which a hook would answer outside its range.
---@param translation Translation
---@return string[]
function trail.opening(translation)
  local lines = {}
  for _, machine in ipairs(translation.machines) do
    for _, callee in ipairs(machine.functions) do
      if callee.domain and not domain.contains(callee.domain, value.zero(callee.type), callee.type) then
        lines[#lines + 1] = stub(translation, machine.name, callee, { callee.domain[1].low })
      end
    end
  end
  return lines
end

---@param translation Translation
---@param told string[] the search's lines, without their prefix
---@param show_duration fun(time: integer): string
---@return string[][] steps for each call, the settings that it needs and then its command
function trail.steps(translation, told, show_duration)
  local steps, timing = read(translation, told)
  local lengths = timing:solve()
  return list.map(steps, function(step)
    return lines_of(translation, step, lengths, show_duration)
  end)
end

return trail
