-- What the parts of `check --against` share while they compare two versions of one machine.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local text = require("syntax.text")

---@class Version
---@field plan Plan
---@field saved SnapshotLayout

---@class Comparison
---@field report Report
---@field old Version
---@field new Version
---@field successor table<any, any> for each old thing, the new one that `load` takes it for
---@field predecessor table<any, any> the reverse
---@field compared table<Type, table<Type, boolean>> pairs of an old struct and a new one
---@field saved_params table<Parameter, SavedParameter> of both versions
local Comparison = {}
Comparison.__index = Comparison

local comparison = {}

---@param report Report
---@param old Names
---@param new Names
---@return Comparison
function comparison.new(report, old, new)
  local self = { report = report, compared = {}, successor = { [old.plan.root] = new.plan.root } }
  self.predecessor = { [new.plan.root] = old.plan.root }
  self.old, self.new = { plan = old.plan, saved = layout.of(old) }, { plan = new.plan, saved = layout.of(new) }
  self.saved_params = {}
  for _, saved in ipairs(list.join(self.old.saved.params, self.new.saved.params)) do
    self.saved_params[saved.param] = saved
  end
  return setmetatable(self, Comparison)
end

---@param old any
---@param new any
function Comparison:pair(old, new)
  self.successor[old], self.predecessor[new] = new, self.predecessor[new] or old
end

---Looks for old things as `load` would.
---@generic T
---@param scope integer in the new version
---@param items T[]
---@return T[] lost
function Comparison:match(scope, items)
  return list.filter(items, function(item)
    local found = self.new.saved.catalogue:find(scope, self.old.saved.keys[item])
    if found then
      self:pair(item, found)
    end
    return not found
  end)
end

---Guesses what each lost thing was renamed to: the first new thing of its sort that is still free.
---@generic T
---@param lost T[]
---@param present T[]
---@param sorts (fun(item: T): any)[] the strictest first; each answers the same for things that could be one
---@return table<any, any> heirs by the lost things
function Comparison:guess(lost, present, sorts)
  local heirs, is_taken = {}, {}
  for _, sort_of in ipairs(lost[1] and sorts or {}) do
    local free = {}
    for _, item in ipairs(list.reversed(present)) do
      local sort = not (self.predecessor[item] or is_taken[item]) and sort_of(item)
      if sort then
        free[sort] = list.extend(free[sort] or {}, { item })
      end
    end
    for _, item in ipairs(lost) do
      local heir = not heirs[item] and table.remove(free[sort_of(item) or false] or {})
      if heir then
        heirs[item], is_taken[heir] = heir, true
      end
    end
  end
  return heirs
end

---A sort in which everything is alike.
---@return boolean
function comparison.anything()
  return true
end

---The new version of a state of either version, or the state itself if it has none.
---@param node Node
---@return Node
function Comparison:now(node)
  return self.successor[node] or node
end

---@param node Node
---@return string
function comparison.title(node)
  return node.parent and ("'%s'"):format(node.name) or "the machine"
end

---@param span Span
---@param format string
---@param ... any
---@return Diagnostic
function Comparison:loses(span, format, ...)
  return self.report:add("save-loses", span, "an old save would lose " .. format, ...)
end

---@param span Span
---@param format string
---@param ... any
---@return Diagnostic
function Comparison:refuses(span, format, ...)
  return self.report:add("save-refused", span, "an old save would be refused " .. format, ...)
end

---Reports something that is gone: at what may be its new name, with the `was` for that, or else where it stood.
---@param how fun(self: Comparison, span: Span, format: string, ...): Diagnostic
---@param message string
---@param old Keyed|Named
---@param heir? Keyed|Named
function Comparison:gone(how, message, old, heir)
  local item = how(self, (heir or old).span or self.old.plan.span, "%s", message)
  if heir and heir.span then
    -- A state inside a template's use is declared by the last part of its name.
    local written = heir.span.source.text:sub(heir.span.from, heir.span.to)
    local use = heir.name:sub(-#written - 1) == "." .. written and heir.name:sub(1, -#written - 1) or ""
    if old.name:sub(1, #use) == use then
      item:help(("if it was renamed, write '%s was %s'"):format(written, text.name(old.name:sub(#use + 1))))
    end
    item:note(old.span, "it was here")
  end
end

return comparison
