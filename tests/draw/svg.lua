-- What Graphviz makes of the diagrams.

local compile = require("support.compile")
local lxp = require("lxp")
local shell = require("support.shell")

--- Parses the SVG that `detent draw` prints, and answers how often each id occurs, and each line of text.
local function picture(arguments)
  local ids, texts, text = {}, {}, nil
  local parser = lxp.new({
    StartElement = function(_, name, attributes)
      assert(name:find("^svg$") or (" g text path polygon polyline ellipse "):find(" " .. name .. " "), name)
      ids[attributes.id or ""] = (ids[attributes.id or ""] or 0) + 1
      text = ""
    end,
    CharacterData = function(_, data)
      text = text and text .. data
    end,
    EndElement = function(_, name)
      texts[name == "text" and text or ""] = true
    end,
  })
  assert(parser:parse(shell.must("%s draw --format svg %s", shell.DETENT, arguments)))
  assert(parser:parse())
  return ids, texts
end

describe("the SVG", function()
  for path in shell.must("ls specs/guard/*.hsm specs/player/*.hsm specs/npc/*.hsm tests/draw/*.hsm"):gmatch("%S+") do
    it("has one element for each state and row of " .. path, function()
      local machine, ids = compile.must(shell.read(path), { stop_after = "check" }).program.main, picture(path)
      for index = 0, #machine.states do
        assert.equal(1, ids["state-" .. index])
      end
      for _, row in ipairs(machine.rows) do
        assert.equal(1, ids["row-" .. (row.original or row).index])
      end
    end)
  end

  it("has one element for each member and row of an owner", function()
    local ids, texts = picture("tests/cases/members.hsm")
    assert.same({ 1, 1, 1, 1 }, { ids["member-1"], ids["member-2"], ids["row-4"], ids["row-4-2"] })
    assert.is_true(texts["bell[3]"] and texts["single → [at].ring"])
  end)

  it("keeps the ids of rows that share an arrow", function()
    local ids = picture("specs/player/player.hsm --depth 1")
    assert.same({ 1, 1, 1 }, { ids["row-4"], ids["row-5"], ids["row-6"] })
  end)

  it("shows names and labels as they are written", function()
    local _, texts = picture("tests/draw/markup.hsm")
    for _, line in ipairs({ [[q"uo\te \N \G \n <b>&amp;</b>]], [[<<fork>> \]], "größe 状态 😀", "[a](b) ]]>" }) do
      assert(texts[line], line)
    end
  end)

  it("replaces an earlier drawing", function()
    local folder = shell.scratch()
    finally(function()
      shell.remove(folder)
    end)
    shell.must("%s draw specs/game/game.hsm -o %s/a.svg", shell.DETENT, folder)
    shell.must("%s draw specs/link/link.hsm -o %s/a.svg", shell.DETENT, folder)
    assert.matches("^<svg.*>backing_off<", shell.read(folder .. "/a.svg"))
  end)
end)
