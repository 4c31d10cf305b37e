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

describe("bytecode", function()
  local function machine(body)
    return "machine m {\nvar n: u32\nevent go, stay\nconst hook show(value: u16)\n" .. body .. "\n}"
  end

  local function hooked_ring(size, item)
    return (ring(size, item):gsub("var n", "hook h(); enter { h() }; %0"))
  end

  it("serves machines with hooks or regions, and small ones", function()
    for _, spec in ipairs({
      ring(6, "on stay"),
      hooked_ring(30, "after 1s -> s1"),
      machine("parallel state p { state a { on go do { n += 1 } }; state b { on go do { n += 2 } } }"),
    }) do
      assert.matches("m_code[", source_of(spec), 1, true)
    end
    assert.not_matches("m_code[", source_of(ring(30, "on stay")), 1, true)
    assert.not_matches("m_code[", source_of(hooked_ring(200, "after 1s -> s1")), 1, true)
  end)

  it("has one operation for statements that differ in a constant", function()
    local source = source_of(ring(6, "enter { n = n * 31 + # }"))
    assert.equal(1, count(source, "%* 31U"))
    assert.matches("m_op_do_n_31_plus, 5U,", source, 1, true)
  end)

  it("counts an operand in hundreds, or reads it from a table, if it is no byte", function()
    local function shown(a, b)
      return source_of(machine(("state s { on go do { show(%d) }; on stay do { show(%d) } }"):format(a, b)))
    end
    assert.matches("m_op_do_show, 20000 / 100,", shown(300, 20000), 1, true)
    assert.matches("uint16_t m_show_operands[]", shown(301, 20000), 1, true)
  end)

  it("writes a tail that rows share once", function()
    local source = source_of(machine([[
      state a { on go do { n += 1; show(1); show(2) } -> b; on stay do { n *= 2; show(1); show(2) } -> b }
      state b { on go -> a }]]))
    assert.equal(1, count(source, "m_op_do_show, 2,"))
  end)

  it("has cells of two bytes only where one cannot number the routines", function()
    local item = "after #ms do { n = n + #; n = n * #; n = n ^ # } -> s1"
    assert.matches("uint8_t m_code[", source_of(hooked_ring(40, item)), 1, true)
    assert.matches("uint16_t m_code[", source_of(hooked_ring(100, item)), 1, true)
  end)

  it("needs no pointer to a function", function()
    assert.not_matches("%(%*const", source_of(hooked_ring(30, "after 1s do { n += # } -> s1")))
  end)
end)

describe("--opt size", function()
  it("writes equal blocks once", function()
    for _, size in ipairs({ 6, 30 }) do
      assert.equal(1, count(source_of(ring(size, "enter { n += 7 }; exit { n += 7 }")), "vars%.n %+= 7U"))
    end
  end)

  it("writes blocks that differ only in constants once, with the constants in a narrow table", function()
    local source = source_of(ring(30, "enter { n = n * 31 + # }"))
    assert.equal(1, count(source, "%* 31U"))
    assert.truthy(source:find("uint8_t for_n;", 1, true))
    assert.falsy(source:find("for_n_2", 1, true))
  end)

  it("keeps divisors constant", function()
    assert.equal(6, count(source_of(ring(6, "enter { n = n * 31 / 1# }")), "%* 31U"))
  end)

  it("has a table of functions only for many unlike actions", function()
    assert.falsy(source_of(ring(30, "enter { n = n << (# & 3) }")):find("m_actions[", 1, true))
    assert.truthy(source_of(ring(30, "enter { n = n << # }")):find("m_actions[", 1, true))
  end)

  it("packs rows into bit-fields", function()
    assert.truthy(source_of(ring(13, "on stay do { n += 1 }")):find("target : 4;", 1, true))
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
