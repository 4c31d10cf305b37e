-- How long a machine may sleep: expressions for the time until a row could next fire.

local context = require("lower.context")
local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")
local types = require("base.types")

local deadlines = {}

deadlines.NOW = expr.new.const(types.u32, 0)
deadlines.NEVER = expr.new.const(types.u32, 0xFFFFFFFF)

---@param node Expr
---@return boolean
local function is_dt(node)
  return node.tag == "var" and node.var.key == "#dt"
end

---What calls C, or reads `dt`, can change unseen.
---@param node Expr
---@return boolean
function deadlines.is_foreseeable(node)
  return expr.is_quiet(node) and not expr.find(node, is_dt)
end

---Now if the condition holds, or has to be polled.
---@param condition Expr
---@return Expr
function deadlines.when(condition)
  return deadlines.is_foreseeable(condition) and expr.choice(condition, deadlines.NOW, deadlines.NEVER) or deadlines.NOW
end

---@param clock Expr
---@param moment Expr
---@param once_there Expr
---@return Expr
function deadlines.at(clock, moment, once_there)
  if expr.is(once_there, 0) and clock.type == types.u32 then
    return context.saturating("-", moment, clock)
  end
  local left = expr.cast(expr.binary("-", moment, clock), types.u32)
  return expr.choice(expr.binary("<", clock, moment), left, once_there)
end

---@param node Expr
---@return boolean
local function is_elapsed(node)
  return node.tag == "var" and node.var.key == "#elapsed"
end

---@param node Expr
---@return Expr?
local function as_elapsed(node)
  local inner = node.tag == "cast" and not node.explicit and node.type.kind == "int" and node.operands[1] or node
  return is_elapsed(inner) and inner or nil
end

---@param node Expr
---@return boolean
local function varies(node)
  return is_elapsed(node) or node.tag == "bound"
end

-- How long after the other side's value each comparison with `elapsed` on the left changes its answer.
local OFFSETS = { ["<"] = { 0 }, [">="] = { 0 }, [">"] = { 1 }, ["<="] = { 1 }, ["=="] = { 0, 1 }, ["!="] = { 0, 1 } }
local MIRRORED = { ["<"] = ">", [">"] = "<", ["<="] = ">=", [">="] = "<=" }

---Adds the moments at which a condition may change just because time passes.
---@param node Expr
---@param found Expr[]
function deadlines.of_elapsed(node, found)
  if node.tag == "binary" and OFFSETS[node.op] then
    for side = 1, 2 do
      local clock, other = as_elapsed(node.operands[side]), node.operands[3 - side]
      if clock and not expr.find(other, varies) and deadlines.is_foreseeable(other) then
        local moment = other.type == types.u32 and other or expr.new.duration(types.u32, { other })
        for _, offset in ipairs(OFFSETS[side == 2 and MIRRORED[node.op] or node.op]) do
          local shifted = offset == 0 and moment or context.saturating("+", moment, expr.new.const(types.u32, 1))
          found[#found + 1] = deadlines.at(clock, shifted, deadlines.NEVER)
        end
        return
      end
    end
  elseif is_elapsed(node) then
    found[#found + 1] = expr.new.const(types.u32, 1)
  end
  for _, operand in ipairs(node.operands or {}) do
    deadlines.of_elapsed(operand, found)
  end
end

---@param all Expr[]
---@return Expr[]? terms those that matter, each once; nil if none ever comes
function deadlines.distinct(all)
  if #all == 1 and all[1].tag ~= "const" then
    return all
  end
  local terms, is_listed = {}, {}
  for _, term in ipairs(all) do
    local form = expr.show(term)
    if not is_listed[form] and not expr.is(term, deadlines.NEVER.value) then
      terms[#terms + 1], is_listed[form] = term, true
    end
  end
  return is_listed["0"] and { deadlines.NOW } or terms[1] and terms
end

---A hook may ask for the deadline, or what the machine can take, while its state is being entered. So the fields that
---those read, and that get their values only after such a hook, are blanked first.
---@param state Node
---@param entry Stmt[]
---@return Stmt[]
function deadlines.blanks(state, entry)
  local has_called, is_set = false, {} ---@type boolean?, table
  return list.map(entry, function(node)
    stmt.each_expr({ node }, function(part)
      has_called = has_called or expr.calls_hook(part)
    end)
    has_called = has_called or node.proc and node.proc.calls_hook or node.tag == "members"
    local blank = node.tag == "host" and node.op == "init" and node
      or node.tag == "assign" and node.var.owner == state and node.var.blank and context.set(node.var, node.var.blank)
    if not blank or is_set[node.var] then
      return nil
    end
    is_set[node.var] = true
    return has_called and blank or nil
  end)
end

return deadlines
