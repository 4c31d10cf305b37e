-- Processes, scratch folders and ways to give up. Everything here assumes a POSIX shell.

local is_out_of_memory = require("base.exhaustion")
local shell = require("base.shell")

local system = {}

---@type file*[] a pipe to each shell that waits to remove a scratch folder
local sweepers = {}

---Gives up because the input or the surroundings are wrong.
---@param format string
---@param ... any
function system.fail(format, ...)
  error({ status = 1, message = format:format(...) }, 0)
end

---Gives up because the call is wrong.
---@param format string
---@param ... any
function system.refuse(format, ...)
  error({ status = 2, message = format:format(...) }, 0)
end

---@param message? string of io.open, or of a program
---@return string cause the part that follows the file's name
function system.reason(message)
  return (message or "unknown error"):match("[^:]*$"):match("^%s*(.-)%s*$")
end

---Writes a line to standard error, and carries on.
---@param severity "error"|"warning"|"note"
---@param message string
function system.tell(severity, message)
  io.stderr:write("detent: ", severity, ": ", message, "\n")
end

---@param problem any
---@return any
function system.with_traceback(problem)
  return type(problem) == "string" and os.getenv("DETENT_DEBUG") and debug.traceback(problem, 2) or problem
end

---Runs a step that may `fail`, without giving up.
---@param step function
---@param ... any
---@return any answer nil if it failed
---@return string? why_not
function system.attempt(step, ...)
  local ok, outcome = xpcall(step, system.with_traceback, ...)
  if ok then
    return outcome
  elseif type(outcome) == "table" and outcome.status == 1 then
    return nil, outcome.message
  end
  error(outcome, 0)
end

---Writes to standard output, or gives up.
---@param text string
function system.print(text)
  if not (io.stdout:write(text) and io.stdout:flush()) then
    system.fail("cannot write to standard output")
  end
end

---Loads a library, or says which package has it.
---@param module string
---@param package_name string in Debian
---@return any
function system.need(module, package_name)
  local ok, library = pcall(require, module)
  if not ok and is_out_of_memory(library) then
    error(library, 0)
  elseif not ok then
    system.fail("this needs the Lua library '%s' (Debian's %s), which is not installed", module, package_name)
  end
  return library
end

system.quote = shell.quote

---@param command string
---@param mode "r"|"w"
---@return file* pipe
local function start(command, mode)
  local pipe, problem = io.popen(command, mode)
  return pipe or system.fail("cannot start a shell: %s", system.reason(problem)) --[[@as file*]]
end

---@param command string
---@return string output with what it wrote to standard error
---@return boolean ok
function system.capture(command)
  local pipe = start("{ " .. command .. "\n} 2>&1", "r")
  local output = pipe:read("a")
  return output, pipe:close() or false
end

---@param program string
---@return boolean
function system.has_program(program)
  return select(2, system.capture("command -v " .. system.quote(program)))
end

---@param path string
---@return boolean
function system.is_folder(path)
  return select(2, system.capture("test -d " .. system.quote(path)))
end

---@return string
function system.current_folder()
  return (system.capture("pwd"):gsub("\n$", ""))
end

---@param descriptor integer
---@return boolean
function system.is_terminal(descriptor)
  return os.execute("test -t " .. descriptor) or false
end

---Lua's own seed is the time and an address, which two runs may share.
---@return string
local function random_word()
  local device <close> = io.open("/dev/urandom", "rb")
  return ("%016x"):format(device and string.unpack("i8", device:read(8)) or math.random(0))
end

---Makes a folder that is removed when the run ends. Lua cannot catch a signal that kills it, so a shell does the
---removing, once its pipe from this process closes.
---@param parent? string the system's place for such folders, if absent
---@return string? path
---@return string? why_not
function system.scratch_folder(parent)
  local path = (parent and parent .. "/." or (os.getenv("TMPDIR") or "/tmp") .. "/") .. "detent-" .. random_word()
  local quoted = system.quote(path)
  local sweep = "trap '' HUP INT QUIT TERM; read -r line; rm -rf -- %s 2>/dev/null"
  sweepers[#sweepers + 1] = start(sweep:format(quoted), "w")
  local output, ok = system.capture("mkdir -m 700 -- " .. quoted)
  if not ok then
    return nil, system.reason(output)
  end
  return path
end

---A scratch folder in the system's place for them, or else it gives up.
---@return string path
function system.temporary_folder()
  local path, why_not = system.scratch_folder()
  return path or system.fail("cannot make a scratch folder: %s", why_not) --[[@as string]]
end

function system.clean_up()
  while sweepers[1] do
    table.remove(sweepers):close()
  end
end

return system
