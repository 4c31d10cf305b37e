-- Readies a machine to run from its tables: each rule's guard, notice and action become shared procedures.

local expr = require("base.expr")
local list = require("base.list")
local paths = require("lower.paths")
local share = require("lower.share")
local stmt = require("base.stmt")
local types = require("base.types")

---@param plan Plan
return function(plan)
  local pool = share.pool()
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
  list.extend(plan.procs, pool:finish())
  plan.first = paths.descend(plan.root)
end
