-- Makes up a machine that uses every declaration which nothing else does, so that an editor learns their names too.

local ast = require("syntax.ast")
local list = require("base.list")
local source = require("base.source")

local SHARED = list.words("const tunable condition hook extern function enum struct")

---@param program ProgramChecker
---@return Ast machine whose own names are in no file
return function(program)
  local nowhere, items = source.new("", ""):span(1), {}
  local function argument()
    return ast.node("string", nowhere, { value = "" })
  end
  for index, node in ipairs(program.items) do
    local is_left = node.name and not program.references.is_used[node.name.span]
    if is_left and node.tag == "template" then
      local call = { name = { text = node.name.text, span = nowhere }, args = list.map(node.params, argument) }
      local name = { text = "\0" .. index, span = nowhere }
      table.insert(
        items,
        ast.node("state", nowhere, { name = name, items = {}, use = ast.node("call", nowhere, call) })
      )
    elseif is_left and SHARED[node.tag] then
      table.insert(items, node)
    end
  end
  return ast.node("machine", nowhere, { name = { text = "leftovers", span = nowhere }, items = items })
end
