-- Values, the parts that a condition read, and the faults of expressions, in words that fit on a line.

local code = require("model.code")
local expr = require("base.expr")
local faults = require("base.faults")
local instances = require("model.instances")
local list = require("base.list")
local scalars = require("model.scalars")
local stmt = require("base.stmt")
local text = require("syntax.text")
local types = require("base.types")
local value = require("base.value")

local wording = {}

local MOST_SCALARS, MOST_CHANGES, LONGEST_IN_FULL = 16, 4, 16

---@param held any
---@param type Type
---@param room { left: integer, follows: boolean? }
---@return string
local function shown(held, type, room)
  if type.kind == "ptr" and held and not math.type(held) then
    room.left = room.left - 1
    local name = held.number and ("%s[%d]"):format(held.type.name, held.number)
    if not (room.follows and held.value) then
      return name or held.type.name .. "(...)"
    end
    room.follows = false
    return (name and name .. ", which is " or "") .. shown(held.value, held.type, room)
  elseif not type.is_data then
    room.left = room.left - 1
    return value.show(held, type)
  end
  local parts, last = {}, #held
  local zero = type.element and last > LONGEST_IN_FULL and value.zero(type)
  while zero and last > 1 and value.is_same(held[last], zero[last], type.element) do
    last = last - 1
  end
  for place = 1, last do
    if type.element and place > 1 and room.left <= 0 then
      parts[place] = ("... %d more"):format(#held - place + 1)
      break
    elseif place > 1 and room.left <= -MOST_SCALARS then
      parts[place] = "..."
      break
    end
    parts[place] = (type.fields and type.fields[place].name .. " = " or "")
      .. shown(held[place], types.part(type, place), room)
  end
  return (type.element and "[%s]" or type.name .. "(%s)"):format(table.concat(parts, ", "))
end

---A value as a script would write it, unless it is long. What a pointer points to may change, and is left out.
---@param held any
---@param type Type
---@return string
function wording.value(held, type)
  return shown(held, type, { left = MOST_SCALARS })
end

---The same, with the struct that a pointer points to now.
---@param held any
---@param type Type
---@param most? integer scalars
---@return string
function wording.contents(held, type, most)
  return shown(held, type, { left = most or MOST_SCALARS, follows = type.kind == "ptr" })
end

---An event or an output with its arguments. What an instance has said is spelt with its number: "seats[2].hungry(1)".
---@param subject Event|Output
---@param args Value[]
---@param show? fun(held: Value, type: Type): string
---@return string
function wording.event(subject, args, show)
  local route, name = subject.route or {}, text.name(subject.name)
  local parts = list.map(subject.params, function(param, place)
    return param ~= route.index and (show or wording.value)(args[place], param.type) or nil
  end)
  if route.index then
    name = instances.name(route.member, args[#subject.params] --[[@as integer]])
      .. "."
      .. (route.notice or text.name(route.output.name))
  end
  return name .. (parts[1] and "(" .. table.concat(parts, ", ") .. ")" or "")
end

---@param message MemberMessage
---@param show fun(held: Value, type: Type): string
---@param spell? fun(node: Expr): string for the values that a spawning works out late, which are otherwise left out
---@return string "seats[2].eat", or for a spawning "grunts(health = 30)"
function wording.message(message, show, spell)
  if message.event then
    return instances.name(message.member, message.index) .. "." .. wording.event(message.event, message.args, show)
  end
  local given = list.map(message.spawning.given, function(var, place)
    return ("%s = %s"):format(var.name, show(message.args[place], var.type))
  end)
  for _, binding in ipairs(message.spawning.late) do
    given[#given + 1] = spell and ("%s = %s"):format(binding.var.name, spell(binding.value))
  end
  return message.member.name .. (given[1] and "(" .. table.concat(given, ", ") .. ")" or "")
end

---The first few scalars in which two arrays or structs differ.
---@param name string
---@param from any
---@param to any
---@param type Type
---@param form fun(name: string, from: string, to: string): string
---@return string text empty if there are none
function wording.changes(name, from, to, type, form)
  local found, count = {}, 0
  scalars.each_change(from, to, type, function(number, old, new)
    count = count + 1
    local scalar = count <= MOST_CHANGES and scalars.at(type, number)
    if scalar then
      local place = name .. scalars.spell(type, scalar.path)
      found[count] = form(place, wording.value(old, scalar.type), wording.value(new, scalar.type))
    end
  end)
  return table.concat(found, ", ") .. (count > #found and (", and %d more"):format(count - #found) or "")
end

---@param node Expr
---@return boolean
function wording.is_part(node)
  return node.tag == "member" or node.tag == "element"
end

---An element, a member or what an instance has, with the numbers that its indices had.
---@param node Expr
---@param seen Seen
---@param spell fun(node: Expr): string
---@return string
function wording.part(node, seen, spell)
  node = node.tag == "checked" and node.operands[1] or node
  if node.path then
    local indices = list.map(node.operands, function(index)
      return seen[index] and expr.new.const(index.type, seen[index]) or index
    end)
    return spell(list.with(node, { operands = indices }))
  elseif not wording.is_part(node) then
    return spell(node)
  end
  local outer, index = wording.part(node.operands[1], seen, spell), node.operands[2]
  return index and ("%s[%s]"):format(outer, seen[index] or spell(index)) or outer .. "." .. node.field.name
end

---Visits what an expression reads. Of an array or a struct, that is the part and what picked it, not the whole.
---@param node Expr
---@param visit fun(node: Expr)
---@param is_around? boolean a part of it is read
function wording.each_reading(node, visit, is_around)
  local leads_to_part = wording.is_part(node) or is_around and node.tag == "checked"
  if not is_around then
    visit(node)
  end
  for place, operand in ipairs(node.operands or {}) do
    wording.each_reading(operand, visit, place == 1 and leads_to_part)
  end
end

---Where an instance of a member is: "in eating", "ended in dead" or "not running".
---@param leaves State[]
---@param result? integer
---@return string
function wording.position(leaves, result)
  local names = table.concat(list.map(list.names(leaves), text.name), ", ")
  local how = result == types.results.faulted and "faulted" or result and result ~= types.results.running and "ended"
  if not leaves[1] then
    return how == "faulted" and how or "not running"
  end
  return (how and how .. " in " or "in ") .. names
end

---What was wrong with an index, a pointer or a cast.
---@param reason string
---@param culprit? Expr
---@param held any
---@return string? text nil if no expression can cause this fault
function wording.fault(reason, culprit, held)
  if not (culprit and culprit.tag == "checked") then
    return faults[reason]
  end
  local against, given = culprit.against, wording.value(held, culprit.type)
  if reason == "index" then
    return ("the index %s is out of range for %s"):format(given, against.name)
  elseif reason == "cast" then
    return ("%s is no member of the enum '%s'"):format(given, against.name)
  end
  local pointer = code.expression(culprit)
  return held and ("%s is %s, where the script has made no %s"):format(pointer, given, against.target.name)
    or pointer .. " is null"
end

---@param culprit Expr
---@param machine Machine
---@return string text that names the action or function that holds it, if one does
function wording.within(culprit, machine)
  local holder = list.find(machine.subroutines, function(subroutine)
    local holds = false
    stmt.each_expr(subroutine.body, function(node)
      holds = holds or node == culprit
    end)
    return holds
  end)
  return holder and (", in the %s '%s'"):format(holder.is_action and "action" or "function", holder.name) or ""
end

return wording
