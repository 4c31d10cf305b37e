-- Dependency files, in the form that Make and Ninja read.

local list = require("base.list")

---@param path string
---@return string
local function escaped(path)
  return (path:gsub("[ #:]", "\\%0"):gsub("%$", "$$"))
end

---@param targets string[]
---@param inputs string[] the spec first
---@return string
return function(targets, inputs)
  local lines =
    { ("%s: %s\n"):format(table.concat(list.map(targets, escaped), " "), table.concat(list.map(inputs, escaped), " ")) }
  -- An empty rule for each import keeps Make going once that file is gone.
  for index = 2, #inputs do
    lines[#lines + 1] = ("\n%s:\n"):format(escaped(inputs[index]))
  end
  return table.concat(lines)
end
