-- The text of `detent build --report`. Sizes are worked out from the step's types, as a C compiler would lay them out.

local list = require("base.list")
local walk = require("ir.walk")

---@alias Abi { name: string, pointer: integer, double: integer, alignment: integer } bytes, and the strictest alignment

---@type Abi[]
local ABIS = {
  { name = "64-bit", pointer = 8, double = 8, alignment = 8 },
  { name = "32-bit Arm", pointer = 4, double = 8, alignment = 8 },
  { name = "AVR", pointer = 2, double = 4, alignment = 1 },
}

local POINTERS = list.words("ptr str procedure")

---@param type Type
---@param abi Abi
---@param count? integer of the elements of an array that does not say
---@return integer bytes
---@return integer alignment
local function measure(type, abi, count)
  if type.kind == "array" then
    local bytes, alignment = measure(type.element, abi)
    local length = type.length
    return bytes * (length.value == 0 and count or length.value or length.operands[1].value + length.operands[2].value),
      alignment
  elseif type.kind ~= "record" then
    local bytes = POINTERS[type.kind] and abi.pointer or type.name == "f64" and abi.double or type.bits // 8
    bytes = type.is_alone and abi.pointer == 8 and 4 or bytes
    return bytes, math.min(bytes, abi.alignment)
  end
  local bits, strictest = 0, 1
  for _, field in ipairs(type.fields) do
    local bytes, alignment = measure(type.word or field.hosted and field.hosted.types.instance or field.type, abi)
    local width, unit = type.word and field.bits or 8 * bytes, 8 * alignment
    local fits = type.word and (abi.alignment == 1 or bits % unit + width <= unit)
    bits = type.is_union and math.max(bits, width) or (fits and bits or -(-bits // unit) * unit) + width
    strictest = math.max(strictest, alignment)
  end
  return -(-bits // (8 * strictest)) * strictest, strictest
end

---@param plan Plan
---@return string
local function back_end(plan)
  local from_rows = list.filter(plan.dispatch.from_rows, function(name)
    return name ~= "always" or plan.uses.always
  end)
  local kind = plan.dispatch.is_data and "a jump table whose cells are data" or "a jump table of handlers"
  return plan.dispatch.routines and "bytecode, as --opt size asks"
    or plan.uses.compact and "a table of rows, as --opt size asks"
    or from_rows[1] and ("%s; a table of rows for %s, whose code would outgrow the spec"):format(
      kind,
      table.concat(from_rows, ", ")
    )
    or kind
end

---@param event? Event
---@param actions number
---@param steps integer
---@return string
local function chain(event, actions, steps)
  if not event then
    return "none: the machine has no events"
  elseif actions >= 2 ^ 53 then
    return ("bounded only by 'limit steps %d': after '%s', rows may keep causing each other"):format(steps, event.name)
  end
  return ("at most %d action%s, after '%s'"):format(actions, actions == 1 and "" or "s", event.name)
end

---@param unit Unit
---@param event? Event the one with the longest chain
---@param actions number
---@return string
return function(unit, event, actions)
  local main, all, instance, tables = unit.main, {}, {}, {}
  for _, plan in ipairs(unit.plans) do
    list.extend(all, (select(2, walk.reachable(plan))))
  end
  for index, abi in ipairs(ABIS) do
    local total = 0
    for _, data in ipairs(all) do
      local is_counted = data.type.element and data.type.element.kind ~= "str"
      total = total + (is_counted and measure(data.type, abi, #data.entries) or 0)
    end
    instance[index], tables[index] =
      ("%d (%s)"):format(measure(main.types.instance, abi), abi.name), ("%d (%s)"):format(total, abi.name)
  end
  local lines = {
    "machine:        " .. main.name,
    "instance bytes: " .. table.concat(instance, ", "),
    "table bytes:    " .. table.concat(tables, ", "),
    "longest chain:  " .. chain(event, actions, main.limits.steps),
    "back end:       " .. back_end(main),
  }
  for _, plan in ipairs(unit.plans) do
    lines[#lines + 1] = plan ~= main and ("  of %s: %s"):format(plan.name, back_end(plan)) or nil
  end
  return table.concat(lines, "\n") .. "\n"
end
