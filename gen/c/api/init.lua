-- The parts of a generated machine's interface, in the order in which they are written.
-- A part may use the helpers of those before it.

---Each section is a template, or a function that answers C. A part without `needs` is always there.
---@class Part
---@field needs? string the feature without which it adds nothing
---@field types? string|fun(names: Names): string in the header, before the instance type
---@field members? string|fun(names: Names): string of the instance
---@field declarations? string|fun(names: Names): string in the header, after the instance type
---@field support? string|fun(names: Names): string in the source, before the machine's own code
---@field definitions? string|fun(names: Names): string in the source, after the machine's own code and tables

---@type Part[]
return {
  require("c.api.constants"),
  require("c.api.faults"),
  require("c.api.invariants"),
  require("c.api.statuses"),
  require("c.api.messages"),
  require("c.api.guests"),
  require("c.api.events"),
  require("c.api.feed"),
  require("c.api.lifecycle"),
  require("c.api.inputs"),
  require("c.api.requests"),
  require("c.api.tick"),
  require("c.api.batch"),
  require("c.api.queries"),
  require("c.api.settings"),
  require("c.api.mailbox"),
  require("c.api.trace"),
  require("c.api.recording"),
  require("c.api.hooks"),
  require("c.api.crowd"),
  require("c.api.snapshot"),
}
