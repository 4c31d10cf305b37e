-- Runs random machines on the interpreter and as C, and answers the exit status and the output.

local shell = require("support.shell")

return function(arguments)
  return shell.run("CFLAGS=%s lua5.4 tests/lua/random/main.lua %s", shell.quote(shell.STRICT), arguments)
end
