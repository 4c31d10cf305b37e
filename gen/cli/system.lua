-- Processes, scratch folders and ways to give up. Everything here assumes a POSIX shell.

local system = {}

---The folder of the compiler's modules.
system.home = "."

---@type string[] removed when the run ends, however it ends
local leftovers = {}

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

---Loads a library, or says which package has it.
---@param module string
---@param package_name string in Debian
---@return any
function system.need(module, package_name)
  local ok, library = pcall(require, module)
  if not ok then
    system.fail("this needs the Lua library '%s' (Debian's %s), which is not installed", module, package_name)
  end
  return library
end

---@param word string
---@return string
function system.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

---@param command string
---@return string output with what it wrote to standard error
---@return boolean ok
function system.capture(command)
  local pipe = assert(io.popen("{ " .. command .. "\n} 2>&1"))
  local output = pipe:read("a")
  return output, pipe:close() or false
end

---@param program string
---@return boolean
function system.has_program(program)
  return select(2, system.capture("command -v " .. system.quote(program)))
end

---@param descriptor integer
---@return boolean
function system.is_terminal(descriptor)
  return os.execute("test -t " .. descriptor) or false
end

---Makes a folder that is removed when the run ends.
---@param parent? string the system's place for such folders, if absent
---@return string? path
---@return string? why_not
function system.scratch_folder(parent)
  local pattern = parent and parent .. "/.detent-XXXXXXXX" or (os.getenv("TMPDIR") or "/tmp") .. "/detent-XXXXXXXX"
  local output, ok = system.capture("mktemp -d -- " .. system.quote(pattern))
  output = output:gsub("\n$", "")
  if not ok then
    return nil, output:match("[^:]*$"):match("^%s*(.*)")
  end
  leftovers[#leftovers + 1] = output
  return output
end

function system.clean_up()
  for index = #leftovers, 1, -1 do
    local path = table.remove(leftovers, index)
    if not os.remove(path) then
      os.execute("rm -rf -- " .. system.quote(path))
    end
  end
end

return system
