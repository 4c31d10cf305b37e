-- Reads a range that an option gives for a checked machine: `range(machine, source, type, report)` answers a Domain,
-- or nil once it has reported why not.

return require("check").range
