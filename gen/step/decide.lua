-- Where a region that has just been entered goes on to. The rule stands here once; step.enter asks it of regions that
-- are known at build time, and step.descend of those that are not.

local ir = require("ir")

---A region, and the move that is on its way down through it. Conditions may be constant, and blocks are made late.
---@class Way
---@field aims_at_history Expr a history of the region is its goal
---@field has_goal Expr a state inside it is
---@field is_parallel Expr
---@field is_replaying Expr a deep history around it is being restored
---@field competes Expr it chooses by scores
---@field resumes Expr
---@field has_initial Expr that it has yet to try
---@field recall fun(from: "history"|"replay"|"memory", otherwise: any): any goes to the child remembered there, if any
---@field follow fun(chooser: "history"|"region"): any runs its default's action, and decides again with those goals
---@field toward_goal? any
---@field to_pick any
---@field to_first any to the first child or, if it is parallel, to all

---@param way Way
---@return Stmt[]
return function(way)
  local function by_default()
    return ir.when(way.has_initial, function()
      return way.follow("region")
    end, way.to_first)
  end
  local function recalling(from, otherwise)
    return function()
      return way.recall(from, otherwise)
    end
  end
  return ir.cases({
    {
      way.aims_at_history,
      recalling("history", function()
        return way.follow("history")
      end),
    },
    { way.is_parallel, way.to_first },
    { way.has_goal, way.toward_goal },
    { way.is_replaying, recalling("replay", by_default) },
    { way.competes, way.to_pick },
    { way.resumes, recalling("memory", by_default) },
  }, by_default)
end
