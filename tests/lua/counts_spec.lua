-- Machines whose counts lie where a C type runs out. DETENT_COUNTS chooses other counts, and DETENT_SHAPES the shapes.

local shell = require("support.shell")

--- In a shape, `[...]` is repeated N times, with # from 1 to N and @ the number after it in a ring.
local SHAPES = {
  {
    name = "states",
    spec = "event e, last; on last -> sN; [state s# { on e -> s@ }]",
    script = "send last; expect active sN; send e; expect active s1; send e; expect active sSECOND",
  },
  {
    name = "events",
    spec = "[event e#] state a { on eN do { raise e1 } -> b }; state b { on e1 -> c }; state c { on eN -> a }",
    script = "send eN; expect active c; send eN; expect active a",
  },
  {
    name = "histories",
    spec = "event e, back; state out { on e -> sN; on back -> hN }; state top { on e -> out; [history h#; state s#] }",
    script = "send back; expect active s1; send e; send e; send e; send back; expect active sN",
  },
  {
    name = "completions",
    spec = "event e, last; on last -> sN; [state s# { finish -> s@; state w# { on e -> z# }; final z# }]",
    script = "send last; expect active wN; send e; expect active w1",
  },
  {
    name = "inputs",
    spec = "event e, other; [input in#] state a { map inN to e; on e -> b }; state b { map in1 to e; on e -> a }",
    script = "input inN; expect active b; input in1; expect active a",
  },
  {
    name = "members",
    spec = "enum k { [m#] }; var v: k = k.m1; event e(w: k); state a { on e if w == k.mN do { v = w } -> b }; state b",
    script = "send e(k.mN); expect active b; expect v == k.mN",
  },
}

local function written(text, count)
  text = text:gsub("%[(.-)%]", function(part)
    local parts = {}
    for index = 1, count do
      parts[index] = part:gsub("#", index):gsub("@", index % count + 1)
    end
    return table.concat(parts, "\n") .. "\n"
  end)
  return (text:gsub("SECOND", 1 % count + 1):gsub("N", count))
end

describe("a machine runs rightly as C with", function()
  local folder
  setup(function()
    folder = shell.scratch()
  end)
  teardown(function()
    shell.remove(folder)
  end)

  for _, shape in ipairs(SHAPES) do
    local counts = (shape.name == "states" or shape.name == "events") and "1 255 256 257" or "255 256"
    local is_wanted = (os.getenv("DETENT_SHAPES") or shape.name):find(shape.name)
    for count in (is_wanted and (os.getenv("DETENT_COUNTS") or counts) or ""):gmatch("%d+") do
      for _, opt in ipairs({ "speed", "size" }) do
        it(
          ("%s %s and --opt %s"):format(count, shape.name, opt) .. (shape.name == "states" and "" or " #slow"),
          function()
            shell.write(folder .. "/m.hsm", "machine m { " .. written(shape.spec, tonumber(count)) .. " }")
            shell.write(folder .. "/m.run", written(shape.script, tonumber(count)))
            local command = "cd %s && CFLAGS='%s -O0' %s run m.hsm m.run --compiled --opt %s"
            assert.matches("(%d) of %1 expectations met", shell.must(command, folder, shell.STRICT, shell.DETENT, opt))
          end
        )
      end
    end
  end
end)
