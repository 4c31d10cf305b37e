-- What all the pages of `detent view --live` share: the program's instances, their recent past, and the way back.

local diagnostic = require("base.diagnostic")
local list = require("base.list")
local new_feed = require("pipeline.live.feed")
local new_history = require("pipeline.live.history")
local new_watch = require("pipeline.live.watch")
local read_script = require("pipeline.script")
local source = require("base.source")

---@class Gallery
---@field watch Watch
---@field origin string the source's name
---@field histories table<Subject, History>
---@field count integer of those
---@field why_absent? string
---@field has_way_back? boolean
---@field version integer grows when there is news of the program or its instances
local Gallery = {}
Gallery.__index = Gallery

local ROOM_FOR_ONE, ROOM_FOR_ALL = 2 << 20, 64 << 20 -- bytes

---@return integer weight of the past that each instance keeps
function Gallery:room()
  return math.min(ROOM_FOR_ONE, ROOM_FOR_ALL // math.max(self.count, 1))
end

---@param why_absent? string
---@param has_way_back boolean
function Gallery:set_presence(why_absent, has_way_back)
  self.why_absent, self.has_way_back, self.version = why_absent, has_way_back, self.version + 1
end

---@param name? string
---@return Machine?
function Gallery:machine_of(name)
  return (self.watch.subjects[name] or {}).machine
end

---@param subject? Subject
---@return string? why_not it takes no command now
function Gallery:objection(subject)
  if not (subject and subject.channel) then
    return "the instance is not there"
  elseif subject.problem then
    return "the instance " .. subject.problem
  elseif not self.has_way_back then
    return "there is no way back through a file or a pipe"
  end
  return not subject.channel.accepts and "the program has not asked for commands, with detent_link_accept" or nil
end

---@param name? string of an instance
---@param line string as in a script
---@param tell fun(problem: string?) hears the program's answer
---@return string? bytes to send
---@return integer|string number_or_why_not
function Gallery:ask(name, line, tell)
  local subject, report = self.watch.subjects[name], diagnostic.report()
  local objection = self:objection(subject)
  if objection then
    return nil, objection
  end
  local commands = read_script(source.new("command", line), subject.machine, report)
  if report.errors > 0 then
    return nil, report:sorted()[1].message
  elseif #commands ~= 1 then
    return nil, "give one command"
  end
  return self.watch:ask(subject, commands[1], tell)
end

---@param fingerprint? string of the machine that the page shows, in decimal
---@param name? string of the instance that it wants
---@return Feed?
function Gallery:feed(fingerprint, name)
  local machine = self.watch.machines[tonumber(fingerprint or "")]
  return machine and new_feed(self, machine, name)
end

---@return Subject[] by name, with numbers in their order
function Gallery:subjects()
  local by_key = {}
  for name, subject in pairs(self.watch.subjects) do
    local padded = name:gsub("%d+", function(digits)
      return ("0"):rep(12 - #digits) .. digits
    end)
    by_key[padded .. "\0" .. name] = subject
  end
  return list.look_up(list.sorted_keys(by_key), by_key)
end

---@param machines Machine[]
---@param origin string
---@return Gallery
return function(machines, origin)
  local self = setmetatable({ origin = origin, histories = {}, count = 0, version = 0 }, Gallery)
  self.watch = new_watch(machines, {
    frame = function(subject, frame, has_checkpoint)
      self.histories[subject]:add(frame, has_checkpoint, self:room())
    end,
    changed = function(subject)
      if not self.histories[subject] then
        self.histories[subject], self.count = new_history(), self.count + 1
      end
      self.version = self.version + 1
    end,
    forgotten = function(subject)
      self.histories[subject], self.count, self.version = nil, self.count - 1, self.version + 1
    end,
  })
  return self
end
