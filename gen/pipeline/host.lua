-- Adds what the options of `detent verify` say about the host to what the spec declares.

local check = require("check")
local diagnostic = require("base.diagnostic")
local list = require("base.list")
local machine_model = require("model.machine")
local source = require("base.source")
local suggest = require("base.suggest")

---@param machine Machine
---@param prefix string
---@param found table<string, any>
---@return table<string, any> found the functions of the machine, and as MACHINE.NAME those of its guests
local function functions_of(machine, prefix, found)
  for _, callee in ipairs(machine.functions) do
    found[prefix .. callee.name] = callee
  end
  for _, state in ipairs(machine_model.all_states(machine)) do
    local guest = state.work and state.work.machine
    if guest then
      functions_of(guest, guest.name .. ".", found)
    end
  end
  return found
end

---@param items Named[]
---@param found table<string, any>
---@param prefix? string
---@return table<string, any> found
local function by_name(items, found, prefix)
  for _, item in ipairs(items) do
    found[(prefix or "") .. item.name] = item
  end
  return found
end

---@param option string
---@param name string
---@param what string
---@param known table<string, any>
---@return string
local function unknown(option, name, what, known)
  local fix = suggest(name, known)
  return ("--%s: the machine has no %s '%s'%s"):format(option, what, name, fix and "; " .. fix or "")
end

---@param machine Machine
---@param setting string NAME=RANGE
---@return string? complaint
local function set_range(machine, setting)
  local known, report = by_name(machine.root.vars, functions_of(machine, "", {})), diagnostic.report()
  for _, event in ipairs(machine.events) do
    by_name(event.params, known, event.name .. ".")
  end
  local name, range = setting:match("^%s*(.-)%s*=(.*)$")
  local subject = known[name]
  if not name then
    return ("--range takes NAME=RANGE, as in speed=0..10, not '%s'"):format(setting)
  elseif not subject then
    return unknown("range", name, "variable, hook or EVENT.PARAMETER", known)
  end
  subject.domain = check.range(machine, source.new("--range", range), subject.type, report)
  subject.is_host = list.index(machine.root.vars, subject) and true
  return not subject.domain and ("--range %s: %s"):format(setting, report.items[1].message) or nil
end

---@param machine Machine its variables, statuses, parameters and functions are changed
---@param options { host: string[], range: string[], internal: string[], requests: boolean? }
---@return HostSettings? settings
---@return string? complaint
return function(machine, options)
  local settings = { requests = options.requests, internal = {} }
  local writable, events = by_name(machine.root.vars, by_name(machine.statuses, {})), by_name(machine.events, {})
  for name in table.concat(options.host, ","):gmatch("[^,]+") do
    if not writable[name] then
      return nil, unknown("host", name, "machine-level variable or status", writable)
    end
    writable[name].is_host = true
  end
  for name in table.concat(options.internal, ","):gmatch("[^,]+") do
    if not events[name] then
      return nil, unknown("internal", name, "event", events)
    end
    settings.internal[events[name]] = true
  end
  for _, setting in ipairs(options.range) do
    local complaint = set_range(machine, setting)
    if complaint then
      return nil, complaint
    end
  end
  -- A limit on requests that the spec never makes is there for the host's.
  local makes_requests = false
  machine_model.each_stmt(machine, function(node)
    makes_requests = makes_requests or node.tag == "request"
  end)
  settings.requests = settings.requests or machine.takes_requests and not makes_requests
  return settings
end
