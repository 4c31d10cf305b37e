-- Stubs for what a finished compilation calls.

local stubs = require("c.stubs")

---@param compilation Compilation
---@return string
return function(compilation)
  return stubs(compilation.unit, compilation.output)
end
