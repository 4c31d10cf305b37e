-- What is checked of another machine that runs inside this one, whether a state hosts it or it is a member.

local limits = require("base.limits")
local list = require("base.list")

local guests = {}

---An instance holds its guests, and they hold theirs, so their number multiplies with each level.
---@param scope Scope
---@param name Name
---@param child Machine
---@param count integer
local function count_in(scope, name, child, count)
  local checker, theirs = scope.checker, child.scope.checker.guests or 0
  local before = checker.guests or 0
  checker.guests = math.min(before + count * (1 + theirs), limits.guests + 1)
  if checker.guests > limits.guests and math.max(before, theirs) <= limits.guests then
    local format = "an instance may hold at most %d hosted machines and members in all"
    scope:error("too-large", name.span, format, limits.guests)
  end
  local depth = (child.scope.checker.guest_depth or 0) + 1
  checker.guest_depth = math.max(checker.guest_depth or 0, depth)
  if depth == limits.hosting_depth then
    scope:error("too-large", name.span, "machines may host each other at most %d deep", limits.hosting_depth)
  end
end

---@param scope Scope
---@param name Name of the machine, where it is used
---@param child Machine
---@param count integer of its instances
---@param role "host"|"owner"
function guests.admit(scope, name, child, count, role)
  local clock = scope.checker.machine.clock
  if child.clock ~= clock then
    scope
      :error(
        "hosting-mismatch",
        name.span,
        "'%s' counts time in %s, but its %s counts in %s",
        child.name,
        child.clock,
        role,
        clock
      )
      :help("give both machines the same 'clock'")
  end
  count_in(scope, name, child, count)
end

---@param scope Scope
---@param bindings { name: Name, value: Ast }[]
---@param child Machine
---@return Binding[]
function guests.bind(scope, bindings, child)
  local vars, seen = {}, {}
  for _, var in ipairs(child.root.vars) do
    vars[var.name] = var
  end
  return list.map(bindings, function(binding)
    local var = vars[binding.name.text]
    if not var then
      scope:unknown(("variable of '%s',"):format(child.name), binding.name, vars)
    elseif scope:declare(seen, "a bound variable", binding.name, binding.name) then
      scope:refer(binding.name, var.span)
      return { var = var, value = scope:check(binding.value, var.type) }
    end
  end)
end

return guests
