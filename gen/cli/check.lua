-- `detent check`

local listings = require("pipeline.listings")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local check = {
  summary = "Report what is wrong with a spec.",
  description = "Prints the errors and warnings that 'build' would, and writes nothing.",
}

function check.configure(command)
  spec.add_arguments(command)
  spec.add_build_options(command)
  command:option("--dump", "Print the checked hierarchy, or what it is lowered to."):choices({ "model", "plan" })
end

function check.run(args)
  local compilation =
    spec.compile(args, { options = spec.build_options(args), stop_after = "names", needs_machine = args.dump ~= nil })
  if compilation and args.dump then
    system.print(listings.dump(compilation, args.dump))
  end
  return compilation and 0 or 1
end

return check
