-- The step: everything that a running machine does, written once, as procedures and tables that are added to its plan.
-- Where states are known at build time it comes out as straight code, and elsewhere as reads of tables.

local calls = require("step.calls")
local choose_back_end = require("step.back_end")
local context = require("step.context")
local expand = require("step.expand")
local gate = require("step.gate")
local lifecycle = require("step.lifecycle")
local publish_controls = require("step.controls")
local publish_queries = require("step.queries")
local publish_sends = require("step.send")
local publish_tick = require("step.tick")
local settle = require("step.settle")
local states = require("step.states")
local walk = require("ir.walk")

---@param plan Plan
local function add_step(plan)
  local late = { expand = expand.block, expand_expr = expand.expr, follow_always_rows = settle.follow_always_rows }
  local step, uses = context.new(plan, late), plan.uses
  if uses.snapshots then
    lifecycle.prepare_loading(step)
  end
  choose_back_end(step)
  lifecycle.publish(step)
  publish_sends(step)
  publish_tick(step)
  publish_controls(step)
  publish_queries(step)
  if uses.invariants then
    step:offer("find_broken_invariant", calls.find_broken_invariant(step))
  end
  if uses.reentrant and (uses.snapshots or uses.crowd or uses.posts) then
    step:offer("is_busy", gate.busy(step))
  end
  if uses.reentrant and (uses.snapshots or uses.crowd) then
    step:offer("refuse_hook", gate.refuse_hook(step))
  end
  if uses.crowd and not uses.parallel then
    step:offer("contains", states.contains(step, step.none, step.none).proc)
  end
  plan.gate = {
    halt = uses.faults and gate.halt(step) or nil,
    finish = uses.pending and settle.finish(step) or nil,
    close = uses.reentrant and gate.close(step) or nil,
    has_more = uses.pending and gate.has_more(step) or nil,
  }
  for _, finish in ipairs(step.finishers) do
    finish()
  end
  walk.collect(plan)
end

---@param unit Unit whose plans get their steps
return function(unit)
  for _, plan in ipairs(unit.plans) do
    add_step(plan)
  end
end
