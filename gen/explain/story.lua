-- A run on the interpreter, kept command by command so that it can be told.

local list = require("base.list")
local narration = require("explain.narration")
local phrase = require("explain.phrase")
local session = require("script.session")
local types = require("base.types")
local wording = require("script.wording")

---What one command did.
---@class Chapter
---@field command Command
---@field happenings Happening[]
---@field was_running boolean
---@field position? string where a `restore` has put the machine
---@field ending? integer the result that the machine came to
---@field outcome? string of a send or an input

---@class Story
---@field machine Machine
---@field session Session
---@field happenings Happening[] of the latest command
local Story = {}
Story.__index = Story

local story = {}

---@param machine Machine
---@return Story
function story.new(machine)
  local self = setmetatable({ machine = machine, happenings = {} }, Story)
  self.session = session.new(machine, function(happening)
    table.insert(self.happenings, happening)
  end)
  return self
end

---@param command Command anything but an expectation
---@return Chapter
function Story:perform(command)
  local was_running = self.session.instance:is_running()
  self.happenings = {}
  self.session:perform(command)
  local instance = self.session.instance
  local is_restored = command.tag == "restore"
  local has_ended = (was_running and not is_restored or command.tag == "start")
    and instance.result ~= types.results.running
  return {
    command = command,
    happenings = self.happenings,
    was_running = was_running,
    position = is_restored and wording.position(instance:leaves(), instance.result) or nil,
    ending = has_ended and instance.result or nil,
    outcome = (command.tag == "send" or command.tag == "input") and self.session.outcome or nil,
  }
end

local NEED_A_RUNNING_MACHINE = list.words("send input tick request")

---@param chapter Chapter
---@param machine Machine
---@return Sentence[]
function story.sentences(chapter, machine)
  local tag = chapter.command.tag
  local why_ignored = NEED_A_RUNNING_MACHINE[tag] and not chapter.was_running and "the machine is not running"
    or tag == "start" and chapter.was_running and "the machine is running already"
  if why_ignored then
    local breaches = list.filter(chapter.happenings, function(happening)
      return happening.what == "broken"
    end)
    return list.join({ { verb = "ignored", text = why_ignored } }, narration.sentences(breaches, machine))
  end
  local sentences = narration.sentences(chapter.happenings, machine)
  sentences[#sentences + 1] = chapter.position and { verb = "now", text = chapter.position }
  if chapter.outcome == "full" and not chapter.command.member then
    sentences[#sentences + 1] = { verb = "full", text = "there is no room to defer it, so it is dropped" }
  end
  if chapter.ending and chapter.ending ~= types.results.faulted then
    local text = "the machine ends in " .. session.result_name(chapter.ending)
    sentences[#sentences + 1] = { verb = "end", text = text }
  end
  return sentences
end

local MOST_LINES = 60

---What a command did, a line for each thing. The middle of a long chain that ends in a fault is left out.
---@param chapter Chapter
---@param machine Machine
---@return string[]
function story.lines(chapter, machine)
  local lines = list.map(story.sentences(chapter, machine), narration.line)
  local has_faulted = list.find(chapter.happenings, function(happening)
    return narration.unwrapped(happening).what == "fault"
  end)
  if not has_faulted or #lines <= MOST_LINES then
    return lines
  end
  local kept = MOST_LINES // 4
  return list.join(
    table.move(lines, 1, kept, 1, {}),
    { ("%-8s%d more lines"):format("...", #lines - 2 * kept) },
    table.move(lines, #lines - kept + 1, #lines, 1, {})
  )
end

local MAIN_VERBS = list.words("fire move blocked ignored defer full fault broken end emit deliver spawned dropped")

---The lines that say how a command turned out, without the reasons and the smaller effects.
---@param chapter Chapter
---@param machine Machine
---@return string[]
local function gist(chapter, machine)
  local lines, entered = {}, {}
  for _, sentence in ipairs(story.sentences(chapter, machine)) do
    if sentence.verb == "enter" and not sentence.guest then
      local is_joined = entered[1] ~= nil
      entered[#entered + 1] = sentence.text
      lines[#lines + (is_joined and 0 or 1)] = narration.line({ verb = "enter", text = table.concat(entered, ", ") })
    elseif MAIN_VERBS[sentence.verb] or sentence.verb == "set" then
      lines[#lines + 1], entered = narration.line(sentence), {}
    end
  end
  if #lines > MOST_LINES // 4 then
    local last = lines[#lines]
    lines = table.move(lines, 1, MOST_LINES // 4 - 2, 1, {})
    list.extend(lines, { "...", last })
  end
  return lines
end

---A command with its line in the script, and some lines beneath it.
---@param command Command
---@param lines string[]
---@return string[]
function story.headed(command, lines)
  local number = command.span and command.span.source:position(command.span.from) or ""
  return list.join(
    { ("%4s  %s"):format(number, (command.text:gsub("%s*\n%s*", " "))) },
    list.map(lines, function(line)
      return "        " .. line
    end)
  )
end

local MOST_STEPS = 10

---The latest steps of a run, and how many there were in all.
---@class Steps
---@field count integer
---@field latest Chapter[]

---@return Steps
function story.no_steps()
  return { count = 0, latest = {} }
end

---@param steps Steps
---@param chapter Chapter
function story.add_step(steps, chapter)
  steps.count = steps.count + 1
  table.insert(steps.latest, chapter)
  if #steps.latest > MOST_STEPS then
    table.remove(steps.latest, 1)
  end
end

---Tells the last step that ran the machine in full, and the gist of the others.
---@param steps Steps
---@param machine Machine
---@return string[]
function story.steps(steps, machine)
  local chapters, lines = steps.latest, {}
  local last_run = list.find(list.reversed(chapters), function(chapter)
    return not session.SETTINGS[chapter.command.tag]
  end)
  if steps.count > #chapters then
    lines[1] = ("      (%s; 'detent run --explain' shows all)"):format(
      phrase.count(steps.count - #chapters, "earlier step")
    )
  end
  for _, chapter in ipairs(chapters) do
    list.extend(lines, story.headed(chapter.command, (chapter == last_run and story.lines or gist)(chapter, machine)))
  end
  return lines
end

return story
