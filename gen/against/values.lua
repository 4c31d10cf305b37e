-- Whether a field or a parameter can still hold all that an old save may have in it.

local comparison = require("against.comparison")
local list = require("base.list")
local types = require("base.types")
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
---@param is_leaf? boolean
local function check_members(self, old, new, is_leaf)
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

local check_type

---Each pair of structs is compared once, wherever they stand.
---@param self Comparison
---@param from Type
---@param to Type
local function check_fields(self, from, to)
  self.compared[from] = self.compared[from] or {}
  if self.compared[from][to] then
    return
  end
  self.compared[from][to] = true
  local old, new, taken = self.old.saved.structs[from], self.new.saved.structs[to], {}
  local heirs = self:guess(self:match(new.scope, old.items), new.items, {
    function(field)
      return field.type.name
    end,
    comparison.anything,
  })
  local fields = old.items --[[@as Field[] ]]
  for _, field in ipairs(fields) do
    local now = self.new.saved.catalogue:find(new.scope, self.old.saved.keys[field])
    if not now then
      self:gone(
        self.loses,
        ("the field '%s' of '%s'"):format(field.name, from.name),
        field --[[@as Keyed]],
        heirs[field]
      )
    elseif taken[now] then
      self:loses(now.span, "'%s' or '%s', which have become one", taken[now].name, field.name)
    else
      taken[now] = field
      check_type(self, field.type, now.type, now.span, to.name .. "." .. now.name)
    end
  end
end

---@param self Comparison
---@param from Type
---@param to Type
---@param span Span
---@param name string
function check_type(self, from, to, span, name)
  if types.is_number(from) and types.is_number(to) then
    if not holds_all(to, from) then
      self:refuses(span, "unless the %s that it has for '%s' is exactly a value of %s", from.name, name, to.name)
    end
  elseif from.kind ~= to.kind then
    self:refuses(span, "if it has '%s', whose type has changed from %s to %s", name, from.name, to.name)
  elseif from.kind == "enum" then
    check_members(self, self.old.saved.known_enums[from], self.new.saved.known_enums[to])
  elseif from.kind == "record" then
    check_fields(self, from, to)
  elseif from.kind == "array" then
    if to.count < from.count then
      self:loses(span, "the elements of '%s' after the first %d, of %d", name, to.count, from.count)
    end
    check_type(self, from.element, to.element, span, name .. "[]")
  end
end

---@param self Comparison
---@param old SavedField|SavedParameter
---@param new SavedField|SavedParameter
function values.check(self, old, new)
  local before, after = old.field or old.param, new.field or new.param
  if old.members and new.members then
    check_members(self, old.members, new.members, (before --[[@as Field]]).leaves ~= nil)
  else
    check_type(
      self,
      before.type,
      after.type,
      after.span or self.new.plan.span,
      (after --[[@as Field]]).key or after.name
    )
  end
end

---@param self Comparison
---@param event Trigger|PlanOutput that may wait, and has a successor
function values.check_parameters(self, event)
  local now, saved_of = self.successor[event], self.saved_params
  local params = list.filter(event.params, function(param)
    return saved_of[param]
  end)
  local heirs = self:guess(self:match(self.new.saved.keys[now], params), now.params, { comparison.anything })
  for _, param in ipairs(params) do
    local successor = self.successor[param]
    if saved_of[successor] and self.predecessor[successor] == param then
      values.check(self, saved_of[param], saved_of[successor])
    else
      self:gone(self.loses, ("the parameter '%s' of a waiting '%s'"):format(param.name, now.name), param, heirs[param])
    end
  end
end

return values
