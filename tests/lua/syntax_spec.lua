local ast = require("syntax.ast")
local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local lex = require("syntax.lexer")
local list = require("base.list")
local parse = require("syntax.parser")
local source = require("base.source")

local function tokens(text, field)
  local report, found = diagnostic.report(), {}
  for index, token in ipairs((lex(source.new("test.hsm", text), report))) do
    found[index] = token.kind ~= "end" and tostring(token[field]) or nil
  end
  return table.concat(found, " "), report
end

describe("the lexer", function()
  it("takes the longest operator, and sets comments aside", function()
    assert.equal("a -> b << 1 <= c -= - d", (tokens("a->b<<1/* x */<=c-=-d // y", "text")))
  end)

  it("reads C's literals", function()
    assert.equal("31 8 5 65 10 1500.0 0.5", (tokens([[0x1F 010 0b101 'A' '\n' 1.5e3 .5]], "value")))
    assert.equal('a\t"b', (tokens([["a\t\"b"]], "value")))
    assert.equal("duration duration duration", (tokens("250us 1ms 1.5s", "kind")))
  end)

  it("reports a mistake each time that it is made", function()
    assert.equal(3, select(2, tokens("09 09 09", "text")).errors)
  end)

  it("knows which tokens start a line", function()
    assert.equal("true false true true", (tokens("a b\r\nc /*\n*/ d", "starts_line")))
  end)

  for _, case in ipairs({
    { "/* open", "unterminated" },
    { '"open', "unterminated" },
    { "09", "bad-literal" },
    { "18446744073709551616", "bad-literal" },
    { "a @ b", "bad-character" },
    { "a\194\160b", "bad-character" },
    { "a => b", "other-notation" },
    { "\255\254m\0", "encoding" },
  }) do
    it(("reports %s in %q"):format(case[2], case[1]:gsub("[^ -~]", "?")), function()
      local _, report = tokens(case[1], "text")
      assert.equal(1, report.errors)
      assert.equal(case[2], report.items[1].name)
    end)
  end
end)

describe("the parser", function()
  local function row_of(text)
    local spec = "machine m { var a: i32; var b: bool; event e, f\n state s {\n" .. text .. "\n} }"
    return compile.must(spec, { stop_after = "check" }).program.main.rows[1].text
  end

  it("continues a line after a comma, an operator or an arrow, in parentheses, and before else", function()
    assert.equal(
      row_of("on e, f if b and (a > 1) do { if b { a = 1 } else { a = 2 } } -> s"),
      row_of("on e,\nf if b and\n(a\n> 1) do { if b { a = 1 }\nelse { a = 2 } } ->\ns")
    )
  end)

  it("gives each node the shape of its tag", function()
    local function check_shapes(value)
      local fields = list.with(value)
      fields.tag, fields.span = nil, nil
      for _, inner in pairs(fields) do
        if type(inner) == "table" then
          check_shapes(inner)
        end
      end
      return value.tag and ast.node(value.tag, assert(value.span), fields)
    end
    local paths <close> = assert(io.popen("ls specs/*/*.hsm tests/cases/*.hsm"))
    for path in paths:lines() do
      local file <close> = assert(io.open(path))
      check_shapes(parse(source.new(path, file:read("a")), diagnostic.report()).items)
    end
  end)

  it("lets words that are not reserved be names", function()
    local machine = compile.must([[
      machine m {
        var state: i32; var jump: bool; event jump, start, block; input jump
        state jump { on start do { state = 1 } -> resume }
        state resume { on block -> finish }
        state finish { on jump if jump -> jump }
      }]]).program.main
    assert.equal("resume", machine.rows[1].target.states[1].name)
    assert.equal("finish", machine.rows[2].target.states[1].name)
  end)

  it("goes on after an error", function()
    local report = compile.run("machine m {\n state a { on -> }\n state b\n var : i32\n}").report
    assert.matches("test.hsm:2:.*test.hsm:4:", compile.rendered(report))
    assert.equal(2, report.errors)
  end)

  it("refuses runaway nesting", function()
    local spec = "machine m { state s { when " .. ("("):rep(5000) .. "true" .. (")"):rep(5000) .. " } }"
    assert.equal("too-large", compile.run(spec).report.items[1].name)
  end)

  it("reports every truncation of a spec", function()
    local spec = 'machine m { event e(x: u8); state s { "l": on e if x > 1 do { raise e(2) after 1s } -> push s } }'
    for length = 0, #spec - 1 do
      assert.is_false(compile.run(spec:sub(1, length)).ok)
    end
  end)
end)
