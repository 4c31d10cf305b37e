-- An editor for tests: talks to a language server in this process, through framed JSON, over files held in memory.

local json = require("dkjson")
local list = require("base.list")
local lsp = require("lsp")

local Editor = {}
Editor.__index = Editor

local editor = {}

function editor.frame(body)
  return ("Content-Length: %d\r\n\r\n%s"):format(#body, body)
end

--- Splits a server's output, which must be nothing but messages.
function editor.bodies(output)
  local bodies, from = {}, 1
  while from <= #output do
    local length, start = output:match("^Content%-Length: (%d+)\r\n\r\n()", from)
    assert(length and start + length - 1 <= #output, output:sub(from))
    from = start + tonumber(length)
    bodies[#bodies + 1] = output:sub(start, from - 1)
  end
  return bodies
end

--- A server that has not been initialized. `files` are by their paths below /w.
function editor.connect(files, surroundings)
  local self = setmetatable({ files = files or {}, unread = "", output = {}, diagnostics = {}, log = {} }, Editor)
  local input = {}
  function input.read(_, amount)
    local length = amount == "l" and (self.unread:find("\n", 1, true) or #self.unread + 1) or amount
    local piece = self.unread ~= "" and self.unread:sub(1, amount == "l" and length - 1 or length) or nil
    self.unread = self.unread:sub(length + 1)
    return piece
  end
  local function write(bytes)
    table.insert(self.output, bytes)
  end
  local world = { search = {} }
  function world.read(path)
    return self.files[require("base.path").normalise(path):match("^/w/(.*)")]
  end
  function world.list()
    return list.map(list.sorted_keys(self.files), function(name)
      return "/w/" .. name
    end)
  end
  self.server = lsp.server(json, input, write, list.with(world, surroundings))
  return self
end

local ABLE = {
  textDocument = {
    codeAction = { codeActionLiteralSupport = { codeActionKind = { valueSet = { "quickfix" } } } },
    hover = { contentFormat = { "markdown", "plaintext" } },
    publishDiagnostics = { relatedInformation = true, tagSupport = { valueSet = { 1, 2 } }, versionSupport = true },
  },
}

function editor.start(files, capabilities, surroundings)
  local self = editor.connect(files, surroundings)
  capabilities = capabilities or ABLE
  self.capabilities = self:ask("initialize", { rootUri = "file:///w", capabilities = capabilities }).capabilities
  return self
end

--- Answers the bodies of the messages that come back.
function Editor:feed(bytes)
  self.unread, self.output = bytes, {}
  while self.unread ~= "" and not self.status do
    self.status = self.server:step()
  end
  return editor.bodies(table.concat(self.output))
end

--- Answers the response's result and error, if there is one.
function Editor:send(message)
  local response = {}
  for _, body in ipairs(self:feed(editor.frame(json.encode(list.with(message, { jsonrpc = "2.0" }))))) do
    local received = json.decode(body, 1, nil, nil)
    if received.method == "textDocument/publishDiagnostics" then
      self.diagnostics[received.params.uri:gsub("^file:///w/", "")] = received.params.diagnostics
    elseif received.method == "window/logMessage" then
      assert(not received.params.message:find("^internal"), received.params.message)
      table.insert(self.log, received.params.message)
    elseif not received.method then
      assert(not received.error or received.error.code ~= -32603, body)
      response = received
    end
  end
  return response.result, response.error
end

function Editor:ask(method, params)
  return self:send({ id = 7, method = method, params = params })
end

function Editor:tell(method, name, params, fields)
  local document = list.with({ uri = "file:///w/" .. name }, fields)
  self:send({ method = "textDocument/" .. method, params = list.with(params or {}, { textDocument = document }) })
end

--- Opens a file, perhaps with other text, in which "§" may mark the cursor.
function Editor:open(name, text)
  text = text or self.files[name]
  local before = text:match("^(.-)§") or ""
  self.name, self.text = name, text:gsub("§", "")
  self.position = { line = select(2, before:gsub("\n", "")), character = #before:match("[^\n]*$") }
  self:tell("didOpen", name, nil, { text = self.text, version = 1, languageId = "hsm" })
  return self
end

--- Asks about the file that was opened last, at its cursor.
function Editor:at_cursor(method, params)
  local place = { textDocument = { uri = "file:///w/" .. self.name }, position = self.position }
  return self:ask("textDocument/" .. method, list.with(place, params))
end

--- Applies edits to text whose edited lines are ASCII.
function editor.edited(text, edits)
  local starts = { 1 }
  for after in text:gmatch("\n()") do
    starts[#starts + 1] = after
  end
  for _, edit in ipairs(list.reversed(edits)) do
    local from, to = edit.range.start, edit.range["end"]
    text = text:sub(1, starts[from.line + 1] + from.character - 1)
      .. edit.newText
      .. text:sub(starts[to.line + 1] + to.character)
  end
  return text
end

--- Answers all files as a rename would leave them, or nil and why it is refused.
function Editor:rename(new_name)
  local edit, problem = self:at_cursor("rename", { newName = new_name })
  local files = list.with(self.files, { [self.name] = self.text })
  for uri, edits in pairs(edit and edit.changes or {}) do
    local name = uri:match("^file:///w/(.*)")
    files[name] = editor.edited(files[name], edits)
  end
  return edit and files, problem and problem.message
end

return editor
