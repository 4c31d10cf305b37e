-- Checks transition rows.

local expr = require("base.expr")
local expressions = require("check.expressions")
local list = require("base.list")
local machine = require("model.machine")
local readers = require("check.readers")
local statements = require("check.statements")
local stmt = require("base.stmt")
local targets = require("check.targets")
local text = require("syntax.text")
local types = require("base.types")

local SUCCESS, FAILURE = types.results.success, types.results.failure

---Sorts the names after `on` into declared events and results that the row's own state exposes.
---@param scope Scope
---@param row Row
---@param names Name[]
local function listen(scope, row, names)
  local checker, declared = scope.checker, {}
  for _, written in ipairs(names) do
    local name = scope:qualify("event", written)
    local exposed, exposer = not row.is_any and row.owner.exposes[name.text], checker.exposers[name.text]
    if exposed then
      row.results = list.with(row.results or {}, exposed)
    end
    if checker.machine.named.event[name.text] or not exposer then
      declared[#declared + 1] = written
    elseif not exposed then
      local format = "'%s' is exposed by '%s', and only that state's own rows can take it"
      scope:error("foreign-exposed-event", name.span, format, name.text, exposer.name)
    end
  end
  row.events = scope:find_all("event", declared)
end

---@param scope Scope
---@param row Row
---@param node Ast
---@return boolean has_condition false if what stands as the condition is none
local function check_cadence(scope, row, node)
  local state, trigger = row.owner, row.trigger
  local work = state.work
  local word = trigger == "when" and node.value.tag == "name" and node.value.name.text
  if (word == "success" or word == "failure") and not scope:value(word) then
    scope
      :error("bad-when", node.value.span, "a 'when' row cannot have a result filter")
      :help("a result is filtered by a 'finish' or 'iteration' row")
    return false
  elseif row.is_any and trigger ~= "on" and trigger ~= "when" then
    local why = row.results and "it has no work whose end could arm this row" or "write this row in the state itself"
    scope:error("bad-any-row", node.span, "'any' takes only 'on' and 'when' rows, not '%s'", trigger):help(why)
  elseif trigger == "finish" and not (work and not work.repeats or machine.can_finish(state)) then
    local format = "'%s' never finishes: it has neither 'once' work nor a final state"
    scope
      :error("finish-without-work", node.span, format, state.name)
      :help(work and "'repeat' work is followed with 'iteration'" or nil)
  elseif trigger == "iteration" and work and work.machine then
    scope
      :error("iteration-without-repeat", node.span, "a hosted machine has no passes for an 'iteration' row")
      :help("follow its end with 'update once' and 'finish'")
  elseif trigger == "iteration" and not (work and work.repeats) then
    scope
      :error("iteration-without-repeat", node.span, "'iteration' needs 'repeat' work, and '%s' has none", state.name)
      :help(work and "'once' work is followed with 'finish'" or nil)
  end
  return true
end

---Whether nothing but a tick tries the row.
---@param row Row
---@return boolean
local function is_of_ticks(row)
  if row.trigger == "on" then
    return not (row.wildcard or row.events[1])
  end
  return row.trigger ~= "always"
    and not (row.trigger == "finish" and row.owner.parent and machine.can_finish(row.owner))
end

---@param param Parameter
---@param owner Event
---@param events Event[]
---@return string? reason why not all of the events have this parameter of `owner`
local function why_unshared(param, owner, events)
  for _, event in ipairs(events) do
    local other = list.find(event.params, function(each)
      return each.name == param.name
    end)
    if not other then
      return ("'%s' has it, but '%s' does not"):format(owner.name, event.name)
    elseif other.type.name ~= param.type.name then
      return ("it is %s in '%s', but %s in '%s'"):format(param.type.name, owner.name, other.type.name, event.name)
    end
  end
end

---The scope in which a row sees the parameters that all its events share.
---@param scope Scope
---@param row Row
---@return Scope
local function with_parameters(scope, row)
  local has_parameters = list.find(row.events, function(event)
    return #event.params > 0
  end)
  if not has_parameters or row.results then
    return scope
  end
  local inside, unshared = scope:inner(), {}
  inside.unshared = unshared
  for _, event in ipairs(row.events) do
    for _, param in ipairs(event.params) do
      -- What the spec declares hides the number of the instance.
      local is_hidden = param.is_built_in and scope:value(param.name)
      if not (inside.values[param.name] or unshared[param.name] or is_hidden) then
        unshared[param.name] = why_unshared(param, event, row.events)
        local meaning = { kind = "parameter", subject = param, span = param.span, events = row.events }
        inside.values[param.name] = not unshared[param.name] and meaning or nil
      end
    end
  end
  return inside
end

---Adds a cause for each operand of a condition's outermost `or`.
---@param scope Scope
---@param node Ast
---@param causes { text: string, condition: Expr }[]
---@return { text: string, condition: Expr }[] causes
local function add_causes(scope, node, causes)
  if node.tag == "group" then
    return add_causes(scope, node.value, causes)
  elseif node.tag == "binary" and node.op == "or" then
    return add_causes(scope, node.right, add_causes(scope, node.left, causes))
  end
  table.insert(causes, { text = text.of(node), condition = expressions.condition(scope, node) })
  return causes
end

---@param scope Scope
---@param node Ast
---@param row Row
---@return { text: string, condition: Expr }[]
local function causes_of(scope, node, row)
  local when = node.trigger == "when" and node.value or nil
  if when and node.guard then
    local both = { expressions.condition(scope, when), expressions.condition(scope, node.guard) }
    return { { text = text.of(when) .. " if " .. text.of(node.guard), condition = expr.logical("and", both) } }
  elseif not (when or node.guard) then
    return { { text = row.trigger_text:gsub("^on ", ""), condition = expr.TRUE } }
  end
  return add_causes(scope, when or node.guard, {})
end

---@param row Row
---@param causes { text: string, condition: Expr }[]
local function set_causes(row, causes)
  local conditions = {}
  for index, cause in ipairs(causes) do
    conditions[index] = cause.condition
  end
  row.causes, row.condition = causes, expr.logical("or", conditions)
end

---Notes who may take the row, and answers whether it reads its events' parameters.
---@param row Row
---@return boolean reads_parameters
local function survey_reads(row)
  local reads_parameters = false
  local function visit(node)
    reads_parameters = reads_parameters or node.tag == "param"
    readers.narrow(row, node)
  end
  for _, cause in ipairs(row.causes) do
    expr.each(cause.condition, visit)
  end
  expr.each(row.duration or expr.TRUE, visit)
  readers.each_read(row.action, visit)
  return reads_parameters
end

---A copy of the row that takes one of its events, and reads that event's parameters.
---@param row Row
---@param event Event
---@return Row
local function for_event(row, event)
  local function rebind(root)
    return expr.rewrite(root, function(node)
      local param = node.tag == "param"
        and list.find(event.params, function(other)
          return other.name == node.param.name
        end)
      return param and expr.new.param(node.type, param) or nil
    end)
  end
  local copy = list.with(row, { events = { event }, action = stmt.rewrite(row.action, rebind) })
  set_causes(
    copy,
    list.map(row.causes, function(cause)
      return { text = cause.text, condition = rebind(cause.condition) }
    end)
  )
  return copy
end

---@param scope Scope
---@param node Ast
---@param state State
---@param is_any boolean
return function(scope, node, state, is_any)
  local trigger = node.trigger --[[@as any]]
  ---@type Row
  local row = {
    owner = state,
    span = node.span,
    label = node.label,
    label_name = node.label_name,
    text = text.row(node),
    trigger = trigger,
    trigger_text = text.trigger(node),
    is_any = is_any,
    events = {},
    index = #scope.checker.machine.rows + 1,
  }
  if trigger == "on" then
    row.wildcard = not node.names
    listen(scope, row, node.names or {})
  elseif trigger == "finish" or trigger == "iteration" then
    row.results = node.result and { [types.results[node.result]] = true } or { [SUCCESS] = true, [FAILURE] = true }
  elseif trigger == "after" or trigger == "every" then
    row.duration = expressions.duration(scope, node.value)
  end
  if not check_cadence(scope, row, node) then
    return
  end
  if node.names and not (row.events[1] or row.results) then
    scope = scope:inner({ lacks_parameters = true })
  end
  scope = with_parameters(scope, row):with_dt(is_of_ticks(row) or nil)
  row.continues = node.continues
  set_causes(row, causes_of(scope, node, row))
  row.action = statements.block(scope, node.body)
  row.target = node.target and targets.of_row(scope, row, node.target)

  local copies = { row }
  local needs_survey = row.events[2] or scope.checker.machine.authorities[1]
  if needs_survey and survey_reads(row) and row.events[2] then
    for index, event in ipairs(row.events) do
      copies[index] = for_event(row, event)
      copies[index].original = index > 1 and copies[1] or nil
    end
  end
  local all = scope.checker.machine.rows
  for _, copy in ipairs(copies) do
    copy.index = #all + 1
    all[copy.index] = copy
    table.insert(is_any and state.any_rows or state.rows, copy)
  end
end
