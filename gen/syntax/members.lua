-- Parses members, and the statements by which machines talk.

local expressions = require("syntax.expressions")
local renames = require("syntax.renames")

local members = {}

---@param p Cursor
---@return { name: Name, value: Ast }
local function binding(p)
  local name = p:name("a variable of that machine")
  return { name = name, value = expressions.definition(p) }
end

---The values for another machine's variables, if any are given.
---@param p Cursor
---@return { name: Name, value: Ast }[]
function members.bindings(p)
  return p:at("(") and p:parenthesised(binding, "a variable") or {}
end

---Reads what follows `member`.
---@param p Cursor
---@return table
---@return string tag
function members.declaration(p)
  local fields = { name = renames.declared(p, p.name, "a name for the member") }
  p:expect(":", "a member is declared with 'name: machine', or 'name: machine[5]'")
  fields.machine = p:name("a machine")
  fields.count = p:at("[") and expressions.subscript(p) or nil
  fields.bindings = members.bindings(p)
  fields.is_spawned = p:accept("spawned") and true
  if p:at("[") or p:at("(") then
    p:unexpected("the end of the member", "it is written 'member name: machine[5](variable = value) spawned'")
  end
  return fields, "owns"
end

---Reads `M.E` or `M[i].E`, in a spec or a script.
---@param p Cursor
---@return { name: Name, index: Ast?, member: Name }
function members.address(p)
  local name = p:name("a member")
  local index = p:at("[") and expressions.subscript(p) or nil
  local own = not (index or p:at("to")) and ("; for the machine's own event, write 'raise %s'"):format(name.text)
  p:expect(".", "a message is written 'send MEMBER.EVENT'" .. (own or ""))
  return { name = name, index = index, member = p:free_name("an event of the member") }
end

---Each reads what follows its keyword.
---@type table<string, fun(p: Cursor): table>
members.STATEMENTS = {
  emit = function(p)
    return { name = p:free_name("an output"), args = p:at("(") and expressions.arguments(p) or nil }
  end,
  send = function(p)
    local fields = members.address(p) --[[@as table]]
    fields.args = p:at("(") and expressions.arguments(p) or nil
    if p:at("after") then
      p:fail(
        "other-notation",
        p.token,
        "a message cannot be delayed",
        "'raise' an event 'after' that time, and send from its row"
      )
    end
    return fields
  end,
  spawn = function(p)
    local name = p:name("a member")
    if p:at("[") then
      p:fail("other-notation", p.token, "'spawn' starts the lowest free instance", "leave out the index")
    end
    return { name = name, bindings = members.bindings(p) }
  end,
}

return members
