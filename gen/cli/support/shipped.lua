-- The files that come with Detent, by their paths in a checkout: "runtime/detent.h", "gen/view/assets/page.html".
-- They lie around this module, except in the single executable, which carries them inside.

local files = require("cli.support.files")
local list = require("base.list")
local system = require("cli.support.system")

local shipped = {}

---What the single executable carries.
---@class Bundle
---@field files table<string, string> contents by path
---@field notices string the licences of the libraries in it
---@field program string the name it was started by

---Set by the single executable before it runs a command.
---@type Bundle?
shipped.bundle = nil

local HOME = debug.getinfo(1, "S").source:match("^@(.-)/?cli/support/shipped%.lua$")
-- Not by cutting "gen" off the path: that folder may be a symbolic link, with no runtime beside it.
local ROOT = HOME .. "/.."

---@param path string
---@return string? content
function shipped.find(path)
  if shipped.bundle then
    return shipped.bundle.files[path]
  end
  return (files.read(ROOT .. "/" .. path))
end

---Reads a file that has to be there.
---@param path string
---@return string content
function shipped.read(path)
  local content = shipped.find(path)
  if not content then
    system.fail(
      "Detent's file '%s' is missing from '%s'; install it again",
      path,
      shipped.bundle and shipped.bundle.program or ROOT
    )
  end
  return content --[[@as string]]
end

---Every path, sorted. What editors leave behind does not count.
---@return string[]
function shipped.paths()
  if shipped.bundle then
    return list.sorted_keys(shipped.bundle.files)
  end
  local find = "CDPATH= cd -P -- %s && find gen/ runtime/ -name '.*.sw?' -o -name '*~' -o -name '*#*' -o -type f -print"
  local output, ok = system.capture(find:format(system.quote(ROOT)))
  if not ok then
    system.fail("cannot list Detent's files in '%s': %s", ROOT, (output:gsub("\n$", "")))
  end
  local found = {}
  for path in output:gmatch("[^\n]+") do
    found[path:gsub("//", "/")] = true
  end
  return list.sorted_keys(found)
end

return shipped
