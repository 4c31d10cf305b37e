-- A script's `restore` on the generated C. The driver is told what to write to each place of a new instance, and then
-- reloads that, so that `load` checks it and works out the rest.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local listing = require("c.listing")
local session = require("script.session")
local words = require("driver.words")

---A place in the instance, or in each item `i` of a list.
---@class RestoredPlace
---@field type? Type none if it holds other machines
---@field path string|fun(names: Names): string
---@field read fun(instance: Interpreter): table<integer, any> its values, by `i`
---@field inner? Plan
---@field is_guest? boolean

local restore = {}

local FUNCTION = [=[
void driver_restore_${name}($_t *m) {
  for (uint64_t place = driver_read().bits; place != 0; place = driver_read().bits) {
    const size_t i = (size_t)driver_read().bits;
    const word value = driver_read();
    (void)i, (void)value;
    switch (place) {
      ${cases}
    }
  }
}
]=]

local HOWS = { restart = 1, resume = 2, utilize = 3, randomize = 4 }

---@param item? { index: integer }
---@return integer?
local function number_of(item)
  return item and item.index - 1
end

---Each is given an instance, the activation of the piece's state, and the piece's subject.
---@type table<string, fun(instance: Interpreter, activation: Activation, subject: any, field: Field): any>
local PIECES = {
  elapsed = function(_, activation)
    return activation.elapsed
  end,
  fresh = function(_, activation)
    return activation.is_fresh
  end,
  work = function(_, activation)
    return activation.result
  end,
  running = function(_, activation, _, field)
    return list.index(field.leaves, activation.running) or 0
  end,
  wait = function(_, activation)
    return activation.wait_left
  end,
  owed = function(_, activation)
    return activation.child_time
  end,
  period = function(_, activation, row)
    return activation.timers[row].period
  end,
  clock = function(_, activation, row)
    return activation.timers[row].clock
  end,
  fired = function(_, activation, row)
    return activation.timers[row].fired or false
  end,
  answered = function(_, activation, row)
    return activation.answered[row] or false
  end,
  ran = function(_, activation, row)
    return activation.ran[row] or false
  end,
}

---@param instance Interpreter
---@param field Field
---@return any value nil if its state is not there
local function held_in(instance, field)
  local piece = field.piece --[[@as HeldPiece]]
  local subject, activation = piece.subject, instance.activations[piece.state]
  if piece.kind == "left" or piece.kind == "limited" then
    local left = instance:time_left(subject)
    return left and (piece.kind == "limited" or left)
  elseif piece.kind == "set" and (activation or subject.outlives_state) then
    return instance.values[subject]
  end
  return activation and PIECES[piece.kind](instance, activation, subject, field)
end

---@param plan Plan
---@param active table<State, any>
---@param slots table<integer, integer>
---@param first integer
local function add_slots(plan, active, slots, first)
  for slot = 0, plan.root.width - 1 do
    slots[first + slot] = #plan.states
  end
  local indices = {}
  for state in pairs(active) do
    indices[state.index] = state.parent
  end
  for _, index in ipairs(list.sorted_keys(indices)) do
    slots[first + plan.states[index].slot] = index - 1
  end
end

---@param type Type a record
---@param path string such as ".items[i].event"
---@return Type
local function type_at(type, path)
  for name in path:gmatch("%.(%a+)") do
    type = type.fields[list.index(list.names(type.fields), name)].type
    type = type.element or type
  end
  return type
end

---@alias AddPlace fun(type: Type?, path: string|function, read: function): RestoredPlace

---@param plan Plan
---@param add AddPlace
local function add_lists(plan, add)
  local function each(name, type, path, part)
    add(type, path, function(instance)
      local found = {}
      for place, item in ipairs(instance[name]) do
        found[place - 1] = part(item)
      end
      return found
    end)
  end
  local function add_list(name, parts)
    if plan.own[name] then
      add(type_at(plan.own[name].type, ".count"), name .. ".count", function(instance)
        return { [0] = #instance[name] }
      end)
      for _, path in ipairs(list.sorted_keys(parts)) do
        each(name, type_at(plan.own[name].type, path), name .. path, parts[path])
      end
    end
  end
  local function add_messages(name, kind, subjects, parts)
    parts[kind == "event" and ".items[i].event" or ".items[i].kind"] = function(message)
      return number_of(message[kind])
    end
    add_list(name, parts)
    for _, subject in ipairs(plan.own[name] and subjects or {}) do
      for place, param in ipairs(subject.params) do
        local function path(names)
          local saved = { param = param, event = subject, of_output = kind == "output" }
          return name .. ".items[i]." .. select(2, layout.place(names, saved))
        end
        each(name, param.type, path, function(message)
          if message[kind].index == subject.index then
            return message.args[place]
          end
        end)
      end
    end
  end
  add_messages("deferred", "event", plan.events, {})
  add_messages("delayed", "event", plan.events, {
    [".left[i]"] = function(message)
      return message.left
    end,
  })
  add_messages("outputs", "output", plan.outputs, {})
  add_list("requests", {
    [".items[i].state"] = function(request)
      return number_of(request.state)
    end,
    [".items[i].how"] = function(request)
      return HOWS[request.how] or 0
    end,
  })
  add_list("stack", {
    [".items[i].branch"] = function(entry)
      return number_of(entry.branch)
    end,
  })
end

---@param plan Plan
---@param add AddPlace
local function add_states(plan, add)
  local width = plan.root.width
  add(plan.own.active.type.element, "active[i]", function(instance)
    local slots = {}
    add_slots(plan, instance.active, slots, 0)
    return slots
  end)
  if plan.own.stack then
    add(plan.types.state, ("stack.items[i / %d].active[i %% %d]"):format(width, width), function(instance)
      local slots = {}
      for place, entry in ipairs(instance.stack) do
        add_slots(plan, entry.suspended, slots, (place - 1) * width)
      end
      return slots
    end)
  end
  if plan.own.memory then
    add(plan.types.state, "memory[i]", function(instance)
      local machine, found = instance.machine, {}
      for place, entry in ipairs(plan.memory) do
        local memory = not entry.history and instance.memory
          or instance.histories[machine.histories[entry.history.number]]
        found[place - 1] = number_of(memory and memory[machine.states[entry.region.index] or machine.root])
      end
      return found
    end)
  end
end

---The machine's own bookkeeping, by its name in the instance.
---@type table<string, fun(instance: Interpreter): integer>
local OWN = {
  result = function(instance)
    return instance.result
  end,
  random = function(instance)
    return instance.random
  end,
  authority = function(instance)
    return instance.authority.index - 1
  end,
  statuses = function(instance)
    local mask = 0
    for status in pairs(instance.statuses) do
      mask = mask | 1 << status.index - 1
    end
    return mask
  end,
}

---@param plan Plan
---@return RestoredPlace[]
local function places_of(plan)
  local places = {}
  local function add(type, path, read)
    places[#places + 1] = { type = type, path = path, read = read }
    return places[#places]
  end
  local function add_field(field, read)
    return add(not field.hosted and field.type or nil, function(names)
      return names:path(field)
    end, function(instance)
      return { [0] = read(instance) }
    end)
  end
  add_states(plan, add)
  add_lists(plan, add)
  for _, name in ipairs(list.sorted_keys(OWN)) do
    local _ = plan.own[name] and add_field(plan.own[name], OWN[name])
  end
  for index, field in ipairs(plan.variables) do
    add_field(field, function(instance)
      return instance.values[instance.machine.root.vars[index]]
    end)
  end
  for _, saved in ipairs(layout.lasting_fields(plan)) do
    local field = saved.field
    if field.piece then
      add_field(field, function(instance)
        return held_in(instance, field)
      end)
    elseif field.hosted then
      local place = add_field(field, function(instance)
        local activation = instance.activations[instance.machine.states[saved.owner.index] or instance.machine.root]
        return activation and activation.child
      end)
      place.inner, place.is_guest = field.hosted, true
    end
  end
  for index, member in ipairs(plan.members) do
    add(nil, function(names)
      return names:path(member.field) .. (member.is_array and "[i]" or "")
    end, function(instance)
      return table.move(instance.members[instance.machine.members[index]], 1, member.count, 0, {})
    end).inner =
      member.plan
  end
  return places
end

---@param plan Plan
---@param instance Interpreter
---@param found string[]
---@param known table<Plan, RestoredPlace[]>
---@return string[] found
local function add_words(plan, instance, found, known)
  known[plan] = known[plan] or places_of(plan)
  for number, place in ipairs(known[plan]) do
    local values = place.read(instance)
    for _, index in ipairs(list.sorted_keys(values)) do
      found[#found + 1] = ("%x %x %s"):format(
        number,
        index,
        place.type and words.encode(values[index], place.type) or "0"
      )
      if place.inner then
        add_words(place.inner, values[index], found, known)
      end
    end
  end
  return list.extend(found, { "0" })
end

---@param plan Plan
---@param situation Situation
---@return string words for `driver_restore_`
function restore.words(plan, situation)
  return table.concat(add_words(plan, session.sketch(situation), {}, {}), " ")
end

---@param names Names
---@param values DriverValues
---@return string
function restore.write(names, values)
  local cases = listing.lines(places_of(names.plan), function(place, number)
    local path = "m->" .. (type(place.path) == "string" and place.path or place.path(names))
    local theirs = place.inner and names:of(place.inner)
    local init = theirs and place.is_guest and ("%s(&%s); "):format(theirs:public("init"), path) or ""
    local code = theirs and ("%sdriver_restore_%s(&%s);"):format(init, theirs.plan.name, path)
      or values:get(names, place.type, path, "value")
    return ("case %d: %s break;"):format(number, code)
  end)
  return names:fill(FUNCTION, { name = names.plan.name, cases = cases })
end

return restore
