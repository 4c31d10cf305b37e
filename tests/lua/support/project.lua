-- A user's folder, outside the checkout, in which a test follows the manual.

local manual = require("support.manual")
local shell = require("support.shell")

local Project = {}
Project.__index = Project

local project = {}

--- An empty folder with a space in its name. `environment` is shell text that comes before each command.
function project.new(environment)
  local scratch = shell.scratch()
  shell.must("mkdir %s", shell.quote(scratch .. "/my work"))
  return setmetatable({ scratch = scratch, folder = scratch .. "/my work", environment = environment or "" }, Project)
end

function Project:remove()
  shell.remove(self.scratch)
end

function Project:enter(name)
  self.folder = self.folder .. "/" .. name
end

function Project:write(name, text)
  shell.write(self.folder .. "/" .. name, text)
end

function Project:read(name)
  return shell.read(self.folder .. "/" .. name)
end

function Project:replace(name, old, new)
  local text = self:read(name)
  local from, to = text:find(old, 1, true)
  assert(from, old)
  self:write(name, text:sub(1, from - 1) .. new .. text:sub(to + 1))
end

function Project:run(commands)
  local inherited = "MAKEFLAGS MAKELEVEL MFLAGS PROBED DETENT DETENT_PATH CFLAGS CMAKE_GENERATOR"
  return shell.run("set -e; unset %s; cd %s\n%s\n%s", inherited, shell.quote(self.folder), self.environment, commands)
end

function Project:must(commands)
  local status, output = self:run(commands)
  assert(status == 0, output)
  return output
end

--- Answers the exit status. CMake wraps its messages, so spacing does not count.
function Project:fails(commands, complaint)
  local status, output = self:run(commands)
  assert(status ~= 0 and output:gsub("%s+", " "):find(complaint, 1, true), output)
  return status
end

--- Follows a console block, whose last command has to end with `wanted_status`, or 0.
function Project:replay(block, wanted_status)
  local status, output = manual.replay(block, function(command)
    return self:run(command)
  end)
  assert(status == (wanted_status or 0), ("status %d: %s"):format(status, output))
end

project.CHECKOUT_ON_PATH = ("PATH=%s:$PATH"):format(shell.quote(shell.ROOT .. "/gen"))

--- A folder in which the manual's paths into specs/, out/ and runtime/ work, as does `detent`.
function project.beside_examples()
  local self = project.new(project.CHECKOUT_ON_PATH)
  self:must(("for name in specs out runtime; do ln -s %s/$name .; done"):format(shell.quote(shell.ROOT)))
  return self
end

--- Follows the first commands of docs/building.md, which leave the user in the folder `door`.
function Project:try_starter()
  local shown = manual.page("docs/building.md")
  local output = self:must(shown("A new project", "sh"))
  assert(output:find("Next:\n  cd door\n  make run\n  make test\n", 1, true), output)
  assert(output:find("state: dark\nlight on\nstate: shining\nlight off\nstate: dark\n", 1, true), output)
  assert(output:find("Scripts: 1 passed, 0 failed", 1, true) and not output:find("warning"), output)
  self:enter("door")
  self:must("make --question")
end

return project
