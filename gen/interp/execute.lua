-- Runs statements of the model on an instance.

local code = require("model.code")
local eval = require("interp.eval")
local expr = require("base.expr")
local list = require("base.list")
local places = require("interp.places")
local union = require("base.union")

local evaluate = eval.value

local execute

---A part as it would be written with its indices worked out.
---@param target Expr
---@param keys any[] of its place
---@param depth integer how many of them lead to it
---@return string
local function spell(target, keys, depth)
  if target.tag ~= "member" and target.tag ~= "element" then
    return code.expression(target)
  end
  local outer = target.operands[1]
  local stem = outer.type.target and code.expression(outer) or spell(outer, keys, depth - 1)
  return target.field and stem .. "." .. target.field.name or ("%s[%d]"):format(stem, keys[depth] - 1)
end

---@param self Instance
---@param node Stmt
---@return Value[]
local function arguments(self, node)
  return list.map(node.args, function(arg)
    return evaluate(self, arg)
  end)
end

---Each answers true, and perhaps a value, if it leaves its action or function.
---@type table<string, fun(self: Instance, node: Stmt): boolean?, any>
local EXECUTE = union.cases("statement", {
  assign = function(self, node)
    local from, to = self.values[node.var], evaluate(self, node.value)
    self.values[node.var] = to
    self:observe({ what = "assign", var = node.var, from = from, to = to })
  end,
  store = function(self, node)
    local target, place = node.target, eval.locate(self, node.target)
    local root, is_pointed_to = expr.root_of(target)
    local to = evaluate(self, node.value)
    local from = places.read(place)
    places.write(place, to)
    if is_pointed_to or root.tag == "var" then
      local var = { name = spell(target, place.keys, #place.keys), type = target.type }
      self:observe({ what = "assign", var = var, from = from, to = to, whole = root.var })
    end
  end,
  declare = function(self, node)
    self.locals[node.target.variable] = evaluate(self, node.value)
  end,
  count = function(self, node)
    local first, last = evaluate(self, node.args[1]), evaluate(self, node.args[2])
    -- Lua counts with signs, so a u64 is shifted into that range.
    local shift = node.target.type.name == "u64" and math.mininteger or 0
    for number = first + shift, last + shift do
      self.locals[node.target.variable] = number - shift
      local has_left, answer = execute(self, node.body)
      if has_left then
        return true, answer
      end
    end
  end,
  answer = function(self, node)
    return true, node.value and evaluate(self, node.value)
  end,
  evaluate = function(self, node)
    evaluate(self, node.value)
  end,
  branch = function(self, node)
    for _, branch in ipairs(node.branches) do
      if evaluate(self, branch.condition) then
        return execute(self, branch.body)
      end
    end
    return execute(self, node.otherwise)
  end,
  raise = function(self, node)
    local message = { event = node.event, args = arguments(self, node) }
    message.left = node.delay and evaluate(self, node.delay)
    self:observe({ what = "raise", event = node.event, args = message.args, delay = message.left })
    if not node.delay then
      return self:enqueue("queue", message)
    end
    local due_first = list.filter(self.delayed, function(other)
      return other.left <= message.left
    end)
    return self:enqueue("delayed", message, #due_first + 1)
  end,
  emit = function(self, node)
    local output = { output = node.output, args = arguments(self, node) }
    self:observe({ what = "emit", output = node.output, args = output.args })
    self:enqueue("outputs", output)
  end,
  message = function(self, node)
    local index = node.value and evaluate(self, node.value)
    self:post({ member = node.owned, index = index, event = node.inner, args = arguments(self, node) })
  end,
  spawn = function(self, node)
    self:post({ member = node.owned, spawning = node.spawning, args = arguments(self, node) })
  end,
  cancel = function(self, node)
    self:observe({ what = "cancel", event = node.event })
    self.delayed = list.filter(self.delayed, function(message)
      return message.event ~= node.event
    end)
  end,
  request = function(self, node)
    self:observe({ what = "request", state = node.state, how = node.how })
    self:enqueue("requests", { state = node.state, how = node.how })
  end,
  apply = function(self, node)
    self:apply(node.status, node.value)
  end,
  clear = function(self, node)
    self:end_status(node.status)
  end,
})

---@param self Instance
---@param block Stmt[]
---@return boolean? has_left
---@return any answer
function execute(self, block)
  for _, node in ipairs(block) do
    local has_left, answer = EXECUTE[node.tag](self, node)
    if has_left then
      return true, answer
    end
  end
end

eval.execute = execute

return execute
