-- The variables, timers, work, statuses and memories of an old save that would find no place.

local catalogue = require("c.snapshot.catalogue")
local comparison = require("against.comparison")
local list = require("base.list")
local tree = require("base.tree")
local values = require("against.values")

local title = comparison.title

local INTERNAL = {
  ["#elapsed"] = "the time spent in %s, which nothing counts any more",
  ["#authority"] = "the authority of %s",
  ["#random"] = "the random generator of %s",
  ["#wait_left"] = "what a 'wait' of %s has left",
  ["#running"] = "the running leaf of %s",
}

---@param version Version
---@return Field[]
local function fields_of(version)
  local fields = list.map(version.saved.fields, function(saved)
    return saved.field
  end)
  return list.join(fields, version.plan.hosted)
end

---Rows whose duration is spelt otherwise now.
---@param self Comparison
local function follow_synonyms(self)
  local by_synonym = {}
  for _, row in ipairs(self.new.saved.rows) do
    by_synonym[row.synonym or row] = row.field
  end
  for _, row in ipairs(self.old.saved.rows) do
    local synonym = row.synonym and self.new.saved.catalogue:find(catalogue.RECORDS, self.old.saved.keys[row.synonym])
    local field = by_synonym[synonym]
    if field and not self.successor[row.field] and not self.predecessor[field] then
      self:pair(row.field, field)
    end
  end
end

---@param self Comparison
---@param field Field
---@return string sort the same for fields of either version that could be one
local function sort_of(self, field)
  local owner = self:now(field.owner or self.new.plan.root)
  return ("%s %d"):format(field.part or field.role, owner.index)
end

---@param field Field
---@return boolean
local function is_latch(field)
  return field.part == "fired" or field.part == "answered"
end

---@param self Comparison
---@param field Field
---@param heir? Field
---@param has_new_latch table<Node, boolean>
local function report_row(self, field, heir, has_new_latch)
  local row = field.row --[[@as RowInfo]]
  local name, span = self.old.saved.identities[row].name, (heir or field).row.span
  local item = is_latch(field)
      and has_new_latch[self.successor[field.owner]]
      and self:refuses(span, "if the row '%s' had fired, since no row is known to be that one", name)
    or self:loses(span, "how far the row '%s' had come", name)
  item:note(heir and row.span, "it was here"):help(heir and values.relabelling(heir.row.label, name))
end

---@param self Comparison
---@param lost Field[]
local function report_fields(self, lost)
  local present, has_new_latch = fields_of(self.new), {}
  for _, field in ipairs(present) do
    if is_latch(field) and not self.predecessor[field] then
      has_new_latch[field.owner] = true
    end
  end
  local heirs = self:guess(lost, present, {
    function(field)
      return sort_of(self, field) .. field.type.name
    end,
    function(field)
      return sort_of(self, field)
    end,
  })
  for _, field in ipairs(lost) do
    local owner, heir = self.successor[field.owner or self.old.plan.root], heirs[field]
    if field.row then
      report_row(self, field, heir, has_new_latch)
    elseif field.role == "variable" then
      local old = { name = field.key, span = field.span }
      local message = ("the variable '%s' of %s"):format(field.key, title(owner))
      self:gone(self.loses, message, old, heir and { name = heir.key, span = heir.span })
    else
      self:loses(owner.span, INTERNAL[field.key] or "the state of the work of %s", title(owner))
    end
  end
end

---@param self Comparison
---@param a SavedField
---@param b SavedField
---@return boolean
local function may_both_be_saved(self, a, b)
  local around = tree.common_ancestor(a.owner, b.owner)
  local are_live_together = around == a.owner or around == b.owner or around.kind == "parallel"
  return are_live_together or a.lifetime == "any" or b.lifetime == "any" or self.old.plan.uses.push
end

---@param self Comparison
---@param is_left_time table<Field, any> those of statuses, which are reported with them
local function check_fields(self, is_left_time)
  local old_fields, saved_of = fields_of(self.old), {}
  self:match(catalogue.RECORDS, old_fields)
  follow_synonyms(self)
  for _, saved in ipairs(list.join(self.old.saved.fields, self.new.saved.fields)) do
    saved_of[saved.field] = saved
  end
  report_fields(
    self,
    list.filter(old_fields, function(field)
      return not (self.successor[field] or is_left_time[field]) and self.successor[field.owner or self.old.plan.root]
    end)
  )
  for _, saved in ipairs(self.old.saved.fields) do
    local now = self.successor[saved.field]
    local rival = now and self.predecessor[now]
    if saved_of[now] then
      values.check(self, saved, saved_of[now])
    end
    if rival and rival ~= saved.field and may_both_be_saved(self, saved, saved_of[rival]) then
      local entries = self.old.saved.catalogue.entries
      local first, second = entries[rival].name:gsub("^:", ""), entries[saved.field].name:gsub("^:", "")
      self:loses(self.new.saved.catalogue.entries[now].span, "'%s' or '%s', which have become one", first, second)
    end
  end
end

---@param lowered PlanStatus
---@return Status
local function status_of(lowered)
  return lowered.status
end

---@param self Comparison
local function check_statuses(self)
  local lost = self:match(catalogue.RECORDS, list.map(self.old.plan.statuses, status_of))
  local heirs = self:guess(lost, list.map(self.new.plan.statuses, status_of), { comparison.anything })
  for _, status in ipairs(lost) do
    self:gone(self.loses, ("the status '%s'"):format(status.name), status, heirs[status])
  end
  for _, lowered in ipairs(self.old.plan.statuses) do
    local now = self.successor[lowered.status]
    local counts_otherwise = now and not self.new.plan.status_of[now].is_limited ~= not lowered.is_limited
    if now and lowered.left and (not self.successor[lowered.left] or counts_otherwise) then
      self:loses(now.span, "the time that the status '%s' has left", now.name)
    end
  end
end

---@param self Comparison
local function check_memory(self)
  local lost = self:match(catalogue.RECORDS, self.old.plan.memory)
  local heirs = self:guess(lost, self.new.plan.memory, {
    function(entry)
      return entry.history and self:now(entry.region)
    end,
  })
  for _, entry in ipairs(lost) do
    local region, history = self.successor[entry.region], entry.history
    if region and history then
      local message = ("what the history '%s' remembers"):format(history.name)
      self:gone(self.loses, message, history, heirs[entry] and heirs[entry].history)
    elseif region then
      self:loses(region.span, "the child that %s was last left in", title(region))
    end
  end
  for _, entry in ipairs(self.old.plan.memory) do
    local now = self.successor[entry]
    if now and self.predecessor[now] ~= entry then
      self:loses(
        (now.history or now.region).span,
        "one of two memories of %s, which have become one",
        title(now.region)
      )
    end
  end
end

---@param self Comparison whose states are matched
return function(self)
  local is_left_time = {}
  for _, lowered in ipairs(self.old.plan.statuses) do
    is_left_time[lowered.left or lowered], is_left_time[lowered.is_limited or lowered] = true, true
  end
  check_fields(self, is_left_time)
  check_statuses(self)
  check_memory(self)
end
