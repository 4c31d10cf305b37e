-- The little of HTTP/1.1 that the page needs: on 127.0.0.1, one request for each connection, and no chunks.

local loop = require("cli.live.loop")
local system = require("cli.support.system")

local uv = loop.uv

---@class HttpRequest
---@field method string
---@field path string
---@field query table<string, string>
---@field headers table<string, string> by their names in lower case
---@field body string

---@class HttpReply
---@field socket any
---@field timer? any ends a connection that takes too long
---@field on_close? fun()
---@field release fun()
local Reply = {}
Reply.__index = Reply

local http = {}

local MOST_CONNECTIONS = 64
-- Other servers of this computer may have left many cookies.
local LONGEST_HEAD, LONGEST_BODY = 32768, 4096 -- bytes
local TIME_TO_ASK, TIME_TO_READ = 5000, 30000 -- milliseconds

local REASONS = {
  [200] = "OK",
  [400] = "Bad Request",
  [403] = "Forbidden",
  [404] = "Not Found",
  [413] = "Content Too Large",
  [431] = "Request Header Fields Too Large",
  [500] = "Internal Server Error",
  [503] = "Service Unavailable",
}

local HEAD = table.concat({
  "HTTP/1.1 %d %s",
  "Content-Type: %s; charset=utf-8",
  "Connection: close",
  "Cache-Control: no-store",
  "X-Content-Type-Options: nosniff",
  "Referrer-Policy: same-origin",
  "Cross-Origin-Resource-Policy: same-origin",
  "Content-Security-Policy: frame-ancestors 'none'",
  "%s\r\n",
}, "\r\n")

function Reply:close()
  if not self.socket:is_closing() then
    self:close_in(nil)
    self.socket:close()
    self.release()
    if self.on_close then
      self.on_close()
    end
  end
end

---@param milliseconds? integer never, if absent
function Reply:close_in(milliseconds)
  if self.timer then
    loop.close(self.timer)
  end
  self.timer = milliseconds and loop.after(milliseconds, function()
    self:close()
  end)
end

---@param bytes string
---@param written? fun() once the system has taken them
function Reply:write(bytes, written)
  local function done(problem)
    if problem then
      self:close()
    elseif written and not self.socket:is_closing() then
      written()
    end
  end
  if not self.socket:is_closing() and not self.socket:write(bytes, loop.guarded(done)) then
    self:close()
  end
end

---@param status integer
---@param body string
---@param type? string
function Reply:send(status, body, type)
  local length = ("Content-Length: %d\r\n"):format(#body)
  -- The other side closes first, since closing with its bytes unread would throw the reply away.
  self:write(HEAD:format(status, REASONS[status], type or "text/plain", length) .. body, function()
    self.socket:shutdown()
    self:close_in(TIME_TO_ASK)
  end)
  self:close_in(not self.socket:is_closing() and TIME_TO_READ or nil)
end

---Starts a body that lasts as long as the connection.
---@param type string
function Reply:begin(type)
  self:close_in(nil)
  self:write(HEAD:format(200, REASONS[200], type, ""))
end

---@param text string
---@return string
local function unescaped(text)
  return (text:gsub("%+", " "):gsub("%%(%x%x)", function(digits)
    return string.char(tonumber(digits, 16))
  end))
end

---@param head string up to its last line's end
---@return HttpRequest? request without its body
local function read_head(head)
  local method, target, position = head:match("^(%u+) (/%g*) HTTP/1%.[01]\r\n()")
  if not method then
    return nil
  end
  local path, query = target:match("^([^?]*)%??(.*)")
  local request = { method = method, path = path, query = {}, headers = {} }
  for pair in query:gmatch("[^&]+") do
    local name, text = pair:match("^([^=]*)=?(.*)")
    request.query[name] = unescaped(text)
  end
  while position <= #head do
    local name, text, after = head:match("^([%w%-_.]+):([^\0\r\n]*)\r\n()", position)
    if not name then
      return nil
    end
    -- A header that is repeated then matches no single value.
    local earlier = request.headers[name:lower()]
    request.headers[name:lower()] = (earlier and earlier .. ", " or "") .. (text:match("%S.*") or "")
    position = after
  end
  return request
end

---@param bytes string what has come so far
---@return HttpRequest? request
---@return integer? refusal a status; with neither, more must come
local function read_request(bytes)
  local blank = bytes:find("\r\n\r\n", 1, true)
  if (blank or #bytes) > LONGEST_HEAD then
    return nil, 431
  elseif not blank then
    return nil
  end
  local request = read_head(bytes:sub(1, blank + 1))
  local length = request and tonumber((request.headers["content-length"] or "0"):match("^%d+$") or "")
  if not (request and length) or request.headers["transfer-encoding"] then
    return nil, 400
  elseif length > LONGEST_BODY then
    return nil, 413
  end
  request.body = bytes:sub(blank + 4, blank + 3 + length)
  return #request.body == length and request or nil
end

---@param reply HttpReply
---@param handle fun(request: HttpRequest, reply: HttpReply)
local function serve(reply, handle)
  local received = "" ---@type string?
  reply:close_in(TIME_TO_ASK)
  reply.socket:nodelay(true)
  reply.socket:read_start(loop.guarded(function(_, bytes)
    if not bytes then
      return reply:close()
    elseif received then
      local request, refusal = read_request(received .. bytes)
      received = not (request or refusal) and received .. bytes or nil
      if request then
        handle(request, reply)
      elseif refusal then
        reply:send(refusal, REASONS[refusal] .. "\n")
      end
    end
  end))
end

---@param port? integer any free one, if absent
---@param handle fun(request: HttpRequest, reply: HttpReply)
---@return integer port
function http.listen(port, handle)
  local server, open = uv.new_tcp(), 0
  local function release()
    open = open - 1
  end
  local function accept()
    local socket = uv.new_tcp()
    if not server:accept(socket) or open == MOST_CONNECTIONS then
      return socket:close()
    end
    open = open + 1
    serve(setmetatable({ socket = socket, release = release }, Reply), handle)
  end
  local _, problem = server:bind("127.0.0.1", port or 0)
  if not problem then
    _, problem = server:listen(MOST_CONNECTIONS, loop.guarded(accept))
  end
  if problem then
    system.fail("cannot serve the page on port %d: %s", port or 0, loop.reason(problem))
  end
  return server:getsockname().port
end

return http
