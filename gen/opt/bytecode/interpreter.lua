-- The procedure that runs a machine's bytecode. An instruction is an operation; then, for a test, a call or a jump, the
-- routine that it may go to; then its operand, if it has one.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local operations = require("opt.bytecode.operations")
local types = require("base.types")

---@class InstructionSet
---@field listed Operation[] by number
---@field own table<InstructionKind, Operation> those that are the same in every machine
---@field size integer how many numbers they take

local interpreter = {}

local SIZE = list.with(ir.INDEX, { native = "size_t" })
local AT, OP, TARGET, DEPTH =
  ir.variable("at", SIZE), ir.variable("op"), ir.variable("target", SIZE), ir.variable("depth")
local COUNT, TURN, WINNER = ir.variable("count"), ir.variable("turn"), ir.variable("winner")
local PHASES = 3

local JUMPS = list.words("test if_in call goto choose")

---@param operation Operation
---@return integer cells that follow it
local function length_of(operation)
  return (JUMPS[operation.kind] and 1 or 0) + (operation.has_operand and 1 or 0)
end

---Operations come by their length, and actions before tests, so that one comparison tells either.
---@param operation Operation
---@return integer
local function rank(operation)
  return 2 * length_of(operation) + (JUMPS[operation.kind] and 1 or 0)
end

---Numbers the operations. The last two are added to a state.
---@param plan Plan
---@param row Instruction[]
---@return InstructionSet
function interpreter.instruction_set(plan, row)
  local listed, own, is_used = operations.assign(row), {}, { ["return"] = true }
  for _, instruction in ipairs(row) do
    is_used[instruction.kind] = true
  end
  local function common(kinds)
    return list.map(kinds, function(kind)
      own[kind] = is_used[kind] and { name = kind, kind = kind } or nil
      return own[kind]
    end)
  end
  listed = list.join(common({ "return", "ignore" }), listed, common({ "choose", "call", "goto" }))
  local places = list.places(listed)
  table.sort(listed, function(a, b)
    return rank(a) < rank(b) or rank(a) == rank(b) and places[a] < places[b]
  end)
  list.extend(listed, common({ "place", "if_in" }))
  own.yield = own["return"]
  local enumeration = { comment = "The operations. Zero is none: it pads a routine.", items = {} }
  local size, following = 1, ir.value(1) --[[@as Expr?]]
  for _, operation in ipairs(listed) do
    operation.number = ir.listed(enumeration, "op_" .. operation.name, size, following)
    local takes_states = operation.kind == "if_in" or operation.kind == "place"
    size = size + (takes_states and #plan.states + 1 or 1)
    local states = ir.symbol(ir.INDEX, #plan.states, "public", "STATE_COUNT")
    following = takes_states and ir.plus(ir.plus(operation.number, states), 1) or nil
  end
  return { listed = listed, own = own, size = size }
end

---@class Program
---@field code Table
---@field offset fun(routine: Expr): Expr where in that a routine starts
---@field depth integer of its calls
---@field locals Expr[]

---@class Machinery
---@field plan Plan
---@field set InstructionSet
---@field program Program
---@field returns? Expr where the calls that are under way go on
---@field winners? Expr where the rules that regions have chosen go on

---@param places Expr an array or, where one place is enough, that place
---@param index Expr
---@return Expr
local function place_in(places, index)
  return places.type.element and ir.get(places, index) or places
end

---What follows a routine's end. Each chosen rule has a turn for its exits, in reverse; then each has one for its
---action, and then one for its entries.
---@param self Machinery
---@return any
local function ending(self)
  local own, returns, winners = self.set.own, self.returns, self.winners
  local is_handled = own.ignore and ir.eq(OP, own["return"].number) or expr.TRUE
  local answer = ir.answer(ir.choice(is_handled, ir.outcomes.handled, ir.outcomes.ignored))
  local after_exits = ir.minus(TURN, COUNT)
  local later = ir.choice(ir.lt(after_exits, COUNT), after_exits, ir.minus(after_exits, COUNT))
  return ir.cases({
    returns and { ir.ne(DEPTH, 0), { ir.change(DEPTH, "-"), ir.set(AT, place_in(returns, DEPTH)) } } or false,
    { winners and ir.eq(TURN, expr.binary("*", ir.value(PHASES), COUNT)) or expr.TRUE, answer },
  }, winners and {
    ir.set(ir.get(winners, WINNER), AT),
    ir.set(WINNER, ir.choice(ir.lt(TURN, COUNT), ir.minus(ir.minus(COUNT, 1), TURN), later)),
    ir.set(AT, ir.get(winners, WINNER)),
    ir.change(TURN, "+"),
  })
end

---@param self Machinery
---@param operation Operation
---@return { [1]: Expr, [2]: any }?
local function case_of(self, operation)
  local kind = operation.kind
  local jump, is_it = ir.set(AT, TARGET), ir.eq(OP, operation.number)
  local function keeping(places, count)
    return { is_it, { ir.set(place_in(places, count), AT), ir.change(count, "+"), jump } }
  end
  if kind == "return" then
    return { ir.any(is_it, self.set.own.ignore and ir.eq(OP, self.set.own.ignore.number)), ending(self) }
  elseif kind == "call" or kind == "choose" then
    return kind == "call" and keeping(self.returns, DEPTH) or keeping(self.winners, COUNT)
  elseif kind == "ignore" or kind == "place" or kind == "if_in" then
    return nil
  end
  local code = operation.code and operations.code(operation, self.plan) or jump
  return { is_it, kind == "test" and list.with(ir.when(code.value, jump)[1], { span = code.span }) or code }
end

---@param self Machinery
---@param least integer rank
---@return Expr whether `op`, which is not added to a state, has that rank or more
local function ranks_from(self, least)
  local own = self.set.own
  local first = list.find(self.set.listed, function(operation)
    return operation ~= own.place and operation ~= own.if_in and rank(operation) >= least
  end)
  return first and ir.ge(OP, first.number) or expr.FALSE
end

---@param self Machinery
---@return any
local function one_instruction(self)
  local own, routines, outcomes = self.set.own, assert(self.plan.dispatch.routines), ir.outcomes
  local has_first, is_test, has_second = ranks_from(self, 2), ranks_from(self, 3), ranks_from(self, 4)
  local function cell(distance)
    return ir.look_up(self.program.code, ir.plus(AT, distance))
  end
  local function with_state(operation, body)
    return operation and { ir.ge(OP, operation.number), body(ir.minus(OP, operation.number)) } or false
  end
  local cases = {
    with_state(own.if_in, function(state)
      return ir.set(AT, ir.choice(ir.call(routines.is_in, state), self.program.offset(cell(0)), ir.plus(AT, 1)))
    end),
    with_state(own.place, function(state)
      return ir.run(routines.make_active, state)
    end),
  }
  return {
    ir.declare(OP, cell(0)),
    ir.change(AT, "+"),
    ir.cases(cases, {
      not expr.is(has_first, false) and ir.declare(operations.FIRST, cell(0)),
      not expr.is(has_second, false) and ir.declare(operations.SECOND, cell(1)),
      not expr.is(is_test, false) and ir.declare(TARGET, self.program.offset(operations.FIRST)),
      ir.when(has_first, { ir.change(AT, "+"), ir.when(has_second, ir.change(AT, "+")) }),
      ir.cases(list.map(self.set.listed, function(operation)
        return case_of(self, operation)
      end)),
      self.plan.uses.faults and ir.when(ir.FAULTED, ir.answer(ir.choice(is_test, outcomes.ignored, outcomes.handled))),
    }),
  }
end

---@param plan Plan
---@param set InstructionSet
---@param program Program
---@return Stmt[]
function interpreter.body(plan, set, program)
  local width = plan.root.width
  local self = {
    plan = plan,
    set = set,
    program = program,
    returns = program.depth > 0
        and ir.variable("returns", program.depth > 1 and ir.array_type(SIZE, program.depth) or SIZE)
      or nil,
    -- The last place takes what is left of the scan.
    winners = set.own.choose and ir.variable("winners", ir.array_type(SIZE, width + 1)),
  }
  return ir.block(
    ir.declare(AT, program.offset(assert(plan.dispatch.routines).runner.params[1])),
    self.returns and { ir.declare(self.returns, program.depth == 1 and 0 or nil), ir.declare(DEPTH, 0) },
    self.winners and { ir.declare(self.winners), ir.declare(COUNT, 0), ir.declare(TURN, 0), ir.declare(WINNER, width) },
    list.map(program.locals, function(variable)
      return ir.declare(variable, variable.type ~= types.bool and 0)
    end),
    ir.loop(expr.TRUE, one_instruction(self))
  )
end

return interpreter
