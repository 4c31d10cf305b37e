-- What is known of integers and pointers at one point of a block, and what makes it unknown again.

local list = require("base.list")
local range = require("base.range")
local types = require("base.types")
local walk = require("ir.walk")

---@alias Stretch { low: number, high: number }

---What an expression reads, or what a piece of code may write. Besides variables, the keys are "instance" for all
---variables of the machine, "pointees" for what pointers lead to, and "data" for the machine's arrays and structs.
---@alias Footprint table<any, boolean>

---@alias KnownValue { stretches: Stretch[], reads: Footprint } a pointer that is not null counts as 1

---@alias Facts table<string, KnownValue> by expression. Nobody changes one; false is for code that is never reached.

local facts = {}

-- These keep the work for one statement constant.
local MOST_FACTS, MOST_STRETCHES, DEEPEST = 48, 64, 8

local KEYED = list.words("const var local param bound member element cast binary unary built_in")

---@param node Expr
---@return Expr node without what cannot change its number
local function bare(node)
  local inner = node.operands and node.operands[1]
  local widens = node.tag == "cast"
    and node.type.kind == "int"
    and inner.type.kind == "int"
    and types.holds(node.type, inner.type)
  return (node.tag == "checked" or widens) and bare(inner) or node
end

---@param node Expr
---@param reads Footprint is added to
---@param depth integer
---@return string? key the same for expressions that have the same value, while nothing that they read changes
local function key_of(node, reads, depth)
  node = bare(node)
  if not KEYED[node.tag] or depth == 0 or node.tag == "const" and node.type.kind ~= "int" then
    return nil
  end
  local subject = node.var or node.variable or node.param or node.binding or node.field
  local key = ("%s %s %s"):format(
    node.op or node.tag,
    node.type.name,
    subject and walk.number_of(subject) or node.value
  )
  reads[subject or false] = true
  reads.instance = reads.instance or node.tag == "var"
  reads.data = reads.data or node.tag == "var" and node.type.is_data == true
  reads.pointees = reads.pointees or node.tag == "member" and node.operands[1].type.kind == "ptr"
  for _, operand in ipairs(node.operands or {}) do
    local inner = key_of(operand, reads, depth - 1)
    if not inner then
      return nil
    end
    key = key .. "(" .. inner .. ")"
  end
  return key
end

---@param known Facts
---@param node Expr
---@return Stretch[]?
function facts.about(known, node)
  local fact = next(known) and known[key_of(node, {}, DEEPEST)]
  return fact and fact.stretches or nil
end

---@param known Facts
---@param node Expr
---@param stretches Stretch[] ascending
---@return Facts
function facts.with(known, node, stretches)
  local reads, count = {}, 0
  local key = node.tag ~= "const" and key_of(node, reads, DEEPEST)
  for _ in pairs(known) do
    count = count + 1
  end
  local has_room = key and (known[key] or count < MOST_FACTS) and #stretches <= MOST_STRETCHES
  return has_room and list.with(known, { [key] = { stretches = stretches, reads = reads } }) or known
end

---@param known Facts
---@param writes Footprint
---@return Facts
function facts.without(known, writes)
  local kept = {}
  for key, fact in pairs(known) do
    kept[key] = fact
    for subject, is_read in pairs(fact.reads) do
      kept[key] = not (is_read and writes[subject]) and kept[key] or nil
    end
  end
  return kept
end

---@param a Stretch[]
---@param b Stretch[]
---@return Stretch[]
local function union(a, b)
  local all, merged = list.join(a, b), {}
  table.sort(all, function(first, second)
    return first.low < second.low
  end)
  for _, each in ipairs(all) do
    local last = merged[#merged]
    if last and each.low <= last.high + 1 then
      merged[#merged] = { low = last.low, high = math.max(last.high, each.high) }
    else
      merged[#merged + 1] = each
    end
  end
  return #merged <= MOST_STRETCHES and merged or { { low = merged[1].low, high = merged[#merged].high } }
end

---What holds whichever of two ways was taken.
---@param a Facts|false
---@param b Facts|false
---@return Facts|false
function facts.either(a, b)
  if not (a and b) or a == b then
    return a or b
  end
  local both = {}
  for key, fact in pairs(a) do
    local other = b[key]
    both[key] = other == fact and fact
      or other and { stretches = union(fact.stretches, other.stretches), reads = fact.reads }
  end
  return both
end

---@param stretches Stretch[]
---@param others Stretch[]
---@return Stretch[] numbers that are in both
function facts.common(stretches, others)
  local found = {}
  for _, a in ipairs(stretches) do
    for _, b in ipairs(others) do
      local low, high = math.max(a.low, b.low), math.min(a.high, b.high)
      found[#found + 1] = low <= high and { low = low, high = high } or nil
    end
  end
  return found
end

---@param most number
---@return number mask the least number of all ones that is no less
local function filled(most)
  local mask = 0
  while mask < most do
    mask = mask * 2.0 + 1
  end
  return mask
end

---For operands that are not negative. `base.range` knows the others, but not these facts.
---@type table<string, fun(a: Stretch, b: Stretch): number, number>
local OPERATORS = {
  ["+"] = function(a, b)
    return a.low + b.low, a.high + b.high
  end,
  ["-"] = function(a, b)
    return a.low - b.high, a.high - b.low
  end,
  ["*"] = function(a, b)
    return a.low * 1.0 * b.low, a.high * 1.0 * b.high
  end,
  ["/"] = function(a, b)
    return a.low // math.max(b.high, 1), a.high // math.max(b.low, 1)
  end,
  ["%"] = function(a, b)
    return 0, math.min(a.high, math.max(b.high - 1, 0))
  end,
  ["&"] = function(a, b)
    return 0, math.min(a.high, b.high)
  end,
  ["|"] = function(a, b)
    return 0, filled(math.max(a.high, b.high))
  end,
  [">>"] = function(a, b)
    return 0, b.high < 32 and a.high // 2.0 ^ b.low or a.high
  end,
  ["<<"] = function(a, b)
    return 0, b.high < 32 and a.high * 2.0 ^ b.high or math.huge
  end,
}
OPERATORS["^"] = OPERATORS["|"]

---@type fun(known: Facts, node: Expr, depth: integer): Stretch
local hull

---@param known Facts
---@param node Expr
---@param depth integer
---@return number? low of its result before that wraps
---@return number? high
local function by_operands(known, node, depth)
  local tag, first = node.tag, node.operands[1]
  if tag == "element" and first.tag == "const" and node.type.bits < 64 then
    local low, high = math.huge, -math.huge
    for _, number in ipairs(first.value) do
      low, high = math.min(low, number), math.max(high, number)
    end
    return low, high
  elseif tag == "choice" then
    local yes, no = hull(known, node.operands[2], depth), hull(known, node.operands[3], depth)
    return math.min(yes.low, no.low), math.max(yes.high, no.high)
  elseif tag == "cast" and first.type == types.bool then
    return 0, 1
  elseif
    not (tag == "cast" or tag == "checked" or tag == "binary" or tag == "built_in") or first.type.kind ~= "int"
  then
    return nil
  end
  local operands = list.map(node.operands, function(operand)
    return hull(known, operand, depth)
  end)
  local a, b = operands[1], operands[2]
  if tag == "built_in" then
    return range.of_built_in(node.op, operands, node.type)
  elseif not b then
    return a.low, a.high
  elseif a.low >= 0 and b.low >= 0 then
    return OPERATORS[node.op](a, b)
  end
  return nil
end

local PRECISE = 2.0 ^ 52

---The numbers that an integer may be.
---@param known Facts
---@param node Expr
---@param depth? integer
---@return Stretch[]
function facts.numbers(known, node, depth)
  local found = { range.bounds(node) }
  if node.operands and depth ~= 0 then
    local low, high = by_operands(known, node, (depth or DEEPEST) - 1)
    if low and high and low >= math.max(node.type.min, -PRECISE) and high <= math.min(node.type.max, PRECISE) then
      found = facts.common(found, { { low = low, high = high } })
    end
  end
  return facts.common(found, facts.about(known, node) or found)
end

---@param known Facts
---@param node Expr an integer
---@param depth? integer
---@return Stretch
function hull(known, node, depth)
  local found = facts.numbers(known, node, depth)
  return found[1] and { low = found[1].low, high = found[#found].high } or range.bounds(node) --[[@as Stretch]]
end

facts.hull = hull

---What follows for `left` if `left OP right` holds.
---@param known Facts
---@param left Expr
---@param op string
---@param right Expr
---@return Facts
function facts.comparing(known, left, op, right)
  local other = hull(known, right)
  local low, high = other.low > -PRECISE and other.low or -math.huge, other.high < PRECISE and other.high or math.huge
  low, high = math.min(low, PRECISE), math.max(high, -PRECISE)
  local below, above = { low = -math.huge, high = high - 1 }, { low = low + 1, high = math.huge }
  local allowed = op == "<" and { below }
    or op == ">" and { above }
    or op == "!=" and low == high and { below, above }
    or op ~= "!=" and { { low = op == "<=" and -math.huge or low, high = op == ">=" and math.huge or high } }
  return allowed and facts.with(known, left, facts.common(facts.numbers(known, left), allowed)) or known
end

return facts
