-- Random expressions and statements that are valid in a given place of a random machine.
-- A place is { dice, machine, vars, has_elapsed, has_dt, is_pure }.

local data = require("random.data")
local list = require("base.list")

local code = {}

local EDGES = {
  i8 = { "-128", "127" },
  u8 = { "255", "128" },
  i16 = { "-32768", "32767" },
  u16 = { "65535", "256" },
  i32 = { "-2147483648", "2147483647", "-1" },
  u32 = { "4294967295", "2147483648" },
  i64 = { "-9223372036854775807", "9223372036854775807", "-1" },
  u64 = { "18446744073709551615", "4294967296" },
  f32 = { "1e30", "-0.1", "16777217.0" },
  f64 = { "1e300", "-0.1", "3e9" },
}
local NOT_NUMBERS = {
  bool = { "true", "false" },
  mood = { "mood.calm", "mood.wary", "mood.wild" },
  result = { "running", "running", "success", "failure" },
  str = { '"a"', '"b"', "null" },
}

list.fill(NOT_NUMBERS, data.LITERALS)

code.INTEGERS = { "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64" }

function code.literal(dice, type)
  if NOT_NUMBERS[type] then
    return dice:pick(NOT_NUMBERS[type])
  elseif dice:chance(8) then
    return dice:pick(EDGES[type])
  end
  return dice:between(0, 6) .. (type:find("^f") and dice:pick({ ".0", ".5", ".25" }) or "")
end

local function may_use_data(place, percent)
  return place.machine.has.data and (place.nesting or 0) < 3 and place.dice:chance(percent)
end

local function variable_of(place, matches)
  local part = may_use_data(place, 40) and data.part(code, place)
  if part and matches(part) then
    return part
  end
  return place.dice:pick(list.filter(place.vars, matches))
end

local function is_number(subject)
  return EDGES[subject.type]
end

local function call_of(place, matches)
  local callee = not place.is_pure and place.dice:pick(list.filter(place.machine.functions, matches))
  return callee and code.call(place, callee), callee
end

function code.arguments(place, params, depth)
  local args = list.map(params, function(param)
    return code.value(place, param.type, depth or 1)
  end)
  return "(" .. table.concat(args, ", ") .. ")"
end

function code.call(place, callee)
  return callee.name .. code.arguments(list.with(place, { is_pure = true }), callee.params)
end

local function number_leaf(place, type)
  local dice = place.dice
  local call, callee = call_of(place, is_number)
  local var = variable_of(place, is_number)
  local text, own = var and var.name, var and var.type
  if may_use_data(place, 15) then
    text, own = data.number(code, place, type), nil
  elseif call and dice:chance(place.machine.has.callbacks and 30 or 15) then
    text, own = call, callee.type
  elseif place.has_elapsed and place.machine.has.timers and dice:chance(10) then
    text, own = "elapsed", "u32"
  elseif place.has_dt and dice:chance(25) then
    text, own = "dt", "u32"
  elseif place.machine.has.constants and dice:chance(10) then
    text, own = "LIMIT", "u8"
  end
  return own == type and text or ("%s(%s)"):format(type, text or code.literal(dice, type))
end

code.leaf = number_leaf

local function number(place, type, depth)
  local dice, is_float = place.dice, type:find("^f")
  if depth <= 0 then
    return number_leaf(place, type)
  elseif place.machine.has.arithmetic and dice:chance(10) then
    local condition = code.condition(place, depth - 1)
    return ("%s(%s ? %s : %s)"):format(type, condition, number(place, type, depth - 1), code.literal(dice, type))
  elseif place.machine.has.arithmetic and dice:chance(10) then
    return ("%s(%s%s)"):format(type, dice:pick({ "-", is_float and "-" or "~" }), number(place, type, depth - 1))
  end
  local op = dice:pick(is_float and { "+", "-", "*", "/" } or { "+", "+", "-", "-", "*", "&", "|", "^", "<<", ">>" })
  local right = dice:chance(50) and code.literal(dice, type) or number(place, type, depth - 1)
  if not is_float and place.machine.has.arithmetic and dice:chance(15) then
    op = dice:pick({ "/", "%" })
    right = (place.is_pure or dice:chance(50)) and tostring(dice:between(1, 5))
      or ("(%s | %d)"):format(number(place, type, depth - 1), dice:chance(90) and 1 or 0)
  end
  return ("%s(%s %s %s)"):format(type, number(place, type, depth - 1), op, right)
end

function code.value(place, type, depth)
  if type == "bool" then
    return code.condition(place, depth)
  end
  local function has_type(subject)
    return subject.type == type
  end
  local var = variable_of(place, has_type)
  if data.LITERALS[type] and may_use_data(place, 30) then
    return data.made(code, place, type)
  elseif data.LITERALS[type] and var and place.dice:chance(40) then
    return var.name
  elseif NOT_NUMBERS[type] then
    return place.dice:chance(30) and (call_of(place, has_type) or var and var.name) or code.literal(place.dice, type)
  end
  return place.dice:chance(25) and code.literal(place.dice, type) or number(place, type, depth)
end

local function comparison(place, depth)
  local dice = place.dice
  local var = variable_of(place, function(each)
    return each.type ~= "bool"
  end) or { name = "u8(1)", type = "u8" }
  if NOT_NUMBERS[var.type] then
    local op, other = dice:pick({ "==", "!=" }), code.value(place, var.type, 0)
    return (other:find("^%(") and "%s %s (%s)" or "%s %s %s"):format(var.name, op, other)
  elseif not var.type:find("^f") and dice:chance(20) then
    return ("(%s & %d) %s 0"):format(var.name, dice:between(1, 3), dice:pick({ "==", "!=" }))
  end
  local left = (place.machine.has.plain or dice:chance(60)) and var.name or number(place, var.type, depth)
  local right = dice:chance(75) and code.literal(dice, var.type) or number(place, var.type, 0)
  return ("%s %s %s"):format(left, dice:pick({ "<", "<=", ">", ">=", "==", "!=", "!=" }), right)
end

local function simple_condition(place, depth)
  local dice, machine = place.dice, place.machine
  local function is_bool(subject)
    return subject.type == "bool"
  end
  local flag, status, event = variable_of(place, is_bool), dice:pick(machine.statuses), dice:pick(machine.events)
  return machine.has.callbacks and dice:chance(35) and call_of(place, is_bool)
    or dice:chance(15) and flag and flag.name
    or dice:chance(15) and call_of(place, is_bool)
    or dice:chance(10) and machine.has.queries and ("in(%s)"):format(dice:pick(machine.states).name)
    or dice:chance(15) and status and (event and dice:chance(30) and ("blocked(%s)"):format(event.name) or status)
    or dice:chance(10) and machine.has.constants and ("between(%s, 4)"):format(number(place, "i32", depth))
    or dice:chance(15) and place.has_elapsed and machine.has.timers and "elapsed > " .. dice:between(0, 30)
    or place.has_dt and dice:chance(20) and dice:between(0, 16) .. " < dt"
    or comparison(place, depth)
end

function code.condition(place, depth)
  local dice = place.dice
  if depth > 0 and dice:chance(30) then
    local op = dice:pick({ "and", "or", "and", "or", place.machine.has.arithmetic and "^" or "and" })
    return ("(%s) %s (%s)"):format(code.condition(place, depth - 1), op, code.condition(place, depth - 1))
  end
  local condition = simple_condition(place, depth)
  return dice:chance(15) and ("not (%s)"):format(condition) or condition
end

function code.duration(place)
  local dice = place.dice
  return dice:chance(75) and dice:pick({ "0ms", "5ms", "10ms", "15ms", "40ms" })
    or ("%s & 15"):format(number(place, dice:pick({ "u8", "i32", "u64" }), 0))
end

local function assignment(place)
  local dice = place.dice
  local var = variable_of(place, function(each)
    return not each.is_parameter and (each.is_local or not place.is_function)
  end)
  if not var then
    return "first(row, 1)"
  end
  if is_number(var) and dice:chance(place.machine.has.plain and 70 or 35) then
    return ("%s %s %s"):format(var.name, dice:pick({ "+=", "+=", "-=", "=" }), code.literal(dice, var.type))
  end
  return ("%s = %s"):format(var.name, code.value(place, var.type, dice:between(0, 2)))
end

local function signal(place)
  local dice, has, event = place.dice, place.machine.has, place.dice:pick(place.machine.events)
  local raising = event and "raise " .. event.name .. (event.params[1] and code.arguments(place, event.params) or "")
  local how = dice:pick({ "", "", "restart ", "resume ", "utilize ", "randomize " })
  local status = dice:pick(place.machine.statuses)
  return has.raises and dice:chance(20) and raising
    or has.delays and event and dice:chance(30) and raising .. " after " .. code.duration(place)
    or has.delays and event and dice:chance(15) and "cancel " .. event.name
    or has.requests and dice:chance(12) and "request " .. how .. dice:pick(place.machine.states).name
    or status and has.lasting and dice:chance(30) and ("apply %s for %s"):format(status, code.duration(place))
    or status and dice:chance(30) and dice:pick({ "apply ", "clear " }) .. status
    or dice:chance(has.callbacks and 90 or 50) and call_of(place, function()
      return true
    end)
end

--- A block as a node of the spec's outline: { head, ...inner nodes, tail = ... }.
function code.block(place, head, depth)
  local dice, machine = place.dice, place.machine
  local block = { head .. " {", tail = "}" }
  if machine.has.log and not place.is_function then
    machine.marks = machine.marks + 1
    block[2] = { ("log = log * 31 + %d"):format(machine.marks) }
  end
  for _ = 1, dice:between(machine.has.log and 0 or 1, machine.has.data and 3 or 2) do
    if may_use_data(place, 35) then
      block[#block + 1], place = data.statement(code, place, depth or 0)
    elseif (depth or 0) < 2 and dice:chance(machine.has.plain and 4 or 15) then
      block[#block + 1] = code.block(place, "if " .. code.condition(place, 1), (depth or 0) + 1)
      block[#block].tail = dice:chance(40) and ("} else { %s }"):format(assignment(place)) or "}"
    else
      block[#block + 1] = { not place.is_function and dice:chance(50) and signal(place) or assignment(place) }
    end
  end
  return block
end

return code
