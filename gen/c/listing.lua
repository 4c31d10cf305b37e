-- Lines for a place in a template.

local list = require("base.list")

local listing = {}

---One line for each item.
---@generic T
---@param items T[]
---@param line fun(item: T, index: integer): string?
---@return string
function listing.lines(items, line)
  return table.concat(list.map(items, line), "\n")
end

return listing
