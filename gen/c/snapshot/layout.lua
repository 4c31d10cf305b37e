-- What a snapshot of a machine holds, when it holds it, and how long it can be.

local contents = require("c.snapshot.contents")
local list = require("base.list")
local plans = require("ir.plan")
local shapes = require("c.snapshot.shapes")
local types = require("base.types")

---@class SavedField
---@field field Field
---@field owner Node
---@field lifetime "any"|"live"|"working"
---@field members? Members

---@class SavedParameter
---@field param Parameter
---@field event Trigger|PlanOutput
---@field of_output? boolean
---@field members? Members

---@class SnapshotLayout: Contents
---@field size integer
---@field own_size integer without the instances of members
---@field outputs_size integer the part of that which is for waiting outputs
---@field reads_old boolean `load_records` keeps something of the instance that `load` is given
---@field keeps boolean that, or `load` keeps a trace sink
---@field plain_fields SavedField[] those in the table of fields
---@field plain_params SavedParameter[] likewise
---@field plain_output_params SavedParameter[]
---@field data (SavedField|SavedParameter)[] the others, which are saved part by part
---@field kinds table<string, boolean> of the plain fields and parameters
---@field flags table<string, any> for templates: which parts of saving and loading the machine needs

local layout = {}

local FRAME = 17 -- the bytes of a header and a checksum
local MARK, GROUP = shapes.MARK, shapes.GROUP

---Every field that matters between calls, with when it does.
---@param plan Plan
---@return SavedField[]
function layout.lasting_fields(plan)
  local found, is_machine_wide = {}, {}
  for _, status in ipairs(plan.statuses) do
    for _, field in ipairs({ status.left, status.is_limited }) do
      is_machine_wide[field] = true
    end
  end
  for _, field in ipairs(list.join(plan.variables, { plan.own.authority }, { plan.own.random })) do
    found[#found + 1] = { field = field, owner = plan.root, lifetime = "any" }
  end
  for _, node in ipairs(plans.nodes(plan)) do
    for _, field in ipairs(node.fields) do
      -- A tick clears these in the active states before it reads them.
      local is_per_tick = field.key == "#fresh" or field.part == "ran"
      if not field.is_transient and (not is_per_tick or plan.uses.push) then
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
    local size = shapes.size(saved.field.type)
    if saved.lifetime == "any" then
      always = always + size
    else
      own[saved.owner] = (own[saved.owner] or 0) + size
    end
  end
  for _, row in ipairs(self.rows) do
    local remarks = (row.synonym and 1 or 0) + (row.remark and 1 or 0)
    own[row.field.owner] = own[row.field.owner] + remarks * shapes.size(types.u32)
  end
  for _, node in ipairs(self.parents) do
    own[node] = (own[node] or 0) + MARK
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

---@param self SnapshotLayout
---@param of_output? true
---@return integer bytes of the parameters of one event, or of one output
local function largest_payload(self, of_output)
  local payloads, largest = {}, 0
  for _, saved in ipairs(self.params) do
    if saved.of_output == of_output then
      payloads[saved.event] = (payloads[saved.event] or 0) + shapes.size(saved.param.type)
      largest = math.max(largest, payloads[saved.event])
    end
  end
  return largest
end

---@param names Names
---@param self SnapshotLayout
---@return integer
local function most_bytes(names, self)
  local plan, largest = names.plan, largest_payload(self)
  local slots, limits, word = GROUP + plan.root.width * (MARK + 1), plan.limits, shapes.size(types.u32)
  local size = FRAME + slots + fields_size(names, self) + #plan.statuses * MARK + #plan.memory * word
  size = size + (plan.clock == "us" and MARK or 0) + (self.parents[1] and GROUP or 0)
  for _, part in ipairs({
    { "result", shapes.size(types.u8) },
    { "faults", word },
    { "push", GROUP + limits.stack * slots },
    { "requests", GROUP + limits.requests * shapes.size(types.u8) },
    { "queue", GROUP + limits.queue * (GROUP + largest) },
    { "defer", GROUP + limits.queue * (GROUP + largest) },
    { "delays", GROUP + limits.queue * (GROUP + largest + word) },
  }) do
    size = size + (plan.uses[part[1]] and part[2] or 0)
  end
  return size + #plan.members * GROUP + self.outputs_size
end

---@param plan Plan
---@param self SnapshotLayout
local function survey(plan, self)
  self.kinds, self.plain_fields, self.plain_params, self.data = {}, {}, {}, {}
  self.plain_output_params = {}
  for _, saved in ipairs(list.join(self.fields, self.params)) do
    local type = (saved.field or saved.param).type
    if shapes.is_data(type) then
      table.insert(self.data, saved)
    else
      local params = saved.of_output and self.plain_output_params or self.plain_params
      table.insert(saved.field and self.plain_fields or params, saved)
      self.kinds[shapes.kind(type)] = true
    end
  end
  self.flags = {
    has_fields = self.plain_fields[1] ~= nil,
    has_params = self.plain_params[1] ~= nil,
    has_data = self.data[1] ~= nil,
    has_data_params = list.find(self.data, function(saved)
      return saved.param and not saved.of_output
    end) ~= nil,
    has_output_params = self.plain_output_params[1] ~= nil,
    has_output_data = list.find(self.data, function(saved)
      return saved.of_output
    end) ~= nil,
    has_rows = self.rows[1] ~= nil,
    has_parents = self.parents[1] ~= nil,
    has_renames = self.catalogue:renames()[1] ~= nil,
    has_memory = plan.memory[1] ~= nil,
    has_lifetimes = list.find(layout.lasting_fields(plan), function(saved)
      return saved.lifetime ~= "any" or saved.field.outlives_state
    end) ~= nil,
  }
end

---@param names Names
---@return SnapshotLayout
local function build(names)
  local plan, lasting = names.plan, layout.lasting_fields(names.plan)
  local self = contents(plan, lasting, names.registry.report) --[[@as SnapshotLayout]]
  self.params = list.filter(self.params, function(saved)
    return shapes.is_saved(saved.param.type)
  end)
  self.outputs_size = plan.outputs[1] and GROUP + plan.limits.outputs * (GROUP + largest_payload(self, true)) or 0
  self.own_size = most_bytes(names, self)
  self.size = self.own_size
  for _, member in ipairs(plan.members) do
    local theirs = layout.of(names:of(member.plan))
    self.size = self.size + member.count * (GROUP + theirs.size - theirs.outputs_size)
  end
  self.reads_old = list.find(lasting, function(saved)
    return saved.field.hosted or shapes.is_partly_kept(saved.field.type)
  end) ~= nil or list.find(plan.members, function(member)
    return layout.of(names:of(member.plan)).keeps
  end) ~= nil
  self.keeps = self.reads_old or plan.uses.trace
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

---@param names Names
---@param saved SavedField|SavedParameter
---@return string record the C type that it lies in
---@return string path to it
function layout.place(names, saved)
  if saved.field then
    return names:public("t"), names:path(saved.field)
  elseif not saved.of_output then
    return names:public("message"), names:argument_path(saved.event --[[@as Trigger]], saved.param)
  end
  local payload = names:field(saved.event.payload, names.plan.types.output.fields[2].type)
  return names:public("output_t"), ("args.%s.%s"):format(payload, names:member(saved.param, saved.event.params))
end

---A call that saves a machine, where it may matter whether its outputs and the instances of its members are wanted.
---@param names Names
---@param arguments string
---@param wanted { outputs: boolean, instances: boolean }
---@return string
function layout.saving(names, arguments, wanted)
  local plan = names.plan
  local flags = list.join(
    plan.uses.outputs and plan.options.is_member and { tostring(wanted.outputs) },
    plan.uses.members and { tostring(wanted.instances) }
  )
  local name = flags[1] and names:private("save_instance") or names:public("save")
  return ("%s(%s)"):format(name, table.concat(list.join({ arguments }, flags), ", "))
end

---@param names Names
---@param saved SavedParameter
---@return string constant for its event or its output
function layout.holder(names, saved)
  local event = saved.event --[[@as any]]
  return saved.of_output and names:output(event) or names:trigger(event)
end

---@param names Names
---@param enum Members
---@return string name of its table
function layout.members_name(names, enum)
  return names:private("saved_members_of_" .. enum.name, enum)
end

return layout
