-- Turns libuv's loop until `check` answers something, and answers that.

local uv = require("luv")

local PATIENCE = 60 -- seconds

return function(check, describe)
  local deadline, found = os.time() + PATIENCE, check()
  while not found do
    if os.time() > deadline then
      error("gave up waiting for " .. (describe and describe() or "this"), 2)
    end
    uv.sleep(2)
    uv.run("nowait")
    found = check()
  end
  return found
end
