-- The table of rows: the rules of the triggers that have no handlers, and what the step asks of one of them.

local columns = require("step.columns")
local context = require("step.context")
local descend = require("step.descend")
local describe = require("ir.describe")
local expr = require("base.expr")
local ir = require("ir")
local leave = require("step.leave")
local list = require("base.list")
local move = require("step.move")
local numbered = require("step.numbered")
local recording = require("step.recording")
local stack = require("step.stack")
local states = require("step.states")
local statuses = require("step.statuses")
local types = require("base.types")

local eq, when, answer = ir.eq, ir.when, ir.answer

---@alias RowEntry { rule: Rule, trigger: Trigger }

---@class RowTable
---@field columns Columns
---@field bounds table<Rule[], { first: Expr, limit: Expr }> of each block of rules that has rows
---@field has table<string, boolean> the kinds of triggers in it, and "any"
---@field none Expr the number after the last row

local rows = {}

local ROW, STATE, TRIGGER = ir.variable("row"), ir.variable("state"), ir.variable("trigger")
local IN_ANY = ir.variable("in_any", types.bool)

rows.TRIGGER = TRIGGER

---Lists the rules for some triggers, state by state. A state's rows start where those of the one before it end.
---@param step Step
---@param is_listed table<Trigger, boolean>
function rows.declare(step, is_listed)
  local plan, entries, starts = step.plan, {}, { comment = "Where the rows of each state start.", items = {} }
  local self, following, last = { bounds = {}, has = {} }, nil, {}
  local function start(name)
    last.limit = ir.listed(starts, name, #entries, following)
    return last.limit
  end
  for _, node in ipairs(list.join({ plan.root }, plan.states)) do
    for _, rules in ipairs({ node.any_rules, node.rules }) do
      local listed = {}
      for _, rule in ipairs(rules) do
        for _, trigger in
          ipairs(list.filter(rule.triggers, function(each)
            return is_listed[each]
          end))
        do
          listed[#listed + 1], self.has[trigger.kind] = { rule = rule, trigger = trigger }, true
        end
      end
      if listed[1] then
        last = { first = start((rules == node.rules and "rows_of_" or "any_rows_of_") .. node.name) }
        self.bounds[rules], self.has.any, following =
          last, self.has.any or rules ~= node.rules, ir.plus(last.first, #listed)
        list.extend(entries, listed)
      end
    end
  end
  self.none = start("no_row")
  plan.dispatch.own_triggers = list.filter({ plan.always, plan.tick, plan.wildcard }, function(trigger)
    return self.has[trigger.kind]
  end)
  self.columns = columns.new(step, "row", entries, function(entry)
    return { comments = { entry.rule.text } }
  end)
  self.columns.data.may_pack = step.uses.compact
  step.rows = self
end

---@param name string
---@param value_of fun(rule: Rule, step: Step, trigger: Trigger): Expr|integer|boolean|nil
---@return fun(step: Step, row: Expr): Expr
local function column(name, value_of)
  return function(step, row)
    return step.rows.columns:read(name, row, function(entry)
      return value_of(entry.rule, step, entry.trigger)
    end)
  end
end

---@param kind string
---@return fun(step: Step, row: Expr): Expr
local function is_of_kind(kind)
  return column("is_" .. kind, function(rule)
    return rule.kind == kind
  end)
end

---@param rule Rule
---@return boolean
local function has_one_cause(rule)
  return rule.notice[1] ~= nil and rule.notice[1].value.tag == "const"
end

---@param part "guard"|"notice"|"action"|"carry"
---@return fun(step: Step, row: Expr): Expr?
local function running(part)
  local kind = part == "guard" and part or "action"
  local number = column(part, function(rule, step)
    if part == "notice" and has_one_cause(rule) then
      return 0
    end
    local is_guard = part == "guard"
    local proc = step:once(part .. " procedure", rule, function()
      local body = not is_guard and move.part(step, rule, part --[[@as "action"]])
        or not expr.is(rule.guard, true)
          and { list.with(answer(step:expand_expr(rule.guard)), { span = rule.row.span }) }
      return body
        and body[1]
        and step:procedure({
          name = describe(is_guard and "if" or "do", body),
          type = is_guard and types.bool or nil,
          body = body,
        })
    end)
    return numbered.number(step, kind, proc)
  end)
  return function(step, row)
    return numbered.call(step, kind, number(step, row))
  end
end

local trigger_of = column("trigger", function(_, step, trigger)
  return step:trigger(trigger)
end)

local target_of = column("target", function(rule, step)
  return rule.targets[1] and descend.target(step, rule.targets) or step.none
end)

local fixed_domain = column("domain", function(rule, step)
  return rule.domain and step:state(rule.domain)
end)

local how_of = column("how", function(rule)
  return rule.domain and (rule.how and ir.hows[rule.how] or 0)
end)

local is_push, is_return, is_keep = is_of_kind("push"), is_of_kind("return"), is_of_kind("keep")
local guard_of, notice_of, action_of = running("guard"), running("notice"), running("action")
local carry_of = running("carry")

local continues = column("continues", function(rule)
  return rule.continues or false
end)

rows.defers = is_of_kind("defer")

rows.is_any = column("is_any", function(rule)
  return rule.is_any or false
end)

---@param step Step
---@param row Expr
---@return Expr
function rows.moves(step, row)
  return ir.any(ir.ne(target_of(step, row), step.none), is_return(step, row))
end

---The state inside which a row that moves leaves and enters.
---@param step Step
---@param row Expr
---@return Expr
function rows.domain(step, row)
  local domain = fixed_domain(step, row)
  local is_fixed = not step.uses.any or expr.is(domain, step.none.value)
  local active = is_fixed and domain or states.active_domain(step, domain)
  return step.uses.push and ir.choice(is_return(step, row), stack.domain(step), active) or active
end

---@param step Step
---@return Stmt[]
local function applying(step)
  return ir.search(
    TRIGGER,
    list.map(step.plan.events, function(event)
      return event.applies[1] and ir.equal_to(TRIGGER, step:trigger(event), statuses.applied_by(step, event))
    end)
  )
end

---What the trigger does once a row has won.
---@param step Step
---@return Stmt[]
function rows.accept(step)
  return ir.block(ir.WON, statuses.at_first_match(step, applying(step)))
end

---With --trace, a row that has one cause needs only its number, and no procedure.
local traced_as = column("traced_as", function(rule, step)
  return has_one_cause(rule) and recording.row_number(step, rule.row) or 0
end)

---@param step Step
---@param row Expr
---@return Stmt[]?
function rows.announce(step, row)
  if not step.uses.trace then
    return nil
  end
  local call, number = notice_of(step, row), traced_as(step, row)
  return when(ir.ne(number, 0), recording.row(step, number, ir.value(0)), call and ir.evaluate(call))
end

---@param step Step
---@param row Expr
---@return Stmt?
function rows.act(step, row)
  local call = action_of(step, row)
  return call and ir.evaluate(call)
end

---@param step Step
---@param row Expr that moves
---@param domain Expr
---@return Stmt[]
function rows.depart(step, row, domain)
  local function suspend()
    local branch = states.child_toward(step, domain, descend.first_of(step, target_of(step, row)))
    return ir.run(stack.suspend(step), domain, branch)
  end
  local function unwind()
    return ir.run(stack.unwind(step))
  end
  return ir.cases({ { is_push(step, row), suspend }, { is_return(step, row), unwind } }, leave.by_table(step, domain))
end

---@param step Step
---@param row Expr that moves
---@param domain Expr
---@return Stmt[]
function rows.arrive(step, row, domain)
  local function wake()
    return ir.run(stack.wake(step))
  end
  local how = step.uses.choices and how_of(step, row) or ir.hows.default
  local carrying = step.m.carried and carry_of(step, row)
  return ir.block(
    carrying and ir.evaluate(carrying),
    when(is_return(step, row), wake, descend.by_table(step, domain, target_of(step, row), how)),
    carrying and ir.set(step.m.carried, 0),
    move.note(step)
  )
end

---@param step Step
---@return Expr whether `row` is for `trigger`
local function is_triggered(step)
  local wanted, plan = trigger_of(step, ROW), step.plan
  local takes_any = step.rows.has.wildcard
    and ir.all(eq(wanted, step:trigger(plan.wildcard)), ir.lt(TRIGGER, context.count("EVENT", plan.events)))
  return ir.any(eq(wanted, TRIGGER), takes_any)
end

local first_match = context.helper("first_match", function(step)
  local table_of_rows, has_any, limit = step.rows, step.rows.has.any, ir.variable("limit")
  local function bound(which, name)
    local function of(block, prefix)
      return columns.of_state(step, prefix .. name, STATE, function(node)
        return (table_of_rows.bounds[node[block]] or {})[which] or 0
      end)
    end
    return has_any and ir.choice(IN_ANY, of("any_rules", "any_"), of("rules", "")) or of("rules", "")
  end
  local stays = table_of_rows.has.tick
    and ir.all(eq(TRIGGER, step:trigger(step.plan.tick)), ir.no(rows.moves(step, ROW)), ir.no(is_keep(step, ROW)))
  local goes_on = step.m.continued and continues(step, ROW) or expr.FALSE
  local function on_the_way()
    local accepting = when(goes_on, function()
      return statuses.at_first_match(step, applying(step), true)
    end)
    return { accepting, rows.announce(step, ROW), rows.act(step, ROW) }
  end
  return {
    comment = "The first of a state's rows that matches. In a tick, those without a target run on the way.",
    params = { STATE, TRIGGER, has_any and IN_ANY or nil },
    type = ir.INDEX,
    body = {
      ir.declare(ROW, bound("first", "rows")),
      ir.declare(limit, bound("limit", "rows_end")),
      ir.loop(
        ir.lt(ROW, limit),
        when(ir.all(is_triggered(step), guard_of(step, ROW)), when(ir.any(stays, goes_on), on_the_way(), answer(ROW))),
        nil,
        ir.change(ROW, "+")
      ),
      answer(table_of_rows.none),
    },
  }
end)

---@param step Step
---@param state Expr
---@param in_any boolean
---@return Expr row
function rows.first_match(step, state, in_any)
  local proc = first_match(step)
  return proc.params[3] and ir.call(proc, state, TRIGGER, in_any) or ir.call(proc, state, TRIGGER)
end

return rows
