-- The parser's place in the tokens: looking ahead, expecting, and recovering from errors.
-- A syntax error abandons the current item only; the list that holds it goes on with the next.

local lexer = require("syntax.lexer")
local limits = require("base.limits")
local list = require("base.list")
local types = require("base.types")

---@class Cursor
---@field source Source
---@field report Report
---@field tokens Token[]
---@field comments Token[]
---@field position integer
---@field token Token the next one to read
---@field starts_line boolean a line break that counts precedes it
---@field parentheses integer how many are open; inside them, line breaks mean nothing
---@field nesting string[] the kinds of the levels that are open, the innermost last
---@field depths table<string, integer> how many of each
---@field gave_up boolean
local Cursor = {}
Cursor.__index = Cursor

local cursor = {}

cursor.RESERVED = list.words("and or not true false null in elapsed if else return")
for name in pairs(types.builtin) do
  cursor.RESERVED[name] = true
end

local ABANDON = {}

---@param source Source
---@param report Report
---@return Cursor
function cursor.new(source, report)
  local tokens, comments = lexer(source, report)
  local fields = { source = source, report = report, tokens = tokens, comments = comments, token = tokens[1] }
  fields.position, fields.starts_line, fields.parentheses, fields.nesting, fields.depths = 1, true, 0, {}, {}
  return setmetatable(fields, Cursor)
end

---@return Token
function Cursor:take()
  local token, position = self.token, self.position + 1
  local following = self.tokens[position]
  if following then
    self.position, self.token = position, following
  end
  self.starts_line = self.token.starts_line
  return token
end

---@param distance integer
---@return Token
function Cursor:peek(distance)
  return self.tokens[self.position + distance] or self.tokens[#self.tokens]
end

---@param first Token
---@return Span span from `first` to the last token read
function Cursor:span_from(first)
  local last = self.tokens[self.position - 1] or self.tokens[1]
  return last.to > first.to and self.source:span(first.from, last.to) or first
end

---@param tag string
---@param first Token
---@param fields table
---@return Ast
function Cursor:node(tag, first, fields)
  fields.tag, fields.span = tag, self:span_from(first)
  return fields
end

---Whether the next token belongs to the item being read.
---@return boolean
function Cursor:continues()
  return not self.starts_line or self.parentheses > 0
end

---Whether the item goes on with this word or operator.
---@param text string
---@return boolean
function Cursor:at(text)
  return self.token.text == text and self:continues()
end

---@param text string
---@return Token?
function Cursor:accept(text)
  return self:at(text) and self:take() or nil
end

---Takes the next word if it is one of `words`.
---@param words table<string, any>
---@return any word
function Cursor:accept_any(words)
  return words[self.token.text] and self:continues() and self:take().text or nil
end

---Takes a modifier such as `resume`, which is one only before a name.
---@param words table<string, any>
---@return any word
function Cursor:accept_modifier(words)
  return words[self.token.text] and self:name_follows() and self:take().text or nil
end

---@return boolean
function Cursor:name_follows()
  local after = self:peek(1)
  return not after.starts_line and (after.kind == "string" or after.kind == "name" and not cursor.RESERVED[after.text])
end

---@return boolean
function Cursor:at_item_end()
  local kind = self.token.kind
  return self.starts_line or kind == ";" or kind == "}" or kind == "end"
end

---Reports an error and abandons the current item.
---@param name string
---@param span Span
---@param message string
---@param fix? string
function Cursor:fail(name, span, message, fix)
  if not self.gave_up then
    self.report:add(name, span, "%s", message):help(fix)
  end
  error(ABANDON)
end

---@param wanted string
---@param fix? string
function Cursor:unexpected(wanted, fix)
  local token, previous = self.token, self.tokens[self.position - 1]
  local span, found = token, ("'%s'"):format(token.text:sub(1, 40)) ---@type Span, string
  if previous and (token.kind == "end" or not self:continues()) then
    span, found = self.source:span(previous.to + 1), "the end of the " .. (token.kind == "end" and "file" or "line")
  end
  self:fail("syntax", span, ("expected %s, found %s"):format(wanted, found), fix)
end

---@param text string
---@param fix? string
---@return Token
function Cursor:expect(text, fix)
  if not self:at(text) then
    self:unexpected(("'%s'"):format(text), fix)
  end
  return self:take()
end

---Lets the item go on on the next line, as it may after a comma, an operator or an arrow.
function Cursor:carry_on()
  self.starts_line = self.starts_line and self.token.kind == "}"
end

---@param p Cursor
---@param text string
---@param first Token
---@return string text
local function bounded(p, text, first)
  if #text > limits.name_bytes then
    p:fail("too-large", p:span_from(first), ("a name may be at most %d bytes long"):format(limits.name_bytes))
  end
  return text
end

---@param p Cursor
---@param what string
---@return string
local function word(p, what)
  if p.token.kind ~= "name" or not p:continues() then
    p:unexpected(what)
  end
  local token = p:take()
  if cursor.RESERVED[token.text] then
    p:fail("reserved-word", token, ("expected %s, but '%s' is reserved"):format(what, token.text))
  end
  return bounded(p, token.text, token)
end

---@param what string
---@return Name
function Cursor:name(what)
  local token = self.token
  return { text = word(self, what), span = token }
end

---The name of a struct's field, which may be any word, since C has other reserved ones.
---@param what string
---@return Name
function Cursor:field_name(what)
  if self.token.kind ~= "name" or not self:continues() then
    self:unexpected(what)
  end
  local token = self:take()
  return { text = bounded(self, token.text, token), span = token }
end

---The name of a state or an event, which may be quoted or have dots.
---@param what string
---@return Name
function Cursor:free_name(what)
  local first, parts = self.token, {}
  repeat
    local token = self.token
    local is_quoted = token.kind == "string" and self:continues()
    parts[#parts + 1] = is_quoted and self:take().value or word(self, what)
    if parts[#parts] == "" then
      self:fail("syntax", token, "a name cannot be empty")
    end
  until is_quoted or not self:accept(".")
  local text = parts[2] and table.concat(parts, ".") or parts[1]
  return { text = bounded(self, text, first), span = self:span_from(first) }
end

---@generic T
---@param read fun(self: Cursor, what: string): T
---@param what string
---@return T[]
function Cursor:commas(read, what)
  local items = { read(self, what) }
  while self:accept(",") do
    self:carry_on()
    items[#items + 1] = read(self, what)
  end
  return items
end

---Reads something between two signs, where line breaks mean nothing.
---@generic T
---@param opening string
---@param closing string
---@param read fun(self: Cursor): T
---@return T
function Cursor:between(opening, closing, read)
  self:expect(opening)
  self.parentheses = self.parentheses + 1
  local inside = read(self)
  self:expect(closing)
  self.parentheses = self.parentheses - 1
  return inside
end

---@generic T
---@param read fun(self: Cursor, what: string): T
---@param what string
---@return T[]
function Cursor:parenthesised(read, what)
  return self:between("(", ")", function()
    return self:at(")") and {} or self:commas(read, what)
  end)
end

---Ends the parse at a limit, since nothing after it makes sense.
---@param message string
function Cursor:give_up(message)
  self.report:add("too-large", self.token, "%s", message)
  self.gave_up, self.position, self.token = true, #self.tokens, self.tokens[#self.tokens]
  self:take()
  error(ABANDON)
end

---Counts one more level of some kind of nesting.
---@param what string
---@param most integer
function Cursor:descend(what, most)
  self.nesting[#self.nesting + 1], self.depths[what] = what, (self.depths[what] or 0) + 1
  if self.depths[what] > most then
    self:give_up(("%s may nest at most %d deep"):format(what, most))
  end
end

---Leaves the innermost level.
function Cursor:ascend()
  local what = self.nesting[#self.nesting]
  self.nesting[#self.nesting], self.depths[what] = nil, self.depths[what] - 1
end

---Passes over the rest of a broken item, with any blocks that it opens. If it ran on into a line that is indented
---no deeper, as after an unfinished `->`, that line is taken for the next item.
---@param start integer the item's first token
function Cursor:skip_item(start)
  local depth = 0
  local function count(token)
    depth = depth + (token.kind == "{" and 1 or token.kind == "}" and -1 or 0)
  end
  local function column(token)
    return (select(2, self.source:position(token.from)))
  end
  for index = start, self.position - 1 do
    local token = self.tokens[index]
    local may_start = index > start and depth == 0 and token.starts_line and token.kind == "name" and not self.gave_up
    if may_start and self.tokens[index + 1].kind == "name" and column(token) <= column(self.tokens[start]) then
      self.position = index
      break
    end
    count(token)
  end
  self.token = self.tokens[self.position]
  self.starts_line = self.token.starts_line
  while self.token.kind ~= "end" and (depth > 0 or self.position == start or not self:at_item_end()) do
    count(self:take())
  end
end

local CONTINUATIONS = list.words("-> do if and or && ||")

---Reads one item and its end; answers nil, having passed over it, if it is broken.
---@generic T
---@param read fun(self: Cursor): T
---@return T?
function Cursor:item(read)
  local start, levels = self.position, #self.nesting
  self:carry_on()
  local ok, item = pcall(read, self)
  if ok and not self:at_item_end() then
    pcall(self.unexpected, self, "the end of the line, ';' or '}'")
    self:skip_item(start)
  elseif not ok and item == ABANDON then
    self.parentheses = 0
    while #self.nesting > levels do
      self:ascend()
    end
    self:skip_item(start)
    return nil
  elseif not ok then
    error(item, 0)
  end
  return item
end

---Fails on a token that starts no item.
---@param wanted string
---@param fix? string
function Cursor:unknown_item(wanted, fix)
  if CONTINUATIONS[self.token.text] then
    fix = "a line goes on only after a comma, an operator or '->', or inside parentheses"
  end
  self:unexpected(wanted, fix)
end

---@return Token opening
function Cursor:open_brace()
  if self.token.kind ~= "{" then
    self:unexpected("'{'")
  end
  return self:take()
end

---Passes over separators, and answers whether an item follows. Takes the closing brace if none does.
---@param opening? Token the list's opening brace; a file has none
---@return boolean
function Cursor:has_item(opening)
  while self.token.kind == ";" do
    self:take()
  end
  if opening and self.token.kind == "}" then
    self:take()
    return false
  elseif self.token.kind ~= "end" and not self.report:is_full() then
    return true
  elseif opening and not self.gave_up and not self.report:is_full() then
    self.report:add("unterminated", opening, "this '{' is never closed")
    self.gave_up = true
  end
  return false
end

---@generic T
---@param read fun(self: Cursor): T
---@param opening? Token
---@return T[]
function Cursor:items(read, opening)
  local items = {}
  while self:has_item(opening) do
    items[#items + 1] = self:item(read)
  end
  return items
end

return cursor
