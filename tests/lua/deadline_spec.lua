-- What `next_deadline` answers on the interpreter. The random machines hold the C against that.

local compile = require("support.compile")
local interp = require("interp")

describe("the deadline", function()
  -- The answer, after which ticks of which machine.
  for _, case in ipairs({
    { 0, {}, "state a { when dt > 5 -> a }" },
    { 6, { 4 }, "state a { after 10ms if dt > 99 -> a }" },
    { 0, { 10 }, "state a { after 10ms if dt > 99 -> a }" },
    { 0xFFFFFFFF, {}, "var dt: u32; state a { when dt > 5 -> a }" },
    { 20, { 10 }, "status s for 1s; state a { enter { apply s for 30ms } }" },
    { 0xFFFFFFFF, {}, "status s; state a { enter { apply s for 30ms; apply s } }" },
    { 68, { 132 }, "clock ms carry; state a { after 100ms -> a }" },
    { 0, { 250 }, "clock ms carry; state a { after 100ms -> a }" },
    {
      0xFFFFFFFF,
      {},
      "authority p, q; var x: bool readable p; var y: bool readable q; state a { when x and y and elapsed > 5 -> a }",
    },
  }) do
    it(("is %d for: %s"):format(case[1], case[3]), function()
      local program = compile.must("machine m { " .. case[3] .. " }", { stop_after = "check" }).program
      local instance = interp.new(program.main, {})
      instance:start()
      for _, time in ipairs(case[2]) do
        instance:tick(time)
      end
      assert.equal(case[1], instance:next_deadline())
    end)
  end
end)
