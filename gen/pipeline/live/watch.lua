-- A running program as one who watches it knows it: its instances, and the frames of each from a checkpoint on.

local channels = require("recording.channels")
local commands = require("link.commands")
local decoder = require("recording.decoder")
local frames = require("recording.frames")
local list = require("base.list")
local numbering = require("model.numbering")

---An instance by its name. It outlasts a restart of the program.
---@class Subject
---@field name string empty if the stream is not a link's
---@field machine? Machine
---@field problem? string why it cannot be followed
---@field channel? Channel while it is there
---@field is_joined? boolean a checkpoint has come since it was last away
---@field has_frames? boolean

---@class WatchListener
---@field frame fun(subject: Subject, frame: Frame, has_checkpoint: boolean)
---@field changed fun(subject: Subject) it has come or gone, or has a problem, or accepts more
---@field forgotten fun(subject: Subject)

---@class Watch
---@field listener WatchListener
---@field machines table<integer, Machine> by fingerprint
---@field subjects table<string, Subject>
---@field departed Subject[] oldest first
---@field receiver Receiver
---@field awaited table<integer, fun(problem: string?)> by the number of a command
---@field last_number integer
local Watch = {}
Watch.__index = Watch

local MOST_DEPARTED, COMMAND_NUMBERS = 32, 4096
local STRANGER = "was built from another machine, or another version of the spec (fingerprint %08x)"

---@param self Watch
---@param channel Channel
---@param fingerprint? integer
---@param problem? string
---@return Subject
local function meet(self, channel, fingerprint, problem)
  local subject, machine = self.subjects[channel.name] or { name = channel.name }, self.machines[fingerprint]
  local place = not subject.channel and list.index(self.departed, subject)
  if place then
    table.remove(self.departed, place)
  end
  if machine and subject.machine and machine ~= subject.machine then
    self.listener.forgotten(subject)
    subject = { name = channel.name }
  end
  subject.problem = problem and "cannot be read: " .. problem or not machine and STRANGER:format(fingerprint) or nil
  subject.channel, subject.machine, self.subjects[channel.name] = channel, machine or subject.machine, subject
  subject.is_joined = subject.is_joined and not subject.problem
  self.listener.changed(subject)
  return subject
end

---@param self Watch
---@param channel Channel
---@param frame Frame
local function take(self, channel, frame)
  local subject, fingerprint, problem = self.subjects[channel.name], frames.fingerprint(frame)
  local is_known = subject and subject.channel == channel
  local is_usual = is_known and not subject.problem and subject.machine == self.machines[fingerprint]
  if problem or fingerprint and not is_usual then
    subject, is_known = meet(self, channel, fingerprint, problem), true
  end
  if is_known and fingerprint and not subject.problem and not subject.is_joined then
    subject.is_joined = true
    if subject.has_frames and not frames.begins(frame) then
      self.listener.frame(subject, { lost = decoder.JOINED }, false)
    end
  end
  if is_known and subject.is_joined then
    subject.has_frames = true
    self.listener.frame(subject, frame, fingerprint ~= nil)
  end
end

---@param self Watch
---@param channel Channel
local function part(self, channel)
  local subject = self.subjects[channel.name]
  if subject and subject.channel == channel then
    subject.channel, subject.is_joined = nil, false
    table.insert(self.departed, subject)
    self.listener.changed(subject)
  end
end

---Those that left with the program are kept until it is back, when most will return.
---@param self Watch
local function forget_oldest(self)
  while self.departed[MOST_DEPARTED + 1] do
    local subject = table.remove(self.departed, 1)
    self.subjects[subject.name] = nil
    self.listener.forgotten(subject)
  end
end

---@param bytes string
function Watch:feed(bytes)
  self.receiver:feed(bytes)
  forget_oldest(self)
end

---The program has gone, or is starting again.
function Watch:finish()
  self.receiver:finish()
  for _, number in ipairs(list.sorted_keys(self.awaited)) do
    self:settle(number, "the program has gone")
  end
end

---@param number integer of a command
---@param problem? string
function Watch:settle(number, problem)
  local tell = self.awaited[number]
  self.awaited[number] = nil
  if tell then
    tell(problem)
  end
end

---@param subject Subject that is there
---@param command Command
---@param tell fun(problem: string?) hears the program's answer
---@return string? bytes to send
---@return integer|string number_or_why_not
function Watch:ask(subject, command, tell)
  local number = self.last_number % (COMMAND_NUMBERS - 1) + 1
  local bytes, why_not = commands.encode(command, subject.machine, subject.channel.number, number)
  self.last_number, self.awaited[number] = number, bytes and tell
  return bytes, why_not or number
end

---What to send on joining a source that can listen.
Watch.HELLO = commands.hello(0)

---@param machines Machine[] that the program may run
---@param listener WatchListener
---@return Watch
return function(machines, listener)
  local self = setmetatable({ machines = {}, subjects = {}, departed = {}, awaited = {}, last_number = 0 }, Watch)
  self.listener = listener
  for _, machine in ipairs(machines) do
    self.machines[numbering.fingerprint(machine)] = machine
  end
  self.receiver = channels.receiver({
    frame = function(channel, frame)
      take(self, channel, frame)
    end,
    named = function(channel)
      meet(self, channel, channel.fingerprint)
    end,
    gone = function(channel)
      part(self, channel)
    end,
    answer = function(number, problem)
      self:settle(number, problem)
    end,
  })
  return self
end
