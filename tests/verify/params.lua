-- A search takes any value in the range of a param, and the default of one that has none.

local commands = dofile("tests/verify/commands.lua")

local verify, fails = commands.verify, commands.fails

local LIFT = [[machine m { param step: u8 %s = 2; var floor: u8; event up; invariant floor <= 12
  state a { on up if floor < 10 do { floor += step } } }]]

local CREW = [[param reach: u8 in 1..%d = 1
  machine arm { param slack: u8 in 0..1 = 0; var at: u8; event go; invariant at < 4
    state a { on go do { at = reach + slack } } }
  machine m { event go; %s }]]

describe("detent verify, with params,", function()
  before_each(commands.open)
  after_each(commands.close)

  it("takes the default of one without a range, and says so", function()
    verify(LIFT:format(""), "", 0, "proved", "the param step is 2")
    assert.matches("set step = 7\n", fails(LIFT:format(""), "--range step=1..7"))
  end)

  it("takes each value in a range, for the whole run", function()
    verify(LIFT:format("in 1..3"), "", 0, "proved", "step is in 1..3", "no param changes")
    assert.matches("set step = [56]\n", fails(LIFT:format("in {1..3, 5, 6}"):gsub("<= 12", "<= 11"), ""))
  end)

  it("gives one value to members and hosted machines", function()
    for _, inside in ipairs({
      "member arms: arm[2]; on go do { send arms.go }; invariant arms[0].at == arms[1].at",
      "member arms: arm spawned; on go do { spawn arms; send arms.go }",
      "state s { update repeat machine arm }",
    }) do
      verify(CREW:format(2, inside), "--allow warnings", 0, "proved")
      local script = fails(CREW:format(3, inside), "--allow warnings")
      assert.matches("set reach = 3\n", script)
      assert.matches("set arm.slack = 1\n", script)
    end
  end)

  it("covers a stretch of floats that is only compared, and proves nothing from samples of one", function()
    local spec = "machine m { param g: f32 in 0..%s = 1.0; var n: f32; event e; state a { on e %s -> b }; state b\n"
      .. "invariant not in(b) }"
    verify(spec:format("7.5", "if g > 7.5"), "--allow warnings", 0, "proved")
    assert.matches("set g = ", fails(spec:format("7.75", "if g > 7.5"), "--allow warnings"))
    verify(spec:format("100", "if g * g > 1370.0 and g * g < 1371.0"), "--allow warnings --timeout 5", 3, "not proved")
  end)
end)
