-- Turns the ticks of a fused machine into one program without branches, which runs on many instances at once.
-- Each leaf's tick is followed symbolically, once for each row that can end it; the masks of these paths exclude
-- each other, so the paths that do the same to a field are applied together. A leaf that does not fit is left out.

local expr = require("base.expr")
local fuse = require("lower.fuse")
local lanes = require("lower.lanes")
local list = require("base.list")
local steps = require("lower.steps")
local tree = require("base.tree")

-- Every instance pays for the whole program; beyond these costs, one instance at a time is as fast.
local MOST_FOR_COLUMNS, MOST_FOR_ARRAYS, COST_OF_TRANSPOSING = 1200, 330, 10

---@class LanePath
---@field origin Node
---@field mask Lane
---@field state LaneState

---@param state LaneState
---@return LaneState
local function fork(state)
  return { values = list.with(state.values), leaf = state.leaf }
end

---@class Follower
---@field builder LaneBuilder
---@field plan Plan
---@field paths LanePath[]
---@field written Field[]
---@field is_written table<Field, boolean>
---@field unions table<Lane, boolean>
---@field whole? Lane the instances on any path, if that is cheap to tell

local follow

---A branch that comes back: both sides are followed, and their values chosen between.
---@param self Follower
---@param node Stmt
---@param index integer
---@param state LaneState
local function follow_both(self, node, index, state)
  local branch = node.branches[index]
  if not branch then
    return follow(self, node.otherwise, state)
  end
  local mask, taken = self.builder:translate(branch.condition, state), fork(state)
  follow(self, branch.body, taken)
  follow_both(self, node, index + 1, state)
  lanes.demand(taken.leaf == state.leaf)
  for _, field in ipairs(self.written) do
    if taken.values[field] ~= state.values[field] then
      local old = self.builder:load(field)
      state.values[field] = self.builder:select(mask, taken.values[field] or old, state.values[field] or old)
    end
  end
end

---@param self Follower
---@param block Stmt[]
---@param state LaneState
---@param mask? Lane of the instances that get here, if the block may end the tick
---@return Lane? mask of those that go through to its end
function follow(self, block, state, mask)
  local builder = self.builder
  for _, node in ipairs(block) do
    local body = node.branches and node.branches[1].body
    if node.tag == "assign" or node.tag == "conclude" then
      local field = node.var or self.plan.own.result
      builder:load(field)
      state.values[field] = builder:translate(node.value, state)
      if not self.is_written[field] then
        self.is_written[field] = true
        table.insert(self.written, field)
      end
    elseif node.tag == "run" then
      follow(self, node.proc.body, state)
    elseif node.tag == "place" then
      state.leaf = node.state
    elseif mask and body and body[1] and body[#body].tag == "outcome" then
      local fires, taken = builder:translate(node.branches[1].condition, state), fork(state)
      follow(self, body, taken)
      table.insert(self.paths, { mask = builder:binary("&", mask, fires), state = taken })
      mask = builder:binary("&", mask, builder:invert(fires))
    elseif body then
      follow_both(self, node, 1, state)
    else
      lanes.demand(node.tag == "outcome")
    end
  end
  return mask
end

---Whether nothing but the leaf's own rows and updates can run in its tick.
---@param plan Plan
---@param leaf Node
---@param rules Rule[]
---@return boolean
local function stands_alone(plan, leaf, rules)
  local always = plan.fusion.by_leaf.always
  local has_work = list.find(tree.upwards(leaf), function(node)
    return node.has_work
  end)
  local starts_chain = list.find(rules, function(rule)
    local _, _, arrival = steps.of_rule(plan, rule, leaf)
    return arrival and always[arrival]
  end)
  return not (always[leaf] or has_work or starts_chain)
end

---The instances on any of some paths. Where most paths are among them, it takes the others away from the whole.
---@param self Follower
---@param is_wanted fun(path: LanePath): any
---@return Lane
local function union(self, is_wanted)
  local builder, wanted = self.builder, list.filter(self.paths, is_wanted)
  local inverts = self.whole ~= nil and 2 * #wanted > #self.paths + 2
  local mask = builder:constant(0)
  for _, path in ipairs(self.paths) do
    if (not is_wanted(path)) == inverts then
      mask = builder:binary("|", mask, path.mask)
      self.unions[mask] = mask.op == "|"
    end
  end
  return inverts and builder:binary("&", self.whole, builder:invert(mask)) or mask
end

---A field's value after the tick: additions and constants are applied by masks, and anything else is chosen.
---@param self Follower
---@param old Lane
---@param value_on fun(path: LanePath): Lane?
---@return Lane
local function merge(self, old, value_on)
  local builder, is_done = self.builder, { [old] = true }
  local function step_of(new)
    return new.op == "+" and not new.detail and new.operands[1] == old and new.operands[2]
  end
  local kept, replacements = old, builder:constant(0)
  for _, new in ipairs(list.map(self.paths, value_on)) do
    if not is_done[new] then
      is_done[new] = true
      local step, mask = step_of(new), union(self, function(path)
        return value_on(path) == new
      end)
      if not step then
        replacements = builder:binary("|", replacements, builder:binary("&", mask, new))
      elseif step == builder:constant(1) then
        kept = builder:binary("-", kept, mask)
      else
        kept = builder:binary("+", kept, builder:binary("&", mask, step))
      end
    end
  end
  local replaced = union(self, function(path)
    local new = value_on(path)
    return new and new ~= old and not step_of(new)
  end)
  return builder:binary("|", builder:binary("&", kept, builder:invert(replaced)), replacements)
end

---@param self Follower
---@param batch Batch
local function add_stores(self, batch)
  local builder = self.builder
  local function store(field, old, value_on)
    local merged = merge(self, old, value_on)
    if merged ~= old then
      local is_bool = field.type and field.type.kind == "bool"
      table.insert(
        batch.stores,
        { field = field, value = is_bool and builder:binary("&", merged, builder:constant(1)) or merged }
      )
    end
  end
  for _, field in ipairs(self.written) do
    store(field, builder:load(field), function(path)
      return path.state.values[field]
    end)
  end
  store(batch.active, builder:node("load", {}, batch.active), function(path)
    return path.state.leaf ~= path.origin and builder:node("state", {}, path.state.leaf) or nil
  end)
end

---Lists the operations that the stores need, each after its operands, and the columns that they read.
---@param batch Batch
---@param last_of_paths integer the last operation that was made while following the leaves
local function schedule(batch, last_of_paths)
  local uses = batch.uses
  local function visit(lane)
    uses[lane] = (uses[lane] or 0) + 1
    if uses[lane] == 1 then
      for _, operand in ipairs(lane.operands) do
        visit(operand)
      end
      table.insert(batch.operations, lane)
    end
  end
  for _, store in ipairs(batch.stores) do
    visit(store.value)
  end
  -- What merges the paths runs as soon as its operands are there, so that few masks are live at once.
  local moment = {}
  for _, lane in ipairs(batch.operations) do
    moment[lane] = lane.id <= last_of_paths and lane.id or 0
    for _, operand in ipairs(lane.operands) do
      moment[lane] = math.max(moment[lane], moment[operand])
    end
  end
  table.sort(batch.operations, function(a, b)
    return moment[a] < moment[b] or moment[a] == moment[b] and a.id < b.id
  end)
  for _, lane in ipairs(batch.operations) do
    if lane.op == "load" then
      table.insert(batch.columns, lane.detail)
    end
    batch.cost = batch.cost + (lane.operands[1] and lane.op ~= "~" and batch.width / 32 or 0)
  end
  local is_read = list.places(batch.columns)
  for _, store in ipairs(batch.stores) do
    if not is_read[store.field] then
      table.insert(batch.columns, store.field)
    end
  end
end

---@param builder LaneBuilder
---@param batch Batch
---@param node Node a leaf, or the root for instances that have not started
---@return Lane
local function is_in(builder, batch, node)
  return builder:node("==", { builder:node("load", {}, batch.active), builder:node("state", {}, node) }, "unsigned")
end

---@param plan Plan
---@param ticks { leaf: Node, body: Stmt[], live: Rule[] }[]
---@param width integer
---@return Batch
local function at_width(plan, ticks, width)
  local builder = lanes.builder(width)
  local self = { builder = builder, plan = plan, paths = {}, written = {}, is_written = {}, unions = {} }
  local batch =
    { width = width, covers = {}, covered = 0, stores = {}, operations = {}, uses = {}, columns = {}, cost = 0 }
  batch.active, batch.labels, batch.unions = { name = "active" }, {}, self.unions
  local is_running = plan.own.result
    and expr.binary("==", expr.read(plan.own.result), expr.new.const(plan.own.result.type, 0))
  for _, tick in ipairs(ticks) do
    local leaf, before = tick.leaf, #self.paths
    local ok, problem = pcall(function()
      local state = { values = {}, leaf = leaf }
      local here = is_in(builder, batch, leaf)
      here = is_running and builder:binary("&", here, builder:translate(is_running, state)) or here
      batch.labels[here] = {
        name = "in_" .. leaf.name,
        comments = list.map(tick.live, function(rule)
          return rule.text
        end),
      }
      local rest = follow(self, tick.body, state, here)
      table.insert(self.paths, { mask = rest, state = state })
    end)
    assert(ok or problem == lanes.UNFIT, problem)
    batch.covers[leaf], batch.covered = ok or nil, batch.covered + (ok and 1 or 0)
    for index = #self.paths, before + 1, -1 do
      local path = self.paths[index]
      local purpose = path.state.leaf == leaf and "_stays" or "_to_" .. path.state.leaf.name
      path.origin, self.paths[index] = leaf, ok and path or nil
      batch.labels[path.mask] = batch.labels[path.mask] or { name = leaf.name .. purpose, comments = {} }
    end
  end
  if batch.covered == #plan.leaves and not is_running then
    self.whole = builder:invert(is_in(builder, batch, plan.root))
  end
  local last_of_paths = builder.count
  add_stores(self, batch)
  schedule(batch, last_of_paths)
  return batch
end

local MOST_STATES = 120

---@param plan Plan with its fusion and its lanes
---@return Batch?
return function(plan)
  local uses = plan.uses
  local is_hindered = uses.trace or uses.requests or uses.delays or uses.expiry or uses.push or uses.defer
  if is_hindered or uses.checks or #plan.states > MOST_STATES or not (uses.crowd or uses.direct) then
    return nil
  end
  local ticks = list.map(plan.leaves, function(leaf)
    local body, live = fuse.whole_tick(plan, leaf, fuse.candidates(plan, leaf)[plan.tick] or {})
    return stands_alone(plan, leaf, live) and { leaf = leaf, body = body, live = live } or nil
  end)
  local best = at_width(plan, ticks, 8)
  for _, width in ipairs({ 16, 32 }) do
    local batch = best.covered < #ticks and at_width(plan, ticks, width) or best
    best = batch.covered > best.covered and batch or best
  end
  local shares_storage = list.find(best.columns, function(field)
    return field.owner and field.owner.lane
  end)
  local array_cost = best.cost + COST_OF_TRANSPOSING * #best.columns
  best.suits_arrays = best.covered == #plan.leaves
    and not uses.hooks
    and not shares_storage
    and array_cost <= MOST_FOR_ARRAYS
  return best.stores[1] and (best.suits_arrays or uses.crowd and best.cost <= MOST_FOR_COLUMNS) and best or nil
end
