-- Values as the words that pass between a script and the C driver: the bits of a number in hexadecimal, or a text's
-- bytes after an "s". `driver.values` is the other end, and says what becomes of arrays and structs.

local list = require("base.list")
local types = require("base.types")

local words = {}

---@param text string
---@return string
function words.of_text(text)
  return "s" .. text:gsub(".", function(character)
    return ("%02x"):format(character:byte())
  end)
end

---@param held any
---@param type Type
---@param path? Path to the one part that is given
---@param depth? integer
---@return string
local function spelt(held, type, path, depth)
  local step = path and path[depth]
  if step == 0 then
    return "i " .. spelt(held, type.target, path, depth + 1)
  elseif type.is_data then
    local parts = {}
    local skipped = not step and 0 or step and not math.type(step) and step.first - 1
    for place = 1, type.count or #type.fields do
      local own = types.part(type, place)
      parts[place] = skipped and held[place - skipped] ~= nil and spelt(held[place - skipped], own)
        or place == step and spelt(held, own, path, depth + 1)
        or "-"
    end
    return "+ " .. table.concat(parts, " ")
  elseif type.kind == "ptr" and held and not math.type(held) and held.number then
    return ("n%s.%x"):format(held.type.name, held.number)
  elseif type.target and held and not math.type(held) then
    return "m " .. spelt(held.value, type.target)
  elseif type.kind == "str" and held then
    return words.of_text(held)
  elseif type.kind == "float" then
    held = string.unpack("i8", string.pack("d", held))
  end
  return ("%x"):format(held == true and 1 or held or 0)
end

---A value as one word.
---@param held any
---@param type Type
---@param path? Path if `held` is just a part of such a value
---@return string
function words.encode(held, type, path)
  local all = spelt(held, type, path, 1)
  return (type.is_data or type.target) and words.of_text(all) or all
end

---@param word string
---@return string|false
function words.text(word)
  return word:sub(1, 1) == "s"
    and word:sub(2):gsub("..", function(digits)
      return string.char(tonumber(digits, 16))
    end)
end

---Reads the values of one line.
---@class WordReader
---@field next_word fun(): string
---@field numbered Type[] as `driver.values` numbers them
---@field pointees table<string, Pointee> by address

---@param reader WordReader
---@param type Type
---@return any
function words.decode(reader, type)
  if type.is_data then
    local parts = {}
    for place = 1, type.count or #type.fields do
      parts[place] = words.decode(reader, types.part(type, place))
    end
    return parts
  end
  local word = reader.next_word()
  local number, address, own, follows = word:match("^p(%x+)%.(%x+)n?(%x*)(:?)$")
  local bits = tonumber(word, 16)
  if number then
    local pointee = reader.pointees[address] or { type = reader.numbered[tonumber(number, 16)] }
    reader.pointees[address], pointee.number = pointee, tonumber(own, 16)
    pointee.value = follows == ":" and words.decode(reader, pointee.type) or pointee.value
    return pointee
  elseif type.kind == "str" then
    return words.text(word)
  elseif type.kind == "float" then
    return (string.unpack("d", string.pack("i8", bits)))
  elseif type.kind == "bool" or type.kind == "ptr" then
    return bits ~= 0 and (type.kind == "bool" or bits)
  end
  return bits
end

---@param reader WordReader
---@param subjects { type: Type }[]
---@return any[] one value for each
function words.decode_all(reader, subjects)
  return list.map(subjects, function(subject)
    return words.decode(reader, subject.type)
  end)
end

return words
