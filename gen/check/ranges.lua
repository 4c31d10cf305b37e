-- Checks the ranges that a spec, or an option, declares for what comes from the host.

local cursor = require("syntax.cursor")
local domain = require("base.domain")
local expressions = require("check.expressions")
local list = require("base.list")
local syntax = require("syntax.expressions")
local types = require("base.types")
local value = require("base.value")

local ranges = {}

local LISTABLE = list.words("int float enum bool")

---@param scope Scope
---@param part AstInterval
---@param type Type
---@param is_tuned? boolean a float may then have two ends as well
---@return Interval?
local function interval(scope, part, type, is_tuned)
  if part.high and type.kind ~= "int" and not (is_tuned and type.kind == "float") then
    scope
      :error("bad-range", part.span, "'..' is for integers, and this is %s", type.name)
      :help("list the values, as in {a, b}")
    return nil
  end
  local low = expressions.constant(scope, part.low, type, "a range")
  local high = part.high and expressions.constant(scope, part.high, type, "a range") or low
  if low.type == types.error or high.type == types.error then
    return nil
  elseif low.value ~= low.value or high.value ~= high.value then
    scope:error("bad-range", part.span, "a range cannot hold NaN")
    return nil
  elseif part.high and value.binary(">", low.value, high.value, type) then
    local first, last = value.show(low.value, type), value.show(high.value, type)
    scope
      :error("bad-range", part.span, "%s..%s is empty", first, last)
      :help(("write the lower end first: %s..%s"):format(last, first))
    return nil
  end
  return { low = low.value, high = high.value }
end

---@param scope Scope
---@param range? AstRange
---@param type Type
---@param is_tuned? boolean
---@return Domain?
local function checked(scope, range, type, is_tuned)
  if not range or type == types.error then
    return nil
  elseif not LISTABLE[type.kind] then
    scope:error("bad-range", range.span, "%s has no range", type.name):help("only numbers, enums and bool have one")
    return nil
  elseif #range.parts == 0 then
    scope:error("bad-range", range.span, "this range is empty"):help("list at least one value")
    return nil
  end
  local errors = scope.checker.report.errors
  local intervals = list.map(range.parts, function(part)
    return interval(scope, part, type, is_tuned)
  end)
  return #intervals == #range.parts and scope.checker.report.errors == errors and domain.of(intervals, type) or nil
end

---@param scope Scope
---@param node Ast
---@param var Variable|Tunable
local function check_variable(scope, node, var)
  var.domain = checked(scope, node.range, var.type, node.tag == "tunable")
  local initial = var.initial
  if
    var.domain
    and initial
    and initial.type ~= types.error
    and not domain.contains(var.domain, initial.value, var.type)
  then
    local format, shown = "'%s' starts at %s, which is not in %s", value.show(initial.value, var.type)
    scope
      :error("bad-range", (node.value or node.name).span, format, var.name, shown, domain.show(var.domain, var.type))
      :help(("start it inside the range, as with '= %s'"):format(value.show(var.domain[1].low, var.type)))
  end
end

---Gives the machine's variables, event parameters and functions their domains.
---@param scope Scope where `items` are declared
---@param items Ast[]
function ranges.check(scope, items)
  local top = scope.checker.top
  for _, node in ipairs(items) do
    local meaning = node.range and scope.values[node.name.text]
    local subject = meaning and meaning.span == node.name.span and meaning.subject
    if subject and (node.tag == "var" or node.tag == "tunable") then
      check_variable(top, node, subject)
    elseif subject then
      subject.domain = checked(top, node.range, subject.type)
    end
    for _, declared in ipairs(node.tag == "events" and node.items or {}) do
      local event = scope.checker.machine.named.event[declared.name.text]
      for index, param in ipairs(event.span == declared.name.span and event.params or {}) do
        param.domain = checked(top, declared.params[index].range, param.type)
      end
    end
  end
end

---Reads a source that holds only what a spec would write after `in`.
---@param scope Scope
---@param source Source
---@param type Type
---@param is_tuned? boolean
---@return Domain?
function ranges.read(scope, source, type, is_tuned)
  local report = scope.checker.report
  local errors, p = report.errors, cursor.new(source, report)
  local range = p:item(function()
    local found = syntax.range(p)
    return p.token.kind == "end" and found or p:unexpected("the end of the range")
  end)
  return report.errors == errors and checked(scope, range, type, is_tuned) or nil
end

return ranges
