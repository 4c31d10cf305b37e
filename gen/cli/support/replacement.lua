-- The one rule for whether a command may replace a file. All that Detent writes outside a scratch folder passes here.

local files = require("cli.support.files")
local hash = require("base.hash")
local limits = require("base.limits")
local list = require("base.list")
local staging = require("cli.support.staging")
local system = require("cli.support.system")

local replacement = {}

---A kind of file that a command writes.
---@class FileKind
---@field objection string what is wrong with a file that is in the way
---@field is_ours? fun(content: string): boolean whether an earlier run wrote this; without it, none is replaced
---@field is_sealed? boolean people edit these, so a checksum on the first line, a comment, tells whether they have

---@class WantedFile: FileContent
---@field kind FileKind

local FIND_SPECIAL = [[
for path in %s; do
  if test -h "$path"; then test -f "$path" && echo link || echo odd_link
  elif test -d "$path"; then echo folder
  elif test -e "$path" && ! test -f "$path"; then echo special
  else echo plain; fi
done]]

local SPECIAL = {
  link = "'%s' is a symbolic link, so it is not replaced",
  odd_link = "'%s' is a symbolic link, so it is not replaced",
  folder = "cannot replace '%s': it is a folder",
  special = "'%s' is not an ordinary file, so it is not replaced",
}

---@param paths string[]
---@return string[] sorts for each, "plain" or a key of SPECIAL
local function sorts_of(paths)
  local sorts, words = {}, table.concat(list.map(paths, system.quote), " ")
  for sort in system.capture(FIND_SPECIAL:format(words)):gmatch("%S+") do
    sorts[#sorts + 1] = sort
  end
  return sorts
end

---@param text string
---@return string
local function sealed(text)
  return (text:gsub("\n", (" Checksum %08x\n"):format(hash(text)), 1))
end

---@param present string
---@param content string
---@return boolean
local function is_unedited(present, content)
  -- A checkout may have turned the line ends.
  local text = present:gsub("\r\n", "\n")
  return sealed(text) == content or sealed((text:gsub(" Checksum %x+\n", "\n", 1))) == text
end

---Gives up if writing would lose something.
---@param file { path: string, kind: FileKind, content?: string }
---@param place string where the path leads
---@param sort string
---@return boolean is_needed false if the content is there already
local function judge(file, place, sort)
  local path, kind, content = file.path, file.kind, file.content
  local present, why_not, is_missing
  -- Reading a device or a pipe may never end.
  if sort == "plain" or sort == "link" then
    present, why_not, is_missing = files.read(place, math.max(limits.file_bytes, #(content or "")))
  end
  if content and present == content then
    return false
  elseif SPECIAL[sort] then
    system.fail(SPECIAL[sort], path)
  elseif why_not and not is_missing then
    system.fail("cannot replace '%s': %s", path, why_not)
  elseif present and present ~= "" then
    local is_ours = kind.is_ours and kind.is_ours(present)
    if not is_ours or kind.is_sealed and content and not is_unedited(present, content) then
      local objection = is_ours and "may have been edited since Detent wrote it" or kind.objection
      system.fail("'%s' %s, so it is not replaced; move it, or choose another place", path, objection)
    end
  end
  return true
end

---Gives up before the work is done, if the file is not even of the kind that `write` could replace.
---@param path string
---@param kind FileKind
function replacement.claim(path, kind)
  local place = files.place_of(path)
  judge({ path = path, kind = kind }, place, sorts_of({ place })[1])
end

---Gives up unless all may be written.
---@param wanted WantedFile[]
---@return FileContent[] changed those that differ from what is there
function replacement.check(wanted)
  local places = list.map(wanted, function(file)
    return files.place_of(file.path)
  end)
  local sorts, changed = sorts_of(places), {}
  for index, file in ipairs(wanted) do
    file = file.kind.is_sealed and list.with(file, { content = sealed(file.content) }) or file
    -- A folder that the path only passes through has to be made, even if the file is right.
    if judge(file, places[index], sorts[index]) or places[index] ~= file.path then
      changed[#changed + 1] = file
    end
  end
  return changed
end

---Writes all the files, or none.
---@param wanted WantedFile[]
function replacement.write(wanted)
  staging.write_all(replacement.check(wanted))
end

---Rewrites a file that the user named for that, under every name that it has.
---@param path string
---@param content string
function replacement.edit(path, content)
  local output, ok = system.capture("readlink -f -- " .. system.quote(path))
  local target = ok and output:sub(1, -2) or path
  local complaint = SPECIAL[sorts_of({ target })[1]]
  if complaint then
    system.fail(complaint, path)
  elseif not os.execute("test -w " .. system.quote(target)) then
    system.fail("'%s' is read-only, so it is not replaced", path)
  end
  staging.rewrite(target, content)
end

return replacement
