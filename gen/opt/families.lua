-- With --opt size: finds numbered procedures that differ only in their integer constants, so that one body can serve
-- them all, with the constants as data. The members of a family get consecutive numbers.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local shapes = require("opt.shapes")
local types = require("base.types")
local walk = require("ir.walk")

---@alias Relative { proc: Procedure, number: Expr, constants: integer[] }

-- Reading an operand from a table takes about as much code as this many nodes of an expression.
local OPERAND_COST, MOST_FAMILIES, LONGEST_CHAIN = 3, 12, 12
local MEMBER = ir.variable("member")

---@param constant Expr
---@return boolean
local function may_vary(constant)
  local type = constant.type
  return not constant.symbol and type.kind == "int" and type.bits <= 32 and types.builtin[type.name] == type
end

---@param members Relative[] of one shape
---@return Procedure? family nil if it would save nothing
local function family_of(members)
  local first, fields, columns, declared, by_values, is_taken = members[1].proc, {}, {}, {}, {}, {}
  local type = ir.record_type(fields, { is_positional = true })
  local data = { type = ir.array_type(type, 0) }
  local body = shapes.with_constants(first.body, may_vary, function(constant, place, subject)
    local column = list.map(members, function(member)
      return member.constants[place]
    end)
    local key = constant.type.name .. " " .. table.concat(column, " ")
    local varies = list.find(column, function(number)
      return number ~= column[1]
    end)
    if varies and not by_values[key] then
      is_taken[subject] = (is_taken[subject] or 0) + 1
      local field = { name = "for_" .. subject .. (is_taken[subject] > 1 and "_" .. is_taken[subject] or "") }
      field.type = shapes.narrowest(column)
      fields[#fields + 1], columns[field], by_values[key] = field, column, ir.variable(field.name, constant.type)
      declared[#declared + 1] = ir.declare(by_values[key], expr.cast(ir.look_up(data, MEMBER, field), constant.type))
    end
    return by_values[key] or constant
  end)
  local size = 0
  walk.each(body, nil, function()
    size = size + 1
  end)
  local stem = first.name:find("^[di][of]_") and first.name:gsub("_%d+", "") or "like_" .. first.name
  data.name = stem .. "_operands"
  data.entries = list.map(members, function(member, index)
    local values = list.map(fields, function(field)
      return ir.value(columns[field][index], field.type)
    end)
    return { comments = { member.proc.name }, value = ir.record(type, fields, values) }
  end)
  local family = { name = stem, params = { MEMBER }, type = first.type, plan = first.plan, body = { declared, body } }
  return fields[1] and (#members - 1) * size > OPERAND_COST * #fields and ir.procedure(family) or nil
end

---@param data Table of numbered procedures
local function regroup(data)
  local numbering = data.numbering --[[@as Numbering]]
  local found, by_shape, links, ordered = {}, {}, {}, {}
  -- By name, so that no number moves when another row comes to share a procedure.
  table.sort(data.entries, function(a, b)
    local first, second = a.value.proc.name, b.value.proc.name
    return first < second or first == second and a.keys[1].operands[1].value < b.keys[1].operands[1].value
  end)
  for _, entry in ipairs(data.entries) do
    local member = { proc = entry.value.proc, number = entry.keys[1].operands[1], constants = {}, entry = entry }
    local shape = walk.key(shapes.with_constants(member.proc.body, may_vary, function(constant, place)
      member.constants[place] = constant.value
      return ir.variable(constant.type.name, constant.type)
    end))
    found[#found + 1], by_shape[shape] =
      not by_shape[shape] and shape or nil, list.extend(by_shape[shape] or {}, { member })
  end
  local function leave_by(call)
    return call.type == types.void and ir.evaluate(call) or ir.answer(call)
  end
  local alone = {}
  for _, shape in ipairs(found) do
    local members = by_shape[shape]
    local family = members[2] and #links < MOST_FAMILIES and family_of(members)
    local call = family and ir.call(family, ir.minus(numbering.number, members[1].number))
    list.extend(members[1].proc.plan.procs, { family or nil })
    links[#links + 1] = call and { members[#members].number, call } or nil
    list.extend(family and ordered or alone, members)
  end
  -- A C compiler folds the bodies of a few into the chain. More take less time, and room, through a table.
  data.entries = list.map(alone, function(member)
    return member.entry
  end)
  local first = list.map(alone[LONGEST_CHAIN + 1] and {} or alone, function(member)
    return { member.number, ir.call(member.proc) }
  end)
  first[1] = first[1] or alone[1] and { alone[#alone].number, ir.jump(data, { ir.minus(numbering.number, 1) }) }
  for index, member in ipairs(list.join(alone, ordered)) do
    numbering.enumeration.items[index + 1], member.number.value = member.number.symbol.subject, index
  end
  local cases = list.map(list.extend(first, links), function(link, index)
    local test = ir.native("DETENT_UP_TO", types.bool, { numbering.number, link[1] })
    return { index == #first and expr.TRUE or test, leave_by(link[2]) }
  end)
  numbering.runner.body = ir.block(numbering.otherwise, ir.cases(cases))
end

---@param plan Plan
return function(plan)
  for _, data in ipairs(plan.uses.compact and plan.tables or {}) do
    if data.numbering and not data.numbering.runner.params[2] then
      regroup(data)
    end
  end
end
