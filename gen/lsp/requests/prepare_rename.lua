-- `textDocument/prepareRename`: the name that a rename here would change, as a spec writes it.

local caret = require("lsp.caret")
local symbols = require("lsp.symbols")

---@param server Server
---@param params any
---@return table?
return function(server, params)
  local at = caret.of(server.workspace, params)
  if not at then
    return nil
  end
  local found, occurrence = at:resolve()
  return occurrence
    and {
      range = server.documents:range(occurrence.span),
      placeholder = symbols.spelling(found[1], occurrence.name.text:sub(occurrence.first, occurrence.last)),
    }
end
