-- Finds the bytes of a recording in a dump, and cuts them into frames: one for each call from outside.
-- runtime/detent_recorder.h writes this format, and docs/tracing.md describes it.

---Either the records of one call, or a gap.
---@class Frame
---@field bytes? string without the record that ends it
---@field ending? integer its outcome, plus 8 times the machine's result; nil if the dump ends first
---@field lost? string why something is missing here

---@class Dump
---@field frames Frame[]
---@field fingerprints integer[] of the ring and of each checkpoint that is sound
---@field needed? integer the size that its ring should have had, if that was too small for whole checkpoints

local frames = {}

local VERSIONS = { true, true }
local RING, RING_LAYOUT, RING_HEADER = "\xFDDTR", "<c4BBI2I4I4I4I4", 24
local IS_FULL = 2
local END, BEGIN = "\x8F([\0-\127])([\0-\127])([\0-\127])([\0-\127])", "\x90"

frames.CHECKPOINT = "\xFEDTR"

---@param bytes string
---@return boolean
function frames.is_dump(bytes)
  return (bytes:find(RING, 1, true) or bytes:find(frames.CHECKPOINT, 1, true)) ~= nil
end

---Reads a number: six bits to a byte, lowest first, with 64 added to each byte but the last.
---@param bytes string
---@param position integer
---@return integer? number nil if there is none
---@return integer after
function frames.number(bytes, position)
  local number = 0
  for shift = 0, 30, 6 do
    local byte = bytes:byte(position)
    if not byte or byte > 127 then
      break
    end
    number, position = number | (byte & 63) << shift, position + 1
    if byte < 64 then
      return number & 0xFFFFFFFF, position
    end
  end
  return nil, position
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

---Adds the frames of bytes that were written one after another.
---@param dump Dump
---@param bytes string
---@param is_cut_before boolean a gap is already noted before them
---@param is_cut_after boolean and one will be after them
local function split(dump, bytes, is_cut_before, is_cut_after)
  local found, position, expected, damaged = dump.frames, 1, nil, 0
  local function note_damage()
    if damaged > 0 then
      found[#found + 1], damaged = { lost = ("%d bytes are damaged or incomplete"):format(damaged) }, 0
    end
  end
  while true do
    local from, to, ending, count, low, high = bytes:find(END, position)
    if not from then
      break
    end
    local sum, first = low:byte() | high:byte() << 7, position
    if checksum(bytes, first, to - 2) ~= sum then
      -- Before a recording begins, a capture may hold other output, or a call that a reset cut short.
      first, expected = position - 1 + (bytes:sub(position, from):match("^.*()" .. BEGIN) or 1), nil
      if checksum(bytes, first, to - 2) ~= sum then
        first, damaged = 0, damaged + (position == 1 and is_cut_before and 0 or to + 1 - position)
      elseif position > 1 and bytes:byte(position) > 127 then
        note_damage()
        found[#found + 1] = { bytes = bytes:sub(position, first - 1) }
      end
    end
    if first > 0 then
      note_damage()
      if expected and count:byte() ~= expected and bytes:sub(first, first) ~= BEGIN then
        found[#found + 1] = { lost = ("at least %d call(s) are missing"):format((count:byte() - expected) % 128) }
      end
      found[#found + 1] = { bytes = bytes:sub(first, from - 1), ending = ending:byte() }
      expected = (count:byte() + 1) % 128
    end
    position = to + 1
  end
  note_damage()
  if position <= #bytes and not is_cut_after and not (position == 1 and is_cut_before) then
    found[#found + 1] = { bytes = bytes:sub(position) }
  end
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

---@param bytes string a ring, memory that holds one, or what a callback was given
---@return Dump? dump
---@return string? problem
function frames.read(bytes)
  if not frames.is_dump(bytes) then
    return nil, bytes == "" and "it is empty" or "it is not a recording: it has no ring header and no checkpoint"
  end
  local dump, ring = { frames = {}, fingerprints = {} }, bytes:find(RING, 1, true)
  if ring then
    local problem = unroll(dump, bytes:sub(ring))
    if problem then
      return nil, problem
    end
  else
    split(dump, bytes, false, false)
  end
  for _, frame in ipairs(dump.frames) do
    local at = frame.ending and frame.bytes:match(frames.CHECKPOINT .. "()")
    if at and not VERSIONS[frame.bytes:byte(at)] then
      return nil, unknown_version(frame.bytes:byte(at) or 0)
    end
    dump.fingerprints[#dump.fingerprints + 1] = at and frames.number(frame.bytes, at + 1)
  end
  if not dump.fingerprints[1] then
    return nil, "no checkpoint in it is whole, so nothing tells which machine it is of"
  end
  return dump
end

return frames
