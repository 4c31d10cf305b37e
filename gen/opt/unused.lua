-- Drops what nothing reads, with its writes: locals, and the marks of the states that were entered in this tick.

local expr = require("base.expr")
local ir = require("ir")
local layout = require("ir.layout")
local list = require("base.list")
local walk = require("ir.walk")

---@param node Stmt
---@return any what it writes: a field, or the name of a local
local function written_by(node)
  return node.var or node.target and node.target.name
end

---@param proc Procedure
---@param is_dead fun(subject: any): any
local function drop(proc, is_dead)
  proc.body = walk.rewrite(proc.body, function(node)
    return written_by(node) and is_dead(written_by(node)) and ir.is_plain(node.value or ir.INSTANCE) and {} or nil
  end)
end

---@param proc Procedure
local function drop_locals(proc)
  local reads = {}
  walk.each(proc.body, function(node)
    reads[written_by(node) or ""] = (reads[written_by(node) or ""] or 0) - 1
  end, function(node)
    reads[node.name or ""] = (reads[node.name or ""] or 0) + 1
  end)
  drop(proc, function(subject)
    return type(subject) == "string" and reads[subject] == 0
  end)
end

---The spec's own locals stay, for the reader. C compilers have to be told of those that nothing reads.
---@param proc Procedure
local function excuse_locals(proc)
  local reads = {}
  walk.each(proc.body, function(node)
    local root, is_pointed_to = expr.root_of(node.target or expr.TRUE)
    local written = not is_pointed_to and root.variable or false ---@type any
    -- What goes only into the local itself is no use of it.
    walk.each(
      { node.target and ir.evaluate(root), node.target and node.value and ir.evaluate(node.value) },
      nil,
      function(inner)
        reads[written] = (reads[written] or 0) - (inner.variable == written and 1 or 0)
      end
    )
  end, function(node)
    reads[node.variable or false] = (reads[node.variable or false] or 0) + 1
  end)
  proc.body = walk.rewrite(proc.body, function(node)
    local variable = node.tag == "declare" and node.target.variable
    return variable and reads[variable] == 0 and { node, ir.evaluate(node.target) } or nil
  end)
end

---@param plan Plan
return function(plan)
  local procs, reads_marks = plan.marks[1] and walk.reachable(plan) or plan.procs, false
  for _, proc in ipairs(procs) do
    walk.each(plan.marks[1] and not reads_marks and proc.body or {}, nil, function(node)
      reads_marks = reads_marks or node.var and node.var.key == "#fresh"
    end)
    if proc.locals then
      excuse_locals(proc)
    elseif
      list.find(proc.body, function(node)
        return node.tag == "declare" and not node.target.is_held
      end)
    then
      drop_locals(proc)
    end
  end
  if plan.marks[1] and not reads_marks then
    for _, proc in ipairs(procs) do
      drop(proc, function(subject)
        return subject.key == "#fresh"
      end)
    end
    plan.marks = {}
    layout.arrange(plan)
  end
end
