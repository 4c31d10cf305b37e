-- The event loop of the commands that watch a program. Only they load this folder, and with it libuv.

local system = require("cli.support.system")

local uv = system.need("luv", "lua-luv")

local loop = { uv = uv }

---@type any what a callback has thrown
local failure

---A callback for libuv, which would itself answer an error with a traceback.
---@param callback function
---@return function
function loop.guarded(callback)
  return function(...)
    local ok, problem = true, nil
    if not failure then
      ok, problem = xpcall(callback, system.with_traceback, ...)
    end
    if not ok then
      failure = problem
      uv.stop()
    end
  end
end

---@param handle any
function loop.close(handle)
  if not handle:is_closing() then
    handle:close()
  end
end

---@param milliseconds integer
---@param callback function
---@return any timer to close, if the call is no longer wanted
function loop.after(milliseconds, callback)
  local timer = uv.new_timer()
  uv.update_time() -- or the wait would count from the start of this turn
  timer:start(
    milliseconds,
    0,
    loop.guarded(function()
      timer:close()
      callback()
    end)
  )
  return timer
end

---@param milliseconds integer
---@param callback function
function loop.every(milliseconds, callback)
  uv.new_timer():start(milliseconds, milliseconds, loop.guarded(callback))
end

---@param problem string as libuv words it: "ENOENT: no such file or directory: PATH"
---@return string cause
function loop.reason(problem)
  return problem:match("^%u+: ([^:]+)") or problem
end

loop.stop = uv.stop

---Runs until `stop`, a failure, Ctrl-C or a request to end.
function loop.run()
  -- What such a run keeps is small and steady, and nearly all that it makes dies young.
  collectgarbage("generational")
  for _, name in ipairs({ "sigint", "sigterm" }) do
    uv.new_signal():start(name, uv.stop)
  end
  -- A reader that has left is then an error of the write, and not the end of this process.
  uv.new_signal():start("sigpipe", function() end)
  uv.run()
  if failure then
    error(failure, 0)
  end
end

return loop
