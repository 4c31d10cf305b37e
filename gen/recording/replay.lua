-- Turns the steps of a recording into a script that gives the machine the same inputs, and expects what it did.

local checkpoints = require("recording.checkpoints")
local commands = require("recording.commands")
local expected = require("recording.expected")
local instances = require("model.instances")
local list = require("base.list")
local pieces = require("model.pieces")
local runs = require("recording.runs")
local types = require("base.types")
local value = require("base.value")
local with_guests = require("script.guests")

---@class Replay
---@field script string
---@field shortfall? string why it ends before the recording does
---@field halts boolean the target stopped at a broken invariant
---@field runs integer how many the recording has that could be replayed

---@class Replaying
---@field machine Machine
---@field is_shared table<string, boolean> the names of functions that several of the machines have
---@field repeating table<string, string> the answer that each stub has come to
---@field known RecordedState what the script has set or expected so far
---@field literal ShowValue
---@field keeps_outputs boolean the script takes them just where the target did

local replay = {}

local BANNER = "// Replays a recording. Written by detent trace.\n"
local SETTINGS = list.words("set seed authority")
local UNSAYABLE = { __name = "no script can say this" }

---@param format string
---@param ... any
local function give_up(format, ...)
  error(setmetatable({ reason = format:format(...) }, UNSAYABLE))
end

---@param memory RecordedMemory
---@return ShowValue
local function literals(memory)
  local function of_scalar(held, type)
    held = type.kind == "ptr" and math.type(held) and memory:struct_at(held, type) or held
    return commands.literal(held, type) or give_up("%s is no member of the enum '%s'", held, type.name)
  end
  return function(held, type)
    return commands.whole(held, type, of_scalar)
  end
end

---@param main Machine
---@return table<string, boolean> is_shared
local function shared_names(main)
  local is_shared = {}
  for _, machine in ipairs(with_guests(main)) do
    for _, callee in ipairs(machine.functions) do
      is_shared[callee.name] = is_shared[callee.name] ~= nil
    end
  end
  return is_shared
end

---@param hook TraceRecord
---@return boolean
local function can_act(hook)
  return hook.callee.is_hook and not hook.callee.is_const
end

---What a hook did, as a command for its block.
---@param self Replaying
---@param record TraceRecord
---@param hook TraceRecord
---@return string? command nil if a block of that hook cannot reach the instance
local function command_for(self, record, hook)
  local party, machine = record.of, record.of.machine
  if party == hook.of or not record.command and instances.prefix(party, hook.of) then
    return commands.text(record.command or commands.setting(record, hook.of), machine, self.literal, "; ")
  elseif not party.outer or not record.command and instances.prefix(party) then
    return "host " .. commands.text(record.command or commands.setting(record), machine, self.literal, "; host ")
  end
end

---Adds what a hook did to its block. A write to another instance is recorded late, but before anything used the
---value, so the last hook that could have made it will do.
---@param self Replaying
---@param record TraceRecord
---@param around? ReplayedAnswer the hook that was running
---@param earlier ReplayedAnswer[] the hooks of the step that can act
local function add_deed(self, record, around, earlier)
  local hook = around and around.hook
  if record.tunable and around then
    return table.insert(around.deeds, (command_for(self, record, around.hook)))
  end
  local is_late = not record.command and not (hook and hook.of == record.of)
  if hook and not is_late and not can_act(hook) then
    local what = hook.callee.is_const and "const hook" or "extern"
    give_up("the machine was changed during the %s '%s', which a stub cannot do", what, hook.callee.name)
  elseif record.command and record.command.tag == "refused" then
    return
  end
  local candidates = is_late and earlier or { around }
  for place = #candidates, 1, -1 do
    local command = command_for(self, record, candidates[place].hook)
    if command then
      return table.insert(candidates[place].deeds, command)
    end
  end
  if is_late then
    give_up("'%s' of %s was written where no stub can write it", record.var.name, record.of.name)
  end
  give_up(
    "the hook '%s' called a machine other than its own and the outermost, which a stub cannot do",
    assert(hook).callee.name
  )
end

---What a function answers in a script that has no stub for it.
---@param self Replaying
---@param type Type
---@return string literal or the nearest, if the language has none
---@return boolean is_exact
local function unstubbed(self, type)
  if type == types.void then
    return "", true
  end
  local is_sayable, blank = pcall(self.literal, value.blank(type), type)
  return is_sayable and blank or self.literal(value.zero(type), type), is_sayable
end

---@class ReplayedAnswer
---@field hook TraceRecord
---@field text string
---@field deeds string[]

---The commands that give a struct what the machine found in it.
---@param self Replaying
---@param record TraceRecord
---@param separator? string
---@return string
local function finding(self, record, separator)
  if record.is_sudden then
    give_up("%s while no hook ran, which a script cannot do", (commands.changes(record):gsub(" = ", " became ", 1)))
  end
  return commands.text(commands.setting(record), self.machine, self.literal, separator)
end

---The answers that each function gave during a step, with their blocks, in the order of the calls.
---@param self Replaying
---@param step RecordedStep
---@return { name: string, silent: string?, zero: string, [integer]: ReplayedAnswer }[]
---@return string[] settings of the structs that the step reads, which can come before it
local function answers_in(self, step)
  local functions, open, settings, acting, latest = {}, {}, {}, {}, nil
  for _, record in ipairs(step.records) do
    local around = open[record.depth - 1]
    if record.what == "hook" then
      local callee = record.callee
      local name = (self.is_shared[callee.name] and record.of.machine.name .. "." or "") .. callee.name
      if not functions[name] then
        local zero, is_exact = unstubbed(self, callee.type)
        functions[name] = { name = name, zero = zero, silent = is_exact and (zero == "" and "{}" or zero) or nil }
        table.insert(functions, functions[name])
      end
      latest = { hook = record, text = functions[name].zero, deeds = {} }
      open[record.depth], acting[#acting + 1] = latest, can_act(record) and latest or nil
      table.insert(functions[name], latest)
    elseif record.what == "answer" then
      local type = record.callee.type
      -- A task takes any answer past the last for a fault.
      local held = type == types.result and math.min(record.value, types.results.faulted) or record.value
      latest, open[record.depth] = open[record.depth], nil
      acting[#acting + 1] = can_act(latest.hook) and latest or nil
      latest.text = type ~= types.void and self.literal(held, type) or ""
    elseif record.what == "read" and record.was_used then
      -- If a hook's own call of the machine read it, it had changed before that call.
      local setting, deeds = finding(self, record, "; "), assert(latest).deeds
      local is_in_deed = open[record.depth - 2] == latest and deeds[1]
      table.insert(deeds, #deeds + (is_in_deed and 0 or 1), setting)
    elseif record.what == "read" and not record.is_zeroed then
      settings[#settings + 1] = finding(self, record)
    elseif record.what == "written" or around and record.what == "call" then
      add_deed(self, record, around, acting)
    elseif around and record.reason == "reentry" then
      -- The hook called `load`, which has no record if it fails. A `start` faults in the same way.
      add_deed(self, list.with(record, { command = { tag = "start" } }), around, acting)
    end
  end
  return functions, settings
end

---The settings and stubs that a step needs, apart from the stubs that would answer so anyway.
---@param self Replaying
---@param step RecordedStep
---@return string[]
local function preparations(self, step)
  local functions, settings = answers_in(self, step)
  return list.extend(
    settings,
    list.map(functions, function(calls)
      local silent = calls.silent
      local answers = list.map(calls, function(answer)
        local block = answer.deeds[1] and ("{ %s }"):format(table.concat(answer.deeds, "; "))
        return answer.text == "" and (block or silent) or block and answer.text .. " " .. block or answer.text
      end)
      while answers[2] and answers[#answers] == answers[#answers - 1] do
        answers[#answers] = nil
      end
      local is_needed = answers[2] or answers[1] ~= (self.repeating[calls.name] or silent)
      self.repeating[calls.name] = answers[#answers]
      return is_needed and ("stub %s = %s"):format(calls.name, table.concat(answers, ", ")) or nil
    end)
  )
end

---@param self Replaying
---@param calls RecordedCall[]
---@return string[]
local function spelt(self, calls)
  return list.map(calls, function(call)
    return commands.text(call, self.machine, self.literal)
  end)
end

---@param self Replaying
---@param step RecordedStep that ends with a whole checkpoint
---@return string[]
local function restoring(self, step)
  if assert(checkpoints.whole_in(step)).fingerprint ~= pieces.fingerprint(self.machine) then
    give_up("the variables or the work of its states are not those of this spec")
  end
  return checkpoints.restore(step, self.literal) or { give_up("a checkpoint makes no sense") }
end

---@param self Replaying
---@param step RecordedStep
---@return string[]
local function lines_of(self, step)
  local call = step.command
  if not call then
    give_up("records were lost: %s", step.lost)
  end
  ---@cast call RecordedCall
  if call.tag == "load" and checkpoints.whole_in(step) then
    return list.join({ "// A snapshot was loaded." }, restoring(self, step))
  elseif call.tag == "begin" or call.tag == "load" then
    give_up(
      call.tag == "load" and "a snapshot was loaded, and scripts cannot hold one" or "the recording was interrupted"
    )
  elseif call.tag == "refused" then
    return { "// " .. step.text }
  elseif call.tag == "checkpoint" then
    return {}
  elseif call.tag == "take" then
    return self.keeps_outputs and { "take", expected.outputs({ { output = call.output, args = call.values } }) } or {}
  end
  local found = list.join(preparations(self, step), { commands.text(call, self.machine, self.literal) })
  if step.is_unfinished then
    return list.join({ "// The recording ends inside this call." }, found)
  end
  return SETTINGS[call.tag] and found or list.join(found, expected.after(step, self.known, self.keeps_outputs))
end

---Whether it matters when the target took its outputs: they overflowed, or a hook made room.
---@param steps RecordedStep[]
---@param first integer
---@param last integer
---@return boolean
local function depends_on_taking(steps, first, last)
  for index = first, last do
    for _, record in ipairs(steps[index].records) do
      if not record.of.outer and (record.reason == "outputs" or record.command and record.command.tag == "take") then
        return true
      end
    end
  end
  return false
end

---@param write fun(...: any): string[]
---@param ... any
---@return string[]? lines
---@return string? why_not
local function if_sayable(write, ...)
  local ok, lines = pcall(write, ...)
  if not ok and getmetatable(lines) ~= UNSAYABLE then
    error(lines, 0)
  end
  return ok and lines or nil, not ok and (lines --[[@as table]]).reason or nil
end

---@param self Replaying
---@param steps RecordedStep[]
---@param index integer
---@return string[]
local function opening_at(self, steps, index)
  local step = steps[index]
  if step.command.is_fresh then
    return spelt(self, runs.first_values(step))
  end
  local time = ("// The checkpoint at %d%s."):format(step.time, self.machine.clock)
  return list.join({ time }, restoring(self, step), spelt(self, runs.first_findings(steps, index)))
end

---Begins at the first checkpoint of a run that a script can say.
---@param self Replaying
---@param steps RecordedStep[]
---@param first integer
---@param after integer
---@return integer index
---@return string[]? lines
---@return string? why_not
local function opening(self, steps, first, after)
  local lines, why_not = if_sayable(opening_at, self, steps, first)
  for index = first + 1, lines and 0 or after - 1 do
    if not steps[index].command then
      break
    end
    lines = checkpoints.whole_in(steps[index]) and if_sayable(opening_at, self, steps, index)
    if lines then
      return index, lines
    end
  end
  return first, lines, why_not
end

---@param step RecordedStep
---@return boolean
local function breaks_invariant(step)
  return list.find(step.happenings, function(happening)
    return happening.reason == "invariant"
  end) ~= nil
end

---@param steps RecordedStep[]
---@param machine Machine
---@param run? integer from 1; the last if absent
---@return Replay? replay
---@return string? why_not
function replay.write(steps, machine, run)
  local firsts = runs.beginnings(steps)
  local first, after = firsts[run or #firsts], run and firsts[run + 1] or #steps + 1
  if not first then
    return nil, firsts[1] and ("there is no run %d; it has %d"):format(run, #firsts) or runs.why_none(steps[1])
  end
  local self = { machine = machine, is_shared = shared_names(machine), repeating = {} }
  self.literal, self.keeps_outputs = literals(steps[first].memory), depends_on_taking(steps, first, after - 1)
  local start, found, why_not = opening(self, steps, first, after)
  if not found then
    return nil, ("no script can start from its checkpoints: %s"):format(why_not)
  end
  self.known = steps[start]
  local shortfall, first_run, halts = nil, not self.known.command.is_fresh and "restore", false
  for index = start + 1, after - 1 do
    local step = steps[index]
    local lines, reason = if_sayable(lines_of, self, step)
    if not lines then
      shortfall = ("at %d%s, %s"):format(step.time, machine.clock, reason)
      found[#found + 1] = "// The replay ends early: " .. shortfall .. "."
      break
    end
    local tag = step.command.tag
    first_run = first_run or not (SETTINGS[tag] or tag == "checkpoint" or tag == "refused") and tag
    halts, self.known = halts or breaks_invariant(step), step
    list.extend(found, lines)
  end
  -- Without `init`, a script starts the machine by itself.
  local init = (first_run == "start" or first_run == "restore") and "" or "init\n"
  return {
    script = BANNER .. init .. (self.keeps_outputs and "keep outputs\n" or "") .. table.concat(
      list.join(found, { "" }),
      "\n"
    ),
    shortfall = shortfall,
    runs = #firsts,
    halts = halts,
  }
end

return replay
