-- Entering states along a way that is read from the tables.

local columns = require("step.columns")
local context = require("step.context")
local decide = require("step.decide")
local effects = require("ir.effects")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local machine_model = require("model.machine")
local numbered = require("step.numbered")
local scores = require("step.scores")
local states = require("step.states")
local types = require("base.types")

local get, set, when, eq, ne, helper = ir.get, ir.set, ir.when, ir.eq, ir.ne, context.helper

local descend = {}

local DOMAIN, TARGET, HOW = ir.variable("domain"), ir.variable("target"), ir.variable("how", ir.HOW)
local STATE, CHILD, GOAL = ir.variable("state"), ir.variable("child"), ir.variable("goal")
local REPLAYED, HAS_TRIED = ir.variable("replayed"), ir.variable("has_tried_initial", types.bool)

---The leaf that entering a state leads to, in a machine in which no region ever chooses.
---@param step Step
---@param node Node
---@return Node
local function leaf_of(step, node)
  return not node.children[1] and node
    or step:once("leaf", node, function()
      return leaf_of(step, node.initial[1] or node.children[1])
    end)
end

---The lists of several targets, each ended by "none". They are numbered on from the histories.
---@param step Step
---@return { data: Table, first: integer, numbers: Enumeration, by_targets: table<Node[], Expr> }|false
local function groups_of(step)
  return step:once("table", "groups", function()
    local plan, entries, by_targets = step.plan, {}, {}
    local first, numbers = #plan.states + 1 + #plan.histories, { items = {} }
    for _, owner in ipairs(list.join({ plan.root }, plan.states, plan.histories, plan.rules)) do
      local targets = owner.targets or owner.initial
      if targets[2] then
        by_targets[targets] =
          ir.listed(numbers, "targets_of_" .. owner.name, first + #entries, ir.value(first + #entries))
        for _, node in ipairs(list.join(targets, { plan.root })) do
          entries[#entries + 1] = { value = step:state(node) }
        end
      end
    end
    local data = { name = "target_lists", type = ir.array_type(plan.types.state, #entries), entries = entries }
    return entries[1] and { data = data, first = first, by_targets = by_targets }
  end)
end

---The number by which tables name a move's targets.
---@param step Step
---@param targets Node[]
---@return Expr
function descend.target(step, targets)
  if targets[2] then
    return groups_of(step).by_targets[targets]
  end
  local node = targets[1] or step.plan.root
  return step:state(step.uses.choices and node or leaf_of(step, node))
end

---The first of the targets that a number names.
---@param step Step
---@param target Expr
---@return Expr
function descend.first_of(step, target)
  local groups = groups_of(step)
  return groups
      and ir.choice(ir.ge(target, groups.first), ir.look_up(groups.data, ir.minus(target, groups.first)), target)
    or target
end

---@param step Step
---@return Stmt[]
local function enter_state(step)
  return ir.block(set(step:active(states.slot(step, STATE)), STATE), numbered.run(step, "enter", STATE))
end

---The goals of a move lie in different regions, so there is at most one for each slot.
---@param step Step
---@return Expr
local function goals_of(step)
  return ir.variable("goals", ir.array_type(step.plan.types.state, step.plan.root.width))
end

local aim = helper("aim", function(step)
  local goals, groups, i = goals_of(step), groups_of(step), ir.variable("i")
  local function aim_at(goal)
    return set(get(goals, states.slot(step, goal)), goal)
  end
  local body = when(ne(TARGET, step.none), aim_at(TARGET))
  if groups then
    local listed, start = ir.look_up(groups.data, i), ir.declare(i, ir.minus(TARGET, groups.first))
    body =
      when(ir.ge(TARGET, groups.first), ir.loop(ne(listed, step.none), aim_at(listed), start, ir.change(i, "+")), body)
  end
  return { params = { goals, TARGET }, is_free = true, effects = effects.CHANGES, body = body }
end)

---Finds the goal inside `state`, if it has one.
---@param step Step
---@param goals Expr
---@return Stmt[]
local function find_goal(step, goals)
  return ir.block(
    ir.declare(GOAL, step.none),
    ir.count("slot", states.slot(step, STATE), states.slot_end(step, STATE), function(slot)
      local goal = get(goals, slot)
      return when(ir.all(ne(goal, step.none), states.contains(step, STATE, states.parent(step, goal))), set(GOAL, goal))
    end)
  )
end

---@param step Step
---@param state Expr
---@return Expr number of its entry in `memory`, or one past the last
local function memory_of(step, state)
  return columns.of_state(step, "memory", state, function(node)
    return node.memory and ir.symbol(ir.INDEX, node.memory.index - 1, "memory", node.memory) or #step.plan.memory
  end)
end

---@param step Step
---@param wanted How
---@return Expr
local function chooses_by(step, wanted)
  local is_its_kind = columns.of_state(step, wanted .. "s", STATE, function(node)
    return machine_model.HOW_OF_KIND[node.kind] == wanted
  end)
  return ir.any(eq(HOW, ir.hows[wanted]), ir.all(eq(HOW, ir.hows.default), is_its_kind))
end

---@param step Step
---@return Stmt[]
local function to_pick(step)
  local pick = get(
    step.m.picks,
    columns.of_state(step, "pick", STATE, function(node)
      return node.pick
    end)
  )
  local contest = columns.of_state(step, "contest", STATE, function(node)
    return numbered.number(step, "contest", node.pick and scores.contest(step, node))
  end)
  return ir.block(
    when(eq(pick, step.none), ir.evaluate(assert(numbered.call(step, "contest", contest, HOW)))),
    set(CHILD, pick)
  )
end

---@param step Step
---@param goals Expr
---@return Way
local function way_of(step, goals)
  local uses = step.uses
  local is_deep = columns.of_state(step, "is_deep", GOAL, function(node)
    return node.history and node.history == "deep"
  end)
  local replays = uses.history and not expr.is(is_deep, false)
  local function follow(chooser)
    local state = chooser == "history" and GOAL or STATE
    local targets = columns.of_state(step, "targets", state, function(node)
      return (node.children[1] or node.history) and descend.target(step, node.initial) or nil
    end)
    return {
      chooser == "region" and set(HAS_TRIED, true),
      numbered.run(step, "initial", state),
      ir.run(aim(step), goals, targets),
    }
  end
  local function recall(from, otherwise)
    local entry = from == "history" and memory_of(step, GOAL) or memory_of(step, STATE)
    if from == "replay" then
      entry = ir.plus(memory_of(step, REPLAYED), ir.minus(entry, memory_of(step, states.parent(step, REPLAYED))))
    end
    local remembered = get(step.m.memory, entry)
    local has_memory = from == "memory" and ir.lt(entry, #step.plan.memory)
    local child = from == "history"
      and ir.choice(states.is_parallel(step, STATE), states.first_child(step, STATE), remembered)
    return {
      from == "history" and set(get(goals, states.slot(step, GOAL)), step.none),
      when(ir.all(has_memory, ne(remembered, step.none)), {
        set(CHILD, child or remembered),
        from == "history" and replays and when(is_deep, set(REPLAYED, GOAL)),
      }, otherwise),
    }
  end
  return {
    aims_at_history = uses.history and ir.all(ir.gt(GOAL, step.none), eq(states.parent(step, GOAL), STATE))
      or expr.FALSE,
    has_goal = ne(GOAL, step.none),
    is_parallel = states.is_parallel(step, STATE),
    is_replaying = replays
        and ir.all(ne(REPLAYED, step.none), states.contains(step, states.parent(step, REPLAYED), STATE))
      or expr.FALSE,
    competes = step.m.picks and ir.any(chooses_by(step, "utilize"), uses.random and chooses_by(step, "randomize"))
      or expr.FALSE,
    resumes = uses.memory and chooses_by(step, "resume") or expr.FALSE,
    has_initial = ir.no(HAS_TRIED),
    recall = recall,
    follow = follow,
    toward_goal = set(CHILD, states.child_toward(step, STATE, GOAL)),
    to_pick = function()
      return to_pick(step)
    end,
    to_first = set(CHILD, states.first_child(step, STATE)),
  }
end

local choosing = helper("enter", function(step)
  local goals = goals_of(step)
  local way = way_of(step, goals)
  return {
    comment = "Enters states inside `domain` in document order: down to `target`, if there is one, and on to leaves.",
    params = { DOMAIN, TARGET, HOW },
    body = {
      ir.declare(goals),
      ir.count("slot", 0, step.plan.root.width, function(slot)
        return set(get(goals, slot), step.none)
      end),
      ir.run(aim(step), goals, TARGET),
      step.m.picks and scores.forget(step),
      way.is_replaying ~= expr.FALSE and ir.declare(REPLAYED, step.none),
      ir.declare(STATE, DOMAIN),
      ir.loop(expr.TRUE, {
        ir.declare(CHILD, step.none),
        when(eq(states.inside(step, STATE), 0), {
          step.uses.parallel and set(CHILD, states.next_region(step, STATE, DOMAIN)),
          when(step.uses.parallel and eq(CHILD, step.none) or expr.TRUE, ir.answer()),
        }),
        ir.declare(HAS_TRIED, false),
        ir.loop(eq(CHILD, step.none), { find_goal(step, goals), decide(way) }),
        set(STATE, CHILD),
        enter_state(step),
      }),
    },
  }
end)

local direct = helper("enter", function(step)
  return {
    comment = "Enters the states below `domain`, down to the leaf `target`.",
    params = { DOMAIN, TARGET },
    body = step.uses.nested and {
      ir.declare(STATE, DOMAIN),
      ir.loop(ne(STATE, TARGET), { set(STATE, states.child_toward(step, STATE, TARGET)), enter_state(step) }),
    } or { ir.declare(STATE, TARGET), enter_state(step) },
  }
end)

---@param step Step
---@param domain Expr
---@param target Expr
---@param how Expr
---@return Stmt
function descend.by_table(step, domain, target, how)
  return step.uses.choices and ir.run(choosing(step), domain, target, how) or ir.run(direct(step), domain, target)
end

return descend
