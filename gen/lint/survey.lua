-- What several rules need to know about a machine.

local expr = require("base.expr")
local list = require("base.list")
local machine = require("model.machine")
local stmt = require("base.stmt")
local tree = require("base.tree")

---@class Survey
---@field machine Machine
---@field program Program
---@field file AstFile in which it is written
---@field span Span of all its text; what lies outside comes from a template
---@field states State[] the root too
---@field is_hosted boolean by a state of another machine
---@field is_bound table<Variable, boolean> the variables that an owner or a host gives a value
---@field is_chart boolean
---@field is_open boolean C may request any of its states
---@field reached? table<State, boolean> see lint.reach

local survey = {}

---Visits the values that a machine gives to the variables of its members and of the machines that it hosts.
---@param subject Machine
---@param visit fun(binding: Binding, span: Span, state: State)
local function each_binding(subject, visit)
  local function review(bindings, span, state)
    for _, binding in ipairs(bindings) do
      visit(binding, span, state)
    end
  end
  for _, state in ipairs(machine.all_states(subject)) do
    review(state.work and state.work.bindings or {}, state.work and state.work.span, state)
  end
  for _, member in ipairs(subject.members) do
    review(member.bindings, member.span, subject.root)
    for _, spawning in ipairs(member.spawnings) do
      review(spawning.late, spawning.span, subject.root)
    end
  end
end

---@param program Program
---@return table<Machine, boolean> is_hosted
---@return table<Variable, boolean> is_bound
local function uses_by_others(program)
  local is_hosted, is_bound = {}, {}
  for _, outer in ipairs(program.machines) do
    for _, state in ipairs(machine.all_states(outer)) do
      is_hosted[state.work and state.work.machine or false] = true
    end
    each_binding(outer, function(binding)
      is_bound[binding.var] = true
    end)
    for _, member in ipairs(outer.members) do
      for _, spawning in ipairs(member.spawnings) do
        list.fill(is_bound, list.places(spawning.given))
      end
    end
  end
  return is_hosted, is_bound
end

---@param program Program
---@param files AstFile[]
---@param has_requests boolean the build adds the `request` call
---@return Survey[]
function survey.all(program, files, has_requests)
  local homes, is_hosted, is_bound = {}, uses_by_others(program)
  for _, file in ipairs(files) do
    for _, node in ipairs(file.items) do
      if node.tag == "machine" then
        homes[node.name.span] = { file = file, span = node.span }
      end
    end
  end
  return list.map(program.machines, function(subject)
    local facts = list.with(homes[subject.span], { machine = subject, program = program })
    facts.states, facts.is_chart = machine.all_states(subject), facts.file.spellings ~= nil
    facts.is_open = subject.takes_requests or has_requests
    facts.is_hosted, facts.is_bound = is_hosted[subject] or false, is_bound
    return facts
  end)
end

---Visits every statement, also those of the actions and functions that nothing calls.
---@param facts Survey
---@param visit fun(node: Stmt, state: State)
function survey.each_stmt(facts, visit)
  machine.each_stmt(facts.machine, visit)
  for _, subroutine in ipairs(facts.machine.subroutines) do
    stmt.each(facts.machine.reads[subroutine] and {} or subroutine.body, function(node)
      visit(node, facts.machine.root)
    end)
  end
end

---@param node Stmt
---@return any written the variable or the local that it assigns, or a part of; "pointee" for what a pointer leads to
function survey.written_by(node)
  if node.tag ~= "store" then
    return node.var
  end
  local root, is_pointed_to = expr.root_of(node.target)
  return is_pointed_to and "pointee" or root.var or root.variable
end

---Visits the expressions of statements, rows, variables and work, each with the place at which to report it.
---@param facts Survey
---@param visit fun(span: Span, state: State, root: Expr)
function survey.each_computed(facts, visit)
  local function review(span, state, root)
    if root then
      visit(span, state, root)
    end
  end
  survey.each_stmt(facts, function(node, state)
    for _, root in ipairs(stmt.expressions(node)) do
      review(node.span, state, root)
    end
  end)
  for _, row in ipairs(facts.machine.rows) do
    review(row.span, row.owner, row.condition)
  end
  for _, state in ipairs(facts.states) do
    for _, var in ipairs(state.vars) do
      review(var.span, state, var.initial)
    end
    machine.each_work_node(state.work and state.work.tree, function(node)
      review(node.span, state, node.value)
      review(node.span, state, node.cancel)
    end)
  end
  each_binding(facts.machine, function(binding, span, state)
    review(span, state, binding.value)
  end)
end

---Answers each question about a state, an action or a function once.
---@generic S, T
---@param answer fun(state: S): T
---@return fun(state: S): T
function survey.memo(answer)
  local known = {}
  return function(state)
    if known[state] == nil then
      known[state] = answer(state) or false
    end
    return known[state]
  end
end

---Makes a function that gathers the keys of all nodes in a block, and in the actions and functions that it calls.
---@param key_of fun(node: Stmt|Expr): any
---@return fun(block: Stmt[]): table<any, true>
function survey.gatherer(key_of)
  local in_body ---@type fun(subroutine: Subroutine): table<any, true>
  local function gather(block)
    local found = {}
    local function note(node)
      local key = key_of(node)
      if key then
        found[key] = true
      end
      if node.subroutine then
        list.fill(found, in_body(node.subroutine))
      end
    end
    stmt.each(block, note)
    stmt.each_expr(block, note)
    return found
  end
  in_body = survey.memo(function(subroutine)
    return gather(subroutine.body)
  end)
  return gather
end

---@param row Row
---@return boolean
function survey.is_unconditional(row)
  return expr.is(row.condition, true) and not row.readers
end

---Whether a row waits for final states, so that it cannot fire while any other state inside its own is active.
---@param row Row
---@return boolean
function survey.awaits_finals(row)
  return row.trigger == "finish" and not row.owner.work
end

---The state inside which a move or a push leaves and enters; for a row in `any`, the outermost that it can be.
---@param row Row
---@return State
function survey.domain(row)
  local target = row.target --[[@as Target]]
  local domain = target.reenter and row.owner.parent or row.owner
  for _, state in ipairs(target.states) do
    domain = tree.common_ancestor(domain, state.parent or state)
  end
  while domain.kind == "parallel" and domain.parent do
    domain = domain.parent --[[@as State]]
  end
  return domain
end

---@param row Row a push
---@return State branch the outermost state that it can enter
function survey.pushed_branch(row)
  return tree.child_toward(survey.domain(row), row.target.states[1])
end

---Makes a function that finds the leaf in which a move certainly ends, if there is just one.
---@return fun(target: Target): State|false
function survey.landings()
  local descend
  descend = survey.memo(function(state)
    local first = state.initial and state.initial.states or { state.children[1] }
    if state.history or not first[1] then
      return not state.history and state
    end
    return state.kind == "plain" and #first == 1 and descend(first[1])
  end)
  return function(target)
    return #target.states == 1 and (target.how or "restart") == "restart" and descend(target.states[1])
  end
end

return survey
