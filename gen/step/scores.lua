-- Choosing a child by utility, or at random. Scores are taken in document order, once in a move.

local context = require("step.context")
local effects = require("ir.effects")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local machine_model = require("model.machine")
local tree = require("base.tree")
local types = require("base.types")

local f32, answer, set, get = types.f32, ir.answer, ir.set, ir.get

local scores = {}

local HOW, OWN, ONE = ir.variable("how", ir.HOW), ir.variable("own", f32), ir.value(1.0, f32)

---Whether a region chooses its child in a certain way.
---@param step Step
---@param node Node
---@param how Expr what the move says
---@param wanted How
---@return Expr
function scores.chooses_by(step, node, how, wanted)
  local is_possible = wanted == "resume" and node.memory
    or wanted == "utilize" and node.pick
    or wanted == "randomize" and node.pick and step.uses.random
  if not is_possible then
    return expr.FALSE
  elseif machine_model.HOW_OF_KIND[node.kind] == wanted then
    return ir.any(ir.eq(how, ir.hows.default), ir.eq(how, ir.hows[wanted]))
  end
  return (wanted == "resume" or step.uses.scores_anywhere) and ir.eq(how, ir.hows[wanted]) or expr.FALSE
end

---@param step Step
---@param node Node
---@param how Expr
---@return Expr
function scores.competes(step, node, how)
  return ir.any(scores.chooses_by(step, node, how, "utilize"), scores.chooses_by(step, node, how, "randomize"))
end

---Unless a move can ask for scores, only one that says nothing ever gets to take them.
---@param step Step
---@return Expr
local function how_of(step)
  return step.uses.scores_anywhere and HOW or ir.hows.default
end

---@param score Expr
---@return Expr
local function weight(score)
  return ir.native("detent_weight", f32, { score })
end

---@param step Step
---@param node Node
---@param role "utility"|"rank"
---@return Expr?
local function own_value(step, node, role)
  return node.procs[role] and ir.call(step:lowered(node.procs[role], node))
end

---@param step Step
---@param node Node
---@param name string
---@param body any
---@return Procedure
local function scoring(step, node, name, body)
  local rank = context.RANKS.blocks + node.last + 0.5
  return step:procedure({ name = name .. node.name, params = { HOW }, type = f32, rank = rank, body = body })
end

local score

---The score of the one child that a region which does not compete would go to.
---@param step Step
---@param node Node
---@param answering fun(inner: Expr): Stmt
---@return Stmt[]
local function foregone(step, node, answering)
  local initial = node.initial[1] and tree.child_toward(node, node.initial[1])
  local usual = initial and not initial.history and initial or node.children[1]
  local resumed = ir.when(scores.chooses_by(step, node, how_of(step), "resume"), function()
    local remembered = step:memory(node.memory)
    return ir.search(
      remembered,
      list.map(node.children, function(child)
        return child ~= usual and ir.equal_to(remembered, step:state(child), answering(score(step, child))) or nil
      end)
    )
  end)
  return ir.block(resumed, answering(score(step, usual)))
end

---@param step Step
---@param node Node
---@return Expr
function score(step, node)
  local utility = own_value(step, node, "utility")
  local own = utility and weight(utility) or ONE
  if not node.children[1] then
    return own
  end
  local proc = step:once("score", node, function()
    local function answering(inner)
      return answer(weight(utility and expr.binary("*", OWN, inner) or inner))
    end
    local total = ir.variable("total", f32)
    local mean = node.kind == "parallel"
      and {
        ir.declare(total, ir.value(0.0, f32)),
        list.map(node.children, function(child)
          return set(total, expr.binary("+", total, score(step, child)))
        end),
        answering(expr.binary("/", total, ir.value(#node.children + 0.0, f32))),
      }
    return scoring(step, node, "score_", {
      utility and ir.declare(OWN, own),
      mean or ir.when(scores.competes(step, node, how_of(step)), function()
        return answering(ir.call(scores.contest(step, node), HOW))
      end, function()
        return foregone(step, node, answering)
      end),
    })
  end)
  return ir.call(proc, HOW)
end

---Declares the children's ranks, and answers for each whether it has the top one.
---@param step Step
---@param node Node
---@param is_random Expr
---@return Stmt[]
---@return fun(index: integer): Expr
local function ranking(step, node, is_random)
  local has_ranks = list.find(node.children, function(child)
    return child.procs.rank
  end)
  if not has_ranks or expr.is(is_random, false) then
    return {}, function()
      return expr.TRUE
    end
  end
  local ranks, top = ir.variable("ranks", ir.array_type(types.i32, #node.children)), ir.variable("top", types.i32)
  local ranked = list.map(node.children, function(child, index)
    local rank = own_value(step, child, "rank")
    return set(get(ranks, index - 1), rank and ir.choice(is_random, rank, ir.value(0, types.i32)) or 0)
  end)
  local highest = ir.native("detent_top_rank", types.i32, { ranks, ranks.type.length })
  return ir.block(ir.declare(ranks), ranked, ir.declare(top, highest)),
    function(index)
      return ir.eq(get(ranks, index - 1), top)
    end
end

---Scores a region's children, notes the one that it picks, and answers that one's score.
---@param step Step
---@param node Node
---@return Procedure
function scores.contest(step, node)
  return step:once("contest", node, function()
    local count, chosen = ir.value(#node.children), ir.variable("chosen")
    local weights = ir.variable("weights", ir.array_type(f32, count))
    local is_random = scores.chooses_by(step, node, how_of(step), "randomize")
    local ranks, has_top_rank = ranking(step, node, is_random)
    local children = { name = "children_of_" .. node.name, type = ir.array_type(step.plan.types.state, count) }
    children.entries = list.map(node.children, function(child)
      return { value = step:state(child) }
    end)
    local lot = step.m.random
      and ir.native("detent_lot", ir.INDEX, { ir.address(step.m.random), weights, count }, effects.CHANGES)
    local best = ir.native("detent_best", ir.INDEX, { weights, count })
    return scoring(step, node, "compete_in_", {
      ranks,
      ir.declare(weights),
      list.map(node.children, function(child, index)
        local excluded = ir.symbol(f32, -1, "native", "DETENT_EXCLUDED")
        return set(get(weights, index - 1), ir.choice(has_top_rank(index), score(step, child), excluded))
      end),
      ir.declare(chosen, lot and ir.choice(is_random, lot, best) or best),
      set(get(step.m.picks, node.pick), ir.look_up(children, chosen)),
      answer(get(weights, chosen)),
    })
  end)
end

---Forgets what the regions picked in the last move.
---@param step Step
---@return Stmt[]
function scores.forget(step)
  return ir.count("region", 0, step.m.picks.type.length, function(region)
    return set(get(step.m.picks, region), step.none)
  end)
end

return scores
