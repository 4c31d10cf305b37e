-- Specs that grow along one axis each. A shape writes about `size` states, events, rows or variables.

local DEEPEST = 1000 -- a larger deep machine has several towers of this height

local shapes = {}

local function shape(name, write)
  shapes[#shapes + 1] = {
    name = name,
    spec = function(size)
      local lines = {}
      local function line(format, ...)
        lines[#lines + 1] = format:format(...)
      end
      line("machine %s {\nevent go, back\nvar count: i32 = 0", name)
      write(line, size)
      line("}\n")
      return table.concat(lines, "\n")
    end,
  }
end

local function towers(line, size, fill)
  local height = math.min(size, DEEPEST)
  for first = 1, size, height do
    for index = first, first + height - 1 do
      line("state s%d {", index)
      fill(index, first, first + height - 1)
    end
    line(("}\n"):rep(height))
  end
end

shape("wide", function(line, size)
  for index = 1, size do
    line("state s%d { on go -> s%d; on back -> s%d }", index, index % size + 1, (index - 2) % size + 1)
  end
end)

shape("busy", function(line, size)
  line("event hit(force: u8)\nhook play(sound: i32)")
  for index = 1, size do
    line(index % 10 == 1 and "state group%d {\non back do { count = 0 } -> s1" or "", index)
    line("state s%d {\nvar tries: u8 = 0\nenter { play(%d) }\nexit { count += 1 }", index, index)
    line("on go if count < %d do { count += %d } -> s%d", index * 5, index, index % size + 1)
    line("on hit if force > tries do { tries += 1 }")
    line("after %dms -> s%d\n}", index * 10, index * 7 % size + 1)
    line(index % 10 == 0 and "}" or "")
  end
end)

shape("deep", function(line, size)
  towers(line, size, function(index, _, last)
    line("enter { count += 1 }\non go if count == %d -> s%d", index, last % size + 1)
  end)
end)

shape("comb", function(line, size)
  towers(line, size // 2, function(index, first, last)
    line("var v%d: i32 = count\nstate leaf%d { on go do { count = v%d } -> leaf%d }", index, index, first, last)
    line("on back if count > %d -> leaf%d", index, first)
  end)
end)

shape("events", function(line, size)
  for index = 1, size do
    line("event e%d\nstate s%d { on e%d -> s%d }", index, index, index, index % size + 1)
  end
end)

shape("signals", function(line, size)
  line("state a {}\nstate b { on * -> a }")
  for index = 1, size do
    line("event e%d(x: i32)\non e%d do { count += x } -> b", index, index)
  end
end)

shape("rows", function(line, size)
  line("state b { on back -> a }\nstate a {")
  for index = 1, size do
    line("on go if count == %d do { count += 2 } -> b", index)
  end
  line("}")
end)

shape("variables", function(line, size)
  for index = 1, size // 2 do
    line("var g%d: i32 = %d", index, index)
  end
  line("state a {\non go -> a")
  for index = 1, size // 2 do
    line("var v%d: i32 = g%d + 1", index, index)
  end
  line("}")
end)

shape("regions", function(line, size)
  line("parallel state all {")
  for first = 0, size - 1, 10 do
    line("state r%d {", first)
    for offset = 0, 9 do
      local here, after, before = first + offset, first + (offset + 1) % 10, first + (offset - 1) % 10
      line("state s%d { on go -> s%d; on back -> s%d }", here, after, before)
    end
    line("}")
  end
  line("}")
end)

shape("histories", function(line, size)
  for index = 1, size // 4 do
    line("state g%d {\n%shistory h%d", index, index % 2 == 0 and "deep " or "", index)
    line("state a%d { on go -> b%d }\nstate b%d { on go -> a%d }", index, index, index, index)
    line("on back -> h%d\n}", index % (size // 4) + 1)
  end
end)

shape("forks", function(line, size)
  local height = math.min(size // 4, DEEPEST)
  for first = 1, size // 4, height do
    local last = math.min(first + height - 1, size // 4)
    for index = first, last do
      line("parallel state p%d {\nfinish do { count += 1 }\non back if count == %d -> a%d", index, index, last)
      line("state r%d {\nstate a%d { on go -> end%d }\nfinal end%d\n}", index, index, index, index)
    end
    line(("}\n"):rep(last - first + 1))
  end
end)

shape("names", function(line, size)
  local members = {}
  for index = 1, size // 2 do
    members[index] = "m" .. index
    line("const c%d: i32 = %d\nhook h%d(x: i32)\ninput key%d", index, index, index, index)
    line("state s%d {\nmap key%d to go\ndefer back", index, index)
    line("on go if mode == modes.m%d do { h%d(c%d) } -> s%d\n}", index, index, index, index % (size // 2) + 1)
  end
  line("enum modes { %s }\nvar mode: modes", table.concat(members, ", "))
end)

shape("tasks", function(line, size)
  line("hook step(): result\nany { when count < 0 -> s1 }")
  for index = 1, size // 2 do
    line("state s%d {\nupdate once tree sequence { step(); wait 10ms }", index)
    line("finish -> s%d\non go -> push s%d\non back -> return\n}", index % (size // 2) + 1, index % (size // 2) + 1)
  end
end)

return shapes
