-- The place that a request is about, and the symbols that the name there stands for.

local candidates = require("lsp.candidates")
local context = require("lsp.context")
local documents = require("lsp.documents")
local list = require("base.list")
local positions = require("lsp.positions")

---@class Caret
---@field workspace Workspace
---@field index Index
---@field offset integer
local Caret = {}
Caret.__index = Caret

local caret = {}

---@param workspace Workspace
---@param params any with a document and a position
---@return Caret? caret nil if there is no such file
function caret.of(workspace, params)
  local index = workspace:index(documents.path_in(params))
  if not index then
    return nil
  end
  local offset = workspace.documents:offset(index.file.source, params.position)
  return setmetatable({ workspace = workspace, index = index, offset = offset }, Caret)
end

---As `of`, but other lines with a syntax error are taken as they were when they last parsed.
---@param workspace Workspace
---@param params any
---@return Caret?
function caret.typing(workspace, params)
  local path, line = documents.path_in(params), positions.read(params.position)
  return caret.of(workspace:mended(path, line + 1), params)
end

---As `typing`, and its own line is taken back too if that is unchanged up to the end of the name.
---@param workspace Workspace
---@param params any
---@return Caret?
function caret.mended(workspace, params)
  local now, earlier = caret.of(workspace, params), caret.of(workspace:mended(), params)
  if not (now and earlier) or earlier.workspace == workspace then
    return now
  end
  return now:line_so_far() == earlier:line_so_far() and earlier or caret.typing(workspace, params)
end

---@return string text from the start of the line to the end of the word at the caret
function Caret:line_so_far()
  local source = self.index.file.source
  local start = source:lines()[source:position(self.offset)]
  return source.text:sub(start, self.offset - 1) .. source.text:match("^[%w_]*", self.offset)
end

---A template or a condition outside a machine may name what only the file's importers declare.
---@return Index[]
function Caret:indexes()
  local is_in_machine = list.find(self.index.outline, function(symbol)
    return symbol.kind == "machine" and symbol.span.from <= self.offset and self.offset <= symbol.span.to + 1
  end)
  return is_in_machine and { self.index } or self.workspace:indexes_with(self.index.path)
end

---@return Symbol[] symbols
---@return Occurrence? occurrence
function Caret:resolve()
  local found, seen, first = {}, {}, nil
  for _, index in ipairs(self:indexes()) do
    local occurrence = index:occurrence_at(self.index.path, self.offset)
    first = first or occurrence
    for _, key in ipairs(occurrence and occurrence.keys or {}) do
      found[#found + 1], seen[key] = not seen[key] and index.symbols[key] or nil, true
    end
  end
  return found, first
end

---As `resolve`, but in an item that the checker never saw, it takes the name that completion would offer.
---@return Symbol[] symbols
---@return Span? span of the name
function Caret:symbols()
  local found, occurrence = self:resolve()
  if occurrence then
    return found, occurrence.span
  end
  local place = context.at(self.index, self.offset)
  local word = place and place.word.source.text:sub(place.word.from, place.word.to)
  local symbol = place and word and candidates(self:indexes(), place)[word:match('^"(.*)"$') or word]
  return { symbol or nil }, place and place.word
end

return caret
