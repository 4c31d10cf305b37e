-- Doing something for each active state that has a procedure for it, in document order.

local context = require("step.context")
local ir = require("ir")
local known = require("step.known")
local list = require("base.list")
local plans = require("ir.plan")

---@class Phase
---@field role string of the states' procedures
---@field visit? fun(node: Node): any by default it runs the procedure
---@field carried? Expr a local that the visits read or, in a query, work out
---@field is_query? boolean

local phases = {}

-- Beyond this many levels the rest is a procedure of its own, since C compilers limit how deep blocks nest.
local MOST_LEVELS = 8

---@param step Step
---@param role string
---@return Node[] the states that have a procedure for it
function phases.owners(step, role)
  return step:once("owners", role, function()
    return list.filter(plans.nodes(step.plan), function(node)
      return node.procs[role]
    end)
  end)
end

---@param step Step
---@param role string
---@return Outline
function phases.outline(step, role)
  return step:once("outline", role, function()
    return known.outline(step, phases.owners(step, role))
  end)
end

---Whether `each` writes all visits in line, so that one of them can answer for the caller.
---@param step Step
---@param role string
---@return boolean
function phases.is_shallow(step, role)
  return not list.find(phases.owners(step, role), function(node)
    return node.depth + 1 >= MOST_LEVELS
  end)
end

---@param step Step
---@param phase Phase
---@param given? Known
---@return Stmt[]
function phases.each(step, phase, given)
  local role, carried = phase.role, phase.carried --[[@as Expr]]
  local outline = phases.outline(step, role)
  if not next(outline.has) then
    return {}
  end
  given = given or { node = step.plan.root, is_midway = phase.is_query }
  local function from(node, level)
    local own = outline.has[node] and (phase.visit and phase.visit(node) or step:run(node, role))
    local body = ir.block(
      own,
      outline:each_inside(node, given, function(inner)
        return from(inner, level + 1)
      end)
    )
    if level % MOST_LEVELS > 0 or not body[1] then
      return body
    end
    local proc = step:procedure({
      name = role .. "_from_" .. node.name,
      params = { carried },
      type = phase.is_query and carried.type or nil,
      is_query = phase.is_query,
      is_shareable = true,
      rank = context.RANKS.blocks + node.last + 0.5,
      body = { body, phase.is_query and ir.answer(carried) },
    })
    return phase.is_query and ir.set(carried, ir.call(proc, carried)) or ir.run(proc, carried)
  end
  return ir.block(from(step.plan.root, 1))
end

return phases
