-- The recent frames of one instance, from a checkpoint on. They are decoded only for a page that asks.

---@class HistoryEntry
---@field frame Frame
---@field has_checkpoint boolean
---@field before integer the weight of all earlier ones
---@field next? HistoryEntry

---@class History
---@field oldest? HistoryEntry it has a checkpoint
---@field checkpoint? HistoryEntry the newest that has one
---@field newest? HistoryEntry
---@field weight integer of all that it ever had, in bytes of memory
local History = {}
History.__index = History

local ENTRY_WEIGHT = 350
local MOST_WITHOUT_CHECKPOINT = 32 << 20

---@param frame Frame
---@param has_checkpoint boolean
---@param room integer the weight to keep
function History:add(frame, has_checkpoint, room)
  local entry = { frame = frame, has_checkpoint = has_checkpoint, before = self.weight }
  self.weight = self.weight + ENTRY_WEIGHT + #(frame.bytes or "")
  if self.newest then
    self.newest.next = entry
  end
  self.newest, self.checkpoint = entry, has_checkpoint and entry or self.checkpoint
  if self.checkpoint and self.weight - self.checkpoint.before > MOST_WITHOUT_CHECKPOINT then
    self.oldest, self.checkpoint = nil, nil
  end
  local oldest = self.oldest or self.checkpoint
  while oldest and oldest ~= self.checkpoint and (self.weight - oldest.before > room or not oldest.has_checkpoint) do
    oldest = oldest.next
  end
  self.oldest = oldest
end

---@return History
return function()
  return setmetatable({ weight = 0 }, History)
end
