-- Resolves and types statements.

local conversions = require("check.conversions")
local expr = require("base.expr")
local expressions = require("check.expressions")
local list = require("base.list")
local members = require("check.members")
local operators = require("check.operators")
local places = require("check.places")
local range = require("base.range")
local stmt = require("base.stmt")
local text = require("syntax.text")
local typenames = require("check.typenames")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

local new = stmt.new

local statements = {}

---@param scope Scope
---@param node Ast
---@return Stmt?
local function status_change(scope, node)
  local status = scope:find("status", node.name)
  local duration = node.duration and expressions.duration(scope, node.duration)
  if status and duration then
    status.is_timed = true
  end
  return status and new[node.tag](status, duration)
end

---Each answers its statement, and may first add others to the block.
---@type table<string, fun(scope: Scope, node: Ast, block: Stmt[]): Stmt?>
local CHECK = union.cases("statement", list.with(members.STATEMENTS, { apply = status_change, clear = status_change }))

function CHECK.assign(scope, node, block)
  local place = places.assignable(scope, node.place)
  local right = expressions.check_for(scope, node.value, place and place.type or types.error)
  if not place then
    return nil
  elseif node.op ~= "=" then
    place = expr.is_quiet(place) and place or places.pinned(place, block)
    right = operators.binary(scope, node.op:sub(1, -2), places.read_again(place), right, node.span)
  end
  local root, is_pointed_to = expr.root_of(place)
  if root.tag ~= "local" or is_pointed_to then
    scope:note_change(node.span, ("assign '%s'"):format(text.of(node.place)))
  end
  right = conversions.store(scope, right, place.type, node.value.span, true)
  return place.tag == "var" and new.assign(place.var, right) or new.store(place, right)
end

---@param scope Scope
---@param name Name
---@param variable table its `type`, and any `role`, `low` and `high`
---@return Expr
local function declare(scope, name, variable)
  local earlier = scope:value(name.text)
  if earlier and earlier.kind == "local" then
    scope:declare({ [name.text] = earlier }, "a variable", name, name)
  end
  local declared = list.with(variable, { name = name.text, span = name.span })
  scope.values[name.text] = { kind = "local", subject = declared, span = name.span }
  scope:note_type(name, variable.type)
  return expr.of_local(declared)
end

function CHECK.var(scope, node)
  local type = typenames.resolve(scope, node.type)
  local first = node.value and expressions.as(scope, node.value, type) or expr.new.const(type, value.zero(type))
  return new.declare(declare(scope, node.name, { type = type }), first)
end

---The variable of a loop, which has the narrowest type that holds both ends.
---@param scope Scope
---@param node Ast
---@param ends Expr[]
---@return { type: Type, low: number?, high: number? }
local function counter_for(scope, node, ends)
  for index, written in ipairs({ node.left, node.right }) do
    local type = ends[index].type
    if type.kind ~= "int" then
      if type ~= types.error then
        scope:error("type-mismatch", written.span, "a loop counts in integers, not in %s", type.name)
      end
      return { type = types.error }
    end
  end
  local low, low_at_most = range.of(ends[1])
  local high_at_least, high = range.of(ends[2])
  local least, most = math.min(low, high_at_least), math.max(low_at_most, high)
  if least < 0 and (ends[1].type == types.u64 or ends[2].type == types.u64) and most >= 2.0 ^ 63 then
    scope:error("bad-operands", node.left.span, "no type holds both ends of this loop"):help("convert one with a cast")
    return { type = types.error }
  end
  return { type = least < 0 and most >= 2.0 ^ 63 and types.i64 or types.narrowest(least, most), low = low, high = high }
end

CHECK["for"] = function(scope, node)
  local ends = { expressions.check(scope, node.left), expressions.check(scope, node.right) }
  local counter, inside = counter_for(scope, node, ends), scope:inner()
  local target = declare(inside, node.name, list.with(counter, { role = "loop's variable" }))
  local body = statements.block(inside, node.body)
  if counter.type == types.error then
    return nil
  end
  return new.count(target, { expr.cast(ends[1], counter.type), expr.cast(ends[2], counter.type) }, body)
end

CHECK["return"] = function(scope, node)
  local around = scope.checker.subroutine
  if not around then
    scope
      :error("misplaced", node.span, "only an action or a function can 'return'")
      :help("to go back to a suspended state, give the row the target '-> return'")
  elseif around.is_action and node.value then
    scope:error("type-mismatch", node.value.span, "an action answers nothing"):help("a 'function' answers a value")
  elseif not (around.is_action or node.value) then
    scope
      :error("missing-return", node.span, "'%s' answers %s", around.name, around.type.name)
      :help("write 'return VALUE'")
  else
    return new.answer(node.value and expressions.as(scope, node.value, around.type))
  end
  return nil
end

function CHECK.call(scope, node)
  return new.evaluate(expressions.check(scope, node))
end

function CHECK.branch(scope, node)
  local branches = list.map(node.branches, function(branch)
    return { condition = expressions.condition(scope, branch.condition), body = statements.block(scope, branch.body) }
  end)
  return new.branch(branches, statements.block(scope, node.otherwise))
end

---The arguments of a raised event, which are zeros if none are written.
---@param scope Scope
---@param node Ast
---@param event Event
---@return Expr[]?
local function raised_with(scope, node, event)
  if node.args then
    return expressions.arguments(scope, node.name, node.args, event.params)
  end
  return list.map(event.params, function(param)
    return expr.new.const(param.type, value.zero(param.type))
  end)
end

function CHECK.raise(scope, node)
  local event = scope:find_own_event(node.name)
  local args = event and raised_with(scope, node, event)
  local delay = node.delay and expressions.duration(scope, node.delay)
  return args and new.raise(event, args, delay)
end

function CHECK.cancel(scope, node)
  local event = scope:find("event", node.name)
  return event and new.cancel(event)
end

function CHECK.request(scope, node)
  local state = scope:find_real_state(node.name)
  scope.checker.machine.takes_requests = true
  return state and new.request(state, node.how)
end

local MAY_BE_IN_A_FUNCTION = list.words("assign var for return call branch")

---@param scope Scope
---@param body? Ast[]
---@return Stmt[]
function statements.block(scope, body)
  local block, inside = {}, nil
  for _, node in ipairs(body or {}) do
    inside = inside or node.tag == "var" and scope:inner()
    if not MAY_BE_IN_A_FUNCTION[node.tag] then
      scope:note_change(node.span, ("'%s'"):format(node.tag))
    end
    local checked = CHECK[node.tag](inside or scope, node, block)
    if checked then
      checked.span, block[#block + 1] = node.span, checked
    end
  end
  return block
end

return statements
