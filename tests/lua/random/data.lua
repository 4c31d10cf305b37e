-- Random uses of arrays, structs, pointers, locals, loops, actions, functions and the built-in functions.
-- It is given `code`, which it extends. Most indices are in range, some only by what a test has shown, and a few not.

local list = require("base.list")

local data = {}

data.SHARED = {
  "enum gear { back = -1, low = 2, high, top = 300 }",
  "struct pair { n: u8, is_set: bool, gear: gear }",
  "struct box { cells: u8[4], pairs: pair[2], weight: i16 }",
  'extern struct node "struct node" { n: u8, cells: u8[4], next: ptr node }',
  "const STEPS: u8[4] = [1, 3, 0, 2]",
  "function sum(cells: u8[4], last: u8): i32 { var all: i32; for i in 0..last { all += cells[i] }; return all }",
  "function first(cells: u8[4], wanted: u8): u8 { for i in 0..3 { if cells[i] == wanted { return i } }; return 4 }",
  "function flipped(given: pair): pair { var made: pair = given; made.is_set = not given.is_set; return made }",
}

data.LITERALS = {
  gear = { "gear.back", "gear.low", "gear.high", "gear.top" },
  pair = { "pair()", "pair(1, true, gear.low)", "pair(gear = gear.top, n = 3)" },
  box = { "box()", "box(cells = [1, 2], weight = -3)", "box(pairs = [pair(n = 2), pair(is_set = true)])" },
  ["u8[4]"] = { "[0]", "[3, 2, 1, 0]", "[2, 2, 2, 2]", "[1, 5]" },
}

data.TYPES = list.sorted_keys(data.LITERALS)

local POINTEES = { "node()", "node(n = 2, cells = [1, 2, 3], next = node(n = 7))", "node(n = 5)", "null" }

function data.declare(dice, subject, node)
  for _, line in ipairs({ "var row: u8[4] = [1]", "var grid: u8[2][4]", "var crate: box", "var link: ptr node" }) do
    node[#node + 1] = { line }
  end
  list.extend(subject.vars, { { name = "row", type = "u8[4]" }, { name = "crate", type = "box" } })
  subject.follows_link, subject.actions, subject.formulas = dice:chance(40), {}, {}
end

function data.command(dice, subject)
  return subject.follows_link and dice:chance(50) and "set link = " .. dice:pick(POINTEES)
    or dice:chance(50) and ("set grid[%d][%d] = %d"):format(dice:between(0, 1), dice:between(0, 3), dice:between(0, 5))
    or ("set crate.pairs[%d].n = %d"):format(dice:between(0, 1), dice:between(0, 5))
end

local function index(code, place, count)
  local dice, shallow = place.dice, list.with(place, { nesting = (place.nesting or 0) + 1 })
  local known = place.indices and dice:chance(70) and count == 4 and dice:pick(place.indices)
  if known or shallow.nesting > 2 or dice:chance(35) then
    return known or tostring(dice:between(0, count - 1))
  end
  local type = dice:pick({ "u8", "u8", "i8", "u32", "i64", "u64" })
  local forms = { "%s %% N", "%s %% N", "%s & M", "min(%s, M)", "clamp(%s, 0, M)", "STEPS[%s & 3] %% N", "%s >> 6" }
  local form = dice:chance(4) and "%s" or dice:pick(forms)
  return (form:gsub("%f[%w]N%f[%W]", count):gsub("%f[%w]M%f[%W]", count - 1)):format(
    ("%s(%s(v1) ^ %s)"):format(type, type, code.leaf(shallow, type))
  )
end

--- An element or a member, which can stand for a variable.
function data.part(code, place)
  local dice = place.dice
  local function at(count)
    return "[" .. index(code, place, count) .. "]"
  end
  local linked = place.machine.follows_link and dice:chance(place.is_linked and 70 or 5)
  local choice = linked and dice:between(8, 10) or dice:between(1, 7)
  local name = choice == 1 and "row" .. at(4)
    or choice == 2 and "grid" .. at(2)
    or choice == 3 and "crate.cells"
    or choice == 4 and "crate.weight"
    or choice <= 7 and "crate.pairs" .. at(2)
    or ({ "link.n", "link.cells", dice:chance(20) and "link.next.n" or "link.n" })[choice - 7]
  local type = (choice == 2 or choice == 3 or choice == 9) and "u8[4]"
    or choice == 4 and "i16"
    or choice >= 5 and choice <= 7 and "pair"
    or "u8"
  if type == "u8[4]" and dice:chance(70) then
    name, type = name .. at(4), "u8"
  elseif type == "pair" and dice:chance(75) then
    local field = dice:pick({ { ".n", "u8" }, { ".is_set", "bool" }, { ".gear", "gear" } })
    name, type = name .. field[1], field[2]
  end
  return { name = name, type = type, is_parameter = place.is_function }
end

--- A number of any type, from a function or a built-in one.
function data.number(code, place, type)
  local dice, inner = place.dice, list.with(place, { nesting = (place.nesting or 0) + 1 })
  local function operand(of)
    return code.leaf(inner, of or type)
  end
  local formula, choice =
    not (place.is_pure or place.is_claim) and dice:pick(place.machine.formulas), dice:between(1, 9)
  return choice <= 2 and ("%s(%s, %s)"):format(choice == 1 and "min" or "max", operand(), operand())
    or choice == 3 and ("abs(%s)"):format(operand())
    or choice == 4 and ("clamp(%s, %s, %s)"):format(operand(), code.literal(dice, type), type .. "(v1)")
    or choice == 5 and ("sum(%s, u8(%s))"):format(code.value(inner, "u8[4]", 0), index(code, inner, 4))
    or choice == 6 and not (place.is_pure or place.is_function or place.is_claim) and ("random(%s, 9)"):format(
      dice:pick({ "1", "i8(v1)" })
    )
    or choice == 7 and ("i32(%s)"):format(code.value(inner, "gear", 0))
    or choice == 8 and formula and (formula.needs_state ~= true or place.has_elapsed) and code.call(inner, formula)
    or ("first(%s, %s)"):format(code.value(inner, "u8[4]", 0), operand("u8"))
end

--- An array, a struct or an enum that is made at run time.
function data.made(code, place, type)
  local dice, inner = place.dice, list.with(place, { nesting = (place.nesting or 0) + 1 })
  local function part(of)
    return code.value(inner, of, 0)
  end
  if type == "gear" then
    return ("gear(%s)"):format(dice:chance(90) and ("2 + %s %% 2"):format(code.leaf(inner, "u8")) or "i8(v1)")
  elseif type == "u8[4]" then
    return dice:chance(25) and ("(%s) ? STEPS : row"):format(code.condition(inner, 0))
      or ("[%s, %s]"):format(part("u8"), part("u8"))
  elseif type == "pair" then
    return dice:chance(40) and ("flipped(%s)"):format(part("pair"))
      or ("pair(is_set = %s, n = %s)"):format(part("bool"), part("u8"))
  end
  return ("box(pairs = [%s], cells = %s)"):format(part("pair"), part("u8[4]"))
end

--- A statement, as nodes of the outline; those that follow it in its block see the place that is answered too.
function data.statement(code, place, depth)
  local dice, machine = place.dice, place.machine
  machine.marks = machine.marks + 1
  local name, choice = "x" .. machine.marks, dice:between(1, depth < 2 and 6 or 3)
  local action = not place.is_function and dice:pick(machine.actions)
  local function knowing(known, var)
    return list.with(place, { indices = list.join(place.indices, { known }), vars = list.join(place.vars, { var }) })
  end
  if choice == 1 and action and (place.has_elapsed or not action.needs_state) then
    return { code.call(place, action) }, place
  elseif choice <= 3 then
    local var = { name = name, type = dice:pick(machine.types), is_local = true }
    return { ("var %s: %s = %s"):format(name, var.type, code.value(place, var.type, 1)) }, knowing(nil, var)
  elseif choice == 4 then
    local ends = dice:pick({ "0..3", "1..u8(v1) % 4", "u8(v1) & 3..2", "0..i8(v1) % 4 - 1", "254..u8(v1) | 252" })
    local inside = knowing(not ends:find("254") and name or nil, { name = ("u8(%s)"):format(name), type = "u8" })
    inside.vars[#inside.vars].is_parameter = true
    return code.block(inside, ("for %s in %s"):format(name, ends), depth + 1), place
  elseif choice == 5 then
    return code.block(list.with(place, { is_linked = true }), "if link != null", depth + 1), place
  end
  -- The block may change what the test has shown, after which an index has to be tested again.
  local tested =
    dice:pick({ "row[0]", "crate.pairs[1].n", "crate.weight", machine.follows_link and "grid[1][2]" or nil })
  local test = dice:pick({ "%s >= 0 and %s < 4", "not (%s < 0 or %s > 3)", "%s == 1 or %s == 3", "%s > 0 and 4 >= %s" })
  return code.block(knowing(tested), "if " .. test:format(tested, tested), depth + 1), place
end

--- Adds the machine's functions and actions, each of which may call the earlier ones.
function data.subroutines(code, place, node)
  local dice, machine = place.dice, place.machine
  for number = 1, dice:between(1, 4) do
    local is_function = dice:chance(40)
    local param = { name = "given", type = dice:pick(list.join(machine.types, { "u8" })), is_parameter = true }
    local made = { name = "do" .. number, params = { param }, needs_state = dice:chance(20) }
    local inside = list.with(place, { vars = list.join(place.vars, { param }), has_elapsed = made.needs_state })
    inside.is_function, inside.indices = is_function, { param.type == "u8" and dice:chance(30) and "given" or nil }
    local head = ("%s %s(given: %s)%s"):format(
      is_function and "function" or "action",
      made.name,
      param.type,
      is_function and ": u8" or ""
    )
    local body = code.block(inside, head, 1)
    local answer = is_function and "return " .. code.value(inside, "u8", 1)
    body[#body + 1] = dice:chance(30) and { ("if %s { %s }"):format(code.condition(inside, 0), answer or "return") }
      or nil
    body[#body + 1] = { is_function and "return " .. code.value(inside, "u8", 1) or "row[0] += 1" }
    node[#node + 1] = body
    table.insert(is_function and machine.formulas or machine.actions, made)
  end
end

return data
