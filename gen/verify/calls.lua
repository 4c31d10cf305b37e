-- The calls that a host may make, each with its name in the model, its C and its command in a script.

local list = require("base.list")
local text = require("syntax.text")

---@class Call
---@field number integer from 1
---@field tag "start"|"wait"|"authority"|"send"|"input"|"tick"|"apply"|"clear"|"request"
---@field subject? any
---@field name string in Promela
---@field command string without arguments

---What the command line adds to the spec's own account of its host.
---@class HostSettings
---@field requests? boolean the host may request any state
---@field internal table<Event, boolean> events that the host never sends

---@param machine Machine
---@param settings HostSettings
---@return Call[]
return function(machine, settings)
  local calls, taken = {}, {}
  local function add(tag, subject)
    local name = tag:upper() .. (subject and "_" .. subject.name:gsub("[^A-Za-z0-9_]", "_"):sub(1, 60) or "")
    while taken[name] do
      name = name .. "_"
    end
    local command = subject and tag .. " " .. text.name(subject.name) or tag == "wait" and "tick" or tag
    taken[name] = true
    calls[#calls + 1] = { number = #calls + 1, tag = tag, subject = subject, name = name, command = command }
  end
  add("start")
  add("wait") -- see support/deadlock.h
  for _, event in ipairs(machine.events) do
    if not (settings.internal[event] or event.route) then
      add("send", event)
    end
  end
  for _, input in ipairs(machine.inputs) do
    add("input", input)
  end
  add("tick")
  for _, status in
    ipairs(list.filter(machine.statuses, function(each)
      return each.is_host
    end))
  do
    add("apply", status)
    add("clear", status)
  end
  for _, authority in ipairs(machine.authorities) do
    add("authority", authority)
  end
  if settings.requests then
    add("request")
  end
  return calls
end
