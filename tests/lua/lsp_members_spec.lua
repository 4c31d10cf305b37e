-- What the language server answers about members and outputs. "§" marks the cursor.

local editor = require("support.editor")
local list = require("base.list")

local LIBRARY = [[
struct vec { x: f32, y: f32 }
machine grunt {
  var id: u8
  var at: vec
  event alert(loud: bool), calm
  output seen(far: u8), "gave up"
  state idle { on alert do { emit seen(id) } -> chasing.near }
  scoped state chasing { state near { on calm do { emit "gave up" } -> idle } }
}
]]

local SPEC = [[
import "lib"
machine m {
  var last: u8
  member grunts: grunt[4](id = index) spawned
  member boss: grunt
  on grunts.seen do { last = far + index; send grunts[index].alert(true) }
  on grunts.ended do { spawn grunts(id = last) }
  state busy { update repeat machine grunt; on grunt.seen if boss.at.x > 0 and in(grunts[0].idle) }
}
]]

local function opened(old, new)
  local from, to = assert(SPEC:find(old, 1, true))
  return editor.start({ ["lib.hsm"] = LIBRARY }):open("m.hsm", SPEC:sub(1, from - 1) .. new .. SPEC:sub(to + 1))
end

local function at(excerpt)
  return opened(excerpt:gsub("§", ""), excerpt)
end

describe("with members, the language server", function()
  it("shows what each name stands for", function()
    for excerpt, expected in pairs({
      ["on §grunts.seen"] = "member grunts: grunt[4](id = index) spawned",
      ["on grunts.§seen"] = "output seen(far: u8)",
      ["on §grunt.seen"] = "machine grunt",
      ["on grunt.§seen"] = "output seen(far: u8)",
      ["on §grunts.ended"] = "member grunts: grunt[4](id = index) spawned",
      ["boss: §grunt"] = "machine grunt",
      ["= §far"] = "far: u8 // parameter of output seen",
      ["].§alert"] = "event alert(loud: bool)",
      ["spawn grunts(§id"] = "var id: u8",
      ["§boss.at"] = "member boss: grunt",
      ["boss.§at"] = "var at: vec // 8 bytes",
      ["[0].§idle"] = "state idle",
    }) do
      assert.equal(expected, at(excerpt):at_cursor("hover").contents.value:match("\n(.-)\n```"), excerpt)
    end
  end)

  it("renames a member, an output and a machine in routes, and leaves 'index' alone", function()
    assert.equal(SPEC:gsub("grunts", "crowd"), at("send §grunts"):rename("crowd")["m.hsm"])
    assert.same(
      { ["m.hsm"] = SPEC:gsub("seen", "saw"), ["lib.hsm"] = LIBRARY:gsub("seen", "saw") },
      at("on grunts.§seen"):rename("saw")
    )
    assert.equal(SPEC:gsub("grunt%f[%W]", "foe"), at("boss: §grunt"):rename("foe")["m.hsm"])
    assert.is_nil(at("far + §index"):rename("number"))
    assert.is_nil(at("on grunts.§ended"):rename("done"))
  end)

  it("outlines members", function()
    assert.equal("m last grunts boss busy", table.concat(list.names(at("§import"):at_cursor("documentSymbol")), " "))
  end)

  it("completes members, their events, outputs, variables and states", function()
    local IN_ROW, IN_MACHINE = "send grunts[index].alert(true)", "member boss: grunt"
    for _, case in ipairs({
      { IN_ROW, "send §", "boss grunts" },
      { IN_ROW, "send boss.§", "alert calm" },
      { IN_ROW, "send grunts[last].§", "alert calm" },
      { IN_ROW, "spawn grunts(§", "at id" },
      { IN_ROW, "last = §", "boss far grunts index last vec" },
      { IN_ROW, "last = grunts[1].§", "at id" },
      { IN_ROW, "last = boss.at.§", "x y" },
      { IN_ROW, "if in(§", "boss busy grunts" },
      { IN_ROW, "if in(grunts[0].§", "chasing chasing.near idle" },
      { IN_ROW, "if in(boss.chasing.§", "near" },
      { IN_MACHINE, "on grunts.§", 'ended faulted full "gave up" seen' },
      { IN_MACHINE, "member more: §", "grunt m" },
      { IN_MACHINE, "member more: grunt[2](§", "at id" },
      { IN_MACHINE, "member more: grunt[2](id = §", "grunts index last vec" },
      { IN_MACHINE, "output done\nenter { emit § }", "done" },
    }) do
      local labels = list.map(opened(case[1], case[2]):at_cursor("completion"), function(item)
        return item.sortText:sub(1, 1) == "1" and item.label or nil
      end)
      assert.equal(case[3], table.concat(labels, " "), case[2])
    end
  end)

  it("answers wherever a spec breaks off", function()
    local client = editor.start({ ["lib.hsm"] = LIBRARY })
    for length in SPEC:gmatch("()[[(.:]") do
      client:open("m.hsm", SPEC:sub(1, length) .. "§")
      for _, method in ipairs({ "completion", "hover" }) do
        assert.is_nil(select(2, client:at_cursor(method)))
      end
    end
  end)
end)
