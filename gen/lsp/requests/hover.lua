-- `textDocument/hover`: a name's declaration, its constant value or its size, and the comment that goes with it.

local built_ins = require("lsp.built_ins")
local caret = require("lsp.caret")
local context = require("lsp.context")
local key_of = require("lsp.index").key
local list = require("base.list")
local symbols = require("lsp.symbols")
local text = require("syntax.text")
local types = require("base.types")
local value = require("base.value")

---@param comment Token
---@return string? words nothing for a directive
local function words_of(comment)
  local words = comment.text:match("^//+ ?(.*)")
    or comment.text:gsub("^/%*+", ""):gsub("%*+/$", ""):gsub("\n%s*%*? ?", "\n")
  return not words:find("^%s*detent:") and words:match("^%s*(.*%S)") or ""
end

---The comments on the lines just above a declaration, or else the one that ends its first line.
---@param symbol Symbol
---@return string
local function comment_of(symbol)
  local source, lines, beside = symbol.file.source, {}, nil
  local own_line = source:position(symbol.span.from)
  local shares_line = symbol.parent and source:position(symbol.parent.span.from) == own_line
  local top = own_line
  for _, comment in ipairs(shares_line and {} or list.reversed(symbol.file.comments)) do
    local line, last = source:position(comment.from), source:position(comment.to)
    local is_alone = not source.text:sub(source:lines()[line], comment.from - 1):find("%S")
    if line == own_line then
      beside = words_of(comment)
    elseif last == top - 1 and is_alone then
      table.insert(lines, 1, words_of(comment))
      top = line
    end
  end
  return table.concat(lines, "\n"):match("^%s*(.*%S)") or beside or ""
end

---@param symbol Symbol
---@param index Index
---@return string?
local function constant_value(symbol, index)
  for span, meaning in pairs(index.analysis.references.meanings) do
    local constant = meaning.kind == "constant" and key_of(span) == key_of(symbol.name.span) and meaning.subject
    if constant and constant.type ~= types.error and not constant.type.is_data then
      local shown = value.show(constant.value, constant.type)
      return shown ~= text.of(symbol.node.value) and shown or nil
    end
  end
  return nil
end

---The spec lists only some members of an extern struct, so only C knows its size.
---@param type Type
---@return boolean
local function has_known_size(type)
  local pending, seen = { type }, {}
  while pending[1] do
    local inner = types.innermost(table.remove(pending))
    if inner.c_type then
      return false
    end
    for _, field in ipairs(not seen[inner] and inner.fields or {}) do
      table.insert(pending, field.type)
    end
    seen[inner] = true
  end
  return true
end

---@param symbol Symbol
---@param index Index
---@return string? size of an enum, or of an array or a struct
local function size_of(symbol, index)
  local type = index.analysis.references.types[symbols.type_of(symbol) or symbol.node]
  if not (type and (type.is_data or symbol.kind == "enum") and has_known_size(type)) then
    return nil
  end
  local bytes = types.size(type)
  return bytes == 1 and "1 byte" or bytes .. " bytes"
end

---@param symbol Symbol
---@param index Index
---@return string?
local function remark(symbol, index)
  local parent, checked = symbol.parent, index.analysis.references.types
  if symbol.kind == "const" then
    return constant_value(symbol, index)
  elseif parent and symbol.kind == "member" then
    local enum = checked[parent.node]
    local place = enum and list.index(enum.members, symbol.name.text)
    return place and tostring(types.number_at(enum, place))
  elseif symbol.kind == "counter" then
    return checked[symbol.name] and checked[symbol.name].name
  elseif parent and symbol.kind == "parameter" then
    return ("parameter of %s %s"):format(parent.kind, text.name(parent.name.text))
  end
  return parent and parent.kind ~= "machine" and "in " .. text.name(parent.name.text) or nil
end

---@param at Caret
---@return { signature: string, meaning: string }? built_in that is called there
---@return Span? span of its name
local function built_in_at(at)
  local place = context.at(at.index, at.offset)
  local word = place and place.wants and not place.path and place.word
  if not word or not word.source.text:find("^%s*%(", word.to + 1) then
    return nil
  end
  return built_ins[word.source.text:sub(word.from, word.to)], word
end

---@param server Server
---@param params any
---@return table?
return function(server, params)
  local at = caret.mended(server.workspace, params)
  if not at then
    return nil
  end
  local found, span = at:symbols()
  local is_markdown = server.client.takes_markdown
  local function section(code, comment)
    return (is_markdown and "```detent\n" .. code .. "\n```" or code) .. (comment ~= "" and "\n\n" .. comment or "")
  end
  local sections = list.map(found, function(symbol)
    local notes = table.concat(list.join({ remark(symbol, at.index) }, { size_of(symbol, at.index) }), ", ")
    return section(symbols.signature(symbol) .. (notes ~= "" and " // " .. notes or ""), comment_of(symbol))
  end)
  local built_in, name = built_in_at(at)
  if built_in and not (found[1] and symbols.CALLABLE[found[1].kind]) then
    sections, span = { section(built_in.signature, built_in.meaning) }, name
  end
  local contents = { kind = is_markdown and "markdown" or "plaintext", value = table.concat(sections, "\n\n") }
  return sections[1] and span and { contents = contents, range = server.documents:range(span) }
end
