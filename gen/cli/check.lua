-- `detent check`

local list = require("base.list")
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
  command
    :option("--dump", "Print the checked hierarchy, its plan, its step, or what a pass makes of that.")
    :argname("<stage>")
    :choices(list.join({ "model", "plan", "step" }, listings.PASSES))
end

function check.run(args)
  local job = { options = spec.build_options(args), needs_machine = args.dump ~= nil, last_pass = args.dump }
  job.stop_after = list.index(listings.PASSES, args.dump) and "opt" or args.dump == "step" and "step" or "names"
  local compilation = spec.compile(args, job)
  if compilation and args.dump then
    system.print(listings.dump(compilation, args.dump))
  end
  return compilation and 0 or 1
end

return check
