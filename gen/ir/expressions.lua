-- Builds the step's types and expressions. Users reach these through `ir`.

local expr = require("base.expr")
local flatten = require("ir.flatten")
local list = require("base.list")
local types = require("base.types")

---@class Ir
local ir = {}

---C's `unsigned`: for numbers of states and rows, and places in arrays.
ir.INDEX = list.with(types.u32, { name = "index", native = "unsigned" })
ir.OUTCOME = list.with(types.u8, { name = "outcome", native = "detent_outcome" })
ir.HOW = list.with(types.u8, { name = "how", native = "detent_how" })

---@param fields Field[]
---@param traits? table
---@return Type
function ir.record_type(fields, traits)
  return list.with({ name = "record", kind = "record", fields = fields }, traits)
end

---@param element Type
---@param length integer|Expr
---@return Type
function ir.array_type(element, length)
  return { name = element.name .. "[]", kind = "array", element = element, length = ir.value(length) }
end

---@param like Procedure
---@return Type
function ir.procedure_type(like)
  return { name = "procedure", kind = "procedure", answer = like.type, params = like.params, is_query = like.is_query }
end

---@param given Expr|integer|boolean
---@param wanted? Type of a plain number; an index by default
---@return Expr
function ir.value(given, wanted)
  if type(given) == "table" then
    return given
  end
  return { tag = "const", type = wanted or type(given) == "boolean" and types.bool or ir.INDEX, value = given }
end

---@param type Type
---@param number integer
---@param kind string
---@param subject any
---@return Expr
function ir.symbol(type, number, kind, subject)
  return { tag = "const", type = type, value = number, symbol = { kind = kind, subject = subject } }
end

---@param type Type
---@param words string the runtime's constants, from 0 on
---@return table<string, Expr>
local function native_constants(type, words)
  local constants, number = {}, 0
  for word in words:gmatch("%S+") do
    constants[word], number = ir.symbol(type, number, "native", "DETENT_" .. word:upper()), number + 1
  end
  return constants
end

ir.outcomes = native_constants(ir.OUTCOME, "ignored handled blocked deferred queued full refused")
ir.hows = native_constants(ir.HOW, "default restart resume utilize randomize")
ir.results = native_constants(types.result, "running success failure faulted")

---Adds a constant to an enumeration.
---@param enumeration Enumeration
---@param name string
---@param number? integer if it is not its place
---@param value? Expr how the source says that number
---@return Expr
function ir.listed(enumeration, name, number, value)
  local item = { name = name, enumeration = enumeration, value = value }
  table.insert(enumeration.items, item)
  return ir.symbol(ir.INDEX, number or #enumeration.items - 1, "listed", item)
end

---@param name string
---@param type? Type an index by default
---@return Expr
function ir.variable(name, type)
  return { tag = "local", type = type or ir.INDEX, name = name }
end

---One of the parameters that the spec declares for an event or a function.
---@param param Parameter
---@param params Parameter[]
---@return Expr
function ir.parameter(param, params)
  return { tag = "local", type = param.type, name = param.name, param = param, params = params }
end

---@param cause string
---@return Expr
function ir.fault_code(cause)
  return ir.symbol(types.i32, -1, "native", "DETENT_FAULT_" .. cause:upper())
end

ir.DT = ir.variable("dt", types.u32)
ir.INSTANCE = { tag = "instance", type = types.ptr } ---@type Expr
ir.FAULTED = { tag = "faulted", type = types.bool } ---@type Expr

---Follows a path into records and arrays: a name or a field picks a member, and anything else an element.
---@param base Expr
---@param ... any
---@return Expr
function ir.get(base, ...)
  for _, key in ipairs({ ... }) do
    if base.type.element and (type(key) == "number" or key.tag) then
      base = { tag = "element", type = base.type.element, operands = { base, ir.value(key) } }
    else
      local field = type(key) == "table" and key
        or list.find(base.type.fields, function(each)
          return each.name == key
        end)
      base = { tag = "member", type = assert(field, key).type, operands = { base }, field = field }
    end
  end
  return base
end

---@param data Table
---@param ... string|Field|Expr|integer
---@return Expr
function ir.look_up(data, ...)
  return ir.get({ tag = "table", type = data.type, table = data }, ...)
end

---Whether it is a part of one of the spec's arrays or structs.
---@param node Expr
---@return boolean
function ir.is_part(node)
  local outer = (node.tag == "member" or node.tag == "element") and node.operands[1].type
  return outer and (outer.is_data or outer.target ~= nil) or false
end

---@param type Type
---@param fields Field[]
---@param operands Expr[]
---@return Expr
function ir.record(type, fields, operands)
  return { tag = "record", type = type, fields = fields, operands = operands }
end

---Consecutive entries of a table, which stand on one line.
---@param operands Expr[]
---@return Expr
function ir.cells(operands)
  return { tag = "cells", type = operands[1].type, operands = operands }
end

---@param proc Procedure
---@return Expr
function ir.reference(proc)
  return { tag = "procedure", type = types.ptr, proc = proc }
end

---@param place Expr
---@return Expr
function ir.address(place)
  return { tag = "address", type = types.ptr, operands = { place } }
end

---A value as something of type `wanted` is given it. Unsigned numbers widen by themselves.
---@param given Expr|integer|boolean
---@param wanted Type
---@return Expr
function ir.fit(given, wanted)
  local node = ir.value(given, wanted)
  local bits = wanted == ir.INDEX and node.type ~= wanted and 16 or wanted.bits -- an AVR's `unsigned`
  local narrows = node.type.kind == "int" and bits and node.type.bits > bits and node.tag ~= "const"
  return narrows and expr.new.cast(wanted, { node }) or node
end

---@param params Expr[]
---@param args (Expr|integer|boolean)[]
---@return Expr[]
local function arguments(params, args)
  for index, param in ipairs(params) do
    args[index] = ir.fit(args[index], param.type)
  end
  return args
end

---@param proc Procedure
---@param ... Expr|integer|boolean
---@return Expr
function ir.call(proc, ...)
  return { tag = "invoke", type = proc.type, proc = proc, operands = arguments(proc.params, { ... }) }
end

---Calls the procedure that a table of them holds.
---@param data Table
---@param keys Expr[]
---@param ... Expr
---@return Expr
function ir.jump(data, keys, ...)
  local cell = ir.look_up(data, table.unpack(keys))
  return { tag = "jump", type = cell.type.answer, table = data, operands = { cell, ... } }
end

---Calls a function of the runtime.
---@param name string
---@param type Type
---@param operands Expr[]
---@param effects? Effects
---@return Expr
function ir.native(name, type, operands, effects)
  return { tag = "native", type = type, name = name, operands = operands, effects = effects }
end

---@param condition Expr
---@return Expr
function ir.seldom(condition)
  return condition.tag == "const" and condition or ir.native("DETENT_SELDOM", types.bool, { condition })
end

---@param op string
---@return fun(left: Expr|integer, right: Expr|integer): Expr
local function comparison(op)
  return function(left, right)
    return expr.binary(op, ir.value(left), ir.value(right))
  end
end

ir.eq, ir.ne, ir.lt = comparison("=="), comparison("!="), comparison("<")
ir.le, ir.gt, ir.ge = comparison("<="), comparison(">"), comparison(">=")

---Whether a pointer, or a text, is not null.
---@param pointer Expr
---@return Expr
function ir.is_set(pointer)
  return expr.new.binary(
    types.bool,
    { list.with(pointer, { type = types.ptr }), expr.new.const(types.ptr, false) },
    "!="
  )
end

---@param op string
---@return fun(left: Expr|integer, right: Expr|integer): Expr
local function arithmetic(op)
  return function(left, right)
    local a, b = ir.value(left), ir.value(right)
    if b.value == 0 and not b.symbol and op ~= "&" then
      return a
    elseif a.tag == "const" and b.tag == "const" and not (a.symbol or b.symbol) then
      return expr.binary(op, a, b)
    end
    -- C would work out two narrow numbers as signed ones.
    local type = a.type.bits >= 32 and a.type or b.type.bits >= 32 and b.type or ir.INDEX
    local is_narrow = (a.type.bits < 32 or a.symbol) and (b.type.bits < 32 or b.symbol)
    return expr.new.binary(type, { is_narrow and a.tag ~= "const" and expr.new.cast(type, { a }) or a, b }, op)
  end
end

ir.plus, ir.minus, ir.masked = arithmetic("+"), arithmetic("-"), arithmetic("&")

---@param ... any conditions, or lists of them; absent ones are passed over
---@return Expr
function ir.all(...)
  return expr.logical("and", flatten({ ... }, {}))
end

---@param ... any
---@return Expr
function ir.any(...)
  return expr.logical("or", flatten({ ... }, {}))
end

local OPPOSITES = { ["=="] = "!=", ["!="] = "==", ["<"] = ">=", [">="] = "<", [">"] = "<=", ["<="] = ">" }

---@param condition Expr
---@return Expr
function ir.no(condition)
  if condition.tag == "binary" and OPPOSITES[condition.op] and condition.operands[1].type.kind ~= "float" then
    return expr.new.binary(types.bool, condition.operands, OPPOSITES[condition.op])
  end
  return expr.unary("not", condition)
end

---@param condition Expr
---@param yes Expr|integer
---@param no Expr|integer
---@return Expr
function ir.choice(condition, yes, no)
  local a, b = ir.value(yes), ir.value(no)
  local chosen = expr.choice(condition, a, b)
  return chosen.tag == "choice" and (b.type.bits or 0) > (a.type.bits or 0) and list.with(chosen, { type = b.type })
    or chosen
end

---Whether evaluating it does nothing else.
---@param node Expr
---@return boolean
function ir.is_plain(node)
  return expr.is_pure(node)
    and not expr.find(node, function(inner)
      return inner.tag == "jump" or inner.effects or inner.tag == "invoke" and not inner.proc.is_query
    end)
end

return ir
