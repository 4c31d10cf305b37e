-- Translates the code in a chart, and leaves what has no translation to hooks. A chart is gone through twice: the first
-- time, its code is only noted, so that every type is known by the second.

local ast = require("syntax.ast")
local build = require("import.build")
local expressions = require("import.code.expressions")
local limits = require("base.limits")
local list = require("base.list")
local names = require("import.names")
local new_hooks = require("import.code.hooks")
local new_payloads = require("import.code.payloads")
local new_slots = require("import.code.slots")
local new_variables = require("import.code.variables")
local operands = require("import.code.operands")
local parser = require("import.code.parser")
local refusal = require("import.code.refusal")
local tokens = require("import.code.tokens")

---Where a piece of code stands.
---@class CodePlace
---@field name string for a hook that stands in for it
---@field events? Name[] those whose data it may read
---@field entry? fun(): ChartEntry? the same, for code that runs as a state is entered
---@field before? integer only the variables before this one have values
---@field depth? integer of the blocks around it

---One try at a piece of code.
---@class CodeContext
---@field code ChartCode
---@field slots TypeSlots
---@field dialect Dialect
---@field span Span
---@field place CodePlace
---@field calls Ast[] of hooks
---@field commits function[] what is to be declared if it succeeds

---@class ChartCode
---@field document Chart
---@field dialect Dialect
---@field slots TypeSlots
---@field namer Namer of variables, hooks and events' parameters
---@field variables ChartVariables
---@field hooks ChartHooks
---@field payloads Payloads
---@field is_typed? boolean
local Code = {}
Code.__index = Code

-- Leaves room for the block that holds the outermost `if`, and for those that a store adds.
Code.DEEPEST_IF = limits.block_depth - 4

---@generic T
---@param job fun(): T?
---@return T? result nil until the types are known
function Code:once_typed(job)
  if self.is_typed then
    return job()
  end
  self.slots:add(job)
  return nil
end

function Code:find_types()
  self.slots:solve()
  self.is_typed = true
end

---@param span Span
---@param place CodePlace
---@param translate fun(context: CodeContext): Ast[]
---@return Ast[]? nodes
---@return string? why_not
function Code:attempt(span, place, translate)
  local context =
    { code = self, slots = self.slots, dialect = self.dialect, span = span, place = place, calls = {}, commits = {} }
  local nodes, refused = refusal.attempt(function()
    local nodes = translate(context)
    expressions.check_result(nodes, context)
    return nodes
  end)
  if self.is_typed and refused and refused.is_mistake then
    self.document.report:add("untranslatable", span, "this expression cannot be translated: %s", refused.why)
    return nil
  end
  for _, commit in ipairs(self.is_typed and nodes and context.commits or {}) do
    commit()
  end
  return nodes, refused and refused.why
end

---The null data model writes In(id) without quotes, and some tools take a chart that names no data model for that.
---@param text string
---@return Script
function Code:parse(text)
  local model = self.document.root.attributes.datamodel
  if not model or model.text == "null" then
    text = text:gsub("%f[%w_$.]In%s*%(%s*([%a_\128-\255][^%s()'\"]*)%s*%)", function(id)
      return (model or not self.variables.by_id[id]) and ("In('%s')"):format(id)
    end)
  end
  return parser.expression(text, self.dialect)
end

---The call of a hook that stands for foreign code. It is given the event's data that the code names.
---@param code Name
---@param place CodePlace
---@param why? string
---@param answer? CodeType
---@return Ast
function Code:stand_in(code, place, why, answer)
  local params, args, seen = {}, {}, {}
  for key, after in tokens.dotted(code.text):gmatch("_event%.data%.([%a_][%w_]*)([.[(]?)") do
    if after == "" and not seen[key] and #args < limits.parameters then
      seen[key] = true
      list.extend(args, (self:attempt(code.span, place, function(context)
        local operand = self.payloads:read(key, context)
        params[#params + 1] = { label = key, type = operand.type }
        return { operand.node }
      end)))
    end
  end
  local hook = { spelling = place.name, params = params, answer = answer, why = why, is_invented = true }
  local key = code.span.from .. "\0" .. tostring(answer) .. "\0" .. code.text
  for _, param in ipairs(params) do
    key = key .. "\0" .. param.label .. " " .. tostring(param.type)
  end
  hook.quote = self.is_typed and names.lines(code.text) or nil
  return assert(self:attempt(code.span, place, function(context)
    return { self.hooks:use(key, hook, args, context) }
  end))[1]
end

---@param code Name
---@param place CodePlace
---@param why string
---@param answer? CodeType
---@return Ast[] calls one, once the types are known
function Code:foreign(code, place, why, answer)
  return { self:once_typed(function()
    return self:stand_in(code, place, why, answer)
  end) }
end

---@param code Name
---@param place CodePlace
---@return Ast
function Code:condition(code, place)
  return self:once_typed(function()
    local nodes, why = self:attempt(code.span, place, function(context)
      return { expressions.condition(self:parse(code.text), context) }
    end)
    return nodes and nodes[1] or self:stand_in(code, list.with(place, { name = place.name .. "_guard" }), why, "bool")
  end) or build.literal(false, code.span)
end

---A value for a parameter.
---@param code Name
---@param slot Slot
---@param place CodePlace
---@return Ast
function Code:argument(code, slot, place)
  return self:once_typed(function()
    local nodes, why = self:attempt(code.span, place, function(context)
      local operand = expressions.value(self:parse(code.text), context)
      operands.flow(operand, slot, context)
      return { operands.argument(operand, slot.type, context) }
    end)
    if not nodes and not self.slots:read(slot).type and code.text:find("^%s*['\"`]") then
      self.slots:widen(slot, "str")
    end
    return nodes and nodes[1] or self:stand_in(code, place, why, slot.type or "int")
  end) or build.literal(0, code.span)
end

---@param id string
---@param value fun(): Script
---@param context CodeContext
---@return Ast[] statements
function Code:assignment(id, value, context)
  local anywhere = list.with(context, { place = {} })
  local datum = self.variables:find(id, anywhere)
    or refusal.refuse("'%s' is not a variable of the chart", id:sub(1, 40))
  local operand, refused = refusal.attempt(function()
    return expressions.value(value(), context)
  end)
  if refused and not refused.is_mistake then
    self.slots:set(datum, context.place.before and "is_foreign" or "has_foreign_store", true)
    self.slots:set(datum, "is_open", true)
  end
  return refused and error(refused) or self.variables:store(datum, operand, context)
end

---Stores a value. If only the value is foreign, a hook answers it.
---@param id string
---@param code Name
---@param place CodePlace
---@return Ast[] statements
function Code:store(id, code, place)
  return self:once_typed(function()
    local nodes, why = self:attempt(code.span, place, function(context)
      return self:assignment(id, function()
        return self:parse(code.text)
      end, context)
    end)
    local datum = self.variables.by_id[id]
    if nodes or not datum or datum.is_foreign or not datum.type then
      return nodes or { self:stand_in({ text = id .. " = " .. code.text, span = code.span }, place, why) }
    end
    local call = self:stand_in(code, list.with(place, { name = place.name .. "_" .. datum.name }), why, datum.type)
    return (
      self:attempt(code.span, place, function(context)
        return self.variables:store(datum, { type = datum.type, node = call }, context)
      end)
    )
  end) or {}
end

---@param script Script
---@param context CodeContext
---@param depth integer
---@return Ast[]
function Code:statements(script, context, depth)
  if script.kind == "call" then
    return { expressions.effect(script, context) }
  elseif script.kind == "assign" then
    return self:assignment(script.text, function()
      return script[1]
    end, context)
  elseif script.kind == "block" then
    local body = {}
    for _, statement in ipairs(script) do
      list.extend(body, self:statements(statement, context, depth))
    end
    return body
  elseif depth >= Code.DEEPEST_IF then
    refusal.refuse("it nests too deeply")
  end
  local branch = build.when(expressions.condition(script[1], context), self:statements(script[2], context, depth + 1))
  local rest = script[3] and self:statements(script[3], context, depth + 1)
  if rest and #rest == 1 and rest[1].tag == "branch" then
    branch.branches, rest = list.join(branch.branches, rest[1].branches), rest[1].otherwise
  end
  branch.otherwise = rest
  return { branch }
end

---@param script Script
---@param span Span
function Code:declare_assigned(script, span)
  local is_plain = script.kind == "assign"
    and #script.text < limits.name_bytes // 2
    and script.text:find("^[%a_][%w_]*$")
  if not self.variables.by_id[script.text] and is_plain then
    self.variables:declare(script.text, span).is_open = true
  end
  for _, inner in ipairs(script) do
    self:declare_assigned(inner, span)
  end
end

---Translates each statement that it can. Foreign ones that follow each other share a hook.
---@param code Name
---@param place CodePlace
---@return Ast[] statements
function Code:script(code, place)
  local pieces = refusal.attempt(tokens.statements, code.text, self.dialect) or { code.text }
  for _, piece in ipairs(self.dialect.is_free and not self.is_typed and pieces or {}) do
    self:declare_assigned(refusal.attempt(parser.statements, piece, self.dialect) or {}, code.span)
  end
  return self:once_typed(function()
    local body, foreign, reason, offset = {}, nil, nil, 0
    local function flush()
      body[#body + 1], foreign = foreign and self:stand_in(foreign, place, reason), nil
    end
    for _, piece in ipairs(pieces) do
      local span = names.part(code, offset + (piece:find("%S") or 1), offset + #piece).span
      local nodes, why = self:attempt(span, place, function(context)
        return self:statements(parser.statements(piece, self.dialect), context, place.depth or 0)
      end)
      if nodes then
        flush()
        list.extend(body, nodes)
      elseif foreign then
        foreign.text = foreign.text .. piece
      else
        foreign, reason = { text = piece, span = span }, why
      end
      offset = offset + #piece
    end
    flush()
    return body
  end) or {}
end

---A log is dropped, so its expression is kept only if it may do something.
---@param code Name
---@param place CodePlace
---@return Ast[] statements
function Code:log(code, place)
  local _, refused = refusal.attempt(tokens.check_harmless, code.text, self.dialect)
  return refused and self:script(code, place) or {}
end

---A `raise` or an `emit` with its arguments.
---@param tag "raise"|"emit"
---@param name Name
---@param arguments { key: string, code: Name }[]
---@param place CodePlace
---@return Ast
function Code:message(tag, name, arguments, place)
  local node, keys, given = ast.node(tag, name.span, { name = name }), {}, {}
  for _, argument in ipairs(arguments) do
    local key = argument.key
    local field = self.payloads:field(tag, name.text, key, argument.code.span)
    if field then
      keys[#keys + 1] = key
      given[key] = self:argument(argument.code, field, list.with(place, { name = place.name .. "_" .. key }))
    elseif self.is_typed then
      self.document.report:add("passed-over", argument.code.span, "the invoked chart never reads '%s'", key)
    end
  end
  if self.is_typed then
    self.payloads:give(node, keys, given)
  end
  return node
end

---A row that passes an event on as another, or as an output, with its data.
---@param event Name
---@param keys string[]
---@param tag "raise"|"emit"
---@param next Name
---@return Ast
function Code:relay(event, keys, tag, next)
  local node, given = ast.node(tag, next.span, { name = next }), {}
  for _, key in ipairs(keys) do
    local field = self.payloads:field(tag, next.text, key, next.span)
    self:once_typed(function()
      local nodes, why = self:attempt(event.span, { name = "", events = { event } }, function(context)
        local operand = self.payloads:read(key, context)
        operands.flow(operand, field or {}, context)
        return { operands.argument(operand, field and field.type, context) }
      end)
      given[key] = field and nodes and nodes[1]
      if why and self.is_typed then
        self.document.report:add("untranslatable", event.span, "'%s' cannot be passed on: %s", key, why)
      end
    end)
  end
  if self.is_typed then
    self.payloads:give(
      node,
      list.filter(keys, function(key)
        return given[key]
      end),
      given
    )
  end
  return ast.node("row", event.span, { trigger = "on", names = { event }, body = { node } })
end

---The call of a hook with named arguments.
---@param name string
---@param arguments ChartArgument[]
---@param whole Name what a hook stands for if an argument is foreign
---@param place CodePlace
---@return Ast[] statements
function Code:call(name, arguments, whole, place)
  return self:once_typed(function()
    local nodes, why = self:attempt(whole.span, place, function(context)
      local keys = {}
      local values = list.map(arguments, function(argument, index)
        keys[index] = argument.key
        return list.with(expressions.value(self:parse(argument.code.text), context), { label = argument.key })
      end)
      return { self.hooks:call(name:sub(1, 100), values, context, false, table.concat(keys, " ")).node }
    end)
    return nodes or { self:stand_in(whole, list.with(place, { name = name:sub(1, 100) }), why) }
  end) or {}
end

---Work that C does: a hook that answers a result, and one that cancels it.
---@param name string
---@param arguments ChartArgument[]
---@param whole Name what it stands for
---@return Ast? task nil until the types are known
function Code:task(name, arguments, whole)
  local params, args = {}, {}
  for index, argument in ipairs(arguments) do
    argument.slot = argument.slot or { is_open = true }
    args[index] = self:argument(argument.code, argument.slot, { name = name .. "_" .. argument.key })
    params[index] = { label = argument.key, type = argument.slot.type or "int" }
  end
  local task =
    { spelling = name, params = params, answer = "result", quote = names.lines(whole.text), is_invented = true }
  local cancel = { spelling = "cancel_" .. name, params = {}, is_invented = true }
  local calls = self.is_typed
    and self:attempt(whole.span, { name = name }, function(context)
      return { self.hooks:use(task, task, args, context), self.hooks:use(cancel, cancel, {}, context) }
    end)
  return calls and ast.node("task", whole.span, { call = calls[1], cancel = calls[2] }) or nil
end

---@param document Chart
---@param ids string[] of the variables that the chart declares
---@return ChartCode
return function(document, ids)
  local slots, namer = new_slots(document.dialect), names.namer(names.member_key, ids)
  return setmetatable({
    document = document,
    dialect = document.dialect,
    slots = slots,
    namer = namer,
    variables = new_variables(slots, namer),
    hooks = new_hooks(slots),
    payloads = new_payloads(slots),
  }, Code)
end
