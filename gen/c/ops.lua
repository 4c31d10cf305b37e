-- Numbers the procedures that a machine's tables refer to, and writes `act` and `test`, which run them by number.
-- For speed that is one table of functions. For size it is a chain of `if`s, into which the C compiler can
-- fold the bodies, and in which a whole family takes one link; only what a short chain cannot hold is in a table.

local list = require("base.list")
local listing = require("c.listing")
local statements = require("c.stmt")
local text = require("c.text")
local types = require("base.types")

---A run of numbers: one procedure, or the members of a family.
---@class OpCase
---@field procs Procedure[]
---@field family? ProcedureFamily

---@class Ops
---@field names Names
---@field role "act"|"test"|"drop"
---@field procs Procedure[]
---@field seen table<Procedure, boolean>
---@field chain OpCase[] once arranged; their numbers come first
---@field tabled Procedure[] once arranged
---@field numbers table<Procedure, integer> once arranged
local Ops = {}
Ops.__index = Ops

local LONGEST_CHAIN = 24

-- Discards are run apart from other actions, because an exit may call for them, and nothing may recurse.
local NOUNS = { act = "action", test = "guard", drop = "discard" }

local ops = {}

---@param names Names
---@param role "act"|"test"|"drop"
---@return Ops
function ops.new(names, role)
  return setmetatable({ names = names, role = role, procs = {}, seen = {} }, Ops)
end

---The constant that stands for a procedure in the tables. Number 0, an entry's default, stands for none.
---@param proc? Procedure
---@return string?
function Ops:number(proc)
  if not proc then
    return nil
  elseif not self.seen[proc] then
    self.seen[proc] = true
    table.insert(self.procs, proc)
  end
  return self.names:private(proc.name .. "_op", self.names:proc(proc) .. " " .. self.role)
end

---Settles the numbers, once every procedure has been named.
function Ops:arrange()
  local families, cases, case_of = self.role ~= "drop" and self.names.plan.families or nil, {}, {}
  for _, proc in ipairs(self.procs) do
    local family = families and families[proc]
    local case = case_of[family or proc]
    if not case then
      case = { procs = {}, family = family }
      cases[#cases + 1], case_of[family or proc] = case, case
    end
    table.insert(case.procs, proc)
  end
  local is_short, ordered = families and #cases <= LONGEST_CHAIN, {}
  self.chain, self.tabled, self.numbers = {}, {}, {}
  for _, case in ipairs(cases) do
    local is_chained = is_short or case.family and #self.chain < LONGEST_CHAIN
    if is_chained then
      table.insert(self.chain, case)
    end
    list.extend(is_chained and ordered or self.tabled, case.procs)
  end
  self.procs = list.extend(ordered, self.tabled)
  for number, proc in ipairs(self.procs) do
    self.numbers[proc] = number
  end
end

---@return string
function Ops:none()
  return self.names:private("no_" .. NOUNS[self.role])
end

---@return string
function Ops:declarations()
  return self.names:fill(
    [=[
enum {
  ${none},
  ${numbers}
};

@acts static void ${run}($_t *m, unsigned op);
@!acts static bool $:test($_t *m, unsigned op);
]=],
    {
      acts = self.role ~= "test",
      run = self.names:engine(self.role),
      none = self:none(),
      numbers = listing.lines(self.procs, function(proc)
        return self:number(proc) .. ","
      end),
    }
  )
end

local NARROWEST_FIRST = { types.u8, types.i8, types.u16, types.i16, types.u32, types.i32 }

---@param case OpCase
---@param index integer of the operand
---@return Type
local function stored_type(case, index)
  local least, most = 0, 0
  for _, proc in ipairs(case.procs) do
    local value = case.family.values[proc][index]
    least, most = math.min(least, value), math.max(most, value)
  end
  return list.find(NARROWEST_FIRST, function(type)
    return type.min <= least and most <= type.max
  end) --[[@as Type]]
end

local FAMILY = [=[
static const DETENT_ROM struct {
  ${members}
} ${table}[] = {
  ${entries}
};

static ${type} ${name}($_t *m, unsigned $.member) {
  ${operands}
  ${body}
}
]=]

---One function for the members of a family, and the table of their constants.
---@param case OpCase
---@return string
function Ops:family(case)
  local names, bound = self.names, {}
  local family = case.family --[[@as ProcedureFamily]]
  local table_name, members, operands = names:private(family.name .. "_operands", case), {}, {}
  local member, stored_types = names:private("member"), {}
  for index, operand in ipairs(family.operands) do
    local stored, name = stored_type(case, index), names:private(operand.name)
    local cast = stored == operand.type and "" or ("(%s)"):format(names:type(operand.type))
    local read = ("%sDETENT_READ(%s[%s].%s)"):format(cast, table_name, member, operand.name)
    bound[operand], stored_types[index] = { text = name }, stored
    members[index] = names:declaration(stored, operand.name) .. ";"
    operands[index] = ("const %s = %s;"):format(names:declaration(operand.type, name), read)
  end
  return names:fill(FAMILY, {
    members = table.concat(members, "\n"),
    table = table_name,
    entries = listing.lines(case.procs, function(proc)
      local values = list.map(family.values[proc], function(value, index)
        return text.number(value, stored_types[index])
      end)
      return ("[%s - %s] = {%s},"):format(self:number(proc), self:number(case.procs[1]), table.concat(values, ", "))
    end),
    type = names:type(family.type),
    name = names:private(family.name, family),
    operands = table.concat(operands, "\n"),
    body = statements.using(statements.block(names, family.body, family.type, bound), { "m" }),
  })
end

local RUN = [=[
@if has_table
static ${type} (*const DETENT_ROM ${table}[])($_t *m) = {
  ${entries}
};

@end
@if acts
static void ${run}($_t *m, unsigned op) {
  @faults if (op == ${none} || m->result == DETENT_FAULTED) {
  @!faults if (op == ${none}) {
    return;
  }
  ${calls}
}
@else
static bool $:test($_t *m, unsigned op) {
  if (op == $.no_guard) {
    return true;
  }
  ${calls}
}
@end
]=]

---Picks among calls by halving. A C compiler would turn a straight chain into a jump table, which on a Cortex-M0
---needs a helper from its library.
---@param links { last: string, call: string }[]
---@param first integer
---@param last integer
---@return string
local function pick(links, first, last)
  if first == last then
    return links[first].call
  end
  local middle = (first + last) // 2
  local lower, upper = pick(links, first, middle):gsub("\n", "\n  "), pick(links, middle + 1, last)
  local otherwise = middle + 1 < last and upper or ("{\n  %s\n}"):format(upper)
  return ("if (op <= %s) {\n  %s\n} else %s"):format(links[middle].last, lower, otherwise)
end

---@return string
function Ops:definitions()
  local names, acts, parts, links = self.names, self.role ~= "test", {}, {}
  for index, case in ipairs(self.chain) do
    local first, family = case.procs[1], case.family
    parts[#parts + 1] = family and self:family(case)
    links[index] = {
      last = self:number(case.procs[#case.procs]),
      call = family and ("%s(m, op - %s)"):format(names:private(family.name, family), self:number(first))
        or names:proc(first) .. "(m)",
    }
  end
  local table_name = names:private(NOUNS[self.role] .. "s")
  local offset = self.chain[1] and self.tabled[1] and " - " .. self:number(self.tabled[1]) or ""
  local entries = list.map(self.tabled, function(proc)
    return ("[%s%s] = %s,"):format(self:number(proc), offset, names:proc(proc))
  end)
  links[#links + 1] = entries[1] and { call = ("DETENT_READ(%s[op%s])(m)"):format(table_name, offset) }
  for _, link in ipairs(links) do
    link.call = (acts and "" or "return ") .. link.call .. ";"
  end
  parts[#parts + 1] = names:fill(RUN, {
    acts = acts,
    run = names:engine(self.role),
    none = self:none(),
    has_table = entries[1] ~= nil,
    type = acts and "void" or "bool",
    table = table_name,
    entries = table.concat(entries, "\n"),
    calls = links[1] and pick(links, 1, #links) or "(void)m;",
  })
  return table.concat(parts, "\n")
end

return ops
