-- Checks the items of states, once every name is known. Rows come last, since they depend on their state's work.

local check_row = require("check.rows")
local check_work = require("check.work")
local conversions = require("check.conversions")
local expr = require("base.expr")
local expressions = require("check.expressions")
local list = require("base.list")
local machine_model = require("model.machine")
local meanings = require("check.meanings")
local statements = require("check.statements")
local targets = require("check.targets")
local text = require("syntax.text")
local types = require("base.types")
local value = require("base.value")

---@type table<string, fun(scope: Scope, node: Ast, state: State, subject: any)>
local CHECK = {}

---@param scope Scope
---@param node Ast
---@param state State
---@param field string
---@return boolean
local function is_first(scope, node, state, field)
  if state[field] then
    local what = field == "work" and "'once' or 'repeat' work" or ("its '%s'"):format(field)
    scope:error("duplicate", node.span, "'%s' already has %s", state.name, what):note(state[field].span, "it is here")
  end
  return not state[field]
end

---@param scope Scope
---@param node Ast
---@param var Variable
---@return Expr
local function initial_value(scope, node, var)
  if not node.value then
    return expr.new.const(var.type, value.zero(var.type))
  elseif not var.owner.parent then
    return expressions.constant(scope, node.value, var.type, "the default of a machine's variable")
  end
  local initial = expressions.as(scope, node.value, var.type)
  local unset = expr.find(initial, function(inner)
    return inner.tag == "var" and inner.var.owner == var.owner and inner.var.index >= var.index
  end)
  if unset then
    scope
      :error("cycle", node.value.span, "'%s' is not set yet when '%s' is", unset.var.name, var.name)
      :help("a state's variables are set in the order written")
  end
  return initial
end

function CHECK.var(scope, node, _, var)
  var.initial, var.is_host = initial_value(scope, node, var), node.host
  if node.readable then
    var.readers = {}
    for _, authority in ipairs(scope:find_all("authority", node.readable)) do
      var.readers[authority] = true
    end
  end
end

---Checks the arguments of a template's use, even those that its body ignores.
function CHECK.template(scope, node)
  for _, param in ipairs(node.params) do
    local kind = param.type.text
    if kind ~= "state" and kind ~= "event" then
      meanings.name(scope:with_dt(true), param.name)
    elseif kind == "state" and scope.aliases["state " .. param.name.text] then
      scope:find("state", param.name)
    elseif kind == "event" and scope.checker.references then
      scope:qualify("event", param.name)
    end
  end
end

function CHECK.initial(scope, node, state)
  if state.kind == "parallel" then
    scope:error("bad-initial", node.span, "a parallel state enters all its regions"):help("put 'initial' in a region")
  elseif is_first(scope, node, state, "initial") then
    local states = targets.inside(scope, node.names, state)
    state.initial = { states = states, action = statements.block(scope, node.body), span = node.span }
  end
end

function CHECK.history(scope, node, state, history)
  local states = targets.inside(scope, node.names or {}, state)
  for _, target in ipairs(states) do
    if target.history and target.parent == state then
      scope:error("bad-initial", node.span, "a history cannot lead to a history of the same state")
    end
  end
  if #state.children == 0 then
    scope:error("misplaced", node.span, "'%s' has no states inside it for a history to remember", state.name)
  end
  history.initial = { states = states, action = statements.block(scope, node.body), span = node.span }
end

function CHECK.utility(scope, node, state)
  local score = expressions.check(scope:of(nil), node.value)
  local type = node.tag == "utility" and types.f32 or types.i32
  if score.type.kind == "int" or score.type.kind == type.kind then
    score = expr.cast(score, type, true)
  end
  expr.each(score, function(inner)
    if inner.tag == "var" and inner.var.owner.parent then
      inner.var.outlives_state = true
    end
  end)
  if is_first(scope, node, state, node.tag) then
    state[node.tag] = conversions.store(scope, score, type, node.value.span)
    state.utility_span = node.tag == "utility" and node.span or state.utility_span
  end
end
CHECK.rank = CHECK.utility

function CHECK.invariant(scope, node, state)
  local condition = expressions.condition(scope, node.value)
  local culprit = machine_model.first_call(condition)
  if culprit then
    scope:error(
      "misplaced",
      node.span,
      "%s cannot call '%s': checking it must change nothing",
      node.tag == "invariant" and "an invariant" or "'reachable'",
      culprit
    )
  end
  table.insert(state[node.tag .. "s"], { condition = condition, text = text.of(node.value), span = node.span })
end

CHECK.reachable = CHECK.invariant

function CHECK.enter(scope, node, state)
  list.extend(state[node.tag], statements.block(scope, node.body))
end
CHECK.exit = CHECK.enter

function CHECK.discard(scope, node, state)
  state.has_discard = true
  CHECK.enter(scope, node, state)
end

function CHECK.update(scope, node, state)
  list.extend(state.work and state.after_work or state.update, statements.block(scope:with_dt(true), node.body))
  state.action_label = state.action_label or node.label
end

function CHECK.work(scope, node, state)
  local work = check_work(scope, node)
  if is_first(scope, node, state, "work") then
    state.work, state.action_label = work, node.label or state.action_label
  end
end

function CHECK.exposes(scope, node, state)
  local qualified = scope:qualify("event", node.name)
  local name = qualified.text
  if scope.checker.references then
    scope.checker.references:expose(scope.checker, qualified)
  end
  state.exposes[name] = list.with(state.exposes[name] or {}, { [types.results[node.result]] = true })
  scope.checker.exposers[name] = scope.checker.exposers[name] or state
end

function CHECK.map(scope, node, state)
  local event, mapped = scope:find_own_event(node.name), scope.checker.mapped[state] or {}
  scope.checker.mapped[state] = mapped
  for _, name in ipairs(node.names) do
    local input = scope:find("input", name)
    local earlier = mapped[input]
    if earlier then
      scope:error("duplicate", name.span, "'%s' already maps '%s' to '%s'", state.name, name.text, earlier.name)
    elseif input and event then
      mapped[input] = event
      table.insert(state.maps, { input = input, event = event })
    end
  end
end

function CHECK.defer(scope, node, state)
  list.extend(state.defers, scope:find_all("event", node.names))
end

---@type table<string, fun(scope: Scope, node: Ast, state: State)>
local CHECK_LATER = {}

function CHECK_LATER.row(scope, node, state)
  check_row(scope, node, state, false)
end

function CHECK_LATER.any(scope, node, state)
  for _, row in ipairs(node.items) do
    check_row(scope, row, state, true)
  end
end

function CHECK_LATER.exposes(scope, node, state)
  if not state.work or state.work.repeats then
    scope:error("finish-without-work", node.span, "'%s' has no 'once' work whose result it could expose", state.name)
  end
end

---@param placed PlacedItem[]
return function(placed)
  for _, round in ipairs({ CHECK, CHECK_LATER }) do
    for _, item in ipairs(placed) do
      local check = round[item.node.tag]
      if check and not item.scope.checker.report:is_full() then
        check(item.scope, item.node, item.state, item.subject)
      end
    end
  end
end
