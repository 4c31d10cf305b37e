-- Reads the values and names that several commands of a script take.

local expressions = require("syntax.expressions")
local list = require("base.list")
local suggest = require("base.suggest")
local types = require("base.types")
local with_guests = require("script.guests")

local operands = {}

---@param p Cursor
---@param context ScriptContext
---@param type Type
---@return any
function operands.constant(p, context, type)
  local node = expressions.expression(p)
  local word = p.source.text:sub(node.span.from, node.span.to)
  local is_member = type.kind == "enum" and type ~= types.result and list.index(type.members, word)
  if is_member and not context.checker.scope:value(word) then
    local fix = ("did you mean '%s.%s'?"):format(type.name, word)
    p:fail("unknown-name", node.span, ("unknown name '%s'"):format(word), fix)
  end
  return context.checker.constant(node, type).value
end

---Reads `= VALUE`. An enum or a struct that only a machine inside has is spelt as that machine does.
---@param p Cursor
---@param context ScriptContext
---@param place ScriptPlace
---@return any
function operands.assigned(p, context, place)
  p:expect("=")
  local type, machine, within = types.innermost(place.type), context.machine, place.within
  local holder = within and within[#within].member.machine
    or place.tunable
      and list.find(with_guests(machine), function(each)
        return list.index(each.tunables, place.tunable)
      end)
  local is_foreign = (type.members or type.fields) and not list.index(list.join(machine.enums, machine.structs), type)
  return operands.constant(
    p,
    holder and is_foreign and { machine = holder, checker = context.checker.of(holder) } or context,
    place.type
  )
end

---@param p Cursor
---@param context ScriptContext
---@param kind "state"|"event"|"input"|"output"|"status"|"authority"
---@return any
function operands.named(p, context, kind)
  return context.checker.scope:find(kind, p:free_name("the name of the " .. kind))
end

---@param p Cursor
---@param context ScriptContext
---@param first Token
---@param event? Event|Output
---@return any[] values none if no arguments are written
function operands.arguments(p, context, first, event)
  local params, has_arguments, values = event and event.params or {}, p:at("("), {}
  if has_arguments then
    p:parenthesised(function()
      local param = params[#values + 1]
      values[#values + 1] = operands.constant(p, context, param and param.type or types.error) or false
      return true
    end, "an argument")
  end
  if event and has_arguments and #values ~= #params then
    local wanted = #params == 1 and "1 argument" or #params .. " arguments"
    p:fail("argument-count", p:span_from(first), ("'%s' takes %s, not %d"):format(event.name, wanted, #values))
  end
  return values
end

---@param p Cursor
---@param words string
---@return string
function operands.one_of(p, words)
  return p:accept_any(list.words(words))
    or p:unexpected("one of: " .. words:gsub(" ", ", "), suggest(p.token.text, list.words(words)))
end

return operands
