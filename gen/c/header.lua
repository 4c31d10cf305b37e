-- The generated header.

local data = require("c.data")
local hash = require("base.hash")
local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")
local sections = require("c.sections")
local types = require("base.types")

local header = {}

header.ABI = 2

---@param name string as an `include` gives it
---@return string
function header.include(name)
  return name:find("^<.*>$") and "#include " .. name or ('#include "%s"'):format(name)
end

---The C types that the unit's header points to, and whether it holds one of C's structs itself.
---@param unit Unit
---@return string[]
---@return boolean
local function pointees(unit)
  local found, holds_struct = {}, false
  local function note(subjects)
    for _, subject in ipairs(subjects) do
      local type = types.innermost(subject.type)
      found[type.pointee or false], holds_struct = true, holds_struct or type.c_type ~= nil
    end
  end
  for _, plan in ipairs(unit.options.stubs and {} or unit.plans) do
    note(list.join(plan.variables, plan.functions))
    for _, holder in ipairs(list.join(plan.functions, plan.events, plan.outputs, plans.nodes(plan), plan.structs)) do
      note(not holder.c_type and (holder.params or holder.fields) or {})
    end
  end
  found[false] = nil
  return list.sorted_keys(found), holds_struct
end

local BUILT_IN = list.words("const volatile void char short int long signed unsigned float double bool size_t")

---@param pointee string
---@return string?
local function tag_of(pointee)
  return pointee:match("struct [%w_]+") or pointee:match("union [%w_]+")
end

---Whether the spec's includes stand in the header, because it holds one of their structs, or points to a typedef.
---@param unit Unit
---@return boolean
function header.has_includes(unit)
  local pointed_to, holds_struct = pointees(unit)
  for _, pointee in ipairs(pointed_to) do
    for word in (tag_of(pointee) and "" or pointee):gmatch("[%w_]+") do
      if not (BUILT_IN[word] or word:find("^u?int%d+_t$")) then
        return true
      end
    end
  end
  return holds_struct
end

---What the header needs so that its pointers have types.
---@param unit Unit
---@return string
local function pointer_prelude(unit)
  local tags = {}
  for _, tag in ipairs(list.map((pointees(unit)), tag_of)) do
    tags[tag .. ";"] = true
  end
  local includes = header.has_includes(unit) and list.map(unit.includes, header.include)
  return table.concat(list.join(includes, list.sorted_keys(tags)), "\n")
end

---A number that is the same for two builds of a machine only if they lay its instance out alike.
---@param plan Plan
---@param declared string its declarations
---@return string
local function layout_of(plan, declared)
  local bits = 0
  for _, flag in ipairs({
    plan.uses.invariants,
    plan.uses.trace,
    plan.uses.requests,
    plan.uses.hook_table,
    plan.marks[1] ~= nil,
    plan.options.crowd or false,
  }) do
    bits = bits << 1 | (flag and 1 or 0)
  end
  -- Without snapshots a build keeps only the fields that it needs itself, so the options do not say enough.
  return plan.uses.snapshots and tostring(bits) or ("0x%08X"):format(hash(bits .. declared))
end

local OPENING = [=[
#ifndef DETENT_MACHINE_${name} /* each header that needs this machine declares it; the first one counts */
#define DETENT_MACHINE_${name} ${layout}
@if shape

#define DETENT_SHAPE_${name} ${shape}

/* The linker merges this imported machine only with copies that have the same code. */
#define DETENT_LINK_${name}(name) name##_${hash}
${renames}
@end
]=]

local CLOSING = [=[
#elif DETENT_MACHINE_${name} != ${layout}
#error "the machine ${name} was built twice, with different options"
@shape #elif defined(DETENT_SHAPE_${name}) && DETENT_SHAPE_${name} != ${shape}
@shape #error "two different machines are imported under the name ${name}"
#endif
]=]

local INSTANCE =
  "/* An instance is plain data: copy it or keep it anywhere. Only `vars` is for you to touch. */\nstruct "

---@param names Names
---@return string
function header.types(names)
  local first, others = names:snippet("typedef struct $_instance $_t;"), sections(names, "types")
  local instance = data.record(names, names.plan.types.instance, INSTANCE .. names:public("instance"), ";")
  return table.concat(list.join({ first }, others, { instance }), "\n\n")
end

---@param names Names
---@return string opening of its guard
---@return string declarations
---@return string closing
local function machine(names)
  local name, declared = names.plan.name, header.types(names)
  local declarations = table.concat(list.join({ declared }, sections(names, "declarations")), "\n\n")
  local values = {
    name = name,
    layout = layout_of(names.plan, declared),
    shape = names.code_hash and ("0x%08X"):format(hash(declared)) or false,
    hash = ("%08x"):format(names.code_hash or 0),
    renames = listing.lines(names.code_hash and names.exports or {}, function(each)
      return ("#define %s DETENT_LINK_%s(%s)"):format(each, name, each)
    end),
  }
  return names:snippet(OPENING, values), declarations, names:snippet(CLOSING, values)
end

local FILE = [=[
${opening}

${includes}
#if DETENT_ABI != ${abi}
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

@prelude ${prelude}
@prelude
#ifdef __cplusplus
extern "C" {
#endif

${machines}

#ifdef __cplusplus
}
#endif

${closing}
]=]

---@param unit Unit
---@param registry Registry
---@param stem string
---@return string opening of the file's guard
---@return string machines
---@return string closing
local function guarded(unit, registry, stem)
  -- A lone machine's guard serves for the file, unless one of the spec's includes might declare it first.
  if not (unit.plans[2] or header.has_includes(unit)) then
    return machine(registry.by_plan[unit.main])
  end
  local name = unit.main.name
  local is_plain = stem == name and not name:find("%u")
  local guard = ("DETENT_GENERATED_%s_H"):format(is_plain and name:upper() or ("%s_%08x"):format(name, hash(stem)))
  local machines = list.map(unit.plans, function(plan)
    return table.concat({ machine(registry.by_plan[plan]) }, "\n\n")
  end)
  return ("#ifndef %s\n#define %s"):format(guard, guard), table.concat(machines, "\n\n"), "#endif"
end

---@param unit Unit
---@param registry Registry
---@param stem string
---@return string
function header.write(unit, registry, stem)
  local prelude, opening, machines, closing = pointer_prelude(unit), guarded(unit, registry, stem)
  return registry.by_plan[unit.main]:fill(FILE, {
    opening = opening,
    abi = header.ABI,
    includes = listing.lines(list.sorted_keys(registry.includes), function(each)
      return registry.includes[each] == "header" and header.include(each) or nil
    end),
    prelude = prelude ~= "" and prelude,
    machines = machines,
    closing = closing,
  })
end

return header
