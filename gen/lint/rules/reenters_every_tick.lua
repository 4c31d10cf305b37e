-- A `when` row that is still armed after its move, with a condition that the move does not change.

local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")
local survey = require("lint.survey")
local tree = require("base.tree")

local UNSTEADY = list.words("call active dt")

---@param block Stmt[]
---@return table<any, boolean> the variables and statuses that it changes; "moves" if it may cause another move
local function changes(block)
  local found = {}
  stmt.each(block, function(node)
    if node.var or node.status then
      found[node.var or node.status] = true
    elseif node.event or node.state then
      found.moves = true
    end
  end)
  return found
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local landing = survey.landings()
  local passing = survey.memo(function(state)
    local found = changes(list.join(state.enter, state.exit))
    found.moves = found.moves
      or list.find(state.rows, function(row)
        return row.trigger == "always" and row.target
      end) ~= nil
    return found
  end)

  local function repeats(row)
    local target, owner = row.target.states[1], row.owner
    local leaf = landing(row.target) or target
    if target.history or leaf.final or not tree.contains(owner, leaf) then
      return false
    end
    local domain = survey.domain(row)
    local sets = { changes(row.action), passing(target), passing(leaf), domain ~= owner and passing(owner) or nil }
    local function is_changed(key)
      return list.find(sets, function(set)
        return set[key]
      end)
    end
    return not is_changed("moves")
      and not expr.find(row.condition, function(node)
        local home = node.tag == "elapsed" and node.state or node.var and node.var.owner
        local is_reset = home and home.depth > domain.depth
        return is_reset or UNSTEADY[node.tag] or is_changed(node.var or node.status or node)
      end)
  end

  for _, row in ipairs(facts.machine.rows) do
    if row.trigger == "when" and not row.is_any and row.target and row.target.kind == "move" then
      local name = row.target.states[1].name
      judge(row.span, row.owner, row.condition.tag ~= "const" and repeats(row) and {
        message = ("this row enters '%s' afresh on every tick while its condition holds"):format(name),
        fix = "put it in 'any', which skips a row whose target is active, or make the condition false in 'do'",
      })
    end
  end
end

---@type LintRule
local rule = { check = check }

return rule
