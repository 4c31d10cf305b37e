-- Gives everything its name in C. Public names are fixed by rule, so two that meet are an error;
-- private names give way. All public names of a unit are claimed before its first private one.

local list = require("base.list")
local plans = require("ir.plan")
local reserved = require("c.reserved")
local runtime_header = require("c.runtime")

---@class Claim
---@field subject any
---@field what string
---@field span? Span
---@field is_implied? boolean every machine has the name, so the other one is to blame for a clash

---The names in use in one pair of generated files.
---@class Registry
---@field report Report
---@field claims table<string, Claim>
---@field counts table<string, integer> how many private names have been made from each
---@field plans Plan[]
---@field by_plan table<Plan, Names>
---@field includes table<string, "header"|"source"|"elsewhere"> the runtime's headers that are needed, and by what
---@field definers table<Type, Names> the machine whose header defines each struct
---@field stubs? boolean
---@field has_includes boolean
---@field prefixes string[] of the runtime and of each machine

---@class Names
---@field registry Registry
---@field plan Plan
---@field prefix string
---@field cache table<string, table> see `once`
---@field exports string[] the public functions that the source has defined
---@field has_doubles? boolean the source has worked out an f64
---@field templates table<string, Procedure> what the step calls of the procedures that are templates
---@field code_hash? integer of an imported machine, once its source is written
local Names = list.fill(require("c.typenames"), require("c.templates"))
Names.__index = Names

local names = {}

local GENERATED = { subject = {}, what = "a generated name" }

---@param name string
---@return string
local function identifier(name)
  if name:find("^[A-Za-z0-9_]*$") then
    return name
  end
  -- A letter of another script is spelt by its code point, so that such names stay apart.
  local spelt = name:gsub("[\128-\255][\128-\191]*", function(character)
    return utf8.len(character) and ("u%04X"):format(utf8.codepoint(character)) or "_"
  end)
  return (spelt:gsub("^%(root%)", "root"):gsub("%(root%)$", "root"):gsub("[^A-Za-z0-9_]", "_"))
end

---@param name string
---@return string
local function avoiding_c(name)
  local is_kept_by_start = name:find("^_[_%u]") or name:find("^DETENT_")
  return reserved.is_taken(name) and (is_kept_by_start and "v" or "") .. name .. "_" or name
end

---@param unit Unit
---@param report Report
---@return Registry
function names.registry(unit, report)
  local registry =
    { report = report, claims = {}, counts = {}, by_plan = {}, definers = {}, stubs = unit.options.stubs }
  registry.plans, registry.includes = unit.plans, { ["detent.h"] = "header" }
  registry.prefixes = { "detent_" }
  registry.has_includes = unit.includes[1] ~= nil and not registry.stubs
  for _, plan in ipairs(unit.plans) do
    registry.by_plan[plan] = setmetatable(
      { registry = registry, plan = plan, prefix = plan.name .. "_", cache = {}, exports = {}, templates = {} },
      Names
    )
    table.insert(registry.prefixes, plan.name .. "_")
    if (plan.name:lower() .. "_"):find("^detent_") or plan.name:find("^_") then
      report:add(
        "c-name-clash",
        plan.span,
        "a machine's name cannot start with 'detent' or '_', which C and the runtime use"
      )
    elseif (plan.name .. "_"):find("__") then
      report:add(
        "c-name-clash",
        plan.span,
        "a machine's name cannot end in '_' or hold '__', which marks private names"
      )
    end
  end
  return registry
end

---Of two names that the spec declares in one file, the later one makes the clash.
---@param claim Claim
---@param other Claim
---@return boolean
local function is_to_blame(claim, other)
  local ours, theirs = claim.span, other.span
  if not (ours and theirs) then
    return ours ~= nil
  elseif claim.is_implied ~= other.is_implied then
    return not claim.is_implied
  end
  return ours.source ~= theirs.source or ours.from >= theirs.from
end

---@param claims table<string, Claim>
---@param report Report
---@param name string
---@param claim Claim
local function stake(claims, report, name, claim)
  local earlier = claims[name]
  if not earlier then
    claims[name] = claim
  elseif earlier.subject ~= claim.subject then
    local here, there = claim, earlier
    if not is_to_blame(claim, earlier) then
      here, there = earlier, claim
    end
    report
      :add("c-name-clash", here.span, "%s and %s would both be '%s' in C", here.what, there.what, name)
      :note(there.span, there.what .. " is here")
      :help("rename one of them")
  end
end

---Makes a name, or anything else that the machine's C depends on, the first time that it is asked for.
---@generic T
---@param kind string
---@param key any
---@param make fun(): T
---@return T
function Names:once(kind, key, make)
  local known = self.cache[kind]
  if not known then
    known = {}
    self.cache[kind] = known
  end
  known[key] = known[key] or make()
  return known[key]
end

---A public name for something that the spec declares.
---@param suffix string
---@param what string
---@param subject Named
---@param is_constant? boolean
---@return string
function Names:declared(suffix, what, subject, is_constant)
  local known = self.cache[suffix]
  return known and known[subject]
    or self:once(suffix, subject, function()
      local name = self.prefix .. identifier(suffix:format(subject.name))
      name = avoiding_c(is_constant and name:upper() or name)
      local claim = { subject = subject, what = ("the %s '%s'"):format(what, subject.name), span = subject.span }
      stake(self.registry.claims, self.registry.report, name, claim)
      return name
    end)
end

---A public name that every machine has, such as `guard_send` or `GUARD_EVENT_COUNT`.
---@param suffix string
---@return string
function Names:public(suffix)
  local known = self.cache.public
  if known and known[suffix] then
    return known[suffix]
  end
  return self:once("public", suffix, function()
    local name = avoiding_c((suffix:find("^%u") and self.prefix:upper() or self.prefix) .. suffix)
    local claim = { subject = {}, what = ("a part of the machine '%s'"):format(self.plan.name), span = self.plan.span }
    claim.is_implied = true
    stake(self.registry.claims, self.registry.report, name, claim)
    return name
  end)
end

---A name that only the generated source sees.
---@param suggestion string
---@param key? any what it names, if the suggestion may repeat
---@return string
function Names:private(suggestion, key)
  local known = self.cache.private
  if known and known[key or suggestion] then
    return known[key or suggestion]
  end
  return self:once("private", key or suggestion, function()
    local claims, base =
      self.registry.claims, self.prefix .. identifier((suggestion:gsub("%(root%)", "root"))):gsub("^_+", "")
    local name, count = base, self.registry.counts[base] or 1
    while claims[name] or reserved.is_taken(name) and name == base do
      count = count + 1
      name = base .. "_" .. count
    end
    claims[name], self.registry.counts[base] = GENERATED, count > 1 and count or nil
    return name
  end)
end

---A variable inside a function that calls nothing of the user's.
---@param suggestion string
---@param key any
---@return string
function Names:local_name(suggestion, key)
  local subject = self:once("local", key, function()
    return { name = suggestion }
  end)
  local name = self:member(subject --[[@as Named]], "locals")
  return self.registry.claims[name] and self:private(suggestion, key) or name
end

---A public function's name where it is defined. Each spec that hosts an imported machine has a weak copy of it.
---@param name string
---@return string
function Names:exported(name)
  table.insert(self.exports, name)
  return self.plan.is_imported and self:runtime("DETENT_IMPORTED") .. " " .. name or name
end

---@param name string of a header of the runtime
---@param where? "header"|"elsewhere" if not at the top of the source
function Names:include(name, where)
  self.registry.includes[name] = where or "source"
end

---A macro or a function of the runtime, whose header the source then includes.
---@param name string
---@return string name
function Names:runtime(name)
  local header = runtime_header(name)
  if header then
    self:include(header)
  end
  return name
end

---What follows the prefix, if the name starts as a machine's or the runtime's own names do.
---@param registry Registry
---@param name string
---@return string?
local function after_prefix(registry, name)
  for _, prefix in ipairs(registry.prefixes) do
    local start = name:sub(1, #prefix)
    if start == prefix or start == prefix:upper() then
      return name:sub(#prefix + 1)
    end
  end
end

---A member of a struct, or a parameter.
---@param subject Named|Field
---@param group any the struct
---@return string
function Names:member(subject, group)
  local known = self.cache.member
  return known and known[subject]
    or self:once("member", subject, function()
      local name = identifier(subject.name):gsub("^%d", "n%0")
      local members = self:once("members", group, function()
        return {}
      end)
      name = avoiding_c(name)
      -- One of our macros would replace it, and in C++ it would hide one of our types.
      local rest = after_prefix(self.registry, name)
      name = rest and (rest:find("^[%u%d_]*[%u%d]$") or ("_" .. rest):find("_t$")) and name .. "_" or name
      local is_fixed = plans.is_machine_variable(subject --[[@as Field]])
      while members[name] and not is_fixed do
        name = name .. "_"
      end
      local claim = { subject = subject, what = ("'%s'"):format(subject.name), span = subject.span }
      stake(members, self.registry.report, name, claim)
      return name
    end)
end

local LOCALS = list.words("m message box crowd index outcome")

---@param param Parameter
---@param params Parameter[]
---@return string
function Names:parameter(param, params)
  local name = self:member(param, params)
  if not (LOCALS[name] or after_prefix(self.registry, name)) then
    return name
  end
  -- Nothing of ours starts or ends like this.
  name = "the_" .. name .. "_"
  local function is_namesake(other)
    return self:member(other, params) == name
  end
  while list.find(params, is_namesake) do
    name = name .. param.index
  end
  return name
end

---@param node Node
---@return string
function Names:state(node)
  if not node.parent then
    return self:public("NO_STATE")
  end
  return node.history and self:private("history_" .. node.name, node) or self:declared("ST_%s", "state", node, true)
end

---@param trigger Trigger
---@return string
function Names:trigger(trigger)
  if trigger.kind == "event" then
    return self:declared("EV_%s", "event", trigger, true)
  end
  return trigger.kind == "completion" and self:private(trigger.name, trigger)
    or self:private(trigger.kind .. "_trigger")
end

---@param status Status
---@return string
function Names:status(status)
  return self:declared("STATUS_%s", "status", status, true)
end

---@param proc Procedure
---@return string
function Names:proc(proc)
  return proc.event and self:declared("send_%s", "event", proc.event)
    or proc.member and self:declared((proc.public_name:gsub("%%", "%%%%")), "member", proc.member)
    or proc.public_name and self:public(proc.public_name)
    or self:private(proc.name, proc.body and proc)
end

---@param output PlanOutput
---@return string
function Names:output(output)
  return self:declared("OUT_%s", "output", output, true)
end

---@param member PlanMember
---@return string constant for the number of its instances
function Names:instances(member)
  return self:declared("%s_COUNT", "member", member, true)
end

---@param input Named
---@return string
function Names:input(input)
  return self:declared("IN_%s", "input", input, true)
end

---@param item { name: string } of an enumeration of the source
---@return string
function Names:listed(item)
  return self:private(item.name, item)
end

---A local or a parameter of the step. It gives way to whatever of the user's it might hide.
---@param node Expr
---@return string
function Names:variable(node)
  local known = self.cache.variable
  return node.param and self:parameter(node.param, node.params)
    or known and known[node.name]
    or self:once("variable", node.name, function()
      local name = avoiding_c((identifier(node.name):gsub("^%d", "n%0")))
      name = after_prefix(self.registry, name) and "the_" .. name or name
      local taken = self:once("variables", "taken", function()
        return { m = true }
      end)
      while self.registry.claims[name] or taken[name] do
        name = name .. "_"
      end
      taken[name] = true
      return name
    end)
end

---@param row RowInfo
---@return string
function Names:row(row)
  return self:private("row_" .. row.name, row)
end

---@param entry Remembered
---@return string
function Names:memory(entry)
  return self:private("memory_" .. (entry.history and entry.history.name .. "_" or "") .. entry.region.name, entry)
end

local NOT_FOR_EXTERNS = list.words("m dt event state cell_handler state_step trace_sink main std NULL offsetof errno")

---@param registry Registry
---@param callee Function
---@return string? why_not
local function objection_to_extern(registry, callee)
  local name = callee.name
  local is_ours = name:find("^t%d+$")
    or name:lower():find("^detent_")
    or (after_prefix(registry, name) or ""):find("^_")
  -- A header that the spec includes may offer a macro of the library, such as `assert`.
  local is_taken = reserved.is_taken(name) and not reserved.functions[name]
  local is_of_c = reserved.keywords[name] or is_taken and (not registry.has_includes or name:find("_t$"))
  if NOT_FOR_EXTERNS[name] or is_ours or is_of_c then
    return "which C or the generated code uses"
  end
  return not registry.has_includes and reserved.contradicts_library(callee) and "which has other types in the C library"
    or nil
end

---@param callee Function
---@return string
function Names:callee(callee)
  if callee.is_hook then
    return self:declared("hook_%s", "hook", callee)
  elseif self.registry.stubs then
    return self:declared("extern_%s", "extern", callee)
  end
  return self:once("extern", callee, function()
    local name, report = callee.name, self.registry.report
    local why_not = objection_to_extern(self.registry, callee)
    if why_not then
      report
        :add("c-name-clash", callee.span, "an extern cannot be called '%s', %s", name, why_not)
        :help("rename it or make it a hook; to call a function of the C library, 'include' its header")
    end
    stake(
      self.registry.claims,
      report,
      name,
      { subject = name, what = ("the extern '%s'"):format(name), span = callee.span }
    )
    return name
  end)
end

---An extern constant, or the typedef of an extern struct. Locals give way to it.
---@param subject { name: string, span: Span? }
---@return string
function Names:extern_name(subject)
  local name = subject.name
  stake(
    self.registry.claims,
    self.registry.report,
    name,
    { subject = name, what = ("C's '%s'"):format(name), span = subject.span }
  )
  return name
end

---@param params Parameter[]
---@param first? string
---@return string
function Names:parameters(params, first)
  local all = list.map(params, function(param)
    return self:passed(param.type, self:parameter(param, params))
  end)
  all = list.join({ first }, all)
  return all[1] and table.concat(all, ", ") or "void"
end

---Where a parameter lies in a message, or in the instance that is handling one.
---@param event Trigger
---@param param Parameter
---@return string
function Names:argument_path(event, param)
  return ("args.%s.%s"):format(self:member(event.payload, "args"), self:member(param, event.params))
end

---@param field Field
---@param record Type that has it
---@return string
function Names:field(field, record)
  if record.plan and record.plan ~= self.plan then
    return self:of(record.plan):field(field, record)
  end
  return (record == self.plan.types.instance or self:is_of_c(record)) and field.name
    or self:member(field, record.group or record)
end

---Where a field lies in the instance.
---@param field Field
---@return string
function Names:path(field)
  local known = self.cache.path
  if known and known[field] then
    return known[field]
  end
  return self:once("path", field, function()
    local outer = field.within
    if field.storage or not outer then
      return field.storage and self:path(field.storage) or field.name
    end
    return self:path(outer)
      .. (field.position and ("[%d]"):format(field.position) or "." .. self:field(field, outer.type))
  end)
end

---@param plan Plan
---@return Names
function Names:of(plan)
  return self.registry.by_plan[plan]
end

return names
