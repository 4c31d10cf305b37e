-- The model as text, for `--dump model` and for tests.

local domain = require("base.domain")
local expr = require("base.expr")
local list = require("base.list")
local machine = require("model.machine")
local stmt = require("base.stmt")
local writer = require("base.writer")

---@param subject Variable|Parameter|Function|Tunable
---@return string
local function typed(subject)
  local range = subject.domain and " in " .. domain.show(subject.domain, subject.type) or ""
  return ("%s: %s%s"):format(subject.name, subject.type.name, range)
end

---What the machine assumes of its host, beside its variables.
---@param out Writer
---@param subject Machine
local function dump_assumptions(out, subject)
  for _, tunable in ipairs(subject.tunables) do
    out:line("param %s = %s", typed(tunable), expr.show(tunable.initial))
  end
  for _, status in ipairs(subject.statuses) do
    if status.is_host then
      out:line("host status %s", status.name)
    end
  end
  for _, event in ipairs(subject.events) do
    for _, param in ipairs(event.params) do
      if param.domain then
        out:line("parameter %s.%s", event.name, typed(param))
      end
    end
  end
  for _, callee in ipairs(subject.functions) do
    if callee.is_const then
      out:line("const hook %s", callee.name)
    end
    if callee.domain then
      out:line("answer %s", typed(callee))
    end
  end
end

---@param out Writer
---@param state State
local function dump_state(out, state)
  out:open("%s %s {", state.final and "final" or state.kind, state.name)
  for _, var in ipairs(state.vars) do
    out:line("%svar %s = %s", var.is_host and "host " or "", typed(var), expr.show(var.initial))
  end
  for _, invariant in ipairs(state.invariants) do
    out:line("invariant %s", expr.show(invariant.condition))
  end
  for _, chooser in ipairs(list.join({ state }, state.histories)) do
    local initial = chooser.initial
    if initial or chooser.history then
      local what = chooser.history and chooser.history .. " history " .. chooser.name or "initial"
      local targets = initial and table.concat(list.names(initial.states), ", ") or ""
      out:line("%s %s -> %s", what, stmt.show(initial and initial.action or {}), targets)
    end
  end
  for _, role in ipairs({ "enter", "exit", "discard", "update", "after_work" }) do
    if #state[role] > 0 then
      out:line("%s %s", role, stmt.show(state[role]))
    end
  end
  for _, role in ipairs({ "utility", "rank" }) do
    if state[role] then
      out:line("%s %s", role, expr.show(state[role]))
    end
  end
  if state.work then
    out:line(
      "work %s %s",
      state.work.repeats and "repeat" or "once",
      state.work.machine and state.work.machine.name or ""
    )
    machine.each_work_node(state.work.tree, function(node)
      out:line("  %s %s", node.tag, node.value and expr.show(node.value) or #node.children)
    end)
  end
  for _, row in ipairs(list.join(state.any_rows, state.rows)) do
    local target = row.target
      and (" -> %s %s"):format(row.target.kind, table.concat(list.names(row.target.states), ", "))
    local trigger = (row.is_any and "any " or "") .. row.trigger_text
    out:line(
      "%s: %s %s%s",
      trigger,
      expr.show(row.condition),
      stmt.show(row.action),
      target or row.continues and " continue" or ""
    )
  end
  for _, child in ipairs(state.children) do
    dump_state(out, child)
  end
  out:close()
end

---@param program Program
---@return string
return function(program)
  local out = writer.new()
  for _, subject in ipairs(program.machines) do
    dump_state(out, subject.root)
    dump_assumptions(out, subject)
  end
  return out:result()
end
