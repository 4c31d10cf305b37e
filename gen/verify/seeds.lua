-- Finds a seed with which the generator draws the lots of a counterexample.

local instance = require("interp.instance")

---One number from a generator: a number from `low` to before `high`, or the seed of a hosted machine.
---@class Draw
---@field low integer
---@field high integer
---@field guest? Draw[]

local MOST_SEEDS, PLAIN_SEEDS = 1 << 21, 1 << 12
local STEP, ALL = 0x9E3779B9, 0xFFFFFFFF

---Undoes the generator.
---@param number integer
---@param place integer of the draw that is to give it, from 1
---@return integer seed
local function seed_for(number, place)
  number = (number ~ number >> 16) * 0x7ED1B41D & ALL
  number = (number ~ number >> 13 ~ number >> 26) * 0xA5CB9243 & ALL
  return (number ~ number >> 16) - place * STEP & ALL
end

---@param draws Draw[]
---@return fun(try: integer): integer? seed with which the least likely of the draws comes out right, if one is left
---@return number width of that draw
local function seeds_for_rarest(draws)
  local best, least = function() end, math.huge
  for place, draw in ipairs(draws) do
    local inner, width = nil, not draw.guest and draw.high - draw.low
    if draw.guest then
      inner, width = seeds_for_rarest(draw.guest)
    end
    if width < least then
      least = width --[[@as number]]
      best = function(try)
        local number = try < width and (inner and inner(try) or draw.low + try)
        return number and seed_for(number, place) or nil
      end
    end
  end
  return best, least
end

---@param seed integer
---@param draws Draw[]
---@return boolean
local function suits(seed, draws)
  local generator = { random = seed }
  for _, draw in ipairs(draws) do
    local number = instance.methods.draw(generator --[[@as Instance]])
    if
      draw.guest and not suits(number, draw.guest) or not draw.guest and (number < draw.low or number >= draw.high)
    then
      return false
    end
  end
  return true
end

---@param draws Draw[]
---@return integer? seed
return function(draws)
  local rare = seeds_for_rarest(draws)
  for try = 0, MOST_SEEDS do
    local seed = try < PLAIN_SEEDS and try or rare(try - PLAIN_SEEDS)
    if not seed or suits(seed, draws) then
      return seed
    end
  end
  return nil
end
