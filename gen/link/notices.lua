-- Takes the stream of a link apart, as it arrives, into the recordings of its channels and the notices between them.

local list = require("base.list")
local wire = require("link.wire")

---`what` says which other fields it has:
---  records: channel, bytes (a piece of its recording)      named: channel, name, fingerprint, accepts, tunes
---  gone: channel        lost: is_too_small (calls of all channels were dropped)        answer: number, problem?
---@class Notice
---@field what string
---@field channel integer
---@field bytes string
---@field name string
---@field fingerprint integer
---@field accepts boolean it takes commands
---@field tunes boolean for its params too
---@field is_too_small boolean
---@field number integer of a command
---@field problem? string

---@class Splitter
---@field channel integer whose records come now
---@field held string the start of a notice
local Splitter = {}
Splitter.__index = Splitter

local notices = {}

local LONGEST, LONGEST_NAME = 1024, 80 -- bytes

local PROBLEMS = {
  "the program has no such instance of this machine",
  "the program has not asked for commands, with detent_link_accept",
  "the program looks for commands in the middle of a call",
  "the program has no such place",
  "the program cannot take this value or event",
  "the program has not given detent_link_accept the table of params that the instance reads",
}

---@param numbers integer[]
---@return string name that is safe to print
local function name_of(numbers)
  local bytes = list.map(table.move(numbers, 4, math.min(#numbers, 3 + LONGEST_NAME), 1, {}), function(number)
    return string.char(number & 255)
  end)
  local name = table.concat(bytes):gsub("%c", "?"):gsub("\194[\128-\159]", "?")
  return utf8.len(name) and name or (name:gsub("[\128-\255]", "?"))
end

---@type table<string, fun(numbers: integer[]): table?>
local READ = {
  C = function(numbers)
    return { what = "channel", channel = numbers[1] }
  end,
  N = function(numbers)
    local channel, fingerprint, flags = table.unpack(numbers, 1, 3)
    local notice = { what = "named", channel = channel, fingerprint = fingerprint, name = name_of(numbers) }
    return flags and list.with(notice, { accepts = flags & 1 ~= 0, tunes = flags & 2 ~= 0 })
  end,
  G = function(numbers)
    return { what = "gone", channel = numbers[1] }
  end,
  L = function(numbers)
    return { what = "lost", is_too_small = numbers[1] == 1 }
  end,
  A = function(numbers)
    local problem = numbers[2] ~= 0 and (PROBLEMS[numbers[2]] or "the program refused it") or nil
    return { what = "answer", number = numbers[1], problem = problem }
  end,
}

---@param body string between the opening and the closing
---@return table? notice nil if it is damaged
local function read(body)
  local check = 0
  for place = 1, #body - 1 do
    check = (check * 3 + body:byte(place)) & 127
  end
  local reader, numbers = READ[body:sub(1, 1)], wire.numbers(body:sub(2, -2))
  return reader and numbers[1] and check == body:byte(-1) and reader(numbers) or nil
end

---@return Splitter
function notices.splitter()
  return setmetatable({ channel = 0, held = "" }, Splitter)
end

---What only looks like a notice stays in the records, where it shows as damage.
---@param more string
---@return Notice[]
function Splitter:feed(more)
  local bytes, found, from, position = self.held .. more, {}, 1, 1
  local function pass_records(to)
    found[#found + 1] = to >= from and { what = "records", channel = self.channel, bytes = bytes:sub(from, to) } or nil
  end
  while true do
    local opening, last, body = bytes:find(wire.OPENING .. "([\0-\127]*)", position)
    if not opening or last == #bytes and #body < LONGEST then
      self.held = opening and bytes:sub(opening) or ""
      pass_records(#bytes - #self.held)
      return found
    end
    local notice = #body < LONGEST and bytes:sub(last + 1, last + 1) == wire.CLOSING and read(body)
    position = last + 1
    if notice then
      pass_records(opening - 1)
      from, self.channel = last + 2, notice.what == "channel" and notice.channel or self.channel
      found[#found + 1] = notice.what ~= "channel" and notice or nil
    end
  end
end

---@param bytes string
---@return boolean
function notices.are_in(bytes)
  for body in bytes:gmatch(wire.OPENING .. "(N[\0-\127]*)" .. wire.CLOSING) do
    if #body < LONGEST and read(body) then
      return true
    end
  end
  return false
end

return notices
