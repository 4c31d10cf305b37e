-- The outputs that may wait in an old save. Only the outermost machine has any: an owner or a host takes them at once.

local catalogue = require("c.snapshot.catalogue")
local comparison = require("against.comparison")
local values = require("against.values")

---@param self Comparison
return function(self)
  local old, new = self.old.plan, self.new.plan
  if not old.outputs[1] then
    return
  elseif not new.outputs[1] then
    self:loses(new.span, "the outputs that wait, since the machine has none any more")
    return
  elseif new.limits.outputs < old.limits.outputs then
    self
      :refuses(new.span, "if more than %d outputs wait", new.limits.outputs)
      :help(("keep 'limit outputs %d'"):format(old.limits.outputs))
  end
  local heirs = self:guess(self:match(catalogue.RECORDS, old.outputs), new.outputs, {
    function(output)
      return #output.params
    end,
    comparison.anything,
  })
  for _, output in ipairs(old.outputs) do
    if self.successor[output] then
      values.check_parameters(self, output)
    else
      self:gone(self.refuses, ("if the output '%s' waits, which is gone"):format(output.name), output, heirs[output])
    end
  end
end
