-- Evaluates expressions of the model against anything that can answer for a machine's state.

local domain = require("base.domain")
local places = require("interp.places")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

---@class World
---@field values table<any, any> of variables, of the current event's parameters, and of bindings
---@field params table<Tunable, any> shared with the machines around it and inside it
---@field locals? table<Local, any> of the action or function that is running, or else of the block
---@field active table<State, any>
---@field statuses table<Status, any>
---@field call fun(self: any, callee: Function, args: Value[]): any
---@field fault fun(self: any, reason: string, culprit: Expr?, held: any) does not return
---@field members table<Member, World[]>
---@field result integer
---@field draw fun(self: any): integer
---@field seen? Seen|false is filled in, if present

---The value that each part of an expression had. Parts that were not evaluated are absent.
---@alias Seen table<Expr, any>

local eval = {}

local evaluate

---Finds an element, a member or a variable. Its indices and pointers are evaluated now, and nothing else is read.
---@param world World
---@param node Expr
---@return Place
local function locate(world, node)
  if node.tag == "var" or node.tag == "local" then
    return { holder = node.var and world.values or world.locals, keys = { node.var or node.variable } }
  elseif node.tag ~= "member" and node.tag ~= "element" then
    return { holder = { evaluate(world, node) }, keys = { 1 } }
  end
  local outer = node.operands[1]
  local struct = outer.type.target or outer.type
  local place = outer.type.target and { holder = evaluate(world, outer), keys = { "value" } } or locate(world, outer)
  table.insert(place.keys, node.field and struct.places[node.field.name] or evaluate(world, node.operands[2]) + 1)
  return place
end

---@param world World
---@param node Expr
---@return any
local function read_part(world, node)
  return places.read(locate(world, node))
end

---@param world World
---@param node Expr
---@return any[]
local function operands_of(world, node)
  local held = {}
  for index, operand in ipairs(node.operands) do
    held[index] = evaluate(world, operand)
  end
  return held
end

---The instances of the last member on a path, and the place of the one that is meant.
---@param world World
---@param node Expr
---@return World[]
---@return integer
local function instances_of(world, node)
  local indices, given, all, place = operands_of(world, node), 0, { world }, 1
  for _, member in ipairs(node.path) do
    given = given + (member.is_array and 1 or 0)
    all, place = all[place].members[member], (member.is_array and indices[given] or 0) + 1
  end
  return all, place
end

---@type table<string, fun(world: World, node: Expr): any>
local EVALUATE = union.cases("expression", {
  const = function(_, node)
    return node.value
  end,
  var = function(world, node)
    return world.values[node.var]
  end,
  tuned = function(world, node)
    local held = world.params[node.tunable]
    -- A script may ask for one that its machine does not read.
    return select(held == nil and 1 or 2, node.tunable.initial.value, held)
  end,
  ["local"] = function(world, node)
    return world.locals[node.variable]
  end,
  owned_var = function(world, node)
    local all, place = instances_of(world, node)
    return all[place].values[node.inner]
  end,
  owned_in = function(world, node)
    local all, place = instances_of(world, node)
    return all[place].active[node.inner] ~= nil
  end,
  owned_count = function(world, node)
    local count = 0
    for _, each in ipairs((instances_of(world, node))) do
      count = count + (each.result == types.results.running and next(each.active) and 1 or 0)
    end
    return count
  end,
  member = read_part,
  element = read_part,
  record = function(world, node)
    local blank = value.blank(node.type) --[[@as any[] ]]
    local parts = table.move(blank, 1, #blank, 1, {})
    for index, held in ipairs(operands_of(world, node)) do
      parts[node.fields and node.type.places[node.fields[index].name] or index] = held
    end
    return parts
  end,
  checked = function(world, node)
    local held = evaluate(world, node.operands[1])
    -- A script can make up an address, at which there is nothing to look at.
    local passes = node.op == "null" and type(held) == "table" and held.type == node.against.target
      or node.allowed and value.fits(held, node.type, types.i64) and domain.contains(node.allowed, held, types.i64)
    if not passes then
      world:fault(node.op, node, held)
    end
    return held
  end,
  built_in = function(world, node)
    return value.built_in(node.op, node.type, table.unpack(operands_of(world, node)))
  end,
  draw = function(world)
    return world:draw()
  end,
  subroutine = function(world, node)
    local called, args, locals, seen = node.subroutine, operands_of(world, node), world.locals, world.seen
    world.locals, world.seen = {}, false
    for index, held in ipairs(args) do
      world.locals[called.params[index] or called.implied[index - #called.params]] = held
    end
    local _, answer = eval.execute(world, called.body)
    world.locals, world.seen = locals, seen
    return answer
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
    return world:call(node.callee, operands_of(world, node))
  end,
})

---@param world World
---@param node Expr
---@return any
function evaluate(world, node)
  local answer = EVALUATE[node.tag](world, node)
  if node.type.is_data then
    places.hand_out(answer)
  end
  if world.seen then
    world.seen[node] = answer
  end
  return answer
end

local FAULT = {}

---Evaluates something that calls no C, and leaves no trace in the machine.
---@param world World
---@param node Expr
---@param seen? Seen
---@return any value
---@return { reason: string, culprit: Expr, held: any }? fault in place of a value
function eval.look(world, node, seen)
  local fault
  local onlooker = { seen = seen or false, values = setmetatable({}, { __index = world.values }) }
  function onlooker.fault(_, reason, culprit, held)
    fault = { reason = reason, culprit = culprit, held = held }
    error(FAULT)
  end
  local ok, answer = pcall(evaluate, setmetatable(onlooker, { __index = world }), node)
  if not ok and answer ~= FAULT then
    error(answer, 0)
  end
  return ok and answer, fault
end

eval.value, eval.locate = evaluate, locate

---Runs a block: `interp.execute` puts itself here, since each of the two needs the other.
---@type fun(world: any, block: Stmt[]): boolean?, any
eval.execute = nil

return eval
