-- Turns a state's work into statements. A tree becomes straight code around one field that names its running leaf.

local context = require("lower.context")
local deadlines = require("lower.deadlines")
local expr = require("base.expr")
local list = require("base.list")
local machine_model = require("model.machine")
local numbering = require("model.numbering")
local searched_params = require("lower.searched_params")
local stmt = require("base.stmt")
local types = require("base.types")
local union = require("base.union")

local set, compare, const, read, when = context.set, context.compare, expr.new.const, expr.read, stmt.when
local RUNNING, SUCCESS = types.results.running, types.results.success
local FAILURE, FAULTED = types.results.failure, types.results.faulted

---@class TreeLowering
---@field lowering Lowering
---@field result Field
---@field running? Field absent for a lone task with nothing to cancel
---@field wait_left Field
---@field number table<WorkNode, integer> of each task and wait, from 1

---@param tree TreeLowering
---@param node WorkNode
---@return Stmt[]
local function note_running(tree, node)
  local running = tree.running
  local is_running = compare(tree.result, "==", RUNNING)
  return {
    running and set(running, expr.choice(is_running, const(running.type, tree.number[node]), const(running.type, 0))),
  }
end

---@param tree TreeLowering
---@param node WorkNode
---@return Expr
local function holds_running(tree, node)
  local first, last = nil, nil
  machine_model.each_work_node(node, function(inner)
    first, last = first or tree.number[inner], tree.number[inner] or last
  end)
  if not first or first == last then
    return first and compare(tree.running, "==", first) or expr.FALSE
  end
  return expr.logical("and", { compare(tree.running, ">=", first), compare(tree.running, "<=", last) })
end

---@param condition Expr
---@param yes integer
---@param no integer|Expr
---@return Expr
local function result_if(condition, yes, no)
  return expr.choice(condition, const(types.result, yes), type(no) == "table" and no or const(types.result, no))
end

---@type table<string, fun(tree: TreeLowering, node: WorkNode): Stmt[]>
local RUN = union.cases("work", {})

function RUN.task(tree, node)
  local faults = when(compare(tree.result, ">=", FAULTED), { stmt.new.fault("hook") })
  return list.join({ set(tree.result, tree.lowering.expr(node.value)) }, faults, note_running(tree, node))
end

function RUN.check(tree, node)
  return { set(tree.result, result_if(tree.lowering.expr(node.value), SUCCESS, FAILURE)) }
end

function RUN.wait(tree, node)
  return list.join(
    when(compare(tree.running, "!=", tree.number[node]), { set(tree.wait_left, tree.lowering.expr(node.value)) }),
    { set(tree.result, result_if(compare(tree.wait_left, "!=", 0), RUNNING, SUCCESS)) },
    note_running(tree, node)
  )
end

function RUN.invert(tree, node)
  local flipped = set(tree.result, result_if(compare(tree.result, "==", SUCCESS), FAILURE, SUCCESS))
  local child = node.children[1]
  return list.join(RUN[child.tag](tree, child), when(compare(tree.result, "!=", RUNNING), { flipped }))
end

---While a leaf runs the result is "running", so only the child that holds that leaf is entered.
function RUN.sequence(tree, node)
  local going_on = node.tag == "sequence" and SUCCESS or FAILURE
  local body = when(compare(tree.running, "==", 0), { set(tree.result, going_on) })
  for _, child in ipairs(node.children) do
    local has_turn = expr.logical("or", { compare(tree.result, "==", going_on), holds_running(tree, child) })
    list.extend(body, when(has_turn, RUN[child.tag](tree, child)))
  end
  return body
end
RUN.selector = RUN.sequence

---@param lowering Lowering
---@param node Node
---@param root WorkNode
---@param result Field
---@return Stmt[] pass
---@return Expr deadline while it runs
local function lower_tree(lowering, node, root, result)
  local parts, leaves, names = lowering:parts(node), {}, { "(none)" }
  local tree = { lowering = lowering, result = result, number = {} } ---@type TreeLowering
  machine_model.each_work_node(root, function(each)
    if each.name then
      leaves[#leaves + 1], names[#names + 1] = each, each.name
      tree.number[each] = #leaves
    end
  end)
  if root.tag ~= "task" or root.cancel then
    tree.running = lowering:field(node, "running", types.enum("", names))
    tree.running.leaves = leaves
    table.insert(parts.reset, set(tree.running, 0))
  end
  local waiting = {}
  for index, leaf in ipairs(leaves) do
    local is_running = tree.running and compare(tree.running, "==", index) or expr.TRUE
    local name = const(types.str, (leaf.name:gsub("#.*", "")))
    parts.action = parts.action and expr.choice(is_running, name, parts.action) or name
    if leaf.cancel then
      list.extend(parts.cancel, when(is_running, { stmt.new.evaluate(lowering.expr(leaf.cancel)) }))
    elseif leaf.tag == "wait" then
      waiting[#waiting + 1] = is_running
    end
  end
  if not waiting[1] then
    return RUN[root.tag](tree, root), deadlines.NOW
  end
  tree.wait_left = lowering:field(node, "wait_left", types.u32)
  table.insert(parts.reset, set(tree.wait_left, 0))
  table.insert(parts.advance, set(tree.wait_left, context.saturating("-", read(tree.wait_left), context.DT)))
  return RUN[root.tag](tree, root), expr.choice(expr.logical("or", waiting), read(tree.wait_left), deadlines.NOW)
end

---@param lowering Lowering
---@param work Work
---@param child Field
---@return Stmt[]
local function start_hosted(lowering, work, child)
  local hosted = child.hosted --[[@as Plan]]
  local authority = lowering.plan.own.authority
  local body = { stmt.new.host("init", child, {}) }
  body[2] = hosted.uses.tunables and stmt.new.host("set_params", child, { expr.read(lowering.plan.own.params) }) or nil
  local bindings = list.map(work.bindings, function(binding)
    return { field = hosted.variables[binding.var.index], value = lowering.expr(binding.value) }
  end)
  for _, binding in ipairs(list.join(searched_params.bindings(lowering.plan, hosted), bindings)) do
    body[#body + 1] = list.with(stmt.new.host("bind", child, { binding.value }), { inner = binding.field })
  end
  for _, ours in ipairs(lowering.machine.authorities) do
    local theirs = work.machine.named.authority[ours.name]
    if theirs and theirs.index > 1 then
      local pass_on = stmt.new.host("set_authority", child, { const(hosted.own.authority.type, theirs.index - 1) })
      list.extend(body, when(compare(authority, "==", ours.index - 1), { pass_on }))
    end
  end
  body[#body + 1] = work.machine.is_random and stmt.new.host("seed", child, { expr.new.draw(types.u32) }) or nil
  return list.extend(body, { stmt.new.host("start", child, {}) })
end

---@param lowering Lowering
---@param node Node
---@param state State
---@param result Field
---@return Stmt[] pass
---@return Expr deadline while it runs
---@return Stmt[] start
local function lower_hosted(lowering, node, state, result)
  local work = state.work --[[@as Work]]
  local parts = lowering:parts(node)
  local child = lowering:field(node, "hosted", types.void)
  local owed = lowering:field(node, "hosted_time", types.u32)
  owed.blank = deadlines.NOW
  child.hosted = lowering.plan_of[work.machine]
  child.recorded_offset = numbering.hosting(lowering.machine).offsets[state]
  table.insert(lowering.plan.hosted, child)
  local outcome = expr.new.query(types.result, "result", child)
  local share_fault = child.hosted.uses.faults
    and when(expr.binary("==", outcome, const(types.result, FAULTED)), { stmt.new.fault("hosted") })
  table.insert(parts.advance, set(owed, context.saturating("+", read(owed), context.DT)))
  list.extend(parts.cancel, list.join({ stmt.new.host("stop", child, {}) }, share_fault))
  local pass = list.join(
    { stmt.new.host("tick", child, { read(owed) }), set(owed, 0) },
    share_fault,
    { set(result, outcome) }
  )
  local sleep = context.saturating("-", expr.new.query(types.u32, "next_deadline", child), read(owed))
  local deadline = expr.choice(expr.binary("==", outcome, const(types.result, RUNNING)), sleep, deadlines.NOW)
  parts.action = const(types.str, work.machine.name)
  return pass,
    deadline,
    list.join({ set(owed, lowering:time_at_entry(node)) }, start_hosted(lowering, work, child), share_fault)
end

---@param lowering Lowering
---@param state State
---@param node Node
---@return Stmt[] turn what the work does in a tick
---@return Stmt[]? start
local function lower_work(lowering, state, node)
  local work = state.work --[[@as Work]]
  local parts, own = lowering:parts(node), lowering.plan.own
  local result = lowering:field(node, "work", types.result)
  local is_running, has_result = compare(result, "==", RUNNING), compare(result, "!=", RUNNING)
  local pass, deadline, start
  if work.machine then
    pass, deadline, start = lower_hosted(lowering, node, state, result)
  else
    pass, deadline = lower_tree(lowering, node, work.tree, result)
  end
  parts.result = result
  table.insert(parts.reset, set(result, RUNNING))
  function parts.begin_again()
    local forget = list.map(parts.answered, function(flag)
      return set(flag, false)
    end)
    return when(has_result, list.join(start and parts.cancel, { set(result, RUNNING) }, forget, start))
  end
  list.extend(pass, own.work_ended and when(has_result, { set(own.work_ended, true) }))
  local once_ended = (work.repeats or work.completes) and deadlines.NOW or deadlines.NEVER
  table.insert(parts.deadlines, deadline == once_ended and deadline or expr.choice(is_running, deadline, once_ended))
  if work.completes then
    local is_open = expr.logical("and", { has_result, compare(own.result, "==", RUNNING) })
    parts.complete = when(is_open, { stmt.new.conclude(read(result)) })
  end
  if not work.repeats then
    return when(is_running, pass), start
  elseif start then
    return list.join(parts.begin_again(), pass), start
  end
  table.insert(parts.open, set(result, RUNNING))
  return pass
end

---Lowers a state's updates and work.
---@param lowering Lowering
---@param state State
---@param node Node
---@return Stmt[]? start what begins its hosted machine, last at its entry
return function(lowering, state, node)
  local parts, turn, start = lowering:parts(node), nil, nil
  if state.work then
    turn, start = lower_work(lowering, state, node)
  end
  local name = "update_" .. node.name
  parts.work = list.join(lowering:block(state.update, name), turn, lowering:block(state.after_work, name))
  parts.action = state.action_label and const(types.str, state.action_label) or parts.action
  if state.update[1] or state.after_work[1] then
    table.insert(parts.deadlines, deadlines.NOW)
  end
  if parts.work[1] and node.parent then
    node.fresh = lowering:field(node, "fresh", types.bool)
    node.fresh.shared_in = not lowering.plan.uses.push and "fresh" or nil
    table.insert(parts.reset, set(node.fresh, true))
    -- Other machines clear all their marks at once.
    parts.open[#parts.open + 1] = lowering.plan.uses.push and set(node.fresh, false) or nil
  end
  return start
end
