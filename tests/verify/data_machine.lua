-- Makes small random machines with arrays, structs, pointers, locals, loops, actions and functions. Every number that
-- they keep is below 4, so that the interpreter can search most of them to the end.

local list = require("base.list")

local HEAD = [[
enum tone { low = -1, mid = 2, high }
struct pair { n: u8, on: bool }
struct note { pitch: tone, marks: bool[2] }
extern struct cell "struct cell" { on: bool, pitch: tone }
extern const LAST: u8 = 2
const steps: u8[3] = [2, 0, 3]

machine subject {
  var a: u8[3]
  var pairs: pair[2]
  var held: note
  var x: u8
  var y: u8 = 1
  %s
  event put(i: u8 in 0..2), step%s
  const hook heard(): note
]]

local PLAIN_NUMBERS = "x|y|$own|$own|LAST|1|a[0]|a[$index]|steps[$index]|pairs[$small & 1].n|u8($test)|"
local COMPUTED_NUMBERS = "min($number, $number)|max(x, $number)|clamp($number, 1, 2)|abs(i32(x) - $number)|"
  .. "($test ? $number : $number)|($number + $number)|($number ^ $number)|total($array)|first_on($small)|"
  .. "made($small).n|(i32(held.pitch) + 1)"

local GRAMMAR = {
  number = PLAIN_NUMBERS:rep(2) .. COMPUTED_NUMBERS,
  small = "u8(($number) & 3)",
  index = "($small % 3)|min($small, LAST)|(x % 3)|2|$risky",
  array = "a|a|steps|[x, y, 1]|($test ? a : steps)",
  test = "$number < 2|$number == $number|x > y|held.marks[x & 1]|pairs[1].on|held.pitch == tone.mid|a == steps|"
    .. "pairs[0] == made(y)|not ($test)|($test and $test)|$outside|$outside",
  plain = "x = $small|y = $small|a[$index] = $small|pairs[y & 1].n = $small|pairs[x & 1] = made($small)|"
    .. "held.marks[1] = $test|a = $array|x = u8((x + 1) & 3)|$writing|$writing",
  looped = "$statement",
  declared = "$statement",
  statement = "$plain|$plain|$plain|if $test { $statement } else { $plain }|$loop|$local|$acting|$acting",
}

--- Expands each `$name` by one of its alternatives. Below some depth only the first is taken, which ends it.
local function expanded(text, rules, depth)
  return (
    text:gsub("%$(%l+)", function(name)
      local options = {}
      for option in (rules[name] or GRAMMAR[name]):gmatch("[^|]+") do
        options[#options + 1] = option
      end
      local own = name == "looped" and "k" or name == "declared" and "t"
      local inner = own and list.with(rules, { own = own, loop = "$plain", ["local"] = "$plain" }) or rules
      return expanded(options[depth > 5 and 1 or math.random(#options)], inner, depth + 1)
    end)
  )
end

local OUTSIDE = {
  { "", "x == 2", "held.pitch = (x < 2 ? tone.low : tone.high)" },
  { "host var seen: note", "seen.marks[y & 1]|seen.pitch == held.pitch", "held = seen|seen.marks[0] = $test" },
  { "var at: ptr cell", "at.on|at.pitch == held.pitch", "at.on = $test|held.pitch = at.pitch" },
  { "", "y != 0", "x = u8(random(0, 3))|y = u8(random(0, x))" },
}

return function(seed)
  math.randomseed(seed)
  local declared, outside, writing = table.unpack(OUTSIDE[seed % #OUTSIDE + 1])
  local rules = {
    outside = outside,
    writing = writing,
    own = "x",
    risky = seed % 5 == 0 and "$small|y" or "0",
    loop = "for k in 0..2 { $looped }|for k in x..$small { $looped }",
    ["local"] = "if true { var t: u8 = $small; if $test { t = $small }; $declared; y = t }",
    acting = "shift($small)|held = heard()|held.pitch = tone(2 + (x & 1))",
  }
  local function within(text, changes)
    return expanded(text, list.with(rules, changes), 0)
  end
  local lines = {
    HEAD:format(declared, seed % 3 == 0 and ", play(given: note)" or ""),
    "  function total(items: u8[3]): u8 { var sum: u8; for k in 0..len(items) - 1 { sum += items[k] }; return sum }",
    "  function first_on(from: u8): u8 { for k in from..1 { if pairs[k].on { return k } }; return 3 }",
    "  function made(n: u8): pair { return pair(n = n, on = n > y) }",
    within("  action shift(by: u8) { $statement; if $test { return }; $plain }", { own = "by", acting = "$plain" }),
  }
  for state = 0, 1 do
    local plays = "held = given|held.marks = given.marks|pairs[1].on = given.marks[x & 1]"
    list.extend(lines, {
      ("  state s%d {"):format(state),
      state == 0 and within("    on put if $test do { $statement }", { own = "i" }) or within(
        seed % 3 == 0 and "    on play do { $plain }" or "    on put do { $statement }",
        { own = "x", plain = seed % 3 == 0 and plays or nil }
      ),
      within("    on step if $test or x != 3 do { $statement }") .. " -> s" .. 1 - state,
      state == seed % 2 and within("    invariant $test or $test", { outside = "x < 3" }) or "",
      "  }",
    })
  end
  return table.concat(lines, "\n") .. "\n}\n"
end
