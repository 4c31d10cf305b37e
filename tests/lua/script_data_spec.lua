-- Arrays, structs and pointers in scripts, in what explains them, and in diagrams.

local compile = require("support.compile")
local has = require("support.has")
local captions = require("diagram.captions")
local playback = require("pipeline.playback")
local shell = require("support.shell")
local source = require("base.source")

local checked = compile.must(shell.read("tests/trace/framer.hsm"), { stop_after = "check" })

local function played(script, compilation)
  return (
    compile.rendered(playback.new(compilation or checked):play(source.new("t.run", script)).report):gsub(" +", " ")
  )
end

local function typed(...)
  local said = {}
  local function say(...)
    said[#said + 1] = table.concat({ ... }, "; ")
  end
  local prompt = playback.new(checked):converse({ say = say, complain = say })
  for _, line in ipairs({ ... }) do
    said = {}
    prompt:take(line)
  end
  return (table.concat(said, "\n"):gsub(" +", " "))
end

describe("a script", function()
  it("names structs by number, and sets stretches of arrays", function()
    local script = [[
set cfg = config[1]
set config[1] = config(limit = 4)
set rx = frame[7]
set frame[7].next = frame[7]
set rx.data[1..3] = [5, 6]
send byte(9)
expect rx.next == rx and rx == frame[7] and rx != frame[8]
expect frame[7].data == [9, 5, 6] and total(config[1].key) == 0
init
expect rx == null and frame[7].len == 1
]]
    assert.equal("", played(script))
  end)

  it("is told what is wrong with the place of a set", function()
    for place, message in pairs({
      ["log[4096]"] = "1:9: error: u8[4096] has no element 4096",
      ["log[18446744073709551615]"] = "has no element 18446744073709551615",
      ["log[sum]"] = "an index in a script must be known at build time",
      ["log[0.5]"] = "an index is an integer",
      ["log[3..2]"] = "3..2 has no elements",
      ["log[1..2][0]"] = "a stretch of elements is set whole",
      ["log.len"] = "u8[4096] has no members",
      ["sum[0]"] = "u32 is not an array",
      ["rx.lenn.x[1]"] = "did you mean 'len'?",
      ["frame.len"] = "give the number of one, as in frame[1]",
      ["frame[sum].len"] = "the number of a struct must be known at build time",
    }) do
      has(played(("set %s = 1"):format(place)), message)
    end
    has(played("stub wire_rewind = { set rx.len = 1 }"), "its block can only set a numbered struct")
  end)

  it("is told how to write a member of an enum", function()
    for _, line in ipairs({ "set own.kind = ping", "set own = frame(kind = ping)", "expect own.kind == ping" }) do
      has(played(line), "did you mean 'kind.ping'?")
    end
  end)

  it("is told which parts a failed expectation read, or which fault it met", function()
    for condition, found in pairs({
      ["rx.data[rx.len - 1] == 3"] = "rx.data[1] = 8, rx.len = 2 [",
      ["total([rx.len]) == 0"] = "total([rx.len]) = 2, rx.len = 2 [",
      ["log == [0, 4]"] = "log[1] = 0 [",
      ["rx.next.len == 0"] = "that rx.next is null",
      ["log[sum + 5000] == 0"] = "that the index 5000 is out of range for u8[4096]; sum = 0",
      ["kind(sum) == kind.ping"] = "that 0 is no member of the enum 'kind'",
    }) do
      has(played("set rx = frame(len = 2, data = [9, 8])\nexpect " .. condition), "but found " .. found)
    end
  end)

  it("cannot ask a function for the time in a state", function()
    local other = compile.must(shell.read("tests/cases/subroutines.hsm"), { stop_after = "check" })
    has(played("expect is_late(5)", other), "t.run:1:8: error: ")
  end)
end)

describe("the prompt", function()
  local SETTINGS = { "set cfg.limit = 20", "set rx.len = 8" }

  it("gives parts as reasons, and the place and the action of a fault", function()
    local said = typed(SETTINGS[1], SETTINGS[2], "send byte(1)")
    has(said, "is true (rx.len = 8, cfg.limit = 20)")
    assert.matches("fault the index 8 is out of range for u8%[8%], in the action 'take' %[.*:39%]", said)
    has(said, "Faulted (an index out of range)")
  end)

  it("judges conditions that read through pointers, without faulting", function()
    has(typed("now"), "[not now: it would fault: rx is null]")
    has(typed(SETTINGS[2], "set cfg.limit = 2", "now"), "is false (rx.len = 8, cfg.limit = 2)]")
  end)

  it("tells a long loop and a large array in a few lines, and all of one on request", function()
    local said = typed("send fill")
    has(said, "set log[3] = 3 (was 0)\n ... 3992 more of the kind\n set log[3996] = 157 (was 0)")
    assert.is_true(#said < 600)
    has(
      typed("send fill", "set rx = frame[2]", "vars"),
      "15, ... 4080 more]\n",
      "rx = frame[2], which is frame(len = 0,"
    )
    has(typed("send fill", "vars log"), "157, 159, 159]")
    has(typed("vars lag"), "did you mean 'log'?")
    has(typed("rx.data[2] = 3"), "did you mean 'set rx.data[2] = 3'?")
  end)
end)

describe("a diagram", function()
  it("has the locals, loops, parts and calls of a state's blocks", function()
    local text = [[
machine m {
  var a: u8[4]
  action reset(n: u8) { a[n] = 0 }
  state s {
    enter { var n: u8 = min(a[0], 3) }
    exit { for i in 0..3 { reset(i) } }
    update { a[1] += 1 }
  }
}]]
    local state = compile.must(text, { stop_after = "check" }).program.main.states[1]
    local drawn = table.concat(captions.flatten(captions.facts(state, "ms"), tostring), " ")
    has(drawn, "var n: u8 = min(a[0], 3)", "for i in 0..3 { reset(i) }", "a[1] += 1")
  end)
end)
