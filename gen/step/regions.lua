-- A scan in which several rules may win, all known at build time. Each region chooses a rule, conflicts are settled,
-- and the winners are taken as one step: exits in reverse document order, then actions, then entries.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local move = require("step.move")
local tree = require("base.tree")
local types = require("base.types")
local walk = require("ir.walk")

local eq, set, when = ir.eq, ir.set, ir.when

---An option that the region in one slot may choose.
---@class Candidate: Option
---@field slot integer
---@field number Expr
---@field is_chosen Expr

---@class Ballot
---@field scan Scan
---@field chosen table<integer, Expr> by slot, the variable that holds its choice
---@field candidates Candidate[]
---@field counts table<integer, integer> of those, by slot
---@field has_outer_rules? boolean

local regions = {}

local NONE, MOST_RULES = {}, 48
local HAS_CLIMBED, IS_DEFERRED = ir.variable("tried_outer_rows", types.bool), ir.variable("is_deferred", types.bool)

---Whether a trigger's rules suit this form. Rules around a parallel state are tried by the first region that has none
---to offer, which takes a table once parallel states with rules nest.
---@param rules Rules
---@return boolean
function regions.suits(rules)
  local outline, inside_forks = rules.outline, 0
  for _, node in ipairs(outline.nodes) do
    inside_forks = inside_forks + (node.fork and #(rules.own[node] or NONE) + #(rules.any[node] or NONE) or 0)
    local above = node.kind == "parallel" and node.fork and outline.inside[node] and node
    while above do
      if rules.own[above] then
        return false
      end
      above = outline.above[above]
    end
  end
  -- Every two rules may conflict, unless each stays inside its own region.
  return inside_forks == 0
    or #rules.all <= MOST_RULES
    or not list.find(rules.all, function(rule)
      return rule.kind == "return" or rule.domain and rule.domain.fork ~= rule.owner.fork or not rule.owner.fork
    end)
end

---@param self Ballot
---@param option? Option
---@return Expr number by which a variable holds an option, or none
local function number_of(self, option)
  local step = self.scan.step
  local numbers = step:once("choices", "all", function()
    local all = { comment = "The rows that regions choose from.", items = {} }
    all.none = ir.listed(all, "no_choice")
    return all
  end)
  if not option then
    return numbers.none
  end
  return step:once(option.rule, option.domain or option.rule, function()
    local place = option.test ~= expr.TRUE and "_in_" .. option.domain.name or ""
    return ir.listed(numbers, option.rule.name .. place .. "_choice")
  end)
end

---@param self Ballot
---@param node Node
---@return Expr
local function chosen_in(self, node)
  local region = node.fork and tree.child_toward(node.fork, node)
    or node.kind == "parallel" and node.children[1]
    or node
  self.chosen[node.slot] = self.chosen[node.slot]
    or ir.variable((region.parent and region.name .. "_" or "") .. "choice")
  return self.chosen[node.slot]
end

---@param self Ballot
---@param rule Rule
---@param from Node
---@return Stmt[]
local function choose(self, rule, from)
  local chosen = chosen_in(self, from)
  return ir.cases(list.map(move.options(self.scan.step, rule, self.scan:given_in(rule.owner)), function(option)
    local number = number_of(self, option)
    table.insert(
      self.candidates,
      list.with(option, { slot = from.slot, number = number, is_chosen = eq(chosen, number) })
    )
    self.counts[from.slot] = (self.counts[from.slot] or 0) + 1
    return { option.test, set(chosen, number) }
  end))
end

---@param self Ballot
---@param rules? Rule[]
---@param from Node whose region tries them
---@param otherwise? fun(): any
---@param first? integer
---@return Stmt[]
local function try(self, rules, from, otherwise, first)
  local cases = {}
  rules = rules or NONE
  for index = first or 1, #rules do
    local rule = rules[index]
    local guard, passing = self.scan:guard(rule, from), self.scan:on_the_way(rule)
    if passing then
      return ir.cases(cases, { when(guard, passing), try(self, rules, from, otherwise, index + 1) })
    end
    cases[#cases + 1] = { guard, not expr.is(guard, false) and choose(self, rule, from) }
    if expr.is(guard, true) then
      break
    end
  end
  return ir.cases(cases, otherwise)
end

---@param self Ballot
---@param node Node
---@return Expr
local function has_none(self, node)
  return self.chosen[node.slot] and eq(self.chosen[node.slot], number_of(self)) or expr.TRUE
end

local vote

---The regions of a parallel state choose in turn, and the first that has nothing tries the rules around them.
---@param self Ballot
---@param fork Node
---@param outer Rule[]
---@return Stmt[]
local function vote_around(self, fork, outer)
  local scan, block, is_tried = self.scan, {}, false
  local has_rules = list.places(scan:inner(fork))
  self.has_outer_rules = true
  for index, region in ipairs(fork.children) do
    list.extend(block, has_rules[region] and vote(self, region, NONE) or nil)
    local is_first = ir.all(index > 1 and ir.no(HAS_CLIMBED), has_rules[region] and has_none(self, region))
    if not is_tried then
      list.extend(
        block,
        when(ir.all(is_first, scan:takes_part(region)), { set(HAS_CLIMBED, true), try(self, outer, region) })
      )
    end
    is_tried = is_tried or not has_rules[region] and expr.is(scan:takes_part(region), true)
  end
  return block
end

---@param self Ballot
---@param node Node that is active
---@param outer Rule[] of the states around it, innermost first
---@return Stmt[]
function vote(self, node, outer)
  local scan = self.scan
  local own, inner = scan.rules.own[node], scan:inner(node)
  return try(self, scan.rules.any[node], node, function()
    local around = own and list.join(own, outer) or outer
    if node.kind == "parallel" and inner[1] and scan:has_live(around) then
      return vote_around(self, node, around)
    end
    local inside = scan.rules.outline:each_inside(node, scan.given, function(each)
      return vote(self, each, around)
    end, around[1] ~= nil)
    -- That another region has tried the rules around the parallel state does not close those inside this one.
    local may_be_tried = self.has_outer_rules and not node.fork
    local is_open = inside[1] and ir.all(has_none(self, node), may_be_tried and ir.no(HAS_CLIMBED))
    return { inside, own and when(is_open or expr.TRUE, try(self, own, node)) }
  end)
end

---@param self Ballot
---@param candidate Candidate
---@return Node? domain a return leaves whatever else could move
local function reach_of(self, candidate)
  return candidate.rule.kind == "return" and self.scan.step.plan.root or candidate.domain
end

---Drops a move if an earlier one that it conflicts with wins. Only a rule of an inner state beats an earlier one.
---@param self Ballot
---@param later Candidate
---@return Stmt[]
local function settle_conflicts(self, later)
  local domain, owner, winners, beaten = reach_of(self, later), later.rule.owner, {}, {}
  for _, earlier in ipairs(domain and self.candidates or NONE) do
    local other, rival = reach_of(self, earlier), earlier.rule.owner
    if earlier.slot >= later.slot then
      break
    elseif other and earlier.rule ~= later.rule and (tree.contains(domain, other) or tree.contains(other, domain)) then
      if rival ~= owner and tree.contains(rival, owner) then
        beaten[#beaten + 1] = when(earlier.is_chosen, set(self.chosen[earlier.slot], number_of(self)))
      else
        winners[#winners + 1] = earlier.is_chosen
      end
    end
  end
  return when(later.is_chosen, when(ir.any(winners), set(self.chosen[later.slot], number_of(self)), beaten))
end

---Gives the cases of one region that do the same one test. The most common go last, if every choice has a case.
---@param self Ballot
---@param slot integer
---@param cases { [1]: Expr, [2]: Stmt[] }[]
---@return { [1]: Expr, [2]: Stmt[] }[]
local function merged(self, slot, cases)
  local kinds, by_key, commonest = {}, {}, { body = NONE }
  for _, case in ipairs(cases) do
    local key = walk.key(case[2])
    by_key[key] = by_key[key] or { body = case[2] }
    local kind = list.extend(by_key[key], { case[1] })
    kinds[#kinds + 1], commonest = not kind[2] and kind or nil, #kind > #commonest and kind or commonest
  end
  local rest = #cases == self.counts[slot] and commonest[2] and commonest
  local joined = list.map(kinds, function(kind)
    return kind ~= rest and { ir.any(table.move(kind, 1, #kind, 1, {})), kind.body } or nil
  end)
  return list.extend(joined, { rest and { ir.ne(self.chosen[slot], number_of(self)), rest.body } or nil })
end

---Runs parts of the candidates that have been chosen. Parts of one region that follow each other share their tests.
---@param self Ballot
---@param parts { [1]: Candidate[], [2]: fun(candidate: Candidate): any }[]
---@return Stmt[]
local function for_chosen(self, parts)
  local groups = {}
  for _, part in ipairs(parts) do
    for _, candidate in ipairs(part[1]) do
      local body, group = ir.block(part[2](candidate)), groups[#groups]
      if body[1] then
        group = group and group.slot == candidate.slot and group or { slot = candidate.slot, cases = {} }
        groups[#groups + 1], group.cases[#group.cases + 1] =
          not group.cases[1] and group or nil, not group[candidate] and { candidate.is_chosen, body } or nil
        group[candidate] = group[candidate] and list.extend(group[candidate], body) or body
      end
    end
  end
  return ir.block(list.map(groups, function(group)
    return ir.cases(merged(self, group.slot, group.cases))
  end))
end

---@param candidates Candidate[]
---@param key fun(candidate: Candidate): integer
---@return Candidate[]
local function sorted(candidates, key)
  local places, copy = list.places(candidates), list.join(candidates)
  table.sort(copy, function(a, b)
    return key(a) < key(b) or key(a) == key(b) and places[a] < places[b]
  end)
  return copy
end

---@param self Ballot
---@return any
local function take_all(self)
  local step, trigger = self.scan.step, self.scan.rules.trigger
  local taken = list.filter(self.candidates, function(candidate)
    return candidate.rule.kind ~= "defer"
  end)
  local by_domain = sorted(taken, function(candidate)
    return (reach_of(self, candidate) or candidate.rule.owner).slot
  end)
  local following
  local function part(name)
    return function(candidate)
      return move.part(step, candidate.rule, name)
    end
  end
  local function depart(candidate)
    return move.depart(step, candidate)
  end
  local function arrive(candidate)
    local entries, arrival = move.arrive(step, candidate)
    following = following or move.poll_always(step, arrival, trigger)
    return entries
  end
  local steps = for_chosen(self, {
    { taken, part("notice") },
    { list.reversed(by_domain), depart },
    { taken, part("action") },
    { by_domain, arrive },
  })
  return taken[1] and { ir.WON, self.scan:accept(), steps, following, self.scan.ending(ir.outcomes.handled) }
end

---@param scan Scan
---@return Stmt[] block that goes on if no rule wins
function regions.scan(scan)
  local self = { scan = scan, chosen = {}, candidates = {}, counts = {} }
  local votes, slots = vote(self, scan.step.plan.root, NONE), list.sorted_keys(self.chosen)
  self.candidates = sorted(self.candidates, function(candidate)
    return candidate.slot
  end)
  local function defer(candidate)
    return candidate.rule.kind == "defer"
      and { set(self.chosen[candidate.slot], number_of(self)), set(IS_DEFERRED, true) }
  end
  local deferring = for_chosen(self, { { self.candidates, defer } })
  local has_winner = list.map(slots, function(slot)
    return ir.ne(self.chosen[slot], number_of(self))
  end)
  return ir.block(
    list.map(slots, function(slot)
      return ir.declare(self.chosen[slot], number_of(self))
    end),
    self.has_outer_rules and ir.declare(HAS_CLIMBED, false),
    deferring[1] and ir.declare(IS_DEFERRED, false),
    votes,
    deferring,
    list.map(#scan.rules.all <= MOST_RULES and self.candidates or NONE, function(candidate)
      return settle_conflicts(self, candidate)
    end),
    when(scan.rules.trigger.kind == "tick" and ir.seldom(ir.any(has_winner)) or ir.any(has_winner), take_all(self)),
    deferring[1] and when(IS_DEFERRED, scan:defer())
  )
end

return regions
