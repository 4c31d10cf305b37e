-- Refuses a machine whose arrays and structs would make an instance too large.

local limits = require("base.limits")
local list = require("base.list")
local machine_model = require("model.machine")

---@param scope Scope the machine's own
return function(scope)
  local checker, machine, total = scope.checker, scope.checker.machine, 0
  local function add(bytes, span)
    if checker.report.errors == 0 and total <= limits.instance_bytes and total + bytes > limits.instance_bytes then
      scope
        :error(
          "too-large",
          span,
          "the arrays and structs of an instance may take at most %d MiB",
          limits.instance_bytes >> 20
        )
        :help("keep large data in C, and reach it through a 'ptr' or an 'extern'")
    end
    total = math.min(total + bytes, limits.instance_bytes + 1)
  end
  for _, state in ipairs(machine_model.all_states(machine)) do
    for _, var in ipairs(state.vars) do
      add(var.type.bytes or 0, var.span)
    end
    if state.work and state.work.machine then
      add(state.work.machine.scope.checker.data_bytes, state.work.span)
    end
  end
  for _, member in ipairs(machine.members) do
    add(member.count * member.machine.scope.checker.data_bytes, member.span)
  end
  -- Each place in a queue has room for the arguments of any event.
  local function add_queue(events, places, span)
    local largest = 0
    for _, event in ipairs(events) do
      local bytes = 0
      for _, param in ipairs(event.params or event.given) do
        bytes = bytes + (param.type.bytes or 0)
      end
      add(math.max(bytes - largest, 0) * places, span or event.span)
      largest = math.max(largest, bytes)
    end
  end
  add_queue(machine.events, machine.limits.queue + (machine.limits.posts or 0))
  add_queue(machine.outputs, machine.limits.outputs)
  for _, member in ipairs(machine.members) do
    add_queue(list.join(member.machine.events, member.spawnings), machine.limits.messages, member.span)
  end
  checker.data_bytes = total
end
