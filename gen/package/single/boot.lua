-- What the single executable runs first. Modules come from the bundle alone, never from the disk.

---@type table<string, string>, string[]
local bundled, arguments = ...

---@param name string
---@return function|string loader or why there is none
---@return string? path
local function search_bundle(name)
  local stem = name:gsub("%.", "/")
  for _, form in ipairs({ "gen/%s.lua", "gen/%s/init.lua", "libraries/%s.lua" }) do
    local path = form:format(stem)
    if bundled[path] then
      return assert(load(bundled[path], "@" .. path)), path
    end
  end
  return ("no module '%s' in this program"):format(name)
end

local search_linked = package.searchers[1]
package.searchers = { search_linked, search_bundle }

local own = {}
for path, content in pairs(bundled) do
  own[path] = (path:find("^gen/") or path:find("^runtime/")) and content or nil
end

require("cli.support.shipped").bundle = { files = own, notices = bundled.notices, program = arguments[0] }
return require("cli")(arguments)
