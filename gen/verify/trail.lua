-- Turns what the search tells of a run into the lines of a script.

local domain = require("base.domain")
local find_seed = require("verify.seeds")
local instances = require("model.instances")
local list = require("base.list")
local new_timing = require("verify.timing")
local quantities = require("verify.quantities")
local text = require("syntax.text")
local told_values = require("verify.told")
local types = require("base.types")
local value = require("base.value")
local values = require("verify.values")

---One call of the host, and what it meets.
---@class TrailStep
---@field call Call
---@field told table<Quantity, Value[]> each value that was chosen for an input
---@field order Quantity[]
---@field settings { place: string, value: any, type: Type }[] of the host's data
---@field draws Draw[]
---@field request? string
---@field tick? integer which tick it is

---A struct that a pointer leads to.
---@class Object
---@field parts table what the script makes it with
---@field step TrailStep in which it was made
---@field holder? string a variable that points to it, through which later steps can set its members

---@class TrailReading
---@field translation Translation
---@field steps TrailStep[]
---@field step TrailStep the latest
---@field timing Timing
---@field guests table<integer, Draw[]> by the places of their generators
---@field objects Object[] by their numbers in this step
---@field kept Object[] and in the next
---@field pointing table<string, table> the struct that each place was last set to point to
---@field chosen any the value of the part that is named next
---@field within? { machine: Machine, prefix: string } the instance whose variable is named next
---@field awaiting integer[] the numbers of the states that wait in a deadlock
---@field has_no_script? boolean

---@class Trail
---@field steps string[][] for each call, the settings that it needs and then its command
---@field awaiting integer[]
---@field is_faithful boolean lengths of ticks and seeds have been found with which each call goes as it was told

local trail = {}

local HOWS = { [0] = "", "restart ", "resume ", "utilize ", "randomize " }

local written = told_values.written

---@param translation Translation
---@param owner string the name of the machine that calls it
---@param callee Function
---@param answers any[]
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
    local told = step.told[translation.quantities.by_subject[param]] or { param.domain and param.domain[1].low }
    return written(told[1], param.type)
  end)
  return shown[1] and "(" .. table.concat(shown, ", ") .. ")" or ""
end

---@param translation Translation
---@param step TrailStep
---@param lengths integer[]
---@param show_duration fun(time: integer): string
---@return string[]
---@return boolean has_seed if it needs one
local function lines_of(translation, step, lengths, show_duration)
  local lines = list.map(step.order, function(quantity)
    if quantity.kind == "answer" then
      return stub(translation, translation.quantities.titles[quantity.plan], quantity.subject, step.told[quantity])
    end
    return quantity.kind == "variable"
        and ("set %s = %s"):format(quantity.label, written(step.told[quantity][1], quantity.type))
      or nil
  end)
  for _, setting in ipairs(step.settings) do
    lines[#lines + 1] = ("set %s = %s"):format(setting.place, written(setting.value, setting.type))
  end
  local seed, length = step.draws[1] and find_seed(step.draws), lengths[step.tick] or 0
  local rest = step.call.tag == "send" and arguments(translation, step)
    or step.request
    or length > 0 and " " .. show_duration(length)
    or ""
  return list.join(lines, { seed and "seed " .. seed or nil }, { step.call.command .. rest }),
    seed ~= nil or not step.draws[1]
end

---@param self TrailReading
---@param quantity Quantity an input
---@param chosen any
local function give(self, quantity, chosen)
  local step = self.step
  if quantity.whole or quantity.is_lazy then
    self.chosen = chosen
  elseif self.within then
    local place = self.within.prefix .. quantity.subject.key
    step.settings[#step.settings + 1], self.within = { place = place, value = chosen, type = quantity.type }, nil
  else
    step.order[#step.order + 1] = not step.told[quantity] and quantity or nil
    step.told[quantity] = list.extend(step.told[quantity] or {}, { chosen })
  end
end

---@param self TrailReading
---@param generator integer
---@param draw Draw
local function add_draw(self, generator, draw)
  table.insert(self.guests[generator] or self.step.draws, draw)
end

---The draws for which `random(low, high)` answers a number of the interval.
---@param interval Interval
---@param low integer
---@param high integer
---@return Draw
local function draws_for(interval, low, high)
  local function first_for(number)
    local offset, count = number - low, high - low + 1
    return offset >= count and 1 << 32 or value.binary("/", (math.max(offset, 0) << 32) + count - 1, count, types.u64)
  end
  return {
    low = first_for(math.max(interval.low --[[@as integer]], low)),
    high = first_for(math.min(interval.high --[[@as integer]], high) + 1),
  }
end

---What each kind of line says, given its other words.
---@type table<string, fun(self: TrailReading, ...: any)>
local LINES = {
  call = function(self, number)
    self.step = { call = self.translation.calls[number], told = {}, order = {}, settings = {}, draws = {} }
    self.steps[#self.steps + 1], self.objects, self.kept = self.step, self.kept, {}
    self.timing:begin_call()
  end,
  value = function(self, id, place)
    local quantity = self.translation.quantities.all[id + 1]
    give(self, quantity, quantity.values[place + 1])
  end,
  within = function(self, number, index)
    local outer = self.within or { machine = self.translation.machine, prefix = "" }
    local member = outer.machine.members[number]
    self.within = { machine = member.machine, prefix = outer.prefix .. instances.name(member, index) .. "." }
  end,
  awaits = function(self, state)
    table.insert(self.awaiting, state)
  end,
  whole = function(self, id)
    give(self, self.translation.quantities.all[id + 1], {})
  end,
  pointer = function(self, id, number)
    local quantity = self.translation.quantities.all[id + 1]
    self.objects[number] = self.objects[number] or { parts = {}, step = self.step }
    self.has_no_script = self.has_no_script or quantity.kind == "binding"
    give(self, quantity, number > 0 and self.objects[number].parts)
  end,
  holds = function(self, id, number, next_number)
    local holder, object = self.translation.quantities.all[id + 1], self.objects[number]
    local is_settable = holder.kind == "variable"
      and holder.plan == self.translation.main
      and not holder.subject.owner.parent
    object.holder = self.kept[next_number] and object.holder
      or is_settable and not holder.label:find("[", 1, true) and holder.label
      or nil
    self.kept[next_number] = object
  end,
  part = function(self, id, number, ...)
    local part, object = self.translation.quantities.all[id + 1], number > 0 and self.objects[number]
    local root, path, spelt = quantities.root_of(part), told_values.path(part, { ... })
    local stem = object and object.step ~= self.step and object.holder or root.kind == "variable" and root.label
    if not stem then
      local wholes = self.step.told[root]
      return told_values.fill(object and object.parts or wholes[#wholes] --[[@as table]], path, self.chosen)
    end
    -- A script can point to a struct again only by leaving the pointer as it is.
    local place = stem .. spelt
    if not (part.type.target and self.chosen and self.pointing[place] == self.chosen) then
      table.insert(self.step.settings, { place = place, value = self.chosen, type = part.type })
      self.pointing[place] = self.chosen
    end
  end,
  draw = function(self, generator, low, high)
    add_draw(self, generator, { low = low << 8, high = high << 8 })
  end,
  roll = function(self, generator, id, number, low, high)
    local draw, wanted = self.translation.quantities.all[id + 1], { low = number, high = number }
    if draw.has_fixed_ends then
      low, high = draw.domain[1].low, draw.domain[1].high
      wanted = list.find(values.is_rough(draw) and values.stretches(draw) or {}, function(stretch)
        return domain.contains({ stretch }, number, draw.type)
      end) or wanted
    end
    add_draw(self, generator, low and draws_for(wanted, low, high) or { low = 0, high = 1 << 32 })
  end,
  spawn = function(self, generator, guest)
    self.guests[guest] = {}
    add_draw(self, generator, { guest = self.guests[guest] })
  end,
  request = function(self, state, how)
    self.step.request = " " .. HOWS[how] .. text.name(self.translation.machine.states[state + 1].name)
  end,
  time = function(self, term, how, a, b)
    self.timing:define(term, how, a, b)
    self.step.tick = how == "tick" and self.timing.ticks or self.step.tick
  end,
  keep = function(self, term)
    self.timing:keep(term)
  end,
  reaches = function(self, term, least)
    self.timing:require(term, least, true)
  end,
  stays_below = function(self, term, least)
    self.timing:require(term, least, false)
  end,
}

---@param translation Translation
---@param told string[] the search's lines, without their prefix
---@return TrailReading
local function read(translation, told)
  local self = { translation = translation, steps = {}, timing = new_timing(), guests = {}, kept = {}, pointing = {} }
  self.awaiting = {}
  for _, line in ipairs(told) do
    local words = {}
    for word in line:gmatch("%S+") do
      words[#words + 1] = tonumber(word) or word
    end
    if LINES[words[1]] then
      LINES[words[1]](self, table.unpack(words, 2))
    end
  end
  return self
end

---The settings without which a hook would answer outside its range, or a pointer would be null against what is assumed.
---@param translation Translation
---@return string[]
function trail.opening(translation)
  local lines = {}
  for _, machine in ipairs(translation.machines) do
    for _, callee in ipairs(machine.functions) do
      local type, range = callee.type, callee.domain
      if range and not domain.contains(range, value.blank(type), type) then
        lines[#lines + 1] = stub(translation, machine.name, callee, { range[1].low })
      elseif not (range or value.is_zero(value.zero(type), type)) then
        lines[#lines + 1] = stub(translation, machine.name, callee, { type.is_data and {} or value.zero(type) })
      end
    end
  end
  for _, pointer in ipairs(translation.lent) do
    local may_be_null = values.of_pointer(translation.quantities, pointer)
    lines[#lines + 1] = not may_be_null and ("set %s = %s"):format(pointer.label, written({}, pointer.type)) or nil
  end
  return lines
end

---The stubs that undo all others.
---@param translation Translation
---@param is_stubbed table<Function, boolean>
---@return string[]
function trail.unstubbing(translation, is_stubbed)
  local lines = {}
  for _, machine in ipairs(translation.machines) do
    for _, callee in ipairs(machine.functions) do
      local zero = callee.type.is_data and {} or is_stubbed[callee] and value.zero(callee.type)
      lines[#lines + 1] = is_stubbed[callee] and stub(translation, machine.name, callee, { zero }) or nil
    end
  end
  return lines
end

---Each event and input that the host may send, with its plainest arguments.
---@param translation Translation
---@return string[]
function trail.plain_sends(translation)
  return list.map(translation.calls, function(call)
    return call.tag == "input" and call.command
      or call.tag == "send"
        and call.command .. arguments(translation, { call = call, told = {} } --[[@as TrailStep]])
      or nil
  end)
end

---@param translation Translation
---@param told string[] the search's lines, without their prefix
---@param show_duration fun(time: integer): string
---@return Trail?
function trail.follow(translation, told, show_duration)
  local reading = read(translation, told)
  if reading.has_no_script then
    return nil
  end
  local lengths, is_faithful = reading.timing:solve()
  local steps = list.map(reading.steps, function(step)
    local lines, has_seed = lines_of(translation, step, lengths, show_duration)
    is_faithful = is_faithful and has_seed
    return lines
  end)
  return { steps = steps, awaiting = reading.awaiting, is_faithful = is_faithful }
end

return trail
