-- Writes the C that moves an instance to and from the bytes of a state, and works out how many there can be.

local cells = require("verify.cells")
local emit = require("c.expr")
local list = require("base.list")
local plans = require("plan.plan")
local stmt = require("base.stmt")
local tree = require("base.tree")
local types = require("base.types")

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

---@param member string
---@param bytes integer
---@return Packed
local function kept(member, bytes)
  return packed(("DETENT_KEEP(m->%s);"):format(member), bytes)
end

---@param cell Cell of a clock
---@return string
function Packer:top(cell)
  local longest, field = self.translation.longest, cell.subject
  local is_periodic = cells.timer_kind(field) == "periodic"
  local is_open = cell.is_open_ended or cell.is_computed or field.key == "#hosted_time"
  local top = tostring(is_open and math.max(cell.top, longest.constant + 1) or cell.top)
  for _, period in ipairs(cell.periods) do
    top = ("-detent_least(-(%s), -(int64_t)m->%s)"):format(top, self.names:path(period))
  end
  -- How far an `every` row is behind must be known for as long as another timer may still be running.
  return is_periodic and ("2 * (int64_t)%s + %d"):format(top, longest.duration) or top
end

---@param cell Cell that the host writes
---@param member string
---@return Packed
function Packer:host_variable(cell, member)
  if not cells.may_stray(cell) then
    return packed("")
  end
  local reset = ("if (detent_allows_%d(m->%s)) {\n  m->%s = %s;\n}"):format(
    cell.id,
    member,
    member,
    emit.literal(self.names, cell.values[1], cell.type)
  )
  return joined({ packed(reset), kept(member, cell.type.bits // 8) })
end

---@param field Field
---@return Packed
function Packer:field(field)
  local member, plan = self.names:path(field), self.names.plan
  local cell = not field.hosted and self.translation.cells:of(field, "variable", plan)
  -- These are set again before a tick reads them, unless their state is woken in the middle of one.
  local is_per_tick = not plan.uses.push and (field.key == "#fresh" or field.key:find("^#.*/ran$"))
  if field.hosted then
    local guest = self.guests[field.hosted]
    return packed(("detent_transfer_%s(&m->%s);"):format(field.hosted.name, member), guest.bytes, guest.timers)
  elseif not (cell and cell.is_relevant) or is_per_tick then
    return packed("")
  elseif cell.is_input then
    return self:host_variable(cell, member)
  elseif cell.kind ~= "time" then
    local is_watched = field.role == "variable" and not cells.is_finite(field.type)
    local bytes = field.type.bits // 8
    return is_watched and packed(("DETENT_WATCH(m->%s, %d);"):format(member, cell.id), bytes) or kept(member, bytes)
  end
  local kind = cells.timer_kind(field) --[[@as string]]
  local timer = packed(("detent_keep_timer(&m->%s, DETENT_%s, %s);"):format(member, kind:upper(), self:top(cell)), 0, 1)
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

---@param item string a message
---@return Packed
function Packer:message(item)
  local names = self.names
  local arguments = list.map(names.plan.events, function(event)
    local params = list.map(event.params, function(param)
      local member = ("%s.args.%s.%s"):format(item, names:member(event, "args"), names:member(param, event.params))
      local is_relevant = self.translation.cells:of(param, "parameter", names.plan).is_relevant
      return is_relevant and kept(member, param.type.bits // 8) or nil
    end)
    return under(("if (m->%s.event == %d)"):format(item, event.index - 1), joined(params))
  end)
  local triggers = #names.plan.events + #names.plan.completions + 4
  return joined({ kept(item .. ".event", types.counter(triggers).bits // 8), joined(arguments, true) })
end

---@param name string
---@param capacity integer
---@param item Packed
---@return Packed
local function queue(name, capacity, item)
  local loop = ("for (size_t i = 0; i < m->%s.count; i++)"):format(name)
  return joined({ kept(name .. ".count", types.counter(capacity).bits // 8), under(loop, item, capacity) })
end

---@return Packed
function Packer:deferred()
  return queue("deferred", self.names.plan.limits.queue, self:message("deferred.items[i]"))
end

---The regions in which some move may choose by `resume`.
---@param plan Plan
---@return table<Node, boolean>
local function resumed_regions(plan)
  local is_resumed = { [plan.root] = plan.options.requests }
  local function resume(target, domain)
    is_resumed[target] = true
    for _, outer in ipairs(tree.upwards(target)) do
      is_resumed[outer] = is_resumed[outer] or outer.kind == "parallel" and outer.depth >= domain.depth
    end
  end
  for _, rule in ipairs(plan.rules) do
    for _, target in ipairs(rule.how == "resume" and rule.targets or {}) do
      resume(target, not rule.is_any and rule.domain or plan.root)
    end
  end
  for _, proc in ipairs(plan.procs) do
    stmt.each(proc.body, function(node)
      if node.tag == "request" and node.how == "resume" then
        resume(node.state, plan.root)
      end
    end)
  end
  for _, node in ipairs(plan.states) do
    is_resumed[node] = is_resumed[node] or is_resumed[node.parent]
  end
  return is_resumed
end

---The raised events need no room: none is waiting in a machine that is at rest and still runs.
---@return Packed
function Packer:instance()
  local plan = self.names.plan
  local uses, limits, slots = plan.uses, plan.limits, plan.root.width
  local state = types.counter(#plan.states + #plan.histories + 1).bits // 8
  local parts = { kept("active", slots * state) }
  local function add(is_used, make)
    parts[#parts + 1] = is_used and make() or nil
  end
  for _, member in ipairs({
    { uses.result, "result", 1 },
    { uses.authority, "authority", 4 },
    { uses.statuses, "statuses", 8 },
    { uses.defer, "moved", 1 },
  }) do
    parts[#parts + 1] = member[1] and kept(member[2], member[3]) or nil
  end
  parts[#parts + 1] = uses.queue and packed("assert(m->queue.count == 0 || m->result != DETENT_RUNNING);") or nil
  local is_resumed = resumed_regions(plan)
  for _, cell in ipairs(plan.memory) do
    local is_read = plan.histories[1] or cell.region.kind == "resumable" or is_resumed[cell.region]
    parts[#parts + 1] = is_read and kept(("memory[%d]"):format(cell.index - 1), state) or nil
  end
  add(uses.push, function()
    return queue("stack", limits.stack, kept("stack.items[i]", (slots + 2) * state))
  end)
  add(uses.requests, function()
    local request = joined({ kept("requests.items[i].state", state), kept("requests.items[i].how", 1) })
    return queue("requests", limits.requests, request)
  end)
  add(uses.defer, function()
    local calls = ("detent_shuffle_%s(m, NULL);\ndetent_transfer_deferred_%s(m);"):format(plan.name, plan.name)
    return packed(calls, self:deferred().bytes)
  end)
  add(uses.delays, function()
    local left = packed("detent_keep_timer(&m->delayed.left[i], DETENT_DELAY, 0);", 0, 1)
    return queue("delayed", limits.queue, joined({ self:message("delayed.items[i]"), left }))
  end)
  for _, node in ipairs(plans.nodes(plan)) do
    for _, field in ipairs(node.parent and node.fields or plan.variables) do
      parts[#parts + 1] = (field.outlives_state or not node.parent) and self:field(field) or nil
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

@if defer
static void detent_transfer_deferred_${name}($_t *m) {
  ${deferred}
}

void detent_shuffle_${name}($_t *m, const detent_recall *recall) {
  if (!detent_is_unordered || m->deferred.count == 0 || (recall != NULL && *recall->recalled == UINT32_MAX)) {
    return;
  }
  /* There and back, so that messages which behave alike have the same bytes. */
  unsigned char bytes[DETENT_STATE_SIZE];
  const detent_cursor outer = detent_packing;
  detent_packing = (detent_cursor){bytes, false};
  detent_transfer_deferred_${name}(m);
  memset(&m->deferred, 0, sizeof m->deferred);
  detent_packing = (detent_cursor){bytes, true};
  detent_transfer_deferred_${name}(m);
  detent_packing = outer;
  @queue memset(&m->queue, 0, sizeof m->queue);
  @args memset(&m->args, 0, sizeof m->args);
  const detent_bag bag = {(unsigned char *)m->deferred.items, sizeof m->deferred.items[0], m->deferred.count};
  detent_shuffle(bag, recall);
}

@end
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
    local deferred = plan.uses.defer and packer:deferred().code
    functions[#functions + 1] =
      names:fill(TRANSFER, { name = plan.name, code = guests[plan].code, deferred = deferred })
  end
  return list.with(guests[translation.main], { code = table.concat(functions) })
end
