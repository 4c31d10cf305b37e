-- Tables that get a column when the step first reads it. A column that is the same wherever it matters is a constant.

local ir = require("ir")
local list = require("base.list")
local types = require("base.types")

---@class Columns
---@field step Step
---@field data Table
---@field items any[]
---@field item_name string
---@field readers table<string, Procedure|Expr>
---@field values table<Field, (Expr|false)[]>
local Columns = {}
Columns.__index = Columns

local columns = {}

---@param self Columns
---@param describe fun(item: any): TableEntry
local function fill(self, describe)
  local type = self.data.type.element
  table.sort(type.fields, function(a, b)
    return a.name < b.name
  end)
  for index, item in ipairs(type.fields[1] and self.items or {}) do
    local entry, fields, operands = describe(item), {}, {}
    for _, field in ipairs(type.fields) do
      local value = self.values[field][index]
      -- Plain zeros are left out.
      if value and (value.symbol or value.value and value.value ~= 0) then
        fields[#fields + 1], operands[#fields + 1] = field, value
      end
    end
    entry.value = ir.record(type, fields, operands)
    self.data.type.length = ir.value(entry.keys and #self.items or 0)
    self.data.entries[#self.data.entries + 1] = (fields[1] or not entry.keys) and entry or nil
  end
end

---@param step Step
---@param name string of one item
---@param items any[]
---@param describe fun(item: any): TableEntry its keys and its comment
---@return Columns
function columns.new(step, name, items, describe)
  local data = {
    name = name .. "s",
    type = ir.array_type(ir.record_type({}, { private_name = name .. "_entry" }), 0),
    entries = {},
    has_columns = true,
  }
  local self =
    setmetatable({ step = step, data = data, items = items, item_name = name, readers = {}, values = {} }, Columns)
  table.insert(step.finishers, function()
    fill(self, describe)
  end)
  return self
end

---@param name string
---@param value_of fun(item: any): Expr|integer|boolean|nil
---@return Procedure|Expr
function Columns:add(name, value_of)
  local values, first, varies = {}, nil, false
  for index, item in ipairs(self.items) do
    local value = value_of(item)
    values[index] = value ~= nil and ir.value(value)
    first = first or values[index] or nil
    varies = varies or values[index] and values[index].value ~= first.value
  end
  if not varies then
    return first or ir.value(0)
  end
  local type = first.type == types.bool and types.bool or ir.INDEX
  local field, item = { name = name, type = type }, ir.variable(self.item_name)
  table.insert(self.data.type.element.fields, field)
  self.values[field] = values
  return self.step:procedure({
    name = self.item_name .. "_" .. name .. (self.item_name == "state" and "_of" or ""),
    params = { item },
    type = type,
    is_free = true,
    is_query = true,
    is_inline = true,
    body = ir.answer(ir.look_up(self.data, item, field)),
  })
end

---@param name string
---@param item Expr
---@param value_of fun(item: any): Expr|integer|boolean|nil answers nil for an item that it is never read of
---@return Expr
function Columns:read(name, item, value_of)
  self.readers[name] = self.readers[name] or self:add(name, value_of)
  local reader = self.readers[name]
  return reader.tag and reader --[[@as Expr]] or ir.call(reader --[[@as Procedure]], item)
end

---Reads a column of the table of states: the states, the root, then the histories.
---@param step Step
---@param name string
---@param state Expr
---@param value_of fun(node: Node): Expr|integer|boolean|nil
---@return Expr
function columns.of_state(step, name, state, value_of)
  local states = step:once("table", "states", function()
    local plan = step.plan
    return columns.new(step, "state", list.join(plan.states, { plan.root }, plan.histories), function(node)
      return { keys = { step:state(node) } }
    end)
  end)
  return states:read(name, state, value_of)
end

return columns
