-- What a target recorded, as a listing, as a sequence diagram, or as a script that has been tried on the interpreter.

local diagnostic = require("base.diagnostic")
local diagrams = require("diagram.sequence")
local drawing = require("pipeline.drawing")
local expectations = require("script.expectations")
local frames = require("recording.frames")
local lines = require("recording.lines")
local read_script = require("pipeline.script")
local recording = require("recording")
local replay = require("recording.replay")
local sequence = require("recording.sequence")
local session = require("script.session")
local source = require("base.source")

---@class TriedReplay: Replay
---@field difference? string the first way in which the script fails to do what the target did
---@field doubt? string an invariant that the script breaks, perhaps only for want of what the target did not read

local tracing = { decode = recording.decode }

---@param bytes string the first of a source
---@return boolean
function tracing.is_ring(bytes)
  return frames.find_ring(bytes) == 1
end

---@param steps RecordedStep[]
---@param machine Machine
---@param format "listing"|"sequence"|"mermaid"|"plantuml"
---@param shows_all? boolean
---@return string
function tracing.show(steps, machine, format, shows_all)
  if format == "listing" then
    return lines.write(steps, machine, shows_all)
  end
  return diagrams[format == "sequence" and "text" or format](sequence(steps, machine, shows_all))
end

---Whether `show` may have made this.
---@param content string
---@return boolean
function tracing.is_shown(content)
  return (content:find("^ +%d+[mu]s  recording begins") or content:find("^ +!! records lost: ")) ~= nil
    or content:find("^ +time  %(caller%)") ~= nil
    or drawing.is_ours(content)
end

---Plays the script, since not all that C can do to an instance leaves a record.
---@param script Source
---@param machine Machine
---@param halts boolean the target stops at a broken invariant
---@return string? problem the first
---@return string? doubt
local function first_difference(script, machine, halts)
  local report = diagnostic.report()
  local commands = session.with_start(read_script(script, machine, report))
  local first = report.errors > 0 and report:sorted()[1]
  if first then
    return ("line %d cannot be read: %s"):format(script:position(first.span.from), first.message)
  end
  local playing = session.new(machine)
  playing.halts = halts
  for _, command in ipairs(commands) do
    if command.tag ~= "expect" then
      playing:perform(command)
    else
      local complaint = expectations.complaint(command, playing:observe(command))
      if complaint then
        return ("at line %d it %s"):format(script:position(command.span.from), complaint)
      end
    end
  end
  local is_doubtful = playing.first_break and not halts and next(playing.structs)
  return nil, is_doubtful and playing.first_break.text or nil
end

---@param steps RecordedStep[]
---@param machine Machine
---@param run? integer the last, if absent
---@return TriedReplay? replay
---@return string? why_not
function tracing.replay(steps, machine, run)
  local written, why_not = replay.write(steps, machine, run)
  ---@cast written TriedReplay?
  if written then
    written.difference, written.doubt = first_difference(source.new("script", written.script), machine, written.halts)
  end
  return written, why_not
end

return tracing
