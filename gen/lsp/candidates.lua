-- The names that fit a context, among those that the checker's scope there can see.

local context = require("lsp.context")
local key_of = require("lsp.index").key
local list = require("base.list")
local symbols = require("lsp.symbols")
local types = require("base.types")

---@alias Visible fun(kind: string, machine?: Symbol): Candidates here, or in that machine
---@alias Candidates table<string, Symbol|false> by name; false for one that no file declares

local FUNCTIONS = list.words("hook extern")
local STATEMENT_STARTS = list.words("hook extern action var parameter local")
local READS_MEMBERS = list.words("value state member")
local HAS_PARAMETERS = list.words("condition action function")

---@param index Index
---@param path string
---@param place Context
---@return Scope[] scopes one for each use, inside a template
local function scopes_at(index, path, place)
  local references, by_start = index.analysis.references, {}
  for node, scopes in pairs(references.scopes) do
    if node.span.source.path == path then
      by_start[node.span.from] = scopes
    end
  end
  for _, start in ipairs(place.holders) do
    if by_start[start] then
      return by_start[start]
    end
  end
  local last_machine = list.find(list.reversed(index.outline), function(symbol)
    return symbol.kind == "machine"
  end)
  return last_machine and references.scopes[last_machine.node] or { references.outermost }
end

---@param symbol? Symbol|false
---@param kind string
---@return Candidates
local function children(symbol, kind)
  local found = {}
  for _, child in ipairs(symbol and symbol.children or {}) do
    found[child.name.text] = child.kind == kind and child or found[child.name.text]
  end
  return found
end

---The parameters that a row's events share, or those of a condition, an action or a function.
---@param item Token[]
---@param visible Visible
---@return Candidates
local function parameters(item, visible)
  local head, place = context.head(item)
  local found ---@type Candidates?
  if HAS_PARAMETERS[head] then
    found = children(item[2] and visible("value")[item[2].text], "parameter")
    for at = 2, #item - 1 do
      local is_parameter = item[at + 1].kind == ":" and (item[at - 1].kind == "(" or item[at - 1].kind == ",")
      if is_parameter then
        found[item[at].text] = found[item[at].text] or false
      end
    end
  elseif head == "on" then
    local events, name = visible("event"), ""
    while item[place + 1] do
      name, place = name .. (item[place + 1].value or item[place + 1].text), place + 2
      local separator = item[place] and item[place].kind
      if separator == "." then
        name = name .. "."
      else
        local own = children(events[name], "parameter")
        local sender = visible("member")[name:match("^[^.]*")]
        own = list.with(sender and sender.node.count and { index = false } or {}, own)
        found, name = found or own, ""
        for shared in pairs(found) do
          if own[shared] == nil then
            found[shared] = nil
          end
        end
        if separator ~= "," then
          break
        end
      end
    end
  end
  return found or {}
end

---@param found Candidates
---@param keep fun(name: string, symbol: Symbol|false): string|false|nil answers the name to offer
---@return Candidates
local function selected(found, keep)
  local kept = {}
  for name, symbol in pairs(found) do
    local offered = keep(name, symbol)
    if offered then
      kept[offered] = symbol
    end
  end
  return kept
end

---@param names table<string, any>
---@return Candidates
local function built_in(names)
  local found = {}
  for name in pairs(names) do
    found[name] = false
  end
  return found
end

---The fields of the struct that a path leads to or points to. It goes by the types as they are declared.
---@param steps string[]
---@param values Candidates
---@param declared Candidates the enums and structs
---@return Candidates
local function fields_after(steps, values, declared)
  local fields, lengths = list.with(declared, values), 0
  for _, step in ipairs(steps) do
    local symbol = lengths == 0 and fields[step]
    if step == "[" then
      lengths = lengths - 1
    elseif not symbol then
      return {}
    else
      local type = symbol.kind == "struct" and symbol.name or symbols.type_of(symbol)
      lengths = type and type.lengths and #type.lengths or 0
      fields = type and children(declared[(type.target or type).text], "field") or {}
    end
  end
  return lengths == 0 and fields or {}
end

---@param member? Symbol|false
---@param visible Visible
---@return Symbol|false|nil
local function machine_of(member, visible)
  return member and visible("machine")[member.node.machine.text]
end

---Follows a path through members, as in `seats[i].hand`.
---@param steps string[]
---@param visible Visible
---@return Symbol? machine of the last of them
---@return string[] rest of the path
local function through_members(steps, visible)
  local machine, place = nil, 1
  while machine_of(visible("member", machine)[steps[place]], visible) do
    machine = machine_of(visible("member", machine)[steps[place]], visible) --[[@as Symbol]]
    place = place + (steps[place + 1] == "[" and 2 or 1)
  end
  return machine, table.move(steps, place, #steps, 1, {})
end

---@param names Candidates
---@param qualifier string
---@return Candidates rests of the dotted names that start with it
local function qualified_by(names, qualifier)
  return selected(names, function(name)
    return name:sub(1, #qualifier + 1) == qualifier .. "." and name:sub(#qualifier + 2)
  end)
end

---@param wants string
---@param machine Symbol of a member
---@param rest string[] what stands between that member and the last dot
---@param visible Visible
---@return Candidates
local function in_member(wants, machine, rest, visible)
  if wants == "member" then
    return selected(visible("event", machine), function(name, symbol)
      return symbol and symbol.kind == "event" and not rest[1] and name
    end)
  elseif rest[1] and wants == "state" then
    return qualified_by(visible("state", machine), table.concat(rest, "."))
  elseif rest[1] then
    return fields_after(rest, children(machine, "var"), visible("type", machine))
  end
  return list.with(
    children(machine, "owns"),
    wants == "state" and visible("state", machine) or children(machine, "var")
  )
end

---@param place Context
---@param visible Visible
---@param locals Candidates
---@return Candidates
local function fitting(place, visible, locals)
  local wants, path = place.wants, place.path
  local qualifier = path and table.concat(path.steps, ".")
  local function values()
    return list.with(list.with(visible("value"), parameters(place.item, visible)), locals)
  end
  if wants == "argument" then
    local template = visible("template")[place.owner]
    local param = template and template.node.params[place.argument]
    wants = param and (param.type.text == "state" or param.type.text == "event") and param.type.text or "value"
  end
  local machine, rest = through_members(path and READS_MEMBERS[wants] and path.steps or {}, visible)
  if machine then
    return in_member(wants --[[@as string]], machine, rest, visible)
  elseif path and (wants == "value" or wants == "statement") then
    local declared = visible("type")
    local members = qualifier == "result" and built_in(types.results) or children(declared[qualifier], "member")
    local is_type = path.is_dotted and values()[path.steps[1]] == nil
    return is_type and members
      or list.with(path.is_dotted and members or {}, fields_after(path.steps, values(), declared))
  elseif qualifier then
    return qualified_by(visible(wants --[[@as string]]), qualifier)
  elseif wants == "type" then
    return list.with(built_in(types.builtin), visible("type"))
  elseif wants == "struct" then
    return selected(visible("type"), function(name, symbol)
      return symbol and symbol.kind == "struct" and name
    end)
  elseif wants == "binding" then
    local spawned = place.is_spawned and machine_of(visible("member")[place.owner], visible)
    return children(spawned or visible("machine")[place.owner], "var")
  elseif wants == "state" and place.is_asked then
    return list.with(visible("member"), visible("state"))
  elseif wants == "value" then
    local declared = visible("type")
    local with_values = selected(list.with(declared, values()), function(name, symbol)
      return not (symbol and symbol.kind == "action") and name
    end)
    list.fill(with_values, place.has_index and with_values.index == nil and { index = false } or {})
    return list.with(with_values, children(declared[place.owner], "field"))
  elseif wants == "function" or wants == "statement" then
    local kinds = wants == "function" and FUNCTIONS or STATEMENT_STARTS
    return selected(values(), function(name, symbol)
      -- A call's parameter cannot be assigned, but what it points to can.
      local is_fixed = symbol and symbol.param and symbol.parent.kind ~= "template" and not symbol.param.type.target
      return (not symbol and locals[name] ~= nil or symbol and kinds[symbol.kind] and not is_fixed) and name
    end)
  end
  return visible(wants --[[@as string]])
end

---@param indexes Index[] of the file, and of any that import it
---@param place Context
---@return Candidates
return function(indexes, place)
  local function visible(kind, machine)
    local found = {}
    for _, index in ipairs(indexes) do
      local seen = {}
      local theirs = machine and (index.analysis.references.scopes[machine.node] or {})
      for _, scope in ipairs(theirs or scopes_at(index, indexes[1].path, place)) do
        -- A template that one machine uses a thousand times sees much the same each time.
        for name, span in pairs(seen[scope.checker] and {} or index.analysis.references:visible(scope, kind)) do
          found[name] = found[name] or not name:find("^\0") and index.symbols[key_of(span)] or nil
        end
        seen[scope.checker] = true
      end
    end
    return found
  end
  local locals = {}
  for _, name in ipairs(place.locals) do
    locals[name.text] = indexes[1].symbols[key_of(name)] or false
  end
  return place.wants and fitting(place, visible, locals) or {}
end
