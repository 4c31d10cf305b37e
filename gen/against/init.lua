-- `detent check --against`: the edits between two specs after which a snapshot of the old one would lose data or be
-- refused. It goes by the same names and keys as the generated `load`.

local c_names = require("c.names")
local catalogue = require("c.snapshot.catalogue")
local check_events = require("against.events")
local check_members = require("against.members")
local check_outputs = require("against.outputs")
local check_records = require("against.records")
local check_states = require("against.states")
local comparison = require("against.comparison")
local diagnostic = require("base.diagnostic")
local layout = require("c.snapshot.layout")
local list = require("base.list")
local plans = require("ir.plan")

---Each is a feature, the limit that bounds it if any, and when a snapshot needs it.
local FEATURES = {
  { "ends", false, "the machine had ended, which it can no longer do" },
  { "faults", false, "the machine had faulted, which it can no longer do" },
  { "push", "stack", "states are suspended" },
  { "requests", "requests", "requests wait" },
  { "defer", "queue", "events are deferred" },
  { "delays", "queue", "events are delayed" },
  { "queue", "queue", "raised events wait" },
}

---@param self Comparison
local function check_machine(self)
  local old, new = self.old.plan, self.new.plan
  if self:match(catalogue.MACHINES, { old })[1] then
    local message = ("since it is of the machine '%s'"):format(old.name)
    self:gone(self.refuses, message, old --[[@as Keyed]], new --[[@as Keyed]])
  end
  if old.clock ~= new.clock then
    self:refuses(new.span, "since its clock counts in %s, not in %s", old.clock, new.clock)
  end
  for _, feature in ipairs(FEATURES) do
    local name, limit, need = table.unpack(feature)
    -- Raised events wait only in a machine that has ended, where they never run.
    if old.uses[name] and not new.uses[name] and name ~= "queue" then
      self:refuses(new.span, limit and "if %s, for which the machine no longer has a place" or "if %s", need)
    elseif old.uses[name] and new.uses[name] and limit and new.limits[limit] < old.limits[limit] then
      self
        :refuses(new.span, "if more than %d %s", new.limits[limit], need)
        :help(("keep 'limit %s %d'"):format(limit, old.limits[limit]))
    end
  end
end

---@param unit Unit
---@return Plan[] plans the machines that are saved on their own
local function outermost(unit)
  local is_hosted, found = {}, {}
  for _, plan in ipairs(unit.plans) do
    for _, field in ipairs(plans.inner_fields(plan)) do
      is_hosted[field.hosted] = true
    end
  end
  for _, plan in ipairs(unit.plans) do
    found[#found + 1] = (plan == unit.main or not is_hosted[plan]) and plan or nil
  end
  return found
end

---@param old Unit
---@param new Unit
---@param report Report
return function(old, new, report)
  local before = c_names.registry(old, diagnostic.muted_report()).by_plan
  local after = c_names.registry(new, diagnostic.muted_report()).by_plan
  local compared, is_claimed = {}, {}
  ---@return Comparison
  local function compare(old_plan, new_plan)
    compared[old_plan] = compared[old_plan] or {}
    if compared[old_plan][new_plan] then
      return compared[old_plan][new_plan]
    end
    local self = comparison.new(report, before[old_plan], after[new_plan])
    compared[old_plan][new_plan] = self
    check_machine(self)
    check_states(self)
    check_records(self)
    check_members(self)
    check_events(self)
    for _, inner in ipairs(list.join(old_plan.hosted, old_plan.members)) do
      local now = self.successor[inner]
      if now then
        compare(inner.hosted or inner.plan, now.hosted or now.plan)
      end
    end
    return self
  end
  local successor = {}
  for _, old_plan in ipairs(old.plans) do
    for _, plan in ipairs(new.plans) do
      if layout.of(after[plan]).catalogue:find(catalogue.MACHINES, layout.of(before[old_plan]).keys[old_plan]) then
        successor[old_plan], is_claimed[plan] = plan, true
      end
    end
  end
  local heirs = outermost(new)
  for _, plan in ipairs(outermost(old)) do
    while heirs[1] and is_claimed[heirs[1]] do
      table.remove(heirs, 1)
    end
    local now = successor[plan] or table.remove(heirs, 1)
    if now then
      check_outputs(compare(plan, now))
    else
      report:add("save-refused", plan.span, "an old save would be refused since the machine '%s' is gone", plan.name)
    end
  end
end
