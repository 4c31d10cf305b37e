-- Reads `EVENT [guard] / action`, on an arrow or in a state, and tells it from prose.

local list = require("base.list")
local literals = require("import.diagram.literals")
local lpeg = require("lpeg")
local names = require("import.names")
local read_duration = require("import.duration")

---@class Label
---@field events? Name[]
---@field trigger? string "after" or "every"; in a row also "when" or "finish"
---@field duration? Ast
---@field guard? Name
---@field actions? Name[] there, if empty, whenever a slash is
---@field order? number that StateSmith lets a label start with
---@field is_default? boolean
---@field is_prose? boolean
---@field is_polled? boolean it says `do`

local WORD = "[%a_\128-\255][%w_.\128-\255]*"
local UNITS =
  { msec = "ms", millisecond = "ms", sec = "s", second = "s", min = "m", minute = "m", hour = "h", day = "d" }
local OCCASIONS = { enter = "enter", entry = "enter", exit = "exit", ["do"] = "do" }
local BREAK = "\\" * lpeg.S("nlr") + "<br" * lpeg.S(" \t") ^ 0 * lpeg.P("/") ^ -1 * ">"
local BROKEN = lpeg.Cs((literals.PATTERN + BREAK / "\n" + 1) ^ 0)

local labels = {}

---@param text Name
---@return Name text with a line break for each that the notation spells, outside literals
local function broken(text)
  return { text = BROKEN:match(text.text), span = text.span }
end

---@param text Name
---@param position integer
---@param label Label
---@param graph DiagramGraph
---@param family ChartFamily
---@return integer? after the trigger; nil if it is none
local function read_trigger(text, position, label, graph, family)
  local word, from, after = literals.masked(text.text):match("^(%a+)%s*()%b()()", position)
  word = word and word:lower()
  if word == "when" then
    label.guard = names.part(text, from + 1, after - 2)
    return after
  elseif word == "after" or word == "every" then
    local amount = names.part(text, from + 1, after - 2)
    amount.text = amount.text:gsub("%a+", function(unit)
      return UNITS[unit:lower():gsub("s$", "")]
    end)
    label.trigger, label.duration = word, read_duration(amount, family)
    return label.duration and after
  end
  local is_bracketed = text.text:find("^%(", position)
  after, label.events = position + (is_bracketed and 1 or 0), {}
  repeat
    from, position = text.text:match("^%s*()" .. WORD .. "()", after)
    label.events[#label.events + 1] = from and graph:spelt("event", names.part(text, from, position - 1))
    after = from and (is_bracketed or graph.notation == "plantuml") and text.text:match("^%s*,()", position)
  until not after
  if is_bracketed then
    return from and label.events[2] and text.text:match("^%s*%)()", position)
  end
  return from and position
end

---After a slash, words alone may be the second half of "this / that".
---@param action string
---@param notation Notation
---@return any
local function is_code(action, notation)
  return action == ""
    or action:find("[;}]$")
    or action:find("[;}]%s*/[/*]")
    or action:find("^" .. WORD .. "[%w_:>.-]*%(") and action:find("%)$")
    or action:find("^" .. WORD .. "%s*[-+*|&]?=[^=]")
    or action:find("^" .. WORD .. "[-+][-+]$")
    or notation == "plantuml" and action:find("^" .. WORD .. "$")
end

---@param label Label
---@return "enter"|"exit"|"do"|nil
function labels.occasion(label)
  return label.events and not label.events[2] and not label.is_prose and OCCASIONS[label.events[1].text:lower()] or nil
end

---@param text Name
---@param graph DiagramGraph
---@param family ChartFamily
---@return Label? label nil unless the text parses strictly
local function parse(text, graph, family)
  local label = {} ---@type Label
  local order, position = text.text:match("^(%d+%.?%d*)%.%s+()")
  label.order = graph.notation == "plantuml" and tonumber(order) or nil
  position = label.order and position or 1
  if text.text:find("^[^%[/]", position) then
    position = read_trigger(text, position, label, graph, family)
  end
  local from, after = literals.masked(text.text):match("^%s*()%b[]()", position or 1)
  if not position or from and label.guard then
    return nil
  elseif from then
    label.guard, position = names.trimmed(names.part(text, from + 1, after - 2)), after
  end
  if label.guard and label.guard.text:lower() == "else" then
    label.guard, label.is_default = nil, true
  elseif label.events and not label.events[2] and label.events[1].text:lower() == "else" then
    label.events, label.is_default = nil, true
  end
  local slash = text.text:match("^%s*/()", position)
  if not slash then
    return not text.text:find("%S", position) and label or nil
  end
  local action = names.trimmed(names.part(text, slash))
  label.actions = { action }
  return (from or not label.events or labels.occasion(label) or is_code(action.text, graph.notation)) and label or nil
end

-- What prose seldom has, in lower case: a guard, a time, or code after a slash.
local SLIPS = { "%[", "^after%s*[(%d]", "^[^/]*/.*;", "^[^/]*/.*[%w_]%(", "^[^/]*/.*%+%+", "^[^/]*/.*%s%p?%p?=%s" }

---@param text Name
---@param graph DiagramGraph
---@param what string that it is taken for
local function doubt(text, graph, what)
  local plain = text.text:lower()
  local is_slip = list.find(SLIPS, function(pattern)
    return plain:find(pattern)
  end)
  if is_slip or plain:find("/") and plain:find("%(%)") then
    graph.report
      :add("read-as-name", text.span, "this is not 'EVENT [guard] / action;', so all of it is %s", what)
      :help("an event with a guard or an action is one word, and a time has a unit: after(2s)")
  end
end

---@param written Name
---@param graph DiagramGraph
---@param family ChartFamily
---@return Label
function labels.of_arrow(written, graph, family)
  local text = names.trimmed(broken(written))
  text = text.text:find("^[^/]+;$") and names.trimmed(names.part(text, 1, #text.text - 1)) or text
  local label = parse(text, graph, family)
  if label and labels.occasion(label) == "do" then
    label.events, label.is_polled = nil, true
  elseif not label then
    doubt(text, graph, "the name of an event")
    text.text = text.text:gsub("%s*\n%s*", " "):gsub("^%*$", "any")
    label = { events = { text }, is_prose = true }
  end
  return label
end

---@param text Name
---@return Name[] parts one for each line that starts a behaviour
local function behaviours_in(text)
  local parts, from, depth = {}, 1, 0
  for at, sign in literals.masked(text.text):gmatch("()([{}\n])") do
    local position = at --[[@as integer]]
    depth = depth + (sign == "{" and 1 or sign == "}" and -1 or 0)
    local head = sign == "\n" and depth == 0 and text.text:sub(position, position + 200):gsub("%b[]", "") or ""
    if head:find("^%s*" .. WORD .. "%s*/[^/*]") or OCCASIONS[(head:match("^%s*(%a+):") or ""):lower()] then
      parts[#parts + 1], from = names.trimmed(names.part(text, from, position - 1)), position + 1
    end
  end
  return list.extend(parts, { names.trimmed(names.part(text, from)) })
end

---What a state's description says that it does. The rest of it is notes.
---@param written Name
---@param graph DiagramGraph
---@param family ChartFamily
---@return Label[]
---@return string[] notes
function labels.of_state(written, graph, family)
  local found, notes = {}, {}
  for _, text in ipairs(behaviours_in(broken(written))) do
    local word, after = text.text:match("^(%a+)%s*:%s*()")
    local is_internal = word and word:lower() == "internal"
    local label
    if word and OCCASIONS[word:lower()] then
      label = {
        events = { names.part(text, 1, #word) },
        actions = { names.part(text, #text.text:match("^%a+%s*:%s*/?") + 1) },
      }
    else
      label = parse(is_internal and names.part(text, after) or text, graph, family)
    end
    if label and (label.actions or is_internal) then
      found[#found + 1] = label
    elseif is_internal then
      graph.report:add("untranslatable", text.span, "'Internal:' is followed by 'EVENT [guard] / action;'")
    else
      doubt(text.text:find("/") and text or { text = "" }, graph, "a note")
      list.extend(notes, names.lines(text.text))
    end
  end
  return found, notes
end

return labels
