-- Work is counted in instructions of Lua's virtual machine, which is the same on every computer and under any load.

local compile = require("support.compile")
local pipeline = require("pipeline")
local diagnostic = require("base.diagnostic")
local parse_script = require("pipeline.script")
local session = require("script.session")
local source = require("base.source")
local tree = require("base.tree")

local shapes = dofile("tests/scale/shapes.lua")

local SMALL, LARGE = 40, 320
local MOST_GROWTH = LARGE / SMALL * 1.25

local function work_of(job, ...)
  local count = 0
  debug.sethook(function()
    count = count + 1
  end, "", 100)
  local ok, result = pcall(job, ...)
  debug.sethook()
  assert(ok, result)
  return count, result
end

local function costs(shape, size)
  local script = source.new("test.run", "send go\nsend back\ntick 10ms\nsend go\n")
  local work_to_check, checked = work_of(compile.must, shape.spec(size), { stop_after = "check" })
  local found = { check = work_to_check }
  local machine = checked.program.main
  found.run = work_of(session.run, machine, session.with_start(parse_script(script, machine, diagnostic.report())))
  for _, opt in ipairs({ "speed", "size" }) do
    local work, built = work_of(pipeline.resume, checked, { options = { opt = opt } })
    found["work for " .. opt], found["output for " .. opt] = work, #built.output.source + #built.output.header
  end
  return found
end

describe("eight times the spec costs about eight times as much #slow", function()
  setup(function()
    compile.must(shapes[1].spec(2)) -- loads the passes
  end)

  for _, shape in ipairs(shapes) do
    it("for the shape " .. shape.name, function()
      local small, large = costs(shape, SMALL), costs(shape, LARGE)
      for what, cost in pairs(large) do
        assert(cost <= small[what] * MOST_GROWTH, ("%s grew from %d to %d"):format(what, small[what], cost))
      end
    end)
  end
end)

describe("a deep machine", function()
  it("builds at the greatest depth", function()
    local depth = require("base.limits").state_depth
    local lines = {}
    for index = 1, depth do
      lines[index] = ("state s%d {"):format(index)
    end
    local spec = "machine m {\nevent go\n" .. table.concat(lines, "\n") .. "\non go -> s1\n" .. ("}\n"):rep(depth + 1)
    assert.truthy(compile.must(spec).output.header:find("M_ST_S" .. depth, 1, true))
  end)

  it("has the ancestors that a walk finds", function()
    local comb = {}
    for index = 1, 40 do
      comb[index] = ("state s%d {\nstate leaf%d"):format(index, index)
    end
    local spec = "machine m {\n" .. table.concat(comb, "\n") .. "\n" .. ("}\n"):rep(41)
    local states = compile.must(spec, { stop_after = "check" }).program.main.states
    for _, a in ipairs(states) do
      for _, b in ipairs(states) do
        local ancestor, below = a, nil
        while not tree.contains(ancestor, b) do
          ancestor, below = ancestor.parent, ancestor
        end
        assert(tree.common_ancestor(a, b) == ancestor, a.name .. " and " .. b.name)
        assert(not below or tree.child_toward(ancestor, a) == below, a.name .. " and " .. b.name)
      end
    end
  end)

  it("sees the closest of two variables with one name", function()
    local lines = { "machine m {\nevent go\nvar x: i32" }
    for index = 1, 60 do
      local use = index < 30 and "x = 1" or "x = true"
      lines[#lines + 1] = ("state s%d {\n%s\non go do { %s }"):format(index, index == 30 and "var x: bool" or "", use)
    end
    local states =
      compile.must(table.concat(lines, "\n") .. ("\n}"):rep(61), { stop_after = "check" }).program.main.states
    for index, state in ipairs(states) do
      assert.equal(index < 30 and states[1].parent or states[30], state.rows[1].action[1].var.owner)
    end
  end)
end)

describe("a long condition that every leaf inherits", function()
  local function copies(terms)
    local lines, condition = { "machine m {\nevent go\nvar x: i32" }, {}
    for index = 1, terms do
      condition[index] = "x != " .. 1000 + index
    end
    lines[2] = ("on go if %s -> s1"):format(table.concat(condition, " and "))
    for index = 1, 200 do
      lines[#lines + 1] = ("state s%d { on go if x == %d -> s%d }"):format(index, index, index % 200 + 1)
    end
    return select(2, compile.must(table.concat(lines, "\n") .. "\n}").output.source:gsub("vars.x != 1001", ""))
  end

  it("is written once, where a short one is written for each", function()
    assert.is_true(copies(2) >= 200)
    assert.equal(1, copies(100))
  end)
end)
