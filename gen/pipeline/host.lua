-- Adds what the options of `detent verify` say about the host to what the spec declares.

local check = require("check")
local diagnostic = require("base.diagnostic")
local list = require("base.list")
local machine_model = require("model.machine")
local source = require("base.source")
local suggest = require("base.suggest")
local tuning = require("model.tuning")

---@param machine Machine
---@param prefix string
---@param found table<string, any>
---@return table<string, any> found the functions of the machine, and as MACHINE.NAME those of the machines inside it
local function functions_of(machine, prefix, found)
  for _, callee in ipairs(machine.functions) do
    found[prefix .. callee.name] = callee
  end
  for _, inner in ipairs(machine_model.inner_machines(machine)) do
    functions_of(inner, inner.name .. ".", found)
  end
  return found
end

---@param machine Machine
---@param prefix string
---@param found table<string, any>
---@return table<string, any> found the variables of the machine, and as MACHINE.NAME those of its members
local function variables_of(machine, prefix, found)
  for _, var in ipairs(machine.root.vars) do
    found[prefix .. var.name] = var
  end
  for _, member in ipairs(machine.members) do
    variables_of(member.machine, member.machine.name .. ".", found)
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
  local known, report = variables_of(machine, "", functions_of(machine, "", {})), diagnostic.report()
  for _, event in ipairs(machine.events) do
    by_name(not event.route and event.params or {}, known, event.name .. ".")
  end
  for _, tunable in ipairs(tuning.within(machine)) do
    known[tuning.name(machine, tunable)] = tunable
  end
  local name, range = setting:match("^%s*(.-)%s*=(.*)$")
  local subject = known[name]
  if not name then
    return ("--range takes NAME=RANGE, as in speed=0..10, not '%s'"):format(setting)
  elseif not subject then
    return unknown("range", name, "variable, param, hook or EVENT.PARAMETER", known)
  end
  local is_tuned = list.index(tuning.within(machine), subject) ~= nil
  local domain = check.range(machine, source.new("--range", range), subject.type, report, is_tuned)
  if not domain then
    return ("--range %s: %s"):format(setting, report.items[1].message)
  end
  subject.domain, subject.is_host = domain, subject.initial and true
  return nil
end

---@param machine Machine
---@param name string
---@return string? complaint
local function set_host(machine, name)
  local writable = variables_of(machine, "", by_name(machine.statuses, {}))
  if not writable[name] then
    return unknown("host", name, "machine-level variable or status", writable)
  end
  writable[name].is_host = true
  return nil
end

---@param machine Machine
---@param name string
---@param settings HostSettings
---@return string? complaint
local function set_internal(machine, name, settings)
  local events = by_name(machine.events, {})
  if not events[name] then
    return unknown("internal", name, "event", events)
  end
  settings.internal[events[name]] = true
  return nil
end

---A limit on requests that the spec never makes is there for the host's.
---@param machine Machine
---@return boolean
local function awaits_requests(machine)
  local makes_requests = false
  machine_model.each_stmt(machine, function(node)
    makes_requests = makes_requests or node.tag == "request"
  end)
  return machine.takes_requests and not makes_requests
end

---Each option holds for every machine that it suits, and has to suit one.
---@param machines Machine[] their variables, statuses, parameters and functions are changed
---@param options { host: string[], range: string[], internal: string[], requests: boolean? }
---@return table<Machine, HostSettings>? settings
---@return string? complaint
return function(machines, options)
  local settings, wishes = {}, {}
  for _, machine in ipairs(machines) do
    settings[machine] = { requests = options.requests or awaits_requests(machine), internal = {} }
  end
  for name in table.concat(options.host, ","):gmatch("[^,]+") do
    wishes[#wishes + 1] = { apply = set_host, word = name }
  end
  for name in table.concat(options.internal, ","):gmatch("[^,]+") do
    wishes[#wishes + 1] = { apply = set_internal, word = name }
  end
  for _, setting in ipairs(options.range) do
    wishes[#wishes + 1] = { apply = set_range, word = setting }
  end
  for _, wish in ipairs(wishes) do
    local complaints = list.map(machines, function(machine)
      return wish.apply(machine, wish.word, settings[machine])
    end)
    if #complaints == #machines then
      -- The one that says most is from the machine that was meant.
      return nil,
        list.find(complaints, function(complaint)
          return not complaint:find("^%S+ the machine has no ") or complaint:find("; did you mean")
        end) or complaints[1]
    end
  end
  return settings
end
