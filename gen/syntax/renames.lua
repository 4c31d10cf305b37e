-- Parses `was`, which gives the names that something had in older snapshots, and labels, which may have one.

local list = require("base.list")

local renames = {}

---Reads a name that is being declared, with its old names.
---@param p Cursor
---@param read fun(p: Cursor, what: string): Name
---@param what string
---@param is_listed? boolean a comma starts the next declaration, so each old name has a `was` of its own
---@return Name
function renames.declared(p, read, what, is_listed)
  local name = read(p, what)
  while p:accept("was") do
    name.was = list.extend(name.was or {}, is_listed and { read(p, "an old name") } or p:commas(read, "an old name"))
  end
  return name
end

---@param p Cursor
---@param name? Name
---@param what string
function renames.refuse(p, name, what)
  if name and name.was then
    p.report:add("misplaced", name.was[1].span, "'was' means nothing here: snapshots do not name %s", what)
  end
end

---@param p Cursor
---@param what string
---@return Name
local function quoted(p, what)
  if p.token.kind ~= "string" or not p:continues() then
    p:unexpected(what .. " in quotes")
  end
  local token = p:take()
  return { text = token.value, span = token }
end

---@param p Cursor
---@return Name? label
function renames.label(p)
  if p.token.kind ~= "string" then
    return nil
  end
  local label = renames.declared(p, quoted, "a label")
  p:expect(":", 'a label is written "text": before a row, an update or a leaf of a tree')
  p:carry_on()
  return label
end

return renames
