-- Checks a `param`. The code calls it a tunable, since a parameter is something else.

local typenames = require("check.typenames")
local types = require("base.types")

local tunables = {}

---@param type Type
---@return Type? part that a table which is shared, sent and printed cannot hold
local function unfit_part(type)
  local inner = types.innermost(type)
  if inner.kind == "ptr" or inner.kind == "str" or inner.c_type then
    return inner
  end
  for _, field in ipairs(inner.fields or {}) do
    local found = unfit_part(field.type)
    if found then
      return found
    end
  end
  return nil
end

---One that stands in a file is the same for all machines in which it means the same.
---@param scope Scope
---@param node Ast
---@param constant fun(type: Type): Expr checks its default
---@return Tunable
function tunables.declare(scope, node, constant)
  local checker, top = scope.checker, scope.checker.top
  local type = typenames.resolve(top, node.type)
  top:complete_types()
  local unfit = unfit_part(type)
  if unfit then
    scope
      :error("type-mismatch", node.type.span, "a param holds numbers, bools and enums, and %s is none", unfit.name)
      :help("make it a 'var', which C can set for each instance")
  end
  local initial, known = constant(unfit and types.error or type), checker.program.tunables
  known[node] = known[node] or {}
  for _, earlier in ipairs(known[node]) do
    if earlier.type == initial.type and earlier.clock == checker.machine.clock then
      return earlier
    end
  end
  known.count = (known.count or 0) + 1
  ---@type Tunable
  local tunable = {
    name = node.name.text,
    span = node.name.span,
    written = { source = node.name.span.source, from = node.name.span.from, to = (node.range or node.type).span.to },
    index = known.count,
    type = initial.type,
    initial = initial,
    clock = checker.machine.clock,
    is_duration = node.value.tag == "duration",
    owner = top.values[node.name.text] and top.values[node.name.text].node == node and checker.machine or nil,
  }
  table.insert(known[node], tunable)
  return tunable
end

---Lists the machine's own, and those of the files that it reads, in the order written.
---@param scope Scope where `items` are declared
---@param items Ast[]
function tunables.collect(scope, items)
  local machine = scope.checker.machine
  for _, node in ipairs(items) do
    local meaning = node.tag == "tunable" and scope.values[node.name.text]
    local subject = meaning and meaning.node == node and meaning.subject
    machine.tunables[#machine.tunables + 1] = subject and (subject.owner or machine.reads[subject]) and subject or nil
  end
end

return tunables
