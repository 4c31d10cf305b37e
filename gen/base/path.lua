-- File names as text; nothing here looks at a file.

local path = {}

---Removes "." and resolves ".." by spelling, so that one file has one path.
---@param name string
---@return string
function path.normalise(name)
  local parts = {}
  for part in name:gmatch("[^/]+") do
    if part == ".." and parts[1] and parts[#parts] ~= ".." then
      parts[#parts] = nil
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  return name:match("^/?") .. table.concat(parts, "/")
end

return path
