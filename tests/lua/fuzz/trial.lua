-- One trial of the fuzzer: a seed picks a file of ours and damages it, and the compiler has to answer in good order.

local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local expectations = require("script.expectations")
local listings = require("pipeline.listings")
local mutate = require("fuzz.mutate")
local pipeline = require("pipeline")
local printer = require("format.printer")
local read_script = require("pipeline.script")
local session = require("script.session")
local shell = require("support.shell")
local source = require("base.source")

local trial = { KINDS = { "spec", "script", "scxml", "calls", "plantuml", "mermaid" } }

-- A hang is told by counting Lua's instructions, so the verdict does not depend on the computer.
local MOST_INSTRUCTIONS = 500000000

local texts, samples, checked = {}, {}, {}
for path in shell.must("LC_ALL=C ls $(find specs tests/cases -name '*.hsm' -o -name '*.run')"):gmatch("[^\n]+") do
  texts[path] = shell.read(path)
  local spec = path:find("^specs") and path:gsub("([^/]*)/[^/]*$", "%1/%1.hsm") or path:gsub("run$", "hsm")
  samples[#samples + 1] = path:find("%.run$") and { spec = spec, script = path } or nil
end
local CHARTS = {
  scxml = { "every.scxml", "send power.on; tick 1500; tick 1" },
  calls = { "calls.scxml", "stub ready = true; send power(2); tick 3s; send power(1); tick 1" },
  plantuml = { "every.puml", "send CALL; tick 1; send TURN; tick 3s; tick 1" },
  mermaid = { "every.md", 'send "paid / waived"; send found; tick 60s' },
}

local function toss()
  return math.random(2) == 1
end

local function play(machine, script)
  local report = diagnostic.report()
  local commands = session.with_start(read_script(source.new("test.run", script), machine, report))
  local is_read = report.errors == 0
  if is_read then
    expectations.judge_all(commands, session.run(machine, commands), report)
  end
  compile.rendered(report)
  return is_read
end

local function build(text, path, script)
  local result = compile.run(text, { path = path, files = texts, stop_after = "check" })
  compile.rendered(result.report)
  if result.ok then
    local options = { opt = toss() and "speed" or "size", trace = toss(), lines = toss(), crowd = math.random(4) == 1 }
    compile.rendered(pipeline.resume(result, { options = options }).report)
    local file = result.files[#result.files]
    local printed = file.spellings and listings.spec(result) or printer.file(file)
    compile.must(printed, { path = path:gsub("%a+$", "hsm"), files = texts, stop_after = "check" })
    play(result.program.main, script)
  end
  return result.ok
end

--- Each answers the damaged text, and a function that tries it.
local PREPARE = {}

function PREPARE.spec(sample, donor)
  local text = mutate(texts[sample.spec]:gsub("//[^\n]*", ""), texts[donor.spec])
  return text, function()
    return build(text, sample.spec, texts[sample.script])
  end
end

function PREPARE.script(sample, donor)
  local text, path = mutate(texts[sample.script], texts[toss() and donor.script or sample.spec]), sample.spec
  return text,
    function()
      checked[path] = checked[path] or compile.must(texts[path], { path = path, files = texts, stop_after = "check" })
      return play(checked[path].program.main, text)
    end
end

for kind, chart in pairs(CHARTS) do
  local whole = shell.read("tests/lua/fuzz/" .. chart[1])
  PREPARE[kind] = function()
    local text = mutate(whole, whole)
    return text, function()
      return build(text, chart[1], chart[2])
    end
  end
end

--- Answers whether the damaged text was accepted, and a description of the fault if there was one.
function trial.run(kind, seed)
  math.randomseed(seed)
  local text, try = PREPARE[kind](samples[math.random(#samples)], samples[math.random(#samples)])
  local thread = coroutine.create(try)
  debug.sethook(thread, function()
    error("this seems never to end")
  end, "", MOST_INSTRUCTIONS)
  local ok, answer = coroutine.resume(thread)
  if ok then
    return answer
  end
  return false, ("%s, seed %d: %s\n%s"):format(kind, seed, debug.traceback(thread, tostring(answer)), text)
end

return trial
