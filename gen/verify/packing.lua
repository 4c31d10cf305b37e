-- Writes the C that moves an instance to and from the bytes of a state, and works out how many there can be.

local emit = require("c.expr")
local expr = require("base.expr")
local flow = require("verify.flow")
local ir = require("ir")
local list = require("base.list")
local parts_of = require("verify.parts")
local quantities = require("verify.quantities")
local types = require("base.types")
local values = require("verify.values")
local write_deferral = require("verify.deferral")

local MOST_WAITING = 256 -- in one queue of a state, whatever its limit

---Code, and the most that it stores.
---@class Packed
---@field code string
---@field bytes integer
---@field timers integer

---@class Packer
---@field translation Translation
---@field names Names
---@field guests table<Plan, Packed>
local Packer = {}
Packer.__index = Packer

---@param code string
---@param bytes? integer
---@param timers? integer
---@return Packed
local function packed(code, bytes, timers)
  return { code = code, bytes = bytes or 0, timers = timers or 0 }
end

---@param parts Packed[]
---@param is_exclusive? boolean at most one of them stores anything
---@return Packed
local function joined(parts, is_exclusive)
  local lines, bytes, timers = {}, 0, 0
  for _, part in ipairs(parts) do
    lines[#lines + 1] = part.code ~= "" and part.code or nil
    bytes = is_exclusive and math.max(bytes, part.bytes) or bytes + part.bytes
    timers = is_exclusive and math.max(timers, part.timers) or timers + part.timers
  end
  return packed(table.concat(lines, "\n"), bytes, timers)
end

---@param head string
---@param part Packed
---@param times? integer
---@return Packed
local function under(head, part, times)
  local code = part.code ~= "" and ("%s {\n  %s\n}"):format(head, (part.code:gsub("\n", "\n  "))) or ""
  return packed(code, part.bytes * (times or 1), part.timers * (times or 1))
end

---@param type Type whose parts need no padding
---@return integer
local function bytes_of(type)
  local sum = type.element and type.length.value * bytes_of(type.element)
    or type.is_alone and 4
    or (type.bits or 0) // 8
  for _, field in ipairs(type.fields or {}) do
    sum = sum + bytes_of(field.type)
  end
  return sum
end

---@param member string
---@param type Type
---@return Packed
local function kept(member, type)
  return packed(("DETENT_KEEP(m->%s);"):format(member), bytes_of(type))
end

---@param leaf Quantity
---@param place string in C
---@return Packed
function Packer:leaf(leaf, place)
  if leaf.type.target then
    local pointee = self.translation.quantities:pointee(leaf.type, leaf.plan)
    return packed(("detent_keep_pointer(&%s, %d, %d);"):format(place, leaf.id, pointee.id), 1)
  end
  local is_watched = (leaf.subject.role == "variable" or leaf.kind == "pointee") and not quantities.is_finite(leaf.type)
  local rounding = leaf.whole
    and values.is_rough(leaf)
    and ("%s = detent_rounded_%d(%s);\n"):format(place, leaf.id, place)
  local keeping = (is_watched and "DETENT_WATCH(%s, %d);" or "DETENT_KEEP(%s);"):format(place, leaf.id)
  return packed((rounding or "") .. keeping, bytes_of(leaf.type))
end

---@param whole Quantity
---@param place string in C
---@param leaves? Quantity[] if it is a struct of the host's: those that are kept once they have a value
---@return Packed
function Packer:value(whole, place, leaves)
  return joined(list.map(leaves or quantities.leaves(whole), function(leaf)
    local cells = parts_of.cells(self.names:of(whole.plan), whole, leaf)
    local cell = place .. cells.path
    local one = self:leaf(leaf, cell)
    one = leaves and under(("if (detent_keep_cell(&%s, sizeof %s))"):format(cell, cell), one) or one
    return packed(parts_of.each(cells, one.code), (one.bytes + (leaves and 1 or 0)) * cells.count)
  end))
end

---@param pointer Quantity
---@param member string
---@return Packed
function Packer:lent(pointer, member)
  local known, place = self.translation.quantities, "m->" .. member
  local owned =
    self:value(known:pointee(pointer.type, pointer.plan), ("(*%s)"):format(place), flow.written_through(known, pointer))
  return joined({ self:leaf(pointer, place), under(("if (%s != NULL)"):format(place), owned) })
end

---@param quantity Quantity of a clock
---@return string
function Packer:top(quantity)
  local longest, field = self.translation.longest, quantity.subject
  local is_periodic = quantities.timer_kind(field) == "periodic"
  local is_open = quantity.is_open_ended or quantity.is_computed or field.key == "#hosted_time"
  local top = tostring(is_open and math.max(quantity.top, longest.constant + 1) or quantity.top)
  for _, period in ipairs(quantity.periods) do
    top = ("-detent_least(-(%s), -(int64_t)m->%s)"):format(top, self.names:path(period))
  end
  -- How far an `every` row is behind must be known for as long as another timer may still be running.
  return is_periodic and ("2 * (int64_t)%s + %d"):format(top, longest.duration) or top
end

---@param quantity Quantity that the host writes
---@param member string
---@return Packed
function Packer:host_variable(quantity, member)
  if quantity.is_lazy or not quantities.may_stray(quantity) then
    return packed("")
  end
  local reset = ("if (detent_allows_%d(m->%s)) {\n  m->%s = %s;\n}"):format(
    quantity.id,
    member,
    member,
    emit.literal(self.names, quantity.values[1], quantity.type)
  )
  return joined({ packed(reset), kept(member, quantity.type) })
end

---@param field Field
---@return Packed
function Packer:field(field)
  local member, plan = self.names:path(field), self.names.plan
  local quantity = not field.hosted and self.translation.quantities:of(field, "variable", plan)
  -- These are set again before a tick reads them, unless their state is woken in the middle of one.
  local is_per_tick = not plan.uses.push and (field.key == "#fresh" or field.key:find("^#.*/ran$"))
  if field.hosted then
    local guest = self.guests[field.hosted]
    return packed(("detent_transfer_%s(&m->%s);"):format(field.hosted.name, member), guest.bytes, guest.timers)
  elseif not (quantity and quantity.is_relevant) or is_per_tick or field == plan.own.fired then
    return packed("")
  elseif quantity.is_input then
    return self:host_variable(quantity, member)
  elseif quantity.is_lent then
    return self:lent(quantity, member)
  elseif quantity.kind ~= "time" then
    return self:value(quantity, "m->" .. member)
  end
  local kind = quantities.timer_kind(field) --[[@as string]]
  local timer =
    packed(("detent_keep_timer(&m->%s, DETENT_%s, %s);"):format(member, kind:upper(), self:top(quantity)), 0, 1)
  local status = list.find(plan.statuses, function(each)
    return each.left == field
  end)
  return status and under(("if ((m->statuses >> %d & 1U) != 0U)"):format(status.status.index - 1), timer) or timer
end

---@param node Node
---@return Packed
function Packer:state(node)
  local plan = self.names.plan
  local own = list.map(node.fields, function(field)
    return not field.outlives_state and self:field(field) or nil
  end)
  local inner = list.map(node.children, function(child)
    return self:state(child)
  end)
  local head = ("if (detent_is_live_%s(m, %d, %d, %d))"):format(plan.name, node.slot, node.index - 1, node.last - 1)
  local fields = node.parent and under(head, joined(own)) or joined(own)
  return joined({ fields, joined(inner, node.kind ~= "parallel" and not plan.uses.push) })
end

---@param member PlanMember
---@return Packed
function Packer:member(member)
  local guest, place = self.guests[member.plan], self.names:path(member.field) .. (member.is_array and "[i]" or "")
  local one = packed(("detent_transfer_%s(&m->%s);"):format(member.plan.name, place), guest.bytes, guest.timers)
  return member.is_array and under(("for (size_t i = 0; i < %d; i++)"):format(member.count), one, member.count) or one
end

---@param item string a message
---@return Packed
function Packer:message(item)
  local names = self.names
  local arguments = list.map(names.plan.events, function(event)
    local params = list.map(event.params, function(param)
      local member = item .. "." .. names:argument_path(event, param)
      return self:value(self.translation.quantities:of(param, "parameter", names.plan), "m->" .. member)
    end)
    return under(("if (m->%s.event == %d)"):format(item, event.index - 1), joined(params))
  end)
  return joined({ kept(item .. ".event", names.plan.types.event), joined(arguments, true) })
end

---@param name string
---@param capacity integer
---@param item Packed
---@return Packed
local function queue(name, capacity, item)
  local loop, room = ("for (size_t i = 0; i < m->%s.count; i++)"):format(name), math.min(capacity, MOST_WAITING)
  local check = packed(room < capacity and ("detent_mind_room(m->%s.count, %d);"):format(name, room) or "")
  return joined({ check, kept(name .. ".count", types.counter(capacity)), under(loop, item, room) })
end

---@return Packed
function Packer:deferred()
  local item = self:message("deferred.items[i]")
  item.code = ("detent_transfer_waiting_%s(m, i);"):format(self.names.plan.name)
  return queue("deferred", self.names.plan.limits.queue, item)
end

local BOOKKEEPING = { "active", "gate", "pending", "result", "authority", "statuses", "moved", "recalling" }

---Raised events, messages and outputs need no room: at rest, all that will ever be delivered or taken has been.
---@return Packed
function Packer:instance()
  local plan = self.names.plan
  local uses, limits, state = plan.uses, plan.limits, plan.types.state
  local parts = list.map(BOOKKEEPING, function(name)
    local field = plan.own[name]
    return field and kept(name, field.type) or nil
  end)
  local function add(is_used, make)
    parts[#parts + 1] = is_used and make() or nil
  end
  parts[#parts + 1] = uses.queue and packed("assert(m->queue.count == 0 || m->result != DETENT_RUNNING);") or nil
  for _, field in ipairs(plan.variables) do
    parts[#parts + 1] = self:field(field)
  end
  for _, member in ipairs(plan.members) do
    parts[#parts + 1] = self:member(member)
  end
  -- An owner may outlive a member's fault, and can read no more of it than this.
  parts[#parts + 1] = uses.faults and under("if (m->result == DETENT_FAULTED)", packed("return;")) or nil
  for _, entry in ipairs(self.translation.memory[plan]) do
    parts[#parts + 1] = kept(("memory[%d]"):format(entry.index - 1), state)
  end
  add(uses.push, function()
    return queue("stack", limits.stack, kept("stack.items[i]", ir.get(expr.read(plan.own.stack), "items", 0).type))
  end)
  add(uses.requests, function()
    local request = joined({ kept("requests.items[i].state", state), kept("requests.items[i].how", ir.HOW) })
    return queue("requests", limits.requests, request)
  end)
  add(uses.defer, function()
    return packed(("detent_transfer_deferred_%s(m);"):format(plan.name), self:deferred().bytes)
  end)
  add(uses.delays, function()
    local left = packed("detent_keep_timer(&m->delayed.left[i], DETENT_DELAY, 0);", 0, 1)
    return queue("delayed", limits.queue, joined({ self:message("delayed.items[i]"), left }))
  end)
  for _, node in ipairs(plan.states) do
    for _, field in ipairs(node.fields) do
      parts[#parts + 1] = field.outlives_state and self:field(field) or nil
    end
  end
  parts[#parts + 1] = self:state(plan.root)
  return joined(parts)
end

local TRANSFER = [=[
/* Whether one of the states from `first` to `last` is active or suspended. */
static inline bool detent_is_live_${name}(const $_t *m, unsigned slot, unsigned first, unsigned last) {
  @if push
  for (size_t i = 0; i < m->stack.count; i++) {
    if (m->stack.items[i].active[slot] - first <= last - first) {
      return true;
    }
  }
  @end
  return m->active[slot] - first <= last - first;
}

@defer ${deferral}
static void detent_transfer_${name}($_t *m) {
  ${code}
}

]=]

---@param translation Translation
---@param registry Registry
---@return Packed packed the functions for all its machines, and the sizes for the main one
return function(translation, registry)
  local guests, functions = {}, {}
  for _, plan in ipairs(translation.plans) do
    local names = registry.by_plan[plan]
    local packer = setmetatable({ translation = translation, names = names, guests = guests }, Packer)
    guests[plan] = packer:instance()
    local deferral = plan.uses.defer
      and write_deferral(names, packer:message("deferred.items[i]").code, packer:deferred().code)
    functions[#functions + 1] =
      names:fill(TRANSFER, { name = plan.name, code = guests[plan].code, deferral = deferral })
  end
  return list.with(guests[translation.main], { code = table.concat(functions) })
end
