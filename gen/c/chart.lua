-- The constant tables that the runtime's engine walks, and the engine's inclusion.
-- A table has only the members that the machine's features need, and an entry only those that are not 0.

local list = require("base.list")
local listing = require("c.listing")
local ops = require("c.ops")
local pack = require("c.packing")
local plans = require("plan.plan")
local statements = require("c.stmt")
local text = require("c.text")
local types = require("base.types")

---@class Chart
---@field names Names
---@field plan Plan
---@field actions Ops
---@field guards Ops
---@field discards Ops
---@field groups string[] the entries of the table of targets that name several states
---@field features string[]

---A member of a table's entries.
---@class Column
---@field name string
---@field value fun(item: any): string? nil for 0
---@field most? fun(): integer asked after all values; without it, the member holds a state

local chart = {}

---Whether the machine needs the engine at all.
---@param plan Plan
---@return boolean
function chart.is_needed(plan)
  local uses = plan.uses
  return not uses.fused
    or uses.nested
    or uses.choices
    or uses.push
    or list.find(plan.states, function(node)
      return node.procs.exit
    end) ~= nil
end

---@param self Chart
---@param targets Node[]
---@return string
local function target(self, targets)
  local names = self.names
  if not targets[2] then
    return names:state(targets[1] or self.plan.root)
  end
  local name = ("%s + %d"):format(names:engine("first_group"), #self.groups)
  for _, node in ipairs(list.join(targets, { self.plan.root })) do
    table.insert(self.groups, names:state(node) .. ",")
  end
  return name
end

---@param self Chart
---@param columns Column[]
---@param items any[]
---@param role string
---@param feature string
---@param is_wanted? boolean whether to have the column: nil if only when some item has the procedure
local function add_op_column(self, columns, items, role, feature, is_wanted)
  local numbers = role == "guard" and self.guards or role == "discard" and self.discards or self.actions
  if is_wanted == nil then
    is_wanted = list.find(items, function(item)
      return item.procs[role]
    end) ~= nil
  end
  if is_wanted then
    table.insert(self.features, feature)
    columns[#columns + 1] = {
      name = role == "initial" and "on_initial" or role,
      value = function(item)
        local is_run_directly = item == self.plan.root and role ~= "initial"
        return not is_run_directly and numbers:number(item.procs[role]) or nil
      end,
      most = function()
        local most = 0
        for _, item in ipairs(items) do
          most = math.max(most, numbers.numbers[item.procs[role]] or 0)
        end
        return most
      end,
    }
  end
end

-- The largest values of the runtime's enums.
local LAST_HOW, LAST_STATE_KIND, LAST_ROW_KIND = 4, 7, 4

local KINDS = {
  plain = "DETENT_RESTART",
  resumable = "DETENT_RESUME",
  utilitarian = "DETENT_UTILIZE",
  random = "DETENT_RANDOMIZE",
  parallel = "DETENT_KIND_PARALLEL",
  shallow = "DETENT_KIND_SHALLOW_HISTORY",
  deep = "DETENT_KIND_DEEP_HISTORY",
}

---@param name string
---@param most? integer|(fun(): integer)
---@param value fun(item: any): any
---@return Column
local function column(name, most, value)
  return {
    name = name,
    most = type(most) == "number" and function()
      return most
    end or most --[[@as function]],
    value = function(item)
      local found = value(item)
      return found and found ~= 0 and tostring(found) or nil
    end,
  }
end

---@param self Chart
---@return fun(): integer
local function most_targets(self)
  return function()
    return #self.plan.states + #self.plan.histories + #self.groups
  end
end

---@param self Chart
---@return Column[]
local function state_columns(self)
  local names, plan, uses, columns = self.names, self.plan, self.plan.uses, {}
  local function add(...)
    columns[#columns + 1] = column(...)
  end
  if uses.nested then
    add("parent", nil, function(node)
      return names:state(node.parent or node)
    end)
    add("last", nil, function(node)
      return not node.history and names:state(plan.states[node.last])
    end)
  end
  for _, member in ipairs(uses.parallel and { "slot", "width" } or {}) do
    add(member, plan.root.width, function(node)
      return node[member]
    end)
  end
  if uses.choices then
    add("kind", LAST_STATE_KIND, function(node)
      return (node.children[1] or node.history) and KINDS[node.history or node.kind]
    end)
    add("initial", most_targets(self), function(node)
      return (node.children[1] or node.history) and target(self, node.initial)
    end)
  end
  if uses.memory then
    add("memory", #plan.memory, function(node)
      return node.memory and names:memory_cell(node.memory) or node.children[1] and names:engine("no_memory")
    end)
  end
  if uses.choices or not uses.fused then
    add_op_column(self, columns, plan.states, "enter", "ENTRIES")
  end
  add_op_column(self, columns, plan.states, "exit", "EXITS")
  add_op_column(self, columns, list.join(plans.nodes(plan), plan.histories), "initial", "INITIALS")
  add_op_column(self, columns, plan.states, "discard", "STACK", uses.push)
  return columns
end

local ROW_KINDS = list.words("keep push return defer")

---@param self Chart
---@param entries table[]
---@return Column[]
local function row_columns(self, entries)
  local names, plan = self.names, self.plan
  local last_trigger = 0
  for _, entry in ipairs(entries) do
    local index = entry.trigger.index
    last_trigger = math.max(last_trigger, index and index - 1 or #plan.events + #plan.completions + 2)
  end
  local columns = {
    column("trigger", last_trigger, function(entry)
      return names:trigger(entry.trigger)
    end),
    column("target", most_targets(self), function(entry)
      return target(self, entry.targets)
    end),
  }
  if plan.uses.nested then
    columns[#columns + 1] = column("domain", nil, function(entry)
      return entry.domain and names:state(entry.domain)
    end)
  end
  if plan.uses.choices then
    columns[#columns + 1] = column("how", LAST_HOW, function(entry)
      return entry.how and statements.how(entry.how)
    end)
  end
  if plan.uses.keep or plan.uses.push or plan.uses.defer then
    table.insert(self.features, "ROW_KINDS")
    columns[#columns + 1] = column("kind", LAST_ROW_KIND, function(entry)
      return ROW_KINDS[entry.kind] and "DETENT_ROW_" .. entry.kind:upper()
    end)
  end
  add_op_column(self, columns, entries, "guard", "GUARDS")
  add_op_column(self, columns, entries, "notice", "NOTICES")
  add_op_column(self, columns, entries, "action", "ACTIONS")
  return columns
end

local TABLE = [=[
typedef struct {
  ${members}
} ${type};

static const DETENT_ROM ${type} ${type}s[] = {
  ${entries}
};
]=]

---@param self Chart
---@param name string of the entries' type; the table has its plural
---@param columns Column[]
---@param items any[]
---@param key fun(item: any): string
---@return fun(): string write to be called once every table's entries are made, since types depend on all of them
local function table_of(self, name, columns, items, key)
  local entries = listing.lines(items, function(item)
    local members = list.map(columns, function(each)
      local shown = each.value(item)
      return shown and (".%s = %s"):format(each.name, shown)
    end)
    local comment = item.text and text.comment({ item.text }) .. "\n" or ""
    return ("%s[%s] = {%s},"):format(comment, key(item), members[1] and table.concat(members, ", ") or "0")
  end)
  return function()
    local members = listing.lines(columns, function(each)
      local type = each.most and self.names:type(types.counter(each.most())) or self.names:public("state_t")
      return ("%s %s;"):format(type, each.name)
    end)
    local packed = name == "row"
      and self.plan.options.opt == "size"
      and pack(
        list.map(columns, function(each)
          return { name = each.name, most = each.most and each.most() or #self.plan.states }
        end),
        #items
      )
    if packed then
      table.insert(self.features, "PACKED")
    end
    return self.names:fill(TABLE, { members = packed or members, type = self.names:engine(name), entries = entries })
  end
end

---Gives each rule an entry for each of its triggers, and each state the range of its entries.
---@param self Chart
---@param columns Column[] of the states
---@return table[] entries
local function list_rows(self, columns)
  local entries, ranges, longest = {}, {}, 0
  for _, node in ipairs(plans.nodes(self.plan)) do
    local range = { any_count = 0, row_count = 0 }
    for _, rule in ipairs(list.join(node.any_rules, node.rules)) do
      for _, trigger in ipairs(rule.triggers) do
        local entry = list.with(rule, { trigger = trigger })
        entry.key = self.names:private(rule.name .. "_row", entry)
        entries[#entries + 1], range.rows = entry, range.rows or entry.key
        local counter = rule.is_any and "any_count" or "row_count"
        range[counter] = range[counter] + 1
      end
    end
    ranges[node], longest = range, math.max(longest, range.any_count, range.row_count)
  end
  for _, member in ipairs({ "rows", "row_count", self.plan.uses.any and "any_count" or nil }) do
    columns[#columns + 1] = column(member, member == "rows" and #entries or longest, function(node)
      return ranges[node] and ranges[node][member]
    end)
  end
  return entries
end

local FEATURES = "nested parallel faults choices memory history scores random stirs"
local ROW_FEATURES = { any = "ANY_ROWS", applies = "APPLIES", wildcard = "WILDCARD", tick_rows = "TICK_ROWS" }

local CONSTANTS = [=[
enum {
  $:root = $^NO_STATE,
  ${histories}
  @parallel $:first_group,
  @!fused $:event_count = $^EVENT_COUNT,
  @if parallel choices push
  $:slot_count = ${slots},
  @end
};
@if memory

enum {
  ${cells}
  $:no_memory,
};
@end
@if !fused

enum {
  ${rows}
};
@end
]=]

local INCLUSION = [=[
@if parallel
static const DETENT_ROM $_state_t $:groups[] = {
  ${groups}
};

@end
@scores static float $:utility($_t *m, unsigned state);
@scores static int32_t $:rank($_t *m, unsigned state);
@applies+!fused static void $:apply_statuses($_t *m, unsigned event);
#define DETENT_(name) ${prefix}_##name
#define DETENT_MACHINE $_t
#define DETENT_STATE $_state_t
#define DETENT_FEATURES (${features})
#include "detent_engine.h"
]=]

local FEATURES_PER_LINE = 4

---@param features string[]
---@return string
local function feature_mask(features)
  local terms = list.map(features, function(feature, index)
    local starts_line = index > 1 and index % FEATURES_PER_LINE == 1
    return (starts_line and "\\\n" .. (" "):rep(#"#define DETENT_FEATURES (") or "") .. "DETENT_" .. feature
  end)
  return terms[1] and table.concat(terms, " | ") or "0UL"
end

---Writes the tables and includes the engine.
---@param names Names
---@param out Listing
---@return fun() finish writes what the tables' numbers stand for, once the procedures are defined
function chart.write(names, out)
  local plan = names.plan
  local self = {
    names = names,
    plan = plan,
    groups = {},
    features = {},
    actions = ops.new(names, "act"),
    guards = ops.new(names, "test"),
    discards = ops.new(names, "drop"),
  }
  for feature in FEATURES:gmatch("%S+") do
    if plan.uses[feature] then
      table.insert(self.features, feature:upper())
    end
  end
  local columns, entries, tables = state_columns(self), {}, {}
  if not plan.uses.fused then
    entries = list_rows(self, columns)
    table.insert(self.features, "ROWS")
    for _, feature in ipairs(list.sorted_keys(ROW_FEATURES)) do
      if plan.uses[feature] then
        table.insert(self.features, ROW_FEATURES[feature])
      end
    end
    -- C has no empty table, so a machine without rows gets one that no state lists.
    entries[1] = entries[1] or { key = names:private("no_row"), trigger = plan.always, targets = {}, procs = {} }
    tables[1] = table_of(self, "row", row_columns(self, entries), entries, function(entry)
      return entry.key
    end)
  end
  local states = list.join(plan.states, { plan.root }, plan.histories)
  local write_states = columns[1]
    and table_of(self, "state", columns, states, function(node)
      return names:state(node)
    end)

  out:add(names:fill(CONSTANTS, {
    slots = plan.root.width,
    histories = listing.entries(plan.histories, function(history)
      return names:state(history)
    end),
    cells = listing.entries(plan.memory, function(cell)
      return names:memory_cell(cell)
    end),
    rows = listing.entries(entries, function(entry)
      return entry.key
    end),
  }))
  self.actions:arrange()
  self.guards:arrange()
  self.discards:arrange()
  local numbered = list.filter({ self.actions, self.guards, self.discards }, function(numbers)
    return numbers.procs[1] or numbers == self.discards and plan.uses.push
  end)
  for _, numbers in ipairs(numbered) do
    out:add(numbers:declarations())
  end
  for _, write in ipairs(list.join({ write_states }, tables)) do
    out:add(write())
  end
  local groups = self.groups[1] and table.concat(self.groups, "\n") or names:state(plan.root) .. ","
  out:add(names:fill(INCLUSION, { prefix = names.prefix, features = feature_mask(self.features), groups = groups }))
  return function()
    for _, numbers in ipairs(numbered) do
      out:add(numbers:definitions())
    end
  end
end

return chart
