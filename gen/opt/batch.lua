-- Turns the ticks of a machine with one region into one program without branches, which runs on many instances at once.
-- Each leaf's tick is followed symbolically, once for each row that can end it; the masks of these paths exclude
-- each other, so the paths that do the same to a field are applied together. A leaf that does not fit is left out.

local expr = require("base.expr")
local ir = require("ir")
local lane_parts = require("opt.lane_parts")
local lanes = require("opt.lanes")
local list = require("base.list")
local tree = require("base.tree")
local walk = require("ir.walk")

-- Every instance pays for the whole program; beyond these costs, one instance at a time is as fast.
local MOST_FOR_COLUMNS, MOST_FOR_ARRAYS, COST_OF_TRANSPOSING = 1200, 330, 10

---@class LanePath
---@field origin Node
---@field mask Lane
---@field state LaneState
---@field has_left? boolean the procedure being followed
---@field answer? Lane with which it has left a function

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
---@field is_written table<any, boolean>
---@field unions table<Lane, boolean>
---@field comments string[] the rows of the leaf being followed
---@field whole? Lane the instances on any path, if that is cheap to tell
---@field inside? Procedure the spec's own code that is being followed, which may have locals
---@field locals string[] the keys of those among a state's values
---@field calls integer of such code, in this leaf's tick

local MOST_PATHS, MOST_CALLS = 32, 64 -- in one leaf's tick

---@param proc Procedure
---@param variable Expr
---@return string key
local function local_key(proc, variable)
  return walk.number_of(proc) .. " " .. variable.name
end

---A condition, with what the leaf and the open gate answer put in.
---@param self Follower
---@param root Expr
---@param state LaneState
---@return Expr
local function fold(self, root, state)
  local own = self.plan.own
  return expr.rewrite(root, function(node)
    local first, tested = node.operands and node.operands[1], node.state or node.proc and node.proc.tests
    if tested then
      return ir.value(tree.contains(tested, state.leaf))
    elseif node.tag == "element" and first.var == own.active then
      return ir.value(state.leaf.index - 1, node.type)
    elseif node.var and node.var == own.gate and not state.values[own.gate] then
      return ir.value(1, node.type)
    elseif node.var and node.var == own.dt then
      return ir.DT
    elseif node.var and node.var == own.carried and not state.values[own.carried] then
      return ir.value(0, node.type)
    elseif node.name == "DETENT_SELDOM" then
      return first
    elseif node.tag == "local" and self.inside and node ~= ir.DT then
      return list.with(node, { binding = local_key(self.inside, node) })
    elseif ir.is_part(node) then
      return lane_parts.as_field(node)
    end
    return node.tag == "binary" and first.tag == "const" and expr.binary(node.op, first, node.operands[2]) or nil
  end)
end

local follow

---Follows each arm of a branch. Arms that come back to the same leaf are joined again, by choosing between values.
---@param self Follower
---@param node Stmt
---@param index integer
---@param path LanePath
---@return LanePath[]
local function follow_branch(self, node, index, path)
  local branch, builder, state = node.branches[index], self.builder, path.state
  local condition = branch and fold(self, branch.condition, state)
  if not branch or expr.is(condition, true) then
    return follow(self, branch and branch.body or node.otherwise, path)
  elseif expr.is(condition, false) then
    return follow_branch(self, node, index + 1, path)
  end
  local holds = builder:translate(condition, state)
  local taken = follow(self, branch.body, { mask = builder:binary("&", path.mask, holds), state = fork(state) })
  local others = follow_branch(
    self,
    node,
    index + 1,
    { mask = builder:binary("&", path.mask, builder:invert(holds)), state = state }
  )
  local yes, no = taken[1], others[1]
  if taken[2] or others[2] or yes.has_left or no.has_left or yes.state.leaf ~= no.state.leaf then
    return list.extend(taken, others)
  end
  local carried = self.plan.own.carried
  if yes.state.values[carried] ~= no.state.values[carried] then
    local zero = builder:constant(0)
    no.state.values[carried] =
      builder:select(holds, yes.state.values[carried] or zero, no.state.values[carried] or zero)
  end
  for _, key in ipairs(self.locals) do
    local a, b = yes.state.values[key], no.state.values[key]
    no.state.values[key] = a and b and builder:select(holds, a, b)
  end
  for _, field in ipairs(self.written) do
    local a, b = yes.state.values[field], no.state.values[field]
    no.state.values[field] = a ~= b and builder:select(holds, a or builder:load(field), b or builder:load(field)) or b
  end
  return { { mask = path.mask, state = no.state } }
end

---@param self Follower
---@param state LaneState
---@param key any a field, or the key of a local
---@param lane Lane
local function write(self, state, key, lane)
  local written = type(key) == "string" and self.locals or self.written
  written[#written + 1], self.is_written[key] = not self.is_written[key] and key or nil, true
  state.values[key] = lane
end

---@param self Follower
---@param proc Procedure
---@param arguments Lane[]
---@param path LanePath
---@return LanePath[]
local function follow_body(self, proc, arguments, path)
  local caller = self.inside
  self.inside, self.calls = proc.locals and proc, self.calls + (proc.locals and 1 or 0)
  lanes.demand(self.calls <= MOST_CALLS)
  for index, argument in ipairs(arguments) do
    write(self, path.state, local_key(proc, proc.params[index]), argument)
  end
  local paths = follow(self, proc.body, path)
  self.inside = caller
  return paths
end

---@param self Follower
---@param call Expr
---@param arguments Lane[]
---@param state LaneState
---@return Lane
local function answer_of(self, call, arguments, state)
  local builder = self.builder
  lanes.demand(call.proc.locals and call.proc.is_query)
  local answer, everywhere = builder:constant(0), { mask = builder:constant(-1), state = fork(state) }
  for _, path in ipairs(follow_body(self, call.proc, arguments, everywhere)) do
    lanes.demand(path.answer)
    answer = builder:binary("|", answer, builder:binary("&", path.mask, path.answer))
  end
  return answer
end

---Every value is worked out before any is written, since an array or a struct may be made from its own parts.
---@param self Follower
---@param target Expr
---@param given Expr
---@param state LaneState
local function assign(self, target, given, state)
  local assignments = lane_parts.assignments(target, fold(self, given, state))
  local values = list.map(assignments, function(each)
    lanes.demand(each.target.tag == "var" and self.builder:load(each.target.var) or each.target.binding)
    return self.builder:translate(each.value, state)
  end)
  for index, each in ipairs(assignments) do
    write(self, state, each.target.var or each.target.binding, values[index])
  end
end

---@param self Follower
---@param call Expr
---@param path LanePath
---@return LanePath[]
local function follow_call(self, call, path)
  local entry = call.tag == "jump"
    and list.find(call.table.entries, function(each)
      return each.keys[1].symbol and each.keys[1].symbol.subject == path.state.leaf
    end)
  local proc = entry and entry.value.proc or call.proc
  lanes.demand(proc and proc.body and not call.guest and (proc.locals or not proc.params[1] or proc.params[1] == ir.DT))
  list.extend(self.comments, proc.is_handler and proc.comments or nil)
  local arguments = list.map(proc.locals and call.operands or {}, function(operand)
    return self.builder:translate(fold(self, operand, path.state), path.state)
  end)
  local paths = follow_body(self, proc, arguments, path)
  for _, each in ipairs(paths) do
    each.has_left = nil
  end
  return paths
end

---@param self Follower
---@param node Stmt
---@param path LanePath
---@return LanePath[]
local function follow_statement(self, node, path)
  local tag, field, state = node.tag, node.var, path.state
  if node.branches then
    return follow_branch(self, node, 1, path)
  elseif tag == "answer" and self.inside and node.value then
    path.answer, path.has_left = self.builder:translate(fold(self, node.value, state), state), true
  elseif (tag == "store" or tag == "declare") and node.value and not node.op then
    lanes.demand(self.inside or ir.is_part(node.target))
    assign(self, fold(self, node.target, state), node.value, state)
  elseif tag == "evaluate" or tag == "answer" then
    local paths = node.value and node.value.tag ~= "const" and follow_call(self, node.value, path) or { path }
    for _, each in ipairs(paths) do
      each.has_left = tag == "answer"
    end
    return paths
  elseif tag == "place" then
    state.leaf = node.state
  elseif tag == "assign" and field == self.plan.own.dt then
    return { path }
  elseif tag == "assign" and field == self.plan.own.carried then
    state.values[field] = self.builder:translate(fold(self, node.value, state), state)
  elseif tag == "assign" and field.key ~= "#fresh" then
    lanes.demand(not field.unsettles or field == self.plan.own.gate)
    assign(self, expr.read(field), node.value, state)
  else
    -- Nothing that gets this far can have left the machine anything to settle.
    lanes.demand(tag == "assign" or tag == "won" or tag == "pause")
  end
  return { path }
end

---@param self Follower
---@param block Stmt[]
---@param start LanePath
---@return LanePath[] paths that it splits into
function follow(self, block, start)
  local paths = { start }
  for _, node in ipairs(block) do
    local following = {}
    for _, path in ipairs(paths) do
      list.extend(following, path.has_left and { path } or follow_statement(self, node, path))
    end
    paths = following
    lanes.demand(#paths <= MOST_PATHS)
  end
  return paths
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
---@param width integer
---@return Batch
local function at_width(plan, width)
  local builder = lanes.builder(width)
  local self = { builder = builder, plan = plan, paths = {}, written = {}, is_written = {}, unions = {}, locals = {} }
  function builder.call(node, arguments, state)
    return answer_of(self, node, arguments, state)
  end
  local batch =
    { width = width, covers = {}, covered = 0, stores = {}, operations = {}, uses = {}, columns = {}, cost = 0 }
  batch.active, batch.labels, batch.unions = { name = "active" }, {}, self.unions
  local is_open = plan.own.gate and ir.ne(expr.read(plan.own.gate), 0)
  for _, leaf in ipairs(plan.leaves) do
    local ok, paths = pcall(function()
      local state, here = { values = {}, leaf = leaf }, is_in(builder, batch, leaf)
      here, self.comments = is_open and builder:binary("&", here, builder:translate(is_open, state)) or here, {}
      self.inside, self.calls = nil, 0
      batch.labels[here] = { name = "in_" .. leaf.name, comments = self.comments }
      return follow(self, plan.calls.tick.body, { mask = here, state = state })
    end)
    assert(ok or paths == lanes.UNFIT, paths)
    batch.covers[leaf], batch.covered = ok or nil, batch.covered + (ok and 1 or 0)
    for _, path in ipairs(ok and paths or {}) do
      local purpose = path.state.leaf == leaf and "_stays" or "_to_" .. path.state.leaf.name
      path.origin, self.paths[#self.paths + 1] = leaf, path
      batch.labels[path.mask] = batch.labels[path.mask] or { name = leaf.name .. purpose, comments = {} }
    end
  end
  if batch.covered == #plan.leaves and not is_open then
    self.whole = builder:invert(is_in(builder, batch, plan.root))
  end
  local last_of_paths = builder.count
  add_stores(self, batch)
  schedule(batch, last_of_paths)
  return batch
end

local MOST_STATES = 120

---@param plan Plan gets its batch, if one pays
return function(plan)
  local uses = plan.uses
  local is_hindered = uses.trace
    or uses.checks
    or uses.compact
    or uses.parallel
    or uses.push
    or uses.reentrant and not uses.crowd
  if is_hindered or not (uses.tick_all or uses.crowd) or #plan.states > MOST_STATES then
    return
  end
  local best = at_width(plan, 8)
  for _, width in ipairs({ 16, 32 }) do
    local batch = best.covered < #plan.leaves and at_width(plan, width) or best
    best = batch.covered > best.covered and batch or best
  end
  local shares_storage = not uses.crowd
    and list.find(best.columns, function(field)
      return field.owner and field.owner.parent
    end)
  local array_cost = best.cost + COST_OF_TRANSPOSING * #best.columns
  best.suits_arrays = best.covered == #plan.leaves
    and not (uses.reentrant or shares_storage)
    and array_cost <= MOST_FOR_ARRAYS
  plan.batch = best.stores[1] and (best.suits_arrays or uses.crowd and best.cost <= MOST_FOR_COLUMNS) and best or nil
end
