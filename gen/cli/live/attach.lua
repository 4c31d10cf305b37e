-- Joins a source to a watch, and keeps its bytes if that is wanted.

local files = require("cli.support.files")
local loop = require("cli.live.loop")
local open_source = require("cli.live.source")
local replacement = require("cli.support.replacement")
local system = require("cli.support.system")
local tracing = require("pipeline.tracing")

-- A recording cannot be made again, so none is replaced.
local KEPT = { objection = "is already there" }

---@param path string
---@return fun(bytes: string)
local function keeper(path)
  replacement.write({ { path = path, content = "", kind = KEPT } })
  local file, problem = io.open(files.place_of(path), "ab")
  if not file then
    system.fail("cannot write '%s': %s", path, system.reason(problem))
  end
  ---@cast file -nil
  file:setvbuf("no")
  return function(bytes)
    local _, failure = file:write(bytes)
    if failure then
      system.fail("cannot write '%s': %s", path, system.reason(failure))
    end
  end
end

---@param one string
---@param other? string
---@return boolean
local function are_same_file(one, other)
  local a, b = loop.uv.fs_stat(one), other and loop.uv.fs_stat(other)
  return a and b and a.ino == b.ino and a.dev == b.dev or false
end

---@param wish SourceWish
---@param watch Watch
---@param listener { fed: fun(), moved: fun(why_absent: string?), ended: fun() }
---@return LiveSource
return function(wish, watch, listener)
  local keep, is_first = wish.save and keeper(wish.save), true
  if wish.save and are_same_file(wish.save, wish.path) then
    system.refuse("--save names the source itself")
  end
  return open_source(wish, watch.HELLO, {
    data = function(bytes)
      if is_first and tracing.is_ring(bytes) then
        system.fail("cannot follow '%s': it is a ring, which is read as a whole", wish.name)
      elseif keep then
        keep(bytes)
      end
      is_first = false
      watch:feed(bytes)
      listener.fed()
    end,
    present = listener.moved,
    absent = function(why)
      watch:finish()
      listener.moved(why)
    end,
    ended = function()
      watch:finish()
      listener.ended()
    end,
  })
end
