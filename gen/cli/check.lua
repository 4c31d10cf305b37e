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
  command
    :option("--against", "Also list the edits since this older spec that would lose or refuse its snapshots.")
    :argname("<old>")
end

---@param args table
---@return integer status
local function compare(args)
  if args.dump then
    system.refuse("--against and --dump cannot be given together")
  end
  local options = spec.build_options(args)
  if options.parts and not options.parts.snapshots then
    system.refuse("--against compares snapshots, which this minimal build lacks; add '--with snapshots'")
  end
  local job = { options = options, needs_machine = true, stop_after = "names" }
  local new = spec.compile(args, job)
  -- The older spec is past mending, so only its errors are shown.
  local old = new
    and spec.compile(
      { spec = args.against, import_path = args.import_path, color = args.color, allow = { "warnings" } },
      job
    )
  if not (new and old) then
    return 1
  end
  local report = require("pipeline.comparing")(old, new)
  spec.show(report, args)
  return report.errors == 0 and 0 or 1
end

function check.run(args)
  if args.against then
    return compare(args)
  end
  local job = { options = spec.build_options(args), needs_machine = args.dump ~= nil, last_pass = args.dump }
  job.stop_after = list.index(listings.PASSES, args.dump) and "opt" or args.dump == "step" and "step" or "names"
  local compilation = spec.compile(args, job)
  if compilation and args.dump then
    system.print(listings.dump(compilation, args.dump))
  end
  return compilation and 0 or 1
end

return check
