-- The documents that the editor has open, whose text hides that of their files; and places in any file, as the
-- protocol writes them.

local positions = require("lsp.positions")
local rpc = require("lsp.rpc")
local uri = require("lsp.uri")

---@class Document
---@field uri string as the editor spells it
---@field path string
---@field text string
---@field version? integer
---@field is_edited? boolean since it was opened or saved
---@field good_text? string when it last had no syntax error
---@field index? Index its latest, which this keeps in memory
---@field published? Index the one whose diagnostics the editor has

---@class Documents
---@field open table<string, Document> by path
---@field encoding Encoding
local Documents = {}
Documents.__index = Documents

local documents = {}

local BOM = "\239\187\191"

---@param encoding Encoding
---@return Documents
function documents.new(encoding)
  return setmetatable({ open = {}, encoding = encoding }, Documents)
end

---@param params any
---@return string path
function documents.path_in(params)
  return uri.to_path(rpc.field(rpc.field(params, "textDocument", "table"), "uri", "string"))
end

---@param params any of `didOpen`
function Documents:add(params)
  local path, given = documents.path_in(params), params.textDocument
  self.open[path] = { uri = given.uri, path = path, text = rpc.field(given, "text", "string"), version = given.version }
end

---@param params any of `didChange`
function Documents:change(params)
  local document = self.open[documents.path_in(params)]
  if not document then
    rpc.fail("invalid_params", "'%s' is not open", params.textDocument.uri)
  end
  local text = document.text
  for _, change in ipairs(rpc.field(params, "contentChanges", "table")) do
    local inserted, from, after = rpc.field(change, "text", "string"), 1, #text + 1
    if change.range then
      from = positions.in_text(text, rpc.field(change.range, "start", "table"), self.encoding)
      after = positions.in_text(text, change.range["end"], self.encoding)
    end
    text = text:sub(1, math.min(from, after) - 1) .. inserted .. text:sub(math.max(from, after))
  end
  document.text, document.version = text, params.textDocument.version
  document.is_edited, document.published = true, nil
end

---@param path string
---@return string
function Documents:uri(path)
  return self.open[path] and self.open[path].uri or uri.of_path(path)
end

---A source has no byte order mark. Nor has a file that an editor loads, but one that it sends takes up room.
---@param source Source
---@param line integer from 1
---@return integer columns before the source's own
function Documents:margin(source, line)
  local document = line == 1 and self.open[source.path]
  return document and document.text:sub(1, #BOM) == BOM and positions.width(BOM, self.encoding) or 0
end

---@param source Source
---@param position any
---@return integer offset
function Documents:offset(source, position)
  local line, column = positions.read(position)
  if line >= #source:lines() then
    return #source.text + 1
  end
  local text, start = source:line(line + 1)
  return start + positions.bytes_before(text, column - self:margin(source, line + 1), self.encoding)
end

---@param source Source
---@param offset integer
---@return Position
function Documents:position(source, offset)
  local line = source:position(offset)
  local before = source.text:sub(source:lines()[line], offset - 1)
  return { line = line - 1, character = self:margin(source, line) + positions.width(before, self.encoding) }
end

---An editor may load a file that is not UTF-8 as Latin-1, or replace its stray bytes, one by one or in runs.
---@param span Span
---@return boolean is_certain whether the span starts in the same column either way
function Documents:is_certain(span)
  local source = span.source
  local before = source.text:sub(source:lines()[source:position(span.from)], span.from - 1)
  local doubtful = self.encoding == "utf-8" and "[\128-\255]" or "[\194-\244][\128-\191]"
  return not before:find(doubtful) or self.open[source.path] ~= nil or utf8.len(source.text) ~= nil
end

---@param span Span
---@return Range
function Documents:range(span)
  return { start = self:position(span.source, span.from), ["end"] = self:position(span.source, span.to + 1) }
end

---@param span Span
---@return { uri: string, range: Range }
function Documents:location(span)
  return { uri = self:uri(span.source.path), range = self:range(span) }
end

return documents
