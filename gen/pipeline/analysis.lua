-- Checks a spec for an editor, which wants to know what the names mean however wrong the spec is.

local check = require("check")
local diagnostic = require("base.diagnostic")
local list = require("base.list")
local pipeline = require("pipeline")
local references = require("check.references")

---@class Analysis
---@field files AstFile[] each after those that it imports
---@field references References
---@field stages Compilation[] as far as it has been taken
---@field unshown Report[] complaints that `detent check` would not get to, or not make
local Analysis = {}
Analysis.__index = Analysis

---What `detent check` reports. The passes after the checker run only when this is asked.
---@return Diagnostic[]
function Analysis:diagnostics()
  local checked, found = self.stages[2], {}
  if checked and checked.ok then
    self.stages[3] = self.stages[3] or pipeline.resume(checked, { stop_after = "names" })
  end
  for _, stage in ipairs(self.stages) do
    list.extend(found, stage.report:sorted())
  end
  return found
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
  local fields = { files = parsed.files, references = record, stages = { parsed, checked or nil }, unshown = unshown }
  return setmetatable(fields, Analysis)
end
