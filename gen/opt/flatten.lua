-- Makes branches shallower, for the reader: a test inside a test becomes one, and nothing says "else" after an answer.

local ir = require("ir")
local list = require("base.list")
local walk = require("ir.walk")

local MOST_NODES = 12 -- in a condition that joins another

---Whether at most one of a branch's conditions can hold, because they ask for states that exclude each other.
---@param node Stmt
---@return boolean
local function is_exclusive(node)
  local before
  for _, branch in ipairs(node.branches) do
    local state = walk.state_in(branch.condition)
    if not state or before and (state.slot ~= before.slot or state.index <= before.last) then
      return false
    end
    before = state
  end
  return true
end

---@param branch Branch
---@return Branch
local function joined(branch)
  local inner, size = not branch.body[2] and branch.body[1], 0
  if not (inner and inner.branches) or inner.branches[2] or inner.otherwise[1] or inner.is_brief then
    return branch
  end
  local condition = inner.branches[1].condition
  walk.each({ ir.evaluate(condition), ir.evaluate(branch.condition) }, nil, function()
    size = size + 1
  end)
  local is_simple = size <= MOST_NODES and ir.is_plain(condition)
  return is_simple and { condition = ir.all(branch.condition, condition), body = inner.branches[1].body } or branch
end

---@param node Stmt
---@return Stmt[]?
local function flattened(node)
  if not node.branches or node.otherwise[1] or node.is_brief then
    return nil
  end
  local may_join = is_exclusive(node)
  local branches = list.map(node.branches, function(branch, index)
    return (may_join or index == #node.branches) and joined(branch) or branch
  end)
  local goes_on = list.find(branches, function(branch)
    return not ir.ends(branch.body)
  end)
  return goes_on and { list.with(node, { branches = branches }) }
    or list.map(branches, function(branch)
      return ir.branch({ branch })
    end)
end

---Leaves early if no region has chosen, so that the long rest needs no indenting.
---@param body Stmt[]
---@return Stmt[]
local function leaving_early(body)
  local last, before = body[#body], body[#body - 1]
  local taking = last.tag == "answer" and before and before.branches and not before.branches[2] and before.branches[1]
  if not (taking and taking.condition.op == "or" and ir.ends(taking.body)) or before.otherwise[1] then
    return body
  end
  local has_none = ir.all(list.map(taking.condition.operands, ir.no))
  return ir.block(table.move(body, 1, #body - 2, 1, {}), ir.when(has_none, last), taking.body)
end

---@param plan Plan
return function(plan)
  -- With --line, each test keeps the line of its row.
  for _, proc in ipairs(plan.options.lines and {} or plan.procs) do
    proc.body = (proc.is_handler or proc.type == ir.OUTCOME or proc.public_name) and walk.rewrite(proc.body, flattened)
      or proc.body
    proc.body = proc.has_choices and leaving_early(proc.body) or proc.body
  end
end
