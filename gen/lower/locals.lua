-- Gives the locals of one procedure their names, so that none hides another.

local expr = require("base.expr")
local list = require("base.list")
local range = require("base.range")

---@class LocalNames
---@field read_of table<Local, Expr>
---@field in_scope table<string, boolean>
---@field all table<string, boolean>
local LocalNames = {}
LocalNames.__index = LocalNames

local locals = {}

---@param read_of table<Local|Variable, Expr> is told what stands for each
---@return LocalNames
function locals.new(read_of)
  return setmetatable({ read_of = read_of, in_scope = { m = true }, all = {} }, LocalNames)
end

---@param variable Local
---@return Expr
function LocalNames:declare(variable)
  local name, count = variable.name, 1
  while self.in_scope[name] do
    count = count + 1
    name = variable.name .. "_" .. count
  end
  self.in_scope[name], self.all[name] = true, true
  self.read_of[variable] = list.with(expr.of_local(variable), { name = name })
  return self.read_of[variable]
end

---Names a block's locals. An end of a loop that could change, or take time to work out, becomes one more.
---@param block Stmt[]
---@return Stmt[]
function LocalNames:block(block)
  local out, declared = {}, {}
  local function declare(variable)
    declared[#declared + 1] = self:declare(variable).name
  end
  local function kept(node, suffix, bound)
    if bound.tag == "const" or bound.variable and bound.variable.role then
      return bound
    end
    local low, high = range.of(bound)
    local read = expr.of_local({ name = node.target.name .. suffix, type = bound.type, low = low, high = high })
    declare(read.variable)
    out[#out + 1] = { tag = "declare", target = read, value = bound, span = node.span }
    return read
  end
  for _, node in ipairs(block) do
    if node.tag == "declare" then
      declare(node.target.variable)
    elseif node.tag == "count" then
      local first = kept(node, "_first", node.args[1])
      local args, counter = { first, kept(node, "_last", node.args[2]) }, self:declare(node.target.variable)
      node = list.with(node, { args = args, body = self:block(node.body) })
      self.in_scope[counter.name] = nil
    elseif node.branches then
      local branches = list.map(node.branches, function(branch)
        return list.with(branch, { body = self:block(branch.body) })
      end)
      node = list.with(node, { branches = branches, otherwise = self:block(node.otherwise) })
    end
    out[#out + 1] = node
  end
  for _, name in ipairs(declared) do
    self.in_scope[name] = nil
  end
  return out
end

return locals
