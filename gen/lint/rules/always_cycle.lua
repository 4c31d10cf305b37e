-- `always` rows that lead to each other with no way out, so that the machine faults at `limit steps`.

local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")
local survey = require("lint.survey")

---@param node Stmt|Expr
---@return boolean
local function follows_moves(node)
  return node.tag == "active" or node.tag == "elapsed"
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local landing, moving_parts = survey.landings(), survey.gatherer(follows_moves)
  local first_row ---@type fun(state: State): any
  local is_quiet ---@type fun(state: State): any
  first_row = survey.memo(function(state)
    return list.find(state.rows, function(row)
      return row.trigger == "always"
    end) or state.parent and first_row(state.parent)
  end)
  is_quiet = survey.memo(function(state)
    local acts = state.enter[1] or state.exit[1] or state.vars[1] or state.initial and state.initial.action[1]
    return not state.parent or not acts and is_quiet(state.parent)
  end)

  local function successor(leaf)
    local row = first_row(leaf)
    if not row or leaf.final and leaf.depth == 1 then
      return false
    end
    local kind = row.target and row.target.kind or "keep"
    return kind == "keep" and leaf or kind == "move" and landing(row.target)
  end

  -- Either no row has a condition, or they share one and nothing on the way can change it.
  local function is_endless(leaves)
    local shared, may_change ---@type string?, any
    for _, leaf in ipairs(leaves) do
      local row = first_row(leaf)
      may_change = may_change or row.action[1] or row.target and not is_quiet(leaf)
      if not survey.is_unconditional(row) then
        local shown = expr.show(row.condition)
        if row.condition.tag == "const" or shown ~= (shared or shown) or not expr.is_pure(row.condition) then
          return false
        end
        shared, may_change =
          shown, may_change or row.target and next(moving_parts({ stmt.new.evaluate(row.condition) }))
      end
    end
    return not (shared and may_change)
  end

  local walk_of = {}
  for walk, start in ipairs(facts.machine.states) do
    local leaf = not start.children[1] and start ---@type any
    while leaf and not walk_of[leaf] do
      walk_of[leaf], leaf = walk, successor(leaf)
    end
    if leaf and walk_of[leaf] == walk then
      local cycle = { leaf }
      while successor(cycle[#cycle]) ~= leaf do
        cycle[#cycle + 1] = successor(cycle[#cycle])
      end
      if is_endless(cycle) then
        local last = first_row(cycle[#cycle])
        judge(first_row(leaf).span, leaf, {
          message = ("once this row fires in '%s', 'always' rows never come to rest"):format(leaf.name),
          fix = "give one of them a condition that the cycle makes false, or wait for a tick with 'after'",
          note = last ~= first_row(leaf) and { span = last.span, message = "this one leads back" } or nil,
        })
      end
    end
  end
end

---@type LintRule
local rule = { check = check, suits_charts = true }

return rule
