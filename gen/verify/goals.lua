-- What a search looks for besides failures: a deadlock, and each `reachable`. The plans are changed to tell it.

local expr = require("base.expr")
local forms = require("verify.forms")
local ir = require("ir")
local layout = require("ir.layout")
local list = require("base.list")
local machine_model = require("model.machine")
local plans = require("ir.plan")
local stmt = require("base.stmt")
local types = require("base.types")

local goals = {}

---The number of a goal that is no `reachable`. Those count from 1.
goals.DEADLOCK = 0

---A row of the machine itself that takes an event of the host's in any state. With one, no search is needed to rule
---out a deadlock.
---@param translation Translation
---@return Row?
function goals.ever_ready(translation)
  local machine, is_sure = translation.machine, {}
  for _, call in ipairs(translation.calls) do
    is_sure[call.subject or false] = call.tag == "send" and not call.subject.blockers[1]
  end
  for _, state in ipairs(machine_model.all_states(machine)) do
    local guest = state.work and state.work.machine
    for _, event in ipairs(list.join(state.defers, guest and guest.events)) do
      is_sure[machine.named.event[event.name] or false] = false
    end
  end
  return list.find(machine_model.rows_of(machine.root), function(row)
    return not machine_model.may_hold_back(row)
      and list.find(row.events, function(event)
        return is_sure[event]
      end)
  end)
end

---Has each row that fires leave a mark. It is a plain assignment, so that the passes can do with it what they do.
---@param plan Plan is changed
local function mark_rows(plan)
  local fired = { name = "fired", key = "#fired", type = types.u8, role = "internal", owner = plan.root }
  plan.own.fired, plan.root.fields[#plan.root.fields + 1] = fired, fired
  layout.arrange(plan)
  local mark = stmt.new.assign(fired, expr.new.const(fired.type, 1))
  for _, rule in ipairs(plan.rules) do
    rule.action = rule.kind ~= "defer" and list.join({ mark }, rule.action) or rule.action
  end
end

---Lowering has listed each `reachable` as an invariant. It becomes one that holds, and tells when its condition does.
---@param plan Plan is changed
---@param reachables Invariant[]
local function note_reachables(plan, reachables)
  for _, node in ipairs(plans.nodes(plan)) do
    for _, invariant in ipairs(node.invariants) do
      local number = list.index(reachables, invariant.reachable)
      if number then
        local is_true = expr.new.invoke(types.bool, invariant.holds)
        local body = { stmt.new.answer(forms.call("may_reach", types.bool, number, is_true)) }
        invariant.holds = ir.procedure({ name = "reaching", body = body, type = types.bool, is_query = true })
        table.insert(plan.procs, invariant.holds)
      end
    end
  end
end

---@param plan Plan that has been rewritten; it is changed
---@param reachables Invariant[] of all machines
function goals.prepare(plan, reachables)
  mark_rows(plan)
  note_reachables(plan, reachables)
end

return goals
