-- The language server's framing, life cycle, positions and documents.

local editor = require("support.editor")
local json = require("dkjson")
local list = require("base.list")
local shell = require("support.shell")

local function range(line, from, to, last_line)
  return { start = { line = line, character = from }, ["end"] = { line = last_line or line, character = to } }
end

local function request(id, method, params)
  return editor.frame(json.encode({ jsonrpc = "2.0", id = id, method = method, params = params }))
end

local function error_codes(client, bytes)
  return list.map(client:feed(bytes), function(body)
    local response = json.decode(body, 1, json.null)
    assert(response.id ~= nil and (response.result == nil) ~= (response.error == nil), body)
    return response.error and response.error.code or 0
  end)
end

describe("the language server's life cycle", function()
  it("refuses requests before initialize and after shutdown, and drops notifications", function()
    local client = editor.connect():open("a.hsm", "junk")
    assert.same({}, client.diagnostics)
    assert.same({ -32002 }, error_codes(client, request(1, "shutdown")))
    assert.same({ 0, -32600 }, error_codes(client, request(2, "initialize") .. request(3, "initialize")))
    assert.same({ 0, -32600 }, error_codes(client, request(4, "shutdown") .. request(5, "textDocument/hover")))
    assert.same({}, client:open("a.hsm", "junk").diagnostics)
    client:feed(request(nil, "exit"))
    assert.equal(0, client.status)
  end)

  it("exits with 1 without a shutdown, also when the input ends inside a message", function()
    for _, bytes in ipairs({ request(nil, "exit"), "Content-Length: 99999999999999999999\r\n\r\n{", "Content-Le" }) do
      local client = editor.start()
      assert.same({}, client:feed(bytes))
      assert.equal(1, client.status)
    end
  end)

  it("answers unknown requests, and ignores unknown notifications and responses", function()
    local client = editor.start()
    assert.same({ -32601, -32601 }, error_codes(client, request(1, "no/such") .. request(2, "$/such")))
    local response = editor.frame('{"jsonrpc":"2.0","id":1,"result":null}')
    assert.same({}, client:feed(request(nil, "$/cancelRequest", { id = 1 }) .. request(nil, "no/such") .. response))
  end)

  it("writes the keys of a message in sorted order", function()
    local body = editor.start():feed(request(1, "no/such"))[1]
    assert.matches('^{"error":{"code":%-32601,"message":"[^"]*"},"id":1,"jsonrpc":"2%.0"}$', body)
  end)

  it("gives back ids as they came, and tells null from an empty list", function()
    local client = editor.start():open("a.hsm", "// §nothing")
    local params = { textDocument = { uri = "file:///w/a.hsm" }, position = client.position }
    assert.matches('"id":"é7"', client:feed(request("é7", "textDocument/hover", params))[1])
    assert.matches('"id":0[,}]', client:feed(request(0, "textDocument/hover", params))[1])
    assert.matches('"result":null', client:feed(request(1, "textDocument/hover", params))[1])
    assert.matches('"result":%[%]', client:feed(request(1, "textDocument/completion", params))[1])
  end)

  it("answers what is malformed, and serves the next message", function()
    for bytes, code in pairs({
      [editor.frame("{")] = -32700,
      [editor.frame("")] = -32700,
      [editor.frame('{"jsonrpc":"2.0","id":1,"method":"shutdown"} x')] = -32700,
      [editor.frame(("["):rep(300000))] = -32700,
      ["Content-Length: many\r\n\r\n{}"] = -32700,
      ["Content-Length: -2\r\n\r\n"] = -32700,
      ["Content-Type: text/json; charset=latin1\r\n" .. request(1, "shutdown")] = -32700,
      [editor.frame("[]")] = -32600,
      [editor.frame("null")] = -32600,
      [editor.frame('{"jsonrpc":"2.0","id":1}')] = -32600,
      [editor.frame('{"jsonrpc":"2.0","id":{},"method":"shutdown"}')] = -32600,
      [editor.frame('{"id":1,"method":"shutdown"}')] = -32600,
      [request(1, "textDocument/hover")] = -32602,
      [request(1, "textDocument/hover", { textDocument = { uri = 5 } })] = -32602,
      [request(1, "textDocument/hover", { textDocument = { uri = "file:///w/a.hsm" }, position = {} })] = -32602,
    }) do
      local client = editor.start({ ["a.hsm"] = "" })
      assert.same({ code, 0 }, error_codes(client, bytes .. request(9, "shutdown")), bytes:sub(1, 80))
    end
  end)

  it("reads headers in any order and case", function()
    local bytes = "content-type: application/vscode-jsonrpc; charset=utf8\r\n" .. request(1, "shutdown"):lower()
    assert.same({ 0 }, error_codes(editor.start(), bytes))
  end)

  it("runs as a command, with -I, and finds importers on disk", function()
    local folder = shell.scratch()
    shell.must("cd %s && mkdir 'my lib' app", folder)
    shell.write(folder .. "/my lib/k.hsm", "const k: u8 = 1\n")
    shell.write(folder .. "/app/m.hsm", 'import "k"\nconst j: u8 = k\n')
    local place = { textDocument = { uri = "file://" .. folder .. "/my%20lib/k.hsm" }, position = range(0, 6).start }
    local session = request(1, "initialize", { rootUri = "file://" .. folder })
      .. request(2, "textDocument/references", place)
      .. request(3, "shutdown")
      .. request(nil, "exit")
    shell.write(folder .. "/in", session)
    local bodies = editor.bodies(shell.must("cd %s && %s lsp --stdio -I 'my lib' <in", folder, shell.DETENT))
    assert.same(
      { { uri = "file://" .. folder .. "/app/m.hsm", range = range(1, 14, 15) } },
      json.decode(bodies[2]).result
    )
    assert.equal(1, shell.run("%s lsp </dev/null", shell.DETENT))
    shell.remove(folder)
  end)
end)

describe("the language server's documents", function()
  local LINE = "/* é😀 */ const k: u8 = j"

  it("count columns in the encoding that the editor prefers", function()
    for encoding, column in pairs({ ["utf-8"] = 27, ["utf-16"] = 24, ["utf-32"] = 23 }) do
      local client = editor.start({}, { general = { positionEncodings = { "ebcdic", encoding, "utf-16" } } })
      assert.equal(encoding, client.capabilities.positionEncoding)
      assert.same(range(0, column, column + 1), client:open("a.hsm", LINE).diagnostics["a.hsm"][1].range)
      client:tell("didChange", "a.hsm", { contentChanges = { { range = range(0, column, column + 1), text = "1" } } })
      assert.same({}, client.diagnostics["a.hsm"])
    end
    assert.equal("utf-16", editor.start().capabilities.positionEncoding)
  end)

  it("end lines at LF, CR LF and CR, and take a column past the end for the end", function()
    local client = editor.start():open("a.hsm", "//\r\n//\r//\n" .. LINE .. "\r\n//")
    assert.same(range(3, 24, 25), client.diagnostics["a.hsm"][1].range)
    local changes = {
      { range = range(3, 99, 99), text = "j" },
      { range = range(9, 0, 0), text = "\rconst jj: u8 = 2" },
      { range = range(0, 2, 0, 2), text = "" },
    }
    client:tell("didChange", "a.hsm", { contentChanges = changes })
    assert.equal("////\n" .. LINE .. "j\r\n//\rconst jj: u8 = 2", client.server.documents.open["/w/a.hsm"].text)
    client.position = range(1, 999).start
    assert.same(range(3, 6, 8), client:at_cursor("definition")[1].range)
  end)

  it("count a byte order mark only if the editor sent it", function()
    local client =
      editor.start({ ["k.hsm"] = "\u{FEFF}const k: u8 = 1" }):open("a.hsm", 'import "k"\nconst j: u8 = §k')
    assert.same(range(0, 6, 7), client:at_cursor("definition")[1].range)
    client:tell("didOpen", "k.hsm", nil, { text = client.files["k.hsm"] })
    assert.same(range(0, 7, 8), client:at_cursor("definition")[1].range)
  end)

  it("count a Latin-1 byte of a closed file as one column, and refuse a rename where editors would differ", function()
    local function renamed(comment, encoding)
      local files = { ["k.hsm"] = "const k: u8 = 1", ["a.hsm"] = 'import "k"\n/*' .. comment .. "*/ const j: u8 = k" }
      local client = editor.start(files, { general = { positionEncodings = { encoding } } })
      local edit, problem = client:open("k.hsm", "const §k: u8 = 1"):at_cursor("rename", { newName = "n" })
      return edit and edit.changes["file:///w/a.hsm"][1].range or problem.message
    end
    assert.same(range(1, 22, 23), renamed("\176\241\233", "utf-16"))
    assert.matches("a.hsm:2:21, which is not UTF%-8", renamed("\176", "utf-8"))
    assert.matches("not UTF-8", renamed("\233\176", "utf-16"), 1, true)
  end)

  it("decode URIs, and keep the editor's spelling of those it opened", function()
    local client =
      editor.start({ ["é #%.hsm"] = "const k: u8 = 1" }):open("a.hsm", 'import "é #%"\nconst j: u8 = §k')
    assert.equal("file:///w/%C3%A9%20%23%25.hsm", client:at_cursor("definition")[1].uri)
    client:tell("didOpen", "%c3%a9%20%23%25%2ehsm", nil, { text = "\nconst k: u8 = 1" })
    assert.same({ { uri = "file:///w/%c3%a9%20%23%25%2ehsm", range = range(1, 6, 7) } }, client:at_cursor("definition"))
  end)

  it("need not be files", function()
    local client, document = editor.start(), { uri = "untitled:Untitled-1", text = LINE }
    client:send({ method = "textDocument/didOpen", params = { textDocument = document } })
    assert.equal("E201", client.diagnostics[document.uri][1].code)
  end)

  it("log a change to one that is not open", function()
    local client = editor.start()
    client:tell("didChange", "a.hsm", { contentChanges = { { text = "" } } })
    assert.same({ "'file:///w/a.hsm' is not open" }, client.log)
  end)

  it("are checked once for a burst of changes, when checking is slow", function()
    local is_typing = true
    local client = editor.start({}, nil, {
      has_input = function()
        return is_typing
      end,
    })
    client.server.is_slow = true
    assert.same({}, client:open("a.hsm", LINE).diagnostics)
    is_typing = false
    client:send({ method = "$/setTrace" })
    assert.equal(1, #client.diagnostics["a.hsm"])
  end)
end)
