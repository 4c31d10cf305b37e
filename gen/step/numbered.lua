-- Procedures that tables refer to by number. Equal ones get one number, and the name of the first. Number 0 is none.

local columns = require("step.columns")
local expr = require("base.expr")
local ir = require("ir")
local recording = require("step.recording")
local types = require("base.types")
local walk = require("ir.walk")

local numbered = {}

---What each kind answers if there is none. Discards are apart from actions, because an exit may call for them.
---@type table<string, { none: Expr?, params: Expr[]? }>
local KINDS = {
  action = {},
  discard = {},
  guard = { none = expr.TRUE },
  contest = { none = ir.value(0.0, types.f32), params = { ir.variable("how", ir.HOW) } },
}

---@param step Step
---@param kind string
---@return { data: Table, by_body: table<string, Expr>, by_proc: table<Procedure, Expr>, none: Expr }
local function set_of(step, kind)
  return step:once("numbered", kind, function()
    local shape, enumeration, number = KINDS[kind], { items = {} }, ir.variable(kind)
    local params, none = shape.params or {}, ir.listed(enumeration, "no_" .. kind)
    local like = { type = shape.none and shape.none.type or types.void, params = params }
    local data = { name = kind .. "s", type = ir.array_type(ir.procedure_type(like), 0), entries = {} }
    local call = ir.jump(data, { ir.minus(number, 1) }, table.unpack(params))
    local otherwise = ir.when(ir.eq(number, none), ir.answer(shape.none))
    local runner = step:procedure({
      name = "run_" .. kind,
      params = { number, table.unpack(params) },
      type = like.type,
      body = { otherwise, shape.none and ir.answer(call) or ir.evaluate(call) },
    })
    data.numbering = { enumeration = enumeration, runner = runner, number = number, otherwise = otherwise }
    return { data = data, by_body = {}, by_proc = {}, none = none }
  end)
end

---@param step Step
---@param kind string
---@param proc? Procedure|false in the step's terms
---@return Expr|integer
function numbered.number(step, kind, proc)
  if not (proc and proc.body[1]) then
    return 0
  end
  local set = set_of(step, kind)
  if not set.by_proc[proc] then
    local key, data = walk.key(proc.body), set.data
    if not set.by_body[key] then
      set.by_body[key] = ir.listed(data.numbering.enumeration, proc.name .. "_number")
      table.insert(data.entries, { keys = { ir.minus(set.by_body[key], 1) }, value = ir.reference(proc) })
    end
    set.by_proc[proc] = set.by_body[key]
  end
  return set.by_proc[proc]
end

---Calls a procedure by its number.
---@param step Step
---@param kind string
---@param number Expr
---@param ... Expr
---@return Expr? answer nil if there is never anything to call
function numbered.call(step, kind, number, ...)
  if expr.is(number, 0) then
    return KINDS[kind].none
  end
  return ir.call(set_of(step, kind).data.numbering.runner, number, ...)
end

---Runs one of a state's procedures, where the state is not known at build time.
---@param step Step
---@param role string
---@param state Expr
---@return any
function numbered.run(step, role, state)
  local kind = role == "discard" and role or "action"
  local is_traced = step.uses.trace and role ~= "initial"
  local number = columns.of_state(step, role, state, function(node)
    local proc = (node.parent or role == "initial") and node.procs[role]
    proc = proc and step:lowered(proc, node)
    -- A procedure that would only trace its state needs no number.
    return numbered.number(step, kind, proc and not (is_traced and #proc.body == 1) and proc)
  end)
  local call = numbered.call(step, kind, number)
  local run = call and ir.evaluate(call)
  return is_traced and ir.when(ir.eq(number, 0), recording.state(step, role, state), run) or run
end

return numbered
