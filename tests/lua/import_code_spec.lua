local charts = require("support.charts")
local listings = require("pipeline.listings")
local shell = require("support.shell")

local chart, behaves = charts.scxml, charts.behaves

local function entering(content, data, attributes)
  local body = '<datamodel>%s</datamodel><state id="a"><onentry>%s</onentry></state>'
  return chart(body:format(data or "", content), attributes)
end

local function has(text, ...)
  local spec = charts.spec(text)
  for _, wanted in ipairs({ ... }) do
    assert.matches(wanted, spec, 1, true)
  end
end

describe("A chart's calls", function()
  it("become hooks, typed by their uses", function()
    has(
      entering(
        [[<script>show('hi', 1, on); motor.set(1); motor.set(0.5); ok = probe()
        if (ok) level = read() * 0.5</script>]],
        '<data id="on" expr="true"/><data id="ok"/><data id="level" expr="0"/>'
      ),
      "hook show(text: str, value: i64, on: bool)",
      "hook motor_set(value: f64)",
      "hook probe(): bool",
      "hook read(): f64",
      "var level: f64 = 0.0"
    )
  end)

  it("get a name each where their uses disagree", function()
    local text = entering("<script>put(1); put('x'); put(1, 2); n(n)</script>", '<data id="n" expr="0"/>')
    has(text, "hook put(value: i64)", "hook put_2(text: str)", "hook put_3(value: i64, value_2: i64)", "n_2(n)")
    charts.says(text, "'put' is also used in another way, so here it is the hook 'put_2'")
  end)

  it("are made once each, in order, and only if they are reached", function()
    local data = '<data id="x" expr="0"/><data id="y" expr="0"/>'
    behaves(
      entering("<script>x = next() - next()\n y = x > 0 ? next() : 9; next()</script>", data),
      "stub next = 5, 2, 7; start; expect x == 3; expect y == 7"
    )
    charts.says(entering("<script>x = next() || 5</script>", data), "would not be made exactly once")
  end)

  it("include undeclared names, and custom actions", function()
    behaves(
      chart(
        [[<state id="a"><transition event="go" cond="ready &amp;&amp; fuel > 3" target="b"/></state><state id="b"/>]]
      ),
      "stub ready = true; stub fuel = 3, 4; send go; expect active a; send go; expect active b"
    )
    has(entering('<x:beep xmlns:x="urn:x" tone="low" ms="20"/>'), "hook beep(ms: i64, tone: str)", 'beep(20, "low")')
    charts.says(entering("<ring/>"), "taken for a custom action")
    charts.refuses(entering("<asign/>"), "SCXML has no element <asign>")
  end)

  it("divide as their data model does", function()
    local function halving(model)
      return entering('<assign location="x" expr="7 / 2"/>', '<data id="x" expr="0"/>', 'datamodel="' .. model .. '"')
    end
    behaves(halving("ecmascript"), "expect x == 3.5")
    behaves(halving("cplusplus:M:m.h"), "expect x == 3")
    behaves(halving("python"), "stub a_entry_x = 4; start; expect x == 4", "in this data model, '/' is not understood")
    local words = '<if cond="x lt 1 and not (x eq 5)"><assign location="x" expr="2"/></if>'
    behaves(entering(words, '<data id="x" expr="0"/>', 'datamodel="jexl"'), "expect x == 2")
  end)
end)

describe("Foreign code", function()
  it("becomes a hook named after its place, between the statements that can be translated", function()
    local text = entering("<script>x = 1;\nlist[0] = 2; p.q = 3; x *= 5</script>", '<data id="x" expr="0"/>')
    behaves(text, "stub a_entry = { set x = 2 }; start; expect x == 10", "3:1: this code is left to the hook 'a_entry'")
    has(text, "// > list[0] = 2; p.q = 3;\n  hook a_entry()")
  end)

  it("may give a value to data that have none", function()
    behaves(
      chart([[<datamodel><data id="n"/></datamodel><script>var k = 1; n = k</script>
        <state id="a"><transition cond="n > 0" target="b"/></state><state id="b"/>]]),
      "stub init = { set n = 1; set n_defined = true }; start; expect active b",
      "the hook 'init'"
    )
  end)

  it("takes with it the data that no type holds", function()
    has(
      entering('<assign location="n" expr="items.length"/>', '<data id="items" expr="[1]"/><data id="n" expr="0"/>'),
      "// > items = [1]\n  hook init_items()",
      "n = a_entry_n()"
    )
    local mixed = entering('<assign location="x" expr="true"/><script>f(x)</script>', '<data id="x" expr="1"/>')
    charts.says(mixed, "no type holds 'x'")
    has(entering('<foreach array="a" item="i"><raise event="e"/></foreach>'), '// > <foreach array="a" item="i"><raise')
  end)

  it("stays text in its stub, also after an import", function()
    local code = "var a = b ?? c /* x */ ??/\n  z = 1 \\\n" .. ("long + "):rep(40) .. "end // detent: allow(x)"
    local text, folder = entering("<script>" .. code .. "</script>"), shell.scratch()
    finally(function()
      shell.remove(folder)
    end)
    local stubs = listings.stubs(charts.compile(text, nil, {}))
    assert.same(stubs, listings.stubs(charts.compile(charts.spec(text), "chart.hsm", {})))
    assert.matches("var a = b ? ? c / * x * / ? ?/\n", stubs, 1, true)
    assert.same(40, select(2, stubs:gsub("long", "")))
    shell.write(folder .. "/chart.scxml", text)
    local steps = "cd %s && %s build chart.scxml -o . --stubs >stubs.c && cc -std=c99 -Wall -Werror -c stubs.c"
    shell.must(steps, shell.quote(folder), shell.DETENT)
  end)
end)

describe("An event's data", function()
  it("are its parameters, which hide no variable", function()
    behaves(
      chart([[<datamodel><data id="n" expr="1"/></datamodel><state id="a">
        <transition event="add more" cond="_event.data.loud"><script>n = _event.data['n'] + 10; n = n * 2</script>
        </transition><transition event="own"><send event="add" delay="1s"><param name="n" expr="n"/>
        <param name="loud" expr="true"/></send></transition></state>]]),
      "send more(false, 1); expect n == 1; send more(true, 2); expect n == 24; send own; tick 1s; expect n == 68"
    )
  end)

  it("can be read as a state is entered, if each way in names its event", function()
    local body = [[<datamodel><data id="n" expr="0"/></datamodel><state id="a"><transition event="go" target="p"/>%s
      </state><state id="p"><state id="b"><onentry><assign location="n" expr="_event.data.n + 1"/></onentry>
      <transition event="on" target="c"/></state><state id="c"><transition event="back" target="b"/></state></state>]]
    behaves(chart(body:format("")), "send go(4); expect n == 5; send on; send back(6); expect n == 7")
    charts.says(chart(body:format('<transition cond="n" target="b"/>')), "it is not known which event's data")
  end)

  it("reach foreign code, and come from <donedata>", function()
    has(
      chart([[<state id="a"><transition event="go" cond="_event.data.who == 'me'" target="a"/></state>]]),
      "event go(who: str)",
      "on go if a_on_go_guard(who)"
    )
    behaves(
      chart([[<state id="a"><transition event="done.state.a" cond="_event.data.code == 7" target="b"/>
        <final id="f"><donedata><param name="code" expr="7"/></donedata></final></state><state id="b"/>]]),
      "expect active b"
    )
  end)
end)

describe("<send>", function()
  it("to another is an output, which may wait and be cancelled", function()
    behaves(
      chart([[<datamodel><data id="n" expr="3"/></datamodel><state id="a">
        <transition event="go"><send event="told" target="#_parent" namelist="n"/>
        <send id="x" event="late" type="qt:signal" delayexpr="n + 's'"><content>5</content></send></transition>
        <transition event="stop"><cancel sendid="x"/></transition></state>]]),
      [[send go; expect emitted told(3); tick 2999ms; expect emitted; tick 1ms; expect emitted late(5)
        send go; send stop; tick 5s; expect emitted]]
    )
  end)
end)

describe("<invoke>", function()
  local CHILD = chart(
    [[<datamodel><data id="n"/></datamodel><state id="c">
    <transition event="go"><send event="echo" target="#_parent"><param name="n" expr="n + _event.data.by"/></send>
    <send event="out" target="panel"/></transition><transition event="quit" target="f"/></state>
    <final id="f"><donedata><param name="code" expr="9"/></donedata></final>]],
    'name="kid"'
  )
  local function parent(attributes, inside)
    return chart(
      ([[<datamodel><data id="n" expr="0"/><data id="seen" expr="0"/></datamodel><state id="a">
      <invoke id="k" %s><param name="n" expr="10"/>%s<finalize><script>seen++</script></finalize></invoke>
      <transition event="go"><assign location="n" expr="_event.data.by"/></transition>
      <transition event="ask"><send target="#_k" event="go"><param name="by" expr="2"/></send></transition>
      <transition event="echo"><assign location="n" expr="n + _event.data.n"/></transition>
      <transition event="done.invoke.k" cond="_event.data.code == 9" target="b"/></state><state id="b"/>]]):format(
        attributes,
        inside or ""
      )
    )
  end

  it("of a chart hosts it, and passes on only what is sent to it", function()
    local script =
      "send go(1); expect n == 1; send quit; send ask; expect emitted out; expect n == 13; expect seen == 1"
    behaves(parent("", "<content>" .. CHILD .. "</content>"), script)
    behaves({ parent('src="file:sub/kid.scxml"'), ["sub/kid.scxml"] = CHILD }, script)
  end)

  it("forwards events that both take", function()
    behaves(
      { parent('src="kid.scxml" autoforward="true"'), ["kid.scxml"] = CHILD },
      "send go(1); expect n == 12; send quit; expect active b"
    )
  end)

  it("of anything else is a task", function()
    local body = [[<state id="a"><invoke id="fetch" type="http"><param name="tries" expr="2"/></invoke>
      <transition event="done.invoke" target="b"/><transition event="error" target="c"/>%s</state>
      <state id="b"/><state id="c"/>]]
    has(chart(body:format("")), "update once fetch(2) cancel cancel_fetch()")
    for _, more in ipairs({ "", '<final id="f"/>' }) do
      behaves(chart(body:format(more)), "stub fetch = running, success; tick 1; expect in(a); tick 1; expect active b")
      behaves(chart(body:format(more)), "stub fetch = failure; tick 1; expect active c")
    end
  end)

  it("is refused where it has no end, no file or no room", function()
    local looping = chart('<state id="a"><invoke src="b.scxml"/></state>')
    charts.refuses({ looping, ["b.scxml"] = looping }, "invokes itself")
    charts.refuses(looping, "2:28: cannot read 'b.scxml'")
    charts.refuses(chart('<state id="a"><invoke type="x"/><invoke type="y"/></state>'), "it can have one <invoke>")
  end)
end)
