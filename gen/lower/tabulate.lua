-- Readies a machine to run from its tables: each rule's guard, notice and action become shared procedures.
-- For size, so do the states' blocks, and procedures that differ only in constants are gathered into families.

local expr = require("base.expr")
local find_families = require("lower.families")
local list = require("base.list")
local paths = require("lower.paths")
local share = require("lower.share")
local stmt = require("base.stmt")
local types = require("base.types")

---@param plan Plan
---@param pool Pool
---@return table<Procedure, boolean> shared they are among the plan's procedures already
local function share_blocks(plan, pool)
  local shared = {}
  for _, node in ipairs(list.join(plan.states, plan.histories)) do
    for _, role in ipairs({ "enter", "exit", "discard", "initial" }) do
      if node.procs[role] then
        node.procs[role] = pool:add(node.procs[role], "action")
        shared[node.procs[role]] = true
      end
    end
  end
  return shared
end

---@param plan Plan
return function(plan)
  local pool, is_for_size = share.pool(), plan.options.opt == "size"
  local is_listed = is_for_size and share_blocks(plan, pool) or {}
  for _, rule in ipairs(plan.rules) do
    local function add(role, body, type)
      return body[1] and pool:add({ name = rule.name .. "_" .. role, body = body, type = type, comments = {} }, role)
    end
    rule.procs = {
      guard = add("guard", expr.is(rule.guard, true) and {} or { stmt.new.answer(rule.guard) }, types.bool),
      notice = add("notice", rule.notice, types.void),
      action = add("action", rule.action, types.void),
    }
    if rule.targets[1] and not rule.targets[2] then
      rule.targets = { (paths.descend(rule.targets[1], rule.how)) }
    end
  end
  local procs = pool:finish()
  for _, proc in ipairs(procs) do
    plan.procs[#plan.procs + 1] = not is_listed[proc] and proc or nil
  end
  plan.families = is_for_size and find_families(procs) or nil
  plan.first = paths.descend(plan.root)
end
