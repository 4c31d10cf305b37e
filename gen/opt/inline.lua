-- Writes the step's own helpers out where they are called, if they are called once or are no longer than a call. What
-- stands for a block of the spec keeps its name. A C compiler would do the same, so this is only for the reader.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local walk = require("ir.walk")

---@class Inlining
---@field counts table<Procedure, number> of their uses
---@field taken table<string, boolean> the names of the caller's locals

---@param proc Procedure
---@return table<string, boolean> names of the locals that it declares or changes
local function locals_of(proc)
  local names = {}
  walk.each(proc.body, function(node)
    names[node.target and node.target.name or false] = true
  end)
  names[false] = nil
  return names
end

---@param self Inlining
---@param call Expr
---@return Stmt[]? body of what it calls, with the arguments in place, if that may stand for it
local function body_for(self, call)
  local proc = call.tag == "invoke" and not call.guest and call.proc
  if
    not (proc and proc.body)
    or proc.rank
    or proc.is_seldom
    or proc.is_handler
    or proc.is_ahead
    or proc.public_name
  then
    return nil
  end
  local is_brief = not proc.body[2] and proc.body[1] and proc.body[1].tag ~= "answer" and proc.body[1].value
  if not (self.counts[proc] == 1 or is_brief and not proc.body[1].body) then
    return nil
  end
  local own, arguments = locals_of(proc), {}
  for index, param in ipairs(proc.params) do
    local given = call.operands[index]
    if
      own[param.name] or given.tag ~= "const" and given.tag ~= "local" and not (proc.is_query and ir.is_plain(given))
    then
      return nil
    end
    local is_narrower = given.type.kind == "int" and given.type ~= param.type and given.tag ~= "const"
    arguments[param.name] = is_narrower and expr.new.cast(param.type, { given }) or given
  end
  for name in pairs(own) do
    if self.taken[name] then
      return nil
    end
  end
  list.fill(self.taken, own)
  return walk.with_expressions(proc.body, function(node)
    return node.tag == "local" and arguments[node.name] or nil
  end)
end

---@param block Stmt[]
---@return integer
local function count_answers(block)
  local count = 0
  walk.each(block, function(node)
    count = count + (node.tag == "answer" and 1 or 0)
  end)
  return count
end

---@param self Inlining
---@param node Stmt
---@return Stmt[]?
local function statement(self, node)
  local body = (node.tag == "answer" or node.tag == "evaluate") and node.value and body_for(self, node.value)
  if not body or node.tag == "answer" then
    return body or nil
  end
  local last, answers = body[#body], count_answers(body)
  if answers == 1 and last.tag == "answer" then
    local is_call = last.value and not ir.is_plain(last.value)
    return ir.block(table.move(body, 1, #body - 1, 1, {}), is_call and ir.evaluate(last.value))
  end
  return answers == 0 and body or nil
end

---@param plan Plan
return function(plan)
  local procs, tables = walk.reachable(plan)
  local counts = {}
  local function count(node)
    counts[node.proc or false] = (counts[node.proc or false] or 0) + (node.tag == "invoke" and 1 or math.huge)
  end
  -- The C back end's templates call these too.
  for _, proc in ipairs(list.join(plan.roots, plan.uses.feed and { plan.dispatch.procedure })) do
    counts[proc] = math.huge
  end
  for _, data in ipairs(tables) do
    for _, entry in ipairs(data.entries) do
      count(entry.value)
    end
  end
  local callers = list.filter(procs, function(proc)
    local calls_helper = false
    walk.each(proc.body, nil, function(node)
      if node.proc then
        count(node)
        calls_helper = calls_helper or not node.proc.rank
      end
    end)
    return calls_helper and (proc.public_name or not proc.rank)
  end)
  for _, proc in ipairs(callers) do
    local self = { counts = counts, taken = list.fill(locals_of(proc), list.places(list.names(proc.params))) }
    local body = walk.with_expressions(proc.body, function(node)
      local is_formula = node.proc and node.proc.is_query and node.proc.body and not node.proc.body[2]
      local inner = is_formula and node.proc.body[1].tag == "answer" and body_for(self, node)
      return inner and inner[1].value or nil
    end)
    proc.body = walk.rewrite(body, function(node)
      return statement(self, node)
    end)
  end
end
