-- Finds a seed with which the generator draws the lots of a counterexample.

local instance = require("interp.instance")

---One number from a generator: a lot of 24 bits from `low` to before `high`, or the seed of a hosted machine.
---@class Draw
---@field low integer
---@field high integer
---@field guest? Draw[]

local MOST_SEEDS = 1 << 21

---@param seed integer
---@param draws Draw[]
---@return boolean
local function suits(seed, draws)
  local generator = { random = seed }
  for _, draw in ipairs(draws) do
    local number = instance.methods.draw(generator --[[@as Instance]])
    local lot = number >> 8
    if draw.guest and not suits(number, draw.guest) or not draw.guest and (lot < draw.low or lot >= draw.high) then
      return false
    end
  end
  return true
end

---@param draws Draw[]
---@return integer? seed
return function(draws)
  for seed = 0, MOST_SEEDS do
    if suits(seed, draws) then
      return seed
    end
  end
  return nil
end
