-- What the editor has announced that it understands. It is sent nothing else.

local list = require("base.list")
local rpc = require("lsp.rpc")

---@class Client
---@field can_watch boolean files, when asked to
---@field can_prepare_rename boolean
---@field takes_actions boolean code actions that carry their edits
---@field takes_preferred boolean among those
---@field takes_markdown boolean in a hover
---@field takes_outline_tree boolean
---@field takes_related boolean places of a diagnostic
---@field takes_diagnostic_versions boolean
---@field takes_edit_versions boolean
---@field encodings any[]
---@field tags table<any, integer> of diagnostics
---@field outline_kinds table<any, integer>
---@field completion_kinds table<any, integer>

-- An editor that lists no kinds knows those of the protocol's first version.
local FIRST_KINDS = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18 }
local FORMATS = list.words("markdown plaintext")

---@param capabilities any
---@return Client
return function(capabilities)
  local document = rpc.optional(capabilities, "textDocument")
  local function has(...)
    return rpc.optional(...) == true
  end
  local function listed(...)
    local values = rpc.optional(...)
    return type(values) == "table" and values or nil
  end
  local format = list.find(listed(document, "hover", "contentFormat") or {}, function(name)
    return FORMATS[name]
  end)
  return {
    can_watch = has(capabilities, "workspace", "didChangeWatchedFiles", "dynamicRegistration"),
    can_prepare_rename = has(document, "rename", "prepareSupport"),
    takes_actions = listed(document, "codeAction", "codeActionLiteralSupport") ~= nil,
    takes_preferred = has(document, "codeAction", "isPreferredSupport"),
    takes_markdown = format == "markdown",
    takes_outline_tree = has(document, "documentSymbol", "hierarchicalDocumentSymbolSupport"),
    takes_related = has(document, "publishDiagnostics", "relatedInformation"),
    takes_diagnostic_versions = has(document, "publishDiagnostics", "versionSupport"),
    takes_edit_versions = has(capabilities, "workspace", "workspaceEdit", "documentChanges"),
    encodings = listed(capabilities, "general", "positionEncodings") or {},
    tags = list.places(listed(document, "publishDiagnostics", "tagSupport", "valueSet") or {}),
    outline_kinds = list.places(listed(document, "documentSymbol", "symbolKind", "valueSet") or FIRST_KINDS),
    completion_kinds = list.places(listed(document, "completion", "completionItemKind", "valueSet") or FIRST_KINDS),
  }
end
