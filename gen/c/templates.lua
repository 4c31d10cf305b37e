-- Fills the templates of C with one machine's names and features.

local list = require("base.list")
local template = require("base.template")

---@class Names
local Names = {}

---Fills a template, whose flags are the machine's features and whose values include the step's helpers.
--- `$_name` is a public name, `$^NAME` a public constant,
---`$.name` a private name and `$=name` a public function that is being defined.
---@param text string
---@param values? table<string, any>
---@return string
function Names:fill(text, values)
  local MARK = "\1"
  local marked = self:once("marked", text, function()
    return (text:gsub("%$([_^.=])([%w_]+)", MARK .. "%1%2"))
  end)
  local function fallback(_, key)
    local helper = self.plan.helpers and self.plan.helpers[key]
    return helper and self:proc(helper) or self.plan.uses[key]
  end
  local filled = template(marked, setmetatable(list.with(values or {}), { __index = fallback }))
  return (
    filled:gsub(MARK .. "([_^.=])([%w_]+)", function(kind, name)
      return kind == "." and self:private(name) or kind == "=" and self:exported(self:public(name)) or self:public(name)
    end)
  )
end

---Fills a template, and answers it without its last line end.
---@param text string which needs none either
---@param values? table<string, any>
---@return string
function Names:snippet(text, values)
  return self:fill(text:sub(-1) == "\n" and text or text .. "\n", values):sub(1, -2)
end

return Names
