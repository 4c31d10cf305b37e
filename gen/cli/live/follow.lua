-- `detent trace --follow`

local attach = require("cli.live.attach")
local loop = require("cli.live.loop")
local new_listing = require("pipeline.live.listing")
local system = require("cli.support.system")

local EPIPE = 32
local COUNT_INTERVAL = 1000 -- milliseconds

---@param wish SourceWish
---@param machines Machine[]
---@param options { instance: string?, all: boolean? }
---@return integer status
return function(wish, machines, options)
  local listing = new_listing(machines, options, function(message)
    system.tell("warning", message)
  end)
  local function show(counts_too)
    local _, problem, code = io.stdout:write(listing.take(counts_too))
    if not problem then
      _, problem, code = io.stdout:flush()
    end
    if code == EPIPE then
      loop.stop()
    elseif problem then
      system.fail("cannot write to standard output")
    end
  end
  local has_ended, is_present, has_doubted = false, false, false
  attach(wish, listing.watch, {
    fed = show,
    moved = function(why_absent)
      show(true)
      is_present = not why_absent
      if why_absent and (wish.path or wish.port) then
        system.tell("note", why_absent .. "; waiting")
      end
    end,
    ended = function()
      has_ended = true
      loop.stop()
    end,
  })
  loop.every(COUNT_INTERVAL, function()
    show(true)
    local shortfall = is_present and not has_doubted and listing.shortfall()
    if shortfall then
      system.tell("note", shortfall .. "; waiting")
      has_doubted = true
    end
  end)
  loop.run()
  show(true)
  if has_ended and listing.shortfall() then
    system.fail("cannot read '%s': %s", wish.name, listing.shortfall())
  end
  return 0
end
