local diagnostic = require("base.diagnostic")
local parse = require("syntax.parser")
local printer = require("format.printer")
local source = require("base.source")

local function reprint(text)
  local report = diagnostic.report()
  local file = parse(source.new("spec.hsm", text), report)
  assert.same(nil, report.items[1] and report.items[1].message)
  return printer.file(file)
end

local EVERYTHING = [=[
import "parts"
include "<math.h>"
const top: i32 = -(1 + 2) * 0x10
enum surface { rail, road }
extern beep(pitch: u8, at: ptr "struct place")
condition near(gap: f32) = gap < 1.5f
extern const MOST: u8 = 4
enum kind { ping = 1, data was payload = MOST, reset }
struct vec { x: f32, in was not: f32[2][MOST] }
extern struct frame "struct frame" {
  a_field_with_a_rather_long_name: u8,
  another_field_with_a_long_name: vec[2],
  next: ptr frame,
}
const places: vec[2] = [
  vec(x = 1.0, in = [[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]),
  vec(2.0, [[1.0, 2.0, 3.0, 4.0]]),
]
function first(f: ptr frame): f32 { return f.next.another_field_with_a_long_name[0].in[1][0] }

resumable state chase(goal: state) {
  always -> goal
}

parallel machine robot {
  clock us
  limit queue 8
  event hit(damage: i32) applies dazed, "two words"
  input left, right
  authority server, client
  status dazed blocks hit for 2s while top > 0
  hook walk(): result
  const hook look(far: bool): u8 in 0..3
  var secret: u8 = 1 readable server
  action fill(n: u8) {
    var primes: u16[20] = [
      1009, 1013, 1019, 1021, 1031, 1033, 1039, 1049, 1051, 1061, 1063, 1069, 1087, 1091, 1093,
      1097,
    ]
    for i in 0..n - 1 {
      primes[i] += 1
      return
    }
  }

  state body {
    initial idle do { secret = 2 }
    any {
      "alarm": when secret == 0 -> push restart busy
    }
    map left, right to hit
    defer hit

    deep history last do {} -> idle
    state hunting = chase(idle)

    state idle {
      utility 0.5
      rank 1
      invariant in(idle) or not true
      enter {
        if secret > 1 {
          raise hit(1) after 5ms
        } else if false {} else {
          cancel hit
        }
        request resume busy
      }
      exit { apply dazed }
      discard { clear dazed }
      "count": update { secret += 1 }
      update once machine arm(reach = 2) then complete
      exposes success as reached
      finish failure -> return
      on * if secret != 0 do { beep(1, null) } -> reenter busy
    }

    state busy {
      update repeat tree selector {
        invert check secret > 3
        sequence {
          wait 1s
          walk() cancel beep(0, null)
        }
      }
      every 1s do {}
    }

    final over failure
  }
}
]=]

describe("the printer", function()
  it("leaves canonical text of every construct as it is", function()
    assert.same(EVERYTHING, reprint(EVERYTHING))
  end)

  it("does not depend on the layout", function()
    assert.same(
      "machine m {\n  state a {\n    when not x and y -> a\n  }\n}\n",
      reprint("machine   m{state a{when !x&&y->\na;}}")
    )
  end)

  it("breaks long lists so that they parse again", function()
    local printed = reprint("machine m { event " .. ("some_event, "):rep(30) .. "last }")
    for line in printed:gmatch("[^\n]+") do
      assert.is_true(#line <= 100)
    end
    assert.same(printed, reprint(printed))
  end)
end)
