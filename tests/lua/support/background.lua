-- Runs a program beside a test. It is ended when the variable that holds it is closed.

local await = require("support.await")
local uv = require("luv")

local Process = {}
Process.__index = Process

--- Waits for a pattern in its output and errors, after the last that was waited for, and answers the match.
function Process:await(pattern)
  local last = await(function()
    local _, to = self.output:find(pattern, self.seen + 1)
    return to or self.open == 0 and error(("it ended without %s:\n%s"):format(pattern, self.output:sub(-2000)))
  end, function()
    return pattern .. " in:\n" .. self.output:sub(-2000)
  end)
  local found = self.output:match(pattern, self.seen + 1)
  self.seen = last
  return found
end

--- Waits for its end, perhaps after a signal, and answers the exit status; 128 and more for death by a signal.
function Process:finish(signal)
  if signal and not self.status then
    self.handle:kill(signal)
  end
  return await(function()
    return self.open == 0 and self.status
  end, function()
    return "the end of a program that wrote:\n" .. self.output:sub(-2000)
  end)
end

function Process:__close()
  self:finish("sigkill")
end

return function(program, ...)
  local self, pipes = setmetatable({ output = "", seen = 0, open = 2 }, Process), { uv.new_pipe(), uv.new_pipe() }
  self.handle, self.pid = uv.spawn(
    program,
    { args = { ... }, stdio = { nil, pipes[1], pipes[2] } },
    function(code, signal)
      self.status = signal > 0 and 128 + signal or code
      self.handle:close()
    end
  )
  assert(self.handle, self.pid)
  for _, pipe in ipairs(pipes) do
    pipe:read_start(function(_, bytes)
      self.output, self.open = self.output .. (bytes or ""), self.open - (bytes and 0 or 1)
      return not bytes and pipe:close()
    end)
  end
  return self
end
