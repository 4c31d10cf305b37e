-- The generated header.

local data = require("c.data")
local hash = require("base.hash")
local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")
local sections = require("c.sections")

local header = {}

header.ABI = 2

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
    not plan.uses.snapshots,
    plan.uses.invariants,
    plan.uses.trace,
    plan.uses.requests,
    plan.uses.hook_table,
    plan.marks[1] ~= nil,
    plan.options.crowd or false,
  }) do
    bits = bits << 1 | (flag and 1 or 0)
  end
  return bits
end

local MACHINE = [=[
/* Each header that needs this machine declares it; the first one counts. */
#ifndef DETENT_MACHINE_${name}
#define DETENT_MACHINE_${name} ${layout}
@if shape

#define DETENT_SHAPE_${name} ${shape}

/* The linker merges this imported machine only with copies that have the same code. */
#define DETENT_LINK_${name}(name) name##_${hash}
${renames}
@end

${types}

${declarations}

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
  local first, types = names:snippet("typedef struct $_instance $_t;"), sections(names, "types")
  local instance = data.record(names, names.plan.types.instance, INSTANCE .. names:public("instance"), ";")
  return table.concat(list.join({ first }, types, { instance }), "\n\n")
end

---@param names Names
---@return string
local function machine(names)
  local name, types = names.plan.name, header.types(names)
  return names:snippet(MACHINE, {
    name = name,
    layout = layout_of(names.plan),
    types = types,
    declarations = table.concat(sections(names, "declarations"), "\n\n"),
    shape = names.code_hash and ("0x%08X"):format(hash(types)) or false,
    hash = ("%08x"):format(names.code_hash or 0),
    renames = listing.lines(names.code_hash and names.exports or {}, function(each)
      return ("#define %s DETENT_LINK_%s(%s)"):format(each, name, each)
    end),
  })
end

local FILE = [=[
#ifndef ${guard}
#define ${guard}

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

#endif
]=]

---@param unit Unit
---@param registry Registry
---@param stem string
---@return string
function header.write(unit, registry, stem)
  local name, prelude = unit.main.name, pointer_prelude(unit)
  local is_plain = stem == name and not name:find("%u")
  local machines = list.map(unit.plans, function(plan)
    return machine(registry.by_plan[plan])
  end)
  return registry.by_plan[unit.main]:fill(FILE, {
    guard = ("DETENT_GENERATED_%s_H"):format(is_plain and name:upper() or ("%s_%08x"):format(name, hash(stem))),
    abi = header.ABI,
    includes = listing.lines(list.sorted_keys(registry.includes), function(each)
      return registry.includes[each] == "header" and header.include(each) or nil
    end),
    prelude = prelude ~= "" and prelude,
    machines = table.concat(machines, "\n\n"),
  })
end

return header
