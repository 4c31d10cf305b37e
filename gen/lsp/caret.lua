-- The place that a request is about, and the symbols that the name there stands for.

local candidates = require("lsp.candidates")
local context = require("lsp.context")
local documents = require("lsp.documents")
local list = require("base.list")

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
