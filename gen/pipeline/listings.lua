-- The texts, other than its C, that can be made of a compilation. Each loads what it needs when it is asked for.

local diagnostic = require("base.diagnostic")
local source = require("base.source")

local listings = { PASSES = require("opt").PASSES }

---@param compilation Compilation
---@param representation string "model", or where the compilation stopped
---@return string
function listings.dump(compilation, representation)
  if representation == "model" then
    return require("model.dump")(compilation.program)
  end
  return require("ir.dump").unit(compilation.unit)
end

---The spec of a statechart that was read from SCXML.
---@param compilation Compilation
---@return string
function listings.spec(compilation)
  local file = compilation.files[1]
  local printed = require("format.printer").file(file)
  -- Past the parser's limits, the text cannot be formatted; reading it will say why.
  return require("pipeline.format")(source.new(file.source.path, printed), diagnostic.report()) or printed
end

---A C file that defines each function which the machine calls.
---@param compilation Compilation finished
---@return string
function listings.stubs(compilation)
  return require("c.stubs")(compilation.unit, compilation.output)
end

---The step that the machine would have if all its hooks were const; nothing if they are.
---@param compilation Compilation finished
---@return Unit?
local function with_const_hooks(compilation)
  local changed = {}
  for _, machine in ipairs(compilation.program.machines) do
    for _, callee in ipairs(machine.functions) do
      if callee.is_hook and not callee.is_const then
        callee.is_const, changed[#changed + 1] = true, callee
      end
    end
  end
  local unit = changed[1] and require("lower")(compilation.program, compilation.unit.options)
  if unit then
    require("step")(unit)
    require("opt").run(unit)
  end
  for _, callee in ipairs(changed) do
    callee.is_const = nil
  end
  return unit
end

---What the machine will cost at run time.
---@param compilation Compilation finished
---@return string
function listings.report(compilation)
  local report, longest_chain = require("c.report"), require("model.chain")
  return report(compilation.unit, with_const_hooks(compilation), longest_chain(compilation.program))
end

return listings
