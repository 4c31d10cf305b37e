-- What the language server answers about arrays, structs, actions, functions and locals. "§" marks the cursor.

local built_ins = require("lsp.built_ins")
local editor = require("support.editor")
local list = require("base.list")

local LIBRARY = [[
struct vec { x: f32, y: f32 }
const spare_count: u8 = 2
struct spare { places: vec[spare_count] }
function unused(v: vec): f32 { var half: f32 = v.x / 2; return half }
]]

local SPEC = [[
import "lib"
enum heading { left = -1, ahead, lost = 300 }
struct body { at: vec, marks: u8[3], trail: vec[2][2] }
extern const MOST: u8 = 4
extern struct frame "struct frame" { size: u8, next: ptr frame }
function scaled(v: vec, by: f32): vec { return vec(x = v.x * by) }
machine m {
  var crowd: body[2]
  var rx: ptr frame
  var facing: heading = heading.ahead
  event push(force: vec)
  action step(far: f32, f: ptr frame) {
    var sum: vec
    for i in 0..len(crowd) - 1 { sum.x += crowd[i].at.x }
    crowd[0].at = scaled(sum, min(far, MOST))
  }
  state idle {
    any { on push do { var sum: f32 = force.y; step(sum, rx) } }
    when rx.size > 0 -> idle
  }
}
]]

local function opened(old, new)
  local from, to = assert(SPEC:find(old, 1, true))
  return editor.start({ ["lib.hsm"] = LIBRARY }):open("m.hsm", SPEC:sub(1, from - 1) .. new .. SPEC:sub(to + 1))
end

local function at(excerpt)
  return opened(excerpt:gsub("§", ""), excerpt)
end

local function places(locations)
  return table.concat(
    list.map(locations or {}, function(location)
      return location.uri:match("(%w+)%.hsm") .. ":" .. location.range.start.line + 1
    end),
    " "
  )
end

describe("with data, the language server", function()
  it("finds declarations", function()
    for excerpt, expected in pairs({
      ["vec(§x = v"] = "lib:1",
      ["return §vec("] = "lib:1",
      ["[i].§at.x"] = "m:3",
      ["crowd[§i]"] = "m:14",
      ["scaled(§sum"] = "m:13",
      ["step(§sum"] = "m:18",
      ["min(§far"] = "m:12",
      ["rx: ptr §frame"] = "m:5",
      ["crowd: §body[2]"] = "m:3",
      ["= §scaled"] = "m:6",
      ["; §step("] = "m:12",
      ["rx.§size"] = "m:5",
    }) do
      assert.equal(expected, places(at(excerpt):at_cursor("definition")), excerpt)
    end
  end)

  it("finds references, also in what nothing uses", function()
    assert.equal("lib:4 m:6 m:6 m:14 m:14", places(at("sum.§x"):at_cursor("references")))
    assert.equal("lib:3 lib:4 m:3 m:3 m:6 m:6 m:6 m:11 m:13", places(at("at: §vec"):at_cursor("references")))
  end)

  it("shows sizes, numbers and built-in functions", function()
    for excerpt, expected in pairs({
      ["crowd: §body"] = "struct body { at: vec, marks: u8[3], trail: vec[2][2] } // 44 bytes",
      ["len(§crowd"] = "var crowd: body[2] // 88 bytes",
      ["[i].§at"] = "at: vec // in body, 8 bytes",
      ["rx: ptr §frame"] = 'extern struct frame "struct frame" { size: u8, next: ptr frame }',
      ["facing: §heading"] = "enum heading { left = -1, ahead, lost = 300 } // 2 bytes",
      ["§lost"] = "heading.lost // 300",
      ["heading.§ahead"] = "heading.ahead // 0",
      ["crowd[§i]"] = "for i in 0..len(crowd) - 1 // u8",
      ["scaled(§sum"] = "var sum: vec // in step, 8 bytes",
      ["; §step("] = "action step(far: f32, f: ptr frame)",
      ["= §scaled"] = "function scaled(v: vec, by: f32): vec // 8 bytes",
      ["§min("] = "min(a, b)",
    }) do
      assert.equal(expected, at(excerpt):at_cursor("hover").contents.value:match("\n(.-)\n```"))
    end
    local hidden = opened("event push", "hook min(a: f32, b: u8): f32; enter { §min(1, 2) }; event push")
    assert.matches("hook min", hidden:at_cursor("hover").contents.value)
  end)

  it("describes every built-in function of the checker", function()
    local checked = require("check.built_ins")
    assert.same(list.sorted_keys(checked), list.sorted_keys(built_ins))
    for name, built_in in pairs(checked) do
      assert.equal(table.concat(built_in.params, ", "), built_ins[name].signature:match("%((.*)%)"))
    end
  end)

  it("outlines structs, actions and functions, without their locals", function()
    assert.equal(
      "heading left ahead lost body at marks trail MOST frame size next scaled m crowd rx facing push step idle",
      table.concat(list.names(at("§import"):at_cursor("documentSymbol")), " ")
    )
  end)

  it("renames a field, even to a reserved word, and one of two locals of a name", function()
    local files = assert(at("vec(§x = v"):rename("in"))
    assert.same(
      { ["m.hsm"] = SPEC:gsub("%f[%w]x%f[%W]", "in"), ["lib.hsm"] = (LIBRARY:gsub("%f[%w]x%f[%W]", "in")) },
      files
    )
    assert.equal(SPEC:gsub("sum: f32", "n: f32"):gsub("%(sum, rx", "(n, rx"), at("step(§sum"):rename("n")["m.hsm"])
    assert.equal(SPEC:gsub('%f[%w]frame([^"])', "packet%1"), at("rx: ptr §frame"):rename("packet")["m.hsm"])
  end)

  it("refuses to rename what C names, or to hide another name", function()
    for _, case in ipairs({
      { "rx.§size", "length", "C's name" },
      { "far, §MOST", "LIMIT", "C's name" },
      { "sum.§x", "y", "already a field" },
      { "crowd[§i]", "sum", "already a variable" },
      { "scaled(§sum", "MOST", "" },
      { "= §scaled", "min", "" },
    }) do
      local files, problem = at(case[1]):rename(case[2])
      assert.is_nil(files, case[1])
      assert.matches(case[3], problem)
    end
  end)

  local function offered(client, rank)
    local labels = list.map(client:at_cursor("completion"), function(item)
      return item.sortText:sub(1, 1) == rank and item.label or nil
    end)
    return table.concat(labels, " ")
  end
  local IN_ACTION, IN_STATE, IN_FILE =
    "crowd[0].at = scaled(sum, min(far, MOST))", "when rx.size > 0 -> idle", "machine m"
  local TYPES = "body bool f32 f64 frame heading i16 i32 i64 i8 ptr result spare str u16 u32 u64 u8 vec"

  it("completes names in unfinished text", function()
    local VALUES = "MOST body crowd f facing far frame heading rx scaled spare spare_count sum unused vec"
    for _, case in ipairs({
      { IN_ACTION, "sum.§", "x y" },
      { IN_ACTION, "crowd[u8(far)].§", "at marks trail" },
      { IN_ACTION, "crowd.§", "" },
      { IN_ACTION, "sum = crowd[0].trail[1].§", "" },
      { IN_ACTION, "sum.x = crowd[0].trail[1][crowd[1].marks[0]].§", "x y" },
      { IN_ACTION, "if f.next.next.s§", "next size" },
      { IN_ACTION, "sum.x = min(1, scaled(sum, 2).§", "x y" },
      { IN_ACTION, "sum.x = vec(1, 2).§", "x y" },
      { IN_ACTION, "sum.x = vec.§", "" },
      { IN_ACTION, "if (far > 0 ? rx : f).§", "next size" },
      { IN_ACTION, "if true { var sum: body; sum.§ }", "at marks trail" },
      { IN_ACTION, "facing = heading.§", "ahead left lost" },
      { IN_ACTION, "§", "crowd f facing rx step sum" },
      { IN_ACTION, "sum.x = §", VALUES },
      { IN_ACTION, "crowd[§", VALUES },
      { IN_ACTION, "for k in 0..§", VALUES },
      { IN_ACTION, "sum = vec(§", VALUES .. " x y" },
      { IN_ACTION, "for k in 0..1 { var z: u8; z = § }", VALUES:gsub("heading", "heading k") .. " z" },
      { IN_ACTION, "var z: §", TYPES },
      { IN_ACTION, "for §", "" },
      { IN_STATE, "on push if force.§", "x y" },
      { IN_STATE, "var p: ptr §", "body frame spare vec" },
      { IN_FILE, "function g(p: ptr §\nmachine m", "body frame spare vec" },
      { IN_FILE, "function g(): §\nmachine m", TYPES },
      { IN_FILE, "function g(b: body): f32 { return b.at.§ }\nmachine m", "x y" },
      { "size: u8, next", "size: u8, on: §, next", (TYPES:gsub("frame ", "")) },
      { "size: u8, next", "size: u8, § next", "" },
    }) do
      assert.equal(case[3], offered(opened(case[1], case[2]), "1"), case[2])
    end
  end)

  it("completes keywords and built-in functions", function()
    assert.matches("for var return", offered(opened(IN_ACTION, "§"), "2"))
    assert.matches("abs blocked clamp count len max min random seconds", offered(opened(IN_ACTION, "return §"), "2"))
    assert.equal("in", offered(opened(IN_ACTION, "for k §"), "2"))
    assert.equal("const struct", offered(opened(IN_FILE, "extern §\nmachine m"), "2"))
    assert.matches("struct .*function .*action", offered(opened("event push(force: vec)", "§"), "2"))
  end)

  it("answers wherever a spec breaks off", function()
    local client = editor.start({ ["lib.hsm"] = LIBRARY })
    for length in SPEC:gmatch("()[[(.{]") do
      client:open("m.hsm", SPEC:sub(1, length) .. "§")
      for _, method in ipairs({ "completion", "hover", "documentSymbol" }) do
        assert.is_nil(select(2, client:at_cursor(method)))
      end
    end
  end)
end)
