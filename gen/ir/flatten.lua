-- Lets whoever builds the step give a node, nested lists with gaps, or a function that makes them.

---Flattens nested lists, passing over nil and false.
---@param items any
---@param flat any[]
---@return any[] flat
local function flatten(items, flat)
  if type(items) == "function" then
    return flatten(items(), flat)
  elseif items and items.tag then
    flat[#flat + 1] = items
  elseif items then
    local last = 0
    for index in next, items do
      last = index > last and index or last
    end
    for index = 1, last do
      local item = items[index]
      if item and type(item) == "table" and item.tag then
        flat[#flat + 1] = item
      elseif item then
        flatten(item, flat)
      end
    end
  end
  return flat
end

return flatten
