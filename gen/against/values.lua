-- Whether a field or a parameter can still hold all that an old save may have in it.

local comparison = require("against.comparison")
local list = require("base.list")
local value = require("base.value")

local values = {}

local DIGITS = { [32] = 24, [64] = 53 } -- of a float

---@param new Type
---@param old Type a number, as `new` is
---@return boolean
local function holds_all(new, old)
  if new.kind == "float" then
    return old.bits <= (old.kind == "float" and new.bits or DIGITS[new.bits])
  end
  local is_alike = (new.signed or false) == (old.signed or false)
  return old.kind == "int" and (is_alike and new.bits >= old.bits or new.signed and new.bits > old.bits) or false
end

---@param label? string of the row or leaf that has taken the place of another
---@param old_name string
---@return string
function values.relabelling(label, old_name)
  return ("if this is the same one, start it with '%s was %s:'"):format(
    value.quote(label or "name"),
    value.quote(old_name)
  )
end

---@param self Comparison
---@param old Members
---@param new Members
---@param holder Field|Parameter
local function check_members(self, old, new, holder)
  local is_leaf = (holder --[[@as Field]]).leaves
  local lost = self:match(new.scope, old.items)
  local heirs = self:guess(lost, new.items, {
    function(member)
      return is_leaf and member.name:match("^%w*")
    end,
    comparison.anything,
  })
  for _, member in ipairs(lost) do
    local heir = heirs[member]
    if is_leaf then
      self
        :refuses((heir or member).span, "while the leaf '%s' runs, since no leaf is known to be that one", member.name)
        :note(heir and member.span, "it was here")
        :help(heir and values.relabelling(heir.label and heir.label.text, member.name))
    else
      self:gone(self.refuses, ("if it holds '%s', which is gone"):format(member.name), member, heir)
    end
  end
end

---@param self Comparison
---@param old SavedField|SavedParameter
---@param new SavedField|SavedParameter
function values.check(self, old, new)
  local before, after = old.field or old.param, new.field or new.param
  local from, to = before.type, after.type
  local span, name = after.span or self.new.plan.span, (after --[[@as Field]]).key or after.name
  if old.members and new.members then
    check_members(self, old.members, new.members, before)
  elseif list.index({ "int", "float" }, from.kind) and list.index({ "int", "float" }, to.kind) then
    if not holds_all(to, from) then
      self:refuses(span, "unless the %s that it has for '%s' is exactly a value of %s", from.name, name, to.name)
    end
  elseif from.kind ~= to.kind then
    self:refuses(span, "if it has '%s', whose type has changed from %s to %s", name, from.name, to.name)
  end
end

return values
