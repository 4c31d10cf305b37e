-- Reading files, and writing them so that none is ever left half written.

local limits = require("base.limits")
local list = require("base.list")
local system = require("cli.support.system")

local files = {}

local ENOENT, ENOTDIR = 2, 20

---@param message? string as io.open gives it
---@return string
local function reason(message)
  return (message or "unknown error"):match("[^:]*$"):match("^%s*(.*)")
end

---@param path string
---@param most? integer reading stops after this many bytes, and one more
---@return string? bytes
---@return string? why_not
---@return boolean? is_missing
function files.read(path, most)
  local file, problem, code = io.open(path, "rb")
  if not file then
    return nil, reason(problem), code == ENOENT or code == ENOTDIR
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
  local bytes, why_not = files.read(path, 2 * limits.file_bytes)
  return bytes, why_not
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

---Writes into a scratch folder, where nothing can be lost.
---@param path string
---@param content string
function files.write_scratch(path, content)
  local why_not = write_plainly(path, content)
  if why_not then
    system.fail("cannot write '%s': %s", path, why_not)
  end
end

local FIND_SPECIAL = [[
n=0; for path in %s; do
  n=$((n + 1))
  if test -h "$path"; then echo "$n a symbolic link"
  elif test -e "$path" && ! test -f "$path"; then echo "$n not an ordinary file"; fi
done]]

---Renaming a file onto a link, a device or a pipe would destroy it, and reading one may never end.
---@param paths string[]
function files.refuse_special(paths)
  local found = paths[1] and system.capture(FIND_SPECIAL:format(table.concat(list.map(paths, system.quote), " ")))
  local index, what = (found or ""):match("^(%d+) ([^\n]*)")
  if index then
    system.fail("'%s' is %s, so it is not replaced", paths[tonumber(index)], what)
  end
end

---Gives up unless there is nothing at `path` to lose: no file, an empty one, or one that `is_ours` knows.
---@param path string
---@param is_ours fun(content: string): boolean
---@param complaint string what to say of any other file
function files.refuse_foreign(path, is_ours, complaint)
  local present, why_not, is_missing = files.read(path, limits.file_bytes)
  if present and present ~= "" and not is_ours(present) then
    system.fail("'%s' %s", path, complaint)
  elseif why_not and not is_missing then
    system.fail("cannot replace '%s': %s", path, why_not)
  end
end

---@class FileContent
---@field path string
---@field content string

---Writes the files that differ from what is there. All are written in full, beside their places, before any
---takes its place, so a failure changes nothing and a reader sees only whole files.
---@param wanted FileContent[]
function files.write_all(wanted)
  local exists = {}
  local changed = list.filter(wanted, function(file)
    local present = files.read(file.path, #file.content)
    exists[file] = present ~= nil
    return present ~= file.content
  end)
  files.refuse_special(list.map(changed, function(file)
    return file.path
  end))
  local staging, staged, mode_copies = {}, {}, {}
  for index, file in ipairs(changed) do
    local folder, why_not = files.folder_of(file.path), nil
    if not staging[folder] then
      local output, ok = system.capture("mkdir -p -- " .. system.quote(folder))
      if not ok then
        system.fail("cannot make the folder '%s': %s", folder, reason((output:gsub("\n$", ""))))
      end
      staging[folder], why_not = system.scratch_folder(folder)
    end
    staged[index] = staging[folder] and staging[folder] .. "/" .. index
    why_not = why_not or write_plainly(staged[index], file.content)
    if why_not then
      system.fail("cannot write '%s': %s", file.path, why_not)
    elseif exists[file] then
      table.insert(
        mode_copies,
        ("chmod --reference=%s -- %s"):format(system.quote(file.path), system.quote(staged[index]))
      )
    end
  end
  -- Where chmod cannot copy a mode, the file gets that of a new one.
  if mode_copies[1] then
    system.capture(table.concat(mode_copies, "; "))
  end
  for index, file in ipairs(changed) do
    -- A parallel build may have written it since, and a later time would make that build look stale.
    if files.read(file.path, #file.content) ~= file.content then
      local ok, problem = os.rename(staged[index], file.path)
      if not ok then
        system.fail("cannot write '%s': %s", file.path, reason(problem))
      end
    end
  end
end

---@param path string
---@param content string
function files.write(path, content)
  files.write_all({ { path = path, content = content } })
end

return files
