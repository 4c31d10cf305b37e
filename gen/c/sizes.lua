-- Lays out the types and tables of generated C as a compiler would. It reads the text that was written, one
-- declaration to a line, so it cannot fall out of step with the parts that write it.

local list = require("base.list")

---@class Abi
---@field name string
---@field pointer integer bytes, also of a size_t
---@field int integer
---@field double integer
---@field alignment integer the strictest

---@class Declarator
---@field type string|Record "*" for any pointer
---@field count integer
---@field bits? integer of a bit-field

---@class Record
---@field is_union boolean
---@field members Declarator[]

---@class Declarations
---@field types table<string, Declarator>
---@field constants table<string, integer>
---@field tables { name: string, type: string, count: integer }[]

local sizes = {}

---@type Abi[]
sizes.ABIS = {
  { name = "64-bit", pointer = 8, int = 4, double = 8, alignment = 8 },
  { name = "32-bit Arm", pointer = 4, int = 4, double = 8, alignment = 8 },
  { name = "AVR", pointer = 2, int = 2, double = 4, alignment = 1 },
}

---@param found Declarations
---@param text string a sum of numbers and constants
---@return integer
local function evaluate(found, text)
  local total = 0
  for sign, term in text:gmatch("(%-?)%s*([%w_]+)") do
    total = total + (sign == "-" and -1 or 1) * (found.constants[term] or tonumber(term:match("^%d+") or "0"))
  end
  return total
end

---@param found Declarations
---@param text string such as "uint8_t items[4]"
---@return string name
---@return Declarator
local function declarator(found, text)
  local plain = text:gsub("%f[%w_]const%f[^%w_]", ""):gsub("DETENT_ROM", ""):gsub(" : %d+$", "")
  local inner = plain:match("%(%*([^)]*)%)")
  local name, bounds = (inner or plain):match("([%w_]+)%s*(%[.*%])")
  local count = 1
  for bound in (bounds or ""):gmatch("%[([^%]]+)%]") do
    count = count * evaluate(found, bound)
  end
  local type = plain:find("*", 1, true) and "*" or plain:match("struct [%w_]+") or plain:match("[%w_]+")
  return name or (inner or plain):match("([%w_]+)%s*$"),
    { type = type, count = count, bits = tonumber(text:match(" : (%d+)$") or "") }
end

---@alias NextLine fun(): string?

---@param found Declarations
---@param opening string
---@param next_line NextLine
---@return string? name
---@return Declarator
---@return string closing its last line
local function read_record(found, opening, next_line)
  local record = { is_union = opening:find("%f[%w_]union {") ~= nil, members = {} }
  for line in next_line do
    if line:find("^}") then
      local name, closing = declarator(found, line:sub(2, -2))
      return name, { type = record, count = closing.count }, line
    elseif line:find("{$") then
      table.insert(record.members, (select(2, read_record(found, line, next_line))))
    else
      table.insert(record.members, (select(2, declarator(found, line:sub(1, -2)))))
    end
  end
  error("a generated struct does not end")
end

---@param found Declarations
---@param opening string
---@param next_line NextLine
local function read_enum(found, opening, next_line)
  local line, number = opening:match("{(.*)"), 0
  while line do
    for name, given in line:gmatch("([%w_]+)([^,}]*)") do
      number = given:find("=") and evaluate(found, given) or number
      found.constants[name], number = number, number + 1
    end
    line = not line:find("}") and next_line()
  end
end

---@param found Declarations
---@param opening string
---@param next_line NextLine
local function read_table(found, opening, next_line)
  local name, shape = declarator(found, opening:match("^static (.*) = {$"))
  local position, length = 0, 0
  for line in next_line do
    if line == "};" then
      break
    end
    local index = line:match("^%[([^%]]*)%]")
    position = (index and evaluate(found, index) or position) + 1
    length = math.max(length, position)
  end
  local is_optional = opening:find("^static const char %*const") or name:find("_saved_%l+$") or not opening:find("%[")
  if not is_optional then
    local count = shape.count * (opening:find("[]", 1, true) and length or 1)
    table.insert(found.tables, { name = name, type = shape.type, count = count })
  end
end

---@param text string
---@return NextLine next_line passes over comments, blank lines and the preprocessor, apart from `#define`
local function lines_of(text)
  local lines, is_comment = text:gmatch("[^\n]+"), false
  return function()
    for line in lines do
      local code = not is_comment and line:match("^ *(.*)") or ""
      local opens = code:find("/*", 1, true)
      is_comment = (is_comment or opens == 1) and not line:find("*/", 1, true)
      code = opens and code:sub(1, opens - 1):match("^.*%S") or not opens and code or ""
      if code ~= "" and (code:byte() ~= 35 or code:find("^#define ")) then
        return code
      end
    end
    return nil
  end
end

---Tables of names and those of snapshots are left out: a linker drops them unless their calls are used.
---@param texts string[] C, each after what it includes
---@return Declarations
function sizes.read(texts)
  local found = { types = {}, constants = {}, tables = {} }
  local next_line = lines_of(table.concat(texts, "\n"))
  for line in next_line do
    if line:find("^enum {") then
      read_enum(found, line, next_line)
    elseif line:find("^typedef %l+ {$") or line:find("^struct [%w_]+ {$") then
      local name, record = read_record(found, line, next_line)
      found.types[name or line:sub(1, -3)] = record
    elseif line:find("^typedef .*;$") then
      local name, alias = declarator(found, line:sub(9, -2))
      found.types[name or ""] = alias
    elseif line:find("^static .*DETENT_ROM struct {$") then
      local name, record, closing = read_record(found, line, next_line)
      found.types[name .. "_entry"] = { type = record.type, count = 1 }
      read_table(found, ("static %s_entry%s"):format(name, closing:sub(2)), next_line)
    elseif line:find("^static .*DETENT_ROM.* = {$") then
      read_table(found, line, next_line)
    elseif line:find("^#define [%w_]+ %d+U?$") then
      found.constants[line:match(" ([%w_]+)")] = evaluate(found, line:match("%S+$"))
    end
  end
  return found
end

---@param found Declarations
---@param abi Abi
---@return fun(shape: { type: string|Record, count: integer }): integer, integer measure answers size and alignment
function sizes.measurer(found, abi)
  local scalars = { ["*"] = abi.pointer, size_t = abi.pointer, unsigned = abi.int, double = abi.double }
  scalars = list.with(scalars, { bool = 1, float = 4 })
  local known = {}
  local measure ---@type function

  local function lay_out(type)
    if type.members then
      local bits, strictest = 0, 1
      for _, member in ipairs(type.members) do
        local bytes, alignment = measure(member)
        local width, unit = member.bits or (8 * bytes), 8 * alignment
        -- A bit-field goes on where the last member ended if it fits that unit, or if nothing is aligned.
        local follows = member.bits and (abi.alignment == 1 or bits % unit + width <= 8 * bytes)
        bits = type.is_union and math.max(bits, width) or bits + (follows and 0 or -bits % unit) + width
        strictest = math.max(strictest, alignment)
      end
      local size = (bits + 7) // 8
      return size + -size % strictest, strictest
    elseif found.types[type] then
      return measure(found.types[type])
    end
    local bytes = scalars[type] or assert(tonumber(type:match("^u?int(%d+)_t$") or ""), type) // 8
    return bytes, math.min(bytes, abi.alignment)
  end

  function measure(shape)
    known[shape.type] = known[shape.type] or { lay_out(shape.type) }
    return known[shape.type][1] * shape.count, known[shape.type][2]
  end
  return measure
end

return sizes
