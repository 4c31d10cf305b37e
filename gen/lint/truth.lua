-- Whether the form of a condition already decides it.

local expr = require("base.expr")
local range = require("base.range")
local tree = require("base.tree")

local EXACT = 2.0 ^ 53
local OPPOSITE = { ["=="] = "!=", ["!="] = "==", ["<"] = ">=", [">="] = "<", [">"] = "<=", ["<="] = ">" }
local REFLEXIVE = { ["=="] = true, ["<="] = true, [">="] = true }

---@param a number
---@param b number
---@param or_equal? boolean
---@return boolean?
local function precedes(a, b, or_equal)
  return a < b or or_equal and a == b and math.abs(a) < EXACT
end

---@param op string
---@param low number
---@param high number
---@param other_low number
---@param other_high number
---@return boolean
local function must_hold(op, low, high, other_low, other_high)
  local below, above = precedes(high, other_low, REFLEXIVE[op]), precedes(other_high, low, REFLEXIVE[op])
  if op == "==" then
    return below and above or false
  end
  return op == "!=" and (below or above) or op:find("<") and below or op:find(">") and above or false
end

---@param node Expr
---@return boolean?
local function comparison(node)
  local left, right = node.operands[1], node.operands[2]
  -- A float differs from itself when it is NaN, and that is how one asks. An array or a struct may hold one.
  local may_be_same = left.type.kind ~= "float" and not left.type.is_data and left.tag == right.tag
  if may_be_same and expr.is_pure(node) and expr.show(left) == expr.show(right) then
    return REFLEXIVE[node.op] or false
  elseif left.type.kind == "int" then
    local low, high = range.of(left)
    local other_low, other_high = range.of(right)
    if must_hold(node.op, low, high, other_low, other_high) then
      return true
    elseif must_hold(OPPOSITE[node.op], low, high, other_low, other_high) then
      return false
    end
  end
  return nil
end

---Whether conditions exclude each other: all of them holding or, if not `wanted`, all of them failing.
---@param operands Expr[]
---@param wanted boolean
---@return boolean
local function contradict(operands, wanted)
  local claims, lows, highs = {}, {}, {}
  for _, operand in ipairs(operands) do
    local is_negated = operand.tag == "unary"
    local core, holds = is_negated and operand.operands[1] or operand, is_negated ~= wanted
    if not expr.is_pure(core) then
      claims, lows, highs = {}, {}, {} -- a call may change what was read before it
    elseif OPPOSITE[core.op] and core.operands[2].tag == "const" and core.operands[2].type.kind == "int" then
      local key, op = expr.show(core.operands[1]), holds and core.op or OPPOSITE[core.op]
      local bound, most = range.of(core.operands[2])
      if bound == most and math.abs(bound) < EXACT then
        local low = op == ">" and bound + 1 or (op == ">=" or op == "==") and bound or -math.huge
        local high = op == "<" and bound - 1 or (op == "<=" or op == "==") and bound or math.huge
        lows[key], highs[key] = math.max(lows[key] or low, low), math.min(highs[key] or high, high)
        claims[op .. key .. bound] = true
        if lows[key] > highs[key] or claims[OPPOSITE[op] .. key .. bound] then
          return true
        end
      end
    elseif core.tag ~= "const" then
      local key = expr.show(core)
      if claims[key] == not holds then
        return true
      end
      claims[key] = holds
    end
  end
  return false
end

---A constant that is named by itself counts as a switch, which may be set the other way tomorrow.
---@param node Expr
---@param state? State one that is known to be active
---@return boolean? verdict nil if it can go either way
local function truth(node, state)
  if node.tag == "const" and not node.constant then
    return node.value
  elseif node.tag == "unary" then
    local inner = truth(node.operands[1], state)
    if inner ~= nil then
      return not inner
    end
  elseif node.tag == "binary" and OPPOSITE[node.op] then
    return comparison(node)
  elseif node.tag == "active" and state then
    local meeting = tree.common_ancestor(node.state, state)
    if meeting == node.state or meeting ~= state and meeting.kind ~= "parallel" then
      return meeting == node.state
    end
  elseif node.tag == "logical" then
    local deciding, is_open = node.op == "or", false
    for _, operand in ipairs(node.operands) do
      local verdict = truth(operand, state)
      if verdict == deciding then
        return deciding
      end
      is_open = is_open or verdict == nil
    end
    if not is_open then
      return not deciding
    elseif contradict(node.operands, not deciding) then
      return deciding
    end
  end
  return nil
end

return truth
