-- Makes tables smaller: a cell of the jump table becomes the number of its handler, and the columns of the table of
-- rows become bit-fields where that saves more than the code to unpack them.

local ir = require("ir")
local list = require("base.list")
local types = require("base.types")

local UNPACKING_BYTES = 3 -- of code, for each column
local MOST_POINTERS = 8192

---@param dispatch Dispatch
local function number_cells(dispatch)
  local cells, numbers = assert(dispatch.cells), { items = {} }
  local procs, is_listed = { cells.default }, {}
  for _, entry in ipairs(cells.entries) do
    procs[#procs + 1], is_listed[entry.value.proc] = not is_listed[entry.value.proc] and entry.value.proc or nil, true
  end
  local places, number_of = list.places(procs), {}
  table.sort(procs, function(a, b)
    return (a.rank or math.huge) < (b.rank or math.huge) or a.rank == b.rank and places[a] < places[b]
  end)
  local row = cells.type.element
  local handlers = { name = "handlers", type = ir.array_type(row.element, 0) }
  handlers.entries = list.map(procs, function(proc)
    number_of[proc] = ir.listed(numbers, proc.name .. "_number")
    return { keys = { number_of[proc] }, value = ir.reference(proc) }
  end)
  local data =
    { name = "cells", type = ir.array_type(ir.array_type(types.counter(#procs), row.length), cells.type.length) }
  data.entries = list.map(cells.entries, function(entry)
    return { keys = entry.keys, value = number_of[entry.value.proc] }
  end)
  local cell = dispatch.procedure.body[1].value.operands[1]
  dispatch.procedure.body =
    { ir.answer(ir.jump(handlers, { ir.look_up(data, cell.operands[1].operands[2], cell.operands[2]) })) }
end

---Puts each column into the first word that has room for it.
---@param fields Field[]
---@param width integer bits in a word
---@return { free: integer, [integer]: Field }[]? words nil if a column is wider than that
local function into_words(fields, width)
  local words = {}
  for _, field in ipairs(fields) do
    if field.bits > width then
      return nil
    end
    local word = list.find(words, function(each)
      return each.free >= field.bits
    end) or { free = width }
    words[#words + 1], word[#word + 1], word.free = not word[1] and word or nil, field, word.free - field.bits
  end
  return words
end

---@param data Table
local function narrow_columns(data)
  for _, entry in ipairs(data.entries) do
    for index, field in ipairs(entry.value.fields) do
      local number = entry.value.operands[index].value
      field.most = math.max(field.most or 0, number == true and 1 or number)
      field.type = field.type == types.bool and types.bool or types.counter(field.most)
    end
  end
end

---@param data Table
local function pack_columns(data)
  local type, count, plain, best = data.type.element, #data.entries, 0, nil
  for _, field in ipairs(type.fields) do
    plain, field.bits = plain + field.type.bits // 8, math.max(1, math.ceil(math.log((field.most or 0) + 1, 2)))
  end
  local least = plain * count - UNPACKING_BYTES * #type.fields
  for _, width in ipairs({ 8, 16, 32 }) do
    local words = into_words(type.fields, width)
    if words and #words * width // 8 * count < least then
      best, least, type.word = words, #words * width // 8 * count, types["u" .. width]
    end
  end
  type.fields = best and list.join(table.unpack(best)) or type.fields
end

---@param plan Plan
return function(plan)
  local is_small = #plan.states * #plan.events <= MOST_POINTERS
  -- A second look-up shows only in a machine whose handlers are a few instructions.
  -- With one event, as in a parser of bytes, it saves nothing either; but C that users have committed stays as it is.
  local is_lone_row = is_small and #plan.events == 1 and plan.uses.data
  if plan.dispatch.cells and not (plan.dispatch.is_data or is_lone_row) and (plan.uses.hooks or not is_small) then
    number_cells(plan.dispatch)
  end
  for _, data in ipairs(plan.tables) do
    if data.has_columns then
      narrow_columns(data)
    end
    if data.may_pack then
      pack_columns(data)
    end
  end
end
