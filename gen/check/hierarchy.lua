-- Builds a machine's states, expanding templates, and declares their variables.
-- Every other item is handed back with its scope, to be checked once all names are known.

local ast = require("syntax.ast")
local expressions = require("check.expressions")
local limits = require("base.limits")
local list = require("base.list")
local renames = require("check.renames")
local typenames = require("check.typenames")
local types = require("base.types")

---@class PlacedItem
---@field node Ast
---@field scope Scope
---@field state State
---@field subject? any the variable or history that it declares

---@class Builder
---@field checker Checker
---@field placed PlacedItem[]
---@field open_templates table<Ast, boolean>
---@field is_over? boolean a limit is passed, so states are missing and no item can be checked

---The use of a template, or a scoped state: the states inside take its name before their own.
---@class Prefix
---@field state State
---@field is_scoped? boolean
---@field outer? Prefix of a scoped state: the one that those would have without it

local hierarchy = {}

---@param name string
---@param node Ast
---@param parent? State
---@return State
function hierarchy.new_state(name, node, parent)
  return {
    name = name,
    span = node.name.span,
    parent = parent,
    index = 0,
    depth = parent and parent.depth + 1 or 0,
    kind = node.kind or "plain",
    final = node.tag == "final" and types.results[node.result or "success"] or nil,
    children = {},
    histories = {},
    vars = {},
    enter = {},
    exit = {},
    discard = {},
    update = {},
    after_work = {},
    exposes = {},
    invariants = {},
    reachables = {},
    maps = {},
    defers = {},
    any_rows = {},
    rows = {},
  }
end

---The scope in which a template's body sees its arguments.
---@param scope Scope where it is used
---@param use Ast
---@param template Ast
---@param state State
---@return Scope
local function bind_arguments(scope, use, template, state)
  local bound, seen = scope:inner({ aliases = {}, prefix = state.name, template = template.name.text }), {}
  for index, param in ipairs(template.params) do
    local kind, arg = param.type.text, use.args[index]
    scope:declare(seen, "a parameter", param.name, param.name)
    if kind == "state" or kind == "event" then
      local name = scope:as_name(arg, kind == "state" and "a state" or "an event")
      bound.aliases[kind .. " " .. param.name.text] = name and { name = name, scope = scope, param = param.name.span }
    else
      local type = typenames.resolve(scope, param.type)
      bound.values[param.name.text] =
        { kind = "argument", node = arg, scope = scope, type = type, span = param.name.span }
    end
  end
  return bound
end

---@param builder Builder
---@param scope Scope
---@param use Ast
---@return Ast? template
local function find_template(builder, scope, use)
  local templates = builder.checker.program.templates
  local template = templates[use.name.text]
  if not template then
    scope:unknown("template", use.name, templates)
    return nil
  end
  scope:refer(use.name, template.name.span)
  if builder.open_templates[template] then
    scope:error("cycle", use.name.span, "the template '%s' uses itself", use.name.text)
  elseif expressions.counts_match(scope, use.name, use.args, template.params) then
    return template
  end
  return nil
end

---@param items Ast[]
---@return boolean
local function declares_variables(items)
  return list.find(items, function(node)
    return node.tag == "var"
  end) ~= nil
end

local place_items

---@param builder Builder
---@param node Ast
---@param state State
---@param scope Scope
---@param prefix? Prefix
local function fill_state(builder, node, state, scope, prefix)
  local checker, variables = builder.checker, {}
  local template = node.use and find_template(builder, scope, node.use)
  if template then
    state.kind = node.kind or template.kind or "plain" --[[@as any]]
    local bound = bind_arguments(scope, node.use, template, state)
    table.insert(builder.placed, { node = template, scope = bound, state = state })
    builder.open_templates[template], checker.expanding = true, checker.expanding + 1
    place_items(builder, template, state, bound:inner({ values = variables }):of(state), { state = state })
    builder.open_templates[template], checker.expanding = nil, checker.expanding - 1
    scope = scope:inner({ values = variables, prefix = state.name, is_scoped = node.is_scoped })
  elseif node.is_scoped then
    scope = scope:inner({ prefix = state.name, is_scoped = true })
  elseif declares_variables(node.items) then
    scope = scope:inner()
  end
  prefix = node.is_scoped and { state = state, is_scoped = true, outer = prefix } or prefix
  place_items(builder, node, state, scope:of(state), prefix)
end

---@param state State
---@param rival? State that has its name
---@return string? fix
local function namesake_fix(state, rival)
  if not rival then
    return nil
  end
  local inner = state.parent ~= rival.parent and (state.parent.parent and state or rival)
  return inner
      and ("rename one, or write 'scoped' before 'state %s': the states inside then take its name too"):format(
        inner.parent.name:match("[^.]*$")
      )
    or "rename one; only the states inside different 'scoped' states may share a name"
end

---@param builder Builder
---@param node Ast
---@param parent State
---@param scope Scope
---@param prefix? Prefix
local function place_state(builder, node, parent, scope, prefix)
  local machine = builder.checker.machine
  local state = hierarchy.new_state((prefix and prefix.state.name .. "." or "") .. node.name.text, node, parent)
  state.was = renames.of_state(node.name, prefix)
  if parent.final then
    scope:error("misplaced", state.span, "a final state has no states inside it")
    return
  elseif state.depth > limits.state_depth or #machine.states >= limits.states then
    local format = "a machine may have at most %d states, nested at most %d deep"
    scope:error("too-large", state.span, format, limits.states, limits.state_depth)
    builder.is_over = true
    return
  elseif #state.name > limits.name_bytes then
    local format = "with the template uses and scoped states around it, this state's name is more than %d bytes long"
    scope:error("too-large", state.span, format, limits.name_bytes)
    builder.is_over = true
    return
  end
  local fix = namesake_fix(state, machine.named.state[state.name])
  scope:declare(machine.named.state, "a state", { text = state.name, span = state.span }, state, fix)
  if builder.checker.references then
    builder.checker.references.own_names[state] = node.name.text
  end
  if node.tag == "history" then
    state.history, state.index = node.deep and "deep" or "shallow", #machine.histories + 1
    table.insert(machine.histories, state)
    table.insert(parent.histories, state)
    table.insert(builder.placed, { node = node, scope = scope, state = parent, subject = state })
    return
  end
  state.index = #machine.states + 1
  machine.states[state.index] = state
  table.insert(parent.children, state)
  fill_state(builder, node, state, scope, prefix)
  state.last = #machine.states
end

---@param scope Scope
---@param node Ast
---@param state State
---@return Variable
local function declare_variable(scope, node, state)
  local type = typenames.resolve(scope, node.type)
  local var = { name = node.name.text, span = node.name.span, type = type, owner = state, index = #state.vars + 1 }
  var.was = node.name.was
  if scope:declare(scope.values, "a value", node.name, { kind = "variable", subject = var, span = var.span }) then
    table.insert(state.vars, var)
  end
  return var
end

---@param builder Builder
---@param holder Ast a machine, a state or a template
---@param state State
---@param scope Scope
---@param prefix? Prefix
function place_items(builder, holder, state, scope, prefix)
  local checker = builder.checker
  if checker.references then
    checker.references:enter(holder, scope)
  end
  for _, node in ipairs(holder.items) do
    if builder.is_over or checker.report:is_full() or checker.expanding > 0 and not scope:may_expand(node.span) then
      return
    elseif node.tag == "state" or node.tag == "final" or node.tag == "history" then
      place_state(builder, node, state, scope, prefix)
    else
      local var = node.tag == "var" and declare_variable(scope, node, state) or nil
      table.insert(builder.placed, { node = node, scope = scope, state = state, subject = var })
    end
  end
end

---@param checker Checker
---@param node Ast the machine
---@return PlacedItem[] items in document order
function hierarchy.build(checker, node)
  local builder, machine = { checker = checker, placed = {}, open_templates = {} }, checker.machine
  place_items(builder, node, machine.root, checker.top:of(machine.root))
  if machine.members[1] and not machine.states[1] then
    -- An owner needs no states of its own, but a running machine is in one.
    local only = ast.node("state", node.name.span, { name = { text = "running", span = node.name.span }, items = {} })
    place_state(builder, only, machine.root, checker.top)
    machine.states[1].is_implied = true
  end
  machine.root.last = #machine.states
  return builder.is_over and {} or builder.placed
end

return hierarchy
