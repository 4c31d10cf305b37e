-- Words as a POSIX shell reads them.

local shell = {}

---@param word string
---@return string
function shell.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

---For a command that a person is to read and paste: quoted only if it has to be.
---@param word string
---@return string
function shell.word(word)
  return word:find("^[%w_./][%w_./+,:@-]*$") and word or shell.quote(word)
end

---As `word`, for a path, which must not pass for an option.
---@param path string
---@return string
function shell.path(path)
  return shell.word(path:find("^%-") and "./" .. path or path)
end

return shell
