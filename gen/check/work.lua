-- Checks a state's work: a task, a tree or a hosted machine.

local ast = require("syntax.ast")
local expressions = require("check.expressions")
local guests = require("check.guests")
local list = require("base.list")
local machine_model = require("model.machine")
local text = require("syntax.text")
local types = require("base.types")

---@param scope Scope
---@param node Ast
---@param counts table<string, integer> how often each name has been given in this tree
---@return WorkNode
local function check_node(scope, node, counts)
  local word, label = node.tag == "task" and node.call.name.text, node.label_name
  if (word == "check" or word == "wait") and not scope:value(word) and #node.call.args == 1 and not node.cancel then
    node = ast.node(word, node.span, { value = node.call.args[1] })
  end
  local checked = { tag = node.tag, span = node.span, children = {} }
  if node.tag == "task" or node.tag == "wait" then
    local name = node.tag == "task" and node.call.name.text or "wait"
    counts[name] = (counts[name] or 0) + 1
    checked.name = counts[name] == 1 and name or ("%s#%d"):format(name, counts[name])
    checked.label, checked.text = label, node.tag == "task" and text.of(node.call) or "wait " .. text.of(node.value)
  elseif label then
    scope:error("misplaced", label.span, "only a task or a 'wait' can be running, so only those take a label")
  end
  if node.tag == "task" then
    checked.value = expressions.check(scope, node.call)
    checked.cancel = node.cancel and expressions.check(scope:with_dt(false), node.cancel)
    if checked.value.type ~= types.result and checked.value.type ~= types.error then
      local format = "a task answers a result, but '%s' answers %s"
      scope
        :error("type-mismatch", node.call.span, format, word, checked.value.type.name)
        :help("declare it with ': result', or call it from 'update { ... }'")
    end
  elseif node.tag == "check" then
    checked.value = expressions.condition(scope, node.value)
  elseif node.tag == "wait" then
    checked.value = expressions.duration(scope, node.value)
  else
    checked.children = list.map(node.items or { node.work }, function(child)
      return check_node(scope, child, counts)
    end)
  end
  return checked
end

---@param params Parameter[]
---@return string
local function signature(params)
  return table.concat(
    list.map(params, function(param)
      return param.type.name
    end),
    ", "
  )
end

---Two structs of one name may be different types.
---@param ours Parameter[]
---@param theirs Parameter[]
---@return boolean
local function are_alike(ours, theirs)
  for index, param in ipairs(#ours == #theirs and ours or {}) do
    local a, b = param.type, theirs[index].type
    if (a.is_data or a.target or a.numbers or b.numbers) and a ~= b then
      return false
    end
  end
  return signature(ours) == signature(theirs)
end

---The host passes on its events, so both machines must mean the same by them.
---@param scope Scope
---@param child Machine
local function check_agreement(scope, child)
  local host = scope.checker.machine
  if scope.checker.references then
    scope.checker.references:tie(host, child)
  end
  for _, theirs in ipairs(child.events) do
    local ours = machine_model.shared_event(host, theirs)
    if ours and not are_alike(ours.params, theirs.params) then
      local format = "the event '%s' has the parameters (%s) here, but (%s) in the hosted machine '%s'"
      scope
        :error(
          "hosting-mismatch",
          ours.span,
          format,
          ours.name,
          signature(ours.params),
          signature(theirs.params),
          child.name
        )
        :note(theirs.span, "it is declared here")
        :help(
          signature(ours.params) == signature(theirs.params) and "declare the type once, outside both machines" or nil
        )
    end
  end
end

---@param scope Scope
---@param node Ast
---@return Work
return function(scope, node)
  local work = { span = node.span, repeats = node.mode == "repeat", completes = node.completes or false, bindings = {} }
  local what = node.work
  if what.tag ~= "hosted" then
    work.tree = check_node(scope:with_dt(true), what.tag == "tree" and what.work or what, {})
    return work
  end
  work.machine = scope.checker.program.hosted(scope, what.name, "host")
  if work.machine then
    guests.admit(scope, what.name, work.machine, 1, "host")
    check_agreement(scope, work.machine)
    work.bindings = guests.bind(scope, what.bindings, work.machine)
  end
  return work
end
