-- Packs the members of a table's entries into bit-fields, where that saves more than the code to unpack them.

local list = require("base.list")
local listing = require("c.listing")
local types = require("base.types")

---@alias PackedMember { name: string, most: integer }

local UNPACKING_BYTES = 3 -- of code, for each member

---@param most integer
---@return integer
local function bits_for(most)
  local bits = 1
  while most >> bits > 0 do
    bits = bits + 1
  end
  return bits
end

---Puts each member into the first word that has room for it.
---@param members PackedMember[]
---@param width integer bits in a word
---@return { free: integer, lines: string[] }[]? words nil if a member is wider than that
local function into_words(members, width)
  local words = {}
  for _, member in ipairs(members) do
    local bits = bits_for(member.most)
    if bits > width then
      return nil
    end
    local word = list.find(words, function(each)
      return each.free >= bits
    end)
    if not word then
      word = { free = width, lines = {} }
      words[#words + 1] = word
    end
    word.free = word.free - bits
    table.insert(word.lines, ("uint%d_t %s : %d;"):format(width, member.name, bits))
  end
  return words
end

---@param members PackedMember[]
---@param count integer of entries
---@return string? declarations nil if plain members are as good
return function(members, count)
  local plain, best = 0, nil
  for _, member in ipairs(members) do
    plain = plain + types.counter(member.most).bits // 8
  end
  local least = plain * count - UNPACKING_BYTES * #members
  for _, width in ipairs({ 8, 16, 32 }) do
    local words = into_words(members, width)
    if words and #words * width // 8 * count < least then
      best, least = words, #words * width // 8 * count
    end
  end
  return best and listing.lines(best, function(word)
    return table.concat(word.lines, "\n")
  end)
end
