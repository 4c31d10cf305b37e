-- How a region chooses a child by itself: by its kind, its memory, or its children's scores.

local evaluate = require("interp.eval").value
local list = require("base.list")
local machine_model = require("model.machine")
local tree = require("base.tree")
local types = require("base.types")
local value = require("base.value")

---@class Move
---@field time integer that the states start at
---@field how? How
---@field picks table<State, State> what each region that has been scored would choose

local scores = {}

---@param move Move
---@param region State
---@return How
function scores.how(move, region)
  return move.how or machine_model.HOW_OF_KIND[region.kind]
end

---@param number number
---@return number
local function rounded(number)
  return value.wrap(number, types.f32)
end

---@param number number
---@return number weight 0 for a negative number and for NaN
local function weight(number)
  return number > 0 and rounded(number) or 0.0
end

local score

---@param self Instance
---@param children State[]
---@return State[]
local function of_top_rank(self, children)
  local top, best = {}, nil
  for _, child in ipairs(children) do
    local rank = child.rank and evaluate(self, child.rank) or 0
    if not best or rank > best then
      top, best = { child }, rank
    elseif rank == best then
      top[#top + 1] = child
    end
  end
  return top
end

---@param self Instance
---@param weights number[]
---@return integer index
local function weighted_choice(self, weights)
  local total, chosen, reached = 0.0, 1, 0.0
  for _, each in ipairs(weights) do
    total = rounded(total + each)
  end
  local point = total > 0 and rounded((self:draw() >> 8) * 2.0 ^ -24 * total)
  for index, each in ipairs(weights) do
    if each > 0 then
      chosen, reached = index, rounded(reached + each)
      if point < reached then
        break
      end
    end
  end
  return chosen
end

---Chooses among a region's children by their scores.
---@param self Instance
---@param move Move
---@param region State
---@return number score of the chosen child, which is noted in the move
function scores.compete(self, move, region)
  local is_random = scores.how(move, region) == "randomize"
  local candidates = is_random and of_top_rank(self, region.children) or region.children
  local weights = list.map(candidates, function(child)
    return score(self, move, child)
  end)
  local chosen = is_random and weighted_choice(self, weights) or 1
  for index = 2, is_random and 0 or #weights do
    chosen = weights[index] > weights[chosen] and index or chosen
  end
  move.picks[region] = candidates[chosen]
  self:observe({
    what = "chose",
    state = region,
    child = candidates[chosen],
    how = scores.how(move, region),
    candidates = candidates,
    weights = weights,
  })
  return weights[chosen]
end

---@param region State
---@return State
local function initial_child(region)
  local target = region.initial and region.initial.states[1]
  local child = target and tree.child_toward(region, target)
  return child and not child.history and child or region.children[1]
end

---@param self Instance
---@param move Move
---@param state State
---@return number
function score(self, move, state)
  local own = state.utility and weight(evaluate(self, state.utility)) or 1.0
  if #state.children == 0 then
    return own
  elseif state.kind == "parallel" then
    local total = 0.0
    for _, child in ipairs(state.children) do
      total = rounded(total + score(self, move, child))
    end
    return weight(own * rounded(total / #state.children))
  end
  local how = scores.how(move, state)
  if how == "utilize" or how == "randomize" then
    return weight(own * scores.compete(self, move, state))
  end
  return weight(own * score(self, move, how == "resume" and self.memory[state] or initial_child(state)))
end

return scores
