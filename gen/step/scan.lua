-- Finding the rule that wins, among rules that are known at build time. Where only one can win, it is taken on the
-- spot; step.regions has the case of several.

local context = require("step.context")
local expr = require("base.expr")
local ir = require("ir")
local known = require("step.known")
local list = require("base.list")
local move = require("step.move")
local queues = require("step.queues")
local statuses = require("step.statuses")
local tree = require("base.tree")

---The rules for one trigger.
---@class Rules
---@field trigger Trigger
---@field all Rule[] in the order of the spec
---@field any table<Node, Rule[]>
---@field own table<Node, Rule[]>
---@field outline Outline of their owners
---@field continues? boolean one of them does

---One handler in the making.
---@class Scan
---@field step Step
---@field rules Rules
---@field given Known
---@field live Rule[] those that can fire
---@field takes_turns? boolean bytecode takes the winners of several regions
---@field ending fun(outcome: Expr, option?: Option): any leaves the handler; given the option, if only one was taken
local Scan = {}
Scan.__index = Scan

local scan = {}

local NONE = {}

---@param node Expr
---@return boolean
local function is_state_test(node)
  return node.tag == "active"
end

---@param step Step
---@param trigger Trigger
---@param all Rule[]
---@return Rules
function scan.rules(step, trigger, all)
  local rules, owners = { trigger = trigger, all = all, any = {}, own = {} }, {}
  for index, rule in ipairs(all) do
    local by_owner = rule.is_any and rules.any or rules.own
    by_owner[rule.owner], owners[index] = list.extend(by_owner[rule.owner] or {}, { rule }), rule.owner
    rules.continues = rules.continues or rule.continues
  end
  rules.outline = known.outline(step, owners)
  return rules
end

---@param step Step
---@param rules Rules
---@param given Known
---@param ending fun(outcome: Expr, option?: Option): any
---@return Scan
function scan.new(step, rules, given, ending)
  return setmetatable({ step = step, rules = rules, given = given, ending = ending, live = {} }, Scan)
end

---What is known where a state's rules are tried.
---@param node Node
---@return Known
function Scan:given_in(node)
  return tree.contains(node, self.given.node) and self.given or { node = node }
end

---Whether a leaf inside a state takes part in the scan. The closing scan of a tick passes over those that have moved.
---@param node Node
---@return Expr
function Scan:takes_part(node)
  if not (self.step.m.touched and self.rules.trigger.kind == "tick") then
    return expr.TRUE
  end
  local step, slots = self.step, {}
  for slot = node.slot, node.slot + node.width - 1 do
    local is_used = slot > node.slot and ir.ne(step:active(slot), step.none)
    slots[#slots + 1] = ir.all(is_used, ir.no(ir.get(step.m.touched, slot)))
  end
  return ir.any(slots)
end

---@param rule Rule
---@return Expr guard as it is lowered, without what is known
function Scan:folded(rule)
  if not expr.find(rule.guard, is_state_test) then
    return rule.guard
  end
  local guard, given = known.fold(self.step, rule.guard, self.given), self:given_in(rule.owner)
  return given == self.given and guard or known.fold(self.step, guard, given)
end

---@param rule Rule
---@param from? Node whose leaves try it, if not its owner's
---@return Expr
function Scan:guard(rule, from)
  local guard = self:folded(rule)
  if expr.is(guard, false) then
    return guard
  end
  self.live[#self.live + 1] = rule
  local takes_part, expanded = self:takes_part(from or rule.owner), self.step:expand_expr(guard)
  return takes_part == expr.TRUE and expanded or ir.all(takes_part, expanded)
end

---What the trigger applies, as a rule matches.
---@param continues? boolean that rule does
---@return Stmt[]
function Scan:accept(continues)
  local applying = statuses.applied_by(self.step, self.rules.trigger)
  return self.rules.continues and statuses.at_first_match(self.step, applying, continues) or applying
end

---A rule that continues runs at once, and the scan goes on. In a tick, so does every rule without a target.
---@param rule Rule
---@return Stmt[]? block nil for any other rule
function Scan:on_the_way(rule)
  if rule.continues or rule.kind == "stay" and self.rules.trigger.kind == "tick" then
    return ir.block(
      rule.continues and self:accept(true),
      move.part(self.step, rule, "notice"),
      move.part(self.step, rule, "action")
    )
  end
end

---@return Stmt
function Scan:defer()
  return ir.answer(ir.call(queues.defer(self.step), self.step:trigger(self.rules.trigger)))
end

---@param rules? Rule[]
---@return boolean
function Scan:has_live(rules)
  return list.find(rules or NONE, function(rule)
    return not expr.is(self:folded(rule), false)
  end) ~= nil
end

---The next states inside an active one that have rules, or states with rules inside them.
---@param node Node
---@return Node[]
function Scan:inner(node)
  return list.filter(self.rules.outline:next_inside(node, self.given), function(inner)
    return self:has_live(self.rules.any[inner]) or self:has_live(self.rules.own[inner]) or self:inner(inner)[1]
  end)
end

---Whether at most one rule inside a state, or around it, can win.
---@param node Node
---@param has_outer? boolean a state around it has rules
---@return boolean
function Scan:has_one_winner(node, has_outer)
  if not self.step.uses.parallel then
    return true
  end
  local inner = self:inner(node)
  has_outer = has_outer or self:has_live(self.rules.own[node])
  return not (node.kind == "parallel" and inner[has_outer and 1 or 2])
    and not list.find(inner, function(each)
      return not self:has_one_winner(each, has_outer)
    end)
end

---Whether each region can choose by itself: no rule leaves its region, and none waits for the regions to have none.
---@return boolean
function Scan:has_free_regions()
  local rules, outline = self.rules, self.rules.outline
  local function is_bound(rule)
    local owner, domain = rule.owner, rule.is_any and rule.domain and tree.common_ancestor(rule.domain, rule.owner)
    domain = domain or rule.domain or owner
    return owner.fork
      and (
        rule.kind == "defer"
        or rule.kind == "return"
        or not tree.contains(tree.child_toward(owner.fork, owner), domain)
      )
  end
  local function has_outer_rules(node)
    local above = node.kind == "parallel" and outline.inside[node] and node
    while above and not rules.own[above] do
      above = outline.above[above]
    end
    return above
  end
  return not (self.step.uses.trace or rules.trigger.applies[1] or list.find(rules.all, is_bound))
    and not list.find(list.join({ self.step.plan.root }, outline.nodes), has_outer_rules)
end

---@param rule Rule
---@return any
function Scan:take(rule)
  local step, trigger = self.step, self.rules.trigger
  local taken = rule.kind == "defer" and self:defer() or self:on_the_way(rule)
  for _, option in ipairs(taken and NONE or list.reversed(move.options(step, rule, self:given_in(rule.owner)))) do
    local entries, arrival = move.arrive(step, option)
    local following = move.poll_always(step, arrival, trigger)
    local exits = {
      ir.won(rule),
      trigger.applies[1] and self:accept(),
      move.part(step, rule, "notice"),
      move.depart(step, option),
    }
    local action = move.part(step, rule, "action")
    local steps = self.takes_turns and rule.owner.fork and { ir.choose(exits, action, entries), ir.answer() }
      or { exits, action, entries, following, self.ending(ir.outcomes.handled, not following and option or nil) }
    taken = taken and ir.when(option.test, steps, taken) or steps
  end
  return taken
end

---@param rules? Rule[]
---@param block Stmt[] is added to
function Scan:try(rules, block)
  for _, rule in ipairs(rules or NONE) do
    local guard = ir.ends(block) and expr.FALSE or self:guard(rule)
    local tried = expr.is(guard, false) and NONE or ir.when(guard, self:take(rule))
    if tried[1] and guard.tag ~= "const" and rule.row then
      tried[1].span = rule.row.span
    end
    list.extend(block, tried)
  end
end

---Tries the machine's `any` rules. Every class of states does, so several are written once, for all to call.
---@param block Stmt[] is added to
function Scan:try_everywhere(block)
  local step, root, tried = self.step, self.step.plan.root, {}
  local rules = self.rules.any[root]
  -- A call would need tests for faults, and for the gate, of its own.
  if not (rules and rules[2]) or self.given.node == root or step.uses.faults or step.uses.gate then
    return self:try(rules, block)
  end
  local own = list.with(self, { live = {} })
  Scan.try(setmetatable(own, Scan), rules, tried)
  if not tried[2] or ir.ends(tried) then
    return self:try(rules, block)
  end
  local proc = step:procedure({
    name = "any_" .. self.rules.trigger.name,
    comments = list.map(own.live, function(rule)
      return rule.text
    end),
    type = ir.OUTCOME,
    rank = context.RANKS.handlers - 1,
    is_inline = true,
    is_shareable = true,
    body = { tried, ir.answer(ir.outcomes.ignored) },
  })
  list.extend(block, ir.when(ir.ne(ir.call(proc), ir.outcomes.ignored), ir.answer(ir.outcomes.handled)))
end

---Tries the rules of an active state and of those inside it, and takes the one that wins.
---@param node Node
---@return Stmt[]
function Scan:first_match(node)
  local block = {}
  if node.parent then
    self:try(self.rules.any[node], block)
  else
    self:try_everywhere(block)
  end
  list.extend(block, not ir.ends(block) and self.rules.outline:each_inside(node, self.given, function(inner)
    local body, name = self:first_match(inner), inner.name .. "_on_" .. self.rules.trigger.name
    local is_region = self.takes_turns and node.kind == "parallel"
    return is_region and ir.run(self.step:procedure({ name = name, is_handler = true, body = body })) or body
  end) or nil)
  self:try(self.rules.own[node], block)
  return block
end

return scan
