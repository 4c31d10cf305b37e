-- Reading files, finding where paths lead, and writing where nothing can be lost.

local limits = require("base.limits")
local system = require("cli.support.system")

local files = {}

local ENOENT, ENOTDIR = 2, 20

---@class FileContent
---@field path string
---@field content string

---@param path string
---@param most? integer reading stops after this many bytes, and one more
---@return string? bytes
---@return string? why_not
---@return boolean? is_missing
function files.read(path, most)
  local file, problem, code = io.open(path, "rb")
  if not file then
    return nil, system.reason(problem), code == ENOENT or code == ENOTDIR
  end
  local bytes, failure = file:read(most and most + 1 or "a")
  file:close()
  if failure then
    return nil, system.reason(failure)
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

---Where a path will lead once its folders are made: `missing/../door` is `door`, which may well be there.
---@param path string
---@return string
function files.place_of(path)
  local start, parts, missing, is_detour = path:match("^/?"), {}, 0, false
  for part in path:gmatch("[^/]+") do
    if part == ".." and missing > 0 then
      parts[#parts], missing, is_detour = nil, missing - 1, true
    elseif part ~= "." then
      parts[#parts + 1] = part
      missing = missing + (select(3, files.read(start .. table.concat(parts, "/") .. "/.", 0)) and 1 or 0)
    end
  end
  return is_detour and start .. (parts[1] and table.concat(parts, "/") or ".") or path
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
function files.write_plainly(path, content)
  local file, problem = io.open(path, "wb")
  if not file then
    return system.reason(problem)
  end
  local _, failure = file:write(content)
  local _, late_failure = file:close()
  return (failure or late_failure) and system.reason(failure or late_failure)
end

---Writes into a scratch folder, where nothing can be lost.
---@param path string
---@param content string
function files.write_scratch(path, content)
  local why_not = files.write_plainly(path, content)
  if why_not then
    system.fail("cannot write '%s': %s", path, why_not)
  end
end

return files
