-- The options by which `draw` and `view` choose what a diagram shows.

local list = require("base.list")
local spec = require("cli.support.spec")
local suggest = require("base.suggest")
local system = require("cli.support.system")

local framing = {}

---@param command any
function framing.add_options(command)
  spec.add_machine_option(command, "Draw this machine instead of the last one in the file.")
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

---@param machine Machine
---@param name string
---@param program Program
---@return State
local function find_focus(machine, name, program)
  local state = machine.named.state[name] or name == machine.name and machine.root
  if not state then
    local member = machine.named.member[name]
    local other = member and member.machine
      or list.find(program.machines, function(each)
        return each.named.state[name]
      end)
    local fix = other and ("it is in '--machine %s'"):format(other.name) or suggest(name, machine.named.state)
    system.refuse("'%s' has no state '%s'%s", machine.name, name, fix and "; " .. fix or "")
  end
  return state.history and state.parent or state
end

---@param args table
---@param program Program
---@param script? { path: string, text: string } that is to be shown
---@return Machine
---@return DiagramOptions
function framing.choose(args, program, script)
  local depth, machine = read_depth(args.depth), spec.machine(args, program, script)
  return machine, { depth = depth, focus = args.focus and find_focus(machine, args.focus, program) }
end

return framing
