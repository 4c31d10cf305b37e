-- The listing of `detent trace --follow`.

local channels = require("recording.channels")
local decoder = require("recording.decoder")
local lines = require("recording.lines")
local list = require("base.list")
local new_watch = require("pipeline.live.watch")

---@class LiveListing
---@field watch Watch
---@field take fun(counts_too: boolean?): string the lines since it was last called, and perhaps the counts of repeats
---@field shortfall fun(): string? why nothing could be listed, if that is so

---@param machines Machine[]
---@param options { instance: string?, all: boolean? }
---@param warn fun(message: string)
---@return LiveListing
return function(machines, options, warn)
  local printed, followed, warned, width, has_listed = {}, {}, {}, 0, false
  local function is_wanted(subject)
    return not options.instance or subject.name == options.instance
  end
  local function follow(subject)
    local is_labelled = subject.name ~= "" and not options.instance
    local listing = lines.listing(subject.machine, options.all, function(line)
      printed[#printed + 1] = is_labelled and subject.name .. (" "):rep(width - utf8.len(subject.name)) .. line or line
    end)
    return { listing = listing, decoder = decoder.new(subject.machine, listing.add, true) }
  end
  local listener = {}
  function listener.frame(subject, frame)
    if is_wanted(subject) then
      followed[subject.name], has_listed = followed[subject.name] or follow(subject), true
      followed[subject.name].decoder:add(frame)
    end
  end
  function listener.changed(subject)
    width = math.max(width, utf8.len(subject.name) + 1)
    if subject.problem and subject.problem ~= warned[subject.name] and is_wanted(subject) then
      warn((subject.name == "" and "the program " or ("'%s' "):format(subject.name)) .. subject.problem)
    elseif followed[subject.name] then
      followed[subject.name].listing.flush()
    end
    warned[subject.name] = subject.problem
  end
  function listener.forgotten(subject)
    followed[subject.name], warned[subject.name] = nil, nil
  end

  local watch = new_watch(machines, listener)
  local function take(counts_too)
    for _, name in ipairs(counts_too and list.sorted_keys(followed) or {}) do
      followed[name].listing.flush()
    end
    local text = table.concat(printed)
    printed = {}
    return text
  end
  local function shortfall()
    local names = list.sorted_keys(watch.subjects)
    if has_listed then
      return nil
    elseif options.instance and names[1] and not watch.subjects[options.instance] then
      local others = names[1] == "" and "one without a name" or channels.listed(names)
      return ("there is no instance '%s', only %s"):format(options.instance, others)
    end
    return next(warned) and "it is of no machine of this spec" or "no checkpoint of a recording has come"
  end
  return { watch = watch, take = take, shortfall = shortfall }
end
