-- Writes the C that goes through the parts of arrays and structs: to choose their values, and to say which is which.

local emit = require("c.expr")
local list = require("base.list")
local listing = require("c.listing")
local quantities = require("verify.quantities")
local value = require("base.value")

local parts = {}

---How C reaches each number, or the like, that one quantity stands for.
---@class Cells
---@field path string from the whole
---@field loops string[] the heads of those that give its indices
---@field indices string their names, each after a comma
---@field count integer

---@param names Names
---@param whole Quantity
---@param leaf Quantity inside it
---@param is_written? boolean with the elements that no read is known to reach
---@return Cells
function parts.cells(names, whole, leaf, is_written)
  if leaf == whole then
    return { path = "", loops = {}, indices = "", count = 1 }
  end
  local outer = leaf.whole --[[@as Quantity]]
  local cells = parts.cells(names, whole, outer, is_written)
  if leaf.field then
    return list.with(cells, { path = cells.path .. "." .. names:field(leaf.field, outer.type) })
  end
  local index, count = "i" .. #cells.loops, 0
  local stretches = is_written and { { low = 0, high = outer.type.count - 1 } } or outer.indices
  local head = ("for (unsigned %s = %d; %s <= %d; %s++)"):format(
    index,
    stretches[1].low,
    index,
    stretches[#stretches].high,
    index
  )
  local gaps = list.map(stretches, function(stretch, place)
    count = count + stretch.high - stretch.low + 1
    return place > 1 and ("(%s <= %d || %s >= %d)"):format(index, stretches[place - 1].high, index, stretch.low) or nil
  end)
  return {
    path = ("%s[%s]"):format(cells.path, index),
    loops = list.join(cells.loops, { gaps[1] and ("%s if (%s)"):format(head, table.concat(gaps, " && ")) or head }),
    indices = cells.indices .. ", " .. index,
    count = cells.count * count,
  }
end

---@param cells Cells
---@param statements string
---@return string
function parts.each(cells, statements)
  return cells.loops[1] and ("%s {\n  %s\n}"):format(table.concat(cells.loops, " "), (statements:gsub("\n", "\n  ")))
    or statements
end

---@param leaf Quantity
---@param cells Cells from its outermost whole
---@param object string
---@return string
local function telling(leaf, cells, object)
  return ('DETENT_TELL("part %d %%u%s\\n", %s%s);'):format(leaf.id, (" %u"):rep(#cells.loops), object, cells.indices)
end

local LAZY_LEAF = [=[
static void detent_read_${id}(${cell}) {
  if (!detent_is_unread(cell, sizeof *cell)) {
    return;
  }
  *cell = detent_input_${id}();
  if (detent_is_telling) {
    ${whole} = ${address};
    ${search}
  }
}

]=]

---@param names Names
---@param leaf Quantity of the host's data
---@return string
function parts.reader(names, leaf)
  local root = quantities.root_of(leaf)
  local cells, is_pointee = parts.cells(names, root, leaf, true), root.kind == "pointee"
  local told = telling(leaf, cells, is_pointee and "detent_object_at(cell)" or "0U")
  return names:fill(LAZY_LEAF, {
    id = leaf.id,
    cell = names:declaration(leaf.type, "*cell"),
    whole = names:declaration(root.type, "(*whole)"),
    address = is_pointee and "detent_object(detent_object_at(cell))" or "&detent_machine." .. names:path(root.subject),
    search = parts.each(cells, ("if (&(*whole)%s == cell) {\n  %s\n}"):format(cells.path, told)),
  })
end

local WHOLE = [=[
@if input
static ${type} detent_input_${id}(void) {
  ${type} whole = ${zero};
  DETENT_TELL("whole ${id}\n");
  ${inputs}
  return whole;
}

@end
@if fetch
static ${answered} {
  ${whole} = place;
  ${reads}
  return *whole;
}

@end
@if put
static void detent_put_${id}(void *place, ${given}) {
  ${whole} = place;
  detent_mind_place(place);
  @is_array memmove(whole, given, sizeof *whole);
  @!is_array *whole = given;
  ${marks}
}

@end
]=]

---The functions that treat a quantity as a whole. They follow those of its leaves.
---@param names Names
---@param quantity Quantity that is data, or a part of the host's
---@param roles table<string, boolean>
---@return string
function parts.helpers(names, quantity, roles)
  local type, leaves = quantity.type, quantities.leaves(quantity)
  local function lines(is_needed, write)
    return is_needed
      and listing.lines(leaves, function(leaf)
        local cells = parts.cells(names, quantity, leaf)
        return parts.each(cells, write(leaf, cells))
      end)
  end
  local input = quantity.is_input and type.is_data and not quantity.is_lazy and not quantity.whole or false
  local fetch = ("%sdetent_fetch_%d(void *place)"):format(type.count and "(*" or "", quantity.id)
  return names:fill(WHOLE, {
    id = quantity.id,
    input = input,
    fetch = roles.fetch or false,
    put = roles.put or false,
    is_array = type.count ~= nil,
    type = names:type(type),
    zero = input and emit.literal(names, value.zero(type), type),
    whole = names:declaration(type, "(*whole)"),
    given = names:passed(type, "given"),
    answered = names:declaration(type.element or type, type.count and fetch .. ")" or fetch),
    inputs = lines(input, function(leaf, cells)
      return ("whole%s = detent_input_%d();\n%s"):format(cells.path, leaf.id, telling(leaf, cells, "0U"))
    end),
    reads = lines(roles.fetch, function(leaf, cells)
      return ("detent_read_%d(&(*whole)%s);"):format(leaf.id, cells.path)
    end),
    marks = lines(roles.put, function(_, cells)
      return ("(void)detent_is_unread(&(*whole)%s, sizeof (*whole)%s);"):format(cells.path, cells.path)
    end),
  })
end

return parts
