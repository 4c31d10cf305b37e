-- Parses a spec into a syntax tree. It always answers a tree: broken items are reported and left out.
-- Any item parses anywhere; `PLACES` then says whether it belongs there.

local cursor = require("syntax.cursor")
local declarations = require("syntax.declarations")
local expressions = require("syntax.expressions")
local limits = require("base.limits")
local list = require("base.list")
local members = require("syntax.members")
local renames = require("syntax.renames")
local rows = require("syntax.rows")
local statements = require("syntax.statements")
local suggest = require("base.suggest")
local work = require("syntax.work")

local expression, block = expressions.expression, statements.block

local KINDS = list.words("resumable utilitarian random parallel")
local WORK_MODES = list.words("once repeat")
local HOST_ITEMS = list.words("var status")

---@param p Cursor
---@return table
local function path(p)
  if p.token.kind ~= "string" or not p:continues() then
    p:unexpected("a file name in quotes", p:at("<") and 'a system header is written "<name.h>"' or nil)
  end
  return { text = p:take().value }
end

---@param p Cursor
---@return table
local function with_value(p)
  return { value = expression(p) }
end

---@param p Cursor
---@return table
local function with_body(p)
  return { body = block(p) }
end

---Each reads what follows its keyword, and answers the node's fields and, if it is not the keyword, its tag.
---@type table<string, fun(p: Cursor, is_host?: boolean): table, string?>
local ITEMS = {
  import = path,
  include = path,
  utility = with_value,
  rank = with_value,
  invariant = with_value,
  reachable = with_value,
  member = members.declaration,
  enter = with_body,
  exit = with_body,
  discard = with_body,
}
list.fill(ITEMS, declarations.ITEMS)

function ITEMS.machine(p)
  return { name = renames.declared(p, p.name, "a name for the machine"), items = {} }
end

function ITEMS.state(p)
  local fields = { name = renames.declared(p, p.free_name, "a name for the state"), items = {} }
  fields.params = declarations.parameters(p)
  if fields.params then
    renames.refuse(p, fields.name, "a template")
    return fields, "template"
  elseif p:accept("=") then
    p:carry_on()
    fields.use = expressions.call(p)
  end
  return fields
end

function ITEMS.final(p)
  local name = renames.declared(p, p.free_name, "a name for the state")
  return { name = name, result = p:accept_any(rows.RESULTS), items = {} }
end

function ITEMS.history(p)
  local fields = { name = renames.declared(p, p.free_name, "a name for the history") }
  fields.body = p:accept("do") and block(p)
  if p:accept("->") then
    p:carry_on()
    fields.names = p:commas(p.free_name, "a state")
  end
  return fields
end

function ITEMS.deep(p)
  p:expect("history")
  return list.with(ITEMS.history(p), { deep = true }), "history"
end

function ITEMS.input(p)
  return { names = p:commas(p.name, "an input") }
end

function ITEMS.authority(p)
  local function authority(_, what)
    return renames.declared(p, p.name, what, true)
  end
  return { names = p:commas(authority, "an authority") }
end

function ITEMS.status(p)
  local fields = { name = renames.declared(p, p.name, "a name for the status") }
  fields.blocks = p:accept("blocks") and p:commas(p.free_name, "an event") or {}
  fields.duration = p:accept("for") and expression(p)
  fields.condition = p:accept("while") and expression(p)
  return fields
end

function ITEMS.clock(p)
  return { name = p:name("'ms' or 'us'"), carries = p:accept("carry") and true }
end

function ITEMS.limit(p)
  local name = p:name("'queue', 'requests', 'posts', 'stack', 'steps', 'outputs' or 'messages'")
  if p.token.kind ~= "integer" or not p:continues() then
    p:unexpected("a whole number")
  end
  return { name = name, value = expression(p) }
end

function ITEMS.initial(p)
  local names = p:commas(p.free_name, "a state")
  return { names = names, body = p:accept("do") and block(p) }
end

function ITEMS.update(p)
  local mode = p:accept_any(WORK_MODES)
  if not mode and p.token.kind ~= "{" then
    p:unexpected("'{', 'once' or 'repeat'")
  elseif not mode then
    return with_body(p)
  end
  local fields = { mode = mode, work = work(p) }
  fields.completes = p:accept("then") and p:expect("complete") and true
  return fields, "work"
end

function ITEMS.exposes(p)
  local result = p:accept_any(rows.RESULTS) or p:unexpected("'success' or 'failure'")
  p:expect("as")
  return { result = result, name = p:free_name("a name for the event") }
end

function ITEMS.map(p)
  local names = p:commas(p.name, "an input")
  p:expect("to")
  return { names = names, name = p:free_name("an event") }
end

function ITEMS.defer(p)
  return { names = p:commas(p.free_name, "an event") }
end

function ITEMS.any(p)
  return {
    items = p:items(function()
      local first = p.token
      return rows.row(p, first, renames.label(p))
    end, p:open_brace()),
  }
end

local OTHER_WORDS = { entry = "enter", on_enter = "enter", on_entry = "enter", on_exit = "exit", events = "event" }

---Reads an item up to its list of inner items, if it has one.
---@param p Cursor
---@return Ast
local function item(p)
  local first = p.token
  local label = renames.label(p)
  if rows.TRIGGERS[p.token.text] or label and p.token.text ~= "update" then
    return rows.row(p, first, label)
  end
  local scoped, kind = p:accept("scoped"), p:accept_any(KINDS)
  scoped = scoped or kind and p:accept("scoped")
  if scoped and not p:at("state") then
    p:unexpected("'state' after 'scoped'")
  end
  local is_host = not kind and p:accept("host") and true or nil
  local word = p.token.text
  if is_host and not (HOST_ITEMS[word] and p:continues()) then
    p:unexpected("'var' or 'status' after 'host'")
  elseif kind and not (p:at("state") or p:at("machine")) then
    p:unexpected(("'state' or 'machine' after '%s'"):format(kind))
  elseif not ITEMS[word] then
    local fix = OTHER_WORDS[word] and ("write '%s'"):format(OTHER_WORDS[word])
    p:unknown_item(
      "a declaration, a state or a row",
      fix or suggest(word, ITEMS, rows.TRIGGERS, KINDS, { scoped = true })
    )
  end
  p:take()
  local fields, tag = ITEMS[word](p, is_host)
  renames.refuse(p, label, "an update")
  fields.kind, fields.label, fields.host = kind, label and label.text, is_host
  if scoped and tag == "template" then
    p.report:add("misplaced", scoped, "a template is always scoped"):help("remove 'scoped'")
  elseif scoped then
    fields.is_scoped = true
  end
  local node = p:node(tag or word, first, fields)
  if (node.tag == "machine" or node.tag == "template") and p.token.kind ~= "{" then
    p:unexpected("'{'")
  end
  return node
end

local SHARED = " const tunable enum struct hook extern condition function "
local IN_STATE = [[state final history var initial utility rank invariant enter exit discard update work exposes map
  defer any row reachable]]
local PLACES = {
  file = list.words("import include machine template" .. SHARED),
  machine = list.words("action events outputs owns input authority status clock limit" .. SHARED .. IN_STATE),
  state = list.words(IN_STATE),
}
local HOLDERS = { machine = "machine", template = "state", state = "state", final = "state" }

---@param p Cursor
---@param node Ast
---@param place string
---@return boolean
local function belongs(p, node, place)
  if PLACES[place][node.tag] and (place == "machine" or not node.host) then
    return true
  end
  local home = place == "file" and "inside a machine"
    or PLACES.machine[node.tag] and "directly inside the machine"
    or "at the top of the file, outside any machine"
  local modifier = node.host and "host "
    or node.is_const and "const "
    or (node.is_extern or node.tag == "struct" and node.text) and "extern "
    or ""
  local what = ({ events = "event", outputs = "output", owns = "member", tunable = "param", work = "update" })[node.tag]
    or modifier .. node.tag
  p.report:add("misplaced", node.span, "this %s belongs %s", what, home)
  return false
end

---Gives each hook the `// >` comments that stand just before it.
---@param p Cursor
---@return fun(node: Ast, after: integer) quote to be called in the order of the file, with the end of the last token
local function quoter(p)
  local index = 1
  return function(node, after)
    while p.comments[index] and p.comments[index].from < node.span.from do
      local comment = p.comments[index]
      local line = comment.from > after and comment.text:match("^// > ?(.*)")
      node.quote = line and list.extend(node.quote or {}, { line:match("^.*%S") or "" }) or node.quote
      index = index + 1
    end
  end
end

---@class OpenList
---@field items Ast[]
---@field place string
---@field opening? Token
---@field holder? Ast

---States nest through a stack of open lists, since Lua allows few nested protected calls.
---@param source Source
---@param report Report
---@return AstFile
return function(source, report)
  local p = cursor.new(source, report)
  local file = { source = source, items = {}, comments = p.comments, tokens = p.tokens }
  local open = { { items = file.items, place = "file" } } ---@type OpenList[]
  local quote = quoter(p)
  local function read_item()
    local before = p.position - 1
    local node, outer = item(p), open[#open]
    if node.tag == "hook" then
      while before > 0 and p.tokens[before].kind == ";" do
        before = before - 1
      end
      quote(node, before > 0 and p.tokens[before].to or 0)
    end
    if belongs(p, node, outer.place) then
      table.insert(outer.items, node)
    end
    if HOLDERS[node.tag] and p.token.kind == "{" then
      if #open - 1 > limits.state_depth then
        p:give_up(("states may nest at most %d deep"):format(limits.state_depth))
      end
      open[#open + 1] = { items = node.items, place = HOLDERS[node.tag], opening = p:take(), holder = node }
      p.starts_line = true
    end
  end
  while #open > 0 do
    local innermost = open[#open]
    if p:has_item(innermost.opening) then
      p:item(read_item)
    else
      open[#open] = nil
      if innermost.holder then
        innermost.holder.span.to = p:peek(-1).to
      end
    end
  end
  return file
end
