-- Reads a script for a checked machine.

local check = require("check")
local parse = require("script.parser")

---@param source Source
---@param machine Machine
---@param report Report
---@return Command[] commands as written, without an implied start
return function(source, machine, report)
  return parse(source, machine, check.for_script(machine, report), report)
end
