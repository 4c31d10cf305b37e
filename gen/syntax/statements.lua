-- Parses blocks of statements. A statement's keyword is one only before a name.

local expressions = require("syntax.expressions")
local limits = require("base.limits")
local list = require("base.list")
local members = require("syntax.members")
local suggest = require("base.suggest")
local text = require("syntax.text")

local statements = {}

statements.HOWS = list.words("restart resume utilize randomize")

local ASSIGNMENTS = list.words("= += -= *= /= %= |= &= ^= <<= >>=")

---@type table<string, fun(p: Cursor): table>
local KEYWORDS = {
  raise = function(p)
    local name = p:free_name("an event")
    local args = p:at("(") and expressions.arguments(p) or nil
    return { name = name, args = args, delay = p:accept("after") and expressions.expression(p) }
  end,
  cancel = function(p)
    return { name = p:free_name("an event") }
  end,
  request = function(p)
    local how = p:accept_modifier(statements.HOWS)
    return { how = how, name = p:free_name("a state") }
  end,
  apply = function(p)
    return { name = p:name("a status"), duration = p:accept("for") and expressions.expression(p) }
  end,
  clear = function(p)
    return { name = p:name("a status") }
  end,
  var = function(p)
    local name = p:name("a name for the variable")
    p:expect(":", "a variable is declared with 'name: type = value'")
    return { name = name, type = expressions.type(p), value = p:at("=") and expressions.definition(p) or nil }
  end,
  ["for"] = function(p)
    local name, fix = p:name("a name for the loop's variable"), "a loop is written 'for i in 0..7 { ... }'"
    p:expect("in", fix)
    local ends = expressions.interval(p)
    if not ends.high then
      p:unexpected("'..'", fix)
    end
    return { name = name, left = ends.low, right = ends.high, body = statements.block(p) }
  end,
}

list.fill(KEYWORDS, members.STATEMENTS)

---@param p Cursor
---@return Ast
local function branch(p)
  local first, branches, otherwise = p.token, {}, nil
  repeat
    if #branches == limits.branches then
      p:give_up(("an 'if' may have at most %d branches"):format(limits.branches))
    end
    p:take()
    local condition = expressions.expression(p)
    branches[#branches + 1] = { condition = condition, body = statements.block(p) }
    local has_else = p.token.text == "else" and p:take()
    if has_else and p.token.text ~= "if" then
      otherwise = statements.block(p)
    end
  until otherwise or not has_else
  return p:node("branch", first, { branches = branches, otherwise = otherwise })
end

local ONLY_LOOP = "the only loop is 'for i in 0..7 { ... }'"
local ALL_TURNS = "a loop runs all its turns: use an 'if', or put it in an action or a function and 'return'"
local FROM_C = { ["while"] = ONLY_LOOP, ["break"] = ALL_TURNS, continue = ALL_TURNS }

---@param p Cursor after a place that nothing assigns
---@param place Ast
---@return string? fix
local function meant_by(p, place)
  local sign, written = p.token.kind, text.of(place)
  if (sign == "+" or sign == "-") and p:peek(1).kind == sign then
    return ("write '%s %s= 1'"):format(written, sign)
  elseif place.tag == "member" and sign == "(" then
    return ("a member is given an event with 'send %s(...)'"):format(written)
  end
  return place.name and (FROM_C[written] or suggest(written, KEYWORDS))
end

---@param p Cursor
---@return Ast
local function statement(p)
  local first, after = p.token, p:peek(1)
  if first.text == "if" then
    return branch(p)
  elseif first.text == "return" then
    p:take()
    return p:node("return", first, { value = not p:at_item_end() and expressions.expression(p) or nil })
  elseif first.text == "for" and after.kind == "(" and (p:peek(3).kind == "=" or p:peek(4).kind == "=") then
    repeat
    until p:take().kind == ")" or p.starts_line or p.token.kind == "end"
    p:fail("other-notation", first, "this is C's loop", "write 'for i in 0..7 { ... }'")
  elseif KEYWORDS[first.text] and p:name_follows() then
    p:take()
    return p:node(first.text, first, KEYWORDS[first.text](p))
  elseif first.kind ~= "name" then
    p:unknown_item("a statement", first.kind == "->" and "only a row has a target; here, write 'request STATE'" or nil)
  elseif after.kind == "(" then
    return expressions.call(p)
  end
  local name = p:name("a statement")
  local place = expressions.parts(p, first, { tag = "name", span = name.span, name = name })
  local op = p:accept_any(ASSIGNMENTS)
  if not op then
    p:unexpected(
      (place.name and "'=' or '(' after '%s'" or "'=' after '%s'"):format(text.of(place)),
      meant_by(p, place)
    )
  end
  p:carry_on()
  local value = expressions.expression(p)
  return { tag = "assign", span = p:span_from(first), place = place, op = op, value = value }
end

---@param p Cursor
---@return Ast[]
function statements.block(p)
  p:descend("blocks", limits.block_depth)
  local body = p:items(statement, p:open_brace())
  p:ascend()
  return body
end

return statements
