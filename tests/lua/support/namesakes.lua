-- Puts many names into one place of a spec at once, to see that each compiles or is refused where it stands.

local compile = require("support.compile")
local shell = require("support.shell")

local namesakes = {}

--- One line for each place; `@` is the name, and `#` a number of its own.
namesakes.PLACES = {
  state = "state @ { var v: i32 = 1; after 5ms do { v += 1 } -> base; on go -> base }",
  event = "event @(x: i32); state s# { on @ do { total += x; raise @(1) } -> base }",
  variable = "var @: i32 = 1; state s# { update { @ += 1 } }",
  own_variable = "state s# { var @: i32 = 1; update { @ += 1 } }",
  parameter = "event e#(@: i32); extern x#(@: i32); hook h#(@: i32); state s# { on e# do { x#(@); h#(@) } }",
  enum = "enum @ { one, two }; var v#: @ = @.two",
  member = "enum n# { @ }; var v#: n# = n#.@",
  constant = "const @: i32 = 3; state s# { on go do { total += @ } }",
  hook = "hook @(x: i32): i32; state s# { on go if @(1) > 0 -> base; update { total = @(2) } }",
  extern = "extern @(x: u8): i32; state s# { when @(1) > 0 -> base; on go do { total = @(2) } }",
  status = "status @ blocks go for 5ms; state s# { when @ -> base }",
  input = "input @; state s# { map @ to go }",
}

local FRAME = [[
machine %s { limit posts 2; limit queue 2; var total: i32; event go, with(amount: i32); hook ping()
state base { on go do { ping() } -> other; on with do { total += amount } }; state other { after 9ms -> base }
%s
}]]

--- Answers the compilation of the names that are accepted, and the set of those refused.
function namesakes.sift(machine, place, names, options)
  local refused = {}
  while true do
    local lines = {}
    for index, name in ipairs(names) do
      lines[index] = refused[name] and "" or namesakes.PLACES[place]:gsub("#", "_" .. index):gsub("@", name)
    end
    local text = FRAME:format(machine, table.concat(lines, "\n"))
    local checked = compile.run(text, { options = options, stop_after = "names" })
    if checked.ok then
      return compile.must(text, { options = options }), refused
    end
    local report, has_culprit = compile.rendered(checked.report), false
    for line in report:gmatch("test%.hsm:(%d+):%d+: [en]") do
      local name = names[tonumber(line) - 2]
      if name and not refused[name] then
        refused[name], has_culprit = true, true
      end
    end
    assert(has_culprit, report)
  end
end

local HEADERS = [[assert ctype errno fcntl float inttypes limits locale math poll pthread sched semaphore setjmp signal
  stdio stdlib string termios time unistd wchar sys/mman sys/socket sys/stat sys/time sys/wait netinet/in]]

--- Compiles the source, and the header after the system's own as C and as C++. Answers any complaints.
function namesakes.complaints(compilation, folder)
  local output = compilation.output
  shell.write(("%s/%s.h"):format(folder, output.stem), output.header)
  shell.write(folder .. "/source.c", output.source)
  shell.write(
    folder .. "/host.c",
    HEADERS:gsub("%s*(%S+)", "#include <%1.h>\n") .. ('#include "%s.h"\n'):format(output.stem)
  )
  local flags = ("-fsyntax-only -iquote %s/runtime"):format(shell.quote(shell.ROOT))
  return select(
    2,
    shell.run(
      "cd %s; cc %s %s source.c; cc -Wall -Wextra -Wshadow %s host.c; c++ -Wall -Wextra %s -xc++ host.c",
      shell.quote(folder),
      shell.STRICT,
      flags,
      flags,
      flags
    )
  )
end

return namesakes
