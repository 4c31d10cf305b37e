-- The random machines find the bugs that are planted for them.

local differential = require("support.differential")
local planted = require("random.planted")

describe("random machines", function()
  for _, name in ipairs(planted.NAMES) do
    it("catch the planted bug " .. name, function()
      local status, output = differential("1 100 --no-shrink --plant " .. name)
      assert.matches(name .. ": caught by seed", output, 1, true)
      assert.equal(0, status)
    end)
  end

  it("shrink to a small spec when they fail", function()
    local _, output = differential("1 100 --plant subtraction-added")
    assert.matches("machine subject {", output, 1, true)
    assert.is_true(select(2, output:gsub("\n", "")) < 30, output)
  end)
end)
