-- Puts a new instance of the interpreter into a given situation, without running any action.

local evaluate = require("interp.eval").value
local expr = require("base.expr")
local list = require("base.list")
local machine_model = require("model.machine")
local types = require("base.types")
local value = require("base.value")
local work = require("interp.work")

---All that one instance holds between calls. What is missing is as after `init`, or as its state is entered.
---@class Situation
---@field machine Machine
---@field active table<State, State|true> as in an instance
---@field stack { branch: State, suspended: table<State, State|true>, top: State }[]
---@field result integer
---@field seed? integer
---@field authority? Named
---@field params { tunable: Tunable, value: any }[] of the whole, in the outermost
---@field held table<string, table<any, any>> by the kind of a piece and its subject; "set" has all variables
---@field statuses table<Status, integer|true>
---@field memory table<State, State>
---@field histories table<State, table<State, State>>
---@field deferred Message[]
---@field delayed Message[]
---@field requests { state: State, how: How? }[]
---@field outputs { output: Output, args: Value[] }[]
---@field guests table<State, Situation>
---@field members table<Member, table<integer, Situation>> from 0

---@alias MakeValue fun(held: any, type: Type): any gives the machine its copy of a script's value

---@type fun(self: Interpreter, situation: Situation, made: MakeValue)
local restore

---@param self Interpreter
---@param node Expr
---@return any value zero if it would take a call, or could fault
local function quietly(self, node)
  if expr.is_pure(node) then
    return evaluate(self, node)
  end
  return value.zero(node.type)
end

---@param self Interpreter
---@param situation Situation
---@param state State active or suspended
---@param made MakeValue
local function activate(self, situation, state, made)
  local held = situation.held
  local activation = { elapsed = held.elapsed[state] or 0, timers = {}, ran = {}, answered = {} }
  activation.result, activation.running = held.work[state] or types.results.running, held.running[state]
  activation.wait_left, activation.child_time = held.wait[state] or 0, held.owed[state] or 0
  activation.is_fresh, self.activations[state] = held.fresh[state] or false, activation
  for _, var in ipairs(state.parent and state.vars or {}) do
    if held.set[var] == nil then
      self.values[var] = quietly(self, var.initial)
    end
  end
  for _, row in ipairs(machine_model.rows_of(state)) do
    activation.ran[row], activation.answered[row] = held.ran[row], held.answered[row]
    activation.timers[row] = row.duration
      and {
        period = row.duration.tag ~= "const" and held.period[row] or quietly(self, row.duration),
        clock = row.trigger == "after" and activation.elapsed or held.clock[row] or 0,
        fired = held.fired[row],
      }
  end
  if situation.guests[state] then
    activation.child = work.new_guest(self, state)
    restore(activation.child, situation.guests[state], made)
  end
end

---@param messages table[] events or outputs
---@param made MakeValue
---@return table[]
local function copied(messages, made)
  return list.map(messages, function(message)
    local args = {}
    for place, param in ipairs((message.event or message.output).params) do
      local given = message.args[place]
      args[place] = made(given == nil and value.blank(param.type) or given or false, param.type)
    end
    return list.with(message, { args = args })
  end)
end

function restore(self, situation, made)
  local machine = self.machine
  for _, setting in ipairs(situation.params) do
    self.params[setting.tunable] = setting.value
  end
  for _, state in ipairs(machine_model.all_states(machine)) do
    for _, var in ipairs(state.vars) do
      if situation.held.set[var] ~= nil then
        self.values[var] = made(situation.held.set[var], var.type)
      end
    end
  end
  self.result, self.random, self.authority =
    situation.result, situation.seed or 0, situation.authority or self.authority
  self.fault_reason = self.result == types.results.faulted and "before the restore" or nil
  self.active, self.statuses, self.memory =
    list.with(situation.active), list.with(situation.statuses), list.with(situation.memory)
  self.histories, self.requests = list.with(situation.histories), list.join(situation.requests)
  self.stack = list.map(situation.stack, function(entry)
    return list.with(entry)
  end)
  for _, queue in ipairs({ "deferred", "delayed", "outputs" }) do
    self[queue] = copied(situation[queue], made)
  end
  for _, member in ipairs(machine.members) do
    for place, child in ipairs(self.members[member]) do
      if situation.members[member][place - 1] then
        restore(child, situation.members[member][place - 1], made)
      end
    end
  end
  local live = self:active_states()
  for _, entry in ipairs(self.stack) do
    list.extend(live, self:active_states(entry.top, entry.suspended))
  end
  table.sort(live, function(a, b)
    return a.index < b.index
  end)
  for _, state in ipairs(live) do
    activate(self, situation, state, made)
  end
end

return restore
