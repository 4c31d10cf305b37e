-- Where the bytes of a running program come from: a growing file, a pipe, a serial device or a local TCP port.
-- A source waits for its program, and looks for it again when it has gone.

local loop = require("cli.live.loop")
local system = require("cli.support.system")

local uv = loop.uv

---@class SourceListener
---@field data fun(bytes: string)
---@field present fun() before the first bytes of a program
---@field absent fun(why: string) at first, after a program has gone, and when the reason changes
---@field ended fun() no program can come any more

---@class LiveSource
---@field wish SourceWish
---@field listener SourceListener
---@field greeting string for a program that can listen
---@field way_back? any the stream to the program
---@field is_present? boolean
---@field why_absent? string
local Source = {}
Source.__index = Source

local RETRY, POLL = 50, 10 -- milliseconds
local CHUNK, MOST_UNSENT, OVERLAP = 1 << 16, 1 << 16, 256 -- bytes
local FLAGS = uv.constants
local GONE = "the program has gone"

local look_for

---@param self LiveSource
---@param bytes string
local function deliver(self, bytes)
  if not self.is_present then
    self.is_present, self.why_absent = true, nil
    self.listener.present()
  end
  self.listener.data(bytes)
end

---@param self LiveSource
---@param why string
---@param is_news? boolean it says more than that a program which has gone is not back
local function miss(self, why, is_news)
  why = not is_news and (self.is_present or self.why_absent == GONE) and GONE or why
  if self.is_present or why ~= self.why_absent then
    self.is_present, self.why_absent = false, why
    self.listener.absent(why)
  end
end

---@param self LiveSource
---@param why string
---@param is_news? boolean
local function retry(self, why, is_news)
  miss(self, why, is_news)
  loop.after(RETRY, function()
    look_for(self)
  end)
end

---@param self LiveSource
---@param stream any
---@param can_listen boolean
---@param at_end fun()
local function read_stream(self, stream, can_listen, at_end)
  self.way_back = can_listen and stream or nil
  self:send(self.greeting)
  local read
  read = loop.guarded(function(_, bytes)
    if not bytes then
      self.way_back = nil
      loop.close(stream)
      return at_end()
    elseif #bytes >= CHUNK then
      -- libuv would go on for megabytes, while the pages wait.
      stream:read_stop()
      loop.after(1, function()
        stream:read_start(read)
      end)
    end
    deliver(self, bytes)
  end)
  stream:read_start(read)
end

---@param descriptor integer
---@return any stream
local function stream_of(descriptor)
  local pipe = uv.new_pipe(false)
  local _, problem = pipe:open(descriptor)
  return problem and system.fail("cannot read the source: %s", loop.reason(problem)) or pipe
end

---@param self LiveSource
local function connect(self)
  local socket, port = uv.new_tcp(), self.wish.port
  local function connected(problem)
    -- While nothing listens on a high port, the system may give this very socket that port, and join it to itself.
    if problem or (socket:getsockname() or {}).port == port then
      socket:close()
      return retry(self, ("nothing listens on port %d"):format(port))
    end
    socket:nodelay(true)
    read_stream(self, socket, true, function()
      local is_turned_away = not self.is_present
      retry(self, ("port %d hangs up at once; another may be watching it"):format(port), is_turned_away)
    end)
  end
  if not socket:connect("127.0.0.1", port, loop.guarded(connected)) then
    connected("at once")
  end
end

---Whether a file still holds what was read of it. A restart may have replaced it, or written it anew.
---@param path string
---@param descriptor integer
---@param offset integer
---@param last string the bytes before the offset
---@return boolean
local function is_same_file(path, descriptor, offset, last)
  local named, open = uv.fs_stat(path), uv.fs_fstat(descriptor)
  local is_replaced = not (named and named.ino == open.ino and named.dev == open.dev) and open.size <= offset
  return not is_replaced and (last == "" or uv.fs_read(descriptor, #last, offset - #last) == last)
end

---@param self LiveSource
---@param descriptor integer
local function read_file(self, descriptor)
  local path, offset, last = self.wish.path, 0, ""
  local function poll()
    if path and not is_same_file(path, descriptor, offset, last) then
      uv.fs_close(descriptor)
      return retry(self, ("'%s' is empty"):format(path))
    end
    local bytes, problem = uv.fs_read(descriptor, CHUNK, path and offset or -1)
    if not bytes then
      system.fail("cannot read '%s': %s", self.wish.name, loop.reason(problem))
    elseif bytes ~= "" then
      offset, last = offset + #bytes, (last .. bytes):sub(-OVERLAP)
      deliver(self, bytes)
    elseif not path then
      return self.listener.ended()
    elseif offset == 0 then
      miss(self, ("'%s' is empty"):format(path))
    end
    -- With no wait at all, libuv would run nothing else until the file's end.
    loop.after(#bytes == CHUNK and 1 or POLL, poll)
  end
  poll()
end

---libuv cannot set a line's speed.
---@param self LiveSource
---@param descriptor integer
local function read_device(self, descriptor)
  local wish = self.wish
  local process, problem ---@type any, string
  local settings = { "raw", "-echo", "-iexten", "clocal", wish.baud and tostring(wish.baud) }
  local function configured(status)
    process:close()
    if status ~= 0 then
      system.fail("cannot set '%s' to raw mode%s", wish.path, wish.baud and (" at %d baud"):format(wish.baud) or "")
    end
    miss(self, ("nothing has come from '%s'"):format(wish.path))
    read_stream(self, stream_of(descriptor), true, function()
      retry(self, ("'%s' has closed"):format(wish.path))
    end)
  end
  process, problem = uv.spawn("stty", { args = settings, stdio = { descriptor } }, loop.guarded(configured))
  if not process then
    system.fail("cannot start stty: %s", loop.reason(problem))
  end
end

---@param self LiveSource
---@param descriptor integer
local function read_pipe(self, descriptor)
  -- Only a FIFO, which has a place in a folder, can get another writer.
  local path = self.wish.path
  local is_lasting = path and uv.fs_realpath(path) and not path:find("^/dev/")
  local why = ("nothing has come from '%s'"):format(self.wish.name)
  miss(self, why)
  read_stream(self, stream_of(descriptor), false, function()
    if is_lasting then
      miss(self, why)
      return look_for(self)
    end
    self.listener.ended()
  end)
end

---@param self LiveSource
---@param path string
local function open_path(self, path)
  local found, problem, code = uv.fs_stat(path)
  local descriptor
  if found then
    local access = found.type == "char" and FLAGS.O_RDWR or FLAGS.O_RDONLY
    descriptor, problem, code = uv.fs_open(path, access | FLAGS.O_NONBLOCK | FLAGS.O_NOCTTY, 0)
  end
  -- A device that has just been plugged in again may not have its permissions yet.
  if not descriptor and (code == "ENOENT" or self.why_absent) then
    local why = code == "ENOENT" and "is not there" or "cannot be opened: " .. loop.reason(problem)
    return retry(self, ("'%s' %s"):format(path, why), code ~= "ENOENT")
  elseif not descriptor then
    system.fail("cannot read '%s': %s", path, loop.reason(problem))
  elseif uv.guess_handle(descriptor) == "tty" then
    return read_device(self, descriptor)
  elseif self.wish.baud then
    system.fail("'%s' is no serial device, so it has no --baud", path)
  elseif found.type ~= "file" and found.type ~= "fifo" then
    system.fail("cannot follow '%s': it is no file, pipe or serial device", path)
  end
  (found.type == "file" and read_file or read_pipe)(self, descriptor)
end

---@param self LiveSource
function look_for(self)
  if self.wish.port then
    connect(self)
  elseif self.wish.path then
    open_path(self, self.wish.path)
  elseif uv.guess_handle(0) == "tty" then
    system.refuse("standard input is a terminal; pipe a recording into it, or name the device")
  else
    (uv.guess_handle(0) == "file" and read_file or read_pipe)(self, 0)
  end
end

---@param bytes string
---@return boolean is_sent false if there is no way back, or the program has stopped reading
function Source:send(bytes)
  local stream = self.way_back
  return stream and stream:get_write_queue_size() < MOST_UNSENT and stream:write(bytes) ~= nil or false
end

---It starts once the loop runs.
---@param wish SourceWish
---@param greeting string
---@param listener SourceListener
---@return LiveSource
return function(wish, greeting, listener)
  local self = setmetatable({ wish = wish, greeting = greeting, listener = listener }, Source)
  loop.after(0, function()
    look_for(self)
  end)
  return self
end
