-- Makes a failing spec and script small, by dropping parts for as long as the failure stays.

local function thin(items, first, still_fails)
  local shrank, size = false, math.max((#items - first + 1) // 2, 1)
  while size >= 1 do
    for last = #items, first + size - 1, -size do
      local dropped = {}
      for index = size, 1, -1 do
        dropped[index] = table.remove(items, last - size + index)
      end
      if still_fails() then
        shrank = true
      else
        for index = 1, size do
          table.insert(items, last - size + index, dropped[index])
        end
      end
    end
    size = size // 2
  end
  return shrank
end

local function thin_outline(nodes, first, still_fails)
  local shrank = thin(nodes, first, still_fails)
  for index = first, #nodes do
    shrank = thin_outline(nodes[index], 2, still_fails) or shrank
  end
  return shrank
end

--- Changes `outline` and `script` in place.
return function(outline, script, still_fails)
  repeat
    local shrank = thin(script, 1, still_fails)
    shrank = thin_outline(outline, 1, still_fails) or shrank
  until not shrank
end
