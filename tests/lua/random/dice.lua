-- A seeded source of choices, the same on every platform.

local Dice = {}
Dice.__index = Dice

function Dice:next()
  self.state = self.state + 0x9E3779B97F4A7C15
  local bits = self.state
  bits = (bits ~ (bits >> 30)) * 0xBF58476D1CE4E5B9
  bits = (bits ~ (bits >> 27)) * 0x94D049BB133111EB
  return (bits ~ (bits >> 31)) >> 1
end

function Dice:between(least, most)
  return least + self:next() % (most - least + 1)
end

function Dice:chance(percent)
  return self:between(1, 100) <= percent
end

function Dice:pick(items)
  return items[1] ~= nil and items[self:between(1, #items)] or nil
end

return function(seed)
  return setmetatable({ state = seed }, Dice)
end
