-- `initialize`: agrees on an encoding, notes the workspace's folders, and says what the server can do.

local documents = require("lsp.documents")
local list = require("base.list")
local read_client = require("lsp.client")
local rpc = require("lsp.rpc")
local uri = require("lsp.uri")
local workspace = require("lsp.workspace")

local ENCODINGS = list.words("utf-8 utf-16 utf-32")
local INCREMENTAL = 2

---@param value any
---@return any[]
local function as_list(value)
  return type(value) == "table" and value or {}
end

---@param server Server
---@param params any
---@return table
return function(server, params)
  server.client = read_client(rpc.optional(params, "capabilities"))
  local encoding = list.find(server.client.encodings, function(offered)
    return ENCODINGS[offered]
  end) or "utf-16"
  server.documents = documents.new(encoding)
  server.workspace = workspace.new(server.documents, server.surroundings)
  local roots = list.map(as_list(rpc.optional(params, "workspaceFolders")), function(folder)
    return rpc.field(folder, "uri", "string")
  end)
  roots[1] = roots[1] or rpc.optional(params, "rootUri") or rpc.optional(params, "rootPath")
  for _, root in ipairs(roots) do
    server.workspace.folders[uri.to_path(tostring(root))] = true
  end
  server.phase = "serving"
  return {
    serverInfo = { name = "detent" },
    capabilities = {
      positionEncoding = encoding,
      textDocumentSync = { openClose = true, change = INCREMENTAL, save = true },
      codeActionProvider = server.client.takes_actions,
      completionProvider = { triggerCharacters = { "." } },
      definitionProvider = true,
      documentFormattingProvider = true,
      documentSymbolProvider = true,
      hoverProvider = true,
      referencesProvider = true,
      renameProvider = server.client.can_prepare_rename and { prepareProvider = true } or true,
      workspace = { workspaceFolders = { supported = true, changeNotifications = true } },
    },
  }
end
