-- The numbers of states, events and the rest, and the spec's own constants and enums.

local emit = require("c.expr")
local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")
local types = require("base.types")

local WIDEST_LINE = 100

---An integer type and its constants, which share a line if they fit on one.
---@param type string
---@param name string
---@param constants string[]
---@return string
local function enumeration(type, name, constants)
  local line = ("enum { %s };"):format(table.concat(constants, ", "))
  local listed = #line <= WIDEST_LINE and line or ("enum {\n  %s,\n};"):format(table.concat(constants, ",\n  "))
  return ("typedef %s %s;\n%s\n"):format(type, name, listed)
end

---@param names Names
---@param type_name string
---@param constants string[]
---@param counts string[] the constants that follow them
---@param most integer the largest number that the type has to hold
---@return string
local function numbered(names, type_name, constants, counts, most)
  return enumeration(names:type(types.counter(most)), type_name, list.join(constants, counts))
end

---@param names Names
---@param items Named[]
---@param pattern string
---@param what string
---@return string[]
local function constants_of(names, items, pattern, what)
  return list.map(items, function(item)
    return names:declared(pattern, what, item, true)
  end)
end

---@param names Names
---@return string
local function machine_numbers(names)
  local plan = names.plan
  local state_count = { names:public("STATE_COUNT"), names:snippet("$^NO_STATE = $^STATE_COUNT") }
  local states, events =
    constants_of(names, plan.states, "ST_%s", "state"), constants_of(names, plan.events, "EV_%s", "event")
  local parts = {
    numbered(names, names:public("state_t"), states, state_count, #plan.states + #plan.histories),
    numbered(names, names:public("event"), events, { names:public("EVENT_COUNT") }, #plan.events + #plan.completions),
  }
  local function add(items, what, pattern)
    local constants = constants_of(names, items, pattern, what)
    parts[#parts + 1] = items[1]
      and numbered(names, names:public(what .. "_t"), constants, { names:public(what:upper() .. "_COUNT") }, #items)
  end
  local statuses = list.map(plan.statuses, function(each)
    return each.status
  end)
  add(plan.inputs, "input", "IN_%s")
  add(statuses, "status", "STATUS_%s")
  add(plan.authorities, "authority", "AUTH_%s")
  local outputs = constants_of(names, plan.outputs, "OUT_%s", "output")
  parts[#parts + 1] = outputs[1] and numbered(names, names:public("output_kind"), outputs, {}, #outputs)
  return table.concat(parts, "\n")
end

---@param names Names
---@param type Type
---@return string
local function enum(names, type)
  local holder = ("%sint%d_t"):format(type.signed and "" or "u", type.bits)
  local members = list.map(type.members, function(_, place)
    local number = types.number_at(type, place)
    return names:enum_member(type, number) .. (type.numbers and " = " .. number or "")
  end)
  if type.numbers and (type.min < types.i16.min or type.max > types.i16.max) then
    -- C's own enums hold no more than an int, which may have 16 bits.
    return ("typedef %s %s;\n%s\n"):format(
      holder,
      names:type(type),
      listing.lines(type.numbers, function(number)
        local literal = emit.literal(names, number, type.signed and types.i32 or types.u32)
        return ("#define %s ((%s)%s)"):format(names:enum_member(type, number), names:type(type), literal)
      end)
    )
  end
  return enumeration(holder, names:type(type), members)
end

---@param names Names
---@param constant Constant
---@return string
local function define(names, constant)
  local literal = emit.literal(names, constant.value, constant.type)
  literal = constant.type.kind == "int" and ("(%s)%s"):format(names:type(constant.type), literal) or literal
  return ("#define %s %s"):format(
    names:declared("%s", "constant", constant, true),
    literal:find("^[-(]") and "(" .. literal .. ")" or literal
  )
end

---Whether the machine keeps or works out any f64.
---@param names Names
---@return boolean
local function needs_doubles(names)
  local plan, found = names.plan, names.has_doubles
  for _, owner in ipairs(list.join(plans.nodes(plan), plan.events, plan.structs, { { fields = plan.variables } })) do
    for _, typed in ipairs(owner.fields or owner.params) do
      found = found or types.innermost(typed.type) == types.f64
    end
  end
  return found
end

local DOUBLES = [=[
#include <float.h>
#if (DBL_MANT_DIG < 53) && !defined(DETENT_ALLOW_SHORT_DOUBLE)
#error "this machine uses f64, but double is narrower here: use f32, or define DETENT_ALLOW_SHORT_DOUBLE"
#endif
]=]

---@type Part
return {
  types = function(names)
    local parts = list.join(
      { machine_numbers(names) },
      list.map(names.plan.enums, function(type)
        return enum(names, type)
      end)
    )
    parts[#parts + 1] = listing.lines(names.plan.constants, function(constant)
      return not (constant.is_extern or constant.type.is_data) and define(names, constant) or nil
    end)
    return table.concat(parts, "\n")
  end,

  support = function(names)
    return needs_doubles(names) and DOUBLES or ""
  end,
}
