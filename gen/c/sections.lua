-- Gathers one section from every part of the interface that a machine needs.

local list = require("base.list")
local parts = require("c.api")

---@param names Names
---@param section "types"|"declarations"|"support"|"definitions"
---@return string[] texts without empty ones
return function(names, section)
  return list.map(parts, function(part)
    local source = (not part.needs or names.plan.uses[part.needs]) and part[section]
    local text = type(source) == "function" and source(names) or source and names:fill(source --[[@as string]])
    return text and text:find("%S") and text:gsub("\n\n\n+", "\n\n"):match("^\n*(.*[^\n])") or nil
  end)
end
