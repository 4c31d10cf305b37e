-- Dispatch through a table whose cells are data: see lower.express. The state is the table's last index
-- and the move a difference, so that an ignored event is a cell of zeros and each event waits for one load.

local emit = require("c.expr")
local listing = require("c.listing")
local text = require("c.text")

local express = {}

local TABLES = [=[
/* What an event does in a state. An outcome beyond the public ones sends the event on, to entry number `move`. */
typedef struct {
  ${members}
  ${move_type} move;
  uint8_t outcome;
} $.cell;
@if has_calls has_choices

enum {
  $.calls = DETENT_REFUSED + 1,
  ${tests}
};
@end
@if has_calls

enum {
  ${handler_numbers}
};

static detent_outcome (*const DETENT_ROM $.handlers[])($_t *m) = {
  ${handlers}
};
@end
@if has_choices

enum {
  ${choice_numbers}
};

static const DETENT_ROM $.cell $.choices[][2] = {
  ${choices}
};
@end

static const DETENT_ROM $.cell $.cells[${triggers}][$^STATE_COUNT + 1] = {
  ${cells}
};

static DETENT_INLINE detent_outcome $.dispatch($_t *m, unsigned event) {
  const $.cell *cell = &$.cells[event][0];
  DETENT_OPAQUE(cell);
  cell = &cell[m->active[0]];
  @if has_choices
  if (DETENT_SELDOM(DETENT_READ(cell->outcome) > $.calls)) {
    uint32_t answers = 0;
    ${answers}
    do {
      cell = &$.choices[DETENT_READ(cell->move)][(answers >> DETENT_READ(cell->outcome)) & 1U];
    } while (DETENT_READ(cell->outcome) > $.calls);
  }
  @end
  @if has_calls
  if (DETENT_SELDOM(DETENT_READ(cell->outcome) == $.calls)) {
    return DETENT_READ($.handlers[DETENT_READ(cell->move)])(m);
  }
  @end
  m->active[0] += detent_as_u32(DETENT_READ(cell->move));
  ${updates}
  return DETENT_READ(cell->outcome);
}
]=]

---@param largest integer
---@return string
local function signed_type(largest)
  return ("int%d_t"):format(largest <= 0x7F and 8 or largest <= 0x7FFF and 16 or 32)
end

---@param names Names
---@param column ExpressColumn
---@return string
local function suffix(names, column)
  return names:path(column.field):match("[^.]*$") .. (column.field.role == "variable" and "" or "_")
end

---@param names Names
---@param column ExpressColumn
---@return string
local function update(names, column)
  local target, type = "m->" .. names:path(column.field), column.field.type
  local addend = ("detent_as_u32(DETENT_READ(cell->add_%s))"):format(suffix(names, column))
  local is_word = type.bits == 32 and not type.signed
  local old = is_word and target or (type.signed and "detent_as_u32(%s)" or "(uint32_t)%s"):format(target)
  if column.clears then
    old = ("(%s & ~detent_as_u32(DETENT_READ(cell->clear_%s)))"):format(old, suffix(names, column))
  elseif is_word then
    return ("%s += %s"):format(target, addend)
  end
  local sum = old .. " + " .. addend
  return ("%s = %s"):format(target, is_word and sum or ("(%s)(%s)"):format(names:type(type), sum))
end

---@class ExpressTables
---@field names Names
---@field express Express
---@field choices string[]
---@field choice_numbers string[]

---@param names Names
---@param test ExpressTest
---@return string
local function test_name(names, test)
  local words = test.key:gsub(":%w+", ""):gsub("%(root%)%.", ""):gsub("[^%w_]+", " "):match("[%a_][%w_]*%s*%d*")
  return names:private("tests_" .. (words or "state"):gsub("%s+$", ""), test)
end

---The initialiser of an entry, after those of the entries that it chooses between.
---@param tables ExpressTables
---@param entry ExpressEntry
---@param leaf Node
---@param name string
---@return string
local function initialiser(tables, entry, leaf, name)
  local names, members = tables.names, {}
  if entry.test then
    local number = names:private(name .. "_choice", {})
    local yes, no = initialiser(tables, entry.yes, leaf, name), initialiser(tables, entry.no, leaf, name)
    table.insert(tables.choice_numbers, number .. ",")
    table.insert(tables.choices, ("[%s][true] = %s,"):format(number, yes))
    if entry.no.outcome ~= "ignored" then
      table.insert(tables.choices, ("[%s][false] = %s,"):format(number, no))
    end
    return ("{.outcome = %s, .move = %s}"):format(test_name(names, entry.test), number)
  end
  members[1] = ".outcome = DETENT_" .. entry.outcome:upper()
  members[2] = entry.arrival and (".move = %s - %s"):format(names:state(entry.arrival), names:state(leaf))
  for _, column in ipairs(tables.express.columns) do
    local change = entry.changes[column.field]
    members[#members + 1] = change and change.clears and (".clear_%s = -1"):format(suffix(names, column)) or nil
    if change and change.adds ~= 0 then
      local amount = change.adds == -0x80000000 and "INT32_MIN" or change.adds
      members[#members + 1] = (".add_%s = %s"):format(suffix(names, column), amount)
    end
  end
  return "{" .. table.concat(members, ", ") .. "}"
end

---Whether the table has an entry for the event in the current state.
---@param names Names
---@return string
function express.has_cell(names)
  return names:snippet("DETENT_READ($.cells[event][m->active[0]].outcome) != DETENT_IGNORED")
end

---@param names Names
---@return string
function express.tables(names)
  local plan, fusion = names.plan, names.plan.fusion --[[@as Fusion]]
  local data = fusion.express --[[@as Express]]
  local tables, called, is_called = { names = names, express = data, choices = {}, choice_numbers = {} }, {}, {}
  local function number_of(handler)
    return names:private(handler.name .. "_call", names:proc(handler) .. " call")
  end
  local cells = listing.lines(fusion.cells, function(cell)
    local entry, handler = data.entry_of[cell.handler], cell.handler
    local place = ("[%s][%s] = "):format(names:trigger(cell.trigger), names:state(cell.leaf))
    if entry then
      local name = cell.leaf.name .. "_on_" .. cell.trigger.name
      return ("%s\n%s%s,"):format(text.comment(cell.comments), place, initialiser(tables, entry, cell.leaf, name))
    end
    if not is_called[handler] then
      called[#called + 1], is_called[handler] = handler, true
    end
    return ("%s{.outcome = %s, .move = %s},"):format(place, names:private("calls"), number_of(handler))
  end)
  return names:fill(TABLES, {
    members = listing.lines(data.columns, function(column)
      local clear = column.clears and ("\nint8_t clear_%s;"):format(suffix(names, column)) or ""
      return ("%s add_%s;%s"):format(signed_type(column.largest), suffix(names, column), clear)
    end),
    move_type = signed_type(math.max(#plan.states, #called, #tables.choice_numbers)),
    tests = listing.lines(data.tests, function(test)
      return test_name(names, test) .. ","
    end),
    answers = listing.lines(data.tests, function(test)
      local condition = emit.inline(names, test.condition)
      return ("answers |= detent_bit(%s, %s);"):format(condition, test_name(names, test))
    end),
    has_calls = called[1] ~= nil,
    handler_numbers = listing.entries(called, number_of),
    handlers = listing.lines(called, function(handler)
      return ("[%s] = %s,"):format(number_of(handler), names:proc(handler))
    end),
    has_choices = tables.choices[1] ~= nil,
    choice_numbers = table.concat(tables.choice_numbers, "\n"),
    choices = table.concat(tables.choices, "\n"),
    triggers = names:trigger_count(),
    cells = cells,
    updates = listing.lines(data.columns, function(column)
      return ("DETENT_SINGLY(%s);"):format(update(names, column))
    end),
  })
end

return express
