-- The variables of a chart, each typed by what is stored in it. One that no type holds is left to C.

local build = require("import.build")
local list = require("base.list")
local names = require("import.names")
local operands = require("import.code.operands")
local refusal = require("import.code.refusal")

---@class Datum: Slot
---@field id string
---@field name string
---@field span Span
---@field number integer its place among the others
---@field flag? string the variable that says whether it has a value, if it may lack one
---@field nan_flag? string the variable that says whether it lacks one because it is NaN

---@class ChartVariables
---@field slots TypeSlots
---@field namer Namer
---@field by_id table<string, Datum>
---@field order Datum[]
---@field are_open? boolean
local Variables = {}
Variables.__index = Variables

---@param id string
---@param span Span
---@return Datum
function Variables:declare(id, span)
  local name = names.identifier(id, "data")
  name = name == id and self.namer:keep(id) or self.namer:invent(name)
  local datum = { id = id, name = name, span = span, number = #self.order + 1 }
  self.by_id[id], self.order[datum.number] = datum, datum
  return datum
end

---@param datum Datum
function Variables:allow_undefined(datum)
  if not datum.flag then
    local name = self.namer:invent(datum.name .. "_defined")
    self.slots:set(datum, "flag", name)
    datum.flag = name
  end
end

---Once a chart has a hook, a variable in which it stores nothing may still get a value.
function Variables:open_all()
  for _, datum in ipairs(self.slots.running and not self.are_open and self.order or {}) do
    self.are_open = true
    self.slots:set(datum, "is_open", true)
  end
end

---@param id string
---@param context CodeContext
---@return Datum?
function Variables:find(id, context)
  local datum = self.by_id[id]
  if datum and self.slots:read(datum).is_foreign then
    refusal.refuse("no type holds '%s', so it is kept in C", id)
  elseif datum and datum.number >= (context.place.before or math.huge) then
    refusal.reject("this reads data that have no value yet")
  end
  return datum
end

---@param datum Datum
---@param operand Operand
---@param context CodeContext
function Variables:learn(datum, operand, context)
  local slots = self.slots
  if operand.type and datum.type and not operand.slot and not slots:common(operand.type, datum.type) then
    slots:set(datum, "is_foreign", true)
  elseif operand.slot and not datum.type then
    slots:set(datum, "is_open", true)
  end
  operands.flow(operand, datum, context)
  if slots.running and operand.is_nan and not datum.nan_flag then
    slots:set(datum, "nan_flag", self.namer:invent(datum.name .. "_is_nan"))
  end
  if slots.running and operand.present then
    self:allow_undefined(datum)
  end
end

---@param datum Datum
---@param operand Operand
---@param context CodeContext
---@return Ast[] statements
function Variables:store(datum, operand, context)
  self:learn(datum, operand, context)
  local store = operand.type and build.assign(datum.name, operands.convert(operand, datum.type, context))
  local yes, no = build.literal(true, context.span), build.literal(false, context.span)
  local function marks(present, is_nan)
    local nan_mark = datum.nan_flag and build.assign(datum.nan_flag, is_nan or no)
    return list.join({ nan_mark }, { datum.flag and build.assign(datum.flag, present or yes) })
  end
  if store and operand.present then
    -- The value and the condition may each read what the other changes.
    local branch = build.when(operand.present, list.join({ store }, marks(yes)))
    branch.otherwise = marks(no, operand.is_nan)
    return { branch }
  end
  return list.join({ store }, marks(operand.present))
end

---@param defaults table<string, Ast> by name
---@return Ast[]
function Variables:declarations(defaults)
  local declared = {}
  for _, datum in ipairs(self.order) do
    local all = datum.is_foreign and {} or list.join({ datum.name }, { datum.flag }, { datum.nan_flag })
    for index, name in ipairs(all) do
      local type = index == 1 and self.slots:spelling(datum.type or "int") or "bool"
      declared[#declared + 1] = build.variable(name, type, datum.span, defaults[name])
    end
  end
  return declared
end

---@param slots TypeSlots
---@param namer Namer
---@return ChartVariables
return function(slots, namer)
  return setmetatable({ slots = slots, namer = namer, by_id = {}, order = {} }, Variables)
end
