-- Turns rows into rules: one guard, one action, and a move whose domain is known.

local completion = require("lower.completion")
local context = require("lower.context")
local deadlines = require("lower.deadlines")
local expr = require("base.expr")
local layout = require("ir.layout")
local list = require("base.list")
local lower_timer = require("lower.timers")
local machine_model = require("model.machine")
local paths = require("lower.paths")
local stmt = require("base.stmt")
local tree = require("base.tree")
local types = require("base.types")
local value = require("base.value")

local both, set, const, read = expr.both, context.set, expr.new.const, expr.read

local rules = {}

---What lets a row be tried at all: its reader's authority, and an `any` row's target not being active.
---@param lowering Lowering
---@param row Row
---@param targets Node[]
---@return Expr
local function admission(lowering, row, targets)
  if not (row.readers or row.is_any) then
    return expr.TRUE
  end
  local readers = row.readers
    and list.map(lowering.machine.authorities, function(authority)
      return row.readers[authority] and context.compare(lowering.plan.own.authority, "==", authority.index - 1) or nil
    end)
  local arrived = list.map(row.is_any and row.trigger == "when" and targets or {}, function(target)
    local state = target.history and target.parent or target
    return state.parent and expr.new.active(types.bool, state) or expr.TRUE
  end)
  local is_away = arrived[1] and expr.unary("not", expr.logical("and", arrived)) or expr.TRUE
  return both(readers and expr.logical("or", readers) or expr.TRUE, is_away)
end

---The row's condition, made to note which of its alternatives decided.
---@param lowering Lowering
---@param row Row
---@param place RowPlace
---@return Expr condition
---@return Expr cause
local function traced_condition(lowering, row, place)
  local cause = lowering:field(place.node, place.name .. "_cause", types.counter(#row.causes))
  cause.is_transient = true
  local noting = list.map(row.causes, function(each, index)
    return both(lowering.expr(each.condition), expr.new.store(types.bool, { const(cause.type, index - 1) }, cause))
  end)
  return expr.logical("or", noting), read(cause)
end

---@param outcome Expr
---@param results table<integer, boolean>
---@return Expr
local function is_one_of(outcome, results)
  local success, failure = types.results.success, types.results.failure
  if results[success] and results[failure] then
    return expr.binary("!=", outcome, const(types.result, types.results.running))
  end
  return expr.binary("==", outcome, const(types.result, results[success] and success or failure))
end

---Adds a flag that keeps a row without a target from running again.
---@param lowering Lowering
---@param rule Rule
---@param place RowPlace
---@param name string
---@return Field
local function add_latch(lowering, rule, place, name)
  local flag = lowering:row_field(place, name, types.bool)
  table.insert(lowering:parts(place.node).reset, set(flag, false))
  rule.guard = both(expr.unary("not", read(flag)), rule.guard)
  rule.action = list.join({ set(flag, true) }, rule.action)
  return flag
end

---A row that was due before this tick, and that its condition may have held back, is not late.
---@param lowering Lowering
---@param row Row
---@param late Expr
---@return Stmt[]
local function carrying(lowering, row, late)
  local carried = lowering.plan.own.carried
  local was_due = machine_model.may_hold_back(row) and expr.binary(">=", read(carried), lowering:dt()) or expr.FALSE
  return list.join({ set(carried, late) }, stmt.when(was_due, { set(carried, 0) }))
end

---@param lowering Lowering
---@param row Row
---@param place RowPlace
---@param rule Rule
---@param condition Expr the guard, without what tracing adds
local function try_on_ticks(lowering, row, place, rule, condition)
  local parts = lowering:parts(place.node)
  rule.triggers, rule.continues = { lowering.plan.tick }, nil
  if row.duration then
    local timer = lower_timer(lowering, row, place, condition)
    rule.guard, rule.action = both(timer.due, rule.guard), list.join(rule.action, timer.after_firing)
    rule.carry = lowering.plan.uses.carries and timer.late and rule.domain and carrying(lowering, row, timer.late)
      or nil
  elseif row.results then
    local armed = is_one_of(read(parts.result), row.results)
    rule.guard = both(armed, rule.guard)
    if rule.kind == "stay" and row.trigger ~= "iteration" then
      local answered = add_latch(lowering, rule, place, "answered")
      table.insert(parts.answered, answered)
      armed = both(armed, expr.unary("not", read(answered)))
    end
    table.insert(parts.deadlines, expr.choice(armed, deadlines.when(condition), deadlines.NEVER))
  else
    table.insert(parts.deadlines, deadlines.when(condition))
  end
  if rule.kind == "stay" and lowering.plan.uses.work and row.trigger ~= "after" then
    table.insert(parts.open, set(add_latch(lowering, rule, place, "ran"), false))
  end
end

---@param lowering Lowering
---@param row Row
---@param node Node
---@return Rule rule without its triggers and its guard
local function new_rule(lowering, row, node)
  local target, plan = row.target, lowering.plan
  local subject = row.events[1] and "_" .. row.events[1].name or ""
  local name = lowering:unique("rules", node.name .. (row.is_any and "_any_" or "_") .. row.trigger .. subject)
  local label = row.label and value.quote(row.label) .. ": " or ""
  ---@type Rule
  local rule = {
    name = name,
    row = { name = name, owner = node, label = row.label, text = row.text, causes = {}, span = row.span },
    text = (node.parent and node.name or plan.name) .. (row.is_any and ", any: " or ": ") .. label .. row.text,
    owner = node,
    is_any = row.is_any,
    continues = row.continues,
    kind = target and target.kind or "stay",
    notice = {},
    action = lowering:block(row.action, name .. "_action"),
    targets = target and target.kind ~= "keep" and list.look_up(target.states, lowering.node_of) or {},
  }
  if target and rule.targets[1] then
    rule.how, rule.domain = target.how, paths.domain(node, rule.targets, row.is_any, target.reenter)
  end
  for index, cause in ipairs(row.causes) do
    rule.row.causes[index] = cause.text
  end
  rule.row.label_name, rule.row.trigger_text = row.label_name, row.trigger_text
  rule.row.period = row.duration and row.duration.tag == "const" and row.duration.value or nil
  table.insert(plan.rows, rule.row)
  return rule
end

---@param lowering Lowering
---@param row Row
---@param node Node
---@param found Rule[] gets its rules
local function lower_row(lowering, row, node, found)
  local plan, parts, rule = lowering.plan, lowering:parts(node), new_rule(lowering, row, node)
  local place = {
    node = node,
    row = rule.row,
    name = lowering:unique(parts, row.trigger),
    key = lowering:unique(parts.reset, row.trigger_text),
    stays = rule.kind ~= "move" or tree.contains(node, rule.domain),
  }
  local admitted = admission(lowering, row, rule.kind == "keep" and { node } or rule.targets)
  local condition = both(admitted, lowering.expr(row.condition))
  rule.guard = condition
  if plan.uses.trace then
    local cause = const(types.u8, 0)
    if #row.causes > 1 then
      rule.guard, cause = traced_condition(lowering, row, place)
      rule.guard = both(admitted, rule.guard)
    end
    rule.notice = { stmt.new.announce(rule, cause) }
  end

  if row.trigger == "always" or row.wildcard then
    rule.triggers = { row.wildcard and plan.wildcard or plan.always }
    parts.deadlines[#parts.deadlines + 1] = not row.wildcard and deadlines.when(condition) or nil
  elseif row.events[1] then
    rule.triggers = list.look_up(row.events, lowering.trigger_of)
  elseif row.trigger == "finish" and lowering.trigger_of[node] then
    local finished = both(is_one_of(completion.result(lowering, node), row.results), rule.guard)
    table.insert(found, list.with(rule, { triggers = { lowering.trigger_of[node] }, guard = finished }))
  end
  found[#found + 1] = rule.triggers and rule
  local work = row.owner.work
  if row.trigger == "when" or row.duration or row.results and work and work.repeats == (row.trigger == "iteration") then
    table.insert(found, rule.triggers and list.with(rule) or rule)
    try_on_ticks(lowering, row, place, found[#found], condition)
  end
  if row.trigger ~= "on" or row.results then
    deadlines.of_elapsed(condition, parts.deadlines)
  end
end

---`-> resume S` starts S's finished work again. It comes after all rows, whose latches it clears.
---@param lowering Lowering
---@param rule Rule
local function finish_keep(lowering, rule)
  local node, uses = rule.owner, lowering.plan.uses
  local begin_again = lowering:parts(node).begin_again
  local body = list.join(begin_again and begin_again(), { uses.touches and stmt.new.touch(node) or nil })
  local is_there = uses.parallel and expr.new.active(types.bool, node) or expr.TRUE
  rule.action = list.join(rule.action, stmt.when(is_there, body))
end

---@param lowering Lowering
---@param state State
---@param node Node
function rules.lower(lowering, state, node)
  for _, row in ipairs(machine_model.rows_of(state)) do
    lower_row(lowering, row, node, row.is_any and node.any_rules or node.rules)
  end
  if state.defers[1] then
    local triggers = list.look_up(state.defers, lowering.trigger_of)
    local text = ("%s: defer %s"):format(state.name, table.concat(list.names(triggers), ", "))
    local rule = { name = lowering:unique("rules", node.name .. "_defer"), text = text, owner = node, kind = "defer" }
    table.insert(
      node.rules,
      list.with(rule, { triggers = triggers, guard = expr.TRUE, notice = {}, action = {}, targets = {} })
    )
  end
  for _, rule in ipairs(list.join(node.any_rules, node.rules)) do
    table.insert(lowering.plan.rules, rule)
    if rule.continues then
      layout.transient(lowering.plan, "continued")
    end
    if rule.kind == "keep" then
      finish_keep(lowering, rule)
    end
  end
end

return rules
