-- `detent run` without a script: joins the prompt to standard input, standard output and files.

local files = require("cli.support.files")
local list = require("base.list")
local prompt = require("script.prompt")
local read_script = require("pipeline.script")
local source = require("base.source")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@param text string
---@return string
local function printable(text)
  return (source.repaired(text):gsub("[\0-\8\11-\31\127]", "?"))
end

---The comment by which `detent test` finds the spec of a script saved at `path`.
---@param spec_path string
---@param path string
---@return string
local function spec_comment(spec_path, path)
  local folder, relative, ok = files.folder_of(path), spec_path:match("[^/]*$"), true
  if folder ~= files.folder_of(spec_path) then
    relative, ok =
      system.capture(("realpath -m --relative-to=%s -- %s"):format(system.quote(folder), system.quote(spec_path)))
  end
  return ok and ("// spec: %s\n"):format(relative:match("[^\n]*")) or ""
end

---@param spec_path string
---@return fun(path: string, script: string): string?
local function saver(spec_path)
  local saved = {}
  return function(path, script)
    local content = spec_comment(spec_path, path) .. script
    local _, why_not = system.attempt(function()
      files.refuse_special({ path })
      files.refuse_foreign(path, function(present)
        return present == saved[path] or present == content
      end, "exists already; choose another name")
      files.write(path, content)
      saved[path] = content
    end)
    return why_not
  end
end

---@param player Player
---@return integer status
return function(player)
  local machine = player.machine
  ---@type Console
  local console = {
    say = function(line)
      system.print(printable(line) .. "\n")
    end,
    complain = function(message, fix)
      io.stderr:write(printable(("error: %s%s\n"):format(message, fix and "; " .. fix or "")))
    end,
    read = function(script, report)
      return read_script(script, machine, report)
    end,
    save = saver(player.args.spec),
  }
  if player.args.compiled then
    -- The prompt goes on after a broken invariant, so its C must not stop at one.
    local compilation, program = player:build(true, true, false)
    if not program then
      spec.show(compilation.report, player.args)
      return 1
    end
    function console.witness(commands)
      local observations =
        require("cli.support.compiled").run(program, compilation, list.join(commands, { { tag = "expect" } }))
      return observations[#observations]
    end
  end
  local is_terminal, conversation = system.is_terminal(0), prompt.open(machine, console)
  while not conversation.is_over do
    system.print(not is_terminal and "" or conversation.pending and "... " or "\n> ")
    local line = io.stdin:read("l")
    if not line then
      system.print(is_terminal and "\n" or "")
      conversation:take("")
      break
    elseif not is_terminal and line:find("%S") then
      -- A terminal echoes by itself; with this, what comes from a pipe reads the same.
      console.say("\n> " .. line:gsub("\r$", ""))
    end
    conversation:take(line)
  end
  return conversation:has_failed() and 1 or 0
end
