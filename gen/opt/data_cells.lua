-- Turns handlers into data where most of them allow it. An indirect jump on a random event is mispredicted almost every
-- time, so a cell that only moves, and adds or stores constants, becomes numbers that are applied without a branch.
-- Its conditions become a choice between two such cells. Every other cell still calls its handler.
-- A move is the bits in which two states differ, so an ignored event is a cell of zeros, and each waits for one load.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local types = require("base.types")
local value = require("base.value")
local walk = require("ir.walk")

---@alias Change { clears: boolean, adds: integer }

---What a handler does: either all of the first four, or the last three.
---@class Effect
---@field changes table<Field, Change>
---@field fields Field[]
---@field arrival? Node
---@field outcome Expr
---@field test { key: string, condition: Expr }
---@field yes Effect
---@field no Effect

-- Every event pays for each field that cells change, and every choice for each test.
local MOST_FIELDS, MOST_TESTS, LARGEST_TEST, LEAST_SHARE = 8, 8, 9, 0.7
local PLAIN = list.words("const var unary binary logical choice cast active")

---@param field Field
---@return boolean
local function is_always_live(field)
  return field.position ~= nil or field.owner ~= nil and not field.owner.parent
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
  if not is_always_live(field) or not (kind == "int" or kind == "bool" or kind == "enum") or field.type.bits > 32 then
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

---@param effect Effect is added to
---@param block Stmt[]
---@param first integer
---@return boolean is_data
local function absorb(effect, block, first)
  for index = first, #block do
    local node = block[index]
    local change, call = node.tag == "assign" and change_of(node), node.tag == "evaluate" and node.value
    if change then
      local earlier = effect.changes[node.var]
      change = earlier and not change.clears and { clears = earlier.clears, adds = earlier.adds + change.adds }
        or change
      change.adds = value.wrap(change.adds, types["i" .. node.var.type.bits])
      effect.changes[node.var], effect.fields[#effect.fields + 1] = change, not earlier and node.var or nil
    elseif node.tag == "place" and node.slot == 0 then
      effect.arrival = node.state
    elseif node.tag == "answer" and node.value and node.value.tag == "const" then
      effect.outcome = node.value
    elseif node.tag ~= "won" then
      if
        not (
          call
          and call.proc
          and call.proc.body
          and not (call.guest or call.proc.locals)
          and absorb(effect, call.proc.body, 1)
        )
      then
        return false
      end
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
      return size > LARGEST_TEST
        or not PLAIN[node.tag]
        or node.var and not is_always_live(node.var)
        or node.type.kind == "str"
    end)
end

---@param body Stmt[] of a handler
---@param first integer
---@return Effect?
local function effect_of(body, first)
  local node, effect = body[first], { changes = {}, fields = {} }
  local branch = node.branches and not (node.branches[2] or node.otherwise[1]) and node.branches[1]
  if not (branch and ir.ends(branch.body)) then
    return absorb(effect, body, first) and effect or nil
  end
  local yes = is_plain_test(branch.condition) and effect_of(branch.body, 1)
  local no = yes and effect_of(body, first + 1)
  return no
      and {
        test = { key = walk.key({ ir.answer(branch.condition) }), condition = branch.condition },
        yes = yes,
        no = no,
      }
    or nil
end

---@class DataCells
---@field tests { key: string, condition: Expr }[]
---@field fields Field[]
---@field known table<Field|string, any> how each field is changed, and the number of each test

---Gives an effect its tests and fields, if there is room for those that are new.
---@param self DataCells
---@param root Effect
---@return boolean
local function admit(self, root)
  local all, tests, fields, is_new = { root }, {}, {}, {}
  for _, effect in ipairs(all) do
    list.extend(all, { effect.yes, effect.no })
    for _, key in ipairs(effect.fields or { effect.test.key }) do
      if not (self.known[key] or is_new[key]) then
        is_new[key] = { largest = 0 }
        table.insert(effect.test and tests or fields, effect.test or key)
      end
    end
  end
  if #self.tests + #tests > MOST_TESTS or #self.fields + #fields > MOST_FIELDS then
    return false
  end
  self.tests, self.fields, self.known =
    list.extend(self.tests, tests), list.extend(self.fields, fields), list.with(self.known, is_new)
  for _, effect in ipairs(all) do
    for field, change in pairs(effect.changes or {}) do
      local column = self.known[field]
      column.clears, column.largest =
        column.clears or change.clears, math.max(column.largest, change.adds, ~change.adds)
    end
  end
  return true
end

---@param name string
---@param largest integer
---@return Field
local function signed(name, largest)
  return { name = name, type = largest <= 0x7F and types.i8 or largest <= 0x7FFF and types.i16 or types.i32 }
end

---@param condition Expr
---@return string
local function name_of_test(condition)
  local words = { "tests" }
  expr.each(condition, function(node)
    local named = node.var or node.state or node.constant
    words[#words + 1] = #words < 3 and (named and named.name or math.type(node.value) == "integer" and node.value)
      or nil
  end)
  return table.concat(words, "_")
end

---@param place Expr
---@return Expr
local function widened(place)
  return expr.cast(place, types.u32)
end

---Makes the tables, and the dispatch that reads them.
---@param self DataCells
---@param plan Plan
---@param effect_of_handler table<Procedure, Effect|false>
local function rebuild(self, plan, effect_of_handler)
  local dispatch, members = plan.dispatch, {}
  local old = assert(dispatch.cells)
  for _, field in ipairs(self.fields) do
    local column, name = self.known[field], field.name .. (field.position or "")
    column.add, column.clear =
      signed("add_" .. name, column.largest), column.clears and signed("clear_" .. name, 0) or nil
    list.extend(members, { column.add, column.clear })
  end
  local move, outcome = { name = "move" }, { name = "outcome", type = ir.OUTCOME }
  local type = ir.record_type(list.extend(members, { move, outcome }), { private_name = "cell" })
  local further =
    { comment = "An outcome beyond the public ones sends the event on, to entry number `move`.", items = {} }
  local first_further = ir.outcomes.refused.value + 1
  local calls = ir.listed(further, "calls", first_further, ir.plus(ir.outcomes.refused, 1))
  for index, test in ipairs(self.tests) do
    self.known[test.key] = ir.listed(further, name_of_test(test.condition), first_further + index)
  end
  local choices = { name = "choices", type = ir.array_type(ir.array_type(type, 2), 0), entries = {} }
  local handlers = { name = "handlers", type = ir.array_type(old.type.element.element, 0), entries = {} }
  local choice_numbers, handler_numbers, number_of = { items = {} }, { items = {} }, {}

  local function cell_of(effect, leaf, name)
    if effect.test then
      local number = ir.listed(choice_numbers, name .. "_choice")
      local yes, no = cell_of(effect.yes, leaf, name .. "_yes"), cell_of(effect.no, leaf, name .. "_else")
      table.insert(choices.entries, { keys = { number, expr.TRUE }, value = yes })
      list.extend(
        choices.entries,
        { effect.no.outcome ~= ir.outcomes.ignored and { keys = { number, expr.FALSE }, value = no } or nil }
      )
      return ir.record(type, { outcome, move }, { self.known[effect.test.key], number })
    end
    local arrival = effect.arrival and ir.symbol(types.i32, 0, "state", effect.arrival)
    local fields, values =
      { outcome, arrival and move }, { effect.outcome, arrival and expr.new.binary(ir.INDEX, { leaf, arrival }, "^") }
    for _, field in ipairs(self.fields) do
      local change, column = effect.changes[field] or { adds = 0 }, self.known[field]
      for _, part in ipairs({ { column.clear, change.clears and -1 or 0 }, { column.add, change.adds } }) do
        if part[2] ~= 0 then
          fields[#fields + 1], values[#values + 1] = part[1], ir.value(part[2], types.i32)
        end
      end
    end
    return ir.record(type, fields, values)
  end

  local cells = { name = "cells", type = ir.array_type(ir.array_type(type, old.type.element.length), old.type.length) }
  cells.entries = list.map(old.entries, function(entry)
    local proc, trigger, leaf = entry.value.proc, entry.keys[1], entry.keys[2]
    if effect_of_handler[proc] then
      local name = leaf.symbol.subject.name .. "_on_" .. trigger.symbol.subject.name
      return { keys = entry.keys, comments = entry.comments, value = cell_of(effect_of_handler[proc], leaf, name) }
    elseif not number_of[proc] then
      number_of[proc] = ir.listed(handler_numbers, proc.name .. "_number")
      table.insert(handlers.entries, { keys = { number_of[proc] }, value = entry.value })
    end
    return { keys = entry.keys, value = ir.record(type, { outcome, move }, { calls, number_of[proc] }) }
  end)
  choices.type.length = ir.value(#choice_numbers.items)
  move.type = types.counter(math.max(2 * #plan.states, #handlers.entries, #choice_numbers.items))

  -- A processor reads a word back sooner than a byte.
  plan.own.active.type.element = types.u32
  local pointer, active = { name = "cell", kind = "ptr", element = type }, ir.get(expr.read(plan.own.active), 0)
  local cell, answers = ir.variable("cell", pointer), ir.variable("answers", types.u32)
  local kind, bits = ir.get(cell, outcome), ir.get(cell, move)
  local chosen = ir.look_up(choices, bits, ir.masked(expr.binary(">>", answers, kind), 1))
  local keep_apart = ir.evaluate(ir.native("DETENT_KEEP_APART", types.void, {}))
  dispatch.is_data = true
  dispatch.procedure.body = ir.block(
    ir.declare(cell, ir.address(ir.look_up(cells, dispatch.procedure.params[1], 0))),
    ir.evaluate(ir.native("DETENT_OPAQUE", types.void, { cell })),
    ir.set(cell, ir.address(ir.get(cell, active))),
    self.tests[1]
      and ir.when(ir.seldom(ir.gt(kind, calls)), {
        ir.declare(answers, 0),
        list.map(self.tests, function(test)
          return ir.change(answers, "|", ir.native("detent_bit", types.u32, { test.condition, self.known[test.key] }))
        end),
        ir.loop(ir.gt(kind, calls), ir.set(cell, ir.address(chosen))),
      }),
    handlers.entries[1] and ir.when(ir.seldom(ir.eq(kind, calls)), ir.answer(ir.jump(handlers, { bits }))),
    ir.change(active, "^", bits),
    list.map(self.fields, function(field)
      local column, kept = self.known[field], widened(expr.read(field))
      kept = column.clear and expr.binary("&", kept, expr.unary("~", widened(ir.get(cell, column.clear)))) or kept
      local sum = expr.cast(expr.binary("+", kept, widened(ir.get(cell, column.add))), field.type)
      return { ir.set(expr.read(field), sum), keep_apart }
    end),
    ir.answer(kind)
  )
end

---@param plan Plan
return function(plan)
  local cells, self, effects, count = plan.dispatch.cells, { tests = {}, fields = {}, known = {} }, {}, 0
  for _, entry in ipairs(cells and cells.entries or {}) do
    local proc = entry.value.proc
    if effects[proc] == nil then
      local effect = effect_of(proc.body, 1)
      effects[proc] = effect and admit(self, effect) and effect or false
    end
    count = count + (effects[proc] and 1 or 0)
  end
  -- In the order of the spec's variables, so that a new row does not rearrange them.
  local places = list.places(list.join(plan.variables, plan.root.fields, plan.clocks, plan.marks))
  table.sort(self.fields, function(a, b)
    return places[a] < places[b]
  end)
  -- Data cells widen the active state, and a frame of the stack has to match it.
  if cells and not plan.uses.push and count >= LEAST_SHARE * #cells.entries then
    rebuild(self, plan, effects)
  end
end
