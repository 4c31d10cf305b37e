-- Turns handlers into data where it can. An indirect jump on a random event is mispredicted almost every time,
-- so a cell that only moves and adds or stores constants becomes a row of numbers that is applied without a branch.
-- Its conditions become a choice between two such rows. Every other cell still calls its handler.

local expr = require("base.expr")
local list = require("base.list")
local types = require("base.types")
local value = require("base.value")

-- Every event pays for each column, and every choice for each test.
local MOST_COLUMNS, MOST_TESTS, LARGEST_TEST = 8, 8, 9
local LEAST_SHARE_OF_DATA = 0.7

---@param field Field
---@return boolean
local function is_always_live(field)
  return not (field.owner and field.owner.parent)
end

---@param node Expr
---@param bits integer
---@return Expr without the casts that leave its low bits alone
local function low_bits(node, bits)
  while node.tag == "cast" and node.operands[1].type.kind == "int" and node.type.bits >= bits do
    node = node.operands[1]
  end
  return node
end

---An assignment as "perhaps clear the field, then add a constant".
---@param node Stmt
---@return Change?
local function change_of(node)
  local field, kind = node.var, node.var.type.kind
  if not is_always_live(field) or field.type.bits > 32 or not (kind == "int" or kind == "bool" or kind == "enum") then
    return nil
  elseif node.value.tag == "const" then
    return { clears = true, adds = value.convert(node.value.value, field.type, types.i64) }
  end
  local sum = low_bits(node.value, field.type.bits)
  if sum.tag ~= "binary" or sum.type.kind ~= "int" or sum.op ~= "+" and sum.op ~= "-" then
    return nil
  end
  local left, right = low_bits(sum.operands[1], field.type.bits), sum.operands[2]
  local is_step = left.tag == "var" and left.var == field and right.tag == "const"
  return is_step and { clears = false, adds = sum.op == "+" and right.value or -right.value } or nil
end

---Folds statements into an entry.
---@param entry ExpressEntry
---@param block Stmt[]
---@param first? integer
---@return boolean is_data
local function absorb(entry, block, first)
  for index = first or 1, #block do
    local node = block[index]
    local change = node.tag == "assign" and change_of(node)
    if change then
      local earlier = entry.changes[node.var]
      if not earlier then
        table.insert(entry.fields, node.var)
      elseif not change.clears then
        change = { clears = earlier.clears, adds = earlier.adds + change.adds }
      end
      change.adds = value.wrap(change.adds, types["i" .. node.var.type.bits])
      entry.changes[node.var] = change
    elseif node.tag == "place" then
      entry.arrival = node.state
    elseif node.tag == "outcome" then
      entry.outcome = node.op
    elseif not (node.tag == "run" and absorb(entry, node.proc.body)) then
      return false
    end
  end
  return true
end

---Whether a condition is cheap, and safe to evaluate in any state.
---@param condition Expr
---@return boolean
local function is_plain_test(condition)
  local size = 0
  return expr.is_pure(condition)
    and not expr.find(condition, function(node)
      size = size + (node.tag == "cast" and 0 or 1)
      local is_local = node.tag == "param" or node.tag == "var" and not is_always_live(node.var)
      return size > LARGEST_TEST or is_local or node.tag == "let" or node.tag == "invoke" or node.type.kind == "str"
    end)
end

---@param body Stmt[] of a handler
---@param first integer
---@return ExpressEntry?
local function entry_of(body, first)
  local branch = body[first].branches and body[first].branches[1]
  if not (branch and branch.is_guard) then
    local entry = { changes = {}, fields = {} }
    return absorb(entry, body, first) and entry or nil
  end
  local yes = is_plain_test(branch.condition) and entry_of(branch.body, 1)
  local no = yes and entry_of(body, first + 1)
  return no and { condition = branch.condition, yes = yes, no = no } or nil
end

---@param entry ExpressEntry
---@param found ExpressEntry[]
---@return ExpressEntry[] found it and all that it chooses between
local function flatten(entry, found)
  found[#found + 1] = entry
  return entry.condition and flatten(entry.no, flatten(entry.yes, found)) or found
end

---Gives an entry its tests and columns, if there is room for those that are new.
---@param express Express
---@param known table<any, any> tests by their form, and columns by their field
---@param entry ExpressEntry
---@return boolean
local function admit(express, known, entry)
  local entries, tests, fields, is_new = flatten(entry, {}), {}, {}, {}
  for _, each in ipairs(entries) do
    for _, key in ipairs(each.fields or { expr.show(each.condition) }) do
      if not known[key] and not is_new[key] then
        is_new[key] = true
        table.insert(each.fields and fields or tests, each.fields and key or { key = key, condition = each.condition })
      end
    end
  end
  if #express.tests + #tests > MOST_TESTS or #express.columns + #fields > MOST_COLUMNS then
    return false
  end
  for _, test in ipairs(tests) do
    known[test.key] = test
    table.insert(express.tests, test)
  end
  for _, field in ipairs(fields) do
    known[field] = { field = field, clears = false, largest = 0 }
    table.insert(express.columns, known[field])
  end
  for _, each in ipairs(entries) do
    each.test = each.condition and known[expr.show(each.condition)]
    for field, change in pairs(each.changes or {}) do
      local column = known[field]
      column.clears, column.largest =
        column.clears or change.clears, math.max(column.largest, change.adds, ~change.adds)
    end
  end
  return true
end

---@param plan Plan
---@param fusion Fusion
---@return Express? express nil if too few cells are data for it to pay
return function(plan, fusion)
  local express, known, entries, data = { tests = {}, columns = {}, entry_of = {} }, {}, {}, 0
  for _, cell in ipairs(fusion.cells) do
    local handler = cell.handler
    if entries[handler] == nil then
      local entry = entry_of(handler.body, 1)
      entries[handler] = entry and admit(express, known, entry) and entry or false
      express.entry_of[handler] = entries[handler] or nil
    end
    data = data + (entries[handler] and 1 or 0)
  end
  -- In the order of the spec's variables, so that a new row does not rearrange them.
  local places = list.places(plan.variables)
  table.sort(express.columns, function(a, b)
    local first, second = places[a.field], places[b.field]
    return (first or math.huge) < (second or math.huge) or first == second and a.field.name < b.field.name
  end)
  return data > 0 and data >= LEAST_SHARE_OF_DATA * #fusion.cells and express or nil
end
