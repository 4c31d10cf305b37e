-- Taking a rule that is known at build time: its exits, its action and its entries.

local descend = require("step.descend")
local enter = require("step.enter")
local expr = require("base.expr")
local ir = require("ir")
local known = require("step.known")
local leave = require("step.leave")
local list = require("base.list")
local stack = require("step.stack")
local tree = require("base.tree")

---A rule, with the state inside which it moves.
---@class Option
---@field rule Rule
---@field domain? Node
---@field test Expr whether that is the state, given that no earlier option's is
---@field given Known

local move = {}

local NONE = {}

---Whether a rule changes the active states.
---@param rule Rule
---@return boolean
function move.moves(rule)
  return rule.domain ~= nil or rule.kind == "return"
end

---How many states an `any` rule's move may happen in, at most.
---@param rule Rule
---@return integer
function move.count_options(rule)
  local domain = rule.is_any and rule.domain
  return domain and domain.depth - tree.common_ancestor(domain, rule.owner).depth + 1 or 1
end

---@param step Step
---@param rule Rule
---@param given Known in which its owner is active
---@return Option[]
function move.options(step, rule, given)
  local options, domain = {}, rule.domain
  while rule.is_any and domain and domain.parent do
    local test = domain.kind == "parallel" and expr.FALSE or known.is_active(step, domain, given)
    if expr.is(test, true) then
      break
    elseif not expr.is(test, false) then
      options[#options + 1] = { rule = rule, domain = domain, test = test, given = given }
    end
    domain = domain.parent
  end
  return list.extend(options, { { rule = rule, domain = domain, test = expr.TRUE, given = given } })
end

---@param step Step
---@param option Option
---@return any
function move.depart(step, option)
  local rule, domain = option.rule, option.domain
  if domain and rule.kind == "push" then
    return ir.run(stack.suspend(step), step:state(domain), step:state(tree.child_toward(domain, rule.targets[1])))
  end
  return rule.kind == "return" and ir.run(stack.unwind(step)) or domain and leave.inside(step, domain, option.given)
end

---@param step Step
---@return Outline
function move.always_outline(step)
  return step:once("outline", "always", function()
    local plan = step.plan
    return known.outline(
      step,
      list.map(plan.rules, function(rule)
        return rule.triggers[1] == plan.always and rule.owner or nil
      end)
    )
  end)
end

---Tries the `always` rules, if any may be active.
---@param step Step
---@param node Node that is active
---@param trigger? Trigger that has fired
---@return Stmt|false
function move.poll_always(step, node, trigger)
  -- Bytecode leaves that to whoever has entered it.
  local is_left = trigger == step.plan.always or trigger and step.has_bytecode
  local is_due = step.uses.always and not is_left and move.always_outline(step):meets({ node = node })
  return is_due and ir.run(step:follow_always_rows())
end

---Has the deferred events offered again.
---@param step Step
---@return Stmt?
function move.note(step)
  return step.m.moved and ir.set(step.m.moved, true)
end

---@param step Step
---@param option Option
---@return Stmt[]
---@return Node arrival the innermost state that is sure to be active afterwards, as far as is known
function move.arrive(step, option)
  local rule, entries, arrival = option.rule, nil, option.given.node
  if rule.kind == "return" then
    entries, arrival = ir.run(stack.wake(step)), step.plan.root
  elseif option.domain then
    entries, arrival = enter.inside(step, option.domain, rule.targets, rule.how)
  end
  local carrying = rule.carry and { move.part(step, rule, "carry"), entries, ir.set(step.m.carried, 0) }
  return ir.block(carrying or entries, entries and move.note(step)), arrival
end

---@param step Step
---@param rule Rule
---@param part "notice"|"action"|"carry"
---@return Stmt[]
function move.part(step, rule, part)
  return rule[part] and rule[part][1] and step:once(part, rule, function()
    return step:expand(rule[part])
  end) or NONE
end

---Enters a state from wherever the machine is, as a request does.
---@param step Step
---@param domain Expr
---@param target Expr
---@param how Expr
---@return Stmt[]
function move.by_table(step, domain, target, how)
  return ir.block(
    leave.by_table(step, domain),
    descend.by_table(step, domain, target, how),
    move.note(step),
    move.poll_always(step, step.plan.root)
  )
end

return move
