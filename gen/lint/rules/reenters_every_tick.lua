-- A `when` row that is still armed after its move, with a condition that the move does not change.

local list = require("base.list")
local stmt = require("base.stmt")
local survey = require("lint.survey")
local tree = require("base.tree")

local UNSTEADY = list.words("call active dt draw")
local MAY_MOVE = list.words("raise cancel request")

---@param node Stmt|Expr
---@return any changed a variable, a status or "pointee"; "moves" if it may cause another move
local function change_by(node)
  if node.type then
    return nil
  end
  return MAY_MOVE[node.tag] and "moves" or node.status or survey.written_by(node --[[@as Stmt]])
end

---@param node Stmt|Expr
---@return any read a variable, a status, "pointee" or the state whose time it is; "unsteady" if it changes by itself
local function read_by(node)
  if node.tag == "member" then
    return node.operands[1].type.kind == "ptr" and "pointee"
  end
  return UNSTEADY[node.tag] and "unsteady" or node.var or node.status or node.tag == "elapsed" and node.state
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local landing, changes, reads = survey.landings(), survey.gatherer(change_by), survey.gatherer(read_by)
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
    for read in pairs(reads({ stmt.new.evaluate(row.condition) })) do
      local depth = type(read) == "table" and (read.owner or read).depth
      if read == "unsteady" or depth and depth > domain.depth or is_changed(read) then
        return false
      end
    end
    return not is_changed("moves")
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
