-- The language server: its life cycle, and which module answers which message. Messages are served one at a time,
-- and no fault in one ends the server.

local diagnostics = require("lsp.diagnostics")
local documents = require("lsp.documents")
local initialize = require("lsp.requests.initialize")
local is_out_of_memory = require("base.exhaustion")
local list = require("base.list")
local rpc = require("lsp.rpc")
local uri = require("lsp.uri")

---@class Server
---@field connection Connection
---@field surroundings Surroundings
---@field phase "new"|"serving"|"shut down"
---@field client Client
---@field documents Documents
---@field workspace Workspace
---@field is_stale? boolean diagnostics may have changed since they were sent
---@field is_slow? boolean working them out took long enough to hold up typing
local Server = {}
Server.__index = Server

local lsp = {}

local SLOW_SECONDS = 0.1
local LOG_ERROR = 1

---@type table<string, fun(server: Server, params: any): any>
local REQUESTS = {
  initialize = initialize,
  ["textDocument/codeAction"] = require("lsp.requests.code_action"),
  ["textDocument/completion"] = require("lsp.requests.completion"),
  ["textDocument/definition"] = require("lsp.requests.definition"),
  ["textDocument/documentSymbol"] = require("lsp.requests.document_symbol"),
  ["textDocument/formatting"] = require("lsp.requests.formatting"),
  ["textDocument/hover"] = require("lsp.requests.hover"),
  ["textDocument/prepareRename"] = require("lsp.requests.prepare_rename"),
  ["textDocument/references"] = require("lsp.requests.references"),
  ["textDocument/rename"] = require("lsp.requests.rename"),
  shutdown = function(server)
    server:publish()
    server.phase = "shut down"
  end,
}

---@param server Server
local function files_changed(server)
  server.workspace.listings = {}
end

---After any of these, diagnostics are brought up to date.
---@type table<string, fun(server: Server, params: any)>
local NOTIFICATIONS = {
  initialized = function(server)
    if server.client.can_watch then
      local options = { watchers = { { globPattern = "**/*.hsm" } } }
      local watch = { id = "specs", method = "workspace/didChangeWatchedFiles", registerOptions = options }
      server.connection:send({ id = 1, method = "client/registerCapability", params = { registrations = { watch } } })
    end
  end,
  ["textDocument/didOpen"] = function(server, params)
    server.documents:add(params)
  end,
  ["textDocument/didChange"] = function(server, params)
    server.documents:change(params)
  end,
  ["textDocument/didClose"] = function(server, params)
    server.documents.open[documents.path_in(params)] = nil
    server:notify("textDocument/publishDiagnostics", { uri = params.textDocument.uri, diagnostics = {} })
  end,
  ["textDocument/didSave"] = function(server, params)
    local document = server.documents.open[documents.path_in(params)] or {}
    document.is_edited, document.published = nil, nil
    files_changed(server)
  end,
  ["workspace/didChangeWatchedFiles"] = files_changed,
  ["workspace/didChangeWorkspaceFolders"] = function(server, params)
    for _, change in ipairs({ "removed", "added" }) do
      for _, folder in ipairs(rpc.field(rpc.field(params, "event", "table"), change, "table")) do
        server.workspace.folders[uri.to_path(rpc.field(folder, "uri", "string"))] = change == "added" or nil
      end
    end
    files_changed(server)
  end,
}

---@param step function
---@param ... any
---@return any result
---@return { code: integer, message: string }? problem
local function attempt(step, ...)
  local ok, outcome = xpcall(step, os.getenv("DETENT_DEBUG") and debug.traceback or function(problem)
    return problem
  end, ...)
  if ok then
    return outcome
  elseif type(outcome) == "table" then
    return nil, { code = outcome.code or rpc.CODES.request_failed, message = outcome.message }
  elseif is_out_of_memory(outcome) then
    return nil, { code = rpc.CODES.request_failed, message = "there is not enough memory" }
  end
  return nil, { code = rpc.CODES.internal_error, message = "internal error: " .. tostring(outcome) }
end

---@param method string
---@param params table
function Server:notify(method, params)
  self.connection:send({ method = method, params = params })
end

---Runs a step that has no response to fail in.
---@param step function
---@param ... any
function Server:logging_faults(step, ...)
  local _, problem = attempt(step, ...)
  if problem then
    self:notify("window/logMessage", { type = LOG_ERROR, message = problem.message })
  end
end

---Sends the diagnostics of each open document that has changed, or whose imports have.
function Server:publish()
  local started = os.clock()
  for _, path in ipairs(self.is_stale and list.sorted_keys(self.documents.open) or {}) do
    self:logging_faults(function()
      local document, index = self.documents.open[path], assert(self.workspace:index(path))
      if document.published ~= index then
        document.published = index
        local found = diagnostics.of(self, index, document.is_edited)
        local version = self.client.takes_diagnostic_versions and document.version or nil
        self:notify("textDocument/publishDiagnostics", { uri = document.uri, version = version, diagnostics = found })
      end
    end)
  end
  self.is_stale, self.is_slow = false, os.clock() - started > SLOW_SECONDS
end

---@param method string
---@param params any
---@return any
function Server:answer(method, params)
  if self.phase == "new" and method ~= "initialize" then
    rpc.fail("not_initialized", "the first request must be 'initialize'")
  elseif self.phase == "shut down" then
    rpc.fail("invalid_request", "the server is shut down")
  elseif self.phase == "serving" and method == "initialize" then
    rpc.fail("invalid_request", "the server is initialized already")
  elseif not REQUESTS[method] then
    rpc.fail("method_not_found", "there is no method '%s'", method)
  end
  return REQUESTS[method](self, params)
end

---Serves one message.
---@return integer? status the exit status, once the server is done
function Server:step()
  local is_open, message = self.connection:receive()
  if not is_open or message and message.method == "exit" then
    return self.phase == "shut down" and 0 or 1
  elseif message and message.id then
    self.connection:respond(message.id, attempt(self.answer, self, message.method, message.params))
  elseif message and self.phase == "serving" and NOTIFICATIONS[message.method] then
    self:logging_faults(NOTIFICATIONS[message.method], self, message.params)
    self.is_stale = true
  end
  -- In a large spec, keys are pressed faster than it is checked; only the last of a burst is worth the time.
  local has_input = self.surroundings.has_input
  if self.is_stale and not (self.is_slow and has_input and has_input()) then
    self:publish()
  end
  return nil
end

---@param dkjson any the library
---@param input file*
---@param write fun(bytes: string)
---@param surroundings Surroundings
---@return Server
function lsp.server(dkjson, input, write, surroundings)
  local fields = { connection = rpc.connect(dkjson, input, write), surroundings = surroundings, phase = "new" }
  return setmetatable(fields, Server)
end

return lsp
