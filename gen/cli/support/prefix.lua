-- Puts files under a prefix, and takes them away again. A manifest there lists the files and folders that were made,
-- and nothing else is ever replaced or removed.

local files = require("cli.support.files")
local list = require("base.list")
local replacement = require("cli.support.replacement")
local system = require("cli.support.system")

local prefix = {}

local MANIFEST = "share/detent/installed.txt"
local HEADING = "# What 'detent install' made, from the prefix. A folder ends with a slash.\n"

---@type FileKind
local UNLISTED = { objection = "was not installed by Detent" }
---@type FileKind
local LISTED = list.with(UNLISTED, {
  is_ours = function()
    return true
  end,
})

---@param root string
---@return table<string, true>? entries nil if nothing is installed
local function read_manifest(root)
  local path = root .. "/" .. MANIFEST
  local text, why_not, is_missing = files.read(path)
  if is_missing then
    return nil
  elseif not text then
    system.fail("cannot read '%s': %s", path, why_not)
  elseif text:sub(1, #HEADING) ~= HEADING or text:find("\n/") or text:find("[\n/]%.%.[\n/]") then
    system.fail("'%s' is damaged, so nothing is changed", path)
  end
  local entries = {}
  for entry in (text or ""):sub(#HEADING + 1):gmatch("([^\n]+)\n") do
    entries[entry] = true
  end
  return entries
end

---@param root string
---@param command string
---@param paths string[] from the root
local function apply(root, command, paths)
  local words = table.concat(list.map(paths, system.quote), " ")
  local output, ok = system.capture(("CDPATH= cd -- %s && %s %s"):format(system.quote(root), command, words))
  if not ok then
    system.fail("cannot install in '%s': %s", root, output:match("[^\n]*"))
  end
end

---@param root string
---@param entries table<string, true>
local function write_manifest(root, entries)
  local content = HEADING .. table.concat(list.sorted_keys(entries), "\n") .. "\n"
  replacement.write({ { path = root .. "/" .. MANIFEST, content = content, kind = LISTED } })
  apply(root, "chmod 644", { MANIFEST })
end

---@param root string
---@param entry string
local function remove_file(root, entry)
  local ok, problem, code = os.remove(root .. "/" .. entry)
  if not ok and code ~= 2 then
    system.fail("cannot remove %s", problem)
  end
end

---Removes the files, and then those of the folders that are empty.
---@param root string
---@param entries string[] sorted
local function remove(root, entries)
  local folders = {}
  for _, entry in ipairs(entries) do
    if entry:find("/$") then
      table.insert(folders, 1, entry)
    else
      remove_file(root, entry)
    end
  end
  for _, folder in ipairs(folders) do
    os.remove(root .. "/" .. (folder == "./" and "" or folder))
  end
end

---@param root string
---@param paths string[]
---@return table<string, true> folders all that lead to the paths
---@return string[] missing those of them that are not there
local function folders_of(root, paths)
  local folders = { ["./"] = true }
  for _, path in ipairs(paths) do
    for after in path:gmatch("()/") do
      folders[
        path:sub(1, after --[[@as integer]])
      ] = true
    end
  end
  return folders,
    list.filter(list.sorted_keys(folders), function(folder)
      return select(3, files.read(root .. "/" .. folder)) or false
    end)
end

---@param root string
---@param wanted InstalledFile[]
---@param owned table<string, true>
---@return InstalledFile[] ours without the files that someone else has already put there
local function claim(root, wanted, owned)
  local is_changed = {}
  local placed = list.map(wanted, function(file)
    return { path = root .. "/" .. file.path, content = file.content, kind = owned[file.path] and LISTED or UNLISTED }
  end)
  for _, file in ipairs(replacement.check(placed)) do
    is_changed[file.path] = true
  end
  return list.filter(wanted, function(file)
    return owned[file.path] or is_changed[root .. "/" .. file.path] or false
  end)
end

---@param root string
---@param wanted InstalledFile[]
function prefix.install(root, wanted)
  local owned = read_manifest(root) or {}
  local ours, kept, plain, programs = claim(root, wanted, owned), {}, {}, {}
  for _, file in ipairs(ours) do
    table.insert(file.is_program and programs or plain, file.path)
    owned[file.path], kept[file.path] = true, true
  end
  local folders, missing = folders_of(root, list.join(plain, programs, { MANIFEST }))
  if missing[1] then
    apply(".", "umask 022 && mkdir -p --", { root })
    apply(root, "umask 022 && mkdir -p --", missing)
  end
  for _, folder in ipairs(missing) do
    owned[folder] = true
  end
  -- First, so that an installation which stops half way can be repeated or removed.
  write_manifest(root, owned)
  replacement.write(list.map(ours, function(file)
    return { path = root .. "/" .. file.path, content = file.content, kind = LISTED }
  end))
  apply(root, "chmod 644", list.join(plain, { MANIFEST }))
  if programs[1] then
    apply(root, "chmod 755", programs)
  end

  local outdated = list.filter(list.sorted_keys(owned), function(entry)
    return not (kept[entry] or folders[entry])
  end)
  remove(root, outdated)
  for _, entry in ipairs(outdated) do
    owned[entry] = nil
  end
  write_manifest(root, owned)
end

---@param root string
---@return boolean was_installed
function prefix.uninstall(root)
  local owned = read_manifest(root)
  if owned then
    remove(root, list.sorted_keys(owned))
    -- The manifest goes last, and its own folders with it.
    remove(root, list.join(list.sorted_keys(owned), { MANIFEST }))
  end
  return owned ~= nil
end

return prefix
