-- With --opt size, handlers may become bytecode. The step then enters each as a routine, by its number, through one
-- procedure. Here that is a plain jump; opt.bytecode turns the routines into data, and it into their interpreter.

local context = require("step.context")
local ir = require("ir")
local list = require("base.list")
local states = require("step.states")
local types = require("base.types")

---@class Routines
---@field runner Procedure
---@field entries Table of the routines that the step enters, by number
---@field starts Table their numbers, by event
---@field numbers Enumeration
---@field is_in Procedure whether a state is active
---@field make_active Procedure makes a state the innermost active one of its slot

local routines = {}

routines.NUMBER = ir.variable("routine")

local STATE = ir.variable("state")

local is_in = context.helper("is_in", function(step)
  local body = ir.answer(states.is_within(step, STATE, step:active(states.slot(step, STATE))))
  return { params = { STATE }, type = types.bool, is_query = true, body = body }
end)

local make_active = context.helper("make_active", function(step)
  return { params = { STATE }, body = ir.set(step:active(states.slot(step, STATE)), STATE) }
end)

---@param step Step
---@return Routines
local function declared(step)
  return step:once("table", "routines", function()
    local like = { type = ir.OUTCOME, params = {} }
    local entries = { name = "routines", type = ir.array_type(ir.procedure_type(like), 0), entries = {} }
    local runner = step:procedure({
      name = "run",
      comment = "Runs a routine of the bytecode.",
      params = { routines.NUMBER },
      type = ir.OUTCOME,
      minds_faults = true,
      rank = context.RANKS.handlers,
      body = ir.answer(ir.jump(entries, { routines.NUMBER })),
    })
    step.plan.dispatch.routines = {
      runner = runner,
      entries = entries,
      starts = { name = "starts", type = ir.array_type(ir.INDEX, 0), entries = {} },
      numbers = { items = {} },
      is_in = is_in(step),
      make_active = make_active(step),
    }
    return step.plan.dispatch.routines
  end)
end

---@param step Step
---@param proc Procedure without parameters
---@return Expr
function routines.number(step, proc)
  return step:once("routine", proc, function()
    local all = declared(step)
    local number = ir.listed(all.numbers, proc.name)
    table.insert(step.finishers, function()
      proc.is_step = false -- its caller is
    end)
    table.insert(all.entries.entries, { keys = { number }, value = ir.reference(proc) })
    return number
  end)
end

---@param step Step
---@param handlers TableEntry[] of procedures, by event
---@param event Expr
---@return Expr number
function routines.of_event(step, handlers, event)
  local starts = declared(step).starts
  starts.entries = list.map(handlers, function(entry)
    return { keys = entry.keys, value = routines.number(step, entry.value.proc) }
  end)
  return ir.look_up(starts, event)
end

---@param step Step
---@param number Expr
---@return Expr outcome
function routines.run(step, number)
  return ir.call(declared(step).runner, number)
end

return routines
