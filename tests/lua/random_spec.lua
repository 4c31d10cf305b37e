local planted = require("random.planted")
local shell = require("support.shell")

local function differential(arguments)
  local flags = shell.quote(shell.STRICT)
  return shell.run("CFLAGS=%s lua5.4 tests/lua/random/main.lua %s", flags, arguments)
end

describe("random machines", function()
  it("run the same on the interpreter and in every kind of build", function()
    local status, output = differential("1 45 --rotate")
    assert.equal("45 passed, 0 failed\n", output)
    assert.equal(0, status)
  end)

  it("break the same invariants at the same steps", function()
    local status, output = differential("1 9 --rotate --invariants")
    assert.equal("9 passed, 0 failed\n", output)
    assert.equal(0, status)
  end)

  it("run the same when their hooks call them or their hosts", function()
    local status, output = differential("101 18 --rotate --callbacks")
    assert.equal("18 passed, 0 failed\n", output)
    assert.equal(0, status)
  end)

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
