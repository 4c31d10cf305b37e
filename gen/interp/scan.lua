-- Which rows win, in the interpreter.

local list = require("base.list")
local move = require("interp.move")
local tree = require("base.tree")

---@class Scan
---@field is_armed fun(row: Row): any whether the row's trigger has come
---@field unarmed? fun(row: Row) is told of the other rows
---@field defers? fun(state: State): any
---@field skips? fun(leaf: State): any
---@field runs_at_once? fun(row: Row): any whether it runs as soon as it matches, and lets the scan go on
---@field run? fun(choice: Choice) runs such a row

local scan = {}

---@param self Instance
---@param row Row
---@return boolean
local function is_at_target(self, row)
  local states = row.is_any and row.trigger == "when" and row.target and row.target.states or {}
  return #states > 0
    and not list.find(states, function(state)
      return not self.active[state.history and state.parent or state]
    end)
end

---Whether no authority may read all that the row does, or its target is a history of the machine itself.
---@param row Row
---@return boolean
function scan.is_never_tried(row)
  local states = row.is_any and row.trigger == "when" and row.target and row.target.states or {}
  return row.readers and not next(row.readers)
    or #states > 0
      and not list.find(states, function(state)
        return not state.history or state.parent.parent
      end)
end

---Why a row whose trigger has come may not even be tried.
---@param self Instance
---@param row Row
---@return "declined"|"active"|nil
function scan.obstacle(self, row)
  if row.readers and not row.readers[self.authority] then
    return "declined"
  end
  return is_at_target(self, row) and "active" or nil
end

---@param self Instance
---@param rules Scan
---@param rows Row[]
---@return Choice?
local function first_match(self, rules, rows)
  for _, row in ipairs(rows) do
    if rules.is_armed(row) then
      local obstacle, seen = scan.obstacle(self, row), {}
      local cause = not obstacle
        and list.find(row.causes, function(each)
          return self:test(each.condition, seen)
        end)
      if not cause then
        self:observe({ what = "passed", row = row, why = obstacle or "false", seen = seen, authority = self.authority })
      elseif rules.runs_at_once and rules.runs_at_once(row) then
        rules.run({ row = row, cause = cause.text, seen = seen })
      else
        return { row = row, cause = cause.text, seen = seen, domain = move.domain(self, row) }
      end
    elseif rules.unarmed then
      rules.unarmed(row)
    end
  end
  return nil
end

---Adds a choice unless an earlier one that it conflicts with wins: only a row of an inner state beats an earlier one.
---@param self Instance
---@param choices Choice[]
---@param choice Choice
---@return Choice[]
local function settle_conflicts(self, choices, choice)
  local kept, beaten, owner = {}, {}, choice.row.owner
  for _, other in ipairs(choices) do
    local a, b = choice.domain, other.domain
    if not (a and b and (tree.contains(a, b) or tree.contains(b, a))) then
      kept[#kept + 1] = other
    elseif owner == other.row.owner or not tree.contains(other.row.owner, owner) then
      self:observe({ what = "overruled", row = choice.row, winner = other.row })
      return choices
    else
      beaten[#beaten + 1] = other
    end
  end
  for _, other in ipairs(beaten) do
    self:observe({ what = "overruled", row = other.row, winner = choice.row })
  end
  return list.extend(kept, { choice })
end

---Lets each active leaf choose a row. A block of rows that several leaves share is tried once.
---@param self Instance
---@param rules Scan
---@return Choice[] choices
---@return boolean is_deferred
function scan.choose(self, rules)
  local choices, is_deferred, stops = {}, false, {}
  local reach = -1 -- no choice so far leaves a state after this one
  local function try(rows, state)
    if stops[rows] == nil then
      local choice = first_match(self, rules, rows)
      local defers = not choice and state and rules.defers and rules.defers(state)
      local domain = choice and choice.domain
      if choice and domain and domain.index <= reach then
        choices = settle_conflicts(self, choices, choice)
      else
        choices[#choices + 1] = choice
      end
      reach = domain and math.max(reach, domain.last) or reach
      is_deferred = is_deferred or defers and true or false
      stops[rows] = (choice or defers) and true or false
    end
    return stops[rows]
  end
  for _, leaf in ipairs(self:leaves()) do
    local path = tree.upwards(leaf)
    local is_over = rules.skips and rules.skips(leaf)
    for index = #path, 1, -1 do
      is_over = is_over or try(path[index].any_rows)
    end
    for _, state in ipairs(path) do
      is_over = is_over or try(state.rows, state)
    end
  end
  return choices, is_deferred
end

return scan
