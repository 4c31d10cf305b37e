-- Splits code in the manner of C and ECMAScript into tokens, and answers what can be told from those alone.

local list = require("base.list")
local refuse = require("import.code.refusal").refuse

---@class CodeToken
---@field kind "number"|"string"|"template"|"sign"|"name"
---@field text string
---@field from integer
---@field to integer
---@field starts_line boolean

local MOST_TOKENS = 1000

local CHANGING = list.words("= ++ -- += -= *= /= %= &= |= ^= <<= >>=")
local LONG_SIGNS = list.fill(list.words("|| && == != === !== <= >= << >> >>>"), CHANGING)
local BEFORE_OPERAND = list.words("typeof void in instanceof")
local HARMLESS = list.words("In String Number Boolean parseInt parseFloat isNaN isFinite JSON.stringify Date.now")
local HARMLESS_METHODS = list.words("toString toFixed")
local BINDING = list.words("var let const function class for while do switch try return break continue goto")
local NESTING = { ["("] = 1, ["["] = 1, ["{"] = 1, [")"] = -1, ["]"] = -1, ["}"] = -1 }

local FORMS = {
  { "number", "^%.?%d[%d.]*[eE][-+]%d[%w_.]*" },
  { "number", "^%.?%d[%w_.]*" },
  { "name", "^[%a_$\128-\255][%w_$.\128-\255]*::[%a_][%w_:]*" },
  { "name", "^[%a_$\128-\255][%w_$.\128-\255]*" },
  { "template", "^`[^`]*`" },
}

local tokens = { CHANGING = CHANGING }

---@param code string
---@param position integer
---@return string kind
---@return string text
local function token_at(code, position)
  local member = code:match("^_event%.data%[['\"][%a_][%w_]*['\"]%]", position)
  if member then
    return "name", member
  end
  local quote = code:match("^['\"]", position)
  if quote then
    local stop = position - 1
    repeat
      stop = code:find("[\\" .. quote .. "]", stop + 2) or refuse("a string is not closed")
    until code:sub(stop, stop) == quote
    return "string", code:sub(position, stop)
  end
  for _, form in ipairs(FORMS) do
    local text = code:match(form[2], position)
    if text then
      return form[1], text
    end
  end
  for length = 3, 2, -1 do
    local text = code:sub(position, position + length - 1)
    if LONG_SIGNS[text] then
      return "sign", text
    end
  end
  return "sign", code:sub(position, position)
end

---@param code string
---@param from integer
---@param dialect Dialect
---@return integer? position of the next token, past spaces and comments
local function next_token(code, from, dialect)
  local position = code:find("%S", from)
  while position and (dialect.is_c or dialect.is_ecmascript) and code:find("^/[/*]", position) do
    local after = code:match("^//[^\r\n]*()", position) or code:match("^/%*.-%*/()", position)
    position = code:find("%S", after or refuse("a comment is not closed"))
  end
  return position
end

---@param code string
---@return string code with `_event.data.NAME` for `_event.data['NAME']`
function tokens.dotted(code)
  return (code:gsub("_event%.data%[(['\"])([%a_][%w_]*)%1%]", "_event.data.%2"))
end

---@param code string
---@param dialect Dialect
---@return CodeToken[]
function tokens.of(code, dialect)
  local found, after, position = {}, 1, next_token(code, 1, dialect)
  while position do
    local kind, text = token_at(code, position)
    if #found == MOST_TOKENS then
      refuse("it is too long")
    end
    local meant = dialect.words[text]
    found[#found + 1] = {
      kind = meant and meant:find("^%p") and "sign" or kind,
      text = meant or kind == "name" and tokens.dotted(text) or text,
      from = position,
      to = position + #text - 1,
      starts_line = code:sub(after, position):find("\n") ~= nil,
    }
    after = position + #text
    position = next_token(code, after, dialect)
  end
  return found
end

---The statements of a script that can be taken one by one. One that declares or jumps keeps them all together.
---@param code string
---@param dialect Dialect
---@return string[]
function tokens.statements(code, dialect)
  local all, pieces, depth, from = tokens.of(code, dialect), {}, 0, 1
  for index, token in ipairs(all) do
    local following = all[index + 1]
    local is_declared = following and token.kind == "name" and following.kind == "name" and not following.starts_line
    if BINDING[token.text] or is_declared and token.text ~= "else" or not (dialect.is_c or dialect.is_ecmascript) then
      return { code }
    end
    depth = depth + (NESTING[token.text] or 0)
    if not following or depth == 0 and token.text == ";" and following.text ~= "else" then
      pieces[#pieces + 1], from = code:sub(from, following and token.to or nil), token.to + 1
    end
  end
  return pieces
end

---@param token? CodeToken
---@return boolean
local function ends_operand(token)
  return token ~= nil and not BEFORE_OPERAND[token.text] and (token.kind ~= "sign" or token.text:find("[])}]") ~= nil)
end

---@param callee string
---@return boolean
local function is_harmless(callee)
  return HARMLESS[callee] or HARMLESS_METHODS[callee:match("%.(%w*)$") or callee] or callee:find("^Math%.%w+$") ~= nil
end

---Refuses an expression, translatable or not, unless it is sure to change nothing.
---@param code string
---@param dialect Dialect
function tokens.check_harmless(code, dialect)
  local all = tokens.of(code, dialect)
  for index, token in ipairs(all) do
    local previous = all[index - 1]
    local is_applied = ends_operand(previous) or previous and previous.text == "."
    if CHANGING[token.text] or token.text == "new" or token.text == "delete" then
      refuse("'%s' may change a value", token.text)
    elseif (token.text == "(" or token.kind == "template") and is_applied and not is_harmless(previous.text) then
      refuse("%s may change a value", previous.kind == "name" and previous.text .. "()" or "a call")
    elseif token.text == "/" and not ends_operand(previous) then
      refuse("regular expressions are not understood")
    elseif token.kind == "template" then
      if #token.text > MOST_TOKENS * 4 or token.text:gsub("%$%b{}", ""):find("${", 1, true) then
        refuse("this template is not understood")
      end
      for inner in token.text:gmatch("%$(%b{})") do
        tokens.check_harmless(inner, dialect)
      end
    end
  end
end

return tokens
