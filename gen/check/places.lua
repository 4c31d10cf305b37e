-- Checks what stands on the left of an assignment.

local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")
local text = require("syntax.text")
local types = require("base.types")

local places = {}

local FIXES = {
  param = "only C or a script changes it; copy it into a 'var' first",
  parameter = "copy it into a 'var' first",
  ["loop's variable"] = "the loop counts by itself; copy it into a 'var' first",
}

---@param scope Scope
---@param span Span
---@param name string
---@param what string
local function refuse(scope, span, name, what)
  local fix = what == "status" and ("write 'apply %s' or 'clear %s'"):format(name, name) or FIXES[what]
  scope
    :error("not-assignable", span, "'%s' is %s %s, and cannot be assigned", name, what:find("^a") and "an" or "a", what)
    :help(fix)
end

---@param place Expr
---@param var Variable|Local
---@return boolean
local function is_in_an_index(place, var)
  local count = 0
  expr.each(place, function(node)
    count = count + ((node.var or node.variable) == var and 1 or 0)
  end)
  return count > 1
end

---@param scope Scope
---@param node Ast an element or a member
---@return Expr?
local function part(scope, node)
  local outermost, reads = node, scope.checker.machine.reads
  while outermost.tag ~= "name" and outermost.value do
    outermost = outermost.value
  end
  local meaning = outermost.name and scope:value(outermost.name.text)
  local var = meaning and (meaning.kind == "variable" or meaning.kind == "local") and meaning.subject
  local was_read, place = var and reads[var], scope:check(node)
  local root, is_pointed_to = expr.root_of(place)
  if place.type == types.error then
    return nil
  elseif is_pointed_to and (root.type.pointee or ""):find("%f[%w_]const%f[^%w_]") then
    scope:error("not-assignable", node.span, "C declares what this points to as '%s'", root.type.pointee)
  elseif is_pointed_to or root.tag == "var" or root.tag == "local" and not root.variable.role then
    if var and not is_pointed_to and not is_in_an_index(place, var) then
      reads[var] = was_read
    end
    return place
  elseif root.path then
    scope
      :error("not-assignable", node.span, "an owner may read its member's '%s', but not write it", root.inner.name)
      :help("send the member an event, or bind the variable where the member is declared")
  else
    local what = root.variable and root.variable.role or root.tag == "param" and "parameter" or root.tunable and "param"
    refuse(scope, node.span, text.of(outermost), what or root.tag == "const" and "constant" or "value")
  end
  return nil
end

---A variable, perhaps through the arguments of templates, or a part of one.
---@param scope Scope
---@param node Ast
---@return Expr? place nil once an error is reported
function places.assignable(scope, node)
  if node.tag ~= "name" then
    return part(scope, node)
  end
  local name, meaning = node.name, scope:use(node.name)
  while meaning and meaning.kind == "argument" and meaning.node.tag == "name" do
    meaning = meaning.scope:value(meaning.node.name.text)
  end
  if not meaning then
    scope:unknown_value("variable", name)
  elseif meaning.kind == "variable" then
    return expr.read(meaning.subject)
  elseif meaning.kind == "local" and not meaning.subject.role then
    return expr.of_local(meaning.subject)
  elseif meaning.kind == "argument" and (meaning.node.tag == "member" or meaning.node.tag == "element") then
    return part(meaning.scope:of(scope.state), meaning.node)
  else
    local what = meaning.kind == "argument" and "argument that is not a variable"
      or meaning.kind == "local" and meaning.subject.role
      or meaning.kind == "subroutine" and meaning.node.tag
      or meaning.kind == "tunable" and "param"
    refuse(scope, name.span, name.text, what or meaning.kind)
  end
  return nil
end

---Keeps each index and pointer of a place in a local, so that reading and then writing it calls nothing twice.
---@param place Expr
---@param before Stmt[] gets the locals
---@return Expr
function places.pinned(place, before)
  local function kept(node)
    if node.tag == "const" then
      return node
    end
    local read = expr.of_local({ name = node.type.kind == "ptr" and "pointer" or "index", type = node.type })
    before[#before + 1] = stmt.new.declare(read, node)
    return read
  end
  if not place.operands then
    return place
  end
  local outer, index = place.operands[1], place.operands[2]
  outer = outer.type.kind == "ptr" and kept(outer) or places.pinned(outer, before)
  return list.with(place, { operands = { outer, index and kept(index) } })
end

---A place that has just been found, so that its tests have passed.
---@param place Expr
---@return Expr
function places.read_again(place)
  return expr.rewrite(place, function(node)
    return node.tag == "checked" and node.operands[1] or nil
  end)
end

return places
