-- Cuts an array or a struct into lines for the page: one for each field, and one for every few elements.
-- A step then costs only the lines that it changes.

local types = require("base.types")

---An array or a struct as it stands after a step. A part that is not known is nil.
---@class Sheet
---@field type Type
---@field value any[]?
---@field background? any[] what lines hold that are not shown; if nil, those are the unknown ones
---@field heading string
---@field show fun(held: any, type: Type): string for a scalar

local sheets = {}

local PER_LINE = 8
local NOTHING = {}

---Divides the elements of a line. No value's text holds it.
sheets.SEPARATOR = "\t"

---@param a any[]
---@param b any[]
---@param first integer
---@param last integer
---@return boolean
local function agree(a, b, first, last)
  for place = first, last do
    local one, other = a[place], b[place]
    if one ~= other and (one == one or other == other) or one == 0 and 1 / one ~= 1 / other then
      return false
    end
  end
  return true
end

---Visits the lines in which a sheet differs from an earlier value.
---@param sheet Sheet
---@param earlier any[]?
---@param visit fun(name: string, order: integer[], text: string) the text is empty if the line is not to be shown
function sheets.each_change(sheet, earlier, visit)
  local order = {}
  local function walk(type, name, old, new, background, depth)
    local count, element = type.count or #type.fields, type.element
    local stride = element and not element.is_data and PER_LINE or 1
    for first = 1, old ~= new and count or 0, stride do
      local last, own = math.min(first + stride - 1, count), types.part(type, first)
      if not agree(old, new, first, last) then
        order[depth] = first
        local part = not element and "." .. type.fields[first].name
          or first == last and ("[%d]"):format(first - 1)
          or ("[%d..%d]"):format(first - 1, last - 1)
        if own.is_data then
          local inner = background[first] or NOTHING
          walk(own, name .. part, old[first] or inner, new[first] or inner, inner, depth + 1)
        else
          local texts = {}
          for place = first, agree(new, background, first, last) and 0 or last do
            texts[#texts + 1] = new[place] == nil and "?" or sheet.show(new[place], own)
          end
          visit(name .. part, table.move(order, 1, depth, 1, {}), table.concat(texts, sheets.SEPARATOR))
        end
      end
    end
  end
  local background = sheet.background or NOTHING
  walk(sheet.type, "", earlier or background, sheet.value or background, background, 1)
end

return sheets
