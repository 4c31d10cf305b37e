-- The news for one open page, which shows one instance. The run comes in stretches that each stand alone, so that
-- neither side has to keep all that it ever saw.

local controls = require("pipeline.live.controls")
local decoder = require("recording.decoder")
local frames = require("recording.frames")
local list = require("base.list")
local timeline_of_recording = require("pipeline.timelines.recorded")
local tuning = require("model.tuning")

---@class News
---@field status? table of the program and its instances
---@field batch? table of steps
---@field opens_stretch? boolean
---@field params? table[] as they are now
---@field is_behind? boolean more steps wait

---@class Feed
---@field gallery Gallery
---@field machine Machine
---@field name? string of the instance, once there is one
---@field version? integer of the gallery, when the page was last told
---@field history? History
---@field last? HistoryEntry that was decoded
---@field has_let_go? boolean
---@field opens_stretch? boolean the next batch does
---@field decoder Decoder
---@field timeline Timeline
---@field standings Standings
---@field params table<Tunable, any> as the page knows them
local Feed = {}
Feed.__index = Feed

local STRETCH_STEPS, STRETCH_WEIGHT = 10000, 4 << 20
local SLICE = 0.01 -- seconds of work, before the source and other pages have their turn

---An entry holds all later ones in memory.
function Feed:let_go_if_behind()
  local last, history = self.last, self.history
  if last and history and history.weight - last.before > 2 * self.gallery:room() then
    local is_kept = not last.next or history.oldest and last.next.before >= history.oldest.before
    self.last, self.has_let_go = is_kept and last or nil, not is_kept
  end
end

---Without a wish, a page takes the first instance, and rather one of its own machine.
---@param self Feed
---@param subjects Subject[]
local function adopt(self, subjects)
  local function first(machine)
    return list.find(subjects, function(subject)
      return subject.channel and subject.machine and subject.machine == (machine or subject.machine)
    end)
  end
  if not self.name or self.name == "" and not (self.gallery.watch.subjects[""] or {}).channel then
    self.name = (first(self.machine) or first() or subjects[1] or self).name
  end
end

---@param self Feed
---@return table
local function status_of(self)
  local gallery, subjects = self.gallery, self.gallery:subjects()
  adopt(self, subjects)
  local subject = gallery.watch.subjects[self.name]
  local objection = gallery:objection(subject)
  return {
    absence = gallery.why_absent,
    instances = list.map(subjects, function(each)
      return { name = each.name, is_gone = not each.channel, problem = each.problem }
    end),
    instance = self.name,
    is_of_other_machine = subject and subject.machine and subject.machine ~= self.machine,
    objection = objection,
    tunes = not objection and subject.channel.tunes,
  }
end

---@param self Feed
---@return HistoryEntry? entry that comes next
local function resume(self)
  local subject = self.gallery.watch.subjects[self.name]
  local history = subject and subject.machine == self.machine and self.gallery.histories[subject] or nil
  if history ~= self.history then
    self.history, self.last, self.has_let_go = history, nil, false
  end
  if self.last or not history then
    return self.last and self.last.next
  end
  local entry = self.has_let_go and history.checkpoint or history.oldest
  if entry and self.decoder.last and (self.has_let_go or not frames.begins(entry.frame)) then
    self.decoder:add({ lost = self.has_let_go and "the page fell behind" or decoder.JOINED })
  end
  return entry
end

---@param self Feed
---@return table[]? params if any has changed
local function changed_params(self)
  local tunables, has_changed = tuning.within(self.machine), false
  for _, tunable in ipairs(tunables) do
    local held = self.standings:param(tunable)
    has_changed, self.params[tunable] = has_changed or held ~= self.params[tunable], held
  end
  return has_changed and controls.settings(self.machine, self.params) or nil
end

---@return News? news nil if there is none
function Feed:take()
  local news, timeline = {}, self.timeline
  if self.version ~= self.gallery.version then
    self.version, news.status = self.gallery.version, status_of(self)
  end
  local function is_full()
    return timeline.counts.steps >= STRETCH_STEPS or timeline.weight >= STRETCH_WEIGHT
  end
  -- Before `resume`, which may add a step.
  self.opens_stretch = self.opens_stretch or is_full()
  if is_full() then
    timeline:renew()
  end
  local entry, deadline = resume(self), os.clock() + SLICE
  if entry then
    repeat
      self.decoder:add(entry.frame)
      self.last, entry = entry, entry.next
    until not entry or is_full() or os.clock() > deadline
    news.batch, news.params, news.is_behind = timeline:take(), changed_params(self), entry ~= nil
    news.opens_stretch, self.opens_stretch = self.opens_stretch, false
  end
  return next(news) and news
end

---@param gallery Gallery
---@param machine Machine
---@param name? string
---@return Feed
return function(gallery, machine, name)
  local timeline, add, standings = timeline_of_recording(machine, gallery.origin)
  -- The page was written with this batch, which introduces the instances inside.
  timeline:take()
  local self = { gallery = gallery, machine = machine, name = name, timeline = timeline, standings = standings }
  self.decoder, self.params = decoder.new(machine, add, true), {}
  return setmetatable(self, Feed)
end
