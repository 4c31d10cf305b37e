-- Writes a machine's batch program as a loop over columns, in the vector types of GCC and Clang.

local expr = require("base.expr")
local list = require("base.list")
local listing = require("c.listing")
local text = require("c.text")
local types = require("base.types")
local value = require("base.value")

local vector = {}

local LONGEST_INLINE = 70

---The name of a field's column.
---@param names Names
---@param field Field
---@return string
function vector.column_name(names, field)
  local column = names:once("column", field, function()
    local owner = field.owner and field.owner.parent and field.owner.name .. "_" or ""
    return { name = owner .. field.name .. (field.position or "") }
  end)
  return names:member(column --[[@as Named]], "columns")
end

---The type of a column's elements. The active state's is as wide as the lanes, which saves converting it.
---@param plan Plan
---@param field Field
---@return Type
function vector.column_type(plan, field)
  if field.type and field.type.is_alone then
    return types["u" .. field.type.bits]
  end
  return field.type or plan.batch and types["u" .. plan.batch.width] or types.counter(#plan.states)
end

---What leads from its variable to a part of an array or a struct.
---@param names Names
---@param field Field
---@return string
function vector.part_path(names, field)
  local outer = field.outer
  if not outer then
    return ""
  end
  local type = outer.type
  return vector.part_path(names, outer)
    .. (type.element and ("[%d]"):format(field.place - 1) or "." .. names:field(type.fields[field.place], type))
end

---Where a column's value lies in an instance.
---@param names Names
---@param field Field
---@return string
local function instance_path(names, field)
  return field.type and names:path(field.whole or field) .. vector.part_path(names, field) or "active[0]"
end

---@param field Field
---@param to string
---@param from string
---@return string statement
local function copy(field, to, from)
  local is_array = field.type and field.type.kind == "array"
  return is_array and ("detent_copy(%s, %s, sizeof %s);"):format(to, from, to) or ("%s = %s;"):format(to, from)
end

---Declares the pointer to a column.
---@param names Names
---@param field Field
---@param name string
---@return string
function vector.column(names, field, name)
  local type = vector.column_type(names.plan, field)
  return names:declaration(type, (type.kind == "array" and "(*%s)" or "*%s"):format(name)) .. ";"
end

---Declares an array into which a block of instances' values is copied.
---@param names Names
---@param field Field
---@return string
function vector.block_array(names, field)
  return names:declaration(vector.column_type(names.plan, field), vector.column_name(names, field)) .. "[DETENT_BLOCK];"
end

---Copies a column's element back into an instance.
---@param names Names
---@param field Field
---@param instance string
---@param element string
---@return string
function vector.restore(names, field, instance, element)
  local cast = field.type and "" or ("(%s)"):format(names:public("state_t"))
  return copy(field, instance .. instance_path(names, field), cast .. element)
end

---Copies a value from an instance into a column's element.
---@param names Names
---@param field Field
---@param instance string
---@param element string
---@return string
function vector.extract(names, field, instance, element)
  local type = vector.column_type(names.plan, field)
  local cast = type == field.type and "" or ("(%s)"):format(names:type(type))
  return copy(field, element, cast .. instance .. instance_path(names, field))
end

---@class VectorWriter
---@field names Names
---@field batch Batch
---@field text table<Lane, string> how each operation so far is referred to
---@field elements table<string, Type> the element types of the columns

---@param self VectorWriter
---@param field Field
---@return string type of a run of the column's elements
local function run_type(self, field)
  local type = vector.column_type(self.names.plan, field)
  local element = type.kind == "int" and type or types[(type.signed and "i" or "u") .. type.bits]
  self.elements[element.name] = element
  return self.names:private(element.name .. "_run")
end

---An operand as it is read. A constant stays a scalar, which the compiler spreads, unless `spread`.
---@param self VectorWriter
---@param lane Lane
---@param reading? string
---@param spread? boolean
---@return string
local function operand(self, lane, reading, spread)
  local names, own = self.names, self.text[lane]
  if lane.op == "const" or lane.op == "state" then
    local scalar = lane.op == "state" and names:state(lane.detail)
      or (lane.detail >> 31 == 1 and "0x%XU" or "%dU"):format(lane.detail)
    if not spread and reading ~= "float" then
      return reading == "signed" and text.number(value.wrap(lane.detail, types["i" .. self.batch.width]), types.i32)
        or scalar
    elseif not spread then
      return text.number(string.unpack("f", string.pack("I4", lane.detail)), types.f32)
    end
    own = ("((%s){0} + %s)"):format(names:private("lanes"), scalar)
  elseif own:gsub("%b()", ""):find(" ") then
    own = "(" .. own .. ")"
  end
  return (reading == "signed" or reading == "float") and ("(%s)%s"):format(names:private(reading .. "_lanes"), own)
    or own
end

---@param self VectorWriter
---@param lane Lane
---@return boolean
local function is_pinned(self, lane)
  return expr.COMPARISONS[lane.op] or self.batch.unions[lane] or false
end

---@param self VectorWriter
---@param lane Lane
---@return string
local function spell(self, lane)
  local names, op, a, b = self.names, lane.op, lane.operands[1], lane.operands[2]
  local lanes = names:private("lanes")
  if op == "load" then
    local run, column = run_type(self, lane.detail), vector.column_name(names, lane.detail)
    return ("DETENT_LOAD(%s, %s, &columns.%s[i])"):format(lanes, run, column)
  elseif op == "dt" then
    return ("(%s){0} + dt"):format(lanes)
  elseif op == "~" then
    return "~" .. operand(self, a, nil, true)
  elseif op == "to_float" then
    return ("(%s)__builtin_convertvector(%s, %s)"):format(
      lanes,
      operand(self, a, lane.detail, true),
      names:private("float_lanes")
    )
  end
  local reading, is_scalar = lane.detail, { const = true, state = true }
  local amount = op == "+" and not reading and b.op == "const" and value.wrap(b.detail, types["i" .. self.batch.width])
  if amount and amount < 0 then
    return ("%s - %dU"):format(operand(self, a), -amount)
  end
  local code = ("%s %s %s"):format(
    operand(self, a, reading, is_scalar[a.op] and is_scalar[b.op]),
    op,
    operand(self, b, reading)
  )
  if is_pinned(self, lane) then
    return ("DETENT_MASK(%s, %s)"):format(lanes, code)
  end
  return reading and reading ~= "unsigned" and ("(%s)(%s)"):format(lanes, code) or code
end

---Whether an operation gets a variable, or is written out where it is used.
---@param self VectorWriter
---@param lane Lane
---@param code string
---@return boolean
local function needs_variable(self, lane, code)
  local is_repeated = self.batch.uses[lane] > 1 and lane.op ~= "~"
  return is_repeated or lane.op == "load" or is_pinned(self, lane) or #code > LONGEST_INLINE
end

---@param self VectorWriter
---@return string
local function loop_body(self)
  local names, batch, lines, count = self.names, self.batch, {}, 0
  for _, lane in ipairs(batch.operations) do
    local code, label = lane.op ~= "const" and lane.op ~= "state" and spell(self, lane), batch.labels[lane]
    local rounds = lane.detail == "float" and not expr.COMPARISONS[lane.op]
    if code and (label or rounds or needs_variable(self, lane, code)) then
      local suggestion = label and label.name or lane.op == "load" and "old_" .. vector.column_name(names, lane.detail)
      count = count + (suggestion and 0 or 1)
      self.text[lane] = suggestion and names:local_name(suggestion, lane) or "t" .. count
      lines[#lines + 1] = label and label.comments[1] and "\n" .. text.comment(label.comments)
      lines[#lines + 1] = ("%sconst %s %s = %s;"):format(
        rounds and names:runtime("DETENT_ROUNDED") .. " " or "",
        names:private("lanes"),
        self.text[lane],
        code
      )
    else
      self.text[lane] = code or nil
    end
  end
  lines[#lines + 1] = ""
  for _, store in ipairs(batch.stores) do
    local run, column = run_type(self, store.field), vector.column_name(names, store.field)
    lines[#lines + 1] = ("DETENT_STORE(%s, &columns.%s[i], %s);"):format(
      run,
      column,
      self.text[store.value] or operand(self, store.value, nil, true)
    )
  end
  return table.concat(lines, "\n")
end

local KERNEL = [=[
#if DETENT_VECTOR_BYTES > 0
enum { $.lane_count = DETENT_VECTOR_BYTES / ${bytes} };
typedef uint${width}_t $.lanes DETENT_LANES;
typedef int${width}_t $.signed_lanes DETENT_LANES;
@has_floats typedef float $.float_lanes DETENT_LANES;
${runs}

typedef struct {
  ${columns}
} $.columns;

/* Ticks a multiple of $.lane_count instances without a branch. A condition is a mask of all ones or all zeros. */
static void $.tick_lanes($.columns columns, size_t count, uint32_t dt) {
  @!reads_time (void)dt;
  for (size_t i = 0; i < count; i += $.lane_count) {
    ${body}
  }
}
#endif
]=]

---@param names Names
---@return string
function vector.kernel(names)
  local batch = names.plan.batch --[[@as Batch]]
  local self = { names = names, batch = batch, text = {}, elements = {} }
  local body = loop_body(self)
  names:include("detent_vector.h")
  return names:fill(KERNEL, {
    width = batch.width,
    bytes = batch.width // 8,
    has_floats = list.find(batch.operations, function(lane)
      return lane.op == "to_float" or lane.detail == "float"
    end) ~= nil,
    reads_time = list.find(batch.operations, function(lane)
      return lane.op == "dt"
    end) ~= nil,
    runs = listing.lines(list.sorted_keys(self.elements), function(name)
      local element, run = self.elements[name], names:private(name .. "_run")
      return ("typedef %s %s DETENT_RUN(%d * %s);"):format(
        names:type(element),
        run,
        element.bits // 8,
        names:private("lane_count")
      )
    end),
    columns = listing.lines(batch.columns, function(field)
      return vector.column(names, field, vector.column_name(names, field))
    end),
    body = body,
  })
end

return vector
