-- Makes small random owners, whose members talk, spawn, end, fault and often deadlock. Every number that they keep is
-- below 3, so that the interpreter can search most of them to the end.

local SPEC = [[
struct note { n: u8, on: bool }

machine bell {
  output rang(n: u8)
  state quiet { after $timems do { emit rang(1) } -> $chime }
  final spent
}

machine hand {
  var k: u8
  var kept: note
  $host var h: bool
  event poke(n: u8), nudge, show(what: note)
  output said(n: u8), hummed, shown(what: note)
  const hook ask(): bool
  limit outputs 3
  limit queue 2
  $claim
  state a { $row; $row; $extra }
  state b { $row; $extra }
  state c { $row; $extra }
  final z
}

machine gang {
  var k: u8
  event poke(n: u8), nudge, show(what: note)
  output said(n: u8), hummed, shown(what: note)
  member inner: hand(k = k)
  on inner.said do { emit said(n) }
  on inner.hummed do { emit hummed }
  state a { on poke do { send inner.poke(n) } -> b; on nudge if inner.k == 1 -> c }
  state b { on nudge do { k = inner.k; send inner.nudge } -> a; on inner.ended -> z }
  state c
  final z
}

machine subject {
  var x: u8
  event go(i: u8 in 0..1)
  output told(n: u8)
  limit messages $room
  limit outputs $room
  member pair: hand[2]$binding$spawned
  member one: $kind
  $forgiving
  $hearing
  $hearing
  enter { $opening }
  invariant $test or $test or $test
  reachable $test and $test
  reachable in(q) and $test
  state p { $own; $own }
  state q { $own; $rest }
}
]]

local GRAMMAR = {
  timems = "1ms|2ms|3ms",
  chime = "quiet|spent",
  host = "||host",
  claim = "||invariant k < 2 or not in(c)|reachable k == 2 and in(b)",
  row = "$cause -> $place|$cause do { $deed } -> $place|$cause do { $deed } -> $place|on poke do { k = n }|"
    .. "on poke if n == k do { emit said(n) } -> $place|on show if what.on do { kept = what } -> $place",
  cause = "on nudge|on nudge if $query|on poke|after $timems|after $timems|after $timems if $query|when h and k == 1",
  query = "k == 1|k != 2|h|ask()|kept.n == 1|elapsed < 2|elapsed > 2",
  place = "a|b|b|c|c|z",
  deed = "k = u8((k + 1) % 3)|emit said(k)|emit said(1)|emit hummed|emit shown(kept)|k = u8(2 / k)|"
    .. "k = u8(random(0, 1))",
  extra = "|||||defer nudge|enter { emit hummed }|update once machine bell; on bell.rang do { emit said(n) }",
  room = "2|4|8|8|8",
  binding = "|(k = index)|(k = x)|(h = index == 1)",
  kind = "hand|hand(k = 1)|gang",
  forgiving = "|on pair.faulted, one.faulted do {}|on pair.faulted, one.faulted do { x = 2 }",
  hearing = "on pair.said do { send one.poke(n) }|on one.said do { send pair[n & 1].nudge }|on one.hummed do { $act }|"
    .. "on pair.hummed do { x = index }|on pair.ended do { $act }|on pair.shown do { send one.show(what) }",
  opening = "|$act|$birth",
  act = "send pair.nudge|send pair[x & 1].poke(x)|send one.nudge|send one.poke(pair[1].k)|x = one.k|emit told(x)|"
    .. "send pair.show(note(x, true))|$birth|$birth",
  test = "x != 1|in(pair[0].a)|in(pair[x & 1].b)|not in(one.c)|pair[0].k == pair[1].k|one.k < 2|count(pair) == 2|"
    .. "pair[1].kept.on|pair[0].h",
  own = "on go if $test do { send pair[i].poke(i) }|on go do { $act } -> $where|after $timems do { $act } -> q|"
    .. "when $test do { $act } -> q|on one.said do { $act } -> $where|on pair.said if n == 1 -> $where",
  rest = "||defer pair.hummed|on go if x == 2 -> p",
  where = "p|q|q",
}

local SPAWNED = {
  spawned = " spawned",
  birth = "spawn pair|spawn pair(k = x)|spawn pair(k = index + 1, h = x == 1)",
}
local FIXED = { spawned = "", birth = "send pair.poke(1)" }

local function expanded(text, rules)
  return (
    text:gsub("%$(%l+)", function(name)
      local options = {}
      for option in ((rules[name] or GRAMMAR[name]) .. "|"):gmatch("([^|]*)|") do
        options[#options + 1] = option
      end
      return expanded(options[math.random(#options)], rules)
    end)
  )
end

return function(seed)
  math.randomseed(seed)
  return (expanded(SPEC, seed % 2 == 0 and SPAWNED or FIXED):gsub(";%s*}", " }"))
end
