-- The parts of arrays and structs that lanes can hold: those at a fixed place, such as `at.x`. Each stands as a field.

local expr = require("base.expr")
local lanes = require("opt.lanes")
local list = require("base.list")
local types = require("base.types")

local lane_parts = {}

local MOST_ASSIGNED = 64 -- bytes of an array or a struct that is assigned whole

---@type table<Field, Field[]>
local known = setmetatable({}, { __mode = "k" })

---@param outer Field
---@param place integer
---@return Field
local function part_field(outer, place)
  local type = outer.type
  known[outer] = known[outer] or {}
  known[outer][place] = known[outer][place]
    or {
      name = outer.name .. "_" .. (type.element and place - 1 or type.fields[place].name),
      type = types.part(type, place),
      owner = outer.owner,
      whole = outer.whole or outer,
      outer = outer,
      place = place,
    }
  return known[outer][place]
end

---@param node Expr an array or a struct
---@param place integer
---@return Expr
local function part_of(node, place)
  local type = node.type
  lanes.demand(not type.c_type) -- its members may be of other types in C
  if node.tag == "var" then
    return expr.read(part_field(node.var, place))
  elseif node.tag == "const" then
    return expr.new.const(types.part(type, place), node.value[place])
  end
  local given = node.tag == "record"
    and node.operands[type.element and place or list.index(node.fields, type.fields[place])]
  lanes.demand(given)
  return given --[[@as Expr]]
end

---@param node Expr whose operands have been through this
---@return Expr? read of a field, if it is a part of a variable at a fixed place
function lane_parts.as_field(node)
  local outer, index = table.unpack((node.tag == "member" or node.tag == "element") and node.operands or {})
  if not (outer and outer.tag == "var" and outer.type.is_data) or index and index.tag ~= "const" then
    return nil
  end
  return part_of(outer, index and index.value + 1 or outer.type.places[node.field.name])
end

---Splits an assignment into those of single numbers.
---@param target Expr
---@param given Expr
---@param found? { target: Expr, value: Expr }[]
---@return { target: Expr, value: Expr }[] found
function lane_parts.assignments(target, given, found)
  local type, all = target.type, found or {}
  if not type.is_data then
    return list.extend(all, { { target = target, value = given } })
  end
  lanes.demand(type.bytes <= MOST_ASSIGNED)
  for place = 1, type.count or #type.fields do
    lane_parts.assignments(part_of(target, place), part_of(given, place), all)
  end
  return all
end

return lane_parts
