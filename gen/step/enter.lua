-- Entering states inside a domain, in document order, along a way that is known at build time.

local context = require("step.context")
local decide = require("step.decide")
local descend = require("step.descend")
local expr = require("base.expr")
local ir = require("ir")
local leave = require("step.leave")
local list = require("base.list")
local scores = require("step.scores")
local tree = require("base.tree")
local walk = require("ir.walk")

local enter = {}

---@class Entering
---@field how Expr
---@field replayed? Node the deep history being restored
---@field has_contest? boolean
---@field arrival? Node|false the leaf, if there is just one that the move can end in

---@param step Step
---@param node Node
---@return Stmt[]
local function one(step, node)
  return step:once("enter", node, function()
    local proc = node.procs.enter and step:lowered(node.procs.enter, node)
    if not proc or context.is_short(proc.body) then
      return ir.block(ir.place(node), proc and proc.body)
    end
    return { ir.run(step:procedure({ name = proc.name, rank = proc.rank, body = { ir.place(node), proc.body } })) }
  end)
end

local inside

---Enters a state's inner states as it would by itself. Where that is long, all who do so share one procedure.
---@param step Step
---@param move Entering
---@param node Node
---@param replayed? Node
---@return Stmt[]
local function by_itself(step, move, node, replayed)
  local found = step:once(replayed or move.how, node, function()
    local own = { how = move.how }
    local body = inside(step, own, node, {}, replayed)
    if body[3] or body[1].branches or body[2] and body[2].branches then
      local way = replayed and "_from_" .. replayed.name
        or move.how ~= ir.hows.default and "_to_" .. move.how.symbol.subject:sub(8):lower()
      local rank = context.RANKS.blocks + node.last + 0.5
      body =
        { ir.run(step:procedure({ name = "enter_inside_" .. node.name .. (way or ""), rank = rank, body = body })) }
    end
    return { body = body, move = own }
  end)
  move.has_contest = move.has_contest or found.move.has_contest
  move.arrival = move.arrival == nil and found.move.arrival
  return found.body
end

---@param step Step
---@param move Entering
---@param child Node
---@param goals Node[]
---@param replayed? Node
---@return Stmt[]
local function go_to(step, move, child, goals, replayed)
  if not child.children[1] then
    move.arrival = move.arrival == nil and child
    return one(step, child)
  end
  local inner = list.filter(goals, function(goal)
    return goal ~= child and tree.contains(child, goal)
  end)
  return ir.block(
    one(step, child),
    inner[1] and inside(step, move, child, inner) or by_itself(step, move, child, replayed)
  )
end

---Goes to the child that `chosen` names, or else does `otherwise`.
---@param step Step
---@param chosen Expr
---@param node Node
---@param go fun(child: Node): Stmt[]
---@param otherwise? Stmt[]
---@return Stmt[]
local function go_by(step, chosen, node, go, otherwise)
  local usual = otherwise and walk.key(otherwise)
  local ranges = list.map(node.children, function(child)
    return ir.equal_to(chosen, step:state(child), go(child))
  end)
  local others = list.map(ranges, function(range)
    return walk.key(range.body) ~= usual and { range.test, range.body } or nil
  end)
  if otherwise and not others[5] then
    return ir.cases(others, otherwise)
  end
  local search = ir.search(chosen, ranges, true, step.longest_chain)
  return otherwise and ir.when(ir.ne(chosen, step.none), search, otherwise) or search
end

---@param step Step
---@param move Entering
---@param node Node that has children, and has just been entered
---@param goals Node[] inside it
---@param replayed? Node
---@param has_tried_initial? boolean
---@return Stmt[]
function inside(step, move, node, goals, replayed, has_tried_initial)
  local history = goals[1] and goals[1].history and goals[1].parent == node and goals[1] or nil
  local is_parallel = node.kind == "parallel"
  -- Most of a move only heads for its goal, which leaves nothing to decide.
  if goals[1] and not (history or is_parallel) then
    return go_to(step, move, tree.child_toward(node, goals[1]), goals)
  end
  local function going(aims, replaying)
    return function(child)
      return go_to(step, move, child, aims, replaying)
    end
  end
  local function recall(from, otherwise)
    local keeper = from == "history" and history or from == "replay" and replayed
    local entry = keeper and step.plan.memory[keeper.memory.index + node.memory.index - keeper.parent.memory.index]
    local remembered, go =
      step:memory(assert(entry or node.memory)), going({}, keeper and keeper.history == "deep" and keeper or nil)
    return is_parallel and ir.when(ir.ne(remembered, step.none), list.map(node.children, go), otherwise)
      or go_by(step, remembered, node, go, ir.block(otherwise))
  end
  return decide({
    aims_at_history = ir.value(history ~= nil),
    has_goal = expr.FALSE,
    is_parallel = ir.value(is_parallel),
    is_replaying = ir.value(replayed ~= nil),
    competes = scores.competes(step, node, move.how),
    resumes = scores.chooses_by(step, node, move.how, "resume"),
    has_initial = ir.value(not has_tried_initial),
    recall = recall,
    follow = function(chooser)
      local from = chooser == "history" and history or node
      return {
        step:run(from, "initial"),
        inside(step, move, node, from.initial, nil, has_tried_initial or from == node),
      }
    end,
    to_pick = function()
      local pick = ir.get(step.m.picks, node.pick)
      move.has_contest = true
      local contest = ir.when(ir.eq(pick, step.none), ir.run(scores.contest(step, node), move.how))
      return { contest, go_by(step, pick, node, going({})) }
    end,
    to_first = function()
      return list.map(
        is_parallel and node.children or { node.children[1] },
        going(goals, is_parallel and replayed or nil)
      )
    end,
  })
end

---Enters states inside an active domain, down to the targets and on to leaves.
---@param step Step
---@param domain Node
---@param targets Node[]
---@param how? How
---@return Stmt[]
---@return Node arrival the innermost state that is sure to be active afterwards, as far as is known
function enter.inside(step, domain, targets, how)
  local move = { how = ir.hows[how or "default"] }
  if not leave.is_straight(step, domain) then
    return { descend.by_table(step, step:state(domain), descend.target(step, targets), move.how) }, domain
  end
  local body = inside(step, move, domain, targets)
  return ir.block(move.has_contest and scores.forget(step), body), move.arrival or domain
end

return enter
