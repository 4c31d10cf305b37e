-- The text of `detent build --report`. Sizes are worked out from the step's types, as a C compiler would lay them out.

local list = require("base.list")
local types = require("base.types")
local walk = require("ir.walk")

---@alias Abi { name: string, pointer: integer, double: integer, alignment: integer } bytes, and the strictest alignment

---@type Abi[]
local ABIS = {
  { name = "64-bit", pointer = 8, double = 8, alignment = 8 },
  { name = "32-bit Arm", pointer = 4, double = 8, alignment = 8 },
  { name = "AVR", pointer = 2, double = 4, alignment = 1 },
}

local POINTERS = list.words("ptr str procedure")

---@param field Field
---@return Type
local function type_of(field)
  return field.hosted and field.type.kind ~= "array" and field.hosted.types.instance or field.type
end

---@param type Type
---@param abi Abi
---@param count? integer of the elements of an array that does not say
---@return integer bytes
---@return integer alignment
local function measure(type, abi, count)
  if type.kind == "instance" then
    return measure(type.plan.types.instance, abi)
  elseif type.kind == "array" then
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
    local bytes, alignment = measure(type.word or type_of(field), abi)
    local width, unit = type.word and field.bits or 8 * bytes, 8 * alignment
    local fits = type.word and (abi.alignment == 1 or bits % unit + width <= unit)
    bits = type.is_union and math.max(bits, width) or (fits and bits or -(-bits // unit) * unit) + width
    strictest = math.max(strictest, alignment)
  end
  return -(-bits // (8 * strictest)) * strictest, strictest
end

---@param type Type
---@param seen table<Type, boolean>
---@return boolean
local function holds_c_struct(type, seen)
  local inner = types.innermost(type)
  local fields = not seen[inner] and inner.fields or {}
  seen[inner] = true
  return inner.c_type ~= nil
    or list.find(fields, function(field)
        return holds_c_struct(field.hosted and field.hosted.types.instance or field.type, seen)
      end)
      ~= nil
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

---@param event? { name: string }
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

---@param bytes_for fun(abi: Abi): integer
---@return string
local function on_each_abi(bytes_for)
  local shown = list.map(ABIS, function(abi)
    return ("%d (%s)"):format(bytes_for(abi), abi.name)
  end)
  return table.concat(shown, ", ")
end

---@param unit Unit
---@return integer tests for a fault in the step
---@return integer writes of a gate
local function count_guards(unit)
  local tests, writes = 0, 0
  for _, plan in ipairs(unit.plans) do
    for _, proc in ipairs((walk.reachable(plan))) do
      walk.each(proc.body, function(node)
        writes = writes + (node.var and node.var == plan.own.gate and 1 or 0)
      end, function(node)
        local is_test = node.tag == "faulted" or node.tag == "native" and node.name:find("_OR_FAULTED$")
        tests = tests + (is_test and 1 or 0)
      end)
    end
  end
  return tests, writes
end

---@param unit Unit
---@return string[] names of the hooks that are not const; those of hosted machines as a script names them
local function acting_hooks(unit)
  local names = {}
  for _, plan in ipairs(list.reversed(unit.plans)) do
    for _, callee in ipairs(plan.functions) do
      local prefix = plan == unit.main and "" or plan.name .. "."
      names[#names + 1] = callee.is_hook and not callee.is_const and prefix .. callee.name or nil
    end
  end
  return names
end

---@param unit Unit
---@param lean Unit the same, with every hook const
---@return string[] lines
local function cost_of_hooks(unit, lean)
  local function more_bytes(abi)
    return measure(unit.main.types.instance, abi) - measure(lean.main.types.instance, abi)
  end
  local function has_only(feature)
    for index, plan in ipairs(unit.plans) do
      if plan.uses[feature] and not lean.plans[index].uses[feature] then
        return true
      end
    end
    return false
  end
  local tests, writes = count_guards(unit)
  local lean_tests, lean_writes = count_guards(lean)
  local function more(count, noun, rest)
    return count > 0 and { ("%d %s%s %s"):format(count, noun, count == 1 and "" or "s", rest) }
  end
  local parts = list.join(
    has_only("queue") and { "a queue" },
    has_only("pending") and { "a busy flag" },
    has_only("faults") and { "a fault code" }
  )
  local code =
    list.join(more(tests - lean_tests, "test", "for a fault"), more(writes - lean_writes, "write", "of the busy flag"))
  local has_bytes = list.find(ABIS, function(abi)
    return more_bytes(abi) > 0
  end)
  return (has_bytes or code[1])
      and list.join({ "cost of hooks:  not const: " .. table.concat(acting_hooks(unit), ", ") }, has_bytes and {
        "  instance:     "
          .. on_each_abi(more_bytes)
          .. (parts[1] and " bytes more, for " or " bytes more")
          .. table.concat(parts, ", "),
      }, code[1] and { "  code:         " .. table.concat(code, ", ") })
    or {}
end

---@param unit Unit
---@param lean? Unit the same with every hook const, if some are not
---@param event? { name: string } the one with the longest chain
---@param actions number
---@return string
return function(unit, lean, event, actions)
  local main, tables = unit.main, {}
  for _, plan in ipairs(unit.plans) do
    list.extend(tables, (select(2, walk.reachable(plan))))
  end
  local function instance_bytes(abi)
    return (measure(main.types.instance, abi))
  end
  local function table_bytes(abi)
    local total = 0
    for _, data in ipairs(tables) do
      local is_counted = data.type.element and data.type.element.kind ~= "str"
      total = total + (is_counted and measure(data.type, abi, #data.entries) or 0)
    end
    return total
  end
  local lines = {
    "machine:        " .. main.name,
    "instance bytes: "
      .. on_each_abi(instance_bytes)
      .. (
        holds_c_struct(main.types.instance, {}) and "; more if C's structs have members that the spec leaves out" or ""
      ),
    "table bytes:    " .. on_each_abi(table_bytes),
    "longest chain:  " .. chain(event, actions, main.limits.steps),
    "back end:       " .. back_end(main),
  }
  for _, plan in ipairs(unit.plans) do
    lines[#lines + 1] = plan ~= main and ("  of %s: %s"):format(plan.name, back_end(plan)) or nil
  end
  list.extend(lines, lean and cost_of_hooks(unit, lean))
  return table.concat(lines, "\n") .. "\n"
end
