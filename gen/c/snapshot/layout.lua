-- What a snapshot of a machine holds, the key under which it holds each thing, and how long it can be.
-- A key is the hash of a name that depends neither on the order of the spec nor on the options of the build.

local hash = require("base.hash")
local list = require("base.list")
local plans = require("ir.plan")
local types = require("base.types")

---@class SavedField
---@field field Field
---@field owner Node
---@field lifetime "any"|"live"|"working"
---@field members? Members

---@class SavedParameter
---@field param Parameter
---@field event Trigger
---@field members? Members

---The values that an enum may have in a snapshot.
---@class Members
---@field name string
---@field items Keyed[]

---@class Keyed
---@field name string
---@field span? Span

---@class SnapshotLayout
---@field keys table<any, integer> of states, fields, triggers, parameters, statuses, memories and members
---@field fields SavedField[] without pointers and hosted machines
---@field params SavedParameter[]
---@field enums Members[]
---@field size integer
---@field kinds table<string, boolean> of the fields and parameters
---@field flags table<string, any> for templates: which parts of saving and loading the machine needs

local layout = {}

local RESERVED_KEYS = 255
local FRAME, MARK, GROUP = 17, 5, 9 -- the bytes of a header and a checksum, of a bare record, and of an empty group

---@param type Type
---@return boolean
function layout.is_pointer(type)
  return type.kind == "ptr" or type.kind == "str"
end

local KINDS = { float = "FLOAT", bool = "BOOL", enum = "NAME" }

---@param type Type
---@return string kind the end of its DETENT_SAVED_ constant
function layout.kind(type)
  return KINDS[type.kind] or type.signed and "SIGNED" or "UNSIGNED"
end

---@param type Type
---@return integer
local function record_size(type)
  return MARK + (type.kind == "enum" and 4 or type.bits // 8)
end

---Gives keys to things that are looked up among each other. If hashes meet, none of those things keeps that key,
---so that an older snapshot cannot give one of them the other's value.
---@generic T
---@param names Names
---@param keys table<any, integer>
---@param items T[]
---@param name_of fun(item: T): string
local function assign_keys(names, keys, items, name_of)
  local holders, clashing = {}, {}
  for _, item in ipairs(items) do
    local key = hash(name_of(item))
    local rival = holders[key]
    keys[item], holders[key] = key, rival or item
    clashing[item] = (rival or key <= RESERVED_KEYS) and true or nil
    if rival then
      clashing[rival] = true
      local span = (item --[[@as Keyed]]).span or names.plan.span
      names.registry.report
        :add("snapshot-clash", span, "'%s' and '%s' have the same hash", name_of(rival), name_of(item))
        :help("rename one, or snapshots saved before both existed will lose the older of them")
    end
  end
  local moved = list.filter(items, function(item)
    return clashing[item]
  end)
  table.sort(moved, function(a, b)
    return name_of(a) < name_of(b)
  end)
  for _, item in ipairs(moved) do
    local name = name_of(item)
    while holders[hash(name)] or hash(name) <= RESERVED_KEYS do
      name = name .. "'"
    end
    keys[item], holders[hash(name)] = hash(name), item
  end
end

---@param item Keyed
---@return string
local function own_name(item)
  return item.name
end

---@param node Node
---@return string
local function owner_name(node)
  return node.parent and node.name or ""
end

-- Work that faults takes its machine with it.
local WORK_RESULT = types.enum("work", { table.unpack(types.result.members, 1, 3) })

---@param self SnapshotLayout
---@param names Names
---@return fun(type: Type, user: string): Members? an enum without a name is called after its first user
local function member_finder(self, names)
  local known, signatures = {}, {}
  return function(type, user)
    local signature = type.kind == "enum" and (signatures[type] or table.concat(type.members, "\0"))
    signatures[type] = signature
    if signature and not known[signature] then
      local items = list.map(type.members, function(member)
        return { name = member, span = type.span }
      end)
      assign_keys(names, self.keys, items, own_name)
      known[signature] = { name = type.name ~= "" and type.name or user, items = items }
      table.insert(self.enums, known[signature])
    end
    return known[signature]
  end
end

---Every field that matters between calls, with when it does.
---@param plan Plan
---@return SavedField[]
function layout.lasting_fields(plan)
  local found, is_machine_wide = {}, {}
  for _, status in ipairs(plan.statuses) do
    if status.left then
      is_machine_wide[status.left] = true
    end
  end
  for _, field in ipairs(list.join(plan.variables, { plan.own.authority }, { plan.own.random })) do
    found[#found + 1] = { field = field, owner = plan.root, lifetime = "any" }
  end
  for _, node in ipairs(plans.nodes(plan)) do
    for _, field in ipairs(node.fields) do
      -- A tick clears #fresh in the active states before it reads it, and not every build has it.
      if not field.is_transient and (field.key ~= "#fresh" or plan.uses.push) then
        local lifetime = field.role == "variable" and "live" or "working"
        lifetime = (field.outlives_state or is_machine_wide[field]) and "any" or lifetime
        found[#found + 1] = { field = field, owner = node, lifetime = lifetime }
      end
    end
  end
  return found
end

---The most bytes that the fields of the states can take at once.
---@param names Names
---@param self SnapshotLayout
---@return integer
local function fields_size(names, self)
  local plan, always, own, inside = names.plan, 0, {}, {}
  for _, saved in ipairs(self.fields) do
    local size = record_size(saved.field.type)
    if saved.lifetime == "any" then
      always = always + size
    else
      own[saved.owner] = (own[saved.owner] or 0) + size
    end
  end
  for _, field in ipairs(plan.hosted) do
    own[field.owner] = (own[field.owner] or 0) + GROUP + layout.of(names:of(field.hosted)).size
  end
  for _, node in ipairs(list.reversed(plan.states)) do
    local parent, size = node.parent, (own[node] or 0) + (inside[node] or 0)
    ---@cast parent Node
    local before = inside[parent] or 0
    inside[parent] = (parent.kind == "parallel" or plan.uses.push) and before + size or math.max(before, size)
  end
  return always + (own[plan.root] or 0) + (inside[plan.root] or 0)
end

---@param names Names
---@param self SnapshotLayout
---@return integer
local function most_bytes(names, self)
  local plan, payloads, largest = names.plan, {}, 0
  for _, saved in ipairs(self.params) do
    payloads[saved.event] = (payloads[saved.event] or 0) + record_size(saved.param.type)
    largest = math.max(largest, payloads[saved.event])
  end
  local slots, limits, word = GROUP + plan.root.width * MARK, plan.limits, record_size(types.u32)
  local size = FRAME + slots + fields_size(names, self) + #plan.statuses * MARK + #plan.memory * word
  for _, part in ipairs({
    { "result", record_size(types.u8) },
    { "faults", word },
    { "push", GROUP + limits.stack * slots },
    { "requests", GROUP + limits.requests * record_size(types.u8) },
    { "queue", GROUP + limits.queue * (GROUP + largest) },
    { "defer", GROUP + limits.queue * (GROUP + largest) },
    { "delays", GROUP + limits.queue * (GROUP + largest + word) },
  }) do
    size = size + (plan.uses[part[1]] and part[2] or 0)
  end
  return size
end

---@param plan Plan
---@param self SnapshotLayout
local function survey(plan, self)
  for _, saved in ipairs(list.join(self.fields, self.params)) do
    self.kinds[layout.kind((saved.field or saved.param).type)] = true
  end
  self.flags = {
    has_fields = self.fields[1] ~= nil,
    has_params = self.params[1] ~= nil,
    has_memory = plan.memory[1] ~= nil,
    has_lifetimes = list.find(layout.lasting_fields(plan), function(saved)
      return saved.lifetime ~= "any" or saved.field.outlives_state
    end) ~= nil,
  }
end

---@param names Names
---@return SnapshotLayout
local function build(names)
  local plan = names.plan
  local self = { keys = { [plan] = hash(plan.name) }, fields = {}, params = {}, enums = {}, kinds = {}, size = 0 }
  local members_of, records, name_of = member_finder(self, names), {}, {}
  local function add_record(item, name)
    records[#records + 1], name_of[item] = item, name
  end
  for _, saved in ipairs(layout.lasting_fields(plan)) do
    local field = saved.field
    if not layout.is_pointer(field.type) then
      add_record(field, owner_name(saved.owner) .. ":" .. field.key)
      saved.members =
        members_of(field.key == "#work" and WORK_RESULT or field.type, saved.owner.name .. "_" .. field.name)
      self.fields[#self.fields + 1] = not field.hosted and saved or nil
    end
  end
  for _, lowered in ipairs(plan.statuses) do
    add_record(lowered.status, ":#on " .. lowered.status.name)
  end
  for _, entry in ipairs(plan.memory) do
    add_record(entry, owner_name(entry.region) .. ":#memory" .. (entry.history and " " .. entry.history.name or ""))
  end
  assign_keys(names, self.keys, records, function(item)
    return name_of[item]
  end)
  assign_keys(names, self.keys, plan.states, own_name)
  if plan.uses.queue or plan.uses.defer or plan.uses.delays then
    assign_keys(names, self.keys, list.join(plan.events, plan.completions), function(trigger)
      return trigger.kind == "completion" and trigger.state.name .. ":#done" or trigger.name
    end)
    for _, event in ipairs(plan.events) do
      assign_keys(names, self.keys, event.params, own_name)
      for _, param in ipairs(event.params) do
        local saved = { param = param, event = event, members = members_of(param.type, param.name) }
        self.params[#self.params + 1] = not layout.is_pointer(param.type) and saved or nil
      end
    end
  end
  self.size = most_bytes(names, self)
  survey(plan, self)
  return self
end

---@param names Names
---@return SnapshotLayout
function layout.of(names)
  return names:once("snapshot", names.plan, function()
    return build(names)
  end)
end

---@param names Names
---@param item any
---@return string literal its key in C
function layout.key(names, item)
  return ("0x%08XU"):format(layout.of(names).keys[item])
end

return layout
