-- The words of a diagram: what is written in a state and beside a row, as short lines of printable UTF-8.
-- Nothing here is escaped; that is for each format.

local code = require("model.code")
local expr = require("base.expr")
local list = require("base.list")
local source = require("base.source")
local types = require("base.types")

---@class Caption one row, or one fact about a state
---@field lines { text: string, is_label?: boolean }[]
---@field priority? integer the row's place in its block
---@field row? Row
---@field id? string

local captions = {}

local COLUMNS = 30
local MOST_LINES = { name = 4, trigger = 5, action = 3, tree = 10, merged = 5, routes = 12 }

---@param character string
---@return string
local function as_escape(character)
  return (character:gsub(".", function(byte)
    return ("\\x%02x"):format(byte:byte())
  end))
end

---Neither XML nor a format that is read by lines can carry these characters.
---@param text string
---@return string
local function printable(text)
  local safe = source.repaired(text):gsub("\t", " "):gsub("[\0-\9\11-\31\127]", as_escape)
  return (
    safe:gsub("\194[\128-\159]", as_escape):gsub("\226\128[\168\169]", "\n"):gsub("\239\191[\190\191]", as_escape)
  )
end

---Breaks text at its line ends and between words, and cuts off what is too long to be read in a picture.
---@param text string
---@param most integer lines
---@return string[] lines none of them empty
local function wrap(text, most)
  local lines = {}
  for paragraph in printable(text):gmatch("[^\n]+") do
    local line
    for word in paragraph:gmatch("[^ ]+") do
      if line and (#word == 1 or utf8.len(line) + utf8.len(word) < COLUMNS) then
        line = line .. " " .. word
      else
        lines[#lines + 1], line = line, word
      end
      while utf8.len(line) > 2 * COLUMNS do
        local cut = utf8.offset(line, 2 * COLUMNS + 1)
        lines[#lines + 1], line = line:sub(1, cut - 1), line:sub(cut)
        if #lines > most then
          break
        end
      end
    end
    lines[#lines + 1] = line
  end
  if #lines > most then
    lines = table.move(lines, 1, most, 1, {})
    lines[most] = lines[most] .. " …"
  end
  return lines
end

---@param caption Caption
---@param text? string
---@param most integer
---@param is_label? boolean
---@return Caption
local function add(caption, text, most, is_label)
  for _, line in ipairs(wrap(text or "", most)) do
    table.insert(caption.lines, { text = line, is_label = is_label })
  end
  return caption
end

---As `add`, but code that needs several lines is broken before its guard and between its statements.
---@param caption Caption
---@param text? string
---@param most integer
---@return Caption
local function add_code(caption, text, most)
  local is_long = text and #text > COLUMNS + 2
  return add(caption, is_long and (text --[[@as string]]):gsub("; ", ";\n"):gsub("([^{]) if ", "%1\nif ") or text, most)
end

---@param text string
---@return Caption
function captions.plain(text)
  return add({ lines = {} }, text, MOST_LINES.action)
end

---@param name string
---@return string[] lines at least one
function captions.name(name)
  local lines = wrap(name, MOST_LINES.name)
  return lines[1] and lines or { '" "' }
end

---Parts a row's text, in which a literal may hold anything.
---@param row Row
---@return string trigger with its guard
---@return string? action
local function split(row)
  local text, position, action = row.continues and row.text:gsub(" continue$", "") or row.text, 1, nil
  while position <= #text and text:sub(position, position + 3) ~= " -> " do
    local quote = text:match("^[\"']", position)
    action = action or text:match("^ do {", position) and position
    while quote and position < #text do
      position = position + (text:sub(position, position) == "\\" and 2 or 1)
      quote = text:sub(position, position) ~= quote and quote
    end
    position = position + 1
  end
  return text:sub(1, (action or position) - 1), action and text:sub(action + 1, position - 1)
end

---How a row arrives, where an arrow alone does not say.
---@param target? Target
---@return string?
local function manner(target)
  local mode = target and (target.reenter and "reenter" or target.kind == "push" and "push") or nil
  local words = list.join({ mode }, { target and target.how })
  return words[1] and "→ " .. table.concat(words, " ")
end

---@param row Row
---@param priority? integer
---@return Caption
function captions.row(row, priority)
  local caption, trigger, action = { lines = {}, row = row, priority = priority }, split(row)
  add(caption, row.label, MOST_LINES.name, true)
  add_code(caption, trigger, MOST_LINES.trigger)
  add_code(caption, action, MOST_LINES.action)
  return add(caption, row.continues and "continue" or manner(row.target), 1)
end

---@param items Caption[]
---@param most integer
---@return Caption[]
local function at_most(items, most)
  if #items <= most then
    return items
  end
  local shown = table.move(items, 1, most - 1, 1, {})
  return list.extend(shown, { captions.plain(("and %d more"):format(#items - #shown)) })
end

---The rows that share an arrow, each by its label or its trigger, and none twice.
---@param rows Row[]
---@return Caption[]
function captions.merged(rows)
  local seen = {}
  local distinct = list.map(rows, function(row)
    local is_labelled = row.label and row.label:find("%S") ~= nil
    local text = is_labelled and row.label or row.trigger_text
    local is_new = not seen[text]
    seen[text] = true
    return is_new and add({ lines = {}, row = row }, text, 2, is_labelled) or nil
  end)
  return at_most(distinct, MOST_LINES.merged)
end

---The routes that share an arrow.
---@param routes DrawnRoute[]
---@return Caption[]
---@return Row[] rows that they come from
function captions.routes(routes)
  local rows, is_listed = {}, {}
  local items = list.map(routes, function(route)
    local row = route.row
    if row and not is_listed[row] then
      rows[#rows + 1], is_listed[row] = row, true
    end
    local guard = row and row.trigger == "on" and not expr.is(row.condition, true) and " if …" or ""
    local state = route.state.parent and route.state.name .. ": " or ""
    local text = state .. route.cause .. guard .. (route.effect and " → " .. route.effect or "")
    return add({ lines = {}, row = row }, text, MOST_LINES.action)
  end)
  return at_most(items, MOST_LINES.routes), rows
end

---@param member Member
---@return string note that follows its name
function captions.member(member)
  local count = member.is_array and ("[%d]"):format(member.count) or ""
  return member.machine.name .. count .. (member.is_spawned and ", spawned" or "")
end

---What is listed in the box at an end of routes.
---@param place RouteEnd
---@param owner Machine
---@return Caption[]
function captions.contents(place, owner)
  ---@type any[]
  local named = type(place) == "table" and place.machine.members or place ~= "owner" and owner[place] or {}
  local names = list.map(named, function(each)
    return not each.route and each.name .. (each.is_array and ("[%d]"):format(each.count) or "") or nil
  end)
  local text = (type(place) == "table" and "owns " or "") .. table.concat(names, ", ")
  return { names[1] and add({ lines = {} }, text, MOST_LINES.trigger) }
end

---@param node WorkNode
---@param clock string
---@return string
local function work_node(node, clock)
  if node.tag == "task" then
    return code.expression(node.value)
  end
  local detail = node.tag == "wait" and code.duration(node.value, clock) or node.value and code.expression(node.value)
  return detail and node.tag .. " " .. detail or node.tag
end

---@param state State
---@param clock string
---@return Caption
local function work_caption(state, clock)
  local work, caption = assert(state.work), add({ lines = {} }, state.action_label, MOST_LINES.name, true)
  local what = work.machine and "machine " .. work.machine.name or work_node(assert(work.tree), clock)
  add(caption, (work.repeats and "repeat " or "once ") .. what, MOST_LINES.action)
  local function add_children(node, indent)
    for _, child in ipairs(node.children) do
      local room = MOST_LINES.tree - #caption.lines
      if room >= 0 then
        local text = room > 0 and wrap(work_node(child, clock), 1)[1] or "…"
        table.insert(caption.lines, { text = ("· "):rep(indent) .. text })
        add_children(child, indent + 1)
      end
    end
  end
  add_children(work.tree or { children = {} }, 1)
  return add(caption, work.completes and "then complete" or nil, 1)
end

---What a state does, apart from its rows.
---@param state State
---@param clock string
---@return Caption[]
function captions.facts(state, clock)
  local facts = {}
  local function add_block(word, block, label)
    if block[1] then
      local caption = add({ lines = {} }, label, MOST_LINES.name, true)
      facts[#facts + 1] = add_code(caption, word .. " " .. code.block(block, clock), MOST_LINES.action)
    end
  end
  for _, word in ipairs({ "rank", "utility" }) do
    local score = state[word]
    score = score and score.tag == "cast" and score.operands[1] or score
    facts[#facts + 1] = score and captions.plain(word .. " " .. code.expression(score))
  end
  add_block("enter", state.enter)
  add_block("update", state.update, not state.work and state.action_label or nil)
  facts[#facts + 1] = state.work and work_caption(state, clock)
  add_block("update", state.after_work)
  add_block("exit", state.exit)
  add_block("discard", state.discard)
  facts[#facts + 1] = state.defers[1] and captions.plain("defer " .. table.concat(list.names(state.defers), ", "))
  return facts
end

---@param state State
---@param hidden integer how many states inside it are left out
---@return string? note that follows its name
function captions.note(state, hidden)
  local notes = list.join(
    { state.kind ~= "plain" and state.kind or nil },
    { state.final and (state.final == types.results.failure and "final, failure" or "final") },
    { hidden > 0 and ("%d state%s inside"):format(hidden, hidden == 1 and "" or "s") or nil }
  )
  return notes[1] and table.concat(notes, ", ")
end

---Captions as bare lines, for a format that has no columns.
---@param items Caption[]
---@param spell fun(text: string, is_label?: boolean): string
---@return string[]
function captions.flatten(items, spell)
  local lines = {}
  for _, caption in ipairs(items) do
    for index, line in ipairs(caption.lines) do
      local number = index == 1 and caption.priority and ("(%d) "):format(caption.priority) or ""
      lines[#lines + 1] = spell(number .. line.text, line.is_label)
    end
  end
  return lines
end

return captions
