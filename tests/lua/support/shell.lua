-- Runs commands and keeps scratch files, for tests that go through the command line.

local shell = {}

function shell.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

--- Answers the exit status, and standard output and error together.
function shell.run(format, ...)
  local command = select("#", ...) > 0 and format:format(...) or format
  local pipe = assert(io.popen("{ " .. command .. "\n} 2>&1"))
  local output = pipe:read("a")
  return select(3, pipe:close()), output
end

--- Answers the output of a command that has to succeed.
function shell.must(format, ...)
  local status, output = shell.run(format, ...)
  assert(status == 0, output)
  return output
end

function shell.read(path)
  local file = assert(io.open(path, "rb"))
  local content = file:read("a")
  file:close()
  return content
end

function shell.write(path, content)
  local file = assert(io.open(path, "wb"))
  assert(file:write(content))
  assert(file:close())
  return path
end

function shell.scratch()
  return (shell.must("mktemp -d"):gsub("\n$", ""))
end

function shell.remove(folder)
  shell.must("rm -rf -- %s", shell.quote(folder))
end

shell.ROOT = shell.must("pwd"):gsub("\n$", "")
shell.DETENT = shell.quote(shell.ROOT .. "/gen/detent")
shell.STRICT = "-std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror"

return shell
