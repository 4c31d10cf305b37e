-- What may be written at a place. It goes by the tokens before it, since the item there seldom parses yet.

local built_ins = require("lsp.built_ins")
local list = require("base.list")
local path_before = require("lsp.parts")

---@class Context
---@field word Span the name being written, perhaps empty; after a dot, only the last part
---@field path? PartPath what stands before that dot
---@field wants? string a kind of name, or "type", "struct", "function", "statement", "binding" or "argument"
---@field keywords string separated by blanks
---@field owner? string the machine or the member of a binding, or the template or the struct of an argument
---@field argument? integer which one
---@field is_asked? boolean it is in `in(...)` or `blocked(...)`
---@field is_spawned? boolean the owner of the binding is a member
---@field has_index? boolean it is in the bindings of a member
---@field holders integer[] where the machine and the states around it start, innermost first
---@field locals Token[] the names that the blocks around it have declared so far, the innermost last
---@field item Token[] so far, of the row or declaration that it is part of

---A pair of braces, or the file.
---@class BraceLevel
---@field kind string a key of STARTS
---@field item Token[]
---@field opened integer[] the places in `item` of its open parentheses and brackets
---@field locals Token[]

local context = {}

local SHARED = "const enum struct hook extern condition function "
local KINDS = "resumable utilitarian random parallel "
local IN_STATE = KINDS
  .. "scoped state final history deep var initial utility rank invariant enter exit discard update exposes map defer "
  .. "reachable any on when always after every finish iteration "
local HOWS = "restart resume utilize randomize "
local VALUES = "true false null not in elapsed dt success failure running "
  .. table.concat(list.sorted_keys(built_ins), " ")
local A_VALUE = { wants = "value", keywords = VALUES }
local NODES = "sequence selector invert check wait"

---What an item starts with.
local STARTS = {
  file = { keywords = SHARED .. KINDS .. "import include machine state" },
  machine = { keywords = SHARED .. IN_STATE .. "event output member input authority status host clock limit action" },
  state = { keywords = IN_STATE },
  any = { keywords = "on when" },
  block = { wants = "statement", keywords = "if else for var return raise cancel request apply clear emit send spawn" },
  tree = { wants = "function", keywords = NODES },
  set = { wants = "value" },
  enum = {},
  struct = {},
}

---What follows a word or a sign. "HEAD WORD" holds only in an item that starts with HEAD.
local FOLLOWERS = {}
for words, follower in pairs({
  ["->"] = { wants = "state", keywords = HOWS .. "reenter push return" },
  ["history ->,initial,restart,resume,utilize,randomize"] = { wants = "state" },
  ["request,reenter,push"] = { wants = "state", keywords = HOWS },
  ["on on,raise,cancel cancel,defer,status blocks,map to,exposes as"] = { wants = "event" },
  ["apply,clear,event applies"] = { wants = "status" },
  ["emit emit"] = { wants = "output" },
  ["send send,spawn spawn"] = { wants = "member" },
  ["member :"] = { wants = "machine" },
  ["map map"] = { wants = "input" },
  ["var readable"] = { wants = "authority" },
  ["state ="] = { wants = "template" },
  ["update machine"] = { wants = "machine" },
  ["update once,update repeat"] = { wants = "function", keywords = "machine tree" },
  ["update tree,invert"] = STARTS.tree,
  ["cancel"] = { wants = "function" },
  ["var :,const :,hook :,extern :,function :"] = { wants = "type" },
  ["ptr"] = { wants = "struct" },
  ["extern extern"] = { keywords = "const struct" },
  ["if,when,after,every,utility,rank,invariant,status for,apply for,status while,check,wait,and,or,not,in"] = A_VALUE,
  ["return return,reachable reachable"] = A_VALUE,
  ["update update"] = { keywords = "once repeat" },
  ["update then"] = { keywords = "complete" },
  ["finish finish,iteration iteration"] = { keywords = "success failure if do continue" },
  ["exposes exposes"] = { keywords = "success failure" },
  ["clock clock"] = { keywords = "ms us" },
  ["limit limit"] = { keywords = "queue requests posts stack steps outputs messages" },
  ["host host"] = { keywords = "var status" },
  ["const const"] = { keywords = "hook" },
  ["scoped scoped"] = { keywords = KINDS .. "state" },
  ["deep deep"] = { keywords = "history" },
  ["resumable resumable,utilitarian utilitarian,random random,parallel parallel"] = { keywords = "state machine" },
  ["event event,hook hook,var var,status status,final final,history history,event ,input ,authority ,do"] = {},
  ["machine machine,state state,authority authority,output output,output ,member member,was"] = {},
  ["struct struct,enum enum,action action,function function,for for,extern const"] = {},
}) do
  for word in words:gmatch("[^,]+") do
    FOLLOWERS[word:gsub(" $", " ,")] = follower
  end
end

---The words with which an item may go on after a name or a value.
local CLAUSES = {
  on = "if do continue",
  when = "and or if do",
  always = "if do",
  after = "if do",
  every = "if do",
  finish = "if do continue",
  iteration = "if do",
  machine = "was",
  state = "was",
  authority = "was",
  event = "was applies",
  status = "was blocks for while",
  var = "was in readable",
  output = "was",
  member = "was spawned",
  final = "was success failure",
  history = "was do",
  initial = "do",
  update = "cancel then",
  exposes = "as",
  map = "to",
  raise = "after",
  apply = "for",
  clock = "carry",
  ["if"] = "and or else",
  ["for"] = "in",
}

local IN_LABELS = list.words("was , :")
local PREFIXES = list.words(KINDS .. "scoped host deep")
local OPERAND_ENDS = list.words("name string integer float duration ) ] }")
local BRACES = { machine = "machine", state = "state", final = "state", any = "any", enum = "enum", struct = "struct" }
local LISTS = list.words("enum struct")
local LAST_WORD_BRACES = { sequence = "tree", selector = "tree", ["in"] = "set" }
local SIGNATURES = list.words("hook extern event output condition state action function")

---@param item Token[]
---@return string? keyword that says what the item is
---@return integer place
function context.head(item)
  local place = 1
  while item[place + 1] and item[place].kind == "string" and IN_LABELS[item[place + 1].text] do
    place = place + 2
  end
  -- A state may be both scoped and of a kind.
  place = item[place + 2] and PREFIXES[item[place].text] and PREFIXES[item[place + 1].text] and place + 1 or place
  local second, third = item[place + 1], item[place + 2]
  local is_const_hook = second and item[place].text == "const" and second.text == "hook" and (third or {}).kind ~= ":"
  local is_extern_struct = second
    and item[place].text == "extern"
    and second.text == "struct"
    and (third or {}).kind ~= "("
  place = second and (PREFIXES[item[place].text] or is_const_hook or is_extern_struct) and place + 1 or place
  return item[place] and item[place].text, place
end

---@param item Token[]
---@param keyword "var"|"for"
---@return Token? name that it declares, if it is such a statement
local function declared_by(item, keyword)
  return item[2] and item[1].text == keyword and item[2].kind == "name" and item[2] or nil
end

---@param level BraceLevel
local function end_item(level)
  level.locals[#level.locals + 1] = level.kind == "block" and declared_by(level.item, "var") or nil
  level.item, level.opened = {}, {}
end

---A line goes on with an unfinished item only if it is indented deeper; else that item was left half written.
---@param level BraceLevel
---@param source Source
---@param offset integer of the first thing on a line
local function start_line(level, source, offset)
  local first, last = level.item[1], level.item[#level.item]
  local is_open = last and (level.opened[1] or not OPERAND_ENDS[last.kind])
  if not is_open or select(2, source:position(offset)) <= select(2, source:position(first.from)) then
    end_item(level)
  end
end

---@param tokens Token[]
---@param count integer how many of them to read
---@param source Source
---@return BraceLevel[] levels that are then open, outermost first
local function open_levels(tokens, count, source)
  local levels = { { kind = "file", item = {}, opened = {}, locals = {} } }
  for place = 1, count do
    local token, level = tokens[place], levels[#levels]
    if token.starts_line and token.kind ~= "{" and token.kind ~= "}" and token.kind ~= "]" then
      start_line(level, source, token.from)
    end
    if token.kind == "{" then
      local is_code, last = level.kind == "block" or level.kind == "tree", level.item[#level.item]
      local kind = not is_code and BRACES[context.head(level.item)] or last and LAST_WORD_BRACES[last.text]
      levels[#levels + 1] =
        { kind = kind or "block", item = {}, opened = {}, locals = { declared_by(level.item, "for") } }
    elseif token.kind == "}" and levels[2] then
      levels[#levels] = nil
      table.insert(levels[#levels].item, token)
    elseif token.kind == ";" or token.kind == "," and LISTS[level.kind] and not level.opened[1] then
      end_item(level)
    else
      table.insert(level.item, token)
      if token.kind == "(" or token.kind == "[" then
        table.insert(level.opened, #level.item)
      elseif token.kind == ")" or token.kind == "]" then
        table.remove(level.opened)
      end
    end
  end
  return levels
end

---@param item Token[]
---@param opening integer
---@return integer
local function argument_number(item, opening)
  local number, depth = 1, 0
  for place = opening + 1, #item do
    local kind = item[place].kind
    depth = depth + ((kind == "(" or kind == "[") and 1 or (kind == ")" or kind == "]") and -1 or 0)
    number = number + (kind == "," and depth == 0 and 1 or 0)
  end
  return number
end

---@param token Token
---@return string
local function kind_of(token)
  return token.kind
end

---@param level BraceLevel
---@return table
local function inside_parentheses(level)
  local item, opening = level.item, level.opened[#level.opened]
  local head, last = context.head(item), item[#item].kind
  local callee, before = (item[opening - 1] or {}).text, (item[opening - 2] or {}).text
  local is_defined = list.find(item, function(token)
    return token.kind == "="
  end)
  local starts_argument = last == "(" or last == ","
  local is_in_brackets = list.find(level.opened, function(place)
    return item[place].kind == "["
  end)
  if item[opening].kind == "[" or head == "for" and opening == 4 then
    return A_VALUE
  elseif callee == "in" or callee == "blocked" then
    return { wants = callee == "in" and "state" or "event", is_asked = true }
  elseif SIGNATURES[head] and not (is_defined or is_in_brackets) and level.kind ~= "block" and level.kind ~= "tree" then
    local is_range = last == ".." or item[#item].text == "in"
    return last == ":" and { wants = "type", keywords = head == "state" and "state event" or nil }
      or { wants = item[#item].text == "ptr" and "struct" or is_range and "value" or nil }
  elseif before == "machine" and starts_argument then
    return { wants = "binding", owner = callee }
  elseif (head == "member" or head == "spawn") and not level.opened[2] then
    local owner = item[math.min((list.index(list.map(item, kind_of), ":") or 1) + 1, opening)].text
    return starts_argument and { wants = "binding", owner = owner, is_spawned = head == "spawn" }
      or list.with(A_VALUE, { has_index = true })
  elseif head == "state" and before == "=" and starts_argument then
    return { wants = "argument", owner = callee, argument = argument_number(item, opening) }
  end
  return list.with(A_VALUE, { owner = starts_argument and callee or nil })
end

---In an enum or a struct, whose first word is a name however it is spelt.
---@param level BraceLevel
---@return { wants: string?, keywords: string? }
local function inside_a_type(level)
  local last = level.item[#level.item]
  if level.opened[1] or not OPERAND_ENDS[last.kind] then
    return last.kind == ":" and not level.opened[1] and { wants = "type" } or A_VALUE
  end
  return not level.item[2] and { keywords = "was" } or last.text == "ptr" and FOLLOWERS.ptr or {}
end

---@param token Token
---@return boolean
local function is_question(token)
  return token.kind == "?"
end

---@param level BraceLevel
---@return { wants: string?, keywords: string? }
local function expectation(level)
  local item, head = level.item, context.head(level.item)
  if not head then
    local is_row = item[1] and level.kind ~= "tree"
    return is_row and { keywords = "on when always after every finish iteration update" } or STARTS[level.kind]
  elseif LISTS[level.kind] then
    return inside_a_type(level)
  elseif level.opened[1] then
    return inside_parentheses(level)
  end
  local function follower_of(place)
    local is_member = place > 1 and item[place - 1].kind == "."
    return item[place] and not is_member and (FOLLOWERS[head .. " " .. item[place].text] or FOLLOWERS[item[place].text])
  end
  local place = #item
  if item[place].kind == "," and not follower_of(place) then
    while place > 2 and (item[place].kind == "," or item[place].kind == ".") do
      place = place - 2
    end
    return { wants = (follower_of(place) or STARTS.set).wants }
  elseif item[place].kind == ":" and list.find(item, is_question) then
    return A_VALUE
  end
  local is_local = head == "var" and level.kind == "block"
  return follower_of(place)
    or OPERAND_ENDS[item[place].kind] and { keywords = not is_local and CLAUSES[head] or nil }
    or A_VALUE
end

---@param index Index
---@param offset integer in its own file
---@return Context? context nil in a comment or a number
function context.at(index, offset)
  local source = index.file.source
  for _, comment in ipairs(index.file.comments) do
    if comment.from < offset and offset <= comment.to + (comment.text:find("^//") and 1 or 0) then
      return nil
    end
  end
  local tokens, count, word = index.file.tokens or {}, 0, source:span(offset, offset - 1)
  while tokens[count + 1] and tokens[count + 1].kind ~= "end" and tokens[count + 1].from <= offset do
    local token = tokens[count + 1]
    if (token.kind == "name" or token.kind == "string") and offset <= token.to + 1 then
      word = source:span(token.from, token.to)
      break
    elseif token.value and offset <= token.to + 1 then
      return nil
    elseif token.from == offset then
      break
    end
    count = count + 1
  end
  local path, start = nil, word.from
  if count > 1 and tokens[count].kind == "." then
    path = path_before(tokens, count - 1) or { steps = { "" }, is_dotted = false, first = count }
    start, count = tokens[path.first].from, path.first - 1
  end
  local levels = open_levels(tokens, count, source)
  if count > 0 and source.text:sub(tokens[count].to + 1, start - 1):find("\n") then
    start_line(levels[#levels], source, start)
  end
  local found = list.with({ word = word, keywords = "", holders = {} }, expectation(levels[#levels])) --[[@as Context]]
  found.path, found.locals = path, {}
  for depth, level in ipairs(levels) do
    list.extend(found.locals, level.locals)
    if level.kind == "machine" or level.kind == "state" then
      table.insert(found.holders, 1, levels[depth - 1].item[1].from)
    end
    found.item = (level.kind == "file" or BRACES[level.kind]) and level.item or found.item
  end
  return found
end

return context
