-- Random members and outputs: their declarations, what an owner reads of them, and the statements and commands that use
-- them. It is given `code`, which it extends.

local list = require("base.list")

local members = {}

local function parameter_list(params)
  local written = list.map(params, function(param)
    return param.name .. ": " .. param.type
  end)
  return params[1] and "(" .. table.concat(written, ", ") .. ")" or ""
end

function members.declare_outputs(dice, subject, node)
  for number = 1, dice:between(1, 3) do
    local type = subject.has.data and dice:chance(30) and "pair" or dice:pick({ "u8", "i32", "u64" })
    local output = { name = "o" .. number, params = { dice:chance(50) and { name = "p1", type = type } or nil } }
    subject.outputs[number], node[#node + 1] = output, { "output " .. output.name .. parameter_list(output.params) }
  end
  node[#node + 1] = subject.has.limits and { "limit outputs " .. dice:between(1, 3) } or nil
end

local function hear(subject, name, output, has_index)
  local params = list.map(
    list.join(output.params, { has_index and { name = "index", type = "u8" } or nil }),
    function(param)
      return list.with(param, { is_parameter = true })
    end
  )
  table.insert(subject.heard, { name = name .. "." .. output.name, params = params })
end

function members.hear_hosted(subject)
  for _, output in ipairs(subject.guest.outputs) do
    hear(subject, subject.guest.name, output)
  end
end

function members.declare(code, place, node)
  local dice, subject = place.dice, place.machine
  local theirs = subject.guest
  for number = 1, dice:between(1, 3) do
    local member =
      { name = "m" .. number, count = dice:chance(65) and dice:between(1, 4), is_spawned = dice:chance(35) }
    local var = theirs.vars[1]
    local bound = dice:chance(50) and ("%s(index)"):format(var.type) or code.value(place, var.type, 0)
    node[#node + 1] = {
      ("member %s: %s%s%s%s"):format(
        member.name,
        theirs.name,
        member.count and "[" .. member.count .. "]" or "",
        dice:chance(60) and ("(%s = %s)"):format(var.name, bound) or "",
        member.is_spawned and " spawned" or ""
      ),
    }
    for _, output in ipairs(list.join(theirs.outputs, { { name = "ended" }, { name = "faulted" } })) do
      hear(subject, member.name, output, member.count)
    end
    if member.is_spawned then
      hear(subject, member.name, { name = "full" })
    end
    subject.members[number] = member
    -- Most owners outlive their members' faults.
    node[#node + 1] = dice:chance(70) and { ("on %s.faulted"):format(member.name) } or nil
  end
  subject.hosted_functions = theirs.functions
  node[#node + 1] = subject.has.limits and { "limit messages " .. dice:between(1, 5) } or nil
end

local function instance(code, place, member, may_be_each)
  local dice = place.dice
  if not member.count or may_be_each and dice:chance(35) then
    return member.name
  end
  local index = (not code or dice:chance(50)) and dice:between(0, member.count - 1)
    or ("u8(u8(v1) ^ %s) %% %d"):format(code.leaf(place, "u8"), member.count + (dice:chance(8) and 1 or 0))
  return ("%s[%s]"):format(member.name, index)
end

--- A variable of a member, or a count; neither can be assigned.
function members.part(code, place)
  local dice, machine = place.dice, place.machine
  local member, var = dice:pick(machine.members), dice:pick(machine.guest.vars)
  local inner = list.with(place, { nesting = (place.nesting or 0) + 1 })
  local name, nested = instance(code, inner, member), dice:chance(30) and dice:pick(machine.guest.members)
  return dice:chance(25)
      and {
        name = ("count(%s)"):format(nested and name .. "." .. nested.name or member.name),
        type = "u8",
        is_parameter = true,
      }
    or nested and {
      name = ("%s.%s.v1"):format(name, instance(code, inner, nested)),
      type = machine.guest.guest.vars[1].type,
      is_parameter = true,
    }
    or { name = name .. "." .. var.name, type = var.type, is_parameter = true }
end

function members.activity(code, place)
  local dice, machine = place.dice, place.machine
  local inner = list.with(place, { nesting = (place.nesting or 0) + 1 })
  return ("in(%s.%s)"):format(instance(code, inner, dice:pick(machine.members)), dice:pick(machine.guest.states).name)
end

function members.statement(code, place)
  local dice, machine = place.dice, place.machine
  local output, member = dice:pick(machine.outputs), dice:pick(machine.members)
  local event = member and dice:pick(machine.guest.events)
  local function arguments(of)
    return of.params[1] and code.arguments(place, of.params) or ""
  end
  if member and member.is_spawned and dice:chance(50) then
    local var = dice:pick(machine.guest.vars)
    local given = var == machine.guest.vars[1] and dice:chance(30) and ("%s(index + 1)"):format(var.type)
    -- In a spawn, `index` is no longer that of the row.
    place =
      list.with(place, { vars = list.filter(place.vars, function(each)
        return each.name ~= "index"
      end) })
    return ("spawn %s%s"):format(
      member.name,
      dice:chance(70) and ("(%s = %s)"):format(var.name, given or code.value(place, var.type, 1)) or ""
    )
  end
  return event
      and dice:chance(75)
      and ("send %s.%s%s"):format(instance(code, place, member, true), event.name, arguments(event))
    or output and "emit " .. output.name .. arguments(output)
end

function members.command(code, dice, subject)
  local member, event, var = dice:pick(subject.members), dice:pick(subject.guest.events), dice:pick(subject.guest.vars)
  if not event or dice:chance(20) then
    return ("set %s.%s = %s"):format(instance(nil, { dice = dice }, member), var.name, code.literal(dice, var.type))
  end
  local values = list.map(event.params, function(param)
    return code.literal(dice, param.type)
  end)
  local arguments = values[1] and "(" .. table.concat(values, ", ") .. ")" or ""
  return ("send %s.%s%s"):format(instance(nil, { dice = dice }, member, true), event.name, arguments)
end

return members
