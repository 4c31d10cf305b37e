-- One-line canonical text of syntax, for comments, labels and messages. It does not depend on a spec's layout.

local cursor = require("syntax.cursor")
local list = require("base.list")
local union = require("base.union")
local value = require("base.value")

local text = {}

---A state or event name, quoted if it has to be.
---@param name string
---@return string
function text.name(name)
  if name:find("^[A-Za-z_][A-Za-z0-9_]*$") and not cursor.RESERVED[name] then
    return name
  end
  for part in (name .. "."):gmatch("(.-)%.") do
    if not part:find("^[A-Za-z_][A-Za-z0-9_]*$") or cursor.RESERVED[part] then
      return value.quote(name)
    end
  end
  return name
end

---@param names Name[]
---@return string
function text.names(names)
  if #names == 1 then
    return text.name(names[1].text)
  end
  return table.concat(
    list.map(names, function(name)
      return text.name(name.text)
    end),
    ", "
  )
end

---@param name Name
---@param spell? fun(name: string): string
---@return string text the name where it is declared, with its old names
function text.declared(name, spell)
  local all = list.map(list.join({ name }, name.was), function(each)
    return (spell or text.name)(each.text)
  end)
  return table.concat(all, " was ")
end

---@param type TypeName
---@return string
function text.type(type)
  local pointee = type.pointee and value.quote(type.pointee) or type.target and type.target.text
  local lengths = list.map(type.lengths or {}, function(length)
    return "[" .. text.of(length) .. "]"
  end)
  return (pointee and "ptr " .. pointee or type.text) .. table.concat(lengths)
end

---@param low Ast
---@param high Ast
---@return string
local function interval(low, high)
  -- A blank keeps the point of `1.` apart from the two that follow.
  return text.of(low):gsub("%.$", ". ") .. ".." .. text.of(high)
end

---@param range? AstRange
---@return string clause to follow a type
function text.range(range)
  if not range then
    return ""
  end
  local parts = list.map(range.parts, function(part)
    return part.high and interval(part.low, part.high) or text.of(part.low)
  end)
  return " in " .. (range.is_set and "{" .. table.concat(parts, ", ") .. "}" or parts[1])
end

---@param args Ast[]
---@return string
function text.arguments(args)
  return "(" .. table.concat(list.map(args, text.of), ", ") .. ")"
end

---@param bindings { name: Name, value: Ast }[]
---@return string
function text.bindings(bindings)
  local parts = list.map(bindings, function(binding)
    return binding.name.text .. " = " .. text.of(binding.value)
  end)
  return parts[1] and "(" .. table.concat(parts, ", ") .. ")" or ""
end

---@param body Ast[]
---@return string
function text.block(body)
  return #body == 0 and "{}" or "{ " .. table.concat(list.map(body, text.of), "; ") .. " }"
end

---@param node Ast
---@return string
local function spelling(node)
  return node.text
end

---@param node Ast
---@return string
local function keyword_and_name(node)
  return node.tag .. " " .. (node.how and node.how .. " " or "") .. text.name(node.name.text)
end

---@type table<string, fun(node: Ast): string>
local FORMS = union.cases("syntax", {
  integer = spelling,
  float = spelling,
  duration = spelling,
  string = function(node)
    return value.quote(node.value)
  end,
  boolean = function(node)
    return tostring(node.value)
  end,
  null = function()
    return "null"
  end,
  elapsed = function()
    return "elapsed"
  end,
  name = function(node)
    return node.name.text
  end,
  member = function(node)
    local member = node.member.text
    return text.of(node.value) .. "." .. (cursor.RESERVED[member] and member or text.name(member))
  end,
  element = function(node)
    return text.of(node.value) .. "[" .. text.of(node.index) .. "]"
  end,
  array = function(node)
    return "[" .. table.concat(list.map(node.args, text.of), ", ") .. "]"
  end,
  named = function(node)
    return node.name.text .. " = " .. text.of(node.value)
  end,
  active = function(node)
    return "in(" .. (node.value and text.of(node.value) or text.name(node.name.text)) .. ")"
  end,
  call = function(node)
    return node.name.text .. text.arguments(node.args)
  end,
  cast = function(node)
    return text.type(node.type) .. text.arguments({ node.value })
  end,
  group = function(node)
    return text.arguments({ node.value })
  end,
  unary = function(node)
    local is_spaced = node.op == "not" or node.value.tag == "unary"
    return node.op .. (is_spaced and " " or "") .. text.of(node.value)
  end,
  binary = function(node)
    return text.of(node.left) .. " " .. node.op .. " " .. text.of(node.right)
  end,
  choice = function(node)
    return text.of(node.condition) .. " ? " .. text.of(node.left) .. " : " .. text.of(node.right)
  end,
  assign = function(node)
    return text.of(node.place) .. " " .. node.op .. " " .. text.of(node.value)
  end,
  var = function(node)
    return ("var %s: %s%s"):format(
      node.name.text,
      text.type(node.type),
      node.value and " = " .. text.of(node.value) or ""
    )
  end,
  ["for"] = function(node)
    return ("for %s in %s %s"):format(node.name.text, interval(node.left, node.right), text.block(node.body))
  end,
  ["return"] = function(node)
    return node.value and "return " .. text.of(node.value) or "return"
  end,
  branch = function(node)
    local parts = list.map(node.branches, function(branch)
      return "if " .. text.of(branch.condition) .. " " .. text.block(branch.body)
    end)
    parts[#parts + 1] = node.otherwise and text.block(node.otherwise)
    return table.concat(parts, " else ")
  end,
  raise = function(node)
    local args = node.args and text.arguments(node.args) or ""
    return keyword_and_name(node) .. args .. (node.delay and " after " .. text.of(node.delay) or "")
  end,
  emit = function(node)
    return keyword_and_name(node) .. (node.args and text.arguments(node.args) or "")
  end,
  send = function(node)
    local index, args = node.index and "[" .. text.of(node.index) .. "]", node.args and text.arguments(node.args)
    return ("send %s%s.%s%s"):format(node.name.text, index or "", text.name(node.member.text), args or "")
  end,
  spawn = function(node)
    return "spawn " .. node.name.text .. text.bindings(node.bindings)
  end,
  cancel = keyword_and_name,
  request = keyword_and_name,
  apply = function(node)
    return keyword_and_name(node) .. (node.duration and " for " .. text.of(node.duration) or "")
  end,
  clear = keyword_and_name,
})

---@param node Ast an expression or a statement
---@return string
function text.of(node)
  return FORMS[node.tag](node)
end

---@param row Ast
---@return string
function text.trigger(row)
  local detail = row.value and text.of(row.value) or row.names and text.names(row.names) or row.result
  detail = detail or row.trigger == "on" and "*"
  return detail and row.trigger .. " " .. detail or row.trigger
end

---@param target AstTarget
---@return string
function text.target(target)
  local how, names = target.how and target.how .. " " or "", text.names(target.names)
  return target.mode == "return" and "return" or (target.mode and target.mode .. " " or "") .. how .. names
end

---@param row Ast
---@return string text without the label
function text.row(row)
  return text.trigger(row)
    .. (row.guard and " if " .. text.of(row.guard) or "")
    .. (row.body and " do " .. text.block(row.body) or "")
    .. (row.target and " -> " .. text.target(row.target) or row.continues and " continue" or "")
end

return text
