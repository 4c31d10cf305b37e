-- `textDocument/references`: every place in the workspace that names a symbol.

local caret = require("lsp.caret")
local family = require("lsp.family")
local list = require("base.list")
local rpc = require("lsp.rpc")

---@param server Server
---@param params any
---@return table[]?
return function(server, params)
  local at = caret.mended(server.workspace, params)
  local symbols = at and at:symbols() or {}
  local wants_declarations = rpc.optional(params, "context", "includeDeclaration")
  return symbols[1]
    and list.map(family(assert(at).workspace, symbols).occurrences, function(occurrence)
      return (wants_declarations or not occurrence.declares) and server.documents:location(occurrence.span) or nil
    end)
end
