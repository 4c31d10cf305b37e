-- Finds the types of variables, parameters and answers. Each use of one is a job, which runs again when it learns more.

---@alias CodeType string "int", "float", "bool" or "str"

---@class Slot
---@field type? CodeType
---@field is_open? boolean its uses say what it is, and if they do not, it is a whole number
---@field is_tested? boolean it stands for a condition somewhere, so it is rather a bool
---@field has_foreign_store? boolean
---@field is_foreign? boolean no type holds it, so it is left to C
---@field is_fixed? boolean another machine has given it its type
---@field readers? table the jobs that read it, as a list and as a set

---@class TypeSlots
---@field dialect Dialect
---@field waiting function[]
---@field is_waiting table<function, boolean>
---@field undecided Slot[][] in the order in which a guess is safest
---@field running? function
local Slots = {}
Slots.__index = Slots

local WIDTHS = { bool = 1, int = 2, float = 3 }

---@param job function
function Slots:add(job)
  if not self.is_waiting[job] then
    self.waiting[#self.waiting + 1], self.is_waiting[job] = job, true
  end
end

---@param slot Slot
---@return Slot slot
function Slots:read(slot)
  local readers = slot.readers or {}
  if self.running and not readers[self.running] then
    slot.readers, readers[#readers + 1], readers[self.running] = readers, self.running, true
    table.insert(self.undecided[3], slot)
  end
  return slot
end

---@param slot Slot
---@param field string
---@param value any
function Slots:set(slot, field, value)
  if self.running and slot[field] ~= value then
    slot[field] = value
    table.insert(self.undecided[slot.has_foreign_store and 1 or slot.is_tested and 2 or 3], slot)
    for _, job in ipairs(slot.readers or {}) do
      self:add(job)
    end
  end
end

---@param a? CodeType
---@param b? CodeType
---@return CodeType? type that holds both, if there is one
function Slots:common(a, b)
  if a == b or not (a and b) then
    return a or b
  elseif WIDTHS[a] and WIDTHS[b] and (self.dialect.is_c or a ~= "bool" and b ~= "bool") then
    return WIDTHS[a] > WIDTHS[b] and a or b
  end
  return nil
end

---Makes a slot wide enough for a type, if it can be.
---@param slot Slot
---@param type? CodeType
function Slots:widen(slot, type)
  if not self:read(slot).is_fixed then
    self:set(slot, "type", self:common(slot.type, type) or slot.type)
  end
end

---@param type CodeType
---@return string
function Slots:spelling(type)
  return type == "int" and self.dialect.integer or type == "float" and "f64" or type
end

---Runs the jobs until none learns more, and then guesses one type at a time.
function Slots:solve()
  local done, tried = 0, { 0, 0, 0 }
  local function guess()
    for rank, slots in ipairs(self.undecided) do
      while slots[tried[rank] + 1] do
        tried[rank] = tried[rank] + 1
        local slot = slots[tried[rank]]
        if not (slot.type or slot.is_foreign) and (slot.has_foreign_store or slot.is_open) then
          self:set(slot, rank == 1 and "is_foreign" or "type", rank == 1 or rank == 2 and "bool" or "int")
          return true
        end
      end
    end
    return false
  end
  repeat
    while self.waiting[done + 1] do
      done = done + 1
      self.running = self.waiting[done]
      self.is_waiting[self.running] = nil
      self.running()
    end
  until not guess()
  self.running = nil
end

---@param dialect Dialect
---@return TypeSlots
return function(dialect)
  return setmetatable({ dialect = dialect, waiting = {}, is_waiting = {}, undecided = { {}, {}, {} } }, Slots)
end
