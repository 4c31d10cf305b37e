-- Finds the bytes of a recording in a dump, and cuts them into frames: one for each call from outside.
-- runtime/detent_recorder.h writes this format, and docs/tracing.md describes it.

local wire = require("link.wire")

---Either the records of one call, or a gap.
---@class Frame
---@field bytes? string without the record that ends it
---@field ending? integer its outcome, plus 8 times the machine's result; nil if the dump ends first
---@field lost? string why something is missing here

---@class Dump
---@field frames Frame[]
---@field fingerprints integer[] of the ring and of each checkpoint that is sound
---@field needed? integer the size that its ring should have had, if that was too small for whole checkpoints

---Makes frames of bytes as they arrive.
---@class Cutter
---@field take fun(frame: Frame)
---@field held string[] the bytes since the last frame, without the tail
---@field size integer of those
---@field tail string the last few, in which an ending may have begun
---@field damaged integer bytes that no gap has told of yet
---@field expected? integer the count of the next call
---@field is_first boolean
---@field is_cut_before? boolean
local Cutter = {}
Cutter.__index = Cutter

local frames = {}

local VERSIONS = { true, true }
local RING, RING_LAYOUT, RING_HEADER = "\xFDDTR", "<c4BBI2I4I4I4I4", 24
local IS_FULL = 2
local END, END_SIZE, BEGIN = "\x8F[\0-\127][\0-\127][\0-\127][\0-\127]", 5, "\x90"
-- A source that never ends a call must not fill the memory.
local MOST_IN_A_CALL, MOST_PIECES = 16 << 20, 4096

frames.CHECKPOINT = "\xFEDTR"

---@param bytes string
---@return integer? position
function frames.find_ring(bytes)
  return (bytes:find(RING, 1, true))
end

---@param bytes string
---@return boolean
function frames.is_dump(bytes)
  return (frames.find_ring(bytes) or bytes:find(frames.CHECKPOINT, 1, true)) ~= nil
end

---@param bytes string
---@param from integer
---@param to integer
---@return integer
local function checksum(bytes, from, to)
  local sum = 1
  for position = from, to do
    sum = (sum * 181 + bytes:byte(position)) & 0x3FFF
  end
  return sum
end

---@param version integer
---@return string
local function unknown_version(version)
  return ("it has format %d, and this Detent reads formats up to %d"):format(version, #VERSIONS)
end

---@param take fun(frame: Frame)
---@param is_cut_before? boolean a gap is already noted before the first bytes
---@return Cutter
function frames.cutter(take, is_cut_before)
  local self = { take = take, held = {}, size = 0, tail = "", damaged = 0, is_first = true }
  self.is_cut_before = is_cut_before
  return setmetatable(self, Cutter)
end

---@param self Cutter
local function note_damage(self)
  if self.damaged > 0 then
    self.take({ lost = ("%d bytes are damaged or incomplete"):format(self.damaged) })
    self.damaged = 0
  end
end

---@param self Cutter
---@param bytes string from one record that ends a call to the next, and with that
local function cut(self, bytes)
  local ending, count, low, high = bytes:byte(-4, -1)
  local sum, first, is_first = low | high << 7, 1, self.is_first
  self.is_first = false
  if checksum(bytes, first, #bytes - 2) ~= sum then
    -- Before a recording begins, a capture may hold other output, or a call that a reset cut short.
    first, self.expected = bytes:match("^.*()" .. BEGIN) or 1, nil
    if checksum(bytes, first, #bytes - 2) ~= sum then
      self.damaged = self.damaged + (is_first and self.is_cut_before and 0 or #bytes)
      return
    elseif not is_first and bytes:byte() > 127 then
      note_damage(self)
      self.take({ bytes = bytes:sub(1, first - 1) })
    end
  end
  note_damage(self)
  if self.expected and count ~= self.expected and bytes:sub(first, first) ~= BEGIN then
    self.take({ lost = ("at least %d call(s) are missing"):format((count - self.expected) % 128) })
  end
  self.expected = (count + 1) % 128
  self.take({ bytes = bytes:sub(first, -END_SIZE - 1), ending = ending })
end

---@param more string the next bytes, which may end anywhere
function Cutter:feed(more)
  local bytes, position = self.tail .. more, 1
  while true do
    local _, to = bytes:find(END, position)
    if not to then
      break
    end
    local last = bytes:sub(position, to)
    if self.size > 0 then
      last, self.held, self.size = table.concat(self.held) .. last, {}, 0
    end
    cut(self, last)
    position = to + 1
  end
  local tail_from = math.max(position, #bytes - END_SIZE + 2)
  self.tail, self.size = bytes:sub(tail_from), self.size + tail_from - position
  self.held[#self.held + 1] = tail_from > position and bytes:sub(position, tail_from - 1) or nil
  if self.size > MOST_IN_A_CALL then
    self.damaged, self.held, self.size = self.damaged + self.size, {}, 0
  elseif #self.held > MOST_PIECES then
    self.held = { table.concat(self.held) }
  end
end

---Says that the next bytes, if there are any, do not continue the last.
---@param is_cut_after? boolean a gap will be noted after them
function Cutter:finish(is_cut_after)
  local rest = table.concat(self.held) .. self.tail
  note_damage(self)
  if rest ~= "" and not is_cut_after and not (self.is_first and self.is_cut_before) then
    self.take({ bytes = rest })
  end
  self.held, self.size, self.tail = {}, 0, ""
  self.expected = not is_cut_after and self.expected or nil
end

---Adds the frames of bytes that were written one after another.
---@param dump Dump
---@param bytes string
---@param is_cut_before boolean
---@param is_cut_after boolean
local function split(dump, bytes, is_cut_before, is_cut_after)
  local cutter = frames.cutter(function(frame)
    table.insert(dump.frames, frame)
  end, is_cut_before)
  cutter:feed(bytes)
  cutter:finish(is_cut_after)
end

---@param dump Dump
---@param bytes string from the ring's header on
---@return string? problem
local function unroll(dump, bytes)
  if #bytes < RING_HEADER then
    return "it ends inside the ring's header"
  end
  local _, version, flags, needed, fingerprint, capacity, next_byte, laps = RING_LAYOUT:unpack(bytes)
  if not VERSIONS[version] then
    return unknown_version(version)
  elseif next_byte > capacity then
    return "the ring's header is damaged"
  elseif next_byte == 0 and laps == 0 then
    return "nothing has been recorded in the ring"
  end
  local found, data = dump.frames, bytes:sub(RING_HEADER + 1, RING_HEADER + capacity)
  local older, newer = laps > 0 and data:sub(next_byte + 1) or "", data:sub(1, next_byte)
  local truncated = { lost = ("the dump is truncated: it has %d of the ring's %d bytes"):format(#data, capacity) }
  dump.fingerprints[1] = fingerprint
  if laps > 0 then
    local overwritten = (laps - 1.0) * capacity + next_byte
    found[1] = overwritten > 0 and { lost = ("the ring wrapped around, over %.0f bytes"):format(overwritten) } or nil
  end
  dump.needed = needed * 64 > capacity and needed * 64 + RING_HEADER or nil
  local is_wrapped, is_full = found[1] ~= nil, flags & IS_FULL ~= 0
  if laps > 0 and #data < capacity then
    split(dump, older, is_wrapped, true)
    found[#found + 1] = truncated
    split(dump, newer, true, #newer < next_byte)
    found[#found + 1] = #newer < next_byte and truncated or nil
  else
    split(dump, older .. newer, is_wrapped, is_full or #newer < next_byte)
    found[#found + 1] = #newer < next_byte and truncated
      or is_full and { lost = "the ring was full, and kept its oldest records" }
      or nil
  end
end

---Whether it is the first of a recording.
---@param frame Frame
---@return boolean
function frames.begins(frame)
  return frame.bytes:sub(1, 1) == BEGIN
end

---@param frame Frame
---@return integer? fingerprint if it has a sound checkpoint
---@return string? problem
function frames.fingerprint(frame)
  local at = frame.ending and frame.bytes:match(frames.CHECKPOINT .. "()")
  if at and not VERSIONS[frame.bytes:byte(at)] then
    return nil, unknown_version(frame.bytes:byte(at) or 0)
  end
  return at and (wire.read_number(frame.bytes, at + 1))
end

---@param dump Dump gains the fingerprints of its checkpoints
---@return Dump? dump
---@return string? problem
function frames.identified(dump)
  for _, frame in ipairs(dump.frames) do
    local fingerprint, problem = frames.fingerprint(frame)
    if problem then
      return nil, problem
    end
    dump.fingerprints[#dump.fingerprints + 1] = fingerprint
  end
  if not dump.fingerprints[1] then
    return nil, "no checkpoint in it is whole, so nothing tells which machine it is of"
  end
  return dump
end

---@param bytes string a ring, memory that holds one, or what a callback was given
---@return Dump? dump
---@return string? problem
function frames.read(bytes)
  if not frames.is_dump(bytes) then
    return nil, bytes == "" and "it is empty" or "it is not a recording: it has no ring header and no checkpoint"
  end
  local dump, ring = { frames = {}, fingerprints = {} }, frames.find_ring(bytes)
  if ring then
    local problem = unroll(dump, bytes:sub(ring))
    if problem then
      return nil, problem
    end
  else
    split(dump, bytes, false, false)
  end
  return frames.identified(dump)
end

return frames
