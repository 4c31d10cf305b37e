-- Finishing through final states: a completion is an internal event, whose rows ask how the state finished.

local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")
local types = require("base.types")

local completion = {}

-- Beyond this many parallel states, one in another, the rest of a completion is a call that all their finals share.
local MOST_IN_LINE = 4

---@param name string
---@return Expr
local function result(name)
  return expr.new.const(types.result, types.results[name])
end

---@param lowering Lowering
---@param node Node
---@return Expr
local function outcome_of(lowering, node)
  local done, failed = {}, {}
  for _, child in ipairs(node.children) do
    if child.final then
      done[#done + 1] = expr.new.active(types.bool, child)
      failed[#failed + 1] = child.final == types.results.failure and done[#done] or nil
    elseif node.kind == "parallel" then
      local inner = completion.result(lowering, child)
      done[#done + 1] = expr.binary("!=", inner, result("running"))
      failed[#failed + 1] = expr.binary("==", inner, result("failure"))
    end
  end
  local finished = expr.choice(expr.logical("or", failed), result("failure"), result("success"))
  return expr.choice(expr.logical(node.kind == "parallel" and "and" or "or", done), finished, result("running"))
end

---How a state has finished: "running" if it has not.
---@param lowering Lowering
---@param node Node
---@return Expr
function completion.result(lowering, node)
  if not lowering.finished_procs[node] then
    lowering.finished_procs[node] = lowering:answering("finished_" .. node.name, outcome_of(lowering, node), true)
  end
  return expr.new.invoke(types.result, lowering.finished_procs[node])
end

---What entering a final state sets off in the states around it.
---@param lowering Lowering
---@param final Node
---@return Stmt[]
function completion.on_entry(lowering, final)
  local function from(node, levels)
    if levels > MOST_IN_LINE then
      local parts = lowering:parts(node)
      if parts.finishing == nil then
        parts.finishing = lowering:proc("finish_" .. node.name, from(node, 1)) or false
      end
      return { parts.finishing and stmt.new.run(parts.finishing) or nil }
    end
    local is_parallel, trigger = node.kind == "parallel", lowering.trigger_of[node]
    local body = { trigger and stmt.new.raise(trigger, {}) }
    if not node.parent and lowering.plan.uses.ends then
      body = {
        stmt.new.conclude(
          is_parallel and completion.result(lowering, node) or expr.new.const(types.result, final.final)
        ),
      }
    elseif node.parent and node.parent.kind == "parallel" then
      list.extend(body, from(node.parent, levels + 1))
    end
    if is_parallel and body[1] then
      return stmt.when(expr.binary("!=", completion.result(lowering, node), result("running")), body)
    end
    return body
  end
  return from(final.parent, 1)
end

return completion
