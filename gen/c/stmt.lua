-- Prints the step's statements and procedures as C.

local arithmetic = require("c.arithmetic")
local emit = require("c.expr")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local text = require("c.text")
local types = require("base.types")
local union = require("base.union")
local walk = require("ir.walk")
local writer = require("base.writer")

---One C function being written.
---@class FunctionBody: Body
---@field out Writer
---@field proc Procedure
---@field is_changed? table<string|Local, boolean> its locals that are not constant
---@field has_lines? boolean it leaves the compiler counting the spec's lines

local statements = {}

---The statements that fit on a line, without their semicolons.
---@type table<string, fun(body: FunctionBody, node: Stmt): string>
local LINE = union.cases("statement", {})

local COMPOUND = list.words("+ - * & | ^")

---@param body FunctionBody
---@param target string
---@param place Expr the same
---@param right Expr
---@return string
local function assignment(body, target, place, right)
  local first = right.operands and right.operands[1] or right
  local is_update = right.tag == "binary"
    and COMPOUND[right.op]
    and (right.type == types.u32 or right.type == types.u64)
  if is_update and (place.var and first.var == place.var or not place.var and walk.is_same(first, place)) then
    return ("%s %s= %s"):format(target, right.op, emit.value(body, right.operands[2]).text)
  end
  return target .. " = " .. emit.stored(body, right, ir.is_part(place) and place.operands[1].type or nil)
end

function LINE.assign(body, node)
  local place, right = { tag = "var", var = node.var }, node.value
  local target = emit.value(body, place).text
  if right.tag == "saturating" and right.op == "+" and right.operands[1].var == node.var then
    return ("detent_time_pass(&%s, %s)"):format(target, emit.value(body, right.operands[2]).text)
  end
  return assignment(body, target, place, right)
end

function LINE.store(body, node)
  local target = emit.place(body, node.target)
  if not node.op and (node.target.variable or ir.is_part(node.target)) then
    return assignment(body, target, node.target, node.value)
  end
  local is_step = (node.op == "+" or node.op == "-") and node.value.value == 1
  return is_step and target .. node.op:rep(2)
    or ("%s %s= %s"):format(target, node.op or "", emit.value(body, node.value).text)
end

function LINE.declare(body, node)
  local variable, type = node.target, node.target.type
  if not body.is_changed then
    body.is_changed = {}
    walk.each(body.proc.body, function(each)
      local root, is_pointed_to = expr.root_of(each.tag == "store" and each.target or expr.TRUE)
      body.is_changed[not is_pointed_to and (root.variable or root.name) or ""] = true
    end)
  end
  body.needs[#body.needs + 1] = type.element and type
  local is_pointer = type.kind == "ptr" or type.kind == "str"
  local is_constant = node.value
    and not (is_pointer or variable.is_variable or body.is_changed[variable.variable or variable.name])
  local declared = body.names:declaration(type, body.names:variable(variable), is_constant)
  local first = node.value
    and (type.is_data and emit.initialiser(body, node.value) or emit.value(body, node.value).text)
  return first and declared .. " = " .. first or declared
end

function LINE.evaluate(body, node)
  local code = (node.value.tag == "call" and emit.call or emit.value)(body, node.value)
  return (node.value.type == types.void and code or arithmetic.prefix("(void)", code)).text
end

function LINE.answer(body, node)
  return node.value and "return " .. emit.value(body, node.value).text or "return"
end

function LINE.place(body, node)
  body.used.m = true
  return ("m->active[%d] = %s"):format(node.slot, body.names:state(node.state or body.names.plan.root))
end

LINE.vacate = LINE.place

function LINE.leave_loop()
  return "break"
end

local LONGEST_LINE = 120 -- for a branch that stands on one

---@param body FunctionBody
---@param condition string
---@param block Stmt[]
---@return string? line if the block is one simple statement, perhaps with a return after it
local function on_one_line(body, condition, block)
  local is_short = block[1] and (not block[2] or block[2].tag == "answer" and not block[3])
  if not is_short or block[1].branches or block[1].body or block[1].span and body.names.plan.options.lines then
    return nil
  end
  local parts = list.map(block, function(node)
    return LINE[node.tag](body, node) .. ";"
  end)
  return ("if (%s) { %s }"):format(condition, table.concat(parts, " "))
end

local write_block

---@param body FunctionBody
---@param node Stmt
local function write_branch(body, node)
  local out = body.out
  for index, branch in ipairs(node.branches) do
    local condition = emit.value(body, branch.condition).text
    local line = not (node.branches[2] or node.otherwise[1]) and on_one_line(body, condition, branch.body)
    if line and (node.is_brief or #out.indent + #line <= LONGEST_LINE) then
      return out:line("%s", line)
    end
    (index == 1 and out.open or out.reopen)(out, index == 1 and "if (%s) {" or "} else if (%s) {", condition)
    write_block(body, branch.body)
  end
  if node.otherwise[1] then
    out:reopen("} else {")
    write_block(body, node.otherwise)
  end
  out:close()
end

---@param body FunctionBody
---@param node Stmt
local function write_loop(body, node)
  local function part(clause)
    return clause and LINE[clause.tag](body, clause) or ""
  end
  local start, condition = part(node.start), node.value.tag ~= "const" and emit.value(body, node.value).text
  local clauses = ("%s; %s; %s"):format(start, condition or "", part(node.step)):gsub(" +$", "")
  body.out:open(
    (node.start or node.step) and "for (" .. clauses .. ") {"
      or condition and "while (" .. condition .. ") {"
      or "for (;;) {"
  )
  write_block(body, node.body)
  body.out:close()
end

---@param body FunctionBody
---@param block Stmt[]
function write_block(body, block)
  for _, node in ipairs(block) do
    if node.span and body.names.plan.options.lines then
      body.has_lines = true
      body.out:line("#line %d %s", node.span.source:position(node.span.from), text.string(node.span.source.path))
    end
    if node.branches then
      write_branch(body, node)
    elseif node.tag == "loop" then
      write_loop(body, node)
    else
      body.out:line(LINE[node.tag](body, node) .. ";")
    end
  end
end

---@param names Names
---@param proc Procedure
---@param name? string
---@return string
function statements.prototype(names, proc, name)
  local params = list.map(proc.params, function(param)
    return names:passed(param.type, names:variable(param))
  end)
  if not proc.is_free then
    table.insert(params, 1, (proc.is_query and "const " or "") .. names:public("t") .. " *m")
  end
  local declared = names:declaration(proc.type, name or names:proc(proc))
  return ("%s(%s)"):format(declared, params[1] and table.concat(params, ", ") or "void")
end

---@param names Names
---@param proc Procedure
---@return string
function statements.head(names, proc)
  local head = statements.prototype(names, proc, proc.public_name and names:exported(names:proc(proc)))
  local hint = proc.is_inline and "DETENT_INLINE "
    or proc.is_seldom and names:runtime("DETENT_APART") .. " "
    or proc.has_choices and names:runtime("DETENT_REGIONS_HANDLER") .. " "
    or proc.is_handler and "DETENT_HANDLER "
  return proc.public_name and (proc.is_handler and hint or "") .. head or "static " .. (hint or "") .. head
end

---@param body FunctionBody
---@param proc Procedure
---@return string
function statements.procedure(body, proc)
  local names, out = body.names, writer.new()
  body.proc, body.out, body.used = proc, writer.new(1), { m = proc.is_free }
  local last = proc.body[#proc.body]
  local ends_anyway = last and last.tag == "answer" and not last.value
  write_block(body, ends_anyway and table.move(proc.body, 1, #proc.body - 1, 1, {}) or proc.body)
  out.lines[1] = proc.comments[1] and text.comment(proc.comments)
  out:open(statements.head(names, proc) .. " {")
  out.lines[#out.lines + 1] = not body.used.m and "  (void)m;" or nil
  for _, param in ipairs(proc.params) do
    out.lines[#out.lines + 1] = not body.used[param.name] and ("  (void)%s;"):format(names:variable(param)) or nil
  end
  return table.concat(list.extend(out.lines, body.out.lines), "\n") .. "\n}"
end

return statements
