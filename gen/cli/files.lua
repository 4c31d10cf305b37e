-- Reading files, and writing them so that none is ever left half written.

local limits = require("base.limits")
local list = require("base.list")
local system = require("cli.system")

local files = {}

---@param message? string as io.open gives it
---@return string
local function reason(message)
  return (message or "unknown error"):match("[^:]*$"):match("^%s*(.*)")
end

---@param path string
---@param most? integer reading stops after this many bytes, and one more
---@return string? bytes
---@return string? why_not
function files.read(path, most)
  local file, problem = io.open(path, "rb")
  if not file then
    return nil, reason(problem)
  end
  local bytes, failure = file:read(most and most + 1 or "a")
  file:close()
  if failure then
    return nil, reason(failure)
  end
  return bytes or ""
end

---Reads a spec or a script, which may not be endless.
---@param path string
---@return string? bytes
---@return string? why_not
function files.read_source(path)
  return files.read(path, 2 * limits.file_bytes)
end

---Reads a file that the command line names.
---@param path string
---@return string
function files.read_argument(path)
  local bytes, why_not = files.read_source(path)
  if not bytes then
    system.fail("cannot read '%s': %s", path, why_not)
  end
  return bytes --[[@as string]]
end

---@param path string
---@return string
function files.folder_of(path)
  return path:match("^(.+)/[^/]*$") or path:match("^/") or "."
end

---A file's name without its folder and its ending.
---@param path string
---@return string
function files.stem(path)
  local name = path:match("[^/]*$")
  return name:match("^(.+)%.[^.]*$") or name
end

---@param path string
---@param content string
---@return string? why_not
local function write_plainly(path, content)
  local file, problem = io.open(path, "wb")
  if not file then
    return reason(problem)
  end
  local _, failure = file:write(content)
  local _, late_failure = file:close()
  return (failure or late_failure) and reason(failure or late_failure)
end

---@class FileContent
---@field path string
---@field content string

---Writes the files that differ from what is there. All are written in full, beside their places, before any
---takes its place, so a failure changes nothing and a reader sees only whole files.
---@param wanted FileContent[]
function files.write_all(wanted)
  local changed = list.filter(wanted, function(file)
    return files.read(file.path, #file.content) ~= file.content
  end)
  local staging, staged = {}, {}
  for index, file in ipairs(changed) do
    local folder, why_not = files.folder_of(file.path), nil
    if not staging[folder] then
      local output, ok = system.capture("mkdir -p -- " .. system.quote(folder))
      if not ok then
        system.fail("cannot make the folder '%s': %s", folder, reason(output:gsub("\n$", "")))
      end
      staging[folder], why_not = system.scratch_folder(folder)
    end
    staged[index] = staging[folder] and staging[folder] .. "/" .. index
    why_not = why_not or write_plainly(staged[index], file.content)
    if why_not then
      system.fail("cannot write '%s': %s", file.path, why_not)
    end
  end
  for index, file in ipairs(changed) do
    local ok, problem = os.rename(staged[index], file.path)
    if not ok then
      system.fail("cannot write '%s': %s", file.path, reason(problem))
    end
  end
end

---@param path string
---@param content string
function files.write(path, content)
  files.write_all({ { path = path, content = content } })
end

return files
