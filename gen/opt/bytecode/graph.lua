-- Turns routines into a graph of instructions, from their ends backwards. Equal instructions that lead to the same
-- places are one, so routines share their tails.

local effects = require("ir.effects")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local tree = require("base.tree")
local types = require("base.types")
local walk = require("ir.walk")

---@alias InstructionKind "act"|"test"|"exit"|"place"|"if_in"|"call"|"goto"|"choose"|"yield"|"return"|"ignore"

---@class Instruction
---@field id integer
---@field kind InstructionKind
---@field code? Stmt act and exit: what it does; test: answers its condition
---@field state? Node
---@field next? Instruction
---@field target? Instruction where a test that holds, or a call, goes
---@field name? string
---@field comments string[]
---@field operation? Operation see opt.bytecode.operations
---@field operand? Expr

---@class Graph
---@field count integer of instructions; the id of each is above those that it leads to
---@field by_key table<string, Instruction>
---@field call_counts table<Procedure, integer>
---@field made table<Procedure, table<Instruction, Instruction>> by what follows
---@field locals Expr[] that the routines declare; each starts as zero
---@field ending Instruction returns from a call or, outside any, answers "handled"
---@field active Expr
---@field none Expr
---@field proc Procedure that is being translated
---@field is_choosing? boolean no rule has won yet at this point of it
local Graph = {}
Graph.__index = Graph

---@param kind InstructionKind
---@param fields table
---@return Instruction
function Graph:add(kind, fields)
  local subject = fields.code and walk.key({ fields.code }) or fields.state and fields.state.index
  local key = ("%s %s %s %s"):format(kind, subject, (fields.next or {}).id, (fields.target or {}).id)
  if not self.by_key[key] then
    self.count = self.count + 1
    self.by_key[key] = list.with(fields, { kind = kind, id = self.count, comments = {} })
  end
  return self.by_key[key]
end

---Whether a block can be cut into instructions. A loop is one instruction.
---@param block Stmt[]
---@return boolean
local function is_separable(block)
  return not list.find(block, function(node)
    return node.tag == "declare"
      or node.tag == "loop" and walk.may_leave(node)
      or node.branches
        and not (is_separable(node.otherwise) and not list.find(node.branches, function(branch)
          return not is_separable(branch.body)
        end))
  end)
end

---The procedure that a statement runs, if that can be bytecode too.
---@param node Stmt
---@return Procedure?
local function routine_of(node)
  local proc = node.tag == "evaluate" and not node.value.guest and node.value.proc
  local is_bare = proc
    and proc.body
    and not (proc.params[1] or proc.minds_faults or proc.locals)
    and proc.type.kind == "void"
  return proc and is_bare and is_separable(proc.body) and proc or nil
end

---@param proc Procedure
function Graph:count_calls(proc)
  walk.each(proc.body, function(node)
    local callee = routine_of(node)
    if callee then
      self.call_counts[callee] = (self.call_counts[callee] or 0) + 1
      if self.call_counts[callee] == 1 then
        self:count_calls(callee)
      end
    end
  end)
end

local SAID_BY_OPPOSITE, TESTS = list.words("!= < <="), list.words("test if_in")

---@param node Expr
---@return boolean whether it is a small integer, written as a number
local function has_successor(node)
  local is_literal = node.tag == "const" and node.type.kind == "int" and not (node.constant or node.symbol)
  return is_literal and node.value >= 0 and node.value < types.i8.max
end

---Passes over the tests whose answers follow from whether a state is active.
---@param instruction Instruction
---@param state Node
---@param is_active boolean
---@return Instruction
local function knowing(instruction, state, is_active)
  local other = instruction.kind == "if_in" and instruction.state
  local common = other and tree.common_ancestor(state, other)
  local are_rivals = common and common ~= state and common ~= other and common.kind ~= "parallel"
  local following = other
    and (
      is_active and common == other and instruction.target
      or (is_active and are_rivals or not is_active and common == state) and instruction.next
    )
  return following and knowing(following, state, is_active) or instruction
end

---@param condition Expr
---@param yes Instruction
---@param no Instruction
---@return Instruction
function Graph:test(condition, yes, no)
  local operands, state = condition.operands, walk.state_in(condition)
  local opposite = SAID_BY_OPPOSITE[condition.op] and ir.no(condition)
  if condition.tag == "const" then
    return condition.value and yes or no
  elseif condition.op == "not" then
    return self:test(operands[1], no, yes)
  elseif opposite and opposite.op ~= "not" then
    return self:test(opposite, no, yes)
  elseif condition.op == ">" and has_successor(operands[2]) then
    return self:test(ir.ge(operands[1], ir.value(operands[2].value + 1, operands[2].type)), yes, no)
  elseif condition.name == "DETENT_SELDOM" then
    return self:test(operands[1], yes, no)
  elseif condition.tag == "logical" then
    local rest = condition.op == "and" and yes or no
    for _, operand in ipairs(list.reversed(operands)) do
      rest = condition.op == "and" and self:test(operand, rest, no) or self:test(operand, yes, rest)
    end
    return rest
  elseif state then
    yes, no = knowing(yes, state, true), knowing(no, state, false)
    return yes == no and yes or self:add("if_in", { state = state, target = yes, next = no })
  elseif yes == no and ir.is_plain(condition) then
    return yes
  end
  return self:add("test", { code = ir.answer(condition), target = yes, next = no })
end

---@param proc Procedure
---@param after Instruction
---@return Instruction
function Graph:procedure(proc, after)
  local made, outer, is_choosing = self.made[proc] or {}, self.proc, self.is_choosing
  self.made[proc], self.proc, self.is_choosing = made, proc, proc.is_handler
  made[after] = made[after] or self:block(proc.body, after, after)
  local first = made[after]
  first.name = first.next and (after == self.ending or TESTS[first.kind]) and proc.name or first.name
  self.proc, self.is_choosing = outer, is_choosing
  return made[after]
end

---@param proc Procedure
---@param after Instruction
---@return Instruction
function Graph:call(proc, after)
  local is_brief = not proc.body[2] and not (proc.body[1] and proc.body[1].branches)
  if after == self.ending or is_brief or self.call_counts[proc] == 1 then
    return self:procedure(proc, after)
  end
  return self:add("call", { target = self:procedure(proc, self.ending), next = after })
end

---A fault in a test answers "ignored", so once a rule has won, such a branch has to be one action.
---@param node Stmt
---@return boolean
local function has_test_that_faults(node)
  return list.find(node.branches, function(branch)
    return effects.of_expr(branch.condition) & effects.FAULTS > 0
  end) ~= nil
end

---@param node Stmt
---@param after Instruction
---@param outside Instruction what follows the procedure
---@return Instruction
function Graph:statement(node, after, outside)
  local tag, callee = node.tag, routine_of(node)
  if tag == "won" then
    local comment = node.rule and after.next and node.rule.text
    after.comments = comment and not list.index(after.comments, comment) and list.join({ comment }, after.comments)
      or after.comments
    return after
  elseif tag == "declare" then
    self.locals[#self.locals + 1] = not list.index(list.names(self.locals), node.target.name) and node.target or nil
    return after
  elseif tag == "branch" and (self.is_choosing or not has_test_that_faults(node)) then
    local first = self:block(node.otherwise, after, outside)
    for _, branch in ipairs(list.reversed(node.branches)) do
      local body, state = self:block(branch.body, after, outside), walk.state_in(branch.condition)
      body.name = body.name or state and TESTS[body.kind] and state.name .. "_" .. self.proc.name or nil
      first = self:test(branch.condition, body, first)
    end
    return first
  elseif tag == "answer" then
    return (not node.value or node.value == ir.outcomes.handled) and outside
      or node.value == ir.outcomes.ignored and self:add("ignore", { name = "ignore" })
      or self:add("exit", { code = node })
  elseif tag == "choose" then
    local name = self.proc.name .. "_takes_" .. node.body[1].rule.name
    return self:add("choose", { name = name, target = after, next = self:block(node.body, self.ending, self.ending) })
  elseif tag == "yield" then
    return self:add("yield", { next = after })
  elseif tag == "pause" then
    return after
  elseif tag == "vacate" then
    node = ir.set(ir.get(self.active, node.slot), self.none)
  elseif tag == "place" then
    return self:add("place", { state = node.state, next = after })
  end
  return callee and self:call(callee, after) or self:add("act", { code = node, next = after })
end

---@param node Stmt
---@return boolean
local function is_won(node)
  return node.tag == "won"
end

---@param block Stmt[]
---@param after Instruction
---@param outside Instruction
---@return Instruction
function Graph:block(block, after, outside)
  local is_choosing, won = self.is_choosing, list.index(block, list.find(block, is_won)) or #block
  for index = #block, 1, -1 do
    self.is_choosing = is_choosing and index <= won
    after = self:statement(block[index], after, outside)
  end
  self.is_choosing = is_choosing
  return after
end

---@param plan Plan
---@param procs Procedure[]
---@return Instruction[] firsts one for each
---@return Expr[] locals
return function(plan, procs)
  local self = setmetatable({ count = 0, by_key = {}, call_counts = {}, made = {}, locals = {} }, Graph)
  self.active, self.none = expr.read(plan.own.active), ir.symbol(plan.types.state, #plan.states, "state", plan.root)
  self.ending = self:add("return", { name = "done" })
  for _, proc in ipairs(procs) do
    self:count_calls(proc)
  end
  local firsts = list.map(procs, function(proc)
    return self:procedure(proc, self.ending)
  end)
  return firsts, self.locals
end
