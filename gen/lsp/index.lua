-- What is known of one spec with its imports: its symbols, and every place that names one.
-- A symbol's key is the same in every index that holds its file.

local analyse = require("pipeline.analysis")
local list = require("base.list")
local notations = require("base.notations")
local symbols = require("lsp.symbols")

---A name as it is written once, or a part of a dotted one.
---@class Occurrence
---@field name Name the whole name
---@field first integer this part's first byte in `name.text`
---@field last integer
---@field span Span of this part
---@field keys string[] of the symbols that it stands for
---@field declares? string the key of the symbol that it declares

---@class Index
---@field path string
---@field analysis Analysis
---@field file AstFile the spec's own
---@field files table<string, AstFile> by path
---@field reads table<string, string|false> all that it depends on
---@field outline Symbol[]
---@field symbols table<string, Symbol> by key
---@field occurrences? Occurrence[] by file and place
local Index = {}
Index.__index = Index

local index = {}

---@param span Span of a declared name
---@return string
function index.key(span)
  return span.source.path .. ":" .. span.from
end

---@param path string
---@param reader Reader
---@return Index
function index.new(path, reader)
  local reads = {}
  local function read(wanted)
    if reads[wanted] == nil then
      reads[wanted] = reader.read(wanted) or false
    end
    return reads[wanted] or nil
  end
  local analysis = analyse(path, list.with(reader, { read = read }))
  local self = { path = path, analysis = analysis, reads = reads, files = {}, symbols = {} }
  for _, file in ipairs(analysis.files) do
    local outermost, all = symbols.of(file)
    self.files[file.source.path], self.file, self.outline = file, file, outermost
    for _, symbol in ipairs(all) do
      self.symbols[index.key(symbol.name.span)] = symbol
    end
  end
  -- No node declares an event that is only exposed, so the first place that exposes it does.
  for _, exposed in pairs(analysis.references.exposed) do
    for text, span in pairs(exposed) do
      local file, name = self.files[span.source.path], { text = text, span = span }
      local is_first = file and analysis.references.is_used[span]
      self.symbols[index.key(span)] = self.symbols[index.key(span)]
        or is_first and { kind = "event", name = name, span = span, file = file, children = {} }
        or nil
    end
  end
  return setmetatable(self, Index)
end

local ABOUT_IMPORTS = list.words("missing-import cycle")

---@return boolean
function Index:has_syntax_error()
  local found = list.find(self.analysis.parsed.report.items, function(item)
    return item.severity == "error" and item.span.source == self.file.source and not ABOUT_IMPORTS[item.name]
  end)
  -- A statechart has no lines that could be mended one by one.
  return found ~= nil and not notations.of(self.path)
end

---@param name Name
---@param first integer
---@param last integer
---@return Span
local function span_of_part(name, first, last)
  local span = name.span
  if first == 1 and last == #name.text then
    return span
  end
  local written, part = span.source.text:sub(span.from, span.to), name.text:sub(first, last)
  local at = written:find(part, first, true)
  return at and span.source:span(span.from + at - 1, span.from + at + #part - 2) or span
end

---@return Occurrence[]
function Index:all_occurrences()
  if self.occurrences then
    return self.occurrences
  end
  local all, known = {}, {}
  local function note(name, key, first, last)
    first, last = first or 1, last or #name.text
    local place = index.key(name.span) .. ":" .. first
    if not known[place] then
      known[place] = { name = name, first = first, last = last, span = span_of_part(name, first, last), keys = {} }
      all[#all + 1] = known[place]
    end
    if not list.index(known[place].keys, key) then
      table.insert(known[place].keys, key)
    end
    return known[place]
  end
  for key, symbol in pairs(self.symbols) do
    note(symbol.name, key).declares = key
  end
  for _, use in ipairs(self.analysis.references.uses) do
    local key = index.key(use.target)
    if self.symbols[key] and self.files[use.name.span.source.path] then
      note(use.name, key, use.first, use.last)
    end
  end
  table.sort(all, index.is_before)
  self.occurrences = all
  return all
end

---@param a Occurrence
---@param b Occurrence
---@return boolean
function index.is_before(a, b)
  local ours, theirs = a.name.span, b.name.span
  if ours.source.path ~= theirs.source.path then
    return ours.source.path < theirs.source.path
  end
  return ours.from < theirs.from or ours.from == theirs.from and a.first < b.first
end

---@param path string
---@param offset integer
---@return Occurrence? occurrence under the cursor, or else ending just before it
function Index:occurrence_at(path, offset)
  local found
  for _, occurrence in ipairs(self:all_occurrences()) do
    local span = occurrence.span
    if span.from <= offset and offset <= span.to + 1 and span.source.path == path then
      found = occurrence
    end
  end
  return found
end

return index
