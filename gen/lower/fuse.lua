-- Resolves the hierarchy of a machine with one slot: for each leaf and trigger, one handler
-- that holds every row the leaf would try, each with its exits, action and entries.

local context = require("lower.context")
local expr = require("base.expr")
local find_data = require("lower.express")
local list = require("base.list")
local plans = require("plan.plan")
local share = require("lower.share")
local steps = require("lower.steps")
local stmt = require("base.stmt")
local tree = require("base.tree")
local types = require("base.types")

local new = stmt.new

local fuse = {}

---The rules that a leaf tries for each trigger, in their order.
---@param plan Plan
---@param leaf Node
---@return table<Trigger, Rule[]> rules
---@return Trigger[] triggers the events and completions among them, in order
function fuse.candidates(plan, leaf)
  local path, by_trigger, triggers = tree.upwards(leaf), {}, {}
  local function add(rules)
    for _, rule in ipairs(rules) do
      for _, trigger in ipairs(rule.triggers[1] == plan.wildcard and plan.events or rule.triggers) do
        if not by_trigger[trigger] then
          by_trigger[trigger] = {}
          if trigger.index then
            table.insert(triggers, trigger)
          end
        end
        table.insert(by_trigger[trigger], rule)
      end
    end
  end
  for index = #path, 1, -1 do
    add(path[index].any_rules)
  end
  for _, node in ipairs(path) do
    add(node.rules)
  end
  table.sort(triggers, function(a, b)
    return a.index < b.index
  end)
  return by_trigger, triggers
end

---Chains rules into one block.
---@param rules Rule[]
---@param leaf Node
---@param body_of fun(rule: Rule): Stmt[], boolean answers its steps, and whether they end the handler
---@param otherwise Stmt[]
---@return Stmt[] body
---@return Rule[] live the rules that can fire
local function chain(rules, leaf, body_of, otherwise)
  local body, live = {}, {}
  for _, rule in ipairs(rules) do
    local guard = steps.specialise(rule.guard, leaf)
    if not expr.is(guard, false) then
      local taken, is_last = body_of(rule)
      live[#live + 1] = rule
      if expr.is(guard, true) and is_last then
        return list.extend(body, taken), live
      end
      local guarded = stmt.when(guard, taken)
      if guarded[1] and not expr.is(guard, true) then
        guarded[1].branches[1].is_guard, guarded[1].span = true, rule.row and rule.row.span
      end
      list.extend(body, guarded)
    end
  end
  return list.extend(body, otherwise), live
end

---@param rules Rule[]
---@return string[]
local function texts(rules)
  return list.map(rules, function(rule)
    return rule.text
  end)
end

---@param plan Plan
---@param pool Pool
---@param leaf Node
---@param trigger Trigger
---@param rules Rule[]
---@return Procedure?
---@return string[]? comments the rows that it holds for this leaf
function fuse.handler(plan, pool, leaf, trigger, rules)
  local purpose
  local body, live = chain(rules, leaf, function(rule)
    if rule.kind == "defer" then
      purpose = purpose or "defer"
      return { new.outcome("deferred") }, true
    end
    local taken, _, arrival = steps.of_rule(plan, rule, leaf)
    local destination = rule.targets[1] and (arrival or rule.targets[1])
    purpose = purpose or destination and "to_" .. destination.name or rule.kind
    local is_last = trigger ~= plan.tick or rule.kind ~= "stay"
    local applying = list.map(trigger.applies, function(status)
      return new.apply(status)
    end)
    return list.join(applying, taken, is_last and { new.outcome("handled") }), is_last
  end, { new.outcome("ignored") })
  if not live[1] then
    return nil
  end
  local name = leaf.name .. (trigger.index and "_on_" or "_") .. (trigger == plan.tick and "scan" or trigger.name)
  return pool:add({ name = name, body = body, type = "outcome", comments = texts(live) }, purpose), texts(live)
end

---A whole tick of a leaf, for when nothing in it can queue an event or start a chain.
---@param plan Plan
---@param leaf Node
---@param rules Rule[]
---@return Stmt[] body
---@return Rule[] live
function fuse.whole_tick(plan, leaf, rules)
  local path = list.reversed(tree.upwards(leaf))
  local body, live = chain(rules, leaf, function(rule)
    local taken, kept, arrival = steps.of_rule(plan, rule, leaf)
    if rule.kind == "stay" then
      return taken, false
    end
    local updates = steps.run_each(list.reversed(tree.upwards(kept)), "work")
    if plan.uses.ends and (not arrival or arrival.final) then
      updates = stmt.when(context.compare(plan.own.result, "==", types.results.running), updates)
    end
    return list.join(taken, updates, { new.outcome("handled") }), true
  end, steps.run_each(path, "work"))
  return list.join(steps.run_each(path, "advance"), steps.run_each(path, "open"), body), live
end

---One procedure that does a phase for a leaf and its ancestors.
---@param pool Pool
---@param leaf Node
---@param phase string
---@return Procedure?
local function phase_of(pool, leaf, phase)
  local procs = list.map(list.reversed(tree.upwards(leaf)), function(node)
    return node.procs[phase]
  end)
  if #procs < 2 or phase == "action" then
    return procs[#procs]
  end
  local body = list.map(procs, function(proc)
    return new.run(proc)
  end)
  if phase == "deadline" then
    local soonest = expr.new.invoke(types.u32, procs[1])
    for index = 2, #procs do
      soonest = context.saturating("min", soonest, expr.new.invoke(types.u32, procs[index]))
    end
    body = { new.answer(soonest) }
  end
  local name = procs[#procs].name .. "_and_above"
  return pool:add(list.with(procs[1], { name = name, body = body, effects = false }), name)
end

---@param plan Plan
---@return Fusion
function fuse.machine(plan)
  local pool, fusion = share.pool(), { cells = {}, by_leaf = { always = {}, scan = {}, tick = {} } }
  local phases = plan.uses.direct and { "deadline", "action" } or plans.PHASES
  for _, phase in ipairs(plans.PHASES) do
    fusion.by_leaf[phase] = {}
  end
  for _, leaf in ipairs(plan.leaves) do
    local rules, triggers = fuse.candidates(plan, leaf)
    for _, trigger in ipairs(triggers) do
      local proc, comments = fuse.handler(plan, pool, leaf, trigger, rules[trigger])
      if proc then
        table.insert(fusion.cells, { leaf = leaf, trigger = trigger, handler = proc, comments = comments })
      else
        fusion.has_dropped_cells = true
      end
    end
    fusion.by_leaf.always[leaf] = fuse.handler(plan, pool, leaf, plan.always, rules[plan.always] or {})
    if plan.uses.direct then
      local body, live = fuse.whole_tick(plan, leaf, rules[plan.tick] or {})
      local proc =
        { name = leaf.name .. "_tick", body = body, type = types.void, takes_time = true, comments = texts(live) }
      fusion.by_leaf.tick[leaf] = body[1] and pool:add(proc, "tick")
    else
      fusion.by_leaf.scan[leaf] = fuse.handler(plan, pool, leaf, plan.tick, rules[plan.tick] or {})
    end
    for _, phase in ipairs(phases) do
      fusion.by_leaf[phase][leaf] = phase_of(pool, leaf, phase)
    end
  end
  local entries = list.join(steps.run_each({ plan.root }, "enter"), (steps.entries(plan.root, plan.root)))
  fusion.start = {
    name = "enter_first_states",
    body = steps.elide_places(plan, entries, plan.root),
    type = types.void,
    comments = {},
  }
  fusion.handlers = pool:finish()
  fusion.express = find_data(plan, fusion)
  plan.uses.express = fusion.express ~= nil
  return fusion
end

return fuse
