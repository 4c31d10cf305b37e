-- The hooks of a chart: one for each function that its code calls, and one for each piece of foreign code.

local ast = require("syntax.ast")
local build = require("import.build")
local limits = require("base.limits")
local list = require("base.list")
local names = require("import.names")
local operands = require("import.code.operands")
local refuse = require("import.code.refusal").refuse

---@class ChartHook
---@field name Name has its text once all hooks are known
---@field spelling string
---@field params { label: string?, type: CodeType }[]
---@field answer? CodeType or "result"
---@field quote? string[] the text that it stands for
---@field why? string that text has no translation
---@field is_invented? boolean the chart does not name it
---@field uses Name[]

---@class ChartHooks
---@field slots TypeSlots
---@field functions table<string, { answer: Slot, params: Slot[] }> by name and number of arguments
---@field by_key table<any, ChartHook>
---@field used ChartHook[]
local Hooks = {}
Hooks.__index = Hooks

---@param key any
---@param hook table a ChartHook without its name, in case the key is new
---@param args Ast[]
---@param context CodeContext
---@return Ast call
function Hooks:use(key, hook, args, context)
  local name = { text = hook.spelling, span = context.span }
  table.insert(context.commits, function()
    if not self.by_key[key] then
      self.by_key[key], self.used[#self.used + 1] = list.fill(hook, { name = name, uses = {} }), hook
    end
    self.by_key[key].answer = self.by_key[key].answer or hook.answer
    table.insert(self.by_key[key].uses, name)
  end)
  local call = ast.node("call", context.span, { name = name, args = args })
  table.insert(context.calls, call)
  context.code.variables:open_all()
  return call
end

---Uses that no one C function could serve get a hook each.
---@param spelling string
---@param arguments Operand[]
---@param context CodeContext
---@param is_answered boolean
---@param labels? string of the arguments, if they have names
---@return Operand
function Hooks:call(spelling, arguments, context, is_answered, labels)
  if #arguments > limits.parameters then
    refuse("a hook has at most %d parameters", limits.parameters)
  end
  local key = ("%s %d %s"):format(spelling, #arguments, labels or "")
  local callee = self.functions[key] or { answer = { is_open = true }, params = {} }
  self.functions[key] = callee
  local params, args = {}, {}
  for index, argument in ipairs(arguments) do
    local slot = callee.params[index] or { is_open = true }
    callee.params[index] = slot
    operands.flow(argument, slot, context)
    local type = self.slots:common(slot.type, argument.type) or argument.type or "int"
    params[index], args[index] = { label = argument.label, type = type }, operands.argument(argument, type, context)
    key = key .. " " .. type
  end
  local answer = is_answered and self.slots:read(callee.answer).type or nil
  local hook = { spelling = spelling, params = params, answer = answer }
  return { type = answer, node = self:use(key, hook, args, context), slot = callee.answer }
end

---@param hook ChartHook
---@return Ast
function Hooks:declaration(hook)
  local span, namer = hook.name.span, names.namer(names.member_key, {})
  local params = list.map(hook.params, function(param)
    local name = namer:invent(names.identifier(param.label or "value", "the"))
    return build.parameter({ text = name, span = span }, self.slots:spelling(param.type))
  end)
  local type = hook.answer and {
    text = self.slots:spelling(hook.answer),
    span = span,
  }
  return ast.node("hook", span, { name = hook.name, params = params, type = type, quote = hook.quote })
end

---Names the hooks, those that the chart names first, and warns of foreign code.
---@param namer Namer
---@param report Report
---@return Ast[]
function Hooks:declarations(namer, report)
  for _, is_invented in ipairs({ false, true }) do
    for _, hook in ipairs(self.used) do
      if (hook.is_invented or false) == is_invented then
        local wanted = names.identifier(hook.spelling, "hook")
        local name, span = namer:invent(wanted), hook.name.span
        for _, use in ipairs(hook.uses) do
          use.text = name
        end
        if hook.why then
          report
            :add("foreign-code", span, "this code is left to the hook '%s': %s", name, hook.why)
            :help("write it in C; 'detent build --stubs' shows it in that hook")
        elseif name ~= wanted and not is_invented then
          local format = "'%s' is also used in another way, so here it is the hook '%s'"
          report:add("renamed", span, format, hook.spelling, name)
        end
      end
    end
  end
  return list.map(self.used, function(hook)
    return self:declaration(hook)
  end)
end

---@param slots TypeSlots
---@return ChartHooks
return function(slots)
  return setmetatable({ slots = slots, functions = {}, by_key = {}, used = {} }, Hooks)
end
