-- Evaluates expressions of the model against anything that can answer for a machine's state.

local union = require("base.union")
local value = require("base.value")

---@class World
---@field values table<any, any> of variables, of the current event's parameters, and of bindings
---@field active table<State, any>
---@field statuses table<Status, any>
---@field call fun(self: any, callee: Function, args: Value[]): any
---@field fault fun(self: any, reason: string, culprit: Expr?) does not return
---@field seen? Seen is filled in, if present

---The value that each part of an expression had. Parts that were not evaluated are absent.
---@alias Seen table<Expr, any>

local evaluate

---@type table<string, fun(world: World, node: Expr): any>
local EVALUATE = union.cases("expression", {
  const = function(_, node)
    return node.value
  end,
  var = function(world, node)
    return world.values[node.var]
  end,
  param = function(world, node)
    return world.values[node.param]
  end,
  bound = function(world, node)
    return world.values[node.binding]
  end,
  let = function(world, node)
    world.values[node.binding] = evaluate(world, node.operands[1])
    local answer = evaluate(world, node.operands[2])
    world.values[node.binding] = nil
    return answer
  end,
  active = function(world, node)
    return world.active[node.state] ~= nil
  end,
  status = function(world, node)
    return world.statuses[node.status] ~= nil
  end,
  elapsed = function(world, node)
    return (world --[[@as Instance]]).activations[node.state].elapsed
  end,
  dt = function(world)
    return (world --[[@as Instance]]).dt
  end,
  unary = function(world, node)
    return value.unary(node.op --[[@as any]], evaluate(world, node.operands[1]), node.type)
  end,
  binary = function(world, node)
    local left = evaluate(world, node.operands[1])
    local right = evaluate(world, node.operands[2])
    if right == 0 and value.divides(node.op, node.type) then
      world:fault("division", node)
    end
    return value.binary(node.op, left, right, node.operands[1].type)
  end,
  logical = function(world, node)
    local deciding = node.op == "or"
    for _, operand in ipairs(node.operands) do
      if evaluate(world, operand) == deciding then
        return deciding
      end
    end
    return not deciding
  end,
  choice = function(world, node)
    return evaluate(world, node.operands[evaluate(world, node.operands[1]) and 2 or 3])
  end,
  cast = function(world, node)
    return value.convert(evaluate(world, node.operands[1]), node.operands[1].type, node.type)
  end,
  duration = function(world, node)
    return value.duration(evaluate(world, node.operands[1]), node.operands[1].type)
  end,
  call = function(world, node)
    local args = {}
    for index, operand in ipairs(node.operands) do
      args[index] = evaluate(world, operand)
    end
    return world:call(node.callee, args)
  end,
})

---@param world World
---@param node Expr
---@return any
function evaluate(world, node)
  local answer = EVALUATE[node.tag](world, node)
  if world.seen then
    world.seen[node] = answer
  end
  return answer
end

return evaluate
