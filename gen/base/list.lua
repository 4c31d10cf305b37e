-- Helpers for sequences. Output order comes from these, never from `pairs`.

local list = {}

---@generic T
---@param items T[]
---@param more? T[]
---@return T[] items
function list.extend(items, more)
  if more then
    local count = #items
    for index = 1, #more do
      items[count + index] = more[index]
    end
  end
  return items
end

---Joins lists into a new one, passing over nil and false.
---@param ... any
---@return any[]
function list.join(...)
  local joined = {}
  for position = 1, select("#", ...) do
    list.extend(joined, (select(position, ...)))
  end
  return joined
end

---Maps each item, leaving out those that map to nil.
---@generic T, U
---@param items T[]
---@param transform fun(item: T, index: integer): U?
---@return U[]
function list.map(items, transform)
  local mapped = {}
  for index, item in ipairs(items) do
    mapped[#mapped + 1] = transform(item, index)
  end
  return mapped
end

---@generic K, V
---@param keys K[]
---@param values table<K, V>
---@return V[]
function list.look_up(keys, values)
  local found = {}
  for index = 1, #keys do
    found[index] = values[keys[index]]
  end
  return found
end

---@generic T
---@param items T[]
---@param keep fun(item: T): any
---@return T[]
function list.filter(items, keep)
  local kept = {}
  for _, item in ipairs(items) do
    if keep(item) then
      kept[#kept + 1] = item
    end
  end
  return kept
end

---@generic T
---@param items T[]
---@param matches fun(item: T): any
---@return T?
function list.find(items, matches)
  for _, item in ipairs(items) do
    if matches(item) then
      return item
    end
  end
  return nil
end

---@generic T
---@param items T[]
---@param wanted T
---@return integer?
function list.index(items, wanted)
  for index, item in ipairs(items) do
    if item == wanted then
      return index
    end
  end
  return nil
end

---Each item's first place, for a list that is searched often.
---@generic T
---@param items T[]
---@return table<T, integer>
function list.places(items)
  local places = {}
  for index = #items, 1, -1 do
    places[items[index]] = index
  end
  return places
end

---@generic T
---@param items T[]
---@return T[]
function list.reversed(items)
  local reversed = {}
  for index = #items, 1, -1 do
    reversed[#reversed + 1] = items[index]
  end
  return reversed
end

---@param items { name: string }[]
---@return string[]
function list.names(items)
  return list.map(items, function(item)
    return item.name
  end)
end

---@param words string separated by white space
---@return table<string, boolean>
function list.words(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

---@generic K
---@param set table<K, any>
---@return K[]
function list.sorted_keys(set)
  local keys = {}
  for key in pairs(set) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---Gives a record the fields of another that it lacks. As a way to copy, it spares the table from growing.
---@generic T: table
---@param record table
---@param rest T
---@return T record
function list.fill(record, rest)
  for key, value in pairs(rest) do
    if record[key] == nil then
      record[key] = value
    end
  end
  return record
end

---A shallow copy of a record, with some fields replaced.
---@generic T: table
---@param record T
---@param changes? table
---@return T
function list.with(record, changes)
  local copy = {}
  for key, value in pairs(record) do
    copy[key] = value
  end
  if changes then
    for key, value in pairs(changes) do
      copy[key] = value
    end
  end
  return copy
end

return list
