-- Checks a spec for an editor, which wants to know what the names mean however wrong the spec is.

local check = require("check")
local diagnostic = require("base.diagnostic")
local list = require("base.list")
local pipeline = require("pipeline")
local references = require("check.references")

---@class Analysis
---@field files AstFile[] each after those that it imports
---@field references References
---@field parsed Compilation
---@field checked? Compilation unless there is a syntax error
---@field clashes? Report
---@field unshown Report[] complaints that `detent check` would not get to, or not make
local Analysis = {}
Analysis.__index = Analysis

---What `detent check` reports. Clashes of C names show only after lowering, which takes most of the time.
---@param is_hurried? boolean leave those out, unless they are known already
---@return Diagnostic[]
function Analysis:diagnostics(is_hurried)
  local checked = self.checked
  if checked and checked.ok and not is_hurried then
    self.clashes = self.clashes or pipeline.resume(checked, { stop_after = "names" }).report
  end
  return list.join(
    self.parsed.report:sorted(),
    checked and checked.report:sorted(),
    self.clashes and self.clashes:sorted()
  )
end

---@param path string must be readable
---@param reader Reader
---@return Analysis
return function(path, reader)
  local parsed = pipeline.compile({ path = path, reader = reader, stop_after = "parse" })
  local record, unshown = references.new(), {}
  local checked = parsed.ok and pipeline.resume(parsed, { stop_after = "check", lints = true, references = record })
  if not checked or checked.report:is_full() then
    record, unshown[1] = references.new(), diagnostic.muted_report()
    check.program(parsed.files, unshown[1], record)
  end
  table.insert(unshown, record.leftovers)
  local fields =
    { files = parsed.files, references = record, parsed = parsed, checked = checked or nil, unshown = unshown }
  return setmetatable(fields, Analysis)
end
