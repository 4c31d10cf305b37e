local compile = require("support.compile")

local function source_of(spec)
  return compile.must(spec, { options = { opt = "size" } }).output.source
end

local function count(text, pattern)
  return select(2, text:gsub(pattern, ""))
end

--- A ring of states, each with `item`, in which # stands for the state's number.
local function ring(size, item)
  local states = {}
  for index = 1, size do
    states[index] = ("state s%d { %s; on go -> s%d }"):format(index, item:gsub("#", index), index % size + 1)
  end
  return "machine m {\nvar n: u32\nevent go, stay\n" .. table.concat(states, "\n") .. "\n}"
end

--- The value of a C expression, after the header of a machine built for size.
local function evaluate(spec, expression)
  local output = compile.must(spec, { options = { opt = "size" } }).output
  local path = os.tmpname()
  local file = assert(io.open(path, "w"))
  assert(file:write(output.header, ("int main(void) { return (int)(%s); }\n"):format(expression)))
  file:close()
  local _, _, status = os.execute(("cc -Iruntime -xc %s -o %s.exe && %s.exe"):format(path, path, path))
  os.remove(path)
  os.remove(path .. ".exe")
  return status
end

describe("--opt size", function()
  it("writes equal blocks once", function()
    assert.equal(1, count(source_of(ring(6, "enter { n += 7 }; exit { n += 7 }")), "vars%.n %+= 7U"))
  end)

  it("writes blocks that differ only in constants once, with the constants in a narrow table", function()
    local source = source_of(ring(6, "enter { n = n * 31 + # }"))
    assert.equal(1, count(source, "%* 31U"))
    assert.truthy(source:find("uint8_t for_n;", 1, true))
    assert.falsy(source:find("for_n_2", 1, true))
  end)

  it("keeps divisors constant", function()
    assert.equal(6, count(source_of(ring(6, "enter { n = n * 31 / 1# }")), "%* 31U"))
  end)

  it("has a table of functions only for many unlike actions", function()
    assert.falsy(source_of(ring(6, "enter { n = n << # }")):find("m_actions[", 1, true))
    assert.truthy(source_of(ring(30, "enter { n = n << # }")):find("m_actions[", 1, true))
  end)

  it("packs rows only where there are enough to pay for it", function()
    assert.truthy(source_of(ring(12, "on stay do { n += 1 }")):find("target : 4;", 1, true))
    assert.falsy(source_of(ring(1, "on stay do { n += 1 }")):find(" : 1;", 1, true))
  end)

  it("keeps a machine's own state in one byte, or two for many states", function()
    assert.equal(1, evaluate("machine m { event go; state a { on go -> c }; state b { state c } }", "sizeof(m_t)"))
    assert.equal(2, evaluate(ring(300, "on stay -> s1"):gsub("var n: u32", ""), "sizeof(m_t)"))
  end)

  it("lets variables that are never live together share storage", function()
    local function bytes(kind)
      local states = "state a { var x: u64 = 1 }; state b { var y: u64 = 2 }; state c { var z: u64 = 3 }"
      return evaluate(("%s machine m { %s }"):format(kind, states), "sizeof(m_t)")
    end
    assert.equal(16, bytes(""))
    assert.equal(32, bytes("parallel"))
  end)
end)
