local charts = require("support.charts")
local printer = require("format.printer")
local shell = require("support.shell")

local chart, compile, play, behaves, refuses = charts.scxml, charts.compile, charts.play, charts.behaves, charts.says

describe("SCXML transitions", function()
  it("leave their source unless they are internal to a compound state", function()
    behaves(
      chart([[<state id="s"><transition event="out" target="b"/><transition event="within" type="internal" target="a"/>
        <transition event="self" type="internal" target="s"/><transition event="go" target="r"/>
        <state id="a"/><state id="b"/></state>
        <parallel id="p"><transition event="within" type="internal" target="r"/><state id="r"/></parallel>]]),
      [[send out; expect trace -a -s +s +b; send within; expect trace -b +a; send self; expect trace -a -s +s +a
        send go; send within; expect trace -r -p +p +r]]
    )
  end)

  it("run entry, initial and history content in order", function()
    local function digit(n)
      return ('<assign location="x" expr="x * 10 + %d"/>'):format(n)
    end
    behaves(
      chart(([[<datamodel><data id="x">0</data></datamodel><state><onentry>%s</onentry><onentry>%s</onentry>
        <initial><transition target="h">%s</transition></initial>
        <history id="h"><transition target="b">%s</transition></history>
        <state/><state id="b"><transition event="end" target="f"/></state></state>
        <final id="f"><onexit>%s</onexit></final>]]):format(digit(1), digit(2), digit(3), digit(4), digit(5))),
      "expect x == 1234; send end; expect x == 12345; expect active f; expect result success"
    )
  end)

  it("match by prefix, also for events that a script makes up", function()
    behaves(
      chart([[<state id="a"><transition event="foo.*" target="b"/></state>
        <state id="b"><transition event="foo.bar. x" target="c"/></state>
        <state id="c"><transition event="*" target="a"/></state>]]),
      [[send foobar; expect outcome ignored; send foo.bar.baz; expect active b; send foo.other; expect active b
        send foo.bar.baz; expect active c; send anything; expect active a]]
    )
  end)

  it("hear of a region's end before its parallel state's", function()
    behaves(
      chart([[<datamodel><data id="n" expr="0"/></datamodel><parallel id="p">
        <transition event="done.state.p" cond="n === 2" target="over"/>
        <transition event="done"><assign location="n" expr="n + 1"/></transition>
        <state id="a"><final id="af"/></state>
        <state id="b"><state id="b1"><transition event="go" target="bf"/></state><final id="bf"/></state>
        </parallel><state id="over"/>]]),
      "expect n == 1; send go; expect active over"
    )
  end)

  it("cancel only the send with that id", function()
    behaves(
      chart([[<state id="a"><onentry><send id="one" event="t" delay=".5s"/><send id="two" event="t" delayexpr="'2s'"/>
        <send id="one" event="now"/><cancel sendid="one"/></onentry><transition event="now" target="b"/></state>
        <state id="b"><transition event="t" target="c"/></state><state id="c"/>]]),
      "expect active a; tick 1s; expect active b; tick 1s; expect active c"
    )
  end)
end)

describe("SCXML data", function()
  local DATA = [[<datamodel><data id="n" expr="-7"/><data id="yes" expr="n != 0"/><data id="u"/></datamodel>
    <state id="a"><transition event="set"><assign location="u" expr="3"/></transition>
    <transition cond="%s" target="b"/></state><state id="b"/>]]
  for condition, holds in pairs({
    ["n"] = true,
    ["!n || !yes"] = false,
    ["yes == 1 && yes !== 1"] = true,
    ["yes + yes === 2"] = true,
    ["n - (1 - 2) === -6 && - -n === n"] = true,
    ["n % 4 === -3 && Math.trunc(n / 2) === -3"] = true,
    ["(yes ? 100000 : 1) * 100000 === 10000000000"] = true,
    ["n >>> 0 === 4294967289 && 1 << 31 < 0 && (4294967297 | 0) === 1 && ~n === 6"] = true,
    ["(0 || n) === -7"] = true,
    ["/* n++ */ n /* ' *//**/ < 0 // || u"] = true,
    ["u == 0 || u < 1 || u + 1 > 0 || u"] = false,
    ["u === undefined && typeof u == 'undefined' && typeof n === 'number' && u != 0"] = true,
    ["In('a') && !In(&quot;b&quot;)"] = true,
  }) do
    it("evaluate " .. condition, function()
      local escaped = condition:gsub("&&", "&amp;&amp;"):gsub("<", "&lt;")
      behaves(chart(DATA:format(escaped)), "expect active " .. (holds and "b" or "a"))
    end)
  end

  it("may be logged, which is dropped unless it may do something", function()
    local LOGS = '<datamodel><data id="x" expr="1"/></datamodel><state id="a"><onexit><log expr="%s"/></onexit></state>'
    for _, code in ipairs({
      "",
      [['it\'s x++ = ' + x / 2 + _event.data['k'] ]],
      "JSON.stringify({ a: Math.abs(x) >= (1.5) }) + x.toString() + typeof (x)",
      "`x = ${x + 1}`",
    }) do
      behaves(chart(LOGS:format(code)), "expect active a")
    end
    for code in ("x++|x=2|x>>>=1|'\\''+--x+''|delete x|eval('x++')|a[0]()|f?.()|f`x`|`${x++}`"):gmatch("[^|]+") do
      assert.matches("exit {", charts.spec(chart(LOGS:format(code))), 1, true)
    end
    refuses(chart(LOGS:format("/'/ + x++ + /'/")), "left to the hook 'a_exit'")
    behaves(chart(LOGS:format("x++"):gsub("onexit", "onentry"), nil), "expect x == 2")
  end)

  it("are defined once assigned", function()
    behaves(chart(DATA:format("u > 2")), "expect active a; send set; expect active b")
  end)

  it("become NaN, not undefined, by arithmetic on undefined", function()
    behaves(
      chart(
        [[<datamodel><data id="u"/></datamodel><state id="a"><onentry><assign location="u" expr="u + 1"/></onentry>
        <transition cond="u === undefined || u == u" target="a"/><transition target="b"/></state><state id="b"/>]]
      ),
      "expect active b"
    )
  end)

  it("bind late, once", function()
    behaves(
      chart(
        [[<state id="a"><transition event="go" cond="x === undefined" target="b"/></state>
        <state id="b"><datamodel><data id="x" expr="1"/></datamodel>
        <onentry><assign location="x" expr="x + 1"/></onentry>
        <transition event="go" target="b"/></state>]],
        'binding="late"'
      ),
      "send go; expect x == 2; send go; expect x == 3"
    )
  end)
end)

describe("SCXML's In()", function()
  local BARE =
    '<state id="a-1"><transition event="go" cond="In(a-1) &amp;&amp; !In( b )" target="b"/></state><state id="b"/>'

  it("takes a bare id unless the data model is ECMAScript, or a variable has that name", function()
    behaves(chart(BARE), "send go; expect active b")
    behaves(chart(BARE, 'datamodel="null"'), "send go; expect active b")
    refuses(chart(BARE, 'datamodel="ecmascript"'), "in quotes")
    refuses(chart('<datamodel><data id="b" expr="1"/></datamodel>' .. BARE), "in quotes")
  end)

  it("is false for a history", function()
    behaves(
      chart([[<state id="s"><history id="h"/><state id="a"><transition event="go" cond="In('h')" target="b"/>
        <transition event="go" target="c"/></state><state id="b"/><state id="c"/></state>]]),
      "send go; expect active c"
    )
  end)
end)

describe("SCXML delays", function()
  local function delayed(delay)
    local body = [[<state id="a"><onentry><send event="e" delay="%s"/></onentry><transition event="e" target="b"/>
      </state><state id="b"/>]]
    return chart(body:format(delay))
  end

  for delay, ms in pairs({ ["2m"] = 120000, [".5h"] = 1800000, ["1.10d"] = 95040000, ["0.00005m"] = 3 }) do
    it("may be " .. delay, function()
      behaves(delayed(delay), ("tick %dms; expect active a; tick 1ms; expect active b"):format(ms - 1))
    end)
  end

  it("have a known unit, and fit the clock", function()
    refuses(delayed("2w"), "a delay is a number with ms, s, m, h or d")
    refuses(delayed("50d"), "more than a u32 holds")
  end)
end)

describe("SCXML names", function()
  it("that clash in C keep their spelling in scripts", function()
    local text = chart([[<datamodel><data id="in" expr="1"/><data id="int"/><data id="int_"/></datamodel>
      <state id="a.b"><transition event="Go" target="A-b"/></state>
      <state id="A-b"><transition event="go" cond="In('A-b') &amp;&amp; in" target="a_b_2"/></state>
      <state id="a_b_2"/>]])
    play(compile(text), 'send go; expect active a.b; send Go.on; expect active "A-b"; send go; expect active a_b_2')
    assert.is_true(compile(printer.file(compile(text).files[1]), "chart.hsm").ok)
  end)

  it("give the machine one that C allows", function()
    for path, name in pairs({ ["x/a+b.scxml"] = "a_b", ["9.scxml"] = "chart_9", ["detent.scxml"] = "chart_detent" }) do
      assert.same(name, compile(chart("<state/>"), path).program.main.name)
    end
    assert.same("My_door", compile(chart("<state/>", 'name="My door"')).program.main.name)
  end)
end)

describe("SCXML files", function()
  it("may use prefixes, foreign markup and small entities", function()
    behaves(
      [[<!DOCTYPE s:scxml [<!ENTITY first "a">]><s:scxml xmlns:s="http://www.w3.org/2005/07/scxml" xmlns:e="urn:e">
        <e:state id="z"><e:script/></e:state><s:state id="&first;" e:id="y"/></s:scxml>]],
      "expect active a"
    )
  end)

  it("lose nothing in silence to another namespace", function()
    local function holding(markup)
      return chart('<state id="a">' .. markup .. "</state>")
    end
    refuses(holding('<include xmlns="http://www.w3.org/2001/XInclude" href="x"/>'), "2:15: XInclude's <include>")
    refuses(holding('<e:group xmlns:e="urn:e"><transition target="a"/></e:group>'), "the SCXML inside it")
    refuses(holding('<transition xmlns="https://www.w3.org/2005/07/scxml"/>'), "SCXML's namespace is")
    refuses(holding('<transition xmlns:s="http://www.w3.org/2005/07/scxml" event="e" s:target="a"/>'), "has a prefix")
  end)

  it("may be in any of the usual encodings", function()
    local latin = chart('<state id="\233"/>\r\n')
    for _, bytes in ipairs({
      '<?xml version="1.0" encoding="ISO-8859-1"?>' .. latin,
      "\239\187\191" .. latin:gsub("\233", "é"),
      "\255\254" .. ('<?xml version="1.0" encoding="UTF-16"?>' .. latin):gsub(".", "%0\0"),
      "\254\255" .. latin:gsub(".", "\0%0"),
    }) do
      behaves(bytes, 'expect active "é"')
    end
    refuses("\255\254\0\0" .. latin:gsub(".", "%0\0\0\0"), "UTF-32 is not supported")
    refuses(latin, "2:12: this is not valid UTF-8")
  end)

  it("are refused at the place of the fault", function()
    for body, wanted in pairs({
      ["<state>"] = "2:10: this is not well-formed XML",
      ["<stat/>"] = "2:1: SCXML has no element <stat>",
      ['<state taget="a"/>'] = "2:15: <state> has no attribute 'taget'",
      ['<state id="a"/><state id="a"/>'] = "2:27: there is already a state",
      ['<state id="a"><transition target="a zz"/></state>'] = "2:37: unknown state 'zz'",
      ['<state id="a" initial="b"/><state id="b"/>'] = "2:24: 'b' is not inside 'a'",
      ['<state><transition cond="_event.data"/></state>'] = "2:26: this code is left to the hook 'unnamed_do_guard'",
      ['<state><transition cond="1 /* 2"/></state>'] = "a comment is not closed",
      ["<state><transition cond=\"In('nope')\"/></state>"] = "unknown state 'nope'",
      ['<state><transition cond="In(1)"/></state>'] = "In() takes the id of a state",
      ['<state><transition cond="1 +"/></state>'] = "ends too early",
      ['<state><onexit><send event="e" delay="soon"/></onexit></state>'] = "2:39: a delay is",
      ['<datamodel><data id="x" expr="y"/><data id="y" expr="1"/></datamodel><state/>'] = "no value yet",
      [("<state>"):rep(3000)] = "may nest at most",
      [""] = "has no states",
    }) do
      refuses(chart(body), wanted)
    end
    refuses("", "1:1: this file is empty")
  end)

  it("cannot reach outside, or grow without bound, through entities", function()
    refuses('<!DOCTYPE scxml [<!ENTITY e SYSTEM "other.xml">]>' .. chart("&e;"), "never read")
    refuses('<!DOCTYPE scxml SYSTEM "other.dtd">' .. chart('<state id="a&e;"/>'), "'e' is not declared")
    local entities = '<!ENTITY e0 "0123456789">'
    for level = 1, 9 do
      entities = entities .. ('<!ENTITY e%d "%s">'):format(level, ("&e" .. level - 1 .. ";"):rep(10))
    end
    refuses("<!DOCTYPE scxml [" .. entities .. "]>" .. chart('<state id="&e9;"/>'), "expand to too much")
  end)
end)

describe("detent import", function()
  it("writes a spec with no warning that the chart did not have", function()
    local folder = shell.scratch()
    finally(function()
      shell.remove(folder)
    end)
    local text = chart(
      [[<datamodel><data id="n" expr="1"/></datamodel><state id="a"><onentry><raise event="e"/></onentry>
      <transition event="go" target="b"/><transition event="go" cond="false" target="a"/></state><state id="b"/>]]
    )
    shell.write(folder .. "/a.scxml", text)
    local steps = "d check a.scxml --werror && d import a.scxml -o a.hsm && d check a.hsm --werror && d fmt --check ."
    shell.must('cd %s && d() { %s "$@"; } && %s', shell.quote(folder), shell.DETENT, steps)
    assert.matches("state b +// detent: allow%(dead%-end%)", shell.read(folder .. "/a.hsm"))
  end)

  it("writes a spec that runs compiled, and never over its input", function()
    local folder = shell.scratch()
    finally(function()
      shell.remove(folder)
    end)
    local text = chart([[<datamodel><data id="n"/></datamodel><state id="a"><transition event="go" target="b">
      <assign location="n" expr="1 &lt;&lt; 4"/></transition></state><final id="b"/>]])
    shell.write(folder .. "/door.xml", text)
    shell.write(folder .. "/door.run", "send zap; send go.now; expect active b; expect n == 16")
    local detent = ("cd %s && %s"):format(shell.quote(folder), shell.DETENT)
    shell.must("%s import door.xml -o door.hsm", detent)
    assert.same(shell.read(folder .. "/door.hsm"), shell.must("%s import door.xml", detent))
    shell.must("%s fmt --check door.hsm", detent)
    shell.must("%s run door.hsm door.run --compiled", detent)
    assert.same(2, (shell.run("%s import door.xml -o ./door.xml", detent)))
    assert.same(text, shell.read(folder .. "/door.xml"))
  end)
end)
