local charts = require("support.charts")
local shell = require("support.shell")

local puml, mmd, behaves, refuses = charts.plantuml, charts.mermaid, charts.behaves, charts.refuses

--- Each `#N` stands for an action that appends the digit to the variable `log`.
local function logging(body)
  return puml((body:gsub("#(%d)", "log = log * 10 + %1;")))
end

describe("A literal in a diagram", function()
  for _, write in ipairs({ puml, mmd }) do
    for _, literal in ipairs({ [["a /' b '/ c"]], '"%d %% 2"', '"<br>"', "'/'", "']'", "'{'", "'\\n'", [['"']] }) do
      it("is kept whole: " .. literal, function()
        local spec = charts.spec(write(("[*] --> A\nA : e [c == %s] / p[0] = %s;\\nf / g();"):format(literal, literal)))
        assert.matches("// > c == " .. literal, spec, 1, true)
        assert.matches("// > p[0] = " .. literal .. ";\n", spec, 1, true)
        assert.matches("on f +do { g%(%) }", spec)
      end)
    end
  end

  it("may stand beside comments", function()
    behaves(puml("[*] --> A\n/' \" '/ A --> B : e / f(\"x\"); /' \"\n'/"), "send e; expect active B")
    behaves(mmd("[*] --> A%% first\nA --> B : 100%% full %% why"), 'send "100%% full"; expect active B')
    behaves(puml("[*] --> A\nA --> B : e / n++; // why"), "send e; expect n == 1")
  end)
end)

describe("A label that is read as a name", function()
  it("gets a warning if it holds code or a time", function()
    for _, label in ipairs({ "key up / beep(2)", "key(k) / n++", "key up / stop;", "e / p->n = 1", "after 2s" }) do
      behaves(puml("[*] --> A\nA --> B : " .. label), ('send "%s"; expect active B'):format(label), "3:11: this is not")
    end
    charts.says(puml("[*] --> A\nA : key up / n++;"), "so all of it is a note")
  end)

  it("gets none if it is prose", function()
    for _, label in ipairs({ "GET /a?b=1 (or c)", "stop / pause (at once)", "afterwards" }) do
      assert.same({}, charts.compile(mmd("[*] --> A\nA --> B : " .. label)).report:sorted())
    end
  end)
end)

describe("A diagram's arrows", function()
  it("may be drawn in any way", function()
    behaves(
      puml([[[*]->A
        A -down> B : e
        B-[#red,dashed]right->C:e
        D <-left- C : e
        D -[hidden]-> A
        D ---> "E f" #pink : e]]),
      'send e; send e; send e; tick 1; expect active D; send e; expect active "E f"'
    )
  end)

  it("run exits, their action and entries, and stay inside a state around both ends", function()
    behaves(
      logging([[[*] --> P
        state P {
          [*] --> A : / #1
          A : exit / #2
          B : Entry: #4
        }
        P : Exit: #9
        A --> B : go / #3
        B --> P : up / log = 0;
        P --> P : again]]),
      "expect log == 1; send go; expect log == 1234; send up; expect log == 1; send again; expect log == 1291"
    )
  end)

  it("without an event are polled, after what the state does", function()
    behaves(
      puml("[*] --> A\nA : do / n++;\nA --> C\nA --> B : [n >= 1]\nB --> A : after(1.5 seconds)"),
      "expect active A; tick 1; expect active B; expect n == 1; tick 1499; expect active B; tick 1; expect active A"
    )
  end)

  it("wait for a composite state to finish", function()
    local body = "[*] --> P\nstate P {\n[*] --> A\nA --> [*] : a\n||\n[*] --> B\nB --> %s : b\n}\nP --> Q"
    behaves(puml(body:format("[*]")), "tick 1; send a; tick 1; expect in(B); send b; expect active Q")
    refuses(puml(body:format("B")), "10:1: this arrow waits for 'P' to finish, but not every region can")
  end)

  it("are tried by their numbers, with defaults last", function()
    behaves(puml("[*] --> A\nA --> C : e\nA --> B : e [ok]"), "stub ok = true; send e; expect active B")
    behaves(puml("[*] --> A\nA --> C : 2. e [true]\nA --> B : 1.5. (e, f) [true]"), "send e; expect active B")
    behaves(mmd("[*] --> A\nA --> B\nA --> A"), "tick 1; expect active B", "4:1: this arrow is never taken")
  end)

  it("follow the behaviours of their state, which keep an event from its parent", function()
    behaves(
      logging([[[*] --> P
        state P {
          A --> B : e [log > 99]
          A : e / #1
          A : Internal: e / #2
          A --> A : Internal: f / log += 0u;
          A : g / defer
        }
        P --> Q : e, f
        B --> Q : g]]),
      "send g; send f; expect trace; send e; expect log == 12; expect active A; send e; expect active Q"
    )
  end)
end)

describe("A diagram's points", function()
  it("choose after the action that leads there", function()
    for _, default in ipairs({ "", " : else", " : [else]" }) do
      behaves(
        puml(([[state c <<choice>>
          state d <<choice>>
          [*] --> A
          A --> c : go / n += 1;
          c --> d%s
          c --> A : [n < 2]
          d --> A : [else]
          d --> B : [n == 3] / n = 0;]]):format(default)),
        "send go; expect active A; send go; expect active A; send go; expect active B; expect n == 0"
      )
    end
  end)

  it("take words for conditions beside a default, and otherwise for events", function()
    local body = "state c <<choice>>\n[*] --> c\nc --> A : yes\nc --> B : %s"
    behaves(mmd(body:format("else")), "stub yes = true; start; expect active A")
    behaves(mmd(body:format("no")), "expect active c; send no; expect active B")
    behaves(mmd(body:format("if n < 0")), "stub n = -1; start; expect active B")
    behaves(puml("[*] --> A : [ok]\n[*] --> B"), "expect active B")
  end)

  it("remember", function()
    local body = [[[*] --> P
      state P {
        state Q {
          A --> B : e
        }
        state out <<exitPoint>>
        B --> out : leave
      }
      out --> X
      X --> P[%s] : back]]
    behaves(puml(body:format("H*")), "send e; send leave; expect active X; send back; expect active B")
    behaves(puml(body:format("H")), "send e; send leave; send back; expect active A")
    refuses(puml(body:format("H"):gsub("exitPoint", "choice")), "the history of 'P' would remember 'out'")
    behaves(
      puml("state P {\n[*] -> [H]\n[H] -> B\nB -> A : e\n}\nP -> X : e\nX -> P : e"),
      "expect active B; send e; send e; send e; expect active A"
    )
  end)

  it("lead into a state and out of it", function()
    behaves(
      logging([[[*] --> X
        state P {
          state way <<entryPoint>>
          way --> B : / #3
          A --> B : e
          B --> out <<exitPoint>> : e / #4
        }
        P : enter / #2
        P : exit / #5
        X --> way : e / #1
        out --> X : / #6]]),
      "send e; expect active B; send e; expect log == 123456",
      ""
    )
  end)

  it("fork into regions and join them, whether or not those are drawn", function()
    local ARROWS =
      "[*] --> I\nI --> f : go\nf --> A\nf --> B\nA --> A2 : a\nA2 --> j\nB --> j : b\nj --> I\nB --> I : no"
    local SCRIPT = "send go; expect active A B; send b; send no; expect active A j_2; send a; expect active I"
    local points = "state f <<fork>>\nstate j <<join>>\n"
    behaves(mmd(points .. ARROWS), SCRIPT)
    behaves(mmd(points .. "state P {\nA\nA2\n--\nB\n}\n" .. ARROWS), SCRIPT)
    refuses(mmd(points .. ARROWS .. "\nA --> B : x"), "2:7: the branches of this fork are not apart")
    refuses(mmd("state j <<join>>\nA --> B : e\nA --> j\nB --> j\nj --> C"), "never active together")
  end)
end)

describe("A diagram's text", function()
  it("is an event's name unless it parses strictly", function()
    for _, label in ipairs({ "ok / cancel", "retry / give up (later)", "yes, please", "close()", "1. start", "打开" }) do
      behaves(mmd("[*] --> A\nA --> B : " .. label), ('send "%s"; expect active B'):format(label))
    end
    behaves(mmd("[*] -->\194\160A\nA --> B : pasted\194\160text"), 'send "pasted text"; expect active B')
    behaves(mmd("[*] --> A\nA --> B : e [ok] / n = 2"), "stub ok = true; send e; expect n == 2")
    behaves(
      mmd("[*] --> A\nA --> B : paid up [ok]"),
      'send "paid up [ok]"; expect active B',
      "3:11: this is not 'EVENT"
    )
    behaves(puml("[*] --> A\nA --> B : e\\n[p->q] / \\\n n = 1;"), "send e; expect n == 0", "hook 'A_on_e_guard'")
  end)

  it("is kept as comments where it is a note", function()
    local spec = charts.spec(puml([[title Lamp
      /' gone
      too '/ state "At rest" as A #red
      <style>
      x { y }
      </style>
      [*] --> A
      A : detent: allow(nothing)
      A --> B : e
      note on link : why
      note left of B
        two
        lines
      end note]]))
    assert.matches("^// Lamp\nmachine", spec)
    assert.matches("// At rest\n  // detent : allow(nothing)\n  state A {\n    // why\n    on e", spec, 1, true)
    assert.matches("// two\n  // lines\n  state B", spec, 1, true)
    assert.is_nil(spec:find("gone"))
  end)

  it("may style a picture in Mermaid", function()
    behaves(
      mmd([[%%{init: {
        "theme": "dark"}}%%
        classDef hot fill:#f00
        accTitle: A lamp
        [*] --> in-use:::hot %% first
        state Other
        {
        }
        state Empty {}
        in-use --> Other : e;
        Other --> Empty:::hot : e
        class Other hot]]),
      'expect active "in-use"; send e; send e; expect active Empty'
    )
  end)

  it("may use StateSmith's aliases, and then any case", function()
    behaves(
      puml("[*] -> P\nstate P {\nA -> B : GO\nstate \"$parent_alias\" as X\n}\nx -> a : go\n/'! $CONFIG : toml\n'/"),
      "send GO; expect active B; send GO; expect active A",
      "StateSmith's settings are passed over"
    )
    behaves(puml("[*] -> A\nA -> B : GO\nB -> A : go"), "send GO; expect active B", "so it is called 'go_2'")
  end)

  it("is refused at the place of the fault", function()
    for text, wanted in pairs({
      [puml("[*] --> A\nA => B")] = "3:1: this line is no state",
      [puml("state A {")] = "2:1: this block is not closed",
      [puml("state A\n}")] = "3:1: this closes no block",
      [puml("[*] --> A\nnote left of A")] = "3:1: this is not closed",
      [puml("[*] --> A\n/' x")] = "3:1: this comment is not closed",
      [puml("[*] --> A\n!if x")] = "3:1: PlantUML's preprocessor is not run",
      [puml("Ann -> Bo : hello")] = "this is no state diagram",
      [puml("state c <<choice>>\n[*] --> c")] = "2:7: 'c' is a point to pass through, but no arrow leaves it",
      [puml("state P {\nstate A\n}\nstate Q {\nstate A\n}")] = "6:7: there is already a state named 'A'",
      [puml(("state A {\n"):rep(1001))] = "blocks may nest at most",
      [puml("[*] --> A : " .. ("x"):rep(4000))] = "2:1: a line of a diagram may have at most",
      [puml("' Drawn by Detent\n[*] --> s1")] = "2:1: this is a picture that Detent drew",
      ["@startuml\n[*] --> A"] = "1:1: this has no '@enduml'",
      [mmd("")] = "has no states",
    }) do
      refuses(text, wanted)
    end
  end)
end)

describe("A page", function()
  local BLOCK = "stateDiagram-v2\n[*] --> A\nA --> B : e\n"

  it("holds its diagram in any kind of fence", function()
    for _, page in ipairs({
      "```mermaid\ngraph TD\n```\n````md\n```mermaid\nstateDiagram\nX\n```\n````\n```mermaid\n" .. BLOCK .. "```",
      "1. Look:\n\n" .. ("~~~ Mermaid\n" .. BLOCK .. "~~~"):gsub("[^\n]+", "    %0"),
      (("```mermaid\n" .. BLOCK .. "```"):gsub("[^\n]+", "> %0")),
      "```plantuml\n[*] -> A\nA -> B : e\n```",
    }) do
      behaves("# Title\n" .. page, "send e; expect active B")
    end
  end)

  it("says so if it has several, or none", function()
    local fenced = "```mermaid\n" .. BLOCK .. "```\n"
    behaves("#\n" .. fenced .. fenced:gsub("B", "C"), "send e; expect active B", "7:1: only the first state diagram")
    refuses("#\n<!--\n" .. fenced .. "-->", "this page has no state diagram")
    refuses("#\n```mermaid\n" .. BLOCK, "2:1: this block is not closed")
  end)

  it("is found by `detent test` only where it is a machine's source", function()
    local folder = shell.scratch()
    finally(function()
      shell.remove(folder)
    end)
    shell.write(folder .. "/door.hsm", "machine door { state shut }")
    shell.write(folder .. "/usage.md", "# Usage")
    shell.write(folder .. "/usage.run", "expect active shut")
    shell.write(folder .. "/lamp.mmd", BLOCK)
    shell.write(folder .. "/lamp.run", "send e; expect active B")
    local steps = "cd %s && %s draw door.hsm --format plantuml -o usage.puml && %s test"
    assert.matches("2 passed", shell.must(steps, shell.quote(folder), shell.DETENT, shell.DETENT))
  end)
end)
