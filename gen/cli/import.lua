-- `detent import`

local diagnostic = require("base.diagnostic")
local files = require("cli.support.files")
local source = require("base.source")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local import = {
  summary = "Print an SCXML file as a spec.",
  description = "Translates a statechart in SCXML to a spec that behaves the same. "
    .. "What cannot be translated is an error, and then nothing is written.",
}

function import.configure(command)
  command:argument("spec", "The statechart, an .scxml file."):argname("<file>")
  command:option("-o --output", "Write the spec to this new file instead of standard output."):argname("<file>")
  spec.add_color_option(command)
end

function import.run(args)
  local reader = spec.reader(args)
  local compilation = spec.compile(args, { reader = reader, is_scxml = true, stop_after = "names" })
  if not compilation then
    return 1
  end
  local printed = require("format.printer").file(compilation.files[1])
  -- Past the parser's limits, the text cannot be formatted; reading it will say why.
  local text = require("pipeline.format")(source.new(args.spec, printed), diagnostic.report()) or printed
  if not args.output or args.output == "-" then
    system.print(text)
    return 0
  end
  if not args.output:find("[^/]$") then
    system.refuse("-o needs a file")
  end
  files.refuse_special({ args.output })
  local statechart = reader.read(args.spec)
  if files.read(args.output, #statechart) == statechart then
    system.refuse("'%s' holds the statechart itself; name another file with -o", args.output)
  end
  -- An imported spec is there to be edited, so even one that Detent once wrote is kept.
  files.refuse_foreign(args.output, function(present)
    return present == text
  end, "holds something else, so it is not replaced; remove it, or name another file with -o")
  files.write(args.output, text)
  return 0
end

return import
