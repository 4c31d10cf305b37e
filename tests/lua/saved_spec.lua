local compile = require("support.compile")
local shell = require("support.shell")
local value = require("base.value")

local SPEC = [[
// A lamp.
machine lamp {
  var count: i32 = 0
  event press
  state off { "switch on": on press do { count += 1 } -> lit }
  state lit {
    after 5s -> off
  }
}
]]

local function generated(text)
  local output = compile.must(text, { options = { trace = true, lines = true } }).output
  assert.truthy(output.header and output.source)
  return { output.header, output.source }
end

local function complaint(text)
  return compile.rendered(compile.run(text).report)
end

describe("a spec gives the same C", function()
  for _, way in ipairs({
    { "with CRLF", "\n", "\r\n" },
    { "with CR", "\n", "\r" },
    { "with a byte order mark", "^", "\239\187\191" },
    { "with tabs", "  ", "\t" },
    { "with spaces at the ends of lines", "\n", " \t\n" },
    { "without a final line end", "\n$", "" },
    { "with any script in a comment", "A lamp", "灯 مصباح 💡\194\160“x”" },
    { "with Latin-1 and Shift JIS in a comment", "A lamp%.", "caf\233 \149\92" },
  }) do
    it(way[1], function()
      assert.same(generated(SPEC), generated((SPEC:gsub(way[2], way[3]))))
    end)
  end
end)

describe("a message gives the fix for", function()
  for _, habit in ipairs({
    { "=>", "%->", "=>", "write '->'" },
    { "-->", "%->", "-->", "write '->'" },
    { "an arrow sign", "%->", "→", "write '->'" },
    { "a dash in an arrow", "%->", "–>", "write '->'" },
    { "a # comment", "//", "#", "start a comment with '//'" },
    { "int", "i32", "int", "write 'i32'" },
    { "curly quotes", '"switch on"', "“switch on”", "write straight quotes" },
    { "a colour code", "event ", "event \27[1;32m", "remove it, or save the text" },
    { "a non-breaking space", "event ", "event\194\160", "replace it with a plain space" },
    { "a non-breaking space in Latin-1", "event ", "event\160", "replace it with a plain space" },
    { "curly quotes in Windows-1252", '"switch on"', "\147switch on\148", "write straight quotes" },
    { "UTF-16", ".", "%0\0", "save it as UTF-8" },
    { "big-endian UTF-16", ".", "\0%0", "save it as UTF-8" },
    { "UTF-32", ".", "%0\0\0\0", "save it as UTF-8" },
  }) do
    it(habit[1], function()
      assert.matches(
        "^[^\n]*\n[^\n]*\n[^\n]*\n *= help: " .. habit[4]:gsub("%p", "%%%0"),
        complaint((SPEC:gsub(habit[2], habit[3])))
      )
    end)
  end
end)

describe("the caret stands under the fault after", function()
  for _, case in ipairs({
    { "accents", "é", 9, 8 },
    { "Latin-1", "\233", 9, 8 },
    { "mixed encodings", "é\233", 10, 9 },
    { "wide characters", "灯灯", 10, 11 },
    { "combining marks", "e\204\129", 10, 8 },
  }) do
    it(case[1], function()
      local column, indent = complaint(("/* %s */ @"):format(case[2])):match("^test.hsm:1:(%d+):.-\n +| ( *)%^")
      assert.same({ case[3], case[4] }, { tonumber(column), #indent })
    end)
  end
end)

describe("through the command line,", function()
  local folder
  before_each(function()
    folder = shell.scratch()
  end)
  after_each(function()
    shell.remove(folder)
  end)

  it("neither the locale nor spaces in paths change the C", function()
    shell.must("cd %s && mkdir 'my spécs'", folder)
    shell.write(folder .. "/my spécs/lamp.hsm", (SPEC:gsub("i32 = 0", "f32 = 0.5")))
    for index, locale in ipairs({ "C", "C.UTF-8", "tr_TR.UTF-8", "de_DE.ISO-8859-1" }) do
      shell.must("cd %s && env LC_ALL=%s %s build my*/lamp.hsm -o 'out %d'", folder, locale, shell.DETENT, index)
      shell.must("cd %s && diff -r 'out 1' 'out %d'", folder, index)
    end
  end)

  local TEXTS = {
    "*/ x /*",
    "a \"b\" 'c'",
    "??/ ??) ???=",
    "end\\",
    "$_x $^X $.x $:x",
    "${x}",
    "%s %1 %",
    "@if x",
    "a\n@end\n\nstatic int b(void) {",
    "\1 \2 \127 \r",
    "static",
    "#line RESUME",
    "caf\233 灯",
    "//",
  }

  for _, flags in ipairs({ "--opt speed --line", "--opt size --line", "--opt speed --crowd --hooks table" }) do
    it("labels, names and strings stay text with " .. flags, function()
      local spec, script = { 'machine m { var s: str = ""; var n: i32 = 0; hook say(s: str); state first' }, {}
      local row = [[
        event <e>; on <e> -> <s>
        state <s> {
          invariant s != <t> or n > 0
          <t>: on <e> do { n += 1; s = <t>; say(<t>) } -> first
        }]]
      local lines = "send <e>; expect active <s>; send <e>; expect fired <t>; expect s == <t>"
      for index, text in ipairs(TEXTS) do
        local quoted = { t = value.quote(text), s = value.quote(text .. " s" .. index .. text) }
        quoted.e = value.quote(text .. " e" .. index .. text)
        spec[#spec + 1], script[index] = row:gsub("<(%a)>", quoted), lines:gsub("<(%a)>", quoted)
      end
      local path = shell.write(folder .. '/$_x ${y} %s "??) *.hsm', table.concat(spec, "\n") .. "\n}")
      shell.write(folder .. "/m.run", table.concat(script, "\n"))
      local command = "CFLAGS='%s' %s run %s %s/m.run --compiled --trace %s"
      local output = shell.must(command, shell.STRICT, shell.DETENT, shell.quote(path), folder, flags)
      assert.matches(("%d of %d expectations met"):format(3 * #TEXTS, 3 * #TEXTS), output)
    end)
  end
end)
