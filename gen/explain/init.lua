-- Plays a script on the interpreter, and tells what each command did.

local expectations = require("script.expectations")
local story = require("explain.story")

---@param commands Command[]
---@param machine Machine
---@param say fun(line: string)
return function(commands, machine, say)
  local told = story.new(machine)
  for _, command in ipairs(commands) do
    local lines
    if command.tag == "expect" then
      local complaint = expectations.complaint(command, told.session:observe(command))
      lines = { complaint and "failed  " .. complaint }
    else
      lines = story.lines(told:perform(command), machine)
    end
    say(table.concat(story.headed(command, lines), "\n"))
  end
end
