-- The step's representation: the model's expressions and statements, and beside them locals, records, arrays, tables,
-- loops and calls. This file declares them and builds them. Nodes are never changed once built.
--
--   expressions  local, member, element, table, record, procedure, invoke, jump, native, address, instance, faulted
--   statements   declare, store, loop, leave_loop, answer, place, vacate, fault
--   for opt      won (a row has fired, so a fault now answers "handled"), pause, and in bytecode choose and yield

local expr = require("base.expr")
local list = require("base.list")
local types = require("base.types")

---@class Type
---@field is_union? boolean
---@field group? any what the names of a record's fields are unique within, if not the record
---@field answer Type of a procedure
---@field params Expr[] of a procedure
---@field is_query? boolean of a procedure
---@field is_alone? boolean it has four bytes on a 64-bit processor: see DETENT_ALONE
---@field native? string its name in C or in the runtime
---@field public_name? string what follows the machine's name in the header
---@field private_name? string a suggestion for its name in the source
---@field word? Type of a record whose fields are bit-fields
---@field is_positional? boolean its values list every field, so they need not name them

---@class Expr
---@field symbol? StandsFor const: what the number stands for
---@field table Table table; jump: where its targets are
---@field guest? Field invoke: the hosted machine that it is for
---@field effects? Effects native; call: in place of those that its callee would have
---@field operation? { name: "recall"|"no_room", place: Expr?, budget: Expr? } what it is for, and its locals
---@field is_held? boolean local: opt.order has made it, to hold an operand
---@field is_variable? boolean local: it is not to be declared constant
---@field params? Parameter[] local: those of the spec among which its `param` is

---@class Stmt
---@field start? Stmt loop
---@field step? Stmt loop
---@field slot integer vacate
---@field is_brief? boolean branch: it only leaves, after a fault

---@alias StandsFor { kind: "state"|"trigger"|"status"|"memory"|"row"|"input"|"public"|"native"|"listed", subject: any }

---Constants that the source numbers for itself.
---@class Enumeration
---@field comment? string
---@field items { name: string, enumeration: Enumeration, value: Expr? }[]

---@class Procedure
---@field name string a suggestion for C
---@field comments string[]
---@field body Stmt[] absent if the C back end has it as a template
---@field type Type what it answers
---@field params Expr[] locals, after the instance
---@field plan? Plan
---@field public_name? string what follows the machine's name in the header
---@field event? Trigger whose typed send it is
---@field rank? number where it stands in the source
---@field is_query? boolean it changes nothing
---@field is_free? boolean it takes no instance
---@field is_step? boolean it takes the machine from rest to rest: see opt.gate
---@field is_inline? boolean
---@field is_seldom? boolean
---@field is_ahead? boolean it is declared before what it calls, which calls it back
---@field is_shareable? boolean an equal one may stand in for it
---@field is_handler? boolean a jump table, or a hot loop of the host, leads to it
---@field has_choices? boolean several regions choose in it
---@field finishes? boolean it brings the machine to rest
---@field minds_faults? boolean it tests for faults itself
---@field recorded? Type of the answers that it adds to a recording
---@field pointed_to? Type of the values behind pointers that it adds to one
---@field tests? Node it answers whether this state is active
---@field locals? table<string, boolean> it is the spec's own code, and these are its names
---@field may_fault? boolean that code
---@field calls_hook? boolean likewise
---@field effects? Effects

---@alias TableEntry { keys: Expr[]?, value: Expr, comments: string[]? }

---Constant data. An entry that is left out is zero.
---@class Table
---@field name string
---@field comment? string
---@field type Type an array, perhaps of arrays, or a record of zeros
---@field entries TableEntry[]
---@field literal? Expr in place of entries, a constant of the spec
---@field is_addressed? boolean a function is given its address, so it cannot be DETENT_ROM
---@field default? Procedure what a jump finds where there is no entry
---@field numbering? Numbering
---@field has_columns? boolean its entries are records of numbers, whose types opt.pack chooses
---@field may_pack? boolean those may be bit-fields

---The procedures that other tables refer to by number, and the one that runs them.
---@alias Numbering { enumeration: Enumeration, runner: Procedure, number: Expr, otherwise: Stmt[] }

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

-- Expressions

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

---Flattens nested lists, passing over nil and false.
---@param items any
---@param flat any[]
---@return any[] flat
local function flatten(items, flat)
  if type(items) == "function" then
    return flatten(items(), flat)
  elseif items and items.tag then
    flat[#flat + 1] = items
  elseif items then
    local last = 0
    for index in next, items do
      last = index > last and index or last
    end
    for index = 1, last do
      local item = items[index]
      if item and type(item) == "table" and item.tag then
        flat[#flat + 1] = item
      elseif item then
        flatten(item, flat)
      end
    end
  end
  return flat
end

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

-- Statements. Wherever a block is wanted, a statement, nested lists with gaps, or a function that makes them will do.

---@param ... any
---@return Stmt[]
function ir.block(...)
  return flatten(select("#", ...) > 1 and { ... } or ..., {})
end

---@param variable Expr
---@param value? Expr|integer|boolean
---@return Stmt
function ir.declare(variable, value)
  return { tag = "declare", target = variable, value = value ~= nil and ir.fit(value, variable.type) or nil }
end

---@param target Expr
---@param value Expr|integer|boolean
---@return Stmt
function ir.set(target, value)
  local fitted = ir.fit(value, target.type)
  return target.tag == "var" and { tag = "assign", var = target.var, value = fitted }
    or { tag = "store", target = target, value = fitted }
end

---@param target Expr
---@param op "+"|"-"|"|"|"^"
---@param value? Expr|integer 1 by default
---@return Stmt
function ir.change(target, op, value)
  return { tag = "store", target = target, op = op, value = ir.value(value or 1) }
end

---@param value Expr
---@return Stmt
function ir.evaluate(value)
  return { tag = "evaluate", value = value }
end

---@param proc Procedure
---@param ... Expr|integer|boolean
---@return Stmt
function ir.run(proc, ...)
  return ir.evaluate(ir.call(proc, ...))
end

---@param value? Expr|integer|boolean
---@return Stmt
function ir.answer(value)
  return { tag = "answer", value = value ~= nil and ir.value(value) or nil }
end

local NOTHING = {}

---@param branches Branch[]
---@param otherwise? Stmt[]
---@return Stmt
function ir.branch(branches, otherwise)
  return { tag = "branch", branches = branches, otherwise = otherwise or NOTHING }
end

---Runs the block of the first condition that holds. Blocks that cannot be reached are never made.
---@param cases ({ [1]: Expr, [2]: any }|false)[]
---@param otherwise? any
---@return Stmt[]
function ir.cases(cases, otherwise)
  local branches = {}
  for _, case in ipairs(cases) do
    if case and expr.is(case[1], true) then
      otherwise = case[2]
      break
    elseif case and not expr.is(case[1], false) then
      branches[#branches + 1] = { condition = case[1], body = ir.block(case[2]) }
    end
  end
  local last = ir.block(otherwise)
  while
    not last[1]
    and branches[1]
    and not branches[#branches].body[1]
    and ir.is_plain(branches[#branches].condition)
  do
    branches[#branches] = nil
  end
  if branches[1] and #last == 1 and last[1].tag == "branch" and not last[1].is_brief then
    list.extend(branches, last[1].branches)
    last = last[1].otherwise
  end
  return branches[1] and { ir.branch(branches, last) } or last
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

---@param condition Expr
---@param yes any
---@param no? any
---@return Stmt[]
function ir.when(condition, yes, no)
  if no or condition.tag == "const" then
    return ir.cases({ { condition, yes } }, no)
  end
  local body = ir.block(yes)
  return { (body[1] or not ir.is_plain(condition)) and ir.branch({ { condition = condition, body = body } }) or nil }
end

---@alias Arm { first: Expr, test: Expr, body: any }

local LONGEST_CHAIN = 4

---Runs the block of the one range that `subject` lies in, if any, and finds it by halving.
---@param subject Expr
---@param ranges Arm[] ascending
---@param is_complete? boolean it lies in one of them
---@param longest? integer chain of tests
---@return Stmt[]
function ir.search(subject, ranges, is_complete, longest)
  local function among(from, to)
    if to - from >= (longest or LONGEST_CHAIN) then
      local upper = (from + to + 1) // 2
      return ir.when(ir.lt(subject, ranges[upper].first), among(from, upper - 1), among(upper, to))
    end
    local cases = {}
    for index = from, to do
      cases[#cases + 1] = { is_complete and index == to and expr.TRUE or ranges[index].test, ranges[index].body }
    end
    return ir.cases(cases)
  end
  return among(1, #ranges)
end

---@param subject Expr
---@param value Expr
---@param body any
---@return Arm
function ir.equal_to(subject, value, body)
  return { first = value, test = ir.eq(subject, value), body = body }
end

---@param condition Expr
---@param body any
---@param start? Stmt
---@param step? Stmt
---@return Stmt
function ir.loop(condition, body, start, step)
  return { tag = "loop", value = condition, body = ir.block(body), start = start, step = step }
end

---Runs a block for each number from `first` up to, but without, `limit`.
---@param name string
---@param first Expr|integer
---@param limit Expr|integer
---@param body fun(index: Expr): any
---@return Stmt[]
function ir.count(name, first, limit, body)
  local from, to, index = ir.value(first), ir.value(limit), ir.variable(name)
  if from.tag == "const" and to.tag == "const" and to.value - from.value < 2 then
    return ir.block(to.value > from.value and body(from))
  end
  return { ir.loop(ir.lt(index, to), body(index), ir.declare(index, from), ir.change(index, "+")) }
end

ir.LEAVE_LOOP = { tag = "leave_loop" } ---@type Stmt
ir.WON = { tag = "won" } ---@type Stmt

---@param rule Rule
---@return Stmt
function ir.won(rule)
  return { tag = "won", rule = rule }
end

---Has a rule taken, in step with those that other regions choose, when the handler ends.
---@param exits any
---@param action any
---@param entries any
---@return Stmt
function ir.choose(exits, action, entries)
  local yield = { tag = "yield" }
  return { tag = "choose", body = ir.block(exits, yield, action, yield, entries) }
end

---Leaves the step by `otherwise` if the machine has to settle, or has faulted.
---@param otherwise Stmt
---@return Stmt
function ir.pause(otherwise)
  return { tag = "pause", body = { otherwise } }
end

---Makes a state the innermost active one of its slot.
---@param node Node
---@return Stmt
function ir.place(node)
  return { tag = "place", state = node, slot = node.slot }
end

---@param slot integer
---@return Stmt
function ir.vacate(slot)
  return { tag = "vacate", slot = slot }
end

---Stops the machine, and leaves the procedure.
---@param reason string
---@return Stmt
function ir.fault(reason)
  return { tag = "fault", op = reason }
end

---Whether nothing after the block can be reached.
---@param block Stmt[]
---@return boolean
function ir.ends(block)
  local last = block[#block]
  if last and last.tag == "branch" then
    return ir.ends(last.otherwise)
      and not list.find(last.branches, function(branch)
        return not ir.ends(branch.body)
      end)
  end
  return last ~= nil and (last.tag == "answer" or last.tag == "fault" or last.tag == "leave_loop")
end

---Joins blocks, and makes none that follows one that ends.
---@param parts any[]
---@return Stmt[]
function ir.sequence(parts)
  local block = {}
  for _, part in ipairs(parts) do
    if not ir.ends(block) then
      flatten(part, block)
    end
  end
  return block
end

---@param fields table
---@return Procedure
function ir.procedure(fields)
  fields.type, fields.params = fields.type or types.void, fields.params or {}
  fields.comments, fields.comment = fields.comments or { fields.comment }, nil
  fields.body = fields.body and ir.block(fields.body)
  return fields
end

return ir
