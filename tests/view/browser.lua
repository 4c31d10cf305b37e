-- Drives a headless Chromium through its DevTools pipe: JSON messages, each ended by a zero byte.

local dkjson = require("dkjson")
local shell = require("support.shell")

local Browser = {}
Browser.__index = Browser

local FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
  .. "--disable-component-update --disable-sync --remote-debugging-pipe"

-- The limit ends a browser that hangs; reading from it then fails the test.
local LAUNCH = "cd %s && exec timeout %d chromium %s --user-data-dir=profile about:blank 3<commands 4>answers >log 2>&1"

local KEY_CODES = { Backspace = 8, Enter = 13, Escape = 27, End = 35, Home = 36, ArrowLeft = 37, ArrowUp = 38 }
KEY_CODES.ArrowRight, KEY_CODES.ArrowDown = 39, 40

function Browser.start(seconds)
  local folder = shell.scratch()
  shell.must("cd %s && mkfifo commands answers", shell.quote(folder))
  -- Chromium refuses to start as root with its sandbox on.
  local flags = FLAGS .. (shell.must("id -u") == "0\n" and " --no-sandbox" or "")
  local self = setmetatable({ folder = folder, count = 0, errors = {}, requests = {} }, Browser)
  self.process = assert(io.popen(LAUNCH:format(shell.quote(folder), seconds or 300, flags), "w"))
  self.commands = assert(io.open(folder .. "/commands", "wb"))
  self.answers = assert(io.open(folder .. "/answers", "rb"))
  local target = self:call("Target.createTarget", { url = "about:blank" })
  self.session = self:call("Target.attachToTarget", { targetId = target.targetId, flatten = true }).sessionId
  for _, domain in ipairs({ "Page", "Runtime", "Log", "Network" }) do
    self:call(domain .. ".enable")
  end
  self:call("Emulation.setFocusEmulationEnabled", { enabled = true })
  self:resize(1366, 768)
  return self
end

function Browser:stop()
  self.commands:close()
  self.process:close()
  self.answers:close()
  shell.run("rm -rf -- %s", shell.quote(self.folder))
end

--- Reads one message, and notes the page's errors and requests.
function Browser:receive()
  local bytes = {}
  repeat
    bytes[#bytes + 1] = self.answers:read(1) or error("Chromium ended:\n" .. shell.read(self.folder .. "/log"))
  until bytes[#bytes] == "\0"
  local message = dkjson.decode(table.concat(bytes, "", 1, #bytes - 1))
  if message.method == "Runtime.exceptionThrown" or message.method == "Log.entryAdded" then
    table.insert(self.errors, dkjson.encode(message.params))
  elseif message.method == "Network.requestWillBeSent" then
    table.insert(self.requests, message.params.request.url)
  elseif message.method == "Page.loadEventFired" then
    self.is_loaded = true
  end
  return message
end

function Browser:call(method, params)
  self.count = self.count + 1
  self.commands:write(
    dkjson.encode({ id = self.count, method = method, params = params, sessionId = self.session }),
    "\0"
  )
  self.commands:flush()
  local message
  repeat
    message = self:receive()
  until message.id == self.count
  return message.result or error(method .. ": " .. message.error.message)
end

--- The value of a JavaScript expression, in which `$` and `$$` find one element and a list of them.
function Browser:value(format, ...)
  local scope = "(($, $$) => (%s))((s) => document.querySelector(s), (s) => [...document.querySelectorAll(s)])"
  local expression = scope:format(select("#", ...) > 0 and format:format(...) or format)
  local answer = self:call("Runtime.evaluate", { expression = expression, returnByValue = true, awaitPromise = true })
  assert(not answer.exceptionDetails, answer.exceptionDetails and dkjson.encode(answer.exceptionDetails))
  return answer.result.value
end

--- The text of each element that matches, with its white space collapsed.
function Browser:texts(selector)
  return self:value([[$$(%q).map((e) => (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim())]], selector)
end

function Browser:next_frame()
  self:value("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
end

function Browser:await_load()
  while not self.is_loaded do
    self:receive()
  end
end

function Browser:open(path)
  self.is_loaded, self.requests = false, {}
  if self:call("Page.navigate", { url = path:find("^/") and "file://" .. path or path }).loaderId then
    self:await_load()
  end
  self:next_frame()
end

function Browser:resize(width, height)
  self:call(
    "Emulation.setDeviceMetricsOverride",
    { width = width, height = height, deviceScaleFactor = 1, mobile = false }
  )
end

function Browser:prefer(scheme)
  self:call("Emulation.setEmulatedMedia", { features = { { name = "prefers-color-scheme", value = scheme } } })
end

function Browser:box(selector)
  return self:value("$(%q).getBoundingClientRect().toJSON()", selector)
end

function Browser:middle(selector)
  local box = self:box(selector)
  return box.x + box.width / 2, box.y + box.height / 2
end

function Browser:mouse(type, x, y)
  self:call("Input.dispatchMouseEvent", { type = type, x = x, y = y, button = "left", clickCount = 1 })
end

function Browser:click(selector)
  local x, y = self:middle(selector)
  self:mouse("mousePressed", x, y)
  self:mouse("mouseReleased", x, y)
end

function Browser:press(...)
  for _, key in ipairs({ ... }) do
    local text = #key == 1 and key or key == "Enter" and "\r" or nil
    self:call(
      "Input.dispatchKeyEvent",
      { type = "keyDown", key = key, text = text, windowsVirtualKeyCode = KEY_CODES[key] }
    )
    self:call("Input.dispatchKeyEvent", { type = "keyUp", key = key, windowsVirtualKeyCode = KEY_CODES[key] })
  end
end

function Browser:screenshot(path)
  self:next_frame()
  local encoded = shell.write(self.folder .. "/screenshot", self:call("Page.captureScreenshot").data)
  shell.must("base64 -d %s >%s", shell.quote(encoded), shell.quote(path))
end

return Browser
