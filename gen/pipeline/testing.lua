-- Plays many scripts, each on its spec, and keeps their results and what they reached.

local coverage = require("results.coverage")
local diagnostic = require("base.diagnostic")
local junit = require("results.junit")
local list = require("base.list")
local machines = require("pipeline.machines")
local playback = require("pipeline.playback")
local source = require("base.source")

---A script with its spec, or with the reason why it has none.
---@class FoundScript
---@field path string
---@field text? string
---@field spec? string
---@field problem? string

---How a test run reaches the world.
---@class TestBench
---@field check fun(path: string): Compilation?, string? a spec's model, or why the spec cannot even be read
---@field machine? string the only one to test
---@field toolchain? Toolchain
---@field attempt fun(step: function, ...: any): any, string? runs a step that may give up, as the toolchain does
---@field print fun(text: string)
---@field complain fun(text: string)
---@field show fun(report: Report)
---@field clean_up fun() removes what the toolchain has built

---@class Testing
---@field bench TestBench
---@field suites TestSuite[]
---@field tally Tally
---@field gaps string[]
---@field is_used table<string, boolean> the specs that a script ran, and their imports
---@field unknown_machine? string what a spec says that lacks the one asked for
local Testing = {}
Testing.__index = Testing

local testing = { is_junit = junit.is_report }

---@param bench TestBench
---@return Testing
function testing.new(bench)
  return setmetatable({ bench = bench, suites = {}, tally = coverage.no_tally(), gaps = {}, is_used = {} }, Testing)
end

---@param paths string[]
---@return string[] paths of the specs that have a machine, and that none of the others imports
function Testing:mains(paths)
  local is_part = {}
  for _, path in ipairs(paths) do
    local compilation = self.bench.check(path)
    for _, file in ipairs(compilation and compilation.files or {}) do
      is_part[file.source.path] = is_part[file.source.path] or file.source.path ~= path
    end
    is_part[path] = is_part[path] or compilation and compilation.program and not compilation.program.main
  end
  return list.filter(paths, function(path)
    return not is_part[path]
  end)
end

local BADGES = { passed = "ok", failed = "FAILED", broken = "BROKEN" }

---@param suite TestSuite
---@param result TestResult
function Testing:record(suite, result)
  table.insert(suite.results, result)
  self.bench.print(("%-7s%s: %s\n"):format(BADGES[result.verdict], result.name, result.message))
end

---@param report Report
---@return string
local function rendered(report)
  return table.concat(list.map(report:sorted(), function(item)
    return diagnostic.render(item)
  end))
end

---@param suite TestSuite
---@param script FoundScript
---@param on_spec Playback
---@param reached Coverage
function Testing:run_script(suite, script, on_spec, reached)
  local playing, why_not = self.bench.attempt(on_spec.play, on_spec, source.new(script.path, script.text))
  if why_not then
    self:record(suite, { name = script.path, verdict = "broken", message = why_not:match("[^\n]*"), details = why_not })
    self.bench.complain(why_not:match("\n(.*)") or "")
    return
  end
  local report = playing.report
  self:record(suite, {
    name = script.path,
    verdict = not playing.commands and "broken" or report.errors > 0 and "failed" or "passed",
    message = playing.summary or report:sorted()[1].message,
    details = rendered(report),
  })
  self.bench.show(report)
  if playing.commands then
    reached:add(on_spec.machine, playing.commands)
  end
end

---@param suite TestSuite
---@param reached Coverage
function Testing:add_coverage(suite, reached)
  local gaps = list.map(reached:count(self.tally), function(gap)
    return ("%s: %s\n"):format(source.place(gap.span), gap.message)
  end)
  suite.output = gaps[1] and table.concat(gaps)
  list.extend(self.gaps, gaps)
end

---@param program Program
---@return Machine[] machines that count towards the coverage, with their guests
function Testing:subjects(program)
  if not self.bench.machine then
    return machines.outermost(program)
  end
  local machine, complaint = machines.find(program, self.bench.machine)
  self.unknown_machine = self.unknown_machine or complaint
  return { machine }
end

---@return string? complaint if only one machine was to be tested, and no spec has it
function Testing:lacks_machine()
  local has_results = list.find(self.suites, function(suite)
    return suite.results[1]
  end)
  return self.tally.states == 0 and not has_results and self.unknown_machine or nil
end

---@param script FoundScript
---@param program Program
---@return Machine? machine nil if the script is not for the only one to test
function Testing:machine_of(script, program)
  local named, doubt = machines.named_by(program, script.text)
  local chosen = machines.find(program, self.bench.machine)
  self.bench.complain(doubt and ("detent: warning: %s: %s\n"):format(script.path, doubt) or "")
  if self.bench.machine then
    return (named or chosen) == chosen and chosen or nil
  end
  return named or chosen
end

---@param suite TestSuite
---@param scripts FoundScript[]
---@param compilation Compilation
function Testing:run_machines(suite, scripts, compilation)
  local subjects, playbacks = self:subjects(compilation.program), {}
  local reached = coverage.new(subjects)
  for _, script in ipairs(scripts) do
    local machine = self:machine_of(script, compilation.program)
    if machine then
      playbacks[machine] = playbacks[machine] or playback.new(compilation, self.bench.toolchain, machine)
      self:run_script(suite, script, playbacks[machine], reached)
    end
  end
  for _, machine in ipairs(subjects) do
    if not playbacks[machine] then
      local format = "%s: no script runs the machine %s; name it in one, with a line '// machine: %s'\n"
      table.insert(self.gaps, format:format(source.place(machine.span), machine.name, machine.name))
    end
  end
  self:add_coverage(suite, reached)
end

---@param path string
---@param scripts FoundScript[]
function Testing:run_spec(path, scripts)
  local suite, compilation, why_not = { name = path, results = {} }, self.bench.check(path)
  table.insert(self.suites, suite)
  self.is_used[path] = true
  for _, file in ipairs(compilation and compilation.files or {}) do
    self.is_used[file.source.path] = true
  end
  if not (compilation and compilation.ok) then
    local message = why_not or ("its spec, %s, has errors"):format(path)
    local details = compilation and rendered(compilation.report)
    for _, script in ipairs(scripts) do
      self:record(suite, { name = script.path, verdict = "broken", message = message, details = details })
    end
    return compilation and self.bench.show(compilation.report)
  end
  self:run_machines(suite, scripts, compilation)
  self.bench.clean_up()
end

---@param scripts FoundScript[]
function Testing:run_all(scripts)
  local order, by_spec, orphans = {}, {}, { name = "scripts without a spec", results = {} }
  for _, script in ipairs(scripts) do
    if not script.spec then
      self:record(orphans, { name = script.path, verdict = "broken", message = script.problem })
    else
      order[#order + 1] = not by_spec[script.spec] and script.spec or nil
      by_spec[script.spec] = list.extend(by_spec[script.spec] or {}, { script })
    end
  end
  self.suites[1] = orphans.results[1] and orphans
  for _, path in ipairs(order) do
    self:run_spec(path, by_spec[path])
  end
end

---Counts the machines that no script runs, so that leaving one out does not raise the coverage.
---@param specs string[]
function Testing:add_untested(specs)
  local unused = list.filter(specs, function(path)
    return not self.is_used[path]
  end)
  for _, path in ipairs(self:mains(unused)) do
    local compilation = self.bench.check(path)
    local subjects = compilation and compilation.ok and self:subjects(compilation.program) or {}
    coverage.new(subjects):count(self.tally)
    if subjects[1] or not self.bench.machine then
      table.insert(self.gaps, path .. ": no script runs this spec\n")
    end
  end
end

---@param least? number
---@return boolean has_passed
function Testing:conclude(least)
  local count = { passed = 0, failed = 0, broken = 0 }
  for _, suite in ipairs(self.suites) do
    for _, result in ipairs(suite.results) do
      count[result.verdict] = count[result.verdict] + 1
    end
  end
  local gaps, reached = table.concat(self.gaps), coverage.show(self.tally)
  self.bench.print(gaps ~= "" and "\nNot reached:\n" .. gaps or "")
  self.bench.print(("\nScripts: %d passed, %d failed, %d broken\n"):format(count.passed, count.failed, count.broken))
  self.bench.print(self.tally.states > 0 and ("Reached: %s\n"):format(reached) or "")
  local is_enough = not least or coverage.reaches(self.tally, least)
  if least then
    local message = ("the scripts reach less than the %g%% that --min-coverage asks for"):format(least)
    local result =
      { name = "coverage", verdict = is_enough and "passed" or "failed", message = message, details = gaps }
    table.insert(self.suites, { name = "coverage", results = { result } })
    self.bench.complain(is_enough and "" or "detent: error: " .. message .. "\n")
  end
  return is_enough and count.failed + count.broken == 0
end

---@return string xml the results so far
function Testing:junit()
  return junit.document(self.suites)
end

return testing
