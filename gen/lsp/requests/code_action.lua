-- `textDocument/codeAction`: a quick fix for each diagnostic whose help names the word that was meant.

local diagnostics = require("lsp.diagnostics")
local documents = require("lsp.documents")
local list = require("base.list")
local rpc = require("lsp.rpc")
local text = require("syntax.text")

---@param item Diagnostic
---@return string? replacement
local function meant(item)
  local fix = item.fix or ""
  local word = fix:match("^did you mean '(.*)'%?$") or fix:match("^write '([%w_>-]+)'$")
  local may_need_quotes = item.message:find("^unknown state ") or item.message:find("^unknown event ")
  return word and may_need_quotes and text.name(word) or word
end

---Two diagnostics are not at the wrong word itself: a misspelt statement's is after it, and a comment's around it.
---@param item Diagnostic
---@return Span
local function wrong_word(item)
  local span, source = item.span, item.span.source
  local keyword = item.name == "syntax" and item.message:match(" after '([%w_]+)'")
  local warning = item.name == "unknown-warning" and item.message:match("'(.*)'$")
  if keyword then
    local from = source.text:sub(1, span.from - 1):match(".*()" .. keyword)
    return source:span(from, from + #keyword - 1)
  elseif warning then
    local from = assert(source.text:find(warning, source.text:find("(", span.from, true), true))
    return source:span(from, from + #warning - 1)
  end
  return span
end

---@param server Server
---@param params any
---@return table[]
return function(server, params)
  local index, only = server.workspace:index(documents.path_in(params)), rpc.optional(params, "context", "only")
  local range = rpc.field(params, "range", "table")
  if not (index and server.client.takes_actions) or type(only) == "table" and not list.index(only, "quickfix") then
    return {}
  end
  local source = index.file.source
  local first = source:position(server.documents:offset(source, range.start))
  local last = source:position(server.documents:offset(source, range["end"]))
  return list.map(index.analysis:diagnostics(true), function(item)
    local replacement = item.span.source == source and meant(item)
    local line = replacement and source:position(item.span.from)
    if not line or line < first or line > last then
      return nil
    end
    local edit = { range = server.documents:range(wrong_word(item)), newText = replacement }
    return {
      title = ("Change to '%s'"):format(replacement),
      kind = "quickfix",
      isPreferred = server.client.takes_preferred or nil,
      diagnostics = { diagnostics.convert(server, index, item) },
      edit = { changes = { [params.textDocument.uri] = { edit } } },
    }
  end)
end
