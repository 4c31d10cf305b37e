-- `detent lsp`

local files = require("cli.support.files")
local list = require("base.list")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local lsp = {
  summary = "Serve an editor as a language server.",
  description = "Speaks the Language Server Protocol on standard input and output. An editor starts it.",
}

function lsp.configure(command)
  spec.add_reading_options(command)
  command:flag("--stdio", "Use standard input and output, as it does anyway.")
  command:option("--clientProcessId"):hidden(true)
end

local FIND_SPECS = "find -H %s -mindepth 1 %s -name '.*' -prune -o -iname '*.hsm' -type f -print0 2>/dev/null"

---@param folder string
---@param is_deep boolean
---@return string[]
local function specs_in(folder, is_deep)
  local command, paths = FIND_SPECS:format(system.quote(folder), is_deep and "" or "-maxdepth 1"), {}
  for path in (folder:find("^/") and system.capture(command) or ""):gmatch("[^\0]+") do
    paths[#paths + 1] = path
  end
  return paths
end

---Lua cannot ask this without waiting. Where there is no Bash the answer is no, which only costs time.
---@return boolean
local function has_input()
  return os.execute("bash -c 'read -t 0' >/dev/null 2>&1") or false
end

function lsp.run(args)
  local dkjson, here = system.need("dkjson", "lua-dkjson"), system.current_folder()
  -- Unlike the other subcommands, this one lives long and drops most of what it makes.
  collectgarbage("incremental", 200)
  io.stdin:setvbuf("no")
  local server = require("lsp").server(dkjson, io.stdin, system.print, {
    read = files.read_source,
    list = specs_in,
    need = system.need,
    has_input = has_input,
    search = list.map(spec.reader(args).search, function(folder)
      return folder:find("^/") and folder or here .. "/" .. folder
    end),
  })
  while true do
    local status = server:step()
    if status then
      return status
    end
  end
end

return lsp
