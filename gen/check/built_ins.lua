-- Types the calls that the language itself offers. Whatever a spec declares under such a name hides it.

local conversions = require("check.conversions")
local expr = require("base.expr")
local list = require("base.list")
local owned = require("check.owned")
local range = require("base.range")
local types = require("base.types")
local value = require("base.value")

local new = expr.new

---@type table<string, { params: string[], check: fun(scope: Scope, node: Ast): Expr }>
local built_ins = {}

---@param name string
---@param type Type
---@param operands Expr[]
---@return Expr
local function made(name, type, operands)
  local values, node = {}, new.built_in(type, operands, name)
  for index, operand in ipairs(operands) do
    if operand.tag ~= "const" then
      if type.kind == "int" then
        node.low, node.high = range.of_built_in(name, list.map(operands, range.bounds), type)
      end
      return node
    end
    values[index] = operand.value
  end
  return new.const(type, value.built_in(name, type, table.unpack(values)))
end

---The arguments, all brought to one type as an operator's are.
---@param scope Scope
---@param node Ast
---@return Expr[]? operands nil once an error is reported
local function numbers(scope, node)
  local operands, type = {}, nil
  for index, arg in ipairs(node.args) do
    local operand = scope:check(arg)
    if not types.is_number(operand.type) then
      if operand.type ~= types.error then
        scope:error("bad-operands", arg.span, "'%s' does not apply to %s", node.name.text, operand.type.name)
      end
      return nil
    end
    operands[index] = operand
  end
  local function is_literal(operand)
    return operand.type.literal
  end
  local typed = list.filter(operands, function(operand)
    return not is_literal(operand)
  end)
  for _, operand in ipairs(list.join(typed, list.filter(operands, is_literal))) do
    local before = type or operand.type
    type = conversions.meeting_type(type and new.const(type, 0) or operand, operand)
    if not type then
      scope
        :error(
          "bad-operands",
          node.span,
          "'%s' does not apply to %s and %s",
          node.name.text,
          before.name,
          operand.type.name
        )
        :help("no type holds both without loss; convert one with a cast")
      return nil
    end
  end
  return list.map(operands, function(operand)
    return expr.cast(operand, type --[[@as Type]])
  end)
end

---@param scope Scope
---@param node Ast
---@param low Expr
---@param high Expr
---@return boolean
local function is_in_order(scope, node, low, high)
  local is_empty = low.tag == "const" and high.tag == "const" and value.binary(">", low.value, high.value, low.type)
  if is_empty then
    local first, last = value.show(low.value, low.type), value.show(high.value, high.type)
    scope:error("bad-range", node.span, "there is nothing from %s to %s", first, last):help("write the lower end first")
  end
  return not is_empty
end

for name, params in pairs({ min = { "a", "b" }, max = { "a", "b" }, abs = { "a" }, clamp = { "a", "low", "high" } }) do
  local function check(scope, node)
    local operands = numbers(scope, node)
    local is_sound = operands and (name ~= "clamp" or is_in_order(scope, node, operands[2], operands[3]))
    return operands and is_sound and made(name, operands[1].type, operands) or expr.ERROR
  end
  built_ins[name] = { params = params, check = check }
end

built_ins.random = {
  params = { "low", "high" },
  check = function(scope, node)
    local ends = numbers(scope, node)
    if not (ends and is_in_order(scope, node, ends[1], ends[2])) then
      return expr.ERROR
    end
    local least, most = range.bounds(ends[1]), range.bounds(ends[2])
    if ends[1].type.kind ~= "int" or not (least and most) or most.high - least.low > types.u32.max then
      scope:error("bad-operands", node.span, "'random' draws among at most 2^32 integers"):help(
        ends[1].type.kind == "int" and "convert both ends to i32, or to u32"
          or "for a fraction, write f32(random(0, 1000)) / 1000.0"
      )
      return expr.ERROR
    end
    local narrowest = types.narrowest(least.low --[[@as integer]], most.high --[[@as integer]])
    local type = ends[1].type.literal and types.common(narrowest, types.u8) or ends[1].type
    scope:note_change(node.span, "draw a random number", "draw it outside, and pass it in")
    scope.checker.draws = true
    return made("random", type, { expr.cast(ends[1], type), expr.cast(ends[2], type), new.draw(types.u32) })
  end,
}

built_ins.seconds = {
  params = { "duration" },
  check = function(scope, node)
    local duration = conversions.duration(scope, scope:check(node.args[1]), node.args[1].span)
    local per_second = new.const(types.f32, scope.checker.machine.clock == "us" and 1e6 or 1e3)
    return duration.type == types.error and duration or made("seconds", types.f32, { duration, per_second })
  end,
}

built_ins.len = {
  params = { "array" },
  check = function(scope, node)
    local instances = owned.length(scope, node.args[1])
    local type = instances and types.array(types.bool, instances) or scope:check(node.args[1]).type
    if type.kind ~= "array" and type ~= types.error then
      scope:error("type-mismatch", node.args[1].span, "expected an array, found %s", type.name)
    end
    return type.kind == "array" and new.const(types.int_literal, type.count) or expr.ERROR
  end,
}

built_ins.count = {
  params = { "member" },
  check = function(scope, node)
    return owned.count(scope, node.args[1])
  end,
}

built_ins.blocked = {
  params = { "event" },
  check = function(scope, node)
    local name = scope:as_name(node.args[1], "an event")
    local event = name and scope:find("event", name)
    local tests = list.map(event and event.blockers or {}, function(status)
      return new.status(types.bool, status)
    end)
    return event and expr.logical("or", tests) or expr.ERROR
  end,
}

return built_ins
