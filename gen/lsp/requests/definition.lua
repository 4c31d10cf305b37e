-- `textDocument/definition`: where a name is declared, or the file of an `import`.

local caret = require("lsp.caret")
local list = require("base.list")

---@param server Server
---@param params any
---@return table[]?
return function(server, params)
  local at = caret.mended(server.workspace, params)
  if not at then
    return nil
  end
  for node, file in pairs(at.index.file.imported) do
    if node.span.from <= at.offset and at.offset <= node.span.to + 1 then
      return { server.documents:location(file.source:span(1, 0)) }
    end
  end
  local locations = list.map(at:symbols(), function(symbol)
    return server.documents:location(symbol.name.span)
  end)
  return locations[1] and locations
end
