-- Runs statements of the model on an instance.

local evaluate = require("interp.eval")
local list = require("base.list")
local union = require("base.union")

local execute

---@type table<string, fun(self: Instance, node: Stmt)>
local EXECUTE = union.cases("statement", {
  assign = function(self, node)
    local from, to = self.values[node.var], evaluate(self, node.value)
    self.values[node.var] = to
    self:observe({ what = "assign", var = node.var, from = from, to = to })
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
    local message = { event = node.event, args = {} }
    for index, arg in ipairs(node.args) do
      message.args[index] = evaluate(self, arg)
    end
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
function execute(self, block)
  for _, node in ipairs(block) do
    EXECUTE[node.tag](self, node)
  end
end

return execute
