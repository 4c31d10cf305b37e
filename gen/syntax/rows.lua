-- Parses transition rows.

local expressions = require("syntax.expressions")
local list = require("base.list")
local statements = require("syntax.statements")

local rows = {}

rows.RESULTS = list.words("success failure")
rows.TRIGGERS = list.words("on when always after every finish iteration")

local MODES = list.words("reenter push")
local CLAUSES = list.words("do continue")

---@param p Cursor
---@return AstTarget
local function target(p)
  p:carry_on()
  local first = p.token
  if p:accept("return") then
    return { mode = "return", names = {}, span = p:span_from(first) }
  end
  local mode = p:accept_modifier(MODES)
  local how = p:accept_modifier(statements.HOWS)
  local names = p:commas(p.free_name, "a state")
  return { mode = mode, how = how, names = names, span = p:span_from(first) }
end

---@param p Cursor
---@param keyword Token
---@return Ast
local function when_condition(p, keyword)
  local function refuse_filter()
    local fix = "a result is filtered by a 'finish' or 'iteration' row"
    p:fail("bad-when", p.token, "a 'when' row cannot have a result filter", fix)
  end
  if p:at_item_end() or p:at("->") or p:at("if") or p:at("do") and p:peek(1).kind == "{" then
    p:fail("bad-when", keyword, "a 'when' row needs a condition", "a row without one is written 'always'")
  elseif rows.RESULTS[p.token.text] and p:name_follows() and not CLAUSES[p:peek(1).text] then
    refuse_filter()
  end
  local condition = expressions.expression(p)
  if rows.RESULTS[p.token.text] and p:continues() then
    refuse_filter()
  end
  return condition
end

---Refuses `on seats[0].hungry`, which is otherwise taken for a condition in UML's brackets.
---@param p Cursor
---@param name Name
local function refuse_instance(p, name)
  local bracket = p.token
  local index = p:at("[") and p:peek(2).kind == "]" and p:peek(3).kind == "." and p:peek(1)
  if index then
    local fix = ("write 'on %s.%s if index == %s'"):format(name.text, p:peek(4).text or "OUTPUT", index.text)
    p:fail("other-notation", bracket, "a row takes an output from every instance", fix)
  end
end

---@param p Cursor
---@param first Token
---@param label? Name
---@return Ast
function rows.row(p, first, label)
  if not rows.TRIGGERS[p.token.text] then
    p:unknown_item("a row")
  end
  local keyword = p:take()
  local row = { tag = "row", trigger = keyword.text, label = label and label.text, label_name = label }
  if row.trigger == "on" then
    row.names = not p:accept("*") and p:commas(p.free_name, "an event") or nil
    if p:at("(") then
      p:unexpected("'if', 'do' or '->'", "a row sees its event's parameters by their declared names; drop the list")
    elseif row.names then
      refuse_instance(p, row.names[#row.names])
    end
  elseif row.trigger == "when" then
    row.value = when_condition(p, keyword)
  elseif row.trigger == "after" or row.trigger == "every" then
    row.value = expressions.expression(p)
  elseif row.trigger ~= "always" then
    row.result = p:accept_any(rows.RESULTS)
  end
  if p:at("[") then
    p:fail(
      "other-notation",
      p.token,
      "square brackets hold no condition here",
      "a row's condition is written 'if CONDITION'"
    )
  end
  row.guard = p:accept("if") and expressions.expression(p)
  if p:at("{") or p:at("/") then
    p:unexpected("'do' or '->'", "a row's action is written 'do { ... }'")
  end
  row.body = p:accept("do") and statements.block(p)
  local word = p:accept("continue")
  row.target = p:accept("->") and target(p)
  word = word or p:accept("continue")
  row.continues = word and true
  if word and row.target then
    local fix = "a move ends the scan; drop 'continue', or write 'request STATE' in the action"
    p:fail("bad-continue", word, "a row with a target cannot continue", fix)
  elseif word and row.trigger == "always" then
    local fix = "'always' rows are tried again until none fires; drop 'continue'"
    p:fail("bad-continue", word, "an 'always' row cannot continue", fix)
  elseif (row.target or word) and (p:at("if") or p:at("do")) then
    p:unexpected("the end of the row", ("the order is: trigger, 'if', 'do', '%s'"):format(word and "continue" or "->"))
  end
  row.span = p:span_from(first)
  return row
end

return rows
