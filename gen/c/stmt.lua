-- Writes statements and procedures as C.

local arithmetic = require("c.arithmetic")
local effects = require("plan.effects")
local emit = require("c.expr")
local list = require("base.list")
local payloads = require("c.payloads")
local recorded = require("c.recorded")
local text = require("c.text")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")
local writer = require("base.writer")

local statements = {}

---Each answers true if the statement it wrote may have faulted without leaving.
---@type table<string, fun(body: Body, node: Stmt): boolean?>
local WRITE = union.cases("statement", {})

---@param body Body
---@param block Stmt[]
---@param is_last? boolean nothing follows it in the function
local function write_block(body, block, is_last)
  for index, node in ipairs(block) do
    if node.span and body.plan.options.lines then
      body.out:line("#line %d %s", node.span.source:position(node.span.from), text.string(node.span.source.path))
    end
    local following = block[index + 1]
    local ends_here = following and following.tag == "outcome" and following.op == "handled"
      or is_last and not following
    body.is_last = is_last and not following
    if WRITE[node.tag](body, node) and not ends_here and body.plan.uses.faults then
      emit.check_for_fault(body)
    end
  end
end

local COMPOUND = list.words("+ - * & | ^")

function WRITE.assign(body, node)
  local target, right = "m->" .. body.names:path(node.var), node.value
  local first = right.tag == "binary" and right.operands[1]
  local is_update = first and first.tag == "var" and first.var == node.var and COMPOUND[right.op]
  if is_update and (right.type == types.u32 or right.type == types.u64) and emit.is_inline(right) then
    body.out:line("%s %s= %s;", target, right.op, emit.value(body, right.operands[2]).text)
  else
    body.out:line("%s = %s;", target, emit.value(body, right).text)
  end
end

function WRITE.evaluate(body, node)
  local call = node.value
  if call.tag == "call" and body.plan.uses.trace then
    emit.recorded_call(body, call)
    return effects.expr_faults(call)
  end
  local code = call.tag == "call" and emit.bare_call(body, call) or emit.value(body, call)
  body.out:line("%s;", (call.type == types.void and code or arithmetic.prefix("(void)", code)).text)
  return call.tag == "call" and effects.expr_faults(call)
end

function WRITE.branch(body, node)
  local out, bail, is_last, depth = body.out, body.bail, body.is_last, 0
  for index, branch in ipairs(node.branches) do
    local chains = index > 1 and emit.is_inline(branch.condition)
    if index > 1 and not chains then
      out:reopen("} else {")
    end
    body.bail = branch.is_guard and bail:gsub("HANDLED", "IGNORED") or bail
    local condition = emit.value(body, branch.condition).text
    body.bail = bail
    if chains then
      out:reopen("} else if (%s) {", condition)
    else
      out:open("if (%s) {", condition)
      depth = depth + 1
    end
    write_block(body, branch.body, is_last)
  end
  if node.otherwise[1] then
    out:reopen("} else {")
    write_block(body, node.otherwise, is_last)
  end
  for _ = 1, depth do
    out:close()
  end
end

function WRITE.raise(body, node)
  local names = body.names
  local args = list.map(emit.in_order(body, list.join(node.args, { node.delay })), function(code)
    return code.text
  end)
  local delay = node.delay and ", " .. table.remove(args) or ""
  local message = payloads.message(names, node.event, args)
  body.out:line("%s(m, %s%s);", names:private(node.delay and "schedule" or "raise"), message, delay)
  return true
end

function WRITE.cancel(body, node)
  body.out:line("%s(m, %s);", body.names:private("cancel"), body.names:trigger(node.event))
end

---@param how? How
---@return string
function statements.how(how)
  return "DETENT_" .. (how or "default"):upper()
end

function WRITE.request(body, node)
  body.out:line(
    "%s(m, %s, %s);",
    body.names:private("add_request"),
    statements.how(node.how),
    body.names:state(node.state)
  )
  return true
end

function WRITE.run(body, node)
  body.out:line("%s(m%s);", body.names:proc(node.proc), node.proc.takes_time and ", dt" or "")
  return effects.of_proc(body.plan, node.proc).faults
end

function WRITE.apply(body, node)
  return WRITE.run(body, { proc = body.plan.status_of[node.status].apply })
end

function WRITE.mark(body, node)
  body.out:line("%s(m, %s);", body.names:private("turn_on"), body.names:status(node.status))
end

function WRITE.clear(body, node)
  body.out:line("%s(m, %s);", body.names:private("turn_off"), body.names:status(node.status))
end

---@param node Expr
---@param terms Expr[]
---@return Expr[] terms of which `node` is the least
local function terms_of_least(node, terms)
  if node.tag == "saturating" and node.op == "min" then
    return terms_of_least(node.operands[2], terms_of_least(node.operands[1], terms))
  end
  return list.extend(terms, { node })
end

function WRITE.answer(body, node)
  local terms = terms_of_least(node.value, {})
  if not terms[2] then
    body.out:line("return %s;", emit.value(body, node.value).text)
    return
  end
  -- A state's deadline has a term for each of its rows, and reads best with a line for each.
  body.out:line("%suint32_t soonest = %s;", terms[3] and "" or "const ", emit.value(body, terms[1]).text)
  for index = 2, #terms do
    local form = index < #terms and "soonest = detent_time_min(soonest, %s);" or "return detent_time_min(soonest, %s);"
    body.out:line(form, emit.value(body, terms[index]).text)
  end
end

function WRITE.outcome(body, node)
  if body.answers_outcome then
    body.out:line("return DETENT_%s;", node.op:upper())
  elseif not body.is_last then
    body.out:line("return;")
  end
end

function WRITE.fault(body, node)
  emit.fault(body, node.op)
end

function WRITE.conclude(body, node)
  body.out:line("m->result = %s;", emit.value(body, node.value).text)
end

function WRITE.place(body, node)
  body.out:line("m->active[%d] = %s;", node.state.slot, body.names:state(node.state))
end

function WRITE.remember(body, node)
  body.out:line("m->memory[%s] = %s;", body.names:memory_cell(node.state.parent.memory), body.names:state(node.state))
end

function WRITE.record(body, node)
  local memory, index = body.plan.memory, node.state.memory.index
  while memory[index] and memory[index].history == node.state do
    local copy, original = memory[index], memory[index].region.memory --[[@as MemoryCell]]
    body.out:line("m->memory[%s] = m->memory[%s];", body.names:memory_cell(copy), body.names:memory_cell(original))
    index = index + 1
  end
end

---@param body Body
---@param name string
---@param ... string
---@return boolean may_fault
local function call_engine(body, name, ...)
  body.out:line("%s(%s);", body.names:engine(name), table.concat({ "m", ... }, ", "))
  return true
end

function WRITE.enter(body, node)
  local names = body.names
  return call_engine(
    body,
    "enter",
    names:state(node.domain),
    names:state(node.targets[1] or body.plan.root),
    statements.how(node.how)
  )
end

function WRITE.suspend(body, node)
  return call_engine(body, "suspend", body.names:state(node.domain), body.names:state(node.state))
end

function WRITE.discard(body, node)
  return call_engine(body, "discard", body.names:state(node.state))
end

function WRITE.unwind(body)
  return call_engine(body, "unwind")
end

function WRITE.wake(body)
  call_engine(body, "wake")
end

function WRITE.stir(body, node)
  call_engine(body, "stir", tostring(node.state.slot), tostring(node.state.slot + node.state.width))
end

function WRITE.host(body, node)
  local theirs, path = body.names:of(node.var.hosted), "m->" .. body.names:path(node.var)
  local argument = node.args[1] and emit.value(body, node.args[1]).text
  if body.plan.uses.trace and (node.op == "start" or node.op == "tick" or node.op == "stop") then
    body.out:line("%s", recorded.lend(body.names, node.var))
  end
  if node.op == "bind" then
    body.out:line("%s.%s = %s;", path, theirs:path(node.inner), argument)
  elseif node.op == "set_authority" then
    body.out:line(
      "%s(&%s, %s);",
      theirs:public(node.op),
      path,
      theirs:enum_member(node.args[1].type, node.args[1].value)
    )
  else
    body.out:line("%s(&%s%s);", theirs:public(node.op), path, argument and ", " .. argument or "")
  end
  if node.op == "init" and node.var.hosted.uses.hook_table then
    local inner = body.names:member(node.var.hosted, "hooks")
    body.out:line("%s(&%s, m->hooks != NULL ? &m->hooks->%s : NULL);", theirs:public("set_hooks"), path, inner)
  end
end

function WRITE.trace(body, node)
  body.out:line("detent_trace_write(&m->trace, DETENT_TRACE_%s, 0, %s);", node.op:upper(), body.names:state(node.state))
end

function WRITE.announce(body, node)
  local row = node.rule.row --[[@as RowInfo]]
  body.out:line("detent_trace_row(&m->trace, %s, %s);", body.names:row(row), emit.value(body, node.value).text)
end

---The statements of a block, as they stand in a function that answers `type`.
---@param names Names
---@param block Stmt[]
---@param type Type|"outcome"
---@param bound? table<any, Code> the bindings that the function has made already
---@param is_query? boolean
---@return string
function statements.block(names, block, type, bound, is_query)
  local body = { out = writer.new(), names = names, plan = names.plan, temporaries = 0, bail = "return;" }
  body.bound, body.is_query = bound or {}, is_query
  if type == "outcome" then
    body.answers_outcome, body.bail = true, "return DETENT_HANDLED;"
  elseif type ~= types.void then
    ---@cast type Type
    body.bail = ("return %s;"):format(emit.literal(names, value.zero(type), type))
  end
  write_block(body, block, true)
  return body.out:result()
end

---Marks the parameters that a function's statements do not use.
---@param code string
---@param params string[]
---@return string
function statements.using(code, params)
  for _, param in ipairs(list.reversed(params)) do
    if not text.mentions(code, param) then
      code = ("(void)%s;\n%s"):format(param, code)
    end
  end
  return code
end

---@param names Names
---@param proc Procedure
---@return string
function statements.procedure(names, proc)
  local name, out = names:proc(proc), writer.new()
  local head = proc.type == "outcome" and "DETENT_HANDLER detent_outcome " .. name
    or names:declaration(proc.type --[[@as Type]], name)
  local code = statements.block(names, proc.body, proc.type, nil, proc.is_query)
  if proc.comments[1] then
    out:text(text.comment(proc.comments))
  end
  local instance = (proc.is_query and "const " or "") .. names:public("t")
  out:open("static %s(%s *m%s) {", head, instance, proc.takes_time and ", uint32_t dt" or "")
  out:text(statements.using(code, { "m", proc.takes_time and "dt" or nil }))
  out:close()
  if code:find("^#line ") or code:find("\n#line ", 1, true) then
    out:line("#line RESUME")
  end
  return out:result()
end

return statements
