-- Takes each step from rest to rest. The gate closes before the first call of the user's C, and only a way out that
-- may have closed it, or left something to do, ends in `finish`. So a row that only assigns pays for neither.

local effects = require("ir.effects")
local ir = require("ir")
local list = require("base.list")
local walk = require("ir.walk")

---What is known at one point of a step.
---@alias Progress { is_closed: boolean?, is_unsettled: boolean?, has_closed: boolean? } the last two: it may be so

---@param gate Gate
---@param block Stmt[]
---@param before Progress
---@return Stmt[]
---@return Progress
local function guard(gate, block, before)
  local out, now =
    {}, { is_closed = before.is_closed, is_unsettled = before.is_unsettled, has_closed = before.has_closed }
  local function expect(done)
    if done & effects.CALLS > 0 and gate.close and not now.is_closed then
      out[#out + 1], now.is_closed, now.has_closed = gate.close, true, true
    end
  end
  local function does(done)
    expect(done)
    now.is_unsettled = now.is_unsettled or gate.finish and done & effects.UNSETTLES > 0
  end
  for index, node in ipairs(block) do
    if node.branches then
      for _, branch in ipairs(node.branches) do
        does(effects.of_expr(branch.condition))
      end
      local after, following = { is_closed = true }, block[index + 1]
      -- An arm that has to finish does so itself, if that spares the way past it.
      local is_spared = following
        and following.tag == "answer"
        and not (node.otherwise[1] or now.has_closed or now.is_unsettled)
      node = walk.with_blocks(node, function(inner)
        local guarded, last = guard(gate, inner, now)
        if is_spared and not ir.ends(inner) and (last.has_closed or last.is_unsettled) then
          list.extend(guarded, (guard(gate, { following }, last)))
        elseif not ir.ends(inner) then
          after.is_closed = after.is_closed and last.is_closed
          after.is_unsettled, after.has_closed =
            after.is_unsettled or last.is_unsettled, after.has_closed or last.has_closed
        end
        return guarded
      end)
      now = after
    elseif node.tag == "pause" then
      list.extend(out, now.is_unsettled and ir.when(gate.has_more, node.body) or nil)
      now.is_unsettled = false
    elseif node.tag == "won" then
      expect(effects.of_block(block, index))
    elseif node.tag == "answer" and not (node.value.proc and node.value.proc.finishes) then
      does(effects.of_expr(node.value))
      node = (now.is_unsettled or now.has_closed) and ir.answer(ir.call(gate.finish, node.value)) or node
    elseif node.body then
      does(effects.of_statement(node))
      node = list.with(node, { body = guard(gate, node.body, now) })
    elseif node.tag ~= "answer" and not (now.is_unsettled and now.is_closed and node.tag ~= "evaluate") then
      does(effects.of_statement(node))
      now.is_closed = now.is_closed and not (node.value and node.value.proc and node.value.proc.finishes)
    end
    out[#out + 1] = node.tag ~= "pause" and node.tag ~= "won" and node or nil
  end
  return out, now
end

---@param plan Plan
return function(plan)
  for _, proc in ipairs(plan.procs) do
    proc.body = proc.type == ir.OUTCOME and guard(proc.is_step and plan.gate or {}, proc.body, {}) or proc.body
  end
end
