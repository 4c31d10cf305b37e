-- `textDocument/hover`: a name's declaration, its value if it is constant, and the comment that goes with it.

local caret = require("lsp.caret")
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
    if constant and constant.type ~= types.error then
      local shown = value.show(constant.value, constant.type)
      return shown ~= text.of(symbol.node.value) and shown or nil
    end
  end
  return nil
end

---@param symbol Symbol
---@param index Index
---@return string?
local function remark(symbol, index)
  local parent = symbol.parent
  if symbol.kind == "const" then
    return constant_value(symbol, index)
  elseif parent and symbol.kind == "member" then
    return tostring(list.index(parent.children, symbol) - 1)
  elseif parent and symbol.kind == "parameter" then
    return ("parameter of %s %s"):format(parent.kind, text.name(parent.name.text))
  end
  return parent and parent.kind ~= "machine" and "in " .. text.name(parent.name.text) or nil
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
  local sections = list.map(found, function(symbol)
    local note, comment = remark(symbol, at.index), comment_of(symbol)
    local code = symbols.signature(symbol) .. (note and " // " .. note or "")
    return (is_markdown and "```detent\n" .. code .. "\n```" or code) .. (comment ~= "" and "\n\n" .. comment or "")
  end)
  local contents = { kind = is_markdown and "markdown" or "plaintext", value = table.concat(sections, "\n\n") }
  return found[1] and span and { contents = contents, range = server.documents:range(span) }
end
