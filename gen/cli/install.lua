-- `detent install`

local files = require("cli.support.files")
local shipped = require("cli.support.shipped")
local system = require("cli.support.system")
local version = require("base.version")

---@type Subcommand
local install = {
  summary = "Install this copy of Detent, with its build rules and man page.",
  description = "Writes PREFIX/bin/detent and, under PREFIX/share, the runtime, the Make fragment, the CMake package, "
    .. "detent.pc, the man page, shell completion and Vim syntax.",
}

function install.configure(command)
  command:argument("prefix", "The folder to install under, such as /usr/local or ~/.local.")
  command:option("--destdir", "Write to this folder's PREFIX instead, to make a package."):argname("<dir>")
  command:option("--lua", "Have the installed script start this Lua 5.4 instead of lua5.4."):argname("<program>")
  command:flag("--remove", "Remove what was installed there.")
end

---@param path string
---@return string without a slash at its end, so the root folder is ""
local function absolute(path)
  -- Not every shell expands the tilde of `make install PREFIX=~/.local`.
  if (path == "~" or path:find("^~/")) and os.getenv("HOME") then
    path = os.getenv("HOME") .. path:sub(2)
  elseif not path:find("^/") then
    path = system.current_folder() .. "/" .. path
  end
  return (path:gsub("/%.$", ""):gsub("/%./", "/"):gsub("/+$", ""))
end

---@param bundle Bundle
---@return string
local function own_bytes(bundle)
  return files.read("/proc/self/exe")
    or files.read_argument((system.capture("command -v " .. system.quote(bundle.program)):gsub("\n$", "")))
end

function install.run(args, parser)
  if args.prefix == "" or args.prefix:find("%c") then
    system.refuse("the prefix must name a folder, without control characters")
  elseif args.lua and shipped.bundle then
    system.refuse("--lua does not apply to the single executable, which has its own Lua")
  elseif args.lua and not (args.lua:find("^%S+$") and system.has_program(args.lua)) then
    system.refuse("--lua needs a program without spaces in its name, not '%s'", args.lua)
  end
  local prefix = absolute(args.prefix)
  local root = ((args.destdir or "") ~= "" and absolute(args.destdir) or "") .. prefix
  root = root == "" and "/" or files.place_of(root)
  if args.remove then
    local was_installed = require("cli.support.prefix").uninstall(root)
    system.print((was_installed and "Removed Detent from %s\n" or "Detent is not installed in %s\n"):format(root))
    return 0
  end
  local wanted = require("package.layout")({
    prefix = prefix,
    parser = parser,
    paths = shipped.paths(),
    read = shipped.read,
    executable = shipped.bundle and own_bytes(shipped.bundle),
    lua = args.lua,
  })
  require("cli.support.prefix").install(root, wanted)
  system.print(("Installed Detent %s in %s\n"):format(version, root))
  return 0
end

return install
