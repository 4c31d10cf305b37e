-- Lists and counts, as a verdict says them.

local words = {}

---@param items string[]
---@return string "a, b and c"
function words.listed(items)
  return items[2] and table.concat(items, ", ", 1, #items - 1) .. " and " .. items[#items] or items[1]
end

---@param quantity Quantity
---@return string
function words.label(quantity)
  return quantity.label
end

---@param number integer
---@param noun string
---@return string
function words.counted(number, noun)
  local digits = tostring(number):reverse():gsub("(%d%d%d)%f[%d]", "%1,"):reverse()
  return ("%s %s%s"):format(digits, noun, number == 1 and "" or "s")
end

return words
