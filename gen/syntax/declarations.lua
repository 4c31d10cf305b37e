-- Parses the items that declare a typed name: variables, constants, types, events and all that can be called.

local expressions = require("syntax.expressions")
local list = require("base.list")
local renames = require("syntax.renames")
local statements = require("syntax.statements")

local BEFORE_A_NAME = list.words("hook extern var event state function action struct enum condition status")
local CONST_HOOK = "a hook that only reads the instance is written 'const hook name(...)'"

---@param p Cursor
---@return AstRange?
local function range(p)
  return p:accept("in") and expressions.range(p) or nil
end

---Reads and reports a range where none belongs.
---@param p Cursor
---@param fix? string
local function no_range(p, fix)
  local found = range(p)
  if found then
    p.report
      :add("bad-range", found.span, "a range means nothing here: it says what the host may give the machine")
      :help(
        fix or "it belongs on a 'host var', a 'param', a parameter of an event, or the answer of a hook or an extern"
      )
  end
end

---@param p Cursor
---@return AstParam
local function parameter(p)
  local name = renames.declared(p, p.name, "a parameter")
  p:expect(":", "a parameter is written 'name: type'")
  return { name = name, type = expressions.type(p) }
end

---@param p Cursor
---@return AstParam
local function plain_parameter(p)
  local param = parameter(p)
  renames.refuse(p, param.name, "a parameter that is not an event's")
  no_range(p)
  return param
end

---@param p Cursor
---@return AstParam
local function event_parameter(p)
  local param = parameter(p)
  param.range = range(p)
  return param
end

---@param p Cursor
---@param read? fun(p: Cursor): AstParam
---@return AstParam[]?
local function parameters(p, read)
  return p:at("(") and p:parenthesised(read or plain_parameter, "a parameter") or nil
end

---@param p Cursor
---@return Ast
local function event(p)
  local first = p.token
  local fields = { name = renames.declared(p, p.free_name, "an event", true), applies = {} }
  fields.params = parameters(p, event_parameter)
  while p:accept("applies") do
    fields.applies[#fields.applies + 1] = p:name("a status")
  end
  return p:node("event", first, fields)
end

---@param p Cursor
---@return table
local function signature(p)
  local name = p:name("a function name")
  if name.text == "const" and p.token.kind == "name" and p:continues() then
    p:fail("syntax", name.span, "'const' is out of place", CONST_HOOK)
  end
  local params = p:parenthesised(plain_parameter, "a parameter")
  if p:at("->") then
    p:unexpected("':'", "the type that a function answers follows a colon")
  end
  local type = p:accept(":") and expressions.type(p)
  if not type then
    no_range(p, "give the function a type to answer, as in ': u8 in 0..3'")
  end
  local fields = { name = name, params = params, type = type, range = range(p) }
  if p:at("const") then
    p:fail("syntax", p.token, "'const' is out of place", CONST_HOOK)
  end
  return fields
end

---@param p Cursor
---@param what string
---@return table
local function typed_name(p, what)
  local name = renames.declared(p, p.name, "a name for the " .. what)
  local form = p:at("[") and "an array is declared with 'name: u8[16]'"
  p:expect(":", form or ("a %s is declared with 'name: type = value'"):format(what))
  return { name = name, type = expressions.type(p) }
end

---Each reads what follows its keyword: see the parser.
---@type table<string, fun(p: Cursor, is_host?: boolean): table, string?>
local ITEMS = { hook = signature }

local NOT_CONST = {
  extern = "an extern is not given the instance, so remove 'const'; or write 'const hook'",
  var = "a constant is declared with 'const name: type = value'",
}

function ITEMS.const(p)
  -- A constant may be called `hook`, or like any other item.
  local is_modifier = BEFORE_A_NAME[p.token.text]
    and p:continues()
    and p:peek(1).kind == "name"
    and not p:peek(1).starts_line
  if is_modifier and p:accept("hook") then
    return list.with(signature(p), { is_const = true }), "hook"
  elseif is_modifier then
    p:fail("syntax", p.token, "only a hook can be 'const'", NOT_CONST[p.token.text] or "remove 'const'")
  end
  if p.token.kind == "name" and p:continues() and p:peek(1).kind == "(" then
    p:take()
    p:unexpected("':'", CONST_HOOK)
  end
  local fields = typed_name(p, "constant")
  renames.refuse(p, fields.name, "a constant")
  no_range(p)
  fields.value = expressions.definition(p)
  return fields
end

function ITEMS.param(p)
  local fields = typed_name(p, "param")
  renames.refuse(p, fields.name, "a param")
  fields.range = range(p)
  fields.value = expressions.definition(p)
  if p:at("in") then
    p:unexpected("the end of the param", "the range comes first: 'param name: type in 0..10 = value'")
  end
  return fields, "tunable"
end

function ITEMS.var(p, is_host)
  local fields = typed_name(p, "variable")
  if not is_host then
    no_range(p, "write 'host var' if the host sets it; to claim that it stays in bounds, write an 'invariant'")
  end
  fields.range = range(p)
  fields.value = p:at("=") and expressions.definition(p) or nil
  fields.readable = p:accept("readable") and p:commas(p.name, "an authority")
  return fields
end

---Reads a list in braces, whose items end with a comma or with their line.
---@generic T
---@param p Cursor
---@param read fun(p: Cursor): T
---@return T[]
local function in_braces(p, read)
  local found = {}
  p:open_brace()
  repeat
    p:carry_on()
    found[#found + 1] = read(p)
  until not (p:accept(",") or p.starts_line) or p.token.kind == "}"
  if p.token.kind ~= "}" then
    p:unexpected("',' or '}'")
  end
  p:take()
  return found
end

---@param p Cursor
---@return Name
local function member(p)
  local name = renames.declared(p, p.name, "a member", true)
  name.value = p:at("=") and expressions.definition(p) or nil
  return name
end

function ITEMS.enum(p)
  local name = renames.declared(p, p.name, "a name for the enum")
  renames.refuse(p, name, "an enum, only its members")
  return { name = name, names = in_braces(p, member) }
end

---@param p Cursor
---@return AstParam
local function field(p)
  local name = renames.declared(p, p.field_name, "a field")
  p:expect(":", "a field is written 'name: type'")
  local type = expressions.type(p)
  if p:at("=") then
    p:unexpected("',' or '}'", "a field starts at zero; give the variable a value, as in '= vec(x = 1.0)'")
  end
  no_range(p)
  return { name = name, type = type }
end

---@param p Cursor
---@param is_extern? boolean
---@return table
local function struct(p, is_extern)
  local name = renames.declared(p, p.name, "a name for the struct")
  renames.refuse(p, name, "a struct, only its fields")
  if is_extern and (p.token.kind ~= "string" or not p:continues()) then
    p:unexpected(
      "its C type in quotes",
      ('write it as in extern struct %s "struct %s" { ... }'):format(name.text, name.text)
    )
  end
  return { name = name, text = is_extern and p:take().value or nil, params = in_braces(p, field) }
end

function ITEMS.struct(p)
  return struct(p)
end

function ITEMS.extern(p)
  if p:at("struct") and p:name_follows() then
    p:take()
    return struct(p, true), "struct"
  elseif p:at("const") and p:name_follows() and p:peek(2).kind ~= "(" then
    p:take()
    local fields = typed_name(p, "constant")
    renames.refuse(p, fields.name, "a constant")
    if not p:at("=") then
      p:unexpected("'='", "give the value that C gives it: scripts need it, and the C compiler checks it")
    end
    return list.with(fields, { value = expressions.definition(p), is_extern = true }), "const"
  end
  return signature(p)
end

function ITEMS.action(p)
  local name = p:name("a name for the action")
  local params = parameters(p) or p:unexpected("'('", ("write 'action %s() { ... }'"):format(name.text))
  if p:at(":") then
    p:unexpected("'{'", "an action answers nothing; a 'function' does")
  end
  return { name = name, params = params, body = statements.block(p) }
end

ITEMS["function"] = function(p)
  local name = p:name("a name for the function")
  local params = p:parenthesised(plain_parameter, "a parameter")
  p:expect(
    ":",
    p:at("->") and "the type that a function answers follows a colon" or "what answers nothing is an 'action'"
  )
  local type = expressions.type(p)
  if p.token.kind ~= "{" then
    p:unexpected("'{'", "a function that is written in C is declared with 'extern'")
  end
  return { name = name, params = params, type = type, body = statements.block(p) }
end

function ITEMS.condition(p)
  local fields = { name = p:name("a name for the condition") }
  fields.params = parameters(p)
  fields.value = expressions.definition(p)
  return fields
end

function ITEMS.event(p)
  return { items = p:commas(event, "an event") }, "events"
end

---@param p Cursor
---@return Ast
local function output(p)
  local first, name = p.token, renames.declared(p, p.free_name, "an output", true)
  local function read()
    local param = parameter(p)
    no_range(p)
    return param
  end
  return p:node("output", first, { name = name, params = parameters(p, read) })
end

function ITEMS.output(p)
  return { items = p:commas(output, "an output") }, "outputs"
end

return { ITEMS = ITEMS, parameters = parameters }
