-- Sorts a stream, as it arrives, into the frames of each instance. One without a link's notices has one, with no name.

local frames = require("recording.frames")
local list = require("base.list")
local notices = require("link.notices")

---An instance, for as long as it is on a link.
---@class Channel
---@field number integer
---@field name string empty until the link has named it; no other channel has it at the same time
---@field given? string the name as the program gives it
---@field fingerprint? integer
---@field accepts? boolean commands
---@field tunes? boolean for its params too
---@field cutter Cutter

---@class ChannelListener
---@field frame fun(channel: Channel, frame: Frame)
---@field named fun(channel: Channel) it is new, or accepts more than it did
---@field gone? fun(channel: Channel)
---@field answer? fun(number: integer, problem: string?)

---@class Receiver
---@field listener ChannelListener
---@field splitter Splitter
---@field open table<integer, Channel> by number
---@field is_taken table<string, boolean> their names
local Receiver = {}
Receiver.__index = Receiver

local channels = {}

local MOST_CHANNELS, MOST_LISTED = 4096, 8
local OVERFLOWED = "the program's buffer was full"
local TOO_SMALL = "the link's buffer is too small for a call and its checkpoint"

---@param listener ChannelListener
---@return Receiver
function channels.receiver(listener)
  return setmetatable({ listener = listener, splitter = notices.splitter(), open = {}, is_taken = {} }, Receiver)
end

---@param names string[]
---@return string
function channels.listed(names)
  local rest = names[MOST_LISTED + 1] and (" and %d more"):format(#names - MOST_LISTED) or ""
  return "'" .. table.concat(names, "', '", 1, math.min(#names, MOST_LISTED)) .. "'" .. rest
end

---@param self Receiver
---@param number integer
---@return Channel
local function channel_of(self, number)
  if not self.open[number] then
    local channel = { number = number, name = "" }
    channel.cutter = frames.cutter(function(frame)
      self.listener.frame(channel, frame)
    end)
    self.open[number] = channel
  end
  return self.open[number]
end

---@param self Receiver
---@param number integer
local function close(self, number)
  local channel = self.open[number]
  if channel then
    channel.cutter:finish()
    self.open[number], self.is_taken[channel.name] = nil, nil
    if self.listener.gone then
      self.listener.gone(channel)
    end
  end
end

---@type table<string, fun(receiver: Receiver, notice: Notice)>
local HEAR = {}

function HEAR.records(receiver, notice)
  channel_of(receiver, notice.channel).cutter:feed(notice.bytes)
end

function HEAR.named(receiver, notice)
  local known = receiver.open[notice.channel]
  if not (known and known.given == notice.name and known.fingerprint == notice.fingerprint) then
    close(receiver, notice.channel)
    local channel, name = channel_of(receiver, notice.channel), notice.name
    channel.name = (name == "" or receiver.is_taken[name]) and ("%s#%d"):format(name, notice.channel) or name
    channel.given, channel.fingerprint, receiver.is_taken[channel.name] = name, notice.fingerprint, true
  elseif known.accepts == notice.accepts and known.tunes == notice.tunes then
    -- Names are repeated between calls, so a call that is open here was cut short by the end of a connection.
    return known.cutter:finish()
  end
  local channel = receiver.open[notice.channel]
  channel.accepts, channel.tunes = notice.accepts, notice.tunes
  receiver.listener.named(channel)
end

function HEAR.gone(receiver, notice)
  close(receiver, notice.channel)
end

function HEAR.lost(receiver, notice)
  for _, number in ipairs(list.sorted_keys(receiver.open)) do
    receiver.open[number].cutter:finish(true)
    receiver.listener.frame(receiver.open[number], { lost = notice.is_too_small and TOO_SMALL or OVERFLOWED })
  end
end

function HEAR.answer(receiver, notice)
  if receiver.listener.answer then
    receiver.listener.answer(notice.number, notice.problem)
  end
end

---@param bytes string which may end anywhere
function Receiver:feed(bytes)
  for _, notice in ipairs(self.splitter:feed(bytes)) do
    if (notice.channel or 0) < MOST_CHANNELS then
      HEAR[notice.what](self, notice)
    end
  end
end

---The stream has ended. Another may follow.
function Receiver:finish()
  for _, number in ipairs(list.sorted_keys(self.open)) do
    close(self, number)
  end
  self.splitter = notices.splitter()
end

return channels
