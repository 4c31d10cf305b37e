local compile = require("support.compile")
local shell = require("support.shell")

local function blocks(page, language)
  local found = {}
  for block in shell.read(page):gmatch("\n```" .. language .. "\n(.-\n)```") do
    found[#found + 1] = block
  end
  return found
end

describe("the manual", function()
  for page in shell.must("ls *.md docs/*.md 2>/dev/null || true"):gmatch("[^\n]+") do
    for index, spec in ipairs(blocks(page, "hsm")) do
      it(("has a spec %d in %s that compiles without a warning"):format(index, page), function()
        assert.equal("", compile.rendered(compile.run(spec, { lints = true }).report))
      end)
    end
  end

  it("has a tutorial that does what it says", function()
    local page, folder = "docs/tutorial.md", shell.scratch()
    finally(function()
      shell.remove(folder)
    end)
    shell.write(folder .. "/door.hsm", blocks(page, "hsm")[1])
    shell.write(folder .. "/door.run", blocks(page, "run")[1])
    shell.write(folder .. "/main.c", blocks(page, "c")[1])
    local function follow(commands)
      return shell.must("set -e; cd %s\n%s", shell.quote(folder), commands)
    end
    follow("ln -s " .. shell.quote(shell.ROOT .. "/gen") .. " gen")
    follow(blocks(page, "sh")[1])
    assert.equal(blocks(page, "output")[1], follow(blocks(page, "sh")[2]))
  end)
end)
