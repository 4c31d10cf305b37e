-- What an installation holds, and where under its prefix. Only detent.pc names the prefix, so the rest can be moved.

local hash = require("base.hash")
local list = require("base.list")
local manual = require("package.manual")
local usage = require("package.usage")
local version = require("base.version")

---@class InstalledFile: FileContent
---@field is_program boolean?

---@class Installation
---@field prefix string absolute
---@field parser any
---@field paths string[] of the shipped files
---@field read fun(path: string): string
---@field executable string? the bytes of the single executable, if that is what is installed
---@field lua string? the interpreter that the script should name

-- The Make fragment runs this, and builds again when it changes, which the checksum sees to.
local FORWARDER = [[
#!/bin/sh
# Stands for the compiler's modules, which are inside the executable with the checksum %08x.
exec "$(dirname -- "$0")/../../../bin/detent" "$@"
]]

---@param installation Installation
---@return InstalledFile[]
local function programs(installation)
  local program, lua = installation.executable, installation.lua
  local forwarder = program and FORWARDER:format(hash(program))
  program = program
    or installation.read("gen/detent"):gsub("^[^\n]*", function()
      return lua and (lua:find("^/") and "#!" or "#!/usr/bin/env ") .. lua
    end)
  return {
    { path = "share/detent/gen/detent", content = forwarder or program, is_program = true },
    { path = "bin/detent", content = program, is_program = true },
  }
end

---@param installation Installation
---@return InstalledFile[]
local function copies(installation)
  local found = {}
  local function add(folder, name, content)
    found[#found + 1] = name and { path = folder .. name, content = content }
  end
  for _, path in ipairs(installation.paths) do
    local content = installation.read(path)
    local is_inside_program = path == "gen/detent" or installation.executable and path:find("^gen/")
    add("share/detent/", not is_inside_program and path or nil, content)
    add("share/vim/vimfiles/", path:match("^gen/editors/vim/(.+/.+)"), content)
    local template = path:match("^runtime/cmake/(.+)%.in$")
    local filled = template and content:gsub("@VERSION@", version)
    add("share/cmake/Detent/", template or path:match("^runtime/cmake/(.+)"), filled or content)
  end
  return found
end

---@param installation Installation
---@return InstalledFile[]
return function(installation)
  local parser = installation.parser
  local values = { PREFIX = installation.prefix:gsub("[%s\\'\"#]", "\\%0"), VERSION = version }
  local pkg_config = installation.read("gen/package/detent.pc.in"):gsub("@(%u+)@", values)
  usage.make_suggestions_choices(parser)
  return list.join(copies(installation), {
    { path = "share/pkgconfig/detent.pc", content = pkg_config },
    { path = "share/man/man1/detent.1", content = manual(usage.of(parser)) },
    { path = "share/bash-completion/completions/detent", content = parser:get_bash_complete() },
    { path = "share/zsh/site-functions/_detent", content = parser:get_zsh_complete() },
    { path = "share/fish/vendor_completions.d/detent.fish", content = parser:get_fish_complete() },
  }, programs(installation))
end
