-- Visiting and rebuilding the step's statements, and finding what a machine's calls can reach.

local expr = require("base.expr")
local list = require("base.list")
local value = require("base.value")

local walk = {}

local NONE = {}

---@param node Expr
---@param visit fun(node: Expr)
local function each_in(node, visit)
  visit(node)
  local operands = node.operands
  if operands then
    for index = 1, #operands do
      each_in(operands[index], visit)
    end
  end
end

---Visits every statement of a block, inner ones too, and every expression node that they read.
---@param block Stmt[]
---@param on_stmt? fun(node: Stmt)
---@param on_expr? fun(node: Expr)
function walk.each(block, on_stmt, on_expr)
  for position = 1, #block do
    local node = block[position]
    if on_stmt then
      on_stmt(node)
    end
    if on_expr and node.value then
      each_in(node.value, on_expr)
    end
    if on_expr and node.target then
      each_in(node.target, on_expr)
    end
    if node.branches then
      for _, branch in ipairs(node.branches) do
        if on_expr then
          each_in(branch.condition, on_expr)
        end
        walk.each(branch.body, on_stmt, on_expr)
      end
      walk.each(node.otherwise, on_stmt, on_expr)
    elseif node.body then
      walk.each({ node.start }, on_stmt, on_expr)
      walk.each(node.body, on_stmt, on_expr)
      walk.each({ node.step }, on_stmt, on_expr)
    end
  end
end

---A statement with each of its inner blocks replaced.
---@param node Stmt
---@param rebuild fun(block: Stmt[]): Stmt[]
---@return Stmt
function walk.with_blocks(node, rebuild)
  if node.branches then
    local copy = { tag = "branch", branches = {}, otherwise = NONE, span = node.span }
    copy.is_brief = node.is_brief
    for index, branch in ipairs(node.branches) do
      copy.branches[index] = { condition = branch.condition, body = rebuild(branch.body) }
    end
    copy.otherwise = rebuild(node.otherwise)
    return copy
  end
  return node.body and list.with(node, { body = rebuild(node.body) }) or node
end

---Rebuilds a block from the inside out.
---@param block Stmt[]
---@param replace fun(node: Stmt): Stmt[]? answers nil to keep a statement
---@return Stmt[]
function walk.rewrite(block, replace)
  local rebuilt = {}
  local function inner(nested)
    return walk.rewrite(nested, replace)
  end
  for _, original in ipairs(block) do
    local node = walk.with_blocks(original, inner)
    list.extend(rebuilt, replace(node) or { node })
  end
  return rebuilt
end

---Rebuilds every expression of a block from the inside out.
---@param block Stmt[]
---@param replace fun(node: Expr): Expr? answers nil to keep a node
---@return Stmt[]
function walk.with_expressions(block, replace)
  local function map(root)
    return root and expr.rewrite(root, replace)
  end
  local function clause(node)
    return node and walk.with_expressions({ node }, replace)[1]
  end
  return walk.rewrite(block, function(node)
    local branches = node.branches
      and list.map(node.branches, function(branch)
        return { condition = map(branch.condition), body = branch.body }
      end)
    local changes = { value = map(node.value), target = map(node.target), branches = branches }
    changes.start, changes.step = clause(node.start), clause(node.step)
    return { list.with(node, changes) }
  end)
end

local numbers, count = setmetatable({}, { __mode = "k" }), 0

---A number that stands for a field, a procedure or anything else, in this run of the compiler.
---@param subject any
---@return integer
function walk.number_of(subject)
  if not numbers[subject] then
    count = count + 1
    numbers[subject] = count
  end
  return numbers[subject]
end

---A text that is the same for blocks that do the same, and for no others.
---@param block Stmt[]
---@return string
function walk.key(block)
  local words, last = {}, 0
  local function add(node)
    local symbol, operands = node.symbol, node.operands
    local constant = node.tag == "const" and node.value ---@type any
    local subject = node.var
      or node.proc
      or node.field
      or node.callee
      or node.state
      or node.table
      or node.binding
      or symbol and symbol.subject
      or node.constant
      or node.fields and (node.type.is_data and node.type or node.fields[1])
    if constant and node.type.is_data or node.fields and node.type.is_data then
      constant = constant and value.show(constant, node.type) or table.concat(list.names(node.fields), " ")
    end
    words[last + 1], words[last + 2] =
      node.op or node.name or node.tag, subject and walk.number_of(subject) or node.slot or ""
    words[last + 3] = constant and (math.type(constant) == "integer" and constant or ("%q"):format(constant))
      or operands and #operands
      or ""
    words[last + 4], last = node.guest and walk.number_of(node.guest) or node.type and node.type.name or "", last + 4
    for _, inner in ipairs(node.branches or NONE) do
      words[last + 1], last = #inner.body, last + 1
    end
    words[last] = (node.otherwise or node.body) and words[last] .. "/" .. #(node.otherwise or node.body) or words[last]
  end
  walk.each(block, add, add)
  return table.concat(words, " ")
end

---@param a Expr
---@param b Expr
---@return boolean
function walk.is_same(a, b)
  return walk.key({ { tag = "evaluate", value = a } }) == walk.key({ { tag = "evaluate", value = b } })
end

---@param condition Expr
---@return Node? state that it asks about
function walk.state_in(condition)
  return condition.state or condition.proc and condition.proc.tests
end

---Whether a block itself calls the user's C, or a procedure.
---@param block Stmt[]
---@return boolean
function walk.calls_out(block)
  local found = false
  walk.each(block, function(node)
    found = found or node.tag == "host"
  end, function(node)
    found = found or node.tag == "call" or node.tag == "invoke" and not node.proc.is_query
  end)
  return found
end

---@param node Stmt
---@return boolean
function walk.may_leave(node)
  local found = false
  walk.each({ node }, function(inner)
    found = found or inner.tag == "answer" or inner.tag == "leave_loop"
  end)
  return found
end

---The procedures and tables that the machine's calls and helpers can reach, each after those that it uses,
---unless they are declared ahead.
---@param plan Plan
---@param more? Procedure[] to start from too
---@return Procedure[]
---@return Table[]
function walk.reachable(plan, more)
  local procs, tables, seen = {}, {}, {}
  local pending = list.join(more, plan.roots)
  local add
  ---@param node Expr
  local function visit(node)
    local data = node.table
    if node.proc and node.proc.is_ahead then
      pending[#pending + 1] = node.proc
    elseif node.proc and not node.guest then
      add(node.proc)
    elseif data and not seen[data] then
      seen[data] = true
      for _, entry in ipairs(data.entries) do
        each_in(entry.value, visit)
      end
      add(data.default)
      tables[#tables + 1] = data
    end
  end
  ---@param proc Procedure?
  function add(proc)
    if proc and proc.body and not seen[proc] then
      seen[proc] = true
      walk.each(proc.body, nil, visit)
      procs[#procs + 1] = proc
    end
  end
  for _, proc in ipairs(pending) do
    add(proc)
  end
  return procs, tables
end

---Lists the procedures and tables that are in use, or that a pass may come to use.
---@param plan Plan
function walk.collect(plan)
  local gate, routines = plan.gate, plan.dispatch.routines or NONE
  plan.procs, plan.tables =
    walk.reachable(plan, list.join({ gate.halt }, { gate.finish }, { routines.is_in }, { routines.make_active }))
end

return walk
