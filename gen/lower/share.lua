-- Shares equal procedures. A shared one is named after what it does, not after its first user,
-- so that adding a user anywhere in the spec renames nothing.

local hash = require("base.hash")
local list = require("base.list")
local stmt = require("base.stmt")

---@class Pool
---@field by_body table<string, Procedure>
---@field procs Procedure[]
---@field comments table<Procedure, table<string, boolean>>
local Pool = {}
Pool.__index = Pool

local share = {}

---@return Pool
function share.pool()
  return setmetatable({ by_body = {}, procs = {}, comments = {} }, Pool)
end

---@param proc Procedure
---@param purpose string a name that suits every procedure with this body
---@return Procedure shared
function Pool:add(proc, purpose)
  local body = stmt.show(proc.body)
  local key = ("%s %s %s"):format(proc.type.name or proc.type, proc.takes_time, body)
  local shared = self.by_body[key]
  if not shared then
    shared, self.by_body[key], self.comments[proc] = proc, proc, {}
    table.insert(self.procs, proc)
  elseif not shared.is_shared then
    local is_plain_move = #proc.body == 2 and proc.body[1].tag == "place"
    shared.name = is_plain_move and purpose or ("%s_%04x"):format(purpose, hash(body) & 0xFFFF)
    shared.is_shared = true
  end
  for _, comment in ipairs(proc.comments) do
    self.comments[shared][comment] = true
  end
  return shared
end

---@return Procedure[] procs by name, so that their order does not depend on who used them first
function Pool:finish()
  local order = {}
  for index, proc in ipairs(self.procs) do
    order[proc] = index
    proc.comments = proc.is_shared and list.sorted_keys(self.comments[proc]) or proc.comments
  end
  table.sort(self.procs, function(a, b)
    return a.name < b.name or a.name == b.name and order[a] < order[b]
  end)
  return self.procs
end

return share
