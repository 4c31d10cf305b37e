-- `textDocument/documentSymbol`: the outline, as a tree if the editor takes one.

local documents = require("lsp.documents")
local list = require("base.list")
local symbols = require("lsp.symbols")
local text = require("syntax.text")

local VARIABLE = 13

---@param server Server
---@param params any
---@return table[]?
return function(server, params)
  local index, flat = server.workspace:mended():index(documents.path_in(params)), {}
  local function convert(symbol)
    local kind = symbols.KINDS[symbol.kind].outline
    if not kind then
      return nil
    end
    kind = server.client.outline_kinds[kind] and kind or VARIABLE
    -- The protocol forbids a name of blanks.
    local name = symbol.name.text:find("%S") and symbol.name.text or text.name(symbol.name.text)
    local location, container = server.documents:location(symbol.span), symbol.parent and symbol.parent.name.text
    flat[#flat + 1] = { name = name, kind = kind, location = location, containerName = container }
    return {
      name = name,
      kind = kind,
      detail = symbols.signature(symbol):match("[^\n]*"),
      range = location.range,
      selectionRange = server.documents:range(symbol.name.span),
      children = list.map(symbol.children, convert),
    }
  end
  local tree = index and list.map(index.outline, convert)
  return tree and (server.client.takes_outline_tree and tree or flat)
end
