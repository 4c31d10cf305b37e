local planted = require("random.planted")
local shell = require("support.shell")

local function differential(arguments)
  return shell.run("CFLAGS=%s lua5.4 tests/lua/random/main.lua %s", shell.quote(shell.STRICT), arguments)
end

local function agree(first, count, options)
  local status, output = differential(("%d %d --rotate %s"):format(first, count, options))
  assert.equal(count .. " passed, 0 failed\n", output)
  assert.equal(0, status)
end

describe("random machines", function()
  it("run the same on the interpreter and in every kind of build", function()
    agree(1, 10, "")
  end)

  it("do so in greater numbers #slow", function()
    agree(11, 35, "")
  end)

  it("break the same invariants at the same steps #slow", function()
    agree(1, 9, "--invariants")
  end)

  it("run the same when their hooks call them or their hosts #slow", function()
    agree(101, 18, "--callbacks")
  end)

  for _, name in ipairs(planted.NAMES) do
    it("catch the planted bug " .. name .. " #slow", function()
      local status, output = differential("1 100 --no-shrink --plant " .. name)
      assert.matches(name .. ": caught by seed", output, 1, true)
      assert.equal(0, status)
    end)
  end

  it("shrink to a small spec when they fail #slow", function()
    local _, output = differential("1 100 --plant subtraction-added")
    assert.matches("machine subject {", output, 1, true)
    assert.is_true(select(2, output:gsub("\n", "")) < 30, output)
  end)
end)
