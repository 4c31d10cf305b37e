-- Compares a spec with an older one, for the sake of the older one's snapshots.

local against = require("against")
local diagnostic = require("base.diagnostic")

---@param old Compilation lowered, and no further
---@param new Compilation likewise
---@return Report
return function(old, new)
  local report = diagnostic.report()
  against(old.unit, new.unit, report)
  return report
end
