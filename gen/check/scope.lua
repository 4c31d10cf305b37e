-- Where a piece of a spec stands: which names it sees, and whose `elapsed` it means.

local limits = require("base.limits")
local list = require("base.list")
local spellings = require("base.spellings")
local suggest = require("base.suggest")

---@alias MeaningKind "variable"|"parameter"|"constant"|"condition"|"status"|"function"|"subroutine"|"local"
---| "argument"
---| "expression"
---| "member"
---| "tunable"

---What a value's name stands for.
---@class Meaning
---@field kind MeaningKind
---@field span? Span
---@field subject any the declared thing, once it is checked
---@field node Ast its declaration, or the argument of a template
---@field scope Scope argument: where it was written
---@field type Type argument: of its parameter
---@field events? Event[] parameter: those of its row, which all have one of this name
---@field read? Expr variable: the node that all its uses share
---@field busy? boolean being checked, so a use now is a cycle

---The parts of the checker that those which they use have to call back.
---@class Late
---@field check fun(scope: Scope, node: Ast): Expr
---@field as fun(scope: Scope, node: Ast, type: Type): Expr
---@field name fun(scope: Scope, name: Name): Expr
---@field call fun(scope: Scope, node: Ast): Expr
---@field resolve fun(scope: Scope, name: TypeName): Type
---@field complete_types fun(scope: Scope)
---@field subroutine fun(scope: Scope, meaning: Meaning, name: Name): Subroutine?

---What the checking of one machine shares.
---@class Checker
---@field report Report
---@field machine Machine
---@field program ProgramChecker
---@field references? References
---@field top Scope the machine's own
---@field late Late
---@field types table<string, Ast> the enums and structs
---@field is_own_type table<Ast, boolean> those that the machine itself declares
---@field unvisited Ast[] those in use whose own types have yet to be noted
---@field open_types integer how many are being checked, one in another
---@field subroutine? Subroutine whose body is being checked
---@field open_calls integer how many such there are
---@field draws? boolean an expression calls `random`
---@field data_bytes? integer of the arrays and structs in an instance
---@field exposers table<string, State>
---@field mapped table<State, table<Named, Event>> the event that each state gives each input
---@field used table<any, boolean> the declarations that the machine refers to
---@field depth integer of the expression being checked
---@field expanding integer how many conditions and templates are open
---@field expanded integer
---@field guests? integer the hosted machines that an instance holds, at every depth
---@field guest_depth? integer how many levels of them
---@field edition? integer changes whenever a value is declared

---@class Scope
---@field checker Checker
---@field parent? Scope
---@field values table<string, Meaning>
---@field unshared? table<string, string> in a row: why each parameter that its events do not share is left out
---@field lacks_parameters? boolean in a row whose event is unknown, so that any name may be one of its parameters
---@field variables? table<string, Ast> in the count of a member: those of the machine, which are declared later
---@field level integer how many scopes lie around it
---@field seen? { edition: integer?, values: table<string, Meaning|false> } what was found in the scopes around it
---@field renamer? Scope the closest around it that has `aliases` or a `prefix`
---@field aliases? table<string, { name: Name, scope: Scope, param: Span }> template arguments, as "state x"
---@field prefix? string the use of a template, or the scoped state, whose inner states may be named without it
---@field is_scoped? boolean it is the latter
---@field template? string the template's name, which stands for that use
---@field state? State
---@field has_dt? boolean only a tick runs what stands here, so it may read `dt`
---@field spellings? Spellings only a script's scope has them
local Scope = {}
Scope.__index = Scope

local scope = {}

-- One scope in so many remembers its look-ups, so that a name costs no more in a deep machine than in a flat one.
local REMEMBERING_EVERY = 16
local MOST_SUGGESTING = 50 -- of the scopes around a misspelt name

---@param checker Checker
---@return Scope
function scope.outermost(checker)
  return setmetatable({ checker = checker, values = {}, level = 0 }, Scope)
end

---@param fields? table
---@return Scope
function Scope:inner(fields)
  local inner = fields or {}
  inner.checker, inner.parent, inner.state, inner.values = self.checker, self, self.state, inner.values or {}
  inner.level, inner.renamer = self.level + 1, (self.aliases or self.prefix) and self or self.renamer
  inner.has_dt = self.has_dt
  inner.seen = inner.level % REMEMBERING_EVERY == 0 and { values = {} } or nil
  return setmetatable(inner, Scope)
end

---The same names, with `elapsed` meaning another state's time, or nothing.
---@param state? State
---@return Scope
function Scope:of(state)
  local copy = list.with(self)
  copy.state = state
  return setmetatable(copy, Scope)
end

---The same names, with or without `dt`.
---@param has_dt? boolean
---@return Scope
function Scope:with_dt(has_dt)
  return self.has_dt == has_dt and self or setmetatable(list.with(self, { has_dt = has_dt or false }), Scope)
end

---@param name string
---@param span Span
---@param format string
---@param ... any
---@return Diagnostic
function Scope:error(name, span, format, ...)
  return self.checker.report:add(name, span, format, ...)
end

---@param node Ast an expression
---@param type? Type that it is stored or passed as
---@return Expr
function Scope:check(node, type)
  return type and self.checker.late.as(self, node, type) or self.checker.late.check(self, node)
end

---@param name TypeName
---@return Type
function Scope:resolve(name)
  return self.checker.late.resolve(self, name)
end

---Whether `NAME[1]` is one of a script's numbered structs, and no element of an array.
---@param name Name
---@return boolean?
function Scope:numbers_structs(name)
  local declared, meaning = self.spellings and self.checker.types[name.text], self:value(name.text)
  local held = meaning and meaning.subject and meaning.subject.type
  return declared and declared.tag == "struct" and not (held and held.element)
end

---Gives the structs that have only been pointed to their fields.
function Scope:complete_types()
  self.checker.late.complete_types(self)
end

---Reports a change of the machine, if a function would make it.
---@param span Span
---@param what string
---@param fix? string
function Scope:note_change(span, what, fix)
  local around = self.checker.subroutine
  if around and not around.is_action then
    self
      :error(
        "function-acts",
        span,
        "the function '%s' cannot %s: it may change only its own variables",
        around.name,
        what
      )
      :help(fix or "make it an 'action', or answer the new value and let the caller store it")
  end
end

---Takes an argument as the name of a state or an event.
---@param node Ast
---@param what string
---@return Name?
function Scope:as_name(node, what)
  local inner, rest = node, ""
  while inner.tag == "member" do
    inner, rest = inner.value, "." .. inner.member.text .. rest
  end
  local text = inner.tag == "string" and inner.value or inner.tag == "name" and inner.name.text
  if not text then
    self:error("type-mismatch", node.span, "expected the name of %s", what)
  end
  return text and { text = text .. rest, span = node.span } or nil
end

---Enters `subject` under a name, unless that is taken.
---@param names table<string, any>
---@param what string
---@param name Name
---@param subject { span: Span? }
---@param fix? string
---@return boolean
function Scope:declare(names, what, name, subject, fix)
  local earlier = names[name.text]
  if earlier then
    self
      :error("duplicate", name.span, "there is already %s named '%s'", what, name.text)
      :note(earlier.span, "it is here")
      :help(fix)
    return false
  end
  names[name.text] = subject
  if names == self.values then
    self.checker.edition = (self.checker.edition or 0) + 1
  end
  return true
end

---@param name string
---@return Meaning?
function Scope:value(name)
  local own, seen = self.values[name], self.seen
  if own or not self.parent then
    return own
  elseif not seen then
    return self.parent:value(name)
  elseif seen.edition ~= self.checker.edition then
    seen.edition, seen.values = self.checker.edition, {}
  end
  if seen.values[name] == nil then
    seen.values[name] = self.parent:value(name) or false
  end
  return seen.values[name] or nil
end

---Tells an editor's record, if there is one, what a name stands for.
---@param name Name
---@param target Span
function Scope:refer(name, target)
  local references = self.checker.references
  if references then
    references:add(name, target)
  end
end

---Tells an editor's record, if there is one, which type something has.
---@param written TypeName|Ast|Name
---@param type Type
function Scope:note_type(written, type)
  local references = self.checker.references
  if references and type.kind ~= "error" then
    references.types[written] = references.types[written] or type
  end
end

---As `value`, for a name that the spec uses.
---@param name Name
---@return Meaning?
function Scope:use(name)
  local meaning, references = self:value(name.text), self.checker.references
  if meaning and references then
    references:add_value(name, meaning)
  end
  return meaning
end

local ARTICLES =
  { state = "a", event = "an", input = "an", output = "an", member = "a", status = "a", authority = "an" }

---@param self Scope
---@param name string
---@return string? fix if a scoped state, or the use of a template, has a state of this name
local function inner_state(self, name)
  local found = list.find(self.checker.machine.states, function(state)
    return state.name:sub(-#name - 1) == "." .. name
  end)
  return found and ("did you mean '%s'?"):format(found.name)
end

---@param self Scope
---@param name string
---@return string? fix if an enum has a member of this name
local function enum_member(self, name)
  local found = list.find(list.sorted_keys(self.checker.types), function(type)
    return list.find(self.checker.types[type].names or {}, function(each)
      return each.text == name
    end)
  end)
  return found and ("did you mean '%s.%s'?"):format(found, name)
end

---@param what string
---@param name Name
---@param ... table<string, any> the names that could have been meant
function Scope:unknown(what, name, ...)
  local problem = self:error("unknown-name", name.span, "unknown %s '%s'", what, name.text)
  if self.checker.report:is_full() or self.checker.report.is_muted then
    return
  end
  local qualified = what == "state" and inner_state(self, name.text) or what == "name" and enum_member(self, name.text)
  problem:help(qualified or suggest(name.text, ...))
  for _, kind in ipairs(list.sorted_keys(ARTICLES)) do
    if kind ~= what and self.checker.machine.named[kind][name.text] then
      problem:help(problem.fix or ("'%s' is %s %s"):format(name.text, ARTICLES[kind], kind))
    end
  end
end

---@param what string
---@param name Name
---@param ... table<string, any> more names that could have been meant
function Scope:unknown_value(what, name, ...)
  local layers, layer = { ... }, self ---@type table[], Scope?
  while layer and #layers < MOST_SUGGESTING do
    local reason = layer.unshared and layer.unshared[name.text]
    if reason then
      self
        :error("unknown-name", name.span, "the parameter '%s' cannot be used here: %s", name.text, reason)
        :help("a row sees the parameters that all its events have, with one type; write a row for each event")
      return
    elseif layer.variables and layer.variables[name.text] then
      self
        :error("not-constant", name.span, "the number of instances cannot depend on the variable '%s'", name.text)
        :help("declare a 'const'; a 'spawned' member has as many running as you start")
      return
    elseif layer.lacks_parameters and what == "name" then
      return
    end
    layers[#layers + 1], layer = layer.values, layer.parent
  end
  if name.text == "dt" and what == "name" then
    self
      :error("misplaced", name.span, "'dt' is the length of a tick, and this may run outside one")
      :help("read it in 'update' or in a row that only ticks try, such as 'when', and keep it in a variable")
  elseif name.text == "dt" and what == "variable" then
    self:error("not-assignable", name.span, "'dt' is the length of a tick, and cannot be assigned")
  elseif name.text == "index" and what == "name" and self.checker.machine.members[1] then
    self
      :error("unknown-name", name.span, "unknown name 'index'")
      :help(
        "it is known in a member's bindings, and in a row on an output of an array's instance; pass it to an action"
      )
  else
    self:unknown(what, name, table.unpack(layers))
  end
end

---Follows a template's arguments and inner names to the name in the machine.
---@param kind "state"|"event"|"input"|"output"|"status"|"authority"
---@param name Name
---@return Name
function Scope:qualify(kind, name)
  local states, layer = self.checker.machine.named.state, self ---@type table, Scope?
  local qualified = name
  while layer do
    local alias = layer.aliases and layer.aliases[kind .. " " .. name.text]
    if alias then
      self:refer(name, alias.param)
      return alias.scope:qualify(kind, alias.name)
    elseif kind == "state" and layer.prefix then
      local inner = layer.prefix .. "." .. name.text
      if states[inner] and (layer.template or layer.is_scoped or not states[name.text]) then
        qualified = { text = inner, span = name.span }
        break
      elseif layer.template == name.text then
        self:refer(name, self.checker.program.templates[name.text].name.span)
        return { text = layer.prefix, span = name.span }
      end
    end
    layer = layer.renamer
  end
  if self.checker.references then
    self.checker.references:add_named(self.checker, kind, name, qualified.text)
  end
  return qualified
end

---Whether a member of this name has earned an error, which leaves its outputs unknown.
---@param self Scope
---@param name? string
---@return boolean
local function is_refused_member(self, name)
  local meaning = self.checker.top.values[name]
  return meaning ~= nil and meaning.kind == "member" and not meaning.subject
end

---Finds a state, event, input, status or authority, and reports it if there is none.
---@param kind "state"|"event"|"input"|"output"|"status"|"authority"
---@param name Name
---@return any
function Scope:find(kind, name)
  local named = self.checker.machine.named[kind]
  local qualified = self:qualify(kind, name)
  local find = self.spellings and kind == "event" and spellings.find_event or spellings.find
  local found = find(named, self.spellings and self.spellings[kind], qualified.text)
  local owner, rest = qualified.text:match("^([^.]*)%.(.*)")
  local member = not found and kind == "event" and self.checker.machine.named.member[owner]
  if member and member.machine.named.event[rest] then
    self
      :error("unknown-name", name.span, "'%s' is an event of '%s', not one of its outputs", rest, member.machine.name)
      :help(("the owner sends it: 'send %s'"):format(qualified.text))
  elseif member and rest == "full" then
    self
      :error("unknown-name", name.span, "'%s' starts with its owner, so it is never 'full'", member.name)
      :help("end its declaration with 'spawned'")
  elseif member then
    local known =
      list.with(member.machine.named.output, { ended = true, faulted = true, full = member.is_spawned or nil })
    self:unknown(("output of '%s',"):format(member.machine.name), { text = rest, span = name.span }, known)
  elseif not found and not (kind == "event" and is_refused_member(self, owner)) then
    self:unknown(kind, qualified, named)
  end
  return found
end

---Finds an event that the machine or its host may send, which another machine's output is not.
---@param name Name
---@return Event?
function Scope:find_own_event(name)
  local event = self:find("event", name)
  if event and event.route then
    self:error("misplaced", name.span, "'%s' is an output of another machine, and only that can emit it", event.name)
    return nil
  end
  return event
end

---@param kind "state"|"event"|"input"|"output"|"status"|"authority"
---@param names Name[]
---@return any[] found each once
function Scope:find_all(kind, names)
  if #names == 1 then
    return { self:find(kind, names[1]) }
  end
  local seen = {}
  return list.map(names, function(name)
    local found = self:find(kind, name)
    if found and not seen[found] then
      seen[found] = true
      return found
    end
  end)
end

---Finds a state that can be active, which a history cannot.
---@param name Name
---@return State?
function Scope:find_real_state(name)
  local state = self:find("state", name)
  if state and state.history then
    self:error("bad-targets", name.span, "'%s' is a history, which only a row or 'initial' can name", name.text)
    return nil
  end
  return state
end

---Counts one node that a template or a condition adds; answers false once they have added too many.
---@param span Span
---@return boolean
function Scope:may_expand(span)
  local checker = self.checker
  checker.expanded = checker.expanded + 1
  if checker.expanded == limits.expansion + 1 then
    self:error("too-large", span, "templates and conditions expand to more than %d items", limits.expansion)
  end
  return checker.expanded <= limits.expansion
end

return scope
