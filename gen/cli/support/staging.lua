-- Writes files so that none is ever left half written. Whether one may be written is for `replacement` to say.

local files = require("cli.support.files")
local system = require("cli.support.system")

local staging = {}

---Writes each file in full, in a scratch folder beside its place.
---@param wanted FileContent[]
---@return string[] paths
local function stage(wanted)
  local scratch, staged = {}, {}
  for index, file in ipairs(wanted) do
    local folder, why_not = files.folder_of(file.path), nil
    if not scratch[folder] then
      local output, ok = system.capture("mkdir -p -- " .. system.quote(folder))
      if not ok then
        system.fail("cannot make the folder '%s': %s", folder, system.reason(output))
      end
      scratch[folder], why_not = system.scratch_folder(folder)
    end
    staged[index] = scratch[folder] and scratch[folder] .. "/" .. index
    why_not = why_not or files.write_plainly(staged[index], file.content)
    if why_not then
      system.fail("cannot write '%s': %s", file.path, why_not)
    end
  end
  return staged
end

---@param path string
---@param staged string
---@return string command that fails unless the staged file gets both the owner and the mode of the other
local function inheriting(path, staged)
  local arguments = ("--reference=%s -- %s"):format(system.quote(path), system.quote(staged))
  return ("chown %s; owned=$?; chmod %s && test $owned = 0"):format(arguments, arguments)
end

---@param staged string
---@param path string
local function move(staged, path)
  local ok, problem = os.rename(staged, path)
  if not ok then
    system.fail("cannot write '%s': %s", path, system.reason(problem))
  end
end

---All are written before any takes its place, so a failure changes nothing and a reader sees only whole files.
---@param wanted FileContent[]
function staging.write_all(wanted)
  local staged, commands = stage(wanted), {}
  for index, file in ipairs(wanted) do
    commands[#commands + 1] = files.read(file.path, 0) and inheriting(file.path, staged[index])
  end
  -- Where an owner or a mode cannot be copied, the file gets that of a new one.
  if commands[1] then
    system.capture(table.concat(commands, "\n"))
  end
  for index, file in ipairs(wanted) do
    -- A parallel build may have written it since, and a later time would make that build look stale.
    if files.read(file.path, #file.content) ~= file.content then
      move(staged[index], file.path)
    end
  end
end

-- No signal that can be caught stops the copy half way, and if it fails the old text is put back.
local OVERWRITE = [[
trap '' HUP INT QUIT TERM XFSZ; file=%s new=%s
cat <"$file" >"$new.old" && exec 3<"$new" 4<"$new.old" || exit
cat <&3 >"$file" || { cat <&4 >"$file"; exit 1; }]]

---Gives a file another text. If a new file could not have its other names or its owner, it is overwritten.
---@param path string
---@param content string
function staging.rewrite(path, content)
  local staged = stage({ { path = path, content = content } })[1]
  local is_linked = system.capture(("find %s -links +1"):format(system.quote(path))) ~= ""
  if not is_linked and select(2, system.capture(inheriting(path, staged))) then
    return move(staged, path)
  end
  local output, ok = system.capture(OVERWRITE:format(system.quote(path), system.quote(staged)))
  if not ok then
    system.fail("cannot write '%s': %s", path, system.reason(output))
  end
end

return staging
