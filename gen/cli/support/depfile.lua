-- Dependency files, in the form that Make and Ninja read.

local list = require("base.list")

local depfile = {}

---@param path string
---@return string
local function escaped(path)
  return (path:gsub("[ #:]", "\\%0"):gsub("%$", "$$"))
end

---@param targets string[]
---@param inputs string[] the spec first
---@return string
function depfile.text(targets, inputs)
  local lines =
    { ("%s: %s\n"):format(table.concat(list.map(targets, escaped), " "), table.concat(list.map(inputs, escaped), " ")) }
  -- An empty rule for each of the others keeps Make going once that file is gone.
  for index = 2, #inputs do
    lines[#lines + 1] = ("\n%s:\n"):format(escaped(inputs[index]))
  end
  return table.concat(lines)
end

---Ninja allows no comment that could mark the file, so it is known by its shape: a rule for a generated pair,
---then only empty rules.
---@param content string
---@return boolean
function depfile.is_ours(content)
  local rest = content:gsub("\r\n", "\n"):match("^[^\n]+%.c [^\n]+%.h: [^\n]+\n(.*)")
  return rest ~= nil and rest:gsub("\n[^\n]+:\n", "") == ""
end

return depfile
