-- Reading and writing the parts of arrays and structs, in the interpreter. A value that others may hold is copied
-- before its first change, and then changed in place until it is handed out again.

local places = {}

---Where a part lies: `holder[keys[1]][keys[2]]...`.
---@alias Place { holder: table, keys: any[] }

---@type table<any[], boolean>
local is_owned = setmetatable({}, { __mode = "k" })

---Says that others hold a value from now on.
---@param held any
function places.hand_out(held)
  if is_owned[held] then
    is_owned[held] = nil
    for place = 1, #held do
      places.hand_out(held[place])
    end
  end
end

---Says so of all values, as a call of the machine ends.
function places.hand_out_all()
  is_owned = next(is_owned) and setmetatable({}, { __mode = "k" }) or is_owned
end

---@param place Place
---@return any
function places.read(place)
  local held = place.holder
  for _, key in ipairs(place.keys) do
    held = held[key]
  end
  return held
end

---@param place Place
---@param new any
function places.write(place, new)
  local holder, keys = place.holder, place.keys
  for depth = 1, #keys - 1 do
    local inner = holder[keys[depth]]
    if not is_owned[inner] then
      inner = table.move(inner, 1, #inner, 1, {})
      holder[keys[depth]], is_owned[inner] = inner, true
    end
    holder = inner
  end
  holder[keys[#keys]] = new
end

return places
