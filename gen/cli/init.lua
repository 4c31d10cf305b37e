-- The command line: picks the subcommand, and turns whatever goes wrong into a message and an exit status.

local is_out_of_memory = require("base.exhaustion")
local shipped = require("cli.support.shipped")
local system = require("cli.support.system")
local version = require("base.version")

---A subcommand. `run` answers the exit status.
---@class Subcommand
---@field summary string
---@field description string
---@field configure fun(command: any)
---@field run fun(args: table, parser: any): integer

local SUBCOMMANDS =
  { "new", "build", "check", "run", "test", "trace", "draw", "view", "verify", "import", "fmt", "lsp", "install" }

---The action of a flag that prints a text and ends the run.
---@param text string
---@return function
local function printing(text)
  return function()
    system.print(text)
    os.exit(0)
  end
end

---@return any
local function new_parser()
  system.need("lpeg", "lua-lpeg")
  local parser = system.need("argparse", "lua-argparse")("detent", "Compiles a state machine spec (.hsm) to static C.")
  parser:command_target("command"):help_max_width(100):usage_max_width(100)
  parser:epilog(
    "Try 'detent COMMAND --help'.\n"
      .. "Exit status: 0 done, 1 the input is wrong or an expectation failed, 2 the call is wrong,\n"
      .. "3 'verify' could not decide."
  )
  parser:flag("--version", "Print the version and exit."):action(printing("detent " .. version .. "\n"))
  if shipped.bundle then
    parser:flag("--licenses", "Print the licences of the libraries inside."):action(printing(shipped.bundle.notices))
  end
  for _, name in ipairs(SUBCOMMANDS) do
    local subcommand = require("cli." .. name) ---@type Subcommand
    subcommand.configure(parser:command(name, subcommand.description):summary(subcommand.summary))
  end
  -- argparse would exit with 1, which here means that the input is wrong.
  function parser.error(failed, message)
    system.refuse("%s\n%s", message, failed:get_usage())
  end
  return parser
end

---@param arguments string[]
---@return integer status
return function(arguments)
  -- The heap only grows during most runs, so collecting often would find little.
  collectgarbage("incremental", 400)
  local command
  local ok, outcome = xpcall(function()
    local parser = new_parser()
    local args = parser:parse(arguments)
    command = args.command
    return require("cli." .. args.command).run(args, parser)
  end, system.with_traceback)
  system.clean_up()
  if ok then
    return outcome
  elseif is_out_of_memory(outcome) then
    collectgarbage()
    system.tell("error", "there is not enough memory; free some, raise the limit (ulimit -v), or split the input")
    -- From `verify`, 1 would say that the machine is broken.
    return command == "verify" and 3 or 1
  elseif type(outcome) == "table" then
    system.tell("error", outcome.message)
    return outcome.status
  elseif tostring(outcome):find("interrupted!") then
    return 130
  end
  io.stderr:write("detent: internal error: ", tostring(outcome), "\n")
  io.stderr:write("This is a bug in Detent. Please report it with the input; DETENT_DEBUG=1 shows where it happened.\n")
  return 1
end
