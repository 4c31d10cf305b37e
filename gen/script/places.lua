-- Reads what stands on the left of a `set`: a variable or a numbered struct, and the way to one of its parts.

local expressions = require("syntax.expressions")
local list = require("base.list")
local tuning = require("model.tuning")
local types = require("base.types")
local value = require("base.value")

---Leads from a value to a part: the place of an element or a field, from 1; 0, which goes through a pointer; or, at the
---end, a stretch of elements.
---@alias Path (integer|{ first: integer, count: integer })[]

---@alias WayToInstance { member: Member, index: integer }[] from an owner to an instance

---@class ScriptPlace
---@field within? WayToInstance that has `var`
---@field var? Variable
---@field tunable? Tunable
---@field struct? Pointee a numbered one, if there is no `var`
---@field path Path
---@field type Type of the part

---@param p Cursor
---@param context ScriptContext
---@param array Type
---@return integer? index
local function index_in(p, context, array)
  local node = expressions.expression(p)
  local index = context.checker.scope:check(node)
  if index.type == types.error then
    return nil
  elseif index.type.kind ~= "int" then
    p:fail("type-mismatch", node.span, ("an index is an integer, not %s"):format(index.type.name))
  elseif index.tag ~= "const" then
    p:fail("not-constant", node.span, "an index in a script must be known at build time", "write its number")
  elseif index.value < 0 or index.value >= array.count then
    local fix = ("its elements are numbered from 0 to %d"):format(array.count - 1)
    p:fail(
      "out-of-range",
      node.span,
      ("%s has no element %s"):format(array.name, value.show(index.value, index.type)),
      fix
    )
  end
  return index.value
end

---@param p Cursor
---@param context ScriptContext
---@param place ScriptPlace is moved on to the elements
---@param written Span of the array
local function to_elements(p, context, place, written)
  local array = place.type
  if array.kind ~= "array" then
    p:fail("type-mismatch", written, ("%s is not an array"):format(array.name))
  end
  p:between("[", "]", function()
    local opening, first = p.token, index_in(p, context, array)
    local is_stretch = p:accept("..")
    local last = not is_stretch and first or is_stretch and index_in(p, context, array)
    if not (first and last) then
      place.type = types.error
    elseif last < first then
      p:fail("out-of-range", p:span_from(opening), ("%d..%d has no elements"):format(first, last))
    else
      table.insert(place.path, is_stretch and { first = first + 1, count = last - first + 1 } or first + 1)
      place.type = is_stretch and types.array(array.element, last - first + 1) or array.element
    end
    return place
  end)
end

---@param p Cursor
---@param context ScriptContext
---@param place ScriptPlace is moved on to the member
local function to_member(p, context, place)
  local name, struct = p:field_name("a member"), place.type.target or place.type
  if struct.kind ~= "record" then
    local fix = struct.kind == "array" and "pick an element first, as in [0]" or nil
    p:fail("type-mismatch", name.span, ("%s has no members"):format(struct.name), fix)
  end
  local at = struct.places[name.text]
  if not at then
    context.checker.scope:unknown(("field of '%s',"):format(struct.name), name, struct.places)
  end
  list.extend(place.path, place.type.target and { 0, at } or { at })
  place.type = at and struct.fields[at].type or types.error
end

---The params by the names that `set` takes. That of a machine inside needs no `MACHINE.` if it is the only one.
---@param machine Machine
---@return table<string, Tunable>
local function tunables_of(machine)
  local named, namesakes = {}, {}
  for _, tunable in ipairs(tuning.within(machine)) do
    named[tuning.name(machine, tunable)] = named[tuning.name(machine, tunable)] or tunable
    namesakes[tunable.name] = list.extend(namesakes[tunable.name] or {}, { tunable })
  end
  for name, found in pairs(namesakes) do
    named[name] = named[name] or not found[2] and found[1] or nil
  end
  return named
end

---@param p Cursor
---@param context ScriptContext
---@param machine Machine
---@param within? WayToInstance
---@return ScriptPlace
local function whole(p, context, machine, within)
  local first, name, vars, scope = p.token, p:name("a variable"), {}, context.checker.scope
  for _, var in ipairs(machine.root.vars) do
    vars[var.name] = var
  end
  local var, member = vars[name.text], machine.named.member[name.text]
  local tunables = not within and tunables_of(machine) or {}
  local tunable = not var and p:at(".") and tunables[name.text .. "." .. p:peek(1).text]
  if tunable then
    p:take()
    p:take()
  end
  tunable = tunable or not (var or member) and tunables[name.text]
  if tunable then
    return { tunable = tunable, path = {}, type = tunable.type }
  elseif member then
    local index = not member.is_array and 0
      or p:between("[", "]", function()
        return { index_in(p, context, { name = ("'%s'"):format(member.name), count = member.count }) }
      end)[1]
    p:expect(".")
    return whole(p, context, member.machine, list.join(within, { { member = member, index = index or 0 } }))
  elseif p:at("[") and scope:numbers_structs(name) then
    local index = p:between("[", "]", expressions.expression)
    local array = { tag = "name", span = name.span, name = name }
    local struct = scope:check(p:node("element", first, { value = array, index = index }))
    return { struct = struct.type.target and struct.value, path = {}, type = struct.type.target or types.error }
  elseif not var and scope:numbers_structs(name) then
    local fix = ("give the number of one, as in %s[1]"):format(name.text)
    p:fail("bad-command", name.span, ("'%s' is a struct, not a variable"):format(name.text), fix)
  end
  local meant = not var and list.find(tuning.within(machine), function(each)
    return each.name == name.text
  end)
  if meant then
    local problem = within and "'%s' is a param, which all instances share" or "several machines have a param '%s'"
    p:fail("bad-command", name.span, problem:format(name.text), "write " .. tuning.name(context.machine, meant))
  elseif not var then
    scope:unknown("machine-level variable", name, vars, tunables)
  end
  return { within = within, var = var, path = {}, type = var and var.type or types.error }
end

---@param p Cursor
---@param context ScriptContext
---@return ScriptPlace place of the error type, once one has been reported
return function(p, context)
  local first, place = p.token, whole(p, context, context.machine)
  while p:at(".") or p:at("[") do
    local written, last = p:span_from(first), place.path[#place.path]
    if place.type == types.error then
      expressions.parts(p, first, { tag = "name", span = written })
    elseif last and not math.type(last) then
      p:fail("bad-command", written, "a stretch of elements is set whole", "give it a list, as in '= [1, 2]'")
    elseif p:accept(".") then
      to_member(p, context, place)
    else
      to_elements(p, context, place, written)
    end
  end
  return place
end
