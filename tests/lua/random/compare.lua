-- Runs one spec and script on the interpreter and on builds of the generated C, and finds the first difference.

local cc = require("cli.support.cc")
local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local list = require("base.list")
local pipeline = require("pipeline")
local playback = require("pipeline.playback")
local read_script = require("pipeline.script")
local session = require("script.session")
local source = require("base.source")
local system = require("cli.support.system")
local value = require("base.value")

local compare = {}

compare.BUILDS = {
  { name = "speed", options = {} },
  { name = "size, traced", options = { opt = "size", trace = true } },
  { name = "speed, traced", options = { trace = true, hooks = "table" } },
  { name = "size", options = { opt = "size" } },
  { name = "size, as rows", options = { opt = "size", rows = true } },
  { name = "crowd", options = { crowd = true } },
  { name = "tick_all and feed", options = {}, flags = "-DDRIVER_BULK" },
  { name = "plain C", options = { crowd = true }, flags = "-DDETENT_PLAIN_C" },
  { name = "minimal", options = { parts = {} } },
  { name = "minimal, size", options = { parts = {}, opt = "size" } },
}

--- The same build, checking invariants.
function compare.checking(build)
  local options = list.with(build.options, { invariants = true })
  return list.with(build, { name = build.name .. ", invariants", options = options })
end

function compare.build_named(name)
  return list.find(compare.BUILDS, function(build)
    return build.name == name
  end)
end

local function describe_instance(machine, seen)
  local parts = { "active " .. table.concat(list.names(seen.leaves), " "), "result " .. seen.result }
  for _, state in ipairs(list.join({ machine.root }, machine.states)) do
    for _, var in ipairs((seen.active[state] or not state.parent) and seen.result ~= 3 and state.vars or {}) do
      parts[#parts + 1] = var.name .. " = " .. value.show(seen.values[var], var.type)
    end
  end
  for _, var in ipairs(seen.result == 3 and machine.root.vars or {}) do
    parts[#parts + 1] = var.name .. " = " .. value.show(seen.values[var], var.type)
  end
  for _, status in ipairs(machine.statuses) do
    parts[#parts + 1] = seen.statuses[status] and "status " .. status.name
  end
  for _, member in ipairs(machine.members) do
    for place, inner in ipairs(seen.members[member]) do
      parts[#parts + 1] = ("%s[%d] (%s)"):format(member.name, place - 1, describe_instance(member.machine, inner))
    end
  end
  return table.concat(parts, "; ")
end

local function describe(machine, seen, is_traced)
  local parts = { describe_instance(machine, seen), "deadline " .. seen.deadline }
  for _, each in ipairs(seen.emitted) do
    parts[#parts + 1] = "emitted " .. session.show_call(each.output, each.args)
  end
  list.extend(parts, { "outcome " .. tostring(seen.outcome), "calls " .. table.concat(seen.calls, " ") })
  parts[#parts + 1] = seen.broken and "broken " .. seen.broken
  if is_traced then
    list.extend(
      parts,
      { "trace " .. table.concat(seen.trace, " "), ("fired %s because %s"):format(seen.fired, seen.cause) }
    )
  end
  return table.concat(parts, "; ")
end

--- The script's commands with a look at the machine after each; nil if the spec or the script is wrong.
local function prepare(spec, script)
  local checked, report = compile.run(spec, { stop_after = "check" }), diagnostic.report()
  local written = checked.ok
    and read_script(source.new("test.run", table.concat(script, "\n")), checked.program.main, report)
  if not written or report.errors > 0 then
    return nil, compile.rendered(checked.report) .. compile.rendered(report)
  end
  local commands = {}
  for _, command in ipairs(session.with_start(written)) do
    list.extend(commands, { command, { tag = "expect" } })
  end
  return checked, commands
end

local function observe(checked, commands, options, flags)
  local compilation = pipeline.resume(checked, { options = options, stem = "machine" })
  assert(compilation.ok, compile.rendered(compilation.report))
  -- A reload changes nothing that can be seen, so a build without snapshots skips it.
  local played = list.filter(commands, function(command)
    return command.tag ~= "reload" or compilation.unit.main.uses.snapshots
  end)
  return playback.driver(compilation, cc.builder(flags))(played)
end

local function difference(checked, commands, expected, build)
  local machine = checked.program.main
  local has_requests = list.find(commands, function(command)
    return command.tag == "request" or command.tag == "stub" and command.text:find("request ", 1, true)
  end)
  local options = list.with(build.options, { stubs = true, probes = true, requests = has_requests ~= nil })
  local found = observe(checked, commands, options, build.flags)
  for index, seen in ipairs(expected) do
    local wanted, got = describe(machine, seen, options.trace), describe(machine, found[index], options.trace)
    wanted = options.parts and wanted:gsub(" can=%d*", "") or wanted
    if wanted ~= got then
      return ("after command %d, '%s':\n  interpreter: %s\n  compiled:    %s"):format(
        index,
        commands[2 * index - 1].text,
        wanted,
        got
      )
    end
  end
end

--- Answers nothing if all builds agree with the interpreter; else "invalid", "broken" or "differs", a description,
--- and the build.
function compare.run(spec, script, builds)
  local checked, commands = prepare(spec, script)
  if not checked then
    return "invalid", commands
  end
  local expected = {}
  for _, build in ipairs(builds) do
    local halts = build.options.invariants or false
    expected[halts] = expected[halts] or session.run(checked.program.main, commands, halts, true)
    local ok, problem = xpcall(difference, debug.traceback, checked, commands, expected[halts], build)
    system.clean_up()
    if problem then
      return ok and "differs" or "broken", ("%s: %s"):format(build.name, problem.message or problem), build
    end
  end
end

return compare
