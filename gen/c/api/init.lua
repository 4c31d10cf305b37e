-- The parts of a generated machine's interface, in the order in which they are written.
-- A part may use the helpers of those before it.

---Each section is a template, or a function that answers C. A part without `needs` is always there.
---@class Part
---@field needs? string the feature without which it adds nothing
---@field types? string|fun(names: Names): string in the header, before the instance type
---@field declarations? string|fun(names: Names): string in the header, after the instance type
---@field support? string|fun(names: Names): string in the source, before the step
---@field definitions? string|fun(names: Names): string in the source, after the step

---@type Part[]
return {
  require("c.api.constants"),
  require("c.api.structs"),
  require("c.api.agreement"),
  require("c.api.calls"),
  require("c.api.members"),
  require("c.api.params"),
  require("c.api.feed"),
  require("c.api.batch"),
  require("c.api.mailbox"),
  require("c.api.trace"),
  require("c.api.recording"),
  require("c.api.hooks"),
  require("c.api.crowd"),
  require("c.api.snapshot"),
  require("c.api.variables"),
}
