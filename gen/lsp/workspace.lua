-- The specs that the server can see, open or on disk. An index is kept until something that it read has changed.

local index = require("lsp.index")
local list = require("base.list")
local mending = require("lsp.mending")
local normalise = require("base.path").normalise

---How the server reaches the world.
---@class Surroundings
---@field read fun(path: string): string? a file's bytes
---@field list fun(folder: string, is_deep: boolean): string[] the paths of the specs in a folder
---@field search string[] absolute folders in which imports are looked for
---@field need? fun(module: string, package_name: string): any
---@field has_input? fun(): boolean whether another message is waiting

---@class Workspace
---@field documents Documents
---@field surroundings Surroundings
---@field folders table<string, boolean>
---@field indexes table<string, Index> by path; weak, so only those of open documents stay for long
---@field listings table<string, string[]> by folder
---@field mends? table<string, Rows> only in a mended view: what stands in for the text of open documents
---@field view? Workspace the latest of those
---@field signature? string of its mends
local Workspace = {}
Workspace.__index = Workspace

local workspace = {}

---@param documents Documents
---@param surroundings Surroundings
---@return Workspace
function workspace.new(documents, surroundings)
  local fields = { documents = documents, surroundings = surroundings, folders = {}, listings = {} }
  fields.indexes = setmetatable({}, { __mode = "v" })
  return setmetatable(fields, Workspace)
end

---@param path string
---@return string?
function Workspace:read(path)
  local document = self.documents.open[path] or self.documents.open[normalise(path)]
  local rows = document and self.mends and self.mends[document.path]
  return rows and table.concat(rows, "\n")
    or document and document.text
    or path:find("^/") and self.surroundings.read(path)
    or nil
end

---@param path string must be readable
---@param replaced? table<string, string> other contents for some paths
---@return Index
function Workspace:new_index(path, replaced)
  local function read(wanted)
    return replaced and (replaced[wanted] or replaced[normalise(wanted)]) or self:read(wanted)
  end
  local made = index.new(path, { read = read, search = self.surroundings.search, need = self.surroundings.need })
  for mended, rows in pairs(self.mends or {}) do
    if made.files[mended] then
      made.files[mended].source.line_starts = mending.line_starts(rows)
    end
  end
  return made
end

---@param path string
---@return Index? index nil if there is no such file
function Workspace:index(path)
  local known = self.indexes[path] ---@type Index?
  for read_path, bytes in pairs(known and known.reads or {}) do
    known = (self:read(read_path) or false) == bytes and known or nil
  end
  known = known or self:read(path) and self:new_index(path) or nil
  self.indexes[path] = known
  local document = not self.mends and self.documents.open[path]
  if document and known then
    document.index = known
    if not known:has_syntax_error() then
      document.good_text = document.text
    end
  end
  return known
end

---A view of the workspace in which the broken lines of open documents are as they were when they last parsed.
---@param path? string
---@param line? integer of that document, which stays as it is
---@return Workspace
function Workspace:mended(path, line)
  local mends, parts = {}, {}
  for _, open in ipairs(list.sorted_keys(self.documents.open)) do
    local document = self:index(open) and self.documents.open[open]
    if document and document.good_text and document.good_text ~= document.text then
      local rows, lines = mending.rows(document.good_text, document.text)
      if open == path and line and lines[line] then
        rows[line] = lines[line] .. (rows[line]:match("\n.*") or "")
      end
      mends[open], parts[#parts + 1] = rows, open .. "\0" .. table.concat(rows, "\0")
    end
  end
  local signature = table.concat(parts, "\n")
  if signature ~= self.signature then
    local fields = { mends = mends, indexes = {} }
    self.signature, self.view = signature, parts[1] and setmetatable(fields, { __index = self }) or nil
  end
  return self.view or self
end

---The open documents, the specs in the workspace's folders, and those beside `path`.
---@param path string
---@return string[]
function Workspace:specs_around(path)
  local found, folders = list.with(self.documents.open), list.with(self.folders) ---@type table, table
  local own = path:match("^(/.*)/")
  if own then
    folders[own] = folders[own] or false
  end
  for folder, is_deep in pairs(folders) do
    self.listings[folder] = self.listings[folder] or self.surroundings.list(folder, is_deep)
    for _, listed in ipairs(self.listings[folder]) do
      found[normalise(listed)] = true
    end
  end
  return list.sorted_keys(found)
end

---@param path string
---@return Index[] indexes its own, then those of the specs that import it, directly or not
function Workspace:indexes_with(path)
  local found, importers = { (self:index(path)) }, {}
  for _, other in ipairs(self:specs_around(path)) do
    local text = other ~= path and self:read(other)
    importers[#importers + 1] = text and text:find("import", 1, true) and { path = other, text = text } or nil
  end
  for _, imported in ipairs(found) do
    -- Only a spec that spells out the file's name is worth analysing.
    local stem = imported.path:match("[^/]*$"):gsub("%.[Hh][Ss][Mm]$", "")
    importers = list.filter(importers, function(importer)
      local candidate = importer.text:find(stem, 1, true) and self:index(importer.path)
      found[#found + 1] = candidate and candidate.files[path] and candidate or nil
      return not candidate
    end)
  end
  return found
end

return workspace
