-- Narrows the clocks that states share to 16 bits, if they are only ever reset, advanced, and held against constants
-- that fit. A snapshot keeps the whole time, for the sake of a later spec, so a machine that has them keeps it too.

local expr = require("base.expr")
local ir = require("ir")
local types = require("base.types")
local walk = require("ir.walk")

---@param node Expr|Stmt
---@return boolean
local function is_clock(node)
  return node.var ~= nil and node.var.key == "#elapsed" and node.var.position ~= nil
end

---@param node Expr
---@return boolean
local function is_short(node)
  return node.tag == "const" and node.value <= types.u16.max
end

---@param node Stmt
---@return boolean
local function is_advance(node)
  return node.tag == "assign" and is_clock(node) and node.value.tag == "saturating" and node.value.op == "+"
end

---@param plan Plan
---@return boolean
local function are_short(plan)
  local other_uses = 0
  for _, proc in ipairs(plan.procs) do
    walk.each(proc.body, function(node)
      other_uses = other_uses + (is_advance(node) and -1 or is_clock(node) and not is_short(node.value) and 1 or 0)
    end, function(node)
      local a, b = table.unpack(node.operands or {}, 1, 2)
      local is_compared = b and (node.op == ">=" or node.op == "<") and is_clock(a) and is_short(b)
      local is_waited_for = b and node.op == "-" and is_short(a) and is_clock(b)
      other_uses = other_uses + (is_clock(node) and 1 or (is_compared or is_waited_for) and -1 or 0)
    end)
  end
  return other_uses == 0
end

---@param plan Plan
return function(plan)
  local uses = plan.uses
  local needs_all_bits = uses.snapshots or uses.trace or uses.crowd or plan.batch or plan.options.is_searched
  -- One clock alone would save less than its slower advance costs.
  if not plan.clocks[2] or needs_all_bits or not are_short(plan) then
    return
  end
  local holder = assert(plan.clocks[1].within)
  holder.type = ir.array_type(types.u16, holder.type.length)
  for _, clock in ipairs(plan.clocks) do
    clock.type = types.u16
  end
  for _, proc in ipairs(plan.procs) do
    proc.body = walk.rewrite(proc.body, function(node)
      local operands = is_advance(node) and { ir.address(expr.read(node.var)), node.value.operands[2] }
      return operands and { ir.evaluate(ir.native("detent_short_time_pass", types.void, operands, 1)) } or nil
    end)
  end
end
