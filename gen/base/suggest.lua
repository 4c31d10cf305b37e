-- "Did you mean": finds the known name that a misspelt one is closest to.

local LONGEST_NAME = 64

---Edit distance, in which swapping two neighbours is one edit.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local older, previous = {}, {}
  for j = 0, #b do
    previous[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      local cost = a:byte(i) == b:byte(j) and 0 or 1
      row[j] = math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + cost)
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], older[j - 2] + 1)
      end
    end
    older, previous = previous, row
  end
  return previous[#b]
end

---@param name string
---@return string
local function letters(name)
  local bytes = { name:byte(1, -1) }
  table.sort(bytes)
  return string.char(table.unpack(bytes))
end

local MOST_COMPARISONS = 5000

---@param name string
---@param ... table<string, any> tables whose keys are the known names
---@return string? fix
return function(name, ...)
  local allowed = math.max(1, #name // 3)
  local candidates = {}
  for _, names in ipairs({ ... }) do
    for known in pairs(names) do
      if known ~= name and math.abs(#known - #name) <= allowed and #known <= LONGEST_NAME then
        candidates[#candidates + 1] = known
      end
    end
  end
  if #candidates > MOST_COMPARISONS then
    return nil
  end
  table.sort(candidates)
  local best, least = nil, math.min(allowed + 1, #name)
  for _, known in ipairs(candidates) do
    local edits = distance(name:lower(), known:lower())
    -- Of equally close names, one with the same letters is the likelier.
    if edits < least or best and edits == least and letters(known) == letters(name) then
      best, least = known, edits
    end
  end
  return best and ("did you mean '%s'?"):format(best)
end
