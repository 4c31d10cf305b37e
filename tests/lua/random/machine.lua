-- Random valid specs, and random scripts for them. Each seed draws its own set of features, so that
-- simple machines, which take the optimised paths, are as common as those that use everything.

local code = require("random.code")
local data = require("random.data")
local list = require("base.list")
local members = require("random.members")
local new_dice = require("random.dice")
local states = require("random.states")

local machine = {}

local PLAIN = list.words("nesting entries polling timers any locals constants queries finals log wildcard")
local FEATURES = list.sorted_keys(
  list.with(
    PLAIN,
    list.words([[parallel regions history initials push always work hooks hosts raises delays defer requests statuses
    inputs authority params arithmetic floats templates limits]])
  )
)

local SMALL = { "dt", "lasting", "continues", "carry", "scopes" }

local function draw_features(dice, only, has_callbacks, is_const_hook)
  local density, has = dice:pick({ 15, 30, 50, 80 }), { plain = dice:chance(35) }
  for _, feature in ipairs(FEATURES) do
    local is_allowed = (not only or only[feature]) and (PLAIN[feature] or not has.plain or dice:chance(8))
    has[feature] = is_allowed and dice:chance(PLAIN[feature] and 55 or density)
  end
  for _, feature in ipairs(SMALL) do
    has[feature] = (not only or only[feature]) and dice.aside:chance(30)
  end
  has.data = (not only or only.data) and dice.for_data:chance(40)
  has.members = (not only or only.members) and dice.for_members:chance(25)
  has.outputs = (not only or only.outputs) and dice.for_members:chance(15)
  has.tunables = (not only or only.tunables) and dice.for_params:chance(12)
  -- Rows that stay among their siblings keep the regions of a parallel machine from conflicting.
  has.nearby = (not only or only.nearby) and dice:chance(15)
  if has.nearby and dice:chance(60) then
    has.parallel, has.any, has.wildcard, has.log = true, false, false, false
  end
  has.log = has.log or has.templates or not (has.plain or has.nearby)
  has.hosts = has.hosts or has_callbacks and dice:chance(30)
  has.work = has.work or has.hosts
  has.callbacks, has.is_const_hook = has_callbacks, is_const_hook
  has.hooks = has.hooks or has.work or has.callbacks
  return has
end

--- Which hooks are const, by their number: for 0 none, for 1 all, and for 2 every other one.
local function choose_const_hooks(way)
  return function(index)
    return way == 1 or way == 2 and index % 2 == 1
  end
end

local function draw_types(dice, has)
  if has.plain and dice:chance(60) then
    return { dice:pick({ "u8", "i32", "u32", "u32", "i16", "u16", "i8" }), dice:chance(30) and "bool" or nil }
  end
  local others = { "bool", "bool", has.constants and "mood" or "u8", has.arithmetic and "str" or "i32" }
  return list.join(code.INTEGERS, others, has.floats and { "f32", "f32", "f64" }, has.data and data.TYPES)
end

local function declare_events(dice, subject, node, host_events)
  local has = subject.has
  for index = 1, has.statuses and dice:between(1, 3) or 0 do
    subject.statuses[index] = "z" .. index
  end
  for index = 1, has.polling and dice:chance(25) and 0 or dice:between(1, 5) do
    local event = host_events[index] or { name = "e" .. index, params = {} }
    for position = 1, not host_events[index] and has.params and dice:between(0, 2) or 0 do
      local type = has.data and dice:chance(40) and dice:pick({ "pair", "box" }) or dice:pick(code.INTEGERS)
      event.params[position] = { name = "p" .. position, type = type, is_parameter = true }
    end
    local params = list.map(event.params, function(param)
      return param.name .. ": " .. param.type
    end)
    local applies = subject.statuses[1] and dice:chance(35) and " applies " .. dice:pick(subject.statuses) or ""
    subject.events[index] = event
    node[#node + 1] =
      { ("event %s%s%s"):format(event.name, params[1] and "(" .. table.concat(params, ", ") .. ")" or "", applies) }
  end
end

local function declare_values(dice, subject, node)
  local has = subject.has
  node[#node + 1] = has.carry and { "clock ms carry" } or nil
  node[#node + 1] = has.authority and { "authority server, client" } or nil
  node[#node + 1] = has.inputs and { "input i0, i1" } or nil
  node[#node + 1] = has.log and { "var log: u32" } or nil
  for index = 1, dice:between(1, 5) do
    local var = { name = "v" .. index, type = index == 1 and subject.types[1] or dice:pick(subject.types) }
    local readers = has.authority and dice:chance(25) and " readable " .. dice:pick({ "server", "client" }) or ""
    subject.vars[index] = var
    node[#node + 1] = { ("var %s: %s = %s%s"):format(var.name, var.type, code.literal(dice, var.type), readers) }
  end
  for index = 1, has.hooks and dice:between(2, 4) or 0 do
    local callee = { name = subject.name .. "_f" .. index, params = {} }
    callee.type = index == 1 and "result" or dice:chance(70) and dice:pick(subject.types) or nil
    callee.type = index == 2 and has.callbacks and "bool" or callee.type
    callee.type = callee.type == "u8[4]" and "box" or callee.type
    callee.params[1] = dice:chance(50) and { type = dice:pick(subject.types) } or nil
    subject.functions[index] = callee
    local param, answer =
      callee.params[1] and "x: " .. callee.params[1].type or "", callee.type and ": " .. callee.type or ""
    callee.is_hook = dice:chance(80) or has.callbacks and index == 2
    callee.is_const = callee.is_hook and has.is_const_hook(index) and not (has.callbacks and index == 2)
    local keyword = callee.is_const and "const hook" or callee.is_hook and "hook" or "extern"
    node[#node + 1] = { ("%s %s(%s)%s"):format(keyword, callee.name, param, answer) }
  end
  node[#node + 1] = has.callbacks and dice:chance(50) and { "limit posts 1" } or nil
  for _, limit in ipairs(has.limits and { "queue", "stack", "steps", has.requests and "requests" or nil } or {}) do
    node[#node + 1] = { ("limit %s %d"):format(limit, dice:between(1, limit == "steps" and 9 or 4)) }
  end
end

--- Those of a machine inside are set through its owner or host too.
local function declare_params(dice, subject, node)
  subject.own_params = {}
  for index = 1, subject.has.tunables and dice:between(1, 3) or 0 do
    local type = dice:pick(subject.types)
    local param = { name = subject.name .. "_k" .. index, type = type == "str" and "u8" or type, is_parameter = true }
    subject.own_params[index] = param
    node[#node + 1] = { ("param %s: %s = %s"):format(param.name, param.type, code.literal(dice, param.type)) }
  end
  subject.params = list.join(subject.own_params, subject.has.members and subject.guest.params)
end

local function new_machine(dice, name, has, outline, guest)
  local subject =
    { name = name, has = has, guest = guest, types = draw_types(dice, has), marks = 0, root = { name = name } }
  subject.states, subject.histories, subject.events, subject.statuses, subject.vars, subject.functions =
    {}, {}, {}, {}, {}, {}
  subject.members, subject.outputs, subject.heard = {}, {}, {}
  states.grow(dice, subject, subject.root, 0)
  local node = { (subject.root.kind and subject.root.kind .. " " or "") .. "machine " .. name .. " {", tail = "}" }
  declare_events(dice, subject, node, guest and guest.events or {})
  declare_values(dice, subject, node)
  if has.outputs then
    members.declare_outputs(dice, subject, node)
  end
  if has.data then
    data.declare(dice, subject, node)
  end
  declare_params(dice, subject, node)
  local place = { dice = dice, machine = subject, vars = list.join(subject.vars, subject.own_params) }
  if has.members then
    members.declare(code, place, node)
  end
  if has.data then
    data.subroutines(code, place, node)
  end
  for _, status in ipairs(subject.statuses) do
    local blocks = subject.events[1] and dice:chance(70) and " blocks " .. dice:pick(subject.events).name or ""
    local lasts = dice:chance(50) and " for " .. code.duration(place) or ""
    node[#node + 1] =
      { "status " .. status .. blocks .. lasts .. (dice:chance(30) and " while " .. code.condition(place, 0) or "") }
  end
  states.fill(place, subject.root, node)
  outline[#outline + 1] = node
  return subject
end

local SHARED = {
  "const LIMIT: u8 = 3",
  "enum mood { calm, wary, wild }",
  "condition between(x: i32, most: i32) = x > 0 and x <= most",
  [[state counting(total: u32, step: event, next: state) {
  var n: u8
  on step if n < 2 do { n += 1; total += n }
  on step -> next
}]],
}

local function random_command(dice, subject)
  local has, event, var = subject.has, dice:pick(subject.events), dice:pick(subject.vars)
  local function literals(count, type_of)
    local values = {}
    for index = 1, count do
      values[index] = code.literal(dice, type_of(index))
    end
    return table.concat(values, ", ")
  end
  var = subject.params[1] and dice:chance(50) and dice:pick(subject.params) or var
  local callee = dice:pick(list.join(subject.functions, subject.hosted_functions))
  local how = dice:pick({ "", "restart ", "resume ", "utilize ", "randomize " })
  return has.members and dice:chance(20) and members.command(code, dice, subject)
    or has.data and dice:chance(12) and data.command(dice, subject)
    or (has.data or has.members) and dice:chance(10) and "start"
    or dice:chance(15) and ("set %s = %s"):format(var.name, code.literal(dice, var.type))
    or dice:chance(20) and callee and callee.type and ("stub %s = %s"):format(
      callee.name,
      literals(dice:between(1, 5), function()
        return callee.type
      end)
    )
    or dice:chance(6) and has.requests and "request " .. how .. dice:pick(subject.states).name
    or dice:chance(6) and has.statuses and dice:pick({ "apply ", "clear " }) .. dice:pick(subject.statuses)
    or dice:chance(10) and has.inputs and "input i" .. dice:between(0, 1)
    or dice:chance(4) and has.authority and "authority " .. dice:pick({ "server", "client" })
    or dice:chance(2) and "seed " .. dice:between(0, 999)
    or has.invariants and dice:chance(15) and "start"
    or dice:chance(7) and dice:pick({ "start", "start", "start", "stop" })
    or dice:chance(60) and event and "send " .. event.name .. (event.params[1] and "(" .. literals(
      #event.params,
      function(index)
        return event.params[index].type
      end
    ) .. ")" or "")
    or "tick " .. dice:pick({ 0, 1, 5, 5, 10, 10, 16, 50, dice:chance(10) and 4294967295 or 7 })
end

--- What a hook does to its machine in the middle of a step. Most calls are allowed there; the others fault it.
local function callback(dice, subject)
  if dice:chance(7) then
    return "fault " .. dice:between(0, 9)
  end
  local wanted = dice:pick({ "^send ", "^send ", "^set ", "^set ", "" })
  for _ = 1, 20 do
    local command = random_command(dice, subject)
    if command:find(wanted) and not command:find("^stub ") then
      return command
    end
  end
  return ("set v1 = %s"):format(code.literal(dice, subject.vars[1].type))
end

--- A stub for a hook of the machine or its guest, with blocks that call back. The last answer repeats for ever, so it
--- seldom has one.
local function stub_with_callbacks(dice, subject)
  local owner = subject.hosted_functions and dice:chance(50) and subject.guest or subject
  local hook = dice:pick(list.filter(owner.functions, function(callee)
    return callee.is_hook and not callee.is_const
  end))
  local answers, count = {}, dice:between(2, 8)
  for index = 1, count do
    local block = {}
    for position = 1, dice:chance(index < count and 70 or 20) and dice:pick({ 1, 1, 2, 3 }) or 0 do
      block[position] = owner ~= subject and dice:chance(50) and "host " .. callback(dice, subject)
        or callback(dice, owner)
    end
    local answer = hook.type and code.literal(dice, hook.type) .. " " or ""
    answers[index] = ("%s{ %s }"):format(answer, table.concat(block, "; "))
  end
  return ("stub %s = %s"):format(hook.name, table.concat(answers, ", "))
end

--- A spec as an outline, whose nodes are { line, ...inner nodes, tail = closing line }, and a script as lines.
--- `only` limits the features that may be drawn. With `has_callbacks`, hooks act on the machine that calls them.
function machine.generate(seed, only, has_invariants, has_callbacks)
  local dice, outline = new_dice(seed), {}
  dice.aside = new_dice(~seed) -- leaves the machines that draw none of the small features as they are
  dice.for_data, dice.for_members, dice.for_params = new_dice(seed << 32), new_dice(seed << 40), new_dice(seed << 48)
  local has = draw_features(dice, only, has_callbacks, choose_const_hooks(seed % 3))
  for index, line in ipairs(list.join(SHARED, has.data and data.SHARED)) do
    outline[index] = { line }
  end
  has.invariants = has_invariants
  local function inner_machine(name, of, way)
    local own = draw_features(dice, only, has_callbacks, choose_const_hooks(way))
    own.hosts, own.invariants, own.data = false, has_invariants, has.data
    own.members, own.outputs = own.members and of == has and of.members, own.outputs or of.members
    local inner = own.members and inner_machine("inner", own, way)
    local made = new_machine(dice, name, own, outline, inner or nil)
    -- Only the outermost machine can be given a `request` call that its spec does not ask for.
    own.requests = own.requests and machine.text({ outline[#outline] }):find("request") ~= nil
    return made
  end
  local guest = (has.hosts or has.members) and inner_machine("guest", has, seed // 3 % 3)
  local subject, script = new_machine(dice, "subject", has, outline, guest or nil), {}
  for index = 1, 60 do
    -- Callbacks often fault the machine, so it is started again more often.
    script[#script + 1] = has_callbacks and index % 4 == 1 and stub_with_callbacks(dice, subject) or nil
    script[#script + 1] = has_callbacks and index % 4 == 1 and "start" or nil
    script[#script + 1] = index % 15 == 0 and "reload" or random_command(dice, subject)
  end
  return outline, script
end

function machine.text(outline)
  local lines = {}
  local function write(node, indent)
    lines[#lines + 1] = indent .. node[1]
    for index = 2, #node do
      write(node[index], indent .. "  ")
    end
    lines[#lines + 1] = node.tail and indent .. node.tail
  end
  for _, node in ipairs(outline) do
    write(node, "")
  end
  return table.concat(lines, "\n") .. "\n"
end

return machine
