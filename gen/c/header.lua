-- The generated header.

local hash = require("base.hash")
local instance = require("c.instance")
local linkage = require("c.linkage")
local list = require("base.list")
local listing = require("c.listing")
local plans = require("plan.plan")
local sections = require("c.sections")

local header = {}

header.ABI = 1

---@param name string as an `include` gives it
---@return string
function header.include(name)
  return name:find("^<.*>$") and "#include " .. name or ('#include "%s"'):format(name)
end

---The C types that the unit's pointers point to.
---@param unit Unit
---@return string[]
local function pointees(unit)
  local found = {}
  local function note(subjects)
    for _, subject in ipairs(subjects) do
      if subject.type.pointee then
        found[subject.type.pointee] = true
      end
    end
  end
  for _, plan in ipairs(unit.options.stubs and {} or unit.plans) do
    note(list.join(plan.variables, plan.functions))
    for _, holder in ipairs(list.join(plan.functions, plan.events, plans.nodes(plan))) do
      note(holder.params or holder.fields)
    end
  end
  return list.sorted_keys(found)
end

local BUILT_IN = list.words("const volatile void char short int long signed unsigned float double bool size_t")

---@param pointee string
---@return string?
local function tag_of(pointee)
  return pointee:match("struct [%w_]+") or pointee:match("union [%w_]+")
end

---Whether the spec's includes stand in the header, because a pointer's type is a typedef.
---@param unit Unit
---@return boolean
function header.has_includes(unit)
  for _, pointee in ipairs(pointees(unit)) do
    for word in (tag_of(pointee) and "" or pointee):gmatch("[%w_]+") do
      if not (BUILT_IN[word] or word:find("^u?int%d+_t$")) then
        return true
      end
    end
  end
  return false
end

---What the header needs so that its pointers have types.
---@param unit Unit
---@return string
local function pointer_prelude(unit)
  local tags = {}
  for _, tag in ipairs(list.map(pointees(unit), tag_of)) do
    tags[tag .. ";"] = true
  end
  local includes = header.has_includes(unit) and list.map(unit.includes, header.include)
  return table.concat(list.join(includes, list.sorted_keys(tags)), "\n")
end

---The options that decide an instance's layout, as bits.
---@param plan Plan
---@return integer
local function layout_of(plan)
  local bits = 0
  for _, flag in ipairs({
    plan.uses.invariants,
    plan.uses.express,
    plan.uses.trace,
    plan.uses.requests,
    plan.uses.hook_table,
    plan.uses.direct,
    plan.options.crowd or false,
  }) do
    bits = bits << 1 | (flag and 1 or 0)
  end
  return bits
end

local OPENING = [=[
/* Each header that needs this machine declares it; the first one counts. */
#ifndef DETENT_MACHINE_${name}
#define DETENT_MACHINE_${name} ${layout}
]=]

local CLOSING = [=[
#elif DETENT_MACHINE_${name} != ${layout}
#error "the machine ${name} was built twice, with different options"
@shape #elif defined(DETENT_SHAPE_${name}) && DETENT_SHAPE_${name} != ${shape}
@shape #error "two different machines are imported under the name ${name}"
#endif
]=]

---@param names Names
---@param out Listing
local function write_machine(names, out)
  local renames, shape = linkage.renames(names)
  local values = { name = names.plan.name, layout = layout_of(names.plan), shape = shape or false }
  out:add(names:fill(OPENING, values))
  out:add(renames)
  out:add(names:fill("typedef struct $_instance $_t;\n"))
  for _, text in ipairs(list.join(sections(names, "types"), { instance(names) }, sections(names, "declarations"))) do
    out:add(text)
  end
  out:add(names:fill(CLOSING, values))
end

local TOP = [=[
#ifndef ${guard}
#define ${guard}

#include "detent.h"
@hook_table #include "detent_hooks.h"
@trace #include "detent_trace.h"

#if DETENT_ABI != ${abi}
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif
]=]

---@param unit Unit
---@param registry Registry
---@param stem string
---@return string
function header.write(unit, registry, stem)
  local out = listing.new()
  local has_table = list.find(unit.plans, function(plan)
    return plan.uses.hook_table
  end)
  local name = unit.main.name
  local is_plain = stem == name and not name:find("%u")
  local guard = ("DETENT_GENERATED_%s_H"):format(is_plain and name:upper() or ("%s_%08x"):format(name, hash(stem)))
  out:add(registry.by_plan[unit.main]:fill(TOP, { guard = guard, abi = header.ABI, hook_table = has_table ~= nil }))
  out:add(pointer_prelude(unit))
  out:add('#ifdef __cplusplus\nextern "C" {\n#endif')
  for _, plan in ipairs(unit.plans) do
    write_machine(registry.by_plan[plan], out)
  end
  out:add("#ifdef __cplusplus\n}\n#endif\n\n#endif")
  return out:result()
end

return header
