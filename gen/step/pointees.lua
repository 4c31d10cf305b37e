-- With --trace: records what the machine reads and stores through pointers to structs. C may change those structs at
-- any time, and a pointer may be stale while the machine leaves it alone, so the recorder never follows one itself.

local data = require("step.data")
local effects = require("ir.effects")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local recording = require("step.recording")
local scalars = require("model.scalars")
local stmt = require("base.stmt")
local types = require("base.types")

local pointees = {}

---An element or a member that lies behind a pointer.
---@class Access
---@field pointer Expr
---@field parts Expr[] from the member of the pointer to the node itself

---@param node Expr
---@return Access?
local function access_of(node)
  local parts = {}
  while ir.is_part(node) do
    table.insert(parts, 1, node)
    node = node.operands[1]
    if node.type.target then
      return { pointer = node, parts = parts }
    end
  end
  return nil
end

---@param number integer
---@return Expr
local function wide(number)
  return expr.new.const(types.u32, number)
end

---@param number Expr of the first scalar of an array or a struct
---@param outer Type that one
---@param key Expr|Field
---@return Expr number of the first scalar of its part
local function number_of_part(number, outer, key)
  local stride = outer.element and scalars.count(outer.element)
  local index = stride and expr.cast(key --[[@as Expr]], types.u32)
  local offset = not stride and wide(scalars.before(outer, outer.places[key.name]))
    or stride == 1 and index
    or expr.binary("*", index --[[@as Expr]], wide(stride --[[@as integer]]))
  return expr.is(number, 0) and offset or expr.is(offset, 0) and number or expr.binary("+", number, offset)
end

---@param note fun(number: Expr, held: Expr): Stmt
---@param number Expr
---@param held Expr
---@param depth integer
---@return any statements that record it, an array element by element
local function noting(note, number, held, depth)
  if held.type.kind ~= "array" then
    return note(number, held)
  end
  return ir.count("i" .. (depth > 1 and depth or ""), 0, held.type.count, function(index)
    return noting(note, number_of_part(number, held.type, index), ir.get(held, index), depth + 1)
  end)
end

---The procedure for all reads, or all stores, that differ only in their pointers and indices.
---@param step Step
---@param access Access
---@param is_store boolean
---@return Procedure
local function accessor(step, access, is_store)
  local pointer, struct = ir.variable("pointer", access.pointer.type), access.pointer.type.target
  ---@cast struct Type
  local params, place, number, path = { pointer }, pointer, wide(0), ""
  for _, part in ipairs(access.parts) do
    local key = part.field or ir.variable("index" .. (params[2] and #params or ""), types.u32)
    params[#params + 1], path = not part.field and key or nil, path .. (part.field and "." .. key.name or "[]")
    number = number_of_part(number, place.type.target or place.type, key)
    place = list.with(part, { operands = { place, not part.field and key or nil } })
  end
  return step:once(struct, (is_store and "store" or "read") .. path, function()
    local function note(first, held)
      return recording.pointee(step, struct, is_store, pointer, first, held)
    end
    local held = ir.variable("value", place.type)
    local fields
    if is_store then
      fields = { params = list.join(params, { held }), effects = effects.CHANGES }
      fields.body = { ir.set(place, held), noting(note, number, held, 1) }
    elseif place.type.kind == "array" then
      fields = { type = pointer.type, body = { noting(note, number, place, 1), ir.answer(pointer) } }
    else
      fields = { type = place.type, body = { ir.declare(held, place), note(number, held), ir.answer(held) } }
    end
    fields.name = (is_store and "store_" or "read_") .. struct.name .. path:gsub("%[%]", "_at")
    return step:procedure(list.fill(fields, { params = params, is_query = not is_store, effects = 0, locals = {} }))
  end)
end

---@param access Access
---@return Expr[] operands the pointer and the indices
local function keys_of(access)
  local indices = list.map(access.parts, function(part)
    return part.operands[2] and expr.cast(part.operands[2], types.u32)
  end)
  return list.join({ access.pointer }, indices)
end

---@param access Access
---@param pointer Expr
---@param on_index fun(index: Expr): Expr
---@return Expr
local function rebuilt(access, pointer, on_index)
  for _, part in ipairs(access.parts) do
    pointer = list.with(part, { operands = { pointer, part.operands[2] and on_index(part.operands[2]) } })
  end
  return pointer
end

---C cannot answer an array. So the array around it is recorded as the pointer is evaluated, and it is read in place.
---@param step Step
---@param access Access
---@param pointer Expr
---@return Expr pointer
local function with_array_recorded(step, access, pointer)
  local members = {}
  for _, part in ipairs(access.parts) do
    if not part.field then
      break
    end
    members[#members + 1] = part
  end
  return expr.once(ir.call(accessor(step, { pointer = pointer, parts = members }, false), pointer), function(held)
    return held
  end)
end

---@param step Step
---@param node Expr
---@param is_for_c? boolean it is an argument of a hook or an extern, on which a replay does not depend
---@return Expr
local function reading(step, node, is_for_c)
  local function inner(operand)
    return reading(step, operand, node.tag == "call")
  end
  local access = access_of(node)
  if not access then
    return node.operands and list.with(node, { operands = list.map(node.operands, inner) }) or node
  elseif node.type.is_data and is_for_c then
    return rebuilt(access, inner(access.pointer), inner)
  elseif node.type.kind == "array" then
    return rebuilt(access, with_array_recorded(step, access, inner(access.pointer)), inner)
  end
  return ir.call(accessor(step, access, false), table.unpack(list.map(keys_of(access), inner)))
end

---@param step Step
---@param root Expr lowered
---@return Expr
function pointees.reads(step, root)
  return step.plan.pointees[1] and reading(step, root) or root
end

---@param step Step
---@param block Stmt[] lowered
---@return Stmt[]
function pointees.stores(step, block)
  local function unchanged(root)
    return root
  end
  local function recorded(node)
    local access, given = node.tag == "store" and access_of(node.target), node.value
    if not access then
      return nil
    elseif given.type.kind == "array" then
      -- The array may be the one that is replaced, or have C's own type.
      given = given.operands and expr.new.copy(given.type, { given }) or data.argument(step, given)
    end
    local call = ir.call(accessor(step, access, true), table.unpack(list.join(keys_of(access), { given })))
    return { list.with(ir.evaluate(call), { span = node.span }) }
  end
  return step.plan.pointees[1] and stmt.rewrite(block, unchanged, recorded) or block
end

return pointees
