-- `detent run` without a script: joins the prompt to standard input, standard output and files.

local destination = require("cli.support.destination")
local files = require("cli.support.files")
local machines = require("pipeline.machines")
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
---@param machine_comment string
---@return fun(path: string, script: string): string?
local function saver(spec_path, machine_comment)
  local saved = {}
  return function(path, script)
    local content = spec_comment(spec_path, path) .. machine_comment .. script
    local function is_ours(present)
      return present == saved[path]
    end
    local _, why_not = system.attempt(function()
      destination.write(path, content, { is_ours = is_ours, objection = "exists already" })
      saved[path] = content
    end)
    return why_not
  end
end

---@param playback Playback
---@param args table
---@return integer status
return function(playback, args)
  local console = {
    say = function(line)
      system.print(printable(line) .. "\n")
    end,
    complain = function(message, fix)
      io.stderr:write(printable(("error: %s%s\n"):format(message, fix and "; " .. fix or "")))
    end,
    save = saver(args.spec, machines.comment(playback.checked.program, playback.machine)),
  }
  -- Ctrl-C is ignored while this waits for its shell, so it comes before the greeting.
  local is_terminal = system.is_terminal(0)
  local conversation, errors = playback:converse(console)
  if not conversation then
    spec.show(errors --[[@as Report]], args)
    return 1
  end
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
