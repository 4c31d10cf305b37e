-- `detent new`

local files = require("cli.support.files")
local list = require("base.list")
local output = require("cli.support.output")
local pipeline = require("pipeline")
local replacement = require("cli.support.replacement")
local shipped = require("cli.support.shipped")
local system = require("cli.support.system")
local template = require("base.template")

---@type Subcommand
local new = {
  summary = "Start a project: a spec, a C program, a script and a Makefile.",
  description = "Makes the folder NAME, with a small machine of that name that 'make run' plays and 'make test' tests. "
    .. "The folder must not exist yet.",
}

function new.configure(command)
  command:argument("name", "The folder to make; the last part of its path names the machine.")
end

-- Leaves room in a file name for the endings that builds add.
local LONGEST_NAME = 200

---@param name string
---@return string
local function starter(name)
  return shipped.read("gen/cli/starter/" .. name .. ".in")
end

---Compiles the spec, which is the test of its name.
---@param name string
---@return string spec
---@return Names names
local function spec_named(name)
  if not name:find("^[%a_][%w_]*$") then
    local mended = name:gsub("%.hsm$", ""):gsub("[-. ]+", "_"):match("^%a[%w_]*%w$")
    local hint = mended and ("; try '%s'"):format(mended) or ""
    system.fail("'%s' cannot name a machine: use a letter, then letters, digits and '_'%s", name, hint)
  elseif #name > LONGEST_NAME then
    system.fail("the name is too long for a file; use at most %d characters", LONGEST_NAME)
  end
  local spec = template(starter("spec"), { name = name })
  local function read()
    return spec
  end
  local result = pipeline.compile({ path = name .. ".hsm", reader = { read = read, search = {} }, lints = true })
  local problem = result.report:sorted()[1]
  if problem then
    system.fail("'%s' cannot name a machine: %s", name, result.program and problem.message or "it is a keyword")
  elseif output.hides_header(name) then
    system.fail("'%s' cannot name a machine: its header would hide C's <%s.h>", name, name)
  end
  return spec, result.output.registry.by_plan[result.unit.main]
end

local FIND_SELF = [[
self=$(command -v -- %s) || exit
if test "$self" -ef "$(command -v detent)"; then echo detent; else
  CDPATH= cd -P -- "$(dirname -- "$self")" && printf '%%s\n' "$PWD/${self##*/}"
fi]]

---@param word string
---@return string
local function as_typed(word)
  return word:find("^[%w_./+-]+$") and word or system.quote(word)
end

---How a Makefile starts this program: by name if the PATH leads to it, which also suits other people's machines.
---@return string
local function own_command()
  local path, ok = system.capture(FIND_SELF:format(system.quote(shipped.bundle and shipped.bundle.program or arg[0])))
  return (as_typed(ok and path:match("^[^\n]+") or "detent"):gsub("%$", "$$"):gsub("#", "\\#"))
end

---@param name string
---@return { name: string, content: string, about?: string }[]
local function project(name)
  local spec, names = spec_named(name)
  local values = {
    name = name,
    detent = own_command(),
    press = names:trigger(names.plan.events[1]),
    set_light = names:callee(names.plan.functions[1]),
  }
  return {
    { name = name .. ".hsm", content = spec, about = "the machine" },
    { name = name .. ".run", content = starter("script"), about = "a script that tests it" },
    { name = "main.c", content = names:fill(starter("host"), values), about = "a program that uses it" },
    { name = "Makefile", content = template(starter("makefile"), values), about = "builds that, into build/" },
    { name = "detent.mk", content = shipped.read("runtime/detent.mk"), about = "Make's rules for specs" },
    { name = ".gitignore", content = "/build/\n" },
  }
end

function new.run(args)
  local folder = args.name:gsub("/+$", "")
  local name = folder:match("[^/]*$")
  local parts = project(name)
  local place = system.quote(files.place_of(folder))
  if select(2, system.capture(("test -e %s || test -h %s"):format(place, place))) then
    system.fail("'%s' already exists; choose another name, or remove it", folder)
  end
  replacement.write(list.map(parts, function(part)
    return { path = folder .. "/" .. part.name, content = part.content, kind = { objection = "already exists" } }
  end))
  local width = math.max(#name + #".hsm", #"detent.mk")
  local lines = list.map(parts, function(part)
    return part.about and ("  %s%s  %s\n"):format(part.name, (" "):rep(width - #part.name), part.about)
  end)
  local typed = as_typed(folder:find("^%-") and "./" .. folder or folder)
  system.print(("Made %s:\n%s\nNext:\n  cd %s\n  make run\n  make test\n"):format(folder, table.concat(lines), typed))
  return 0
end

return new
