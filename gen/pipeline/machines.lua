-- Which machines of a spec a command works on.

local list = require("base.list")
local machine_model = require("model.machine")
local suggest = require("base.suggest")

local machines = {}

---@param program Program
---@return Machine[] machines those that no other hosts, in the order of the file
function machines.outermost(program)
  local is_hosted = machine_model.hosted_in(program)
  return list.filter(program.machines, function(machine)
    return not is_hosted[machine]
  end)
end

---@param program Program
---@param name? string the last machine of the file, if absent
---@return Machine? machine
---@return string? complaint
function machines.find(program, name)
  local named = {}
  for _, machine in ipairs(program.machines) do
    named[machine.name] = machine
  end
  if name and not named[name] then
    local known = "there is " .. table.concat(list.names(program.machines), ", ")
    return nil, ("there is no machine '%s'; %s"):format(name, suggest(name, named) or known)
  end
  return named[name] or program.main
end

---The machine that a script names in a line `// machine: NAME`. Any other such line is only a comment.
---@param program Program
---@param script string
---@return Machine? machine
---@return string? complaint if the line has one word, and no machine has that name
function machines.named_by(program, script)
  local lines = "\n" .. script:gsub("^\239\187\191", "")
  local name = lines:match("[\r\n][ \t]*//[ \t]*machine:[ \t]*([^\r\n]*[^%s])")
  if not name then
    return nil
  end
  local machine, complaint = machines.find(program, name)
  return machine, not name:find("%s") and complaint or nil
end

---@param program Program
---@param machine Machine
---@return string line by which a script names it; empty if the spec has no other
function machines.comment(program, machine)
  local is_plain = machine == program.main and not machines.outermost(program)[2]
  return is_plain and "" or ("// machine: %s\n"):format(machine.name)
end

---@param checked Compilation
---@param machine Machine
---@return Compilation checked whose later passes, and scripts, take that machine for the main one
function machines.centred_on(checked, machine)
  return list.with(checked, { program = list.with(checked.program, { main = machine }) })
end

return machines
