-- Saves of owners and their outputs across edits: what `load` does, `explain_load` tells and `--against` lists.

local compare_specs = require("pipeline.comparing")
local compile = require("support.compile")
local list = require("base.list")
local shell = require("support.shell")

local OLD = [[
machine kid {
  var id: u8
  var hits: u8
  event hit
  output cried(loudness: u8)
  state calm { on hit do { hits += 1; emit cried(hits) } -> upset }
  state upset { after 50ms -> calm }
}
machine game {
  var heard: u8
  event go, listen
  output cheer(times: u8), boo
  member kids: kid[3](id = index + 1)
  member pool: kid[2] spawned
  on go do { send kids[2].hit; spawn pool(id = 9); emit cheer(4); emit boo }
  state deaf { defer kids.cried; on listen -> awake }
  state awake { on kids.cried do { heard = loudness * 10 + index } }
}]]

local RUNS_ON = "game_count_pool(&m) == 1 && game_next_deadline(&m) == 30"
  .. " && (game_send(&m, GAME_EV_LISTEN), m.vars.heard == 12)"

-- Each has pairs of a pattern and its replacement; what `holds` after the load, unless that is refused; and patterns
-- for all that is `told` and `listed`.
local EDITS = {
  {
    name = "go on after every name has changed with 'was'",
    { "kids", "twins" },
    { "member twins", "%0 was kids" },
    { "cried", "wept" },
    { "output wept", "%0 was cried" },
    { "kid%f[%W]", "child" },
    { "machine child", "%0 was kid" },
    { "cheer", "clap" },
    { "clap%(times", "clap was cheer(count was times" },
    holds = "m.members.twins[2].vars.hits == 1 && m.members.pool[0].vars.id == 9 && m.outputs.count == 2"
      .. " && m.outputs.items[0].args.clap.count == 4 && m.outputs.items[1].kind == GAME_OUT_BOO && "
      .. RUNS_ON,
  },
  {
    name = "begin the instances that are new, and bind the variables that are",
    { "kid%[3%]%(", "kid[1000](age = 2 * u16(index), " },
    { "id = index", "id = u8(index)" },
    { "%+ index", "+ u8(index)" },
    { "kid%[2%] spawned", "kid[5] spawned; member pet: kid(id = heard + 7)" },
    { "var hits", "var age: u16; %0" },
    holds = "game_count_kids(&m) == 1000 && m.members.kids[2].vars.age == 4 && m.members.kids[999].vars.age == 1998"
      .. " && kid_is(&m.members.pet, KID_ST_CALM) && m.members.pet.vars.id == 7 && "
      .. RUNS_ON
      .. " && game_send_to_pet(&m, KID_EV_HIT) == DETENT_HANDLED",
    told = "game '#member pet': [^\n]*afresh\nkid 'age': [^\n]*\ngame '#member kids': .*",
  },
  {
    name = "lose a member, and the last instances",
    { "  member pool[^\n]*", "" },
    { "spawn pool%b();", "" },
    { "kid%[3%]%b()", "kid[2]" },
    { "defer kids.cried", "defer go" },
    { "kids%[2%]", "kids[1]" },
    saved = "game_send(&m, GAME_EV_LISTEN)",
    holds = "game_count_kids(&m) == 2 && m.members.kids[1].vars.id == 2 && m.vars.heard == 12",
    told = "game '': [^\n]*dropped\ngame '#member kids': [^\n]*dropped\n",
    listed = ".*lose the member 'pool'.*",
  },
  {
    name = "are refused if a new instance would have to run an action",
    { "kid%[3%]", "kid[4]" },
    { "state calm {", "%0 enter { hits = 0 };" },
    told = "game '#member kids': an instance of the member would have to be started\n",
    listed = "[^\n]*refused since a new instance of 'kids' would have to be started",
  },
  {
    name = "are refused if a free instance must now run",
    { " spawned", "" },
    { "spawn pool%b();", "" },
    told = "game '#member pool': an instance of the member would have to be started\n",
    listed = "[^\n]*refused if an instance of 'pool' had not been spawned",
  },
  {
    name = "are refused with the reason of the instance that refuses",
    { "upset", "cross" },
    told = "game '#member kids': an instance of the member cannot be loaded\nkid '': [^\n]*state[^\n]*\n",
    listed = "[^\n]*refused in the state 'upset', which is gone",
  },
  {
    name = "are refused if an output waits from an instance that is gone",
    { "kid%[3%]", "kid[2]" },
    { "kids%[2%]", "kids[1]" },
    told = "game 'kids.cried': the instance that it came from is gone\n",
    listed = "[^\n]*after the first 2, of 3\n[^\n]*refused if 'kids.cried' waits from an instance after the first 2",
  },
  {
    name = "are refused if a waiting output is gone",
    { "boo", "hiss" },
    told = "game '': an output that was waiting is gone\n",
    listed = "[^\n]*refused if the output 'boo' waits, which is gone",
  },
  {
    name = "are refused if the waiting outputs find no room",
    { "var heard", "limit outputs 1; %0" },
    told = "game '#output boo': [^\n]*too short[^\n]*\n",
    listed = "[^\n]*refused if more than 1 outputs wait",
  },
}

describe("snapshots of an owner", function()
  local folder

  local function run(spec, definitions, input)
    local path, out = shell.quote(shell.write(folder .. "/game.hsm", spec)), shell.quote(folder)
    shell.must("%s build %s -o %s --allow warnings", shell.DETENT, path, out)
    local flags = table.concat(list.map(definitions, shell.quote), " ")
    shell.must("cc %s %s -I%s %s/game.c tests/snapshots/transfer.c -o %s/run", shell.STRICT, flags, out, out, out)
    return shell.must("%s/run <%s", out, shell.quote(shell.write(folder .. "/saved", input or "")))
  end

  local saves = {}
  local function saved(more)
    local statements = "game_send(&m, GAME_EV_GO); game_tick(&m, 20); " .. (more or "")
    saves[statements] = saves[statements] or run(OLD, { "-DBEFORE=" .. statements })
    return saves[statements]
  end

  local function listed(new)
    local job = { stop_after = "names" }
    local items = compare_specs(compile.must(OLD, job), compile.must(new, job)):sorted()
    return table.concat(
      list.map(items, function(item)
        return item.message
      end),
      "\n"
    )
  end

  setup(function()
    folder = shell.scratch()
  end)

  teardown(function()
    shell.remove(folder)
  end)

  for _, edit in ipairs(EDITS) do
    it(edit.name, function()
      local new = OLD
      for _, change in ipairs(edit) do
        new = new:gsub(change[1], change[2])
      end
      local said = run(new, { "-DEXPLAIN", "-DAFTER=" .. (edit.holds or "1") }, saved(edit.saved))
      assert.matches("^" .. (edit.told or "") .. (edit.holds and "as expected" or "refused") .. "\n$", said)
      assert.matches("^" .. (edit.listed or "") .. "$", listed(new))
    end)
  end

  it("take code that does not grow with the number of instances", function()
    local function lines(count)
      return select(2, compile.must((OLD:gsub("kid%[3%]", "kid[" .. count .. "]"))).output.source:gsub("\n", ""))
    end
    assert.equal(lines(3), lines(200))
  end)
end)
