-- What the conditions above an assignment say of its value. `if credit + v <= 500 do { credit += v }` keeps `credit`
-- within 500, even in a search that knows neither number.

local list = require("base.list")
local stmt = require("base.stmt")
local types = require("base.types")

---A comparison of two sums of integers, which is known to hold: `left - right` is at most `most`.
---@class Fact
---@field left Expr
---@field right Expr
---@field most integer

---The factor of each variable and parameter in a sum, and at 0 its constant.
---@alias Sum table<any, integer>

local facts = {}

local LARGEST = 1 << 40 -- of the numbers that are followed, so that no sum of them overflows
local NEGATED = { ["<"] = ">=", ["<="] = ">", [">"] = "<=", [">="] = "<", ["!="] = "==" }
local WRITES_NOTHING = list.words("evaluate raise declare store")

---@param node Expr
---@return any subject if it reads a parameter, a local, or a variable of the spec's
local function subject_of(node)
  return node.variable
    or node.tag == "param" and node.param
    or node.tag == "var" and node.var.role == "variable" and node.var
    or nil
end

---@param sum Sum is added to
---@param node Expr
---@param sign integer
---@return Sum? sum nil if the expression is none
local function add_to(sum, node, sign)
  local subject = subject_of(node)
  if node.type.kind ~= "int" then
    return nil
  elseif subject or node.tag == "const" then
    sum[subject or 0] = (sum[subject or 0] or 0) + sign * (subject and 1 or node.value)
    return sum
  elseif node.tag == "binary" and (node.op == "+" or node.op == "-") then
    return add_to(sum, node.operands[1], sign) and add_to(sum, node.operands[2], node.op == "+" and sign or -sign)
  end
  return node.tag == "cast" and add_to(sum, node.operands[1], sign) or nil
end

---@param fact Fact
---@return Sum?
local function difference(fact)
  local sum = add_to({ [0] = 0 }, fact.left, 1)
  return sum and add_to(sum, fact.right, -1)
end

---@param condition Expr
---@param holds boolean
---@return Fact[]
local function facts_of(condition, holds)
  local operands, found = condition.operands, {}
  if condition.tag == "unary" and condition.op == "not" then
    return facts_of(operands[1], not holds)
  elseif condition.tag == "logical" then
    for _, operand in ipairs((condition.op == "and") == holds and operands or {}) do
      list.extend(found, facts_of(operand, holds))
    end
    return found
  end
  local op = condition.tag == "binary" and (holds and condition.op or NEGATED[condition.op])
  if op == "<" or op == "<=" or op == "==" then
    found[#found + 1] = { left = operands[1], right = operands[2], most = op == "<" and -1 or 0 }
  end
  if op == ">" or op == ">=" or op == "==" then
    found[#found + 1] = { left = operands[2], right = operands[1], most = op == ">" and -1 or 0 }
  end
  return list.filter(found, difference)
end

---@param known Fact[]
---@param is_changed fun(subject: any): any
---@return Fact[]
local function without(known, is_changed)
  return list.filter(known, function(fact)
    for subject in
      pairs(difference(fact) --[[@as Sum]])
    do
      if subject ~= 0 and is_changed(subject) then
        return false
      end
    end
    return true
  end)
end

---The variables that a block assigns, itself or in the spec's procedures that it calls.
---@param block Stmt[]
---@param found? table<any, boolean> is added to, and also gets those procedures
---@return table<any, boolean> found
local function assigned_in(block, found)
  found = found or {}
  local function note(node)
    found[node.tag == "assign" and node.var] = true
    if node.proc and node.proc.locals and not found[node.proc] then
      found[node.proc] = true
      assigned_in(node.proc.body, found)
    end
  end
  stmt.each(block, note)
  stmt.each_expr(block, note)
  return found
end

---@param block Stmt[]
---@param known Fact[] at its start
---@return Stmt[] block whose assignments have their `facts`
local function noted(block, known)
  return list.map(block, function(node)
    local made = node.tag == "assign" and known[1] and list.with(node, { facts = known }) or node
    if node.branches then
      local failed = known
      local branches = list.map(node.branches, function(branch)
        local body = noted(branch.body, list.join(failed, facts_of(branch.condition, true)))
        failed = list.join(known, facts_of(branch.condition, false))
        return list.with(branch, { body = body })
      end)
      made = list.with(node, { branches = branches, otherwise = noted(node.otherwise, failed) })
    end
    local is_assigned = known[1] and assigned_in({ node })
    stmt.each(known[1] and { node } or {}, function(inner)
      known = without(known, function(subject)
        return is_assigned[subject]
          or inner.target and inner.target.variable == subject
          or not (inner.tag == "assign" or inner.branches or WRITES_NOTHING[inner.tag])
      end)
    end)
    return made
  end)
end

---Whether both rules may fire in one scan of a parallel machine.
---@param plan Plan
---@param a Rule
---@param b Rule
---@return boolean
local function may_both_fire(plan, a, b)
  local shares_trigger = list.find(list.join(a.triggers, b.triggers), function(trigger)
    return trigger == plan.wildcard or list.index(a.triggers, trigger) and list.index(b.triggers, trigger)
  end)
  return shares_trigger ~= nil
    and (a.is_any or b.is_any or a ~= b and (a.owner ~= b.owner or a.owner.children[1] ~= nil))
end

---Gives each assignment of a plan the facts that hold where it stands.
---@param plan Plan is changed
function facts.note(plan)
  local in_procs, writers = {}, {}
  for _, proc in ipairs(plan.procs) do
    assigned_in(proc.body, in_procs)
  end
  for _, proc in ipairs(list.join(plan.procs, plan.subroutines)) do
    proc.body = noted(proc.body, {})
  end
  for _, rule in ipairs(plan.uses.parallel and plan.rules or {}) do
    for subject in pairs(assigned_in(rule.action)) do
      writers[subject] = list.extend(writers[subject] or {}, { rule })
    end
  end
  for _, rule in ipairs(plan.rules) do
    -- Exits, and the rows of other regions, run between a guard and its action.
    local known = without(facts_of(rule.guard, true), function(subject)
      return in_procs[subject] and (rule.kind ~= "stay" or plan.uses.parallel)
        or list.find(writers[subject] or {}, function(other)
          return may_both_fire(plan, rule, other)
        end)
    end)
    rule.action = noted(rule.action, known)
  end
end

---@param interval? Interval
---@param type Type
---@return Interval? interval if the type holds it, and it is small enough to follow
local function held_by(interval, type)
  local most = type == types.u64 and LARGEST or math.min(type.max, LARGEST)
  local least = math.max(type.min, -LARGEST)
  return interval and least <= interval.low and interval.low <= interval.high and interval.high <= most and interval
    or nil
end

---@type fun(node: Expr, intervals: table<any, Interval>): Interval?
local exactly

---The value of a sum before its own operation wraps, if nothing inside it does.
---@param node Expr
---@param intervals table<any, Interval> of its variables and parameters
---@return Interval?
local function unwrapped(node, intervals)
  if node.tag ~= "binary" then
    return node.tag == "cast" and exactly(node.operands[1], intervals)
      or node.tag == "const" and { low = node.value, high = node.value }
      or intervals[subject_of(node)]
  end
  local a, b = exactly(node.operands[1], intervals), exactly(node.operands[2], intervals)
  if not (a and b) then
    return nil
  end
  return node.op == "+" and { low = a.low + b.low, high = a.high + b.high }
    or { low = a.low - b.high, high = a.high - b.low }
end

function exactly(node, intervals)
  return held_by(unwrapped(node, intervals), node.type)
end

---@param a Sum
---@param b Sum
---@param sign integer
---@return boolean is_multiple whether `a` is `sign * b`, but for their constants
local function is_multiple(a, b, sign)
  for subject in pairs(list.with(a, b)) do
    if subject ~= 0 and (a[subject] or 0) ~= sign * (b[subject] or 0) then
      return false
    end
  end
  return true
end

---@param node Expr
---@param known Fact[]
---@param leaves Expr[] that it reads
---@param stretches Interval[] in which those lie
---@return Interval? bounds nil if nothing is known; empty if the facts cannot hold with such leaves
function facts.bounds(node, known, leaves, stretches)
  local sum, intervals, casts = add_to({ [0] = 0 }, node, 1), {}, {}
  for index, leaf in ipairs(sum and leaves or {}) do
    intervals[subject_of(leaf)] = stretches[index]
  end
  while node.tag == "cast" do
    casts[#casts + 1], node = node, node.operands[1]
  end
  local bounds = sum and known[1] and node.tag == "binary" and unwrapped(node, intervals)
  if not (sum and bounds) then
    return nil
  end
  for _, fact in ipairs(known) do
    local other = exactly(fact.left, intervals) and exactly(fact.right, intervals) and difference(fact)
    if other and is_multiple(other, sum, 1) then
      bounds.high = math.min(bounds.high --[[@as integer]], fact.most - other[0] + sum[0])
    elseif other and is_multiple(other, sum, -1) then
      bounds.low = math.max(bounds.low --[[@as integer]], other[0] + sum[0] - fact.most)
    end
  end
  local wraps = list.find(list.join(casts, { node }), function(each)
    return not held_by(bounds, each.type)
  end)
  return (bounds.low > bounds.high or not wraps) and bounds or nil
end

return facts
