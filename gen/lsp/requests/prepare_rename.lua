-- `textDocument/prepareRename`: the name that a rename here would change, as a spec writes it.

local caret = require("lsp.caret")
local text = require("syntax.text")

---@param server Server
---@param params any
---@return table?
return function(server, params)
  local at = caret.of(server.workspace, params)
  local occurrence = at and select(2, at:resolve())
  return occurrence
    and {
      range = server.documents:range(occurrence.span),
      placeholder = text.name(occurrence.name.text:sub(occurrence.first, occurrence.last)),
    }
end
