-- Runs `detent verify` on a spec in a scratch folder, as a.hsm, with its script as a.run.

local assert = require("luassert")
local shell = require("support.shell")

local commands, folder = {}, nil

function commands.open()
  folder = shell.scratch()
  return folder
end

function commands.close()
  shell.remove(folder)
end

function commands.detent(arguments, setting)
  return shell.run("cd %s && %s %s %s", shell.quote(folder), setting or "", shell.DETENT, arguments)
end

function commands.verify(spec, options, wanted_status, ...)
  shell.write(folder .. "/a.hsm", spec)
  local status, output = commands.detent("verify a.hsm -o a.run --timeout 600 " .. options)
  assert.equal(wanted_status, status, output)
  for _, wanted in ipairs({ ... }) do
    assert.matches(wanted, output, 1, true)
  end
  return output
end

--- Answers the script, which has to fail on the interpreter.
function commands.fails(spec, options, ...)
  assert.is_nil(commands.verify(spec, options, 1, ...):find("proved"))
  local status, output = commands.detent("run a.hsm a.run")
  assert.equal(1, status, output)
  assert.matches("%[E50[23]%]", output)
  return shell.read(folder .. "/a.run")
end

--- Answers the script, whose expectations have to be met, without its first line.
function commands.replays()
  local status, output = commands.detent("run a.hsm a.run")
  assert.equal(0, status, output)
  return shell.read(folder .. "/a.run"):match("\n(.*)")
end

return commands
