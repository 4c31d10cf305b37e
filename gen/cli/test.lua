-- `detent test`

local diagnostic = require("base.diagnostic")
local files = require("cli.support.files")
local list = require("base.list")
local pipeline = require("pipeline")
local source = require("base.source")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local test = {
  summary = "Run all the scripts in some folders, and report what they miss.",
  description = "Runs every .run file under the folders, and lists the states and rows that none reached. "
    .. "A script's spec is the one that a line '// spec: FILE' names, or else the one with the script's name, "
    .. "or else its folder's.",
}

function test.configure(command)
  command:argument("place", "A folder to search, or a script; the current folder by default."):args("*")
  command:option("--spec", "Run every script against this spec."):argname("<file>")
  command:option("--junit", "Also write the results as JUnit XML."):argname("<file>")
  command
    :option("--min-coverage", "Fail unless this share of the states, and of the rows, is reached.")
    :argname("<percent>")
  command:flag("--compiled", "Run the generated C, built with CC and CFLAGS, instead of the interpreter.")
  spec.add_reading_options(command)
  spec.add_build_options(command)
end

---One call of `detent test`.
---@class Testing
---@field args table
---@field suites TestSuite[]
---@field tally Tally
---@field gaps string[]
---@field is_used table<string, boolean> the specs that a script ran, and their imports
local Testing = {}
Testing.__index = Testing

---@param path string
---@return Compilation? compilation
---@return string? why_not if it cannot even be read
function Testing:check(path)
  local reader = spec.reader(self.args)
  local bytes, why_not = reader.read(path)
  if not bytes then
    return nil, ("cannot read '%s': %s"):format(path, why_not)
  end
  return system.attempt(pipeline.compile, { path = path, reader = reader, stop_after = "check", needs_machine = true })
end

---@param paths string[]
---@return string[] paths of the specs that have a machine, and that none of the others imports
function Testing:mains(paths)
  local is_part = {}
  for _, path in ipairs(paths) do
    local compilation = self:check(path)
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
local function record(suite, result)
  table.insert(suite.results, result)
  system.print(("%-7s%s: %s\n"):format(BADGES[result.verdict], result.name, result.message))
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
---@param player Player
---@param reached Coverage
function Testing:run_script(suite, script, player, reached)
  local playing, why_not = system.attempt(player.play, player, source.new(script.path, script.text))
  if why_not then
    record(suite, { name = script.path, verdict = "broken", message = why_not:match("[^\n]*"), details = why_not })
    io.stderr:write(why_not:match("\n(.*)") or "")
    return
  end
  local report = playing.report
  record(suite, {
    name = script.path,
    verdict = not playing.commands and "broken" or report.errors > 0 and "failed" or "passed",
    message = playing.summary or report:sorted()[1].message,
    details = rendered(report),
  })
  spec.show(report, self.args)
  if playing.commands then
    reached:add(playing.commands)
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

---@param path string
---@param scripts FoundScript[]
function Testing:run_spec(path, scripts)
  local suite, compilation, why_not = { name = path, results = {} }, self:check(path)
  table.insert(self.suites, suite)
  self.is_used[path] = true
  for _, file in ipairs(compilation and compilation.files or {}) do
    self.is_used[file.source.path] = true
  end
  if not (compilation and compilation.ok) then
    local message = why_not or ("its spec, %s, has errors"):format(path)
    local details = compilation and rendered(compilation.report)
    for _, script in ipairs(scripts) do
      record(suite, { name = script.path, verdict = "broken", message = message, details = details })
    end
    return compilation and spec.show(compilation.report, self.args)
  end
  local player = require("cli.support.player").new(compilation, self.args)
  local reached = require("script.coverage").new(player.machine)
  for _, script in ipairs(scripts) do
    self:run_script(suite, script, player, reached)
  end
  self:add_coverage(suite, reached)
  system.clean_up()
end

---@param scripts FoundScript[]
function Testing:run_all(scripts)
  local order, by_spec, orphans = {}, {}, { name = "scripts without a spec", results = {} }
  for _, script in ipairs(scripts) do
    if not script.spec then
      record(orphans, { name = script.path, verdict = "broken", message = script.problem })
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
    local compilation = self:check(path)
    if compilation and compilation.ok then
      require("script.coverage").new(compilation.program.main):count(self.tally)
    end
    table.insert(self.gaps, path .. ": no script runs this spec\n")
  end
end

---@param least? number
---@return boolean has_passed
function Testing:conclude(least)
  local coverage = require("script.coverage")
  local count = { passed = 0, failed = 0, broken = 0 }
  for _, suite in ipairs(self.suites) do
    for _, result in ipairs(suite.results) do
      count[result.verdict] = count[result.verdict] + 1
    end
  end
  local gaps, reached = table.concat(self.gaps), coverage.show(self.tally)
  system.print(gaps ~= "" and "\nNot reached:\n" .. gaps or "")
  system.print(("\nScripts: %d passed, %d failed, %d broken\n"):format(count.passed, count.failed, count.broken))
  system.print(self.tally.states > 0 and ("Reached: %s\n"):format(reached) or "")
  local is_enough = not least or coverage.reaches(self.tally, least)
  if least then
    local message = ("the scripts reach less than the %g%% that --min-coverage asks for"):format(least)
    local result =
      { name = "coverage", verdict = is_enough and "passed" or "failed", message = message, details = gaps }
    table.insert(self.suites, { name = "coverage", results = { result } })
    io.stderr:write(is_enough and "" or "detent: error: " .. message .. "\n")
  end
  return is_enough and count.failed + count.broken == 0
end

---@param word? string
---@return number?
local function percentage(word)
  local percent = word and tonumber(word:match("^([%d.]+)%%?$") or "")
  if word and not (percent and percent <= 100) then
    system.refuse("--min-coverage takes a percentage from 0 to 100, not '%s'", word)
  end
  return percent
end

function test.run(args)
  local junit, least = require("script.junit"), percentage(args.min_coverage)
  local places = args.place[1] and args.place or { "." }
  if args.junit then
    files.refuse_special({ args.junit })
    files.refuse_foreign(args.junit, junit.is_report, "is not a JUnit report, so it is not replaced")
  end
  local fields = { args = args, suites = {}, tally = require("script.coverage").no_tally(), gaps = {}, is_used = {} }
  local testing = setmetatable(fields, Testing)
  local scripts, specs = require("cli.support.suite").find(places, args.spec, function(paths)
    return testing:mains(paths)
  end)
  if not scripts[1] then
    -- An earlier run's report must not pass for this one's.
    files.write_all({ args.junit and { path = args.junit, content = junit.document({}) } })
    system.fail("there is no script (a .run file) in '%s'", table.concat(places, "' or '"))
  end
  testing:run_all(scripts)
  testing:add_untested(args.spec and {} or specs)
  local has_passed = testing:conclude(least)
  if args.junit then
    files.write(args.junit, junit.document(testing.suites))
  end
  return has_passed and 0 or 1
end

return test
