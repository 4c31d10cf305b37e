-- JSON-RPC messages, framed by a Content-Length header, on a pair of streams.

local json = require("base.json")

---@class Connection
---@field dkjson any the library
---@field input file*
---@field write fun(bytes: string)
local Connection = {}
Connection.__index = Connection

local rpc = {}

rpc.CODES = {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  not_initialized = -32002,
  request_failed = -32803,
}

local CHUNK_BYTES = 1 << 20

---Ends the request at hand with an error response.
---@param name string a key of CODES
---@param format string
---@param ... any
function rpc.fail(name, format, ...)
  error({ code = assert(rpc.CODES[name]), message = format:format(...) }, 0)
end

---Answers a parameter, after checking its type.
---@param holder any
---@param field string
---@param kind "string"|"table"|"number"
---@return any
function rpc.field(holder, field, kind)
  if type(holder) ~= "table" or type(holder[field]) ~= kind then
    rpc.fail("invalid_params", "'%s' is missing, or is not %s", field, kind == "table" and "an object" or "a " .. kind)
  end
  return holder[field]
end

---Follows a path of optional fields.
---@param holder any
---@param ... string
---@return any
function rpc.optional(holder, ...)
  for _, field in ipairs({ ... }) do
    holder = type(holder) == "table" and holder[field] or nil
  end
  return holder
end

---@param dkjson any
---@param input file*
---@param write fun(bytes: string)
---@return Connection
function rpc.connect(dkjson, input, write)
  return setmetatable({ dkjson = dkjson, input = input, write = write }, Connection)
end

---@param message table
function Connection:send(message)
  message.jsonrpc = "2.0"
  local body = json.encode(message, self.dkjson)
  self.write(("Content-Length: %d\r\n\r\n"):format(#body) .. body)
end

---@param id any nil if the request's own could not be read
---@param result any
---@param problem? { code: integer, message: string }
function Connection:respond(id, result, problem)
  self:send({
    id = id or self.dkjson.null,
    result = not problem and (result or self.dkjson.null) or nil,
    error = problem,
  })
end

---The length is looked for at the end of a line, which finds the next message behind a body that had none.
---@return string? headers in lower case, each ending with "\n"; nil at the end of the input
function Connection:read_headers()
  local lines = {}
  repeat
    local line = self.input:read("l")
    if not line then
      return nil
    end
    line = line:gsub("\r$", "")
    lines[#lines + 1] = line ~= "" and line:lower() .. "\n" or nil
  until line == "" and lines[1]
  return table.concat(lines)
end

---Reads in pieces, so that an absurd length claims no memory.
---@param length number
---@return string?
function Connection:read_body(length)
  local pieces = {}
  while length > 0 do
    local piece = self.input:read(math.min(length, CHUNK_BYTES) --[[@as integer]])
    if not piece then
      return nil
    end
    pieces[#pieces + 1], length = piece, length - #piece
  end
  return table.concat(pieces)
end

---@param value any
---@param null any
---@return any value in which null is nil
local function without_nulls(value, null)
  for key, inner in pairs(type(value) == "table" and value or {}) do
    value[key] = without_nulls(inner, null)
  end
  if value == null then
    return nil
  end
  return value
end

---@param body string
---@return table? message a request or a notification; nothing for a response, or for what has been refused
function Connection:decode(body)
  local ok, message, after = pcall(self.dkjson.decode, body, 1, self.dkjson.null)
  if not ok or message == nil or body:find("%S", after) then
    return self:respond(nil, nil, { code = rpc.CODES.parse_error, message = "the content is not valid JSON" })
  end
  message = type(message) == "table" and message or {}
  local id = (type(message.id) == "string" or type(message.id) == "number") and message.id or nil
  if message.method == nil and (message.result ~= nil or message.error ~= nil) then
    return nil
  elseif message.jsonrpc ~= "2.0" or type(message.method) ~= "string" or message.id ~= id then
    return self:respond(id, nil, { code = rpc.CODES.invalid_request, message = "this is not a JSON-RPC 2.0 request" })
  end
  return { id = id, method = message.method, params = without_nulls(message.params, self.dkjson.null) }
end

---Reads one message, and answers it here if it is malformed.
---@return boolean is_open false at the end of the input
---@return table? message
function Connection:receive()
  local headers = self:read_headers()
  local length = headers and tonumber(headers:match("content%-length:[ \t]*(%d+)[ \t]*\n"))
  local body = length and self:read_body(length)
  if not headers or length and not body then
    return false
  end
  local charset = headers:match('content%-type:[^\n]*charset="?([%w-]+)') or "utf-8"
  if body and charset:find("^utf%-?8$") then
    return true, self:decode(body)
  end
  local problem = body and "the content must be UTF-8" or "the header has no valid Content-Length"
  self:respond(nil, nil, { code = rpc.CODES.parse_error, message = problem })
  return true
end

return rpc
