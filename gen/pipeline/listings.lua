-- The texts, other than its C, that can be made of a compilation. Each loads what it needs when it is asked for.

local diagnostic = require("base.diagnostic")
local list = require("base.list")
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

---@param path string
---@param text string
---@return string
local function formatted(path, text)
  -- Past the parser's limits, the text cannot be formatted; reading it will say why.
  return require("pipeline.format")(source.new(path, text), diagnostic.report()) or text
end

---Most warnings do not suit a statechart, but a spec gets them all. So each line that would get one allows it.
---@param text string
---@param known Report the chart's own warnings, which stay
---@return string
local function with_allowances(text, known)
  local function read()
    return text
  end
  local job = { path = "chart.hsm", reader = { read = read, search = {} }, stop_after = "check", lints = true }
  local is_known, allowed, line = {}, {}, 0
  for _, item in ipairs(known.items) do
    is_known[item.name] = true
  end
  for _, item in ipairs(require("pipeline").compile(job).report.items) do
    if item.severity == "warning" and not is_known[item.name] then
      local at = item.span.source:position(item.span.from)
      allowed[at] = list.with(allowed[at] or {}, { [item.name] = true })
    end
  end
  return (
    text:gsub("\n", function()
      line = line + 1
      return allowed[line] and (" // detent: allow(%s)\n"):format(table.concat(list.sorted_keys(allowed[line]), ", "))
    end)
  )
end

---The spec of a statechart that was read from another notation, with those that it invokes.
---@param compilation Compilation with its warnings
---@return string
function listings.spec(compilation)
  local file, items = compilation.files[#compilation.files], {}
  for _, each in ipairs(compilation.files) do
    list.extend(items, each.items)
  end
  local text = formatted(file.source.path, require("format.printer").file(list.with(file, { items = items })))
  local quiet = with_allowances(text, compilation.report)
  return quiet == text and text or formatted(file.source.path, quiet)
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

---@param program Program
---@return string line naming the functions that keep the machine awake, if any do
local function polled_calls(program)
  local is_polled = {}
  for _, machine in ipairs(program.machines) do
    for _, poll in ipairs(require("model.polling")(machine)) do
      is_polled[(machine == program.main and "" or machine.name .. ".") .. poll.callee.name] = true
    end
  end
  local names = table.concat(list.sorted_keys(is_polled), ", ")
  return names ~= "" and ("never sleeps:   while a condition polls %s\n"):format(names) or ""
end

---What the machine will cost at run time.
---@param compilation Compilation finished
---@return string
function listings.report(compilation)
  local report, longest_chain = require("c.report"), require("model.chain")
  return report(compilation.unit, with_const_hooks(compilation), longest_chain(compilation.program))
    .. polled_calls(compilation.program)
end

return listings
