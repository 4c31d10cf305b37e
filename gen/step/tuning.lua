-- Pointing an instance, and the machines inside it, at a table of params.

local calls = require("step.calls")
local guests = require("step.guests")
local effects = require("ir.effects")
local ir = require("ir")
local known = require("step.known")
local list = require("base.list")
local members = require("step.members")

local tuning = {}

---@param step Step
---@return Expr
function tuning.defaults(step)
  return { tag = "default_params", type = step.m.params.type }
end

---A hosted machine that is not running has no instance, and is given the table when it starts.
---@param step Step
function tuning.publish(step)
  local plan, pointer = step.plan, step.m.params
  local params = ir.variable("params", pointer.type)
  local hosted = list.map(plan.hosted, function(field)
    local call = field.hosted.uses.tunables and guests.call(field, field.hosted.calls.set_params, pointer)
    local setting = call and ir.evaluate(list.with(call, { effects = effects.CHANGES }))
    return call and (plan.uses.push or not field.owner.parent) and setting
      or call and ir.when(known.test(step, field.owner), setting)
      or nil
  end)
  local owned = list.map(plan.members, function(member)
    return members.each(member, function(instance)
      return members.share_params(step, instance)
    end)
  end)
  local body = { ir.set(pointer, ir.choice(ir.is_set(params), params, tuning.defaults(step))), hosted, owned }
  calls.publish(step, { name = "set_params", params = { params }, body = body })
end

return tuning
