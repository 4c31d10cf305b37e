-- The options by which `draw` and `view` choose what a diagram shows.

local list = require("base.list")
local suggest = require("base.suggest")
local system = require("cli.support.system")

local framing = {}

---@param command any
function framing.add_options(command)
  command:option("--machine", "Draw this machine instead of the last one in the file."):argname("<name>")
  command:option("--focus", "Draw only this state, and the rows that lead in and out of it."):argname("<state>")
  command:option("--depth", "Draw this many levels below the machine or the focus."):argname("<n>")
end

---@param word? string
---@return integer?
local function read_depth(word)
  local depth = word and word:find("^%d+$") and math.floor(math.min(tonumber(word) or 0, 1 << 30)) or nil
  if word and (depth or 0) < 1 then
    system.refuse("--depth needs a whole number from 1, not '%s'", word)
  end
  return depth
end

---@param program Program
---@param name? string
---@return Machine
local function find_machine(program, name)
  local named = {}
  for _, machine in ipairs(program.machines) do
    named[machine.name] = machine
  end
  if name and not named[name] then
    local known = "there is " .. table.concat(list.names(program.machines), ", ")
    system.refuse("there is no machine '%s'; %s", name, suggest(name, named) or known)
  end
  return named[name] or assert(program.main)
end

---@param machine Machine
---@param name string
---@param program Program
---@return State
local function find_focus(machine, name, program)
  local state = machine.named.state[name] or name == machine.name and machine.root
  if not state then
    local other = list.find(program.machines, function(each)
      return each.named.state[name]
    end)
    local fix = other and ("it is in '--machine %s'"):format(other.name) or suggest(name, machine.named.state)
    system.refuse("'%s' has no state '%s'%s", machine.name, name, fix and "; " .. fix or "")
  end
  return state.history and state.parent or state
end

---@param args table
---@param program Program
---@return Machine
---@return DiagramOptions
function framing.choose(args, program)
  local depth, machine = read_depth(args.depth), find_machine(program, args.machine)
  return machine, { depth = depth, focus = args.focus and find_focus(machine, args.focus, program) }
end

return framing
