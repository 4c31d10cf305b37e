-- Leaving the active states inside a domain, in reverse document order.

local context = require("step.context")
local ir = require("ir")
local known = require("step.known")
local list = require("base.list")
local numbered = require("step.numbered")
local states = require("step.states")
local tree = require("base.tree")

local leave = {}

-- A move inside a larger state than this reads its way from the tables, or its code would outgrow the spec.
local MOST_LEVELS, MOST_SLOTS = 24, 32

---Whether moves inside a state are straight code.
---@param step Step
---@param domain Node
---@return boolean
function leave.is_straight(step, domain)
  return not step.has_only_rows and domain.height <= MOST_LEVELS and domain.width <= MOST_SLOTS
end

---The states that have something to do when they are left.
---@param step Step
---@return Outline
function leave.outline(step)
  return step:once("outline", "exit", function()
    return known.outline(
      step,
      list.filter(step.plan.states, function(node)
        return node.procs.exit or node.parent.kind == "parallel"
      end)
    )
  end)
end

local inside

---Leaves a state and those inside it. The slot that it shares with its parent is for whatever comes next to write.
---@param step Step
---@param node Node
---@param given Known
---@return Stmt[]
local function whole(step, node, given)
  local exit = step:run(node, "exit")
  return ir.block(
    inside(step, node, given),
    exit[1] and node.children[1] and ir.place(node),
    exit,
    node.slot ~= node.parent.slot and ir.vacate(node.slot)
  )
end

---@param step Step
---@param node Node
---@return Stmt[]
local function unknown_inside(step, node)
  return step:once("leave", node, function()
    local given, outline = { node = node }, leave.outline(step)
    local body = node.kind == "parallel"
        and ir.block(list.map(list.reversed(node.children), function(region)
          return whole(step, region, { node = region })
        end))
      or ir.search(
        step:active(node.slot),
        list.map(outline:next_inside(outline:around(node), given), function(inner)
          return {
            first = step:state(inner),
            test = known.test(step, inner),
            body = whole(step, inner, { node = inner }),
          }
        end),
        false,
        step.longest_chain
      )
    local rank = context.RANKS.blocks + node.last + 0.5
    return not body[1] and body
      or {
        ir.run(step:procedure({ name = "leave_inside_" .. node.name, rank = rank, is_shareable = true, body = body })),
      }
  end)
end

---@param step Step
---@param node Node that is active
---@param given Known
---@return Stmt[]
function inside(step, node, given)
  local is_above = node ~= given.node and tree.contains(node, given.node)
  if not node.children[1] or node == given.node and given.has_no_exits and node.kind ~= "parallel" then
    return {}
  elseif not is_above or node.kind == "parallel" then
    return unknown_inside(step, node)
  end
  return whole(step, tree.child_toward(node, given.node), given)
end

local walk = context.helper("leave", function(step)
  local domain, slot = ir.variable("domain"), step.uses.parallel and ir.variable("slot") or ir.value(0)
  local innermost = step:active(slot)
  local exit = numbered.run(step, "exit", innermost)
  local is_inside = ir.all(ir.ne(innermost, domain), step.uses.parallel and ir.ne(innermost, step.none))
  local climb = ir.loop(is_inside, { exit, ir.set(innermost, states.vacated(step, innermost)) })
  return {
    comment = "Leaves the active states inside `domain`, in reverse document order.",
    params = { domain },
    body = step.uses.parallel and ir.loop(
      ir.gt(slot, states.slot(step, domain)),
      { ir.change(slot, "-"), climb },
      ir.declare(slot, states.slot_end(step, domain))
    ) or exit and climb or ir.set(innermost, domain),
  }
end)

---@param step Step
---@param domain Expr
---@return Stmt
function leave.by_table(step, domain)
  return ir.run(walk(step), domain)
end

---@param step Step
---@param domain Node
---@param given Known
---@return Stmt[]
function leave.inside(step, domain, given)
  if not leave.is_straight(step, domain) then
    return { leave.by_table(step, step:state(domain)) }
  end
  return ir.block(inside(step, domain, given), ir.place(domain))
end

return leave
