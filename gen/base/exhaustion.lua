-- Tells a lack of memory from a bug, among the errors that Lua and its libraries throw.

local WORDINGS = { "not enough memory", "Cannot allocate memory", "out of memory", "failed to map segment" }

---@param problem any
---@return boolean
return function(problem)
  for _, wording in ipairs(type(problem) == "string" and WORDINGS or {}) do
    if problem:find(wording, 1, true) then
      return true
    end
  end
  return false
end
