-- Short phrases for the parts of a machine: expressions, rows, durations, and why a condition had its value.

local code = require("model.code")
local expr = require("base.expr")
local faults = require("base.faults")
local list = require("base.list")
local text = require("syntax.text")
local types = require("base.types")
local value = require("base.value")
local wording = require("script.wording")

local phrase = {}

---@param subject Named a state or an event
---@return string
function phrase.name(subject)
  return text.name(subject.name)
end

---@param count integer
---@param noun string
---@return string
function phrase.count(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---@param span Span
---@return string "FILE:LINE"
function phrase.place(span)
  return ("%s:%d"):format(span.source.path, (span.source:position(span.from)))
end

---A value as a script would write it.
---@param held any
---@param type Type
---@return string
function phrase.value(held, type)
  return type == types.result and type.members[held + 1] or wording.value(held, type)
end

---A time as `tick` would take it.
---@param time integer in clock units
---@param machine Machine
---@return string
function phrase.duration(time, machine)
  local units, unit = { "us", "ms", "s" }, machine.clock == "us" and 1 or 2
  while time > 0 and time % 1000 == 0 and units[unit + 1] do
    time, unit = time // 1000, unit + 1
  end
  return time .. units[unit]
end

---@param subject Function|Event
---@param args Value[]
---@return string "(1, true)"
function phrase.arguments(subject, args)
  local shown = list.map(subject.params, function(param, index)
    return phrase.value(args[index], param.type)
  end)
  return "(" .. table.concat(shown, ", ") .. ")"
end

---@param event Event|Output
---@param args Value[]
---@return string
function phrase.event(event, args)
  return wording.event(event, args, phrase.value)
end

---@param message MemberMessage
---@return string "seats[2].eat", or for a spawning "grunts(health = 30)"
function phrase.message(message)
  return wording.message(message, phrase.value, phrase.expression)
end

---@param node Expr
---@return boolean
local function is_added_by_checker(node)
  return node.tag == "duration" or node.tag == "let" or node.tag == "cast" and not node.explicit
end

---@param node Expr
---@return Expr
local function as_written(node)
  while is_added_by_checker(node) do
    node = node.operands[#node.operands]
  end
  return node
end

---@type CodeStyle
local STYLE = { is_hidden = is_added_by_checker, name = phrase.name, value = phrase.value, groups_operands = true }

---An expression of the model, with its named conditions spelt out.
---@param node Expr
---@return string
function phrase.expression(node)
  return code.expression(node, STYLE)
end

---@param items string[]
---@return string
local function distinct(items)
  local places = list.places(items)
  return table.concat(
    list.map(items, function(item, index)
      return places[item] == index and item or nil
    end),
    ", "
  )
end

local READINGS =
  list.words("var param bound status active elapsed dt call subroutine member element owned_var owned_count")

---@param node Expr
---@param seen Seen
---@return string? reading "health = 100", if the node itself reads something
local function reading_of(node, seen)
  if seen[node] ~= nil and (READINGS[node.tag] or node.constant) then
    return ("%s = %s"):format(wording.part(node, seen, phrase.expression), phrase.value(seen[node], node.type))
  end
end

---@param node Expr
---@param seen Seen
---@return string readings of its operands: "health = 100, limit = 5"
local function readings(node, seen)
  local found = {}
  wording.each_reading(node, function(part)
    found[#found + 1] = part ~= node and reading_of(part, seen) or nil
  end)
  return distinct(found)
end

---@param node Expr a condition
---@param seen Seen
---@param reasons string[] gains the parts that decided it
local function add_reasons(node, seen, reasons)
  local holds = seen[node]
  node = as_written(node)
  if node.tag == "logical" then
    for _, part in ipairs(node.operands) do
      if seen[part] == holds then
        add_reasons(part, seen, reasons)
      end
    end
  elseif node.op == "not" then
    add_reasons(node.operands[1], seen, reasons)
  elseif node.tag == "choice" then
    add_reasons(node.operands[1], seen, reasons)
    add_reasons(node.operands[seen[node.operands[1]] and 2 or 3], seen, reasons)
  elseif node.tag == "status" then
    reasons[#reasons + 1] = ("%s is %s"):format(node.status.name, holds and "on" or "off")
  elseif node.tag == "active" then
    reasons[#reasons + 1] = ("%s is %s"):format(phrase.name(node.state), holds and "active" or "not active")
  elseif node.tag == "owned_in" then
    reasons[#reasons + 1] = ("%s is %s"):format(wording.part(node, seen, phrase.expression), holds)
  elseif node.tag ~= "const" or node.constant then
    local values = readings(node, seen)
    local form = values == "" and "%s is %s" or "%s is %s (%s)"
    reasons[#reasons + 1] = form:format(phrase.expression(node), holds, values)
  end
end

---The parts of some conditions that gave them the value `holds`, with what those parts read.
---@param conditions Expr[]
---@param holds boolean
---@param seen Seen
---@return string reasons empty if they are constant
function phrase.reasons(conditions, holds, seen)
  local reasons = {}
  for _, condition in ipairs(conditions) do
    if seen[condition] == holds then
      add_reasons(condition, seen, reasons)
    end
  end
  return distinct(reasons)
end

---What a broken invariant read.
---@param breach Breach
---@return string
function phrase.breach(breach)
  local found =
    { breach.fault == "division" and "it divides by zero" or breach.fault and "it meets " .. faults[breach.fault] }
  wording.each_reading(breach.invariant.condition, function(part)
    if breach.seen[part] ~= nil and (part.tag == "status" or part.tag == "active" or part.tag == "owned_in") then
      add_reasons(part, breach.seen, found)
    elseif part.tag ~= "bound" then
      found[#found + 1] = reading_of(part, breach.seen)
    end
  end)
  return found[1] and distinct(found) or "it is never true"
end

---@param row Row
---@return Expr[] conditions that are tried in turn
function phrase.conditions(row)
  return list.map(row.causes, function(cause)
    return cause.condition
  end)
end

---What follows a row's trigger, without its action: " if x -> y".
---@param row Row
---@return string
function phrase.after_trigger(row)
  local causes = list.map(row.causes, function(cause)
    return cause.text
  end)
  local guard, target = "", row.target
  if row.trigger == "when" then
    guard = ("when " .. table.concat(causes, " or ")):match("^when .*( if .*)") or ""
  elseif not expr.is(row.condition, true) then
    guard = " if " .. table.concat(causes, " or ")
  end
  if not target then
    return guard .. (row.continues and " continue" or "")
  end
  local words = list.join(
    { (target.kind == "push" or target.kind == "return") and target.kind or target.reenter and "reenter" or nil },
    { target.kind == "keep" and "resume" or target.how },
    { target.states[1] and table.concat(list.map(target.states, phrase.name), ", ") }
  )
  return guard .. " -> " .. table.concat(words, " ")
end

---A row as it is written, without its label and action.
---@param row Row
---@return string
local function row_form(row)
  return row.trigger_text .. phrase.after_trigger(row)
end

---A row's label, or else its form.
---@param row Row
---@return string
function phrase.row(row)
  return row.label and value.quote(row.label) or "'" .. row_form(row) .. "'"
end

---@param row Row
---@return string
function phrase.row_and_owner(row)
  return phrase.row(row) .. (row.owner.parent and " of " .. phrase.name(row.owner) or "")
end

return phrase
