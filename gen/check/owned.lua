-- Types what an owner reads of its members: `seats[i].id`, `in(seats[i].eating)` and `count(seats)`.

local conversions = require("check.conversions")
local expr = require("base.expr")
local list = require("base.list")
local text = require("syntax.text")
local types = require("base.types")

local owned = {}

---The way to one instance, or to all those of an array.
---@class Owned
---@field path Member[]
---@field names Name[] as they are written
---@field indices table<integer, Ast> by place in the path
---@field is_all? boolean the last member is an array, and has no index

---What an expression stands for, if that is a member. Nothing is reported.
---@param scope Scope
---@param node Ast
---@return Owned?
local function denoted(scope, node)
  if node.tag == "name" then
    local meaning = scope:value(node.name.text)
    local member = meaning and meaning.kind == "member" and meaning.subject
    return member and { path = { member }, indices = {}, names = { node.name }, is_all = member.is_array } or nil
  end
  local outer = (node.tag == "member" or node.tag == "element") and denoted(scope, node.value)
  if outer and node.tag == "element" and outer.is_all then
    outer.indices[#outer.path], outer.is_all = node.index, nil
    return outer
  end
  local inner = outer
    and node.member
    and not outer.is_all
    and outer.path[#outer.path].machine.named.member[node.member.text]
  if outer and inner then
    outer.path[#outer.path + 1], outer.names[#outer.path + 1], outer.is_all = inner, node.member, inner.is_array
    return outer
  end
  return nil
end

---@param scope Scope
---@param found Owned
---@param tag string
---@param type Type
---@param inner? Variable|State
---@return Expr
local function reading(scope, found, tag, type, inner)
  local operands = {}
  for place, member in ipairs(found.path) do
    scope:refer(found.names[place], member.span)
    operands[#operands + 1] = found.indices[place] and conversions.instance_number(scope, member, found.indices[place])
  end
  return list.index(operands, expr.ERROR) and expr.ERROR
    or list.with(expr.new[tag](type, operands, found.path), { inner = inner })
end

---@param scope Scope
---@param node Ast
---@param found Owned
---@return boolean
local function is_one(scope, node, found)
  if found.is_all then
    local written = text.of(node)
    scope
      :error("type-mismatch", node.span, "'%s' is an array of machines", written)
      :help(("say which one: %s[0]"):format(written))
  end
  return not found.is_all
end

---@param scope Scope
---@param node Ast `VALUE.NAME`
---@return Expr? read nil if the value is no member
function owned.variable(scope, node)
  local found = denoted(scope, node.value)
  if not (found and is_one(scope, node.value, found)) then
    return found and expr.ERROR
  end
  local machine, name, vars = found.path[#found.path].machine, node.member, {}
  for _, var in ipairs(machine.root.vars) do
    vars[var.name] = var
  end
  local var = vars[name.text]
  if var then
    scope:refer(name, var.span)
    machine.reads[var] = true
    return reading(scope, found, "owned_var", var.type, var)
  elseif machine.named.state[name.text] then
    scope
      :error("unknown-name", name.span, "'%s' is a state, not a value", name.text)
      :help(("ask whether it is active with in(%s)"):format(text.of(node)))
  else
    scope:unknown(("variable of '%s',"):format(machine.name), name, vars)
  end
  return expr.ERROR
end

---A dotted name as the members that it could be.
---@param name Name
---@return Ast
local function as_members(name)
  local node, is_plain = nil, name.span.to - name.span.from + 1 == #name.text
  for from, word, to in name.text:gmatch("()([^.]+)()") do
    local part = {
      text = word,
      span = is_plain and name.span.source:span(name.span.from + from - 1, name.span.from + to - 2) or name.span,
    }
    node = node and { tag = "member", span = name.span, value = node, member = part }
      or { tag = "name", span = part.span, name = part }
  end
  return node or { tag = "null" }
end

---@param scope Scope
---@param node Ast `in(...)`
---@return Expr? test nil if it names no member's state
function owned.activity(scope, node)
  if not scope.checker.machine.members[1] or node.name and scope.checker.machine.named.state[node.name.text] then
    return nil
  end
  local outer, name = node.value or as_members(node.name), nil
  local found = denoted(scope, outer)
  while not found and outer.tag == "member" do
    local span = name and name.span.source:span(outer.member.span.from, name.span.to) or outer.member.span
    name, outer = { text = outer.member.text .. (name and "." .. name.text or ""), span = span }, outer.value
    found = denoted(scope, outer)
  end
  if not (found and name and is_one(scope, outer, found)) then
    return found and name and expr.ERROR or nil
  end
  local machine = found.path[#found.path].machine
  local state = machine.named.state[name.text]
  if not state or state.history then
    scope:unknown(("state of '%s',"):format(machine.name), name, machine.named.state)
    return expr.ERROR
  end
  scope:refer(name, state.span)
  return reading(scope, found, "owned_in", types.bool, state)
end

---@param scope Scope
---@param node Ast the argument of `count`
---@return Expr
function owned.count(scope, node)
  local found = denoted(scope, node)
  local member = found and found.path[#found.path]
  if not (found and member) or found.indices[#found.path] then
    if scope:check(node).type ~= types.error then
      scope:error("type-mismatch", node.span, "expected a member"):help("the length of an array is len(...)")
    end
    return expr.ERROR
  end
  local counted = reading(scope, found, "owned_count", types.narrowest(0, member.count))
  return counted == expr.ERROR and counted or list.with(counted, { low = 0, high = member.count })
end

---@param scope Scope
---@param node Ast
---@return integer? count of the instances, if it is an array of members
function owned.length(scope, node)
  local found = denoted(scope, node)
  if found and found.is_all then
    scope:refer(found.names[1], found.path[1].span)
  end
  return found and found.is_all and found.path[#found.path].count or nil
end

return owned
