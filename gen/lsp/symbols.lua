-- The declarations of one file, read off its syntax tree. Which of them a name means is for the checker to say.

local list = require("base.list")
local text = require("syntax.text")

---@class Symbol
---@field kind string a key of KINDS
---@field name Name
---@field span Span of the whole declaration
---@field node? Ast its own, or the one that lists it
---@field param? AstParam
---@field file AstFile
---@field parent? Symbol
---@field children Symbol[]

local symbols = {}

---For each kind, the protocol's SymbolKind and CompletionItemKind.
symbols.KINDS = {
  machine = { outline = 2, completion = 9 },
  template = { outline = 11, completion = 8 },
  state = { outline = 5, completion = 7 },
  final = { outline = 5, completion = 7 },
  history = { outline = 5, completion = 7 },
  event = { outline = 24, completion = 23 },
  output = { outline = 24, completion = 23 },
  owns = { outline = 19, completion = 9 }, -- a machine's member
  input = { outline = 20, completion = 23 },
  authority = { outline = 20, completion = 12 },
  status = { outline = 7, completion = 10 },
  var = { outline = 13, completion = 6 },
  const = { outline = 14, completion = 21 },
  condition = { outline = 17, completion = 3 },
  hook = { outline = 12, completion = 3 },
  extern = { outline = 12, completion = 3 },
  enum = { outline = 10, completion = 13 },
  member = { outline = 22, completion = 20 }, -- an enum's
  struct = { outline = 23, completion = 22 },
  field = { outline = 8, completion = 5 },
  action = { outline = 6, completion = 2 },
  ["function"] = { outline = 12, completion = 3 },
  parameter = { completion = 6 },
  ["local"] = { completion = 6 },
  counter = { completion = 6 }, -- a loop's variable
}

symbols.CALLABLE = list.words("hook extern action function condition enum struct template machine event output")

local HOLDERS = list.words("machine template state final")
local LONGEST_TABLE = 400 -- in bytes, that a signature shows
local LOCALS = { var = "local", ["for"] = "counter" }

---@param file AstFile
---@return Symbol[] outermost
---@return Symbol[] all
function symbols.of(file)
  local outermost, all = {}, {}
  local function add(kind, name, span, node, parent)
    local symbol = { kind = kind, name = name, span = span, node = node, file = file, parent = parent, children = {} }
    table.insert(parent and parent.children or outermost, symbol)
    all[#all + 1] = symbol
    return symbol
  end
  local function visit_blocks(node, parent)
    for _, inner in ipairs(list.join(node.body, node.branches, node.otherwise)) do
      if LOCALS[inner.tag] then
        add(LOCALS[inner.tag], inner.name, inner.span, inner, parent)
      end
      visit_blocks(inner, parent)
    end
  end
  local function visit(node, parent)
    if node.tag == "input" or node.tag == "authority" then
      for _, name in ipairs(node.names) do
        add(node.tag, name, name.span, node, parent)
      end
    elseif symbols.KINDS[node.tag] then
      parent = add(node.tag, node.name, node.span, node, parent)
      for _, param in ipairs(node.params or {}) do
        add(node.tag == "struct" and "field" or "parameter", param.name, param.name.span, nil, parent).param = param
      end
      for _, name in ipairs(node.tag == "enum" and node.names or {}) do
        add("member", name, name.span, nil, parent)
      end
    end
    visit_blocks(node, parent)
    for _, item in ipairs(node.items or {}) do
      visit(item, parent)
    end
  end
  for _, node in ipairs(file.items) do
    visit(node)
  end
  return outermost, all
end

---@param symbol Symbol
---@return TypeName? type of its value, or of its answer
function symbols.type_of(symbol)
  return (symbol.param or symbol.node or {}).type
end

---@param symbol Symbol
---@return boolean is_named_by_c it is an extern constant, or a field of an extern struct
function symbols.is_named_by_c(symbol)
  return symbol.kind == "const" and symbol.node.is_extern or symbol.kind == "field" and symbol.parent.node.text ~= nil
end

---@param symbol Symbol
---@param name string its own, or a new one
---@return string name as a spec writes it; a field's may be any word, and is never quoted
function symbols.spelling(symbol, name)
  return symbol.kind == "field" and name or text.name(name)
end

---@param symbol Symbol
---@return string declaration without a body
function symbols.signature(symbol)
  local kind, node, span = symbol.kind, symbol.node, symbol.span
  local written = span.source.text:sub(span.from, span.to)
  if symbol.param then
    return ("%s: %s%s"):format(written, text.type(symbol.param.type), text.range(symbol.param.range))
  elseif kind == "member" then
    return symbol.parent.name.text .. "." .. written
  elseif kind == "event" or kind == "output" or kind == "input" or kind == "authority" then
    return kind .. " " .. written
  elseif node and (HOLDERS[kind] or node.body and kind ~= "history") then
    local brace = written:find("{", (node.use or node.right or node.name).span.to - span.from + 2, true)
    return (written:sub(1, (brace or 0) - 1):gsub("%s+$", ""))
  elseif node and node.value and node.value.tag == "array" and #written > LONGEST_TABLE then
    return written:sub(1, node.value.span.from - span.from) .. "[...]"
  end
  return written
end

return symbols
