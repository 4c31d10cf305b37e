-- Fuses the events of a parallel machine that each region can take by itself. The language has all regions choose,
-- then leave, then act, then enter; one region after another gives the same if no row reaches beyond its region
-- and no region can tell what another has done. Every other event goes through the engine.

local effects = require("plan.effects")
local fuse = require("lower.fuse")
local list = require("base.list")
local share = require("lower.share")
local stmt = require("base.stmt")

---@param node Node
---@return boolean
local function is_one_region(node)
  return node.width == 1 and node.parent ~= nil and not node.holds_parallel
end

---@param rule Rule
---@return boolean
local function stays_in_region(rule)
  local moves_inside = rule.kind == "move" and not rule.targets[2] and is_one_region(rule.domain)
  return not rule.is_any and is_one_region(rule.owner) and (rule.kind == "stay" or moves_inside)
end

---What the handlers of one event touch: for each thing, the slot that does, or true if several do.
---@class Footprint
---@field slots table<integer, boolean>
---@field reads table<any, integer|true>
---@field writes table<any, integer|true>
---@field is_visible boolean a handler calls C, may fault, raises an event or asks about another region

local QUIET = list.words("assign branch run place outcome remember record")

---@param touched table<any, integer|true>
---@param subject any
---@param slot integer
local function touch(touched, subject, slot)
  touched[subject] = (touched[subject] or slot) == slot and slot or true
end

---@param plan Plan
---@param footprint Footprint
---@param block Stmt[]
---@param slot integer
local function trace(plan, footprint, block, slot)
  footprint.slots[slot] = true
  footprint.is_visible = footprint.is_visible or effects.of_block(plan, block).observes
  stmt.each(block, function(node)
    footprint.is_visible = footprint.is_visible or not QUIET[node.tag]
    if node.tag == "assign" and node.var ~= plan.own.moved then
      touch(footprint.writes, node.var, slot)
    elseif node.tag == "run" then
      trace(plan, footprint, node.proc.body, slot)
    end
  end)
  stmt.each_expr(block, function(node)
    if node.tag == "var" then
      touch(footprint.reads, node.var, slot)
    end
  end)
end

---@param footprint Footprint
---@return boolean
local function commutes(footprint)
  for field, writer in pairs(footprint.writes) do
    if writer == true or (footprint.reads[field] or writer) ~= writer then
      return false
    end
  end
  return not footprint.is_visible or #list.sorted_keys(footprint.slots) == 1
end

---The events that have a row which is not some region's own affair.
---@param plan Plan
---@return table<Trigger, boolean>
local function shared_events(plan)
  for _, node in ipairs(list.reversed(plan.states)) do
    node.holds_parallel = node.holds_parallel or node.kind == "parallel"
    node.parent.holds_parallel = node.parent.holds_parallel or node.holds_parallel
  end
  local is_shared = {}
  for _, rule in ipairs(plan.rules) do
    for _, trigger in ipairs(rule.triggers) do
      is_shared[trigger] = is_shared[trigger] or not stays_in_region(rule) or trigger.applies[1] ~= nil
    end
  end
  return is_shared
end

---@param plan Plan
---@return Regions?
return function(plan)
  local is_shared = shared_events(plan)
  if plan.uses.wildcard or plan.uses.stirs then
    return nil
  end
  local pool, cells, footprints = share.pool(), {}, {}
  for _, leaf in ipairs(plan.leaves) do
    local rules, triggers = fuse.candidates(plan, leaf)
    for _, trigger in ipairs(triggers) do
      local handler = trigger.kind == "event"
        and not is_shared[trigger]
        and fuse.handler(plan, pool, leaf, trigger, rules[trigger])
      if handler then
        footprints[trigger] = footprints[trigger] or { slots = {}, reads = {}, writes = {} }
        trace(plan, footprints[trigger], handler.body, leaf.slot)
        cells[#cells + 1] = { leaf = leaf, trigger = trigger, handler = handler }
      end
    end
  end
  local slots_of = {}
  for trigger, footprint in pairs(footprints) do
    slots_of[trigger] = commutes(footprint) and list.sorted_keys(footprint.slots) or nil
  end
  cells = list.filter(cells, function(cell)
    return slots_of[cell.trigger]
  end)
  return cells[1] and { cells = cells, slots_of = slots_of, handlers = pool:finish() }
end
