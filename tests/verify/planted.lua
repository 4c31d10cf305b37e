-- The search runs the code that ships, so a bug that is planted in an optimisation costs a machine its proof.

local compile = require("support.compile")
local counterexample = require("pipeline.counterexample")
local expr = require("base.expr")
local ir = require("ir")
local known = require("step.known")
local strategy = require("verify.strategy")
local system = require("cli.support.system")
local verify = require("verify")
local walk = require("ir.walk")

local COUNTER = [[machine m { var n: u8; event go
  state a { invariant n == 0; on go do { n += 5 } -> b }
  state b { invariant n == 5; on go do { n = 0 } -> a } }]]

local function verdict(spec, build)
  local machine = compile.must(spec, { stop_after = "check" }).program.main
  local spin = require("cli.support.spin").new(256, function() end)
  local function patiently()
    return 600
  end
  return strategy.decide({
    translate = function(precision)
      return verify.translate(machine, { internal = {} }, precision, build)
    end,
    search = function(attempt)
      return spin:search(attempt, patiently)
    end,
    replay = counterexample.replay,
    seconds_left = patiently,
  })
end

describe("detent verify, with a bug", function()
  local uproot

  local function plant(owner, key, bug)
    local sound = owner[key]
    owner[key] = function(...)
      return bug(sound, ...)
    end
    function uproot()
      owner[key] = sound
    end
  end

  local function plant_in_pass(name, bug)
    require("opt." .. name)
    plant(package.loaded, "opt." .. name, bug)
  end

  --- The C fails where the interpreter does not, so there is no counterexample either.
  local function loses_proof(spec, build)
    assert.equal("undecided", verdict(spec, build).outcome)
    uproot()
    assert.equal("proved", verdict(spec, build).outcome)
  end

  --- Has a pass put 6 for 5 in the tables that it makes.
  local function miscounting(pass, plan)
    local is_old = {}
    for _, data in ipairs(select(2, walk.reachable(plan))) do
      is_old[data] = true
    end
    pass(plan)
    for _, data in ipairs(select(2, walk.reachable(plan))) do
      for _, entry in ipairs(is_old[data] and {} or data.entries) do
        entry.value = expr.rewrite(entry.value, function(node)
          return expr.is(node, 5) and not node.symbol and ir.value(6, node.type) or nil
        end)
      end
    end
  end

  after_each(function()
    uproot()
    system.clean_up()
  end)

  it("in the cells that have become data", function()
    plant_in_pass("data_cells", miscounting)
    assert.equal("proved", verdict(COUNTER, "size").outcome)
    loses_proof(COUNTER)
  end)

  it("in the bytecode of the compact build", function()
    local spec = [[machine m { var n: u8; var k: u8; event go; invariant k == n * n + n
      state a { on go do { n = 3; k = n * n + n } -> b }
      state b { on go do { n = 4; k = n * n + n } -> c }
      state c { on go do { n = 5; k = n * n + n } -> d }
      state d { invariant n == 5; on go -> a } }]]
    plant_in_pass("bytecode", miscounting)
    assert.equal("proved", verdict(spec).outcome)
    loses_proof(spec, "size")
  end)

  it("in the families of a compact build that has a table of rows", function()
    local states = {}
    for index = 1, 30 do
      local row = "state s%d { invariant n == %d; on go do { n = %d; k = n * n + n } -> s%d }"
      states[index] = row:format(index, index, index % 30 + 1, index % 30 + 1)
    end
    local spec = ("machine m { var n: u8 = 1; var k: u16 = 2; event go; invariant k == n * n + n; %s }"):format(
      table.concat(states, "\n")
    )
    plant_in_pass("families", miscounting)
    loses_proof(spec, "size")
  end)

  it("in the writes of active states that are dropped", function()
    plant_in_pass("places", function(pass, plan)
      pass(plan)
      for _, proc in ipairs((walk.reachable(plan))) do
        proc.body = walk.rewrite(proc.body, function(node)
          return node.tag == "place" and node.state.name == "b" and {} or nil
        end)
      end
    end)
    loses_proof(COUNTER)
  end)

  it("in the gate that closes around a hook", function()
    plant_in_pass("gate", function(pass, plan)
      plan.gate.finish.body = { ir.answer(plan.gate.finish.params[1]) }
      pass(plan)
    end)
    loses_proof("machine m { event go; hook beep(); state a { on go do { beep() } } }")
  end)

  it("in what a handler knows of the active states", function()
    plant(known, "is_active", function(sound, ...)
      local answer = sound(...)
      return expr.is(answer, false) and expr.TRUE or answer
    end)
    loses_proof("machine m { event go; state a { on go if in(b) -> b }; state b { invariant false } }")
  end)
end)
