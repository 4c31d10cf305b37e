-- The names in a machine's snapshots, their keys, and the old names that lead to them.
-- A key is the hash of a name that depends neither on the order of the spec nor on the options of the build.

local hash = require("base.hash")
local list = require("base.list")

---@class Keyed
---@field name string
---@field span? Span
---@field was? Name[]
---@field label? Name of a leaf

---@class Entry
---@field item any
---@field name string
---@field span? Span
---@field key? integer
---@field is_inner? boolean a member of an enum or a field of a struct
---@field stated? Name[] old names that the spec gives
---@field implied? string[] names that it would have had before a harmless edit
---@field legacy? string[] its names in version 1, where those differ

---@alias Rename { from: integer, to: integer, scope: integer, name: string, is_stated: boolean? }

---@class Catalogue
---@field report Report
---@field span Span of the machine
---@field keys table<any, integer>
---@field entries table<any, Entry>
---@field named Entry[] in the order added
---@field by_key table<integer, table<integer, Entry>> for each scope
---@field by_old_key table<integer, table<integer, Rename|false>> likewise; false where several things might be meant
local Catalogue = {}
Catalogue.__index = Catalogue

-- The scopes of detent_snapshot.h.
local catalogue = { RECORDS = 0, STATES = 2, EVENTS = 4, MACHINES = 6, FIRST_ENUM = 8 }

local RESERVED_KEYS = 255

---@param report Report
---@param span Span
---@return Catalogue
function catalogue.new(report, span)
  local self = { report = report, span = span, keys = {}, entries = {}, named = {}, by_key = {}, by_old_key = {} }
  return setmetatable(self, Catalogue)
end

---If hashes meet, none of those things keeps that key, so that an older snapshot cannot give one the other's value.
---@param self Catalogue
---@param entries Entry[]
local function assign_keys(self, entries)
  local holders, clashing = {}, {}
  for _, entry in ipairs(entries) do
    local key = hash(entry.name)
    local rival = holders[key]
    entry.key, holders[key] = key, rival or entry
    clashing[entry] = (rival or key <= RESERVED_KEYS) and true or nil
    if rival then
      clashing[rival] = true
      self.report
        :add("snapshot-clash", entry.span or self.span, "'%s' and '%s' have the same hash", rival.name, entry.name)
        :help("rename one, or snapshots saved before both existed will lose the older of them")
    end
  end
  local moved = list.filter(entries, function(entry)
    return clashing[entry]
  end)
  table.sort(moved, function(a, b)
    return a.name < b.name
  end)
  for _, entry in ipairs(moved) do
    local name = entry.name
    while holders[hash(name)] or hash(name) <= RESERVED_KEYS do
      name = name .. "'"
    end
    entry.key, holders[hash(name)] = hash(name), entry
  end
end

---Takes an old name for a key. What the spec states outranks what is implied.
---@param scope integer
---@param name string
---@param to integer
---@param is_stated? boolean
function Catalogue:lead(scope, name, to, is_stated)
  local from, olds = hash(name), self.by_old_key[scope] or {}
  local earlier = olds[from]
  self.by_old_key[scope] = olds
  if earlier == nil or is_stated and not (earlier and earlier.is_stated) then
    olds[from] = { from = from, to = to, scope = scope, name = name, is_stated = is_stated }
  elseif earlier and earlier.to ~= to and earlier.is_stated == is_stated then
    olds[from] = false
  end
end

---Gives keys to things that are looked up among each other.
---@param scope integer
---@param entries Entry[]
function Catalogue:add(scope, entries)
  local present = {}
  assign_keys(self, entries)
  for _, entry in ipairs(entries) do
    self.keys[entry.item], self.entries[entry.item], present[entry.key] = entry.key, entry, entry
  end
  self.by_key[scope] = present
  list.extend(self.named, entries)
  for _, entry in ipairs(entries) do
    for _, old in ipairs(entry.stated or {}) do
      local rival = present[hash(old.text)]
      if not rival then
        self:lead(scope, old.text, entry.key, true)
      elseif rival ~= entry then
        self.report
          :add("duplicate", old.span, "a snapshot could not tell this old name from '%s'", rival.name)
          :note(rival.span, "it is here")
      end
    end
    for _, name in ipairs(entry.implied or {}) do
      if not present[hash(name)] then
        self:lead(scope, name, entry.key)
      end
    end
    for _, name in ipairs(entry.legacy or {}) do
      self:lead(scope + 1, name, entry.key)
    end
  end
end

---What `load` takes a key of the present version for.
---@param scope integer
---@param key integer
---@return any? item
function Catalogue:find(scope, key)
  local rename = (self.by_old_key[scope] or {})[key]
  local entry = (self.by_key[scope] or {})[rename and rename.to or key]
  return entry and entry.item
end

---@return Rename[] renames as the runtime searches them
function Catalogue:renames()
  local all = {}
  for scope, olds in pairs(self.by_old_key) do
    local general = scope % 2 == 1 and self.by_old_key[scope - 1] or {}
    for from, rename in pairs(olds) do
      local usual = general[from] or { to = from }
      all[#all + 1] = rename and rename.to ~= usual.to and not usual.is_stated and rename or nil
    end
  end
  table.sort(all, function(a, b)
    return a.from < b.from or a.from == b.from and a.scope > b.scope
  end)
  return all
end

return catalogue
