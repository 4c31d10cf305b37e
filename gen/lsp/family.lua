-- Every place in the workspace that names a symbol, or one that must keep the same name: a parameter that a row's
-- events share, an event of a host and its guest, or whatever one name in a template means at its several uses.

local index = require("lsp.index")
local list = require("base.list")

---@class Family
---@field occurrences Occurrence[] by file and place, each once
---@field indexes Index[] all that hold a file with one of them

---@param occurrence Occurrence
---@return string
local function place_of(occurrence)
  return index.key(occurrence.name.span) .. ":" .. occurrence.first
end

---@param workspace Workspace
---@param symbols Symbol[]
---@return Family
return function(workspace, symbols)
  workspace.listings = {}
  local keys, places, searched, indexes, occurrences, size = {}, {}, {}, {}, {}, 0
  local function search(path)
    for _, found in ipairs(searched[path] and {} or workspace:indexes_with(path)) do
      indexes[#indexes + 1] = not list.index(indexes, found) and found or nil
    end
    searched[path] = true
  end
  local function is_member(key)
    return keys[key]
  end
  local function admit(group)
    for _, key in ipairs(group) do
      size, keys[key] = size + (keys[key] and 0 or 1), true
    end
  end
  for _, symbol in ipairs(symbols) do
    admit({ index.key(symbol.name.span) })
    search(symbol.file.source.path)
  end
  repeat
    local before = size + #occurrences
    for _, subject in ipairs(indexes) do
      for _, tie in ipairs(subject.analysis.references.ties) do
        local group = list.map(tie, index.key)
        admit(list.find(group, is_member) and group or {})
      end
      for _, occurrence in ipairs(subject:all_occurrences()) do
        local place = place_of(occurrence)
        if places[place] or list.find(occurrence.keys, is_member) then
          admit(occurrence.keys)
          occurrences[#occurrences + 1], places[place] = not places[place] and occurrence or nil, true
          search(occurrence.span.source.path)
        end
      end
    end
  until size + #occurrences == before
  table.sort(occurrences, index.is_before)
  return { occurrences = occurrences, indexes = indexes }
end
