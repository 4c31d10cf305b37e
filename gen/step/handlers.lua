-- The handlers of one trigger. The leaves of the first slot fall into classes that do the same with it, and each class
-- gets a handler in which its states are known. How fine the classes are is decided for each trigger by itself.

local context = require("step.context")
local ir = require("ir")
local known = require("step.known")
local leave = require("step.leave")
local list = require("base.list")
local move = require("step.move")
local regions = require("step.regions")
local scan = require("step.scan")
local walk = require("ir.walk")

---Consecutive leaves of the first slot, by their places among those, that have one handler.
---@alias Run { first: integer, last: integer, handler: Procedure, is_whole: boolean?, trigger: Trigger? }

---What a trigger's handlers do besides trying its rules.
---@class Framing
---@field nodes? Node[] the states that this depends on
---@field is_whole? boolean one handler serves all states
---@field opening? fun(given: Known): any
---@field ending? fun(given: Known, outcome: Expr, option?: Option): any

local handlers = {}

local NONE = {}
local DEEPEST, MOST_OPTIONS = 24, 4

-- A handler repeats the rules of the states around its class, and a class for each exit repeats those that leave it.
local REPEATS_FOR_FREE, REPEATS_PER_RULE, NODES_PER_RULE = 96, 4, 24
local MOST_EXITS, MOST_EXITS_THAT_CALL = 64, 2

---Whether straight code for a trigger stays in proportion to its rules.
---@param rules Rules
---@return boolean
function handlers.suit(rules)
  return rules.outline.depth <= DEEPEST
    and regions.suits(rules)
    and not list.find(rules.all, function(rule)
      return move.count_options(rule) > MOST_OPTIONS
    end)
end

---@param step Step
---@return Node[] leaves of the first slot
---@return integer[] places for each state's index, that of the first of them which does not come before it
function handlers.keys(step)
  local found = step:once("table", "keys", function()
    local keys, places = {}, { [0] = 1 }
    for index, node in ipairs(step.plan.states) do
      places[index] = #keys + 1
      keys[#keys + 1] = node.slot == 0 and not node.children[1] and node or nil
    end
    places[#places + 1] = #keys + 1
    return { keys, places }
  end)
  return found[1], found[2]
end

---The states with exits that a trigger's rules may leave, if it pays to know at build time which are active.
---@param step Step
---@param rules Rules
---@return Node[]?
local function exits_inside(step, rules)
  local found, calling, covered = {}, 0, -1
  for _, rule in ipairs(rules.all) do
    if rule.domain and rule.owner.index > covered then
      covered = rule.owner.last
      if not leave.outline(step):gather(rule.owner, found, MOST_EXITS) then
        return nil
      end
    end
  end
  for _, node in ipairs(found) do
    calling = calling + (node.procs.exit and walk.calls_out(node.procs.exit.body) and 1 or 0)
  end
  return calling <= MOST_EXITS_THAT_CALL and found or nil
end

---What a state's rules count for. Those that inner classes repeat count for more if they are long.
---@param rules Rules
---@param node Node
---@return integer
local function weigh(rules, node)
  local any, own, size = rules.any[node] or NONE, rules.own[node] or NONE, 0
  for _, rule in ipairs(node.children[1] and list.join(any, own) or NONE) do
    walk.each(list.join({ ir.evaluate(rule.guard) }, rule.action), nil, function()
      size = size + 1
    end)
  end
  return math.max(#any + #own, size // NODES_PER_RULE)
end

---@param rules Rules
---@param frame Framing
---@param outline Outline
---@return boolean
local function is_affordable(rules, frame, outline)
  local is_framed, on_path, once, repeated = list.places(frame.nodes or NONE), {}, 0, 0
  for _, node in ipairs(list.join({ outline.step.plan.root }, outline.nodes)) do
    local weight = weigh(rules, node) + (is_framed[node] and 1 or 0)
    on_path[node], once = (on_path[outline.above[node]] or 0) + weight, once + weight
    repeated = repeated + (node.parent and node.slot == 0 and on_path[node] or 0)
  end
  return repeated <= REPEATS_FOR_FREE + REPEATS_PER_RULE * once
end

---@param step Step
---@param rules Rules
---@param frame Framing
---@return Outline classes
---@return table traits of what each knows
local function classify(step, rules, frame)
  local nodes, exits = list.join(rules.outline.nodes, frame.nodes), exits_inside(step, rules)
  for _, with_exits in ipairs(frame.is_whole and NONE or exits and { true, false } or { false }) do
    local more = frame.nodes or with_exits and exits and exits[1]
    local outline = more and known.outline(step, list.join(nodes, with_exits and exits)) or rules.outline
    if is_affordable(rules, frame, outline) then
      return outline, { is_innermost = true, has_no_exits = with_exits }
    end
  end
  return known.outline(step, NONE), NONE
end

---@param step Step
---@param rules Rules
---@param frame Framing
---@param given Known
---@return Procedure|false
local function handler(step, rules, frame, given)
  local trigger, node, root = rules.trigger, given.node, step.plan.root
  local self = scan.new(step, rules, given, function(outcome, option)
    return frame.ending and frame.ending(given, outcome, option) or ir.answer(outcome)
  end)
  local has_one_winner = self:has_one_winner(root)
  self.takes_turns = not has_one_winner and step.has_bytecode and self:has_free_regions()
  local body = ir.sequence({
    frame.opening and ir.block(frame.opening(given)) or NONE,
    (has_one_winner or self.takes_turns) and self:first_match(root) or regions.scan(self),
    function()
      local following = rules.continues and move.poll_always(step, node, trigger)
      return { following and ir.when(step.m.continued, following), self.ending(ir.outcomes.ignored) }
    end,
  })
  if not body[2] and body[1].value == ir.outcomes.ignored then
    return false
  end
  local is_listed, event = {}, (trigger.index and "on_" or "") .. trigger.name
  return step:procedure({
    name = (node.parent and node.name .. "_" or trigger.index and "" or "on_") .. event,
    comments = list.map(self.live, function(rule)
      is_listed[rule] = (is_listed[rule] or 0) + 1
      return is_listed[rule] == 1 and rule.text or nil
    end),
    type = ir.OUTCOME,
    rank = context.RANKS.handlers + node.index,
    is_handler = true,
    has_choices = not has_one_winner,
    is_shareable = true,
    -- The machine is busy already when it tries these.
    is_step = trigger.kind ~= "always",
    body = body,
  })
end

---@param step Step
---@param rules Rules
---@param frame Framing
---@return Run[] ascending
function handlers.of(step, rules, frame)
  local outline, traits = classify(step, rules, frame)
  local runs, _, places = {}, handlers.keys(step)
  local function cover(node)
    local from, proc, inside = node.index, nil, outline.inside[node] or NONE
    -- Classes inside a parallel state would each repeat what its other regions do.
    local is_shared = node.kind == "parallel" and (rules.outline:is_beside(node) or frame.nodes and frame.nodes[1])
    local function until_index(index)
      if places[from] < places[index] then
        proc = proc == nil and handler(step, rules, frame, list.with(is_shared and NONE or traits, { node = node }))
          or proc
          or false
        runs[#runs + 1] = proc and { first = places[from], last = places[index] - 1, handler = proc } or nil
      end
    end
    for _, inner in ipairs(is_shared and NONE or inside) do
      if inner.slot == 0 then
        until_index(inner.index)
        cover(inner)
        from = inner.last + 1
      end
    end
    until_index(node.last + 1)
  end
  cover(step.plan.root)
  if runs[1] and not outline.nodes[1] then
    runs[1].is_whole, runs[1].trigger = true, rules.trigger
  end
  return runs
end

return handlers
