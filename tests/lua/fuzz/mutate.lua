-- Damages a text a little. Most changes keep to whole words and lines, so that many results get past the parser.

local WORDS = {}
for word in
  ([[
  { } ( ) , ; : . ? = -> * - / % << and not == " ' /* // \ 0 1 -1 255 256 65536 4294967296 18446744073709551615 1e39
  0.5 0ms 1us 5s 'a' "" "a.b" true null elapsed result in if else return bool u8 i8 u64 i64 f32 f64 str ptr state
  machine final history deep parallel random resumable utilitarian push reenter resume once repeat tree always any
  [ ] [0] [] .. += struct enum extern const var for action function len min clamp abs random seconds dt
  member output emit send spawn spawned reachable index count .ended .faulted .full
  finish iteration success raise cancel request < > /> & &amp; &#0; <![CDATA[ <!--]]):gmatch("%S+")
do
  WORDS[#WORDS + 1] = word
end

local function pick(items)
  return items[math.random(#items)]
end

--- Replaces one match of the pattern, which captures its own two ends, by what `change` makes of it.
local function replace_one(text, pattern, change)
  local found = {}
  for from, after in text:gmatch(pattern) do
    found[#found + 1] = { from, after }
  end
  local from, after = table.unpack(found[1] and pick(found) or { 1, 1 })
  return text:sub(1, from - 1) .. change(text:sub(from, after - 1)) .. text:sub(after)
end

local function any_match(text, pattern)
  local chosen
  replace_one(text, pattern, function(match)
    chosen = match
    return ""
  end)
  return chosen
end

local NAME, NUMBER, LINE = "()[%a_][%w_]*()", "()%f[%w]%d[%w.]*()", "()[^\n]*\n()"
local BLOCK, QUOTED, TAG = "(){[^{}]*}()", '()"[^"\n]*"()', "()<[^<>]*/>()"
local PLACE, TYPE = "()%f[%w_][%a_][%w_.]*%f[^%w_.]()", "(): [%a_][%w_%[%]]*()"

--- A change that puts, in the place of one match, another from the same text or from the donor.
local function swap(pattern, is_foreign)
  return function(text, donor)
    return replace_one(text, pattern, function()
      return any_match(is_foreign and donor or text, pattern)
    end)
  end
end

local function edit(pattern, change)
  return function(text, donor)
    return replace_one(text, pattern, function(match)
      return change(match, text, donor)
    end)
  end
end

local function nothing()
  return ""
end

local function any_word()
  return pick(WORDS)
end

local function copied_before(pattern)
  return edit(pattern, function(match, text)
    return any_match(text, pattern) .. match
  end)
end

local CHANGES = {
  swap(NAME),
  swap(NAME),
  swap(NAME, true),
  swap(BLOCK),
  swap(QUOTED),
  swap(QUOTED, true),
  swap(LINE, true),
  swap(TAG, true),
  swap("()%b()()"),
  swap("()%b[]()"),
  swap(PLACE),
  swap(PLACE),
  swap(TYPE),
  swap(TYPE, true),
  edit(PLACE, function(match, text)
    local form = pick({ "%s[%s]", "%s.%s", "%s(%s)", "[%s, %s]", "min(%s, %s)", "len(%s)", "(true ? %s : %s)" })
    return form:format(match, any_match(text, pick({ NAME, NUMBER })))
  end),
  edit(TYPE, function(match)
    return pick({ match .. "[1]", match .. "[0]", match .. "[99999]", ": ptr " .. match:sub(3) })
  end),
  swap("()[-+*/%%<>=&|^!]+()", true),
  copied_before(LINE),
  copied_before(LINE),
  copied_before(TAG),
  edit(LINE, nothing),
  edit(LINE, nothing),
  edit(NAME, nothing),
  edit(TAG, nothing),
  edit(NAME, any_word),
  edit(NUMBER, any_word),
  edit(NUMBER, function()
    return pick({ "0", "1", "127", "255", "65535", "2147483647", "4294967295", "-1", "0.0", "1e38" })
  end),
  edit(BLOCK, function()
    return "{}"
  end),
  edit("()%f[%w]state ()", function()
    return pick({ "parallel state ", "resumable state ", "random state ", "utilitarian state ", "final ", "history " })
  end),
  edit("()%-> ()", function()
    return "-> " .. pick({ "push ", "reenter ", "resume ", "restart ", "utilize ", "randomize ", "return //" })
  end),
  edit("()%s()", function()
    return " " .. any_word() .. " "
  end),
  edit("().()", function()
    return string.char(math.random(0, 255))
  end),
  function(text)
    return text:sub(1, math.random(0, #text))
  end,
}

--- Draws from math.random. The donor is another text of the same kind.
return function(text, donor)
  local changed, wanted = text, pick({ 1, 1, 1, 2, 2, 4 })
  while wanted > 0 do
    local before = changed
    changed = pick(CHANGES)(changed, donor)
    wanted = wanted - (changed ~= before and 1 or 0)
  end
  return changed
end
