-- `detent fmt`

local diagnostic = require("base.diagnostic")
local files = require("cli.support.files")
local limits = require("base.limits")
local list = require("base.list")
local notations = require("base.notations")
local replacement = require("cli.support.replacement")
local search = require("cli.support.search")
local source = require("base.source")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

local STANDARD_INPUT = "<stdin>"

---@type Subcommand
local fmt = {
  summary = "Lay specs out in the one canonical way.",
  description = "Rewrites specs in place, keeping their comments and their meaning. "
    .. "A file with a syntax error is left alone.",
}

function fmt.configure(command)
  command
    :argument("specs", "A .hsm file, a folder to search for them, or '-' for standard input and output.")
    :argname("<spec>")
    :args("+")
  command:flag("--check", "Write nothing; name the files that would change, and exit with 1 if there are any.")
  spec.add_color_option(command)
end

---@param path string
---@return string[] specs
local function specs_at(path)
  if not system.is_folder(path) then
    return { path }
  end
  local _, found, trouble = search.folder(path, true)
  local specs = list.filter(found, function(name)
    return name:lower():find("%.hsm$") ~= nil
  end)
  if trouble then
    system.fail("cannot search '%s': %s", path, trouble)
  elseif not specs[1] then
    system.fail("there is no .hsm file in '%s'", path)
  end
  return specs
end

---@return string
local function read_standard_input()
  local bytes, why_not = io.stdin:read(2 * limits.file_bytes)
  if why_not then
    system.fail("cannot read standard input: %s", why_not)
  end
  return bytes or ""
end

---@param path string
---@param args table
---@return boolean ok
local function format_file(path, args)
  if notations.of(path) then
    system.fail("'%s' is not a .hsm spec; 'detent import' prints it as one", path)
  end
  local is_piped, report = path == "-", diagnostic.report()
  local bytes = is_piped and read_standard_input() or files.read_argument(path)
  local name = is_piped and STANDARD_INPUT or path
  local text = require("pipeline.format")(source.new(name, bytes), report)
  spec.show(report, args)
  if not text then
    return false
  elseif args.check then
    system.print(text == bytes and "" or name .. "\n")
    return text == bytes
  elseif is_piped then
    system.print(text)
  elseif text ~= bytes then
    replacement.edit(path, text)
  end
  return true
end

function fmt.run(args)
  if args.specs[2] and list.index(args.specs, "-") then
    system.refuse("'-' cannot be mixed with files")
  end
  local status, seen = 0, {}
  -- Trouble with one file does not keep the others from being formatted.
  local function attempt(step, path)
    local answer, why_not = system.attempt(step, path, args)
    if why_not then
      system.tell("error", why_not)
    end
    status = answer and status or 1
    return answer
  end
  for _, argument in ipairs(args.specs) do
    for _, path in ipairs(argument == "-" and { argument } or attempt(specs_at, argument) or {}) do
      if not seen[path] then
        seen[path] = true
        attempt(format_file, path)
      end
    end
  end
  return status
end

return fmt
