-- Records which declaration each written name stands for, and which names each scope sees, for an editor.
-- A declaration is known by the span of its name. The checker keeps no record unless it is given one.

local list = require("base.list")

---A name, or a part of a dotted one, and what it stands for. In a template, that may differ from use to use.
---@class Reference
---@field name Name
---@field target Span
---@field first? integer the part's first byte in `name.text`
---@field last? integer

---@class References
---@field uses Reference[]
---@field ties Span[][] pairs of declarations that work only while they have the same name
---@field scopes table<Ast, Scope[]> for a machine, state or template: its inside, once for each use
---@field meanings table<Span, Meaning> of each value that is used
---@field types table<TypeName|Ast|Name, Type> of each written type, declared one, and name of a loop's variable
---@field is_used table<Span, boolean>
---@field exposed table<Checker, table<string, Span>> where each exposed event is first named
---@field own_names table<State, string> without the template uses around the state
---@field pending { checker: Checker, kind: string, name: Name, full: string }[]
---@field outermost? Scope for what stands outside every machine
---@field leftovers? Report what is wrong with the declarations that nothing uses
local References = {}
References.__index = References

local references = {}

---@return References
function references.new()
  local fields = { uses = {}, ties = {}, scopes = {}, meanings = {}, is_used = {}, exposed = {} }
  fields.own_names, fields.pending, fields.types = {}, {}, {}
  return setmetatable(fields, References)
end

---@param name Name
---@param target Span
function References:add(name, target)
  self.uses[#self.uses + 1], self.is_used[target] = { name = name, target = target }, true
end

---@param name Name
---@param meaning Meaning
function References:add_value(name, meaning)
  if meaning.subject and meaning.subject.is_built_in then
    return
  end
  local target = meaning.span --[[@as Span]]
  self.meanings[target] = meaning
  self:add(name, target)
  for _, event in ipairs(meaning.events or {}) do
    for _, param in ipairs(event.params) do
      if param.name == name.text and param.span ~= target and not param.is_built_in then
        self:add(name, param.span)
      end
    end
  end
end

---Notes a state, event, input, status or authority, which `finish` looks up once all are known.
---@param checker Checker
---@param kind string
---@param name Name
---@param full string its name in the machine
function References:add_named(checker, kind, name, full)
  self.pending[#self.pending + 1] = { checker = checker, kind = kind, name = name, full = full }
end

---@param checker Checker
---@param name Name
function References:expose(checker, name)
  self.exposed[checker] = self.exposed[checker] or {}
  self.exposed[checker][name.text] = self.exposed[checker][name.text] or name.span
end

---A host passes its events and its authority on by name.
---@param host Machine
---@param guest Machine
function References:tie(host, guest)
  for kind, declared in pairs({ event = guest.events, authority = guest.authorities }) do
    for _, theirs in ipairs(declared) do
      local ours = not theirs.route and host.named[kind][theirs.name]
      self.ties[#self.ties + 1] = ours and { ours.span, theirs.span } or nil
    end
  end
end

---@param node Ast
---@param scope Scope
function References:enter(node, scope)
  self.scopes[node] = list.extend(self.scopes[node] or {}, { scope })
end

---In `catching.running`, the first part names a template's use, and the second a state of the template.
---@param name Name
---@param state State
---@param states table<string, State>
function References:add_state(name, state, states)
  local own, last = self.own_names[state], #name.text
  while last > #own and name.text:sub(last - #own, last) == "." .. own do
    self.uses[#self.uses + 1] = { name = name, target = state.span, first = last - #own + 1, last = last }
    last, state = last - #own - 1, states[state.name:sub(1, -#own - 2)]
    own = self.own_names[state]
  end
  self.uses[#self.uses + 1] = { name = name, target = state.span, first = 1, last = last }
end

---In `seats.hungry`, the first part names a member or a hosted machine, and the second its output.
---@param name Name
---@param route Route
function References:add_route(name, route)
  local sender = route.member or route.guest --[[@as Named]]
  self.uses[#self.uses + 1] = { name = name, target = sender.span, first = 1, last = #sender.name }
  if route.output then
    self.uses[#self.uses + 1] = { name = name, target = route.output.span, first = #sender.name + 2, last = #name.text }
  end
end

function References:finish()
  for _, use in ipairs(self.pending) do
    local named = use.checker.machine.named[use.kind]
    local found, exposed = named[use.full], use.kind == "event" and self.exposed[use.checker] or {}
    if found and use.kind == "state" then
      self:add_state(use.name, found, named)
    elseif found and found.route and use.name.text == use.full then
      self:add_route(use.name, found.route)
    elseif found and found.route then
      self:add(use.name, (found.route.output or found).span)
    elseif found or exposed[use.full] then
      self:add(use.name, found and found.span or exposed[use.full])
    end
  end
  self.pending = {}
end

---@param found table<string, Span>
---@param subjects? table<string, any> declared things, or the nodes that declare them
local function include(found, subjects)
  for name, subject in pairs(subjects or {}) do
    found[name] = found[name]
      or subject.tag and subject.name.span
      or (subject.route and subject.route.output or subject).span
  end
end

---@param found table<string, Span>
---@param layer Scope
---@param kind string
local function include_template_names(found, layer, kind)
  for key, alias in pairs(layer.aliases or {}) do
    local name = key:match("^" .. kind .. " (.*)")
    if name then
      found[name] = found[name] or alias.param
    end
  end
  if kind == "state" and layer.prefix then
    for name, state in pairs(layer.checker.machine.named.state) do
      if name:sub(1, #layer.prefix + 1) == layer.prefix .. "." then
        include(found, { [name:sub(#layer.prefix + 2)] = state })
      end
    end
    include(found, layer.template and { [layer.template] = layer.checker.program.templates[layer.template] })
  end
end

---The names of one kind that can be written in a scope.
---@param scope Scope
---@param kind "value"|"type"|"template"|"machine"|"state"|"event"|"output"|"member"|"input"|"status"|"authority"
---@return table<string, Span>
function References:visible(scope, kind)
  local checker, found = scope.checker, {}
  local layer = scope ---@type Scope?
  while layer do
    include(found, kind == "value" and layer.values or nil)
    include_template_names(found, layer, kind)
    layer = layer.parent
  end
  local declared = { type = checker.types, template = checker.program.templates, machine = checker.program.machines }
  include(found, declared[kind] or checker.machine.named[kind])
  for name, span in pairs(kind == "event" and self.exposed[checker] or {}) do
    found[name] = found[name] or span
  end
  return found
end

return references
