-- Random edits to the text of a random spec. Each answers the new text, or nil if the spec has nothing for it.
-- `is_neutral` edits leave the machine's behaviour as it was; `is_safe` ones must also load every save whole.

local list = require("base.list")

local edits = {}

-- Added to the older spec, so that the edits that matter most always have something to work on.
local BAIT = [[
  const DELAY: u32 = 9ms
  var spare: i16 = %s
  var tally: u32
  after DELAY do { tally += 1 }
  after 7ms do { tally += 100 }
  after 7ms if tally %% 2 == 1 do { tally += 10000 }
]]
local TWINS = "(  after 7ms do [^\n]*\n)(  after 7ms if [^\n]*\n)"

local function in_subject(text, lines)
  return (text:gsub("machine subject {\n", function(head)
    return head .. lines
  end))
end

function edits.baited(text, dice)
  return in_subject(text, BAIT:format(dice:pick({ 7, -300, 32767 })))
end

--- Replaces one match of a pattern, or its first capture.
local function change_one(text, dice, pattern, replacement)
  local count, index = select(2, text:gsub(pattern, "")), 0
  local chosen = count > 0 and dice:between(1, count)
  return chosen
    and text:gsub(pattern, function(found)
      index = index + 1
      return index == chosen and replacement:gsub("@", (found:gsub("%%", "%%%%"))) or nil
    end)
end

local DECLARERS = list.words("machine state final history var event status authority member output")

--- The places at which a name that snapshots know is declared.
local function declarations(text)
  local found = {}
  for place, line in text:gmatch("()([^\n]+)") do
    local words = line:gsub("^%s*", ""):gsub("^scoped ", "")
    words = words:gsub("^(%a+) ", { resumable = "", parallel = "", random = "", deep = "" })
    local keyword, name = words:gsub("^utilitarian ", ""):match("^(%a+) ([%w_]+)")
    local names = DECLARERS[keyword] and name ~= "counting" and { name } or {}
    for inner in
      line:gmatch(
        (keyword == "event" or keyword == "output") and "(p%d):" or keyword == "enum" and " (%a+),? %f[w}]" or "^$"
      )
    do
      names[#names + 1] = inner
    end
    for _, each in ipairs(names) do
      found[#found + 1] = { name = each, ends = place + select(2, line:find("%f[%w_]" .. each .. "%f[^%w_]")) }
    end
  end
  return found
end

local function rename(text, dice, share, says_was)
  local declared, renamed = declarations(text), {}
  for _, each in ipairs(declared) do
    renamed[each.name] = dice:chance(share) and each.name .. "x" or renamed[each.name]
  end
  for _, each in ipairs(says_was and list.reversed(declared) or {}) do
    local was = renamed[each.name] and " was OLD" .. each.name or ""
    text = text:sub(1, each.ends - 1) .. was .. text:sub(each.ends)
  end
  return next(renamed) and text:gsub("[%w_]+", renamed):gsub("OLD", "")
end

local function edit(name, traits, apply)
  edits[#edits + 1] = list.with(traits, { name = name, apply = apply })
end

local SAFE, NEUTRAL, ANY = { is_neutral = true, is_safe = true }, { is_neutral = true }, {}

edit("rename with was", SAFE, function(text, dice)
  return rename(text, dice, 60, true)
end)

edit("swap equal timers, rename a constant and widen a number", SAFE, function(text, dice)
  local wider = "spare: " .. dice:pick({ "i64", "f32", "f64" })
  return text:gsub(TWINS, "%2%1"):gsub("DELAY", "PAUSE"):gsub("spare: i16", wider)
end)

edit("label timers and waits", SAFE, function(text)
  local count = 0
  return text:gsub("(\n%s*)(%a+ )", function(margin, word)
    count = count + 1
    return (word == "after " or word == "every " or word == "wait ") and ('%s"l%d": %s'):format(margin, count, word)
  end)
end)

edit("rename", NEUTRAL, function(text, dice)
  return rename(text, dice, 10)
end)

edit("add a wait", NEUTRAL, function(text)
  return text:find("sequence {\n") and text:gsub("sequence {\n", "%0wait 0ms\n")
end)

edit("narrow a number", NEUTRAL, function(text, dice)
  return text:gsub("spare: i16 = %S+", "spare: " .. dice:pick({ "u8", "u16", "i8" }))
end)

edit("reword timers", NEUTRAL, function(text, dice)
  local pattern, reworded = table.unpack(dice:pick({ { "tally %+= 100 ", "tally += 50 + 50 " }, { "(%d)ms", "%1" } }))
  return text:gsub(pattern, reworded)
end)

edit("change the clock", ANY, function(text)
  return text:gsub("machine %a+ {\n", "%0clock us\n")
end)

edit("make a state final", ANY, function(text, dice)
  return change_one(text, dice, " state( s%d+ {)", " final@")
end)

edit("change a state's kind", ANY, function(text, dice)
  local pattern, kind = table.unpack(dice:pick({ { "%a+ state ", "state " }, { "  state s", "  parallel state s" } }))
  return change_one(text, dice, pattern, kind)
end)

edit("give a state children", ANY, function(text, dice)
  return change_one(text, dice, "state s%d+ {\n", "@state added { var fresh: u8 = 2 }\n")
end)

edit("wrap a state in another", ANY, function(text, dice)
  return change_one(text, dice, " state s%d+ %b{}", " state added { after 3ms do { tally += 5 }\n@\n}")
end)

edit("move a state", ANY, function(text, dice)
  local marked = change_one(text, dice, " state s%d+ %b{}", "\1@\2")
  local moved = marked and marked:match("\1(.*)\2")
  return moved and change_one(marked:gsub("\1.*\2", ""), dice, "state s%d+ {\n", "@" .. moved .. "\n")
end)

edit("remove lines", ANY, function(text, dice)
  local word = dice:pick({ "after", "every", "defer", "raise", "wait", "finish", "update", "request" })
  return text:gsub("\n *" .. word .. " [^\n{]*%b{}[^\n{]*", ""):gsub("\n *" .. word .. " [^\n{}]*%f[\n]", "")
end)

edit("shorten the queues", ANY, function(text)
  return in_subject(text:gsub("limit %a+ %d", ""), "limit queue 1; limit stack 1\n")
end)

edit("change the number of instances", ANY, function(text, dice)
  return text:gsub("(member m%d: %a+%[)(%d)", function(head, count)
    return head .. math.max(1, tonumber(count) + dice:between(-1, 1))
  end)
end)

edit("add a member", ANY, function(text, dice)
  local added = "member added: guest" .. dice:pick({ "", "[2]", "[2] spawned" })
  return text:find("machine guest") and in_subject(text, added .. "\n")
end)

edit("start or stop spawning", ANY, function(text, dice)
  local unspawned =
    text:gsub(" spawned", ""):gsub("spawn m%d%b()", ""):gsub("spawn m%d", ""):gsub("m(%d)%.full", "m%1.ended")
  return dice:chance(50) and unspawned or text:gsub("(\n *member [^\n]*[^d\n])%f[\n]", "%1 spawned")
end)

return edits
