-- Decodes a whole dump of what a machine built with --trace recorded: a ring, a callback's bytes, or a link's.

local channels = require("recording.channels")
local decoder = require("recording.decoder")
local frames = require("recording.frames")
local limits = require("base.limits")
local list = require("base.list")
local notices = require("link.notices")
local numbering = require("model.numbering")

local recording = {}

-- A file is read only this far.
local MOST_BYTES = 2 * limits.file_bytes

---Whether the bytes are a recording rather than text, such as a script.
recording.is_dump = frames.is_dump

---@param bytes string of a link
---@param wanted integer the machine's fingerprint
---@param name? string
---@return Dump? dump of the instance with that name, or else of the machine's only one
---@return string? problem
local function read_channel(bytes, wanted, name)
  local dumps, all, fitting = {}, {}, {}
  local receiver = channels.receiver({
    named = function(channel)
      dumps[channel.name] = dumps[channel.name] or { frames = {}, fingerprints = {} }
      all[channel.name], fitting[channel.name] = true, fitting[channel.name] or channel.fingerprint == wanted or nil
    end,
    frame = function(channel, frame)
      if dumps[channel.name] and (dumps[channel.name].frames[1] or not frame.lost) then
        table.insert(dumps[channel.name].frames, frame)
      end
    end,
  })
  receiver:feed(bytes)
  receiver:finish()
  local names = list.sorted_keys(not name and next(fitting) and fitting or all)
  if name and not dumps[name] then
    return nil, ("it has no instance '%s', only %s"):format(name, channels.listed(names))
  elseif not name and names[2] and next(fitting) then
    return nil, ("it has %d instances, %s; --instance picks one"):format(#names, channels.listed(names))
  end
  return frames.identified(dumps[name or names[1]] or { frames = {}, fingerprints = {} })
end

---@param bytes string
---@param machine Machine
---@param instance? string its name on a link
---@return RecordedStep[]? steps
---@return string? problem a clause, to follow "cannot read FILE: "
function recording.decode(bytes, machine, instance)
  local wanted = numbering.fingerprint(machine)
  local dump, problem
  if #bytes > MOST_BYTES then
    problem = ("it has more than %d MB; split it"):format(MOST_BYTES >> 20)
  elseif not frames.find_ring(bytes) and notices.are_in(bytes) then
    dump, problem = read_channel(bytes, wanted, instance)
  elseif instance and frames.is_dump(bytes) then
    problem = "it is not from a link, so its one instance has no name; leave out --instance"
  else
    dump, problem = frames.read(bytes)
  end
  if not dump then
    return nil, problem
  end
  for _, fingerprint in ipairs(dump.fingerprints) do
    if fingerprint ~= wanted then
      local message = "it was recorded by another machine, or another version of '%s' (fingerprint %08x, not %08x)"
      return nil, message:format(machine.name, fingerprint, wanted)
    end
  end
  local steps = {}
  local decoding = decoder.new(machine, function(step)
    steps[#steps + 1] = step
  end)
  for _, frame in ipairs(dump.frames) do
    decoding:add(frame)
  end
  if steps[1] then
    steps[1].ring_needed = dump.needed
  end
  return steps
end

return recording
