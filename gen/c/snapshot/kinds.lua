-- Chooses the runtime's function for a field by its kind, among only the kinds that the machine has.

local list = require("base.list")

---Integers come last, since they are two kinds and so are best left without a test.
local ORDER = { "FLOAT", "BOOL", "NAME", "INTEGER" }

---@param has table<string, boolean> the kinds
---@param statements table<string, string> for each of those kinds; `type` is the field's
---@return string code
---@return boolean reads_type
return function(has, statements)
  local kinds = list.filter(ORDER, function(kind)
    return has[kind] or kind == "INTEGER" and (has.SIGNED or has.UNSIGNED)
  end)
  if not kinds[2] then
    return statements[kinds[1]] or "", kinds[1] ~= "BOOL"
  end
  local branches = list.map(kinds, function(kind, index)
    local test = index < #kinds and ("if (DETENT_KIND_OF(type) == DETENT_SAVED_%s) "):format(kind) or ""
    return ("%s{\n  %s\n}"):format(test, statements[kind])
  end)
  return table.concat(branches, " else "), true
end
