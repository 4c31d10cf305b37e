-- A row that never fires, because one that is tried before it always wins.

local expr = require("base.expr")
local machine = require("model.machine")
local survey = require("lint.survey")
local tree = require("base.tree")
local types = require("base.types")

---The occasions on which a row is tried, each as a key.
---@param row Row
---@return string[]
local function occasions(row)
  local keys = {}
  for index, event in ipairs(row.events) do
    keys[index] = "on " .. event.index
  end
  if row.wildcard then
    table.insert(keys, "on *")
  elseif row.trigger == "when" or row.trigger == "always" then
    table.insert(keys, row.trigger)
  end
  for result = types.results.success, types.results.failure do
    if row.results and row.results[result] then
      table.insert(keys, row.trigger .. " result " .. result)
    end
  end
  return keys
end

---@param row Row
---@return boolean
local function ends_scan(row)
  if row.readers or row.continues or row.is_any and row.trigger == "when" then
    return false
  end
  return row.target ~= nil or row.trigger == "always" or row.trigger == "on" and not row.results
end

---@param row Row
---@return integer? delay of an `after` row, if it is constant
local function delay_of(row)
  return row.trigger == "after" and row.duration.tag == "const" and row.duration.value or nil
end

---@param row Row
---@return boolean
local function leaves_owner(row)
  local state = row.target and row.target.kind == "move" and row.target.states[1]
  return state and (state == row.owner or not tree.contains(row.owner, state)) or false
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local winners, claimed = {}, {} -- by occasion and condition; and those keys, as a stack

  local function review(row)
    local guard = expr.is(row.condition, true) and "" or expr.is_pure(row.condition) and expr.show(row.condition)
    local keys, winner = occasions(row), nil
    for _, key in ipairs(keys) do
      winner = winners[key] or guard and winners[key .. guard] or key:find("^on %d") and winners["on *"]
      if not winner then
        break
      end
    end
    for _, key in ipairs(guard and ends_scan(row) and keys or {}) do
      if not winners[key .. guard] then
        winners[key .. guard], claimed[#claimed + 1] = row, key .. guard
      end
    end
    return winner
  end

  local function release(height)
    while #claimed > height do
      winners[table.remove(claimed)] = nil
    end
  end

  local function visit(state)
    local outer, inner, soonest = #claimed, nil, nil
    for _, row in ipairs(machine.rows_of(state)) do
      inner = inner or not row.is_any and #claimed or nil
      local winner, delay = review(row), delay_of(row)
      if delay and soonest and delay_of(soonest) <= delay then
        winner = soonest
      elseif delay and survey.is_unconditional(row) and leaves_owner(row) then
        soonest = row
      end
      judge(row.span, state, winner and {
        message = "this row never fires: another always wins",
        fix = winner.is_any and not row.is_any and "'any' is tried first; give its row a condition, or move it out"
          or "put this row first, give the other a condition, or remove one",
        note = { span = winner.span, message = "this one wins" },
      })
    end
    release(inner or #claimed)
    for _, child in ipairs(state.children) do
      visit(child)
    end
    release(outer)
  end
  visit(facts.machine.root)
end

---@type LintRule
local rule = { check = check }

return rule
