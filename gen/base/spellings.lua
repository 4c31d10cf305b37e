-- How a script's names reach the states and events of a machine that came from another notation.

---@alias Spellings table<string, table<string, string>> for "state" and "event", the name that each id was given

local spellings = {}

---A machine that declares this event lets a script send any event at all.
spellings.OTHER_EVENT = "*other"

---@param named table<string, any> what the machine declares of this kind
---@param renamed? table<string, string>
---@param spelling string
---@return any
function spellings.find(named, renamed, spelling)
  return named[renamed and renamed[spelling] or spelling]
end

---An undeclared event acts as its longest declared prefix, or else as the event that only `*` matches.
---@param named table<string, any>
---@param renamed? table<string, string>
---@param spelling string
---@return any
function spellings.find_event(named, renamed, spelling)
  local other = named[spellings.OTHER_EVENT]
  if not other then
    return named[spelling]
  end
  local prefix = spelling ---@type string?
  while prefix and not (renamed or named)[prefix] do
    prefix = prefix:match("^(.*)%.")
  end
  return prefix and spellings.find(named, renamed, prefix) or other
end

return spellings
