-- Works out the authorities under which a row, an action or a function may read all that it does.

local expr = require("base.expr")
local stmt = require("base.stmt")

local readers = {}

---Visits each expression node that a block reads. What a store writes into is not read.
---@param block Stmt[]
---@param visit fun(node: Expr)
function readers.each_read(block, visit)
  stmt.each(block, function(node)
    local roots = stmt.expressions(node)
    if node.tag == "store" then
      local place = table.remove(roots, 1)
      while place.tag == "member" or place.tag == "element" do
        roots[#roots + 1], place = place.operands[2], place.operands[1]
        roots[#roots + 1] = place.type.kind == "ptr" and place or nil
      end
    end
    for _, root in ipairs(roots) do
      expr.each(root, visit)
    end
  end)
end

---Leaves to `reader` only the authorities that may read a node too.
---@param reader { readers: table<Named, boolean>? }
---@param node Expr
function readers.narrow(reader, node)
  local theirs = node.tag == "var" and node.var.readers or node.subroutine and node.subroutine.readers
  if theirs then
    local allowed = {}
    for authority in pairs(reader.readers or theirs) do
      allowed[authority] = theirs[authority]
    end
    reader.readers = allowed
  end
end

return readers
