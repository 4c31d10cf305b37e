-- Names a piece of the step by what it does, so that the name holds for every row that shares it.

local list = require("base.list")
local types = require("base.types")
local walk = require("ir.walk")

local MOST_WORDS = 5
local OPERATORS = {
  ["<"] = "below",
  ["<="] = "up_to",
  [">"] = "above",
  [">="] = "from",
  ["=="] = "is",
  ["!="] = "not",
  ["not"] = "not",
  ["+"] = "plus",
  ["-"] = "minus",
}

---@param node table an expression, or an assignment
---@return string?
local function word_for(node)
  local subject = node.symbol and node.symbol.subject
  if node.var and (node.var.position or 0) > 0 then
    return node.var.name .. node.var.position
  end
  local named = node.var
    or node.callee
    or node.constant
    or node.field
    or node.state
    or node.proc
    or subject and (subject.region or subject)
    or node.tag == "local" and not node.is_held and node
  local member = node.tag == "const" and node.type.members and types.member_of(node.type, node.value)
  return named and named.name or member or node.tag == "const" and tostring(node.value):match("^[%w_]+$") or nil
end

---@param first string? word
---@param body Stmt[]
---@return string
return function(first, body)
  local words = { first }
  local function add(word)
    words[#words + 1] = #words <= MOST_WORDS and not list.index(words, word) and word or nil
  end
  local function visit(node)
    add(word_for(node))
    -- An argument's own name says enough.
    for index, operand in ipairs(not (node.field and node.field.index) and node.operands or {}) do
      add(index == #node.operands and OPERATORS[node.op] or nil)
      visit(operand)
    end
  end
  walk.each(body, function(node)
    add(node.var and word_for(node))
    visit(node.target or {})
    visit(node.value or node.branches and node.branches[1].condition or {})
  end)
  return table.concat(words, "_")
end
