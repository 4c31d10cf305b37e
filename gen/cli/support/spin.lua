-- Builds SPIN's verifier for a translation, runs it, and reads what it says.

local files = require("cli.support.files")
local list = require("base.list")
local output = require("cli.support.output")
local shipped = require("cli.support.shipped")
local system = require("cli.support.system")

---@class Spin
---@field folder string
---@field compiler string
---@field megabytes integer that a search may take
---@field folders table<Translation, table<string, string>> in which each has been built, by the order of search
---@field objects table<string, string> the path of each model that has been compiled
---@field count integer of folders
---@field on_progress fun(states: integer, megabytes: integer)
local Spin = {}
Spin.__index = Spin

local spin = {}

local SUPPORT =
  list.words([[bag calls covering deadlock goals numbers oracle order packing parts points pool resting running search
  visits zones]])
local TIME_MODES, DEFERRED_MODES = { exact = 0, free = 1, sampled = 2 }, { few = 1, unordered = 2, pooled = 3 }
-- SPIN's C and ours need POSIX, and are not for the user's warnings. These come after any flags in CC, and so win.
local DIALECT = "-w -std=gnu99"
local BYTES_PER_DEPTH, QUICK_SECONDS = 400, 3

---Everything that `spin -a model.pml && cc pan.c harness.c` needs.
---@param translation Translation
---@param folder string
---@return FileContent[]
function spin.sources(translation, folder)
  local found = output.files(translation.output, folder, {})
  local function add(name, content)
    found[#found + 1] = { path = folder .. "/" .. name, content = content }
  end
  for _, name in ipairs(list.sorted_keys(SUPPORT)) do
    add(name .. ".h", shipped.read(("gen/verify/support/%s.h"):format(name)))
  end
  add("model.pml", translation.promela)
  add("harness.c", translation.harness)
  return found
end

---@param megabytes integer
---@param on_progress fun(states: integer, megabytes: integer)
---@return Spin
function spin.new(megabytes, on_progress)
  local compiler = (os.getenv("CC") or ""):match("%S.*") or "cc"
  if not system.has_program("spin") then
    system.fail("'verify' needs the model checker SPIN (Debian's spin), and there is no 'spin' on the PATH")
  elseif not system.has_program(compiler:match("%S+")) then
    system.fail("'verify' needs a C compiler, and there is no '%s'; install one, or set CC", compiler)
  end
  -- It runs in the scratch folder.
  local base = compiler:find("^[^/%s]+/") and system.quote(system.current_folder()) .. "/" or ""
  local folder = system.temporary_folder()
  compiler = ("%s%s %s"):format(base, compiler, DIALECT)
  local self = { folder = folder, compiler = compiler, megabytes = megabytes, on_progress = on_progress }
  self.folders, self.objects, self.count = setmetatable({}, { __mode = "k" }), {}, 0
  return setmetatable(self, Spin)
end

---@param folder string
---@param command string
---@param what string
local function must(folder, command, what)
  local messages, ok = system.capture(("cd %s && export TMPDIR=. && %s"):format(system.quote(folder), command))
  if not ok then
    system.fail("%s failed:\n%s", what, messages)
  end
end

---@param attempt Attempt
---@return string folder that holds the program `pan`
function Spin:build(attempt)
  local translation, order = attempt.translation, attempt.is_deep and "-O2" or "-DBFS"
  self.folders[translation] = self.folders[translation] or {}
  if self.folders[translation][order] then
    return self.folders[translation][order]
  end
  self.count = self.count + 1
  local folder, model = self.folder .. "/" .. self.count, order .. translation.promela
  must(self.folder, "mkdir " .. self.count, "making a scratch folder")
  for _, file in ipairs(spin.sources(translation, folder)) do
    files.write_scratch(file.path, file.content)
  end
  -- The model is often the same as that of an earlier attempt.
  if not self.objects[model] then
    must(folder, ("spin %s -a model.pml"):format(system.quote("-P" .. self.compiler .. " -E -x c")), "SPIN")
    local flags = ("%s -DSAFETY -DNOREDUCE -DNOCOMP -DVECTORSZ=%d"):format(order, translation.size + 1024)
    must(folder, ("%s %s -c pan.c"):format(self.compiler, flags), "the C compiler")
    self.objects[model] = ("../%d/pan.o"):format(self.count)
  end
  local level = attempt.is_deep and "-O2" or #translation.output.source < 200000 and "-O1" or "-O0"
  must(folder, ("%s %s harness.c %s -o pan"):format(self.compiler, level, self.objects[model]), "the C compiler")
  self.folders[translation][order] = folder
  return folder
end

---Runs `pan`.
---@param folder string
---@param command string
---@return string[] told our own lines, without their prefix
---@return string rest
function Spin:run(folder, command)
  -- SPIN writes the trail of a breadth-first search by recursion.
  local format = 'ulimit -s "$(ulimit -H -s)" 2>/dev/null; cd %s && exec env %s 2>&1 </dev/null'
  local pipe <close> = assert(io.popen(format:format(system.quote(folder), command)))
  local told, rest = {}, {}
  for line in pipe:lines() do
    local states, megabytes = line:match("^detent: progress (%d+) (%d+)")
    if states then
      self.on_progress(tonumber(states) --[[@as integer]], tonumber(megabytes) --[[@as integer]])
    elseif not line:find("^Depth=") then
      table.insert(line:find("^detent: ") and told or rest, (line:gsub("^detent: ", "")))
    end
  end
  return told, table.concat(rest, "\n")
end

---@param told string[]
---@return SearchResult
local function statistics(told)
  local result = { entered = {}, left = {}, sampled = {}, variety = {}, grows = {}, reached = {}, states = 0 }
  for _, line in ipairs(told) do
    local what, subject, first, second, third = line:match("^(%l+) (%S+) ?(%d*) ?(%d*) ?(%d*)")
    local number = tonumber(subject) or 0
    if what == "state" then
      result.entered[number], result.left[number] = first == "1", second == "1"
    elseif what == "quantity" then
      result.sampled[number], result.variety[number] = first == "1" or nil, tonumber(second)
      result.grows[number] = third == "1"
    elseif what == "goal" then
      result.reached[number] = first == "1" or nil
    elseif what == "live" then
      result.is_live = number == 1
    elseif what == "states" then
      result.states = number
    elseif what == "omissions" then
      result.has_omissions = number == 1
    elseif what == "aliases" then
      result.has_aliases = number == 1
    elseif what == "bound" then
      result.bound = subject
    end
  end
  return result
end

---@param attempt Attempt
---@param seconds fun(): number how long the search may take, asked once it is built
---@return SearchResult
function Spin:search(attempt, seconds)
  local folder = self:build(attempt)
  local megabytes = self.megabytes
  local depth = attempt.is_deep and math.min((megabytes << 20) // BYTES_PER_DEPTH, 1 << 30) or 1 << 30
  local slots = math.min(attempt.is_deep and 24 or 18, math.floor(math.log(megabytes, 2)) + 13)
  local modes = ("DETENT_TIME=%d DETENT_DEFERRED=%d DETENT_UNALIASED=%d DETENT_DEADLOCKS=%d DETENT_GOAL=%d"):format(
    TIME_MODES[attempt.time],
    DEFERRED_MODES[attempt.deferred] or 0,
    attempt.is_unaliased and 1 or 0,
    attempt.seeks_deadlocks and 1 or 0,
    attempt.goal or -1
  )
  local pan = ("%s ./pan -n -E -w%d"):format(modes, slots)
  local bounds = ("DETENT_SECONDS=%d DETENT_MEGABYTES=%d "):format(math.ceil(seconds()), megabytes)
  if attempt.most_states then
    -- Processor time, so that a busy computer takes the same way to its verdict.
    bounds = ("%sDETENT_MOST_STATES=%d DETENT_PROCESSOR_SECONDS=%d "):format(bounds, attempt.most_states, QUICK_SECONDS)
  end
  local told, said = self:run(folder, ("%s%s -m%d"):format(bounds, pan, depth))
  local result = statistics(told)
  if said:find("assertion violated", 1, true) then
    -- What a pool holds depends on the whole search, so one run of it cannot be told.
    result.outcome = "failure"
    result.told = attempt.deferred ~= "pooled" and self:run(folder, "DETENT_REPLAY=1 " .. pan .. " -r -S") or nil
  elseif said:find("out of memory", 1, true) then
    result.outcome, result.bound = "bounded", "allocation"
  elseif result.bound or said:find("max search depth too small", 1, true) then
    result.outcome, result.bound = "bounded", result.bound or "memory"
  elseif said:find("errors: 0\n") and result.states > 0 and not said:find("not completed") then
    result.outcome, result.bound =
      result.has_omissions and "bounded" or "complete", result.has_omissions and "waiting" or nil
  else
    result.outcome, result.bound, result.last_words = "bounded", "accident", said:sub(-2000)
  end
  if os.getenv("DETENT_DEBUG") then
    local loose = list.join(
      list.sorted_keys(attempt.precision.approximated),
      attempt.precision.blurs and { "long arrays" },
      attempt.deferred and { attempt.deferred .. " deferred events" }
    )
    local goal = attempt.goal and (", for goal %d"):format(attempt.goal) or ""
    local approximated = table.concat(loose, ", ")
    local format = "detent: %s time, %s first, approximating {%s}%s: %s after %d states\n"
    io.stderr:write(
      format:format(
        attempt.time,
        attempt.is_deep and "depth" or "breadth",
        approximated,
        goal,
        result.outcome,
        result.states
      )
    )
  end
  return result
end

return spin
