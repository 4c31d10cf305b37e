-- Sums up what a finished compilation will cost at run time.

local longest_chain = require("model.chain")
local report = require("c.report")

---@param compilation Compilation
---@param runtime string[] the headers that declare the runtime's types
---@return string
return function(compilation, runtime)
  return report(compilation.unit, compilation.output, runtime, longest_chain(compilation.program))
end
