-- Prints the step's expressions as C. By now they can be evaluated as they stand: see opt.order.

local arithmetic = require("c.arithmetic")
local expr = require("base.expr")
local list = require("base.list")
local text = require("c.text")
local tuning = require("c.tuning")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

---Where an expression is printed.
---@class Body
---@field names Names
---@field used table<string, boolean> the locals and parameters that have been printed
---@field needs any[] the procedures, tables, enumerations and types that it has referred to

local emit = {}

---@type table<string, fun(body: Body, node: Expr): Code>
local EMIT = union.cases("expression", {})

---@param body Body
---@param node Expr
---@return Code
function emit.value(body, node)
  if node.type == types.f64 then
    body.names.has_doubles = true
  end
  return EMIT[node.tag](body, node)
end

---@param body Body
---@param nodes Expr[]
---@param codes Code[] is added to
---@return Code ...
local function each(body, nodes, codes)
  for _, node in ipairs(nodes) do
    local code, row = emit.value(body, node), node.type.is_data and node.type.element
    -- C99 does not make the rows of an array constant by itself.
    codes[#codes + 1] = row
        and row.element
        and arithmetic.prefix("(" .. body.names:declaration(row, "(*)", true) .. ")", code)
      or code
  end
  return table.unpack(codes)
end

---An array or a struct as it stands in an initialiser, without the parts that are zeroed anyway.
---@param names Names
---@param parts any[]
---@param type Type
---@return string[] one text for each part
function emit.parts(names, parts, type)
  local found, last = {}, #parts
  while type.element and last > 0 and value.is_zero(parts[last], type.element) do
    last = last - 1
  end
  for place = 1, last do
    local own, field = types.part(type, place), type.fields and type.fields[place]
    if not (field and value.is_zero(parts[place], own)) then
      local cast = own.kind == "enum" and names:is_of_c(type) and "(" .. names:type(own) .. ")" or ""
      local spelt = own.is_data and emit.braced(emit.parts(names, parts[place], own), own)
      found[#found + 1] = (field and (".%s = "):format(names:field(field, type)) or "")
        .. (spelt or cast .. emit.literal(names, parts[place], own))
    end
  end
  return found
end

---@param parts string[]
---@param type Type
---@return string
function emit.braced(parts, type)
  local inner = type.element and type.element.is_data and emit.braced({}, type.element)
  return "{" .. (parts[1] and table.concat(parts, ", ") or inner or "0") .. "}"
end

---@param names Names
---@param constant any
---@param type Type
---@return string
function emit.literal(names, constant, type)
  if type.is_data then
    return ("(%s)%s"):format(names:type(type), emit.braced(emit.parts(names, constant, type), type))
  elseif types.is_number(type) then
    return text.number(constant, type)
  elseif type.kind == "enum" then
    return names:enum_member(type, constant)
  end
  return type.kind == "bool" and tostring(constant) or constant and text.string(constant) or "NULL"
end

---@param body Body
---@param node Expr
---@return Names of the machine that it belongs to
local function names_of(body, node)
  return node.guest and body.names:of(node.guest.hosted) or body.names
end

function EMIT.const(body, node)
  local names, declared, symbol = names_of(body, node), node.constant, node.symbol
  if symbol then
    body.needs[#body.needs + 1] = symbol.subject.enumeration
    return { text = names[symbol.kind == "native" and "runtime" or symbol.kind](names, symbol.subject) }
  end
  if declared and declared.is_extern and not names.registry.stubs then
    return { text = ("(%s)%s"):format(names:type(node.type), names:extern_name(declared)) }
  end
  local is_own = declared
    and names:once("constants", names.plan, function()
      return list.places(names.plan.constants)
    end)[declared]
  if not (declared and is_own) or node.type.kind == "ptr" or node.type.is_data or declared.is_extern then
    return { text = emit.literal(names, node.value, node.type) }
  end
  return arithmetic.cast(names, declared.type, node.type, { text = names:declared("%s", "constant", declared, true) })
end

---@param body Body
---@param path string
---@return Code
local function in_instance(body, path)
  body.used.m = true
  return { text = "m" .. path }
end

function EMIT.instance(body)
  return in_instance(body, "")
end

function EMIT.var(body, node)
  return in_instance(body, "->" .. body.names:path(node.var))
end

function EMIT.faulted(body)
  return arithmetic.helper(body.names, "DETENT_HAS_FAULTED", in_instance(body, ""))
end

function EMIT.active(body, node)
  return arithmetic.infix(
    node.op or "==",
    in_instance(body, ("->active[%d]"):format(node.state.slot)),
    { text = body.names:state(node.state) }
  )
end

function EMIT.tuned(body, node)
  local names, pointer = body.names, emit.value(body, node.operands[1]).text
  local typed = names.plan.is_imported and ("((const %s *)%s)"):format(tuning.keeper(names):public("params_t"), pointer)
  return { text = (typed or pointer) .. "->" .. tuning.path(names, node.field) }
end

function EMIT.default_params(body)
  return { text = "&" .. tuning.defaults(body.names) }
end

function EMIT.hook(body, node)
  return in_instance(body, "->hooks->" .. body.names:member(node.callee, "hooks"))
end

function EMIT.hooks(body, node)
  local inner = body.names:member(node.guest.hosted, "hooks")
  return { text = in_instance(body, "->hooks != NULL ? &m->hooks->" .. inner .. " : NULL").text, op = "?" }
end

EMIT["local"] = function(body, node)
  body.used[node.name], body.needs[#body.needs + 1] = true, node.type.element and node.type
  return { text = body.names:variable(node) }
end

function EMIT.table(body, node)
  local name = emit.place(body, node)
  return { text = node.type.fields and "DETENT_READ(" .. name .. ")" or name }
end

function EMIT.procedure(body, node)
  body.needs[#body.needs + 1] = node.proc
  return { text = body.names:proc(node.proc) }
end

---Something that has an address, without reading it.
---@param body Body
---@param node Expr
---@return string
---@return boolean? is_in_rom
function emit.place(body, node)
  if node.tag == "table" then
    body.needs[#body.needs + 1] = node.table
    return body.names:private(node.table.name, node.table), not node.table.is_addressed
  elseif node.tag ~= "member" and node.tag ~= "element" then
    return emit.value(body, node).text, node.type.kind == "ptr" and not node.type.target
  end
  local outer, index = node.operands[1], node.operands[2]
  if outer.type.target and not node.guest then
    local pointer = emit.value(body, outer)
    -- The verifier finds pointers that stay null, whose members lie behind a test that always fails.
    pointer = outer.tag == "const" and { text = ("(%s)NULL"):format(body.names:type(outer.type)) } or pointer
    local is_bare = not pointer.op and outer.tag ~= "cast" and outer.tag ~= "const"
    return (is_bare and "%s->%s" or "(%s)->%s"):format(pointer.text, body.names:field(node.field, outer.type.target))
  end
  local base, is_in_rom = emit.place(body, outer)
  if index then
    local inner = index.tag == "cast" and index.operands[1]
    index = inner
        and inner.type.kind == "int"
        and not inner.type.signed
        and inner.type.bits <= 16
        and index.type.bits > 16
        and inner
      or index
    local is_literal = index.tag == "const" and not index.symbol and index.type.kind == "int"
    return ("%s[%s]"):format(base, is_literal and index.value or emit.value(body, index).text), is_in_rom
  end
  local is_pointer = outer.type.kind == "ptr"
  local member = node.guest and names_of(body, node):path(node.field)
    or body.names:field(node.field, is_pointer and outer.type.element or outer.type)
  return base .. (is_pointer and "->" or ".") .. member, is_in_rom
end

function EMIT.member(body, node)
  local outer = node.operands[1]
  if outer.type.word then
    -- A bit-field has no address, so the whole entry is read.
    local read = { text = ("DETENT_READ(%s).%s"):format(emit.place(body, outer), node.field.name) }
    return arithmetic.prefix("(" .. body.names:type(node.type) .. ")", read)
  end
  local place, is_in_rom = emit.place(body, node)
  local read = { text = is_in_rom and "DETENT_READ(" .. place .. ")" or place }
  if node.type.kind == "enum" and body.names:is_of_c(outer.type.target or outer.type) then
    return arithmetic.prefix("(" .. body.names:type(node.type) .. ")", read)
  end
  local stored = node.tag == "element" and outer.type.element
  return stored and stored ~= node.type and arithmetic.cast(body.names, stored, node.type, read) or read
end

EMIT.element = EMIT.member

function EMIT.address(body, node)
  return { text = "&" .. emit.place(body, node.operands[1]) }
end

---A value that is stored. In one of C's structs an enum may be C's own, which takes our constants only as numbers.
---@param body Body
---@param node Expr
---@param holder? Type of the struct, or of the pointer to it
---@return string
function emit.stored(body, node, holder)
  local code = emit.value(body, node)
  local is_foreign = node.tag == "const"
    and node.type.kind == "enum"
    and holder
    and body.names:is_of_c(holder.target or holder)
  return (is_foreign and arithmetic.prefix("(" .. body.names:type(node.type) .. ")", code) or code).text
end

---A value as it stands in an initialiser.
---@param body Body
---@param node Expr
---@return string
function emit.initialiser(body, node)
  if node.tag == "const" and node.type.is_data then
    return emit.braced(emit.parts(body.names, node.value, node.type), node.type)
  elseif node.tag ~= "record" then
    return emit.value(body, node).text
  end
  local is_whole = not node.fields or node.type.is_positional or node.type.group == node.fields
  local members = list.map(node.operands, function(operand, index)
    local designator = is_whole and "" or (".%s = "):format(body.names:field(node.fields[index], node.type))
    return designator
      .. (operand.type.kind == "enum" and emit.stored(body, operand, node.type) or emit.initialiser(body, operand))
  end)
  return "{" .. (members[1] and table.concat(members, ", ") or "0") .. "}"
end

function EMIT.record(body, node)
  return { text = ("(%s)%s"):format(body.names:type(node.type), emit.initialiser(body, node)) }
end

function EMIT.native(body, node)
  return arithmetic.helper(body.names, node.name, each(body, node.operands, {}))
end

function EMIT.invoke(body, node)
  body.needs[#body.needs + 1] = not node.guest and node.proc or nil
  local instance = node.guest
      and not node.has_instance
      and { text = "&" .. in_instance(body, "->" .. body.names:path(node.guest)).text }
    or not (node.proc.is_free or node.has_instance) and in_instance(body, "")
  return arithmetic.call(names_of(body, node):proc(node.proc), each(body, node.operands, { instance or nil }))
end

function EMIT.jump(body, node)
  local codes = { each(body, node.operands, {}) }
  local target, default = table.remove(codes, 1), node.table.default
  target = default
      and arithmetic.helper(body.names, "DETENT_CELL", target, emit.value(body, { tag = "procedure", proc = default }))
    or target
  return arithmetic.call(target.text, in_instance(body, ""), table.unpack(codes))
end

---A call of the user's C, with the type that its header gives it.
---@param body Body
---@param node Expr
---@return Code
function emit.call(body, node)
  local callee = node.callee
  local target = callee.is_hook and body.names.plan.uses.hook_table and EMIT.hook(body, node).text
    or body.names:callee(callee)
  return arithmetic.call(target, each(body, node.operands, { callee.is_hook and in_instance(body, "") or nil }))
end

function EMIT.call(body, node)
  -- A header may declare an extern with a type of its own, such as size_t.
  local may_differ = not node.callee.is_hook and types.is_number(node.type)
  return may_differ and arithmetic.prefix("(" .. body.names:type(node.type) .. ")", emit.call(body, node))
    or emit.call(body, node)
end

local TIME_HELPERS = { ["+"] = "detent_time_add", ["-"] = "detent_time_sub", min = "detent_time_min" }

function EMIT.saturating(body, node)
  return arithmetic.helper(body.names, TIME_HELPERS[node.op], each(body, node.operands, {}))
end

function EMIT.duration(body, node)
  local operand = node.operands[1]
  return arithmetic.helper(
    body.names,
    "detent_time_of_" .. (operand.type.signed and "i64" or "u64"),
    emit.value(body, operand)
  )
end

function EMIT.cast(body, node)
  return arithmetic.cast(body.names, node.operands[1].type, node.type, emit.value(body, node.operands[1]))
end

function EMIT.unary(body, node)
  local operand = node.operands[1]
  return operand.tag == "active" and EMIT.active(body, list.with(operand, { op = "!=" }))
    or arithmetic.unary(body.names, node, emit.value(body, operand))
end

---A small integer compares with a literal that fits it as it is, on every target.
---@param node Expr
---@return Expr[] operands
local function without_widening(node)
  local left, right = node.operands[1], node.operands[2]
  local inner = left.tag == "cast" and not left.explicit and left.operands[1] or left
  local is_small = inner.type.kind == "int" and inner.type.bits < 32 and left.type.kind == "int"
  local is_literal = right.tag == "const" and not (right.constant or right.symbol)
  if is_small and is_literal and value.fits(right.value, right.type, inner.type) then
    return { inner, expr.new.const(inner.type, right.value) }
  end
  return node.operands
end

function EMIT.binary(body, node)
  return arithmetic.binary(
    body.names,
    node,
    each(body, expr.COMPARISONS[node.op] and without_widening(node) or node.operands, {})
  )
end

---The field that an operand of `op` pins to a constant, as `x == 1` does beside "and".
---@param operand Expr
---@param op string
---@return any
local function pinned_by(operand, op)
  local wanted = op == "and" and "==" or "!="
  if operand.tag == "unary" then
    operand, wanted = operand.operands[1], wanted == "==" and "!=" or "=="
  end
  local is_test = operand.tag == "binary" and (operand.op == "==" or operand.op == "!=")
  local is_masked = is_test and operand.operands[1].op == "&"
  local read = (is_masked or is_test and operand.op == wanted)
    and expr.find(operand, function(inner)
      return inner.tag == "var" and inner.var.owner or inner.field and inner.field.index
    end)
  return operand.tag == "active" and wanted == "==" and operand.state.slot or read and (read.var or read.field)
end

function EMIT.logical(body, node)
  local op, code, is_pinned = node.op == "and" and "&&" or "||", nil, {}
  for _, operand in ipairs(node.operands) do
    local next_code, subject = emit.value(body, operand), pinned_by(operand, node.op)
    if subject then
      -- gcc warns, with no way to turn it off, if two such tests of one field contradict each other.
      next_code = is_pinned[subject] and arithmetic.helper(body.names, "detent_holds", next_code) or next_code
      is_pinned[subject] = true
    end
    code = code and arithmetic.infix(op, code, next_code) or next_code
  end
  return code --[[@as Code]]
end

function EMIT.choice(body, node)
  local condition, a, b = each(body, node.operands, {})
  local yes, no, operand = node.operands[2], node.operands[3], arithmetic.operand
  local code = { text = ("%s ? %s : %s"):format(operand(condition, "?"), operand(a, ":"), operand(b, ":")), op = "?" }
  -- Two literals may both be narrower than their type, unless one is UINT32_MAX.
  local is_wide = node.type == types.u32 and (expr.is(yes, types.u32.max) or expr.is(no, types.u32.max))
  local are_literals = yes.tag == "const" and no.tag == "const" and not is_wide
  local is_bare = node.type.kind == "int" and (are_literals or node.type.bits < 32)
  return (is_bare or node.type.kind == "enum") and arithmetic.prefix("(" .. body.names:type(node.type) .. ")", code)
    or code
end

return emit
