-- Holds the machines in this folder against the switches written for them: measure.lua agree|table FOLDER NAME...
--
-- `agree` fails unless the switch, the default build and `--opt size` make the same calls of hooks, handle the same
-- events and hold the same variables after every step. `table` checks that too, and prints ratios to the switch.
-- A column whose tool is missing (valgrind, arm-none-eabi-gcc) shows "-". CC and CFLAGS build for the host.
--
-- A machine's folder holds:
--   machine.hsm             the spec
--   baseline.c, baseline.h  the switch, with the calls that Detent would give it
--   hooks.c                 the hooks of both, which add each call to a checksum
--   steps.h                 what to play; see harness.c

package.path = "gen/?.lua;tests/lua/?.lua;" .. package.path

local list = require("base.list")
local shell = require("support.shell")

local HERE = "tests/bench/real"
local CC = ("%s -std=gnu11 %s"):format(os.getenv("CC") or "cc", os.getenv("CFLAGS") or "-O2")
local ARM_CC = "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -Os -ffunction-sections -fdata-sections -ffreestanding"
local STREAMS =
  { { name = "walk", steps = 400000 }, { name = "cycle", steps = 200000 }, { name = "slow", steps = 100000 } }
local COUNTED_STEPS = 100000
local LAYOUTS, TURNS, ROUNDS = 8, 3, 3

local mode, work, names = arg[1], arg[2], table.move(arg, 3, #arg, 1, {})
assert((mode == "agree" or mode == "table") and names[1], "usage: measure.lua agree|table FOLDER NAME...")

local function fail(format, ...)
  io.stderr:write(format:format(...), "\n")
  os.exit(false)
end

local function run(format, ...)
  local status, output = shell.run(format, ...)
  return status == 0 and output or fail("%s\n%s", format:format(...), output)
end

local function has(program)
  return shell.run("command -v %s", program) == 0
end

--- A copy of a machine's folder in which every hook is const.
local function with_const_hooks(machine)
  local copy = ("%s/%s/const"):format(work, machine)
  run("rm -rf %s && mkdir -p %s && cp %s/%s/* %s", copy, copy, HERE, machine, copy)
  shell.write(copy .. "/machine.hsm", (shell.read(copy .. "/machine.hsm"):gsub("\n( *)hook ", "\n%1const hook ")))
  for _, path in ipairs({ copy .. "/hooks.c", copy .. "/baseline.h" }) do
    shell.write(path, (shell.read(path):gsub("(_hook_[%w_]+%()([%w_]+_t %*m)", "%1const %2")))
  end
  return copy
end

--- Builds one implementation of a machine. Without `options` for Detent, it is the switch.
local function contender(machine, home, kind, options)
  local folder = ("%s/%s/%s"):format(work, machine, kind)
  local self = { machine = machine, kind = kind, folder = folder, program = folder .. "/harness" }
  self.source = options and folder .. "/machine.c" or home .. "/baseline.c"
  self.flags = ("%s -I%s -I%s -I%s"):format(options and "" or "-DBASELINE", folder, home, HERE)
  run("rm -rf %s && mkdir -p %s", folder, folder)
  if options then
    run("gen/detent build %s/machine.hsm -o %s %s", home, folder, options)
  end
  self.objects = list.map({ HERE .. "/harness.c", home .. "/hooks.c", self.source }, function(source)
    local object = ("%s/%s.o"):format(folder, source:match("(%w+)%.c$"))
    run("%s %s -c %s -o %s", CC, self.flags, source, object)
    return object
  end)
  run("%s %s -o %s", CC, table.concat(self.objects, " "), self.program)
  return self
end

local function stream_path(subject, stream)
  return ("%s/%s/%s"):format(work, subject.machine, stream)
end

--- Answers the switch, the default build and the compact one, once they have been seen to agree.
local function agreeing(machine, is_lean)
  local home, options = is_lean and with_const_hooks(machine) or HERE .. "/" .. machine, is_lean and "--minimal" or ""
  local switch = contender(machine, home, "switch")
  local builds =
    { contender(machine, home, "speed", options), contender(machine, home, "size", options .. " --opt size") }
  for _, stream in ipairs(STREAMS) do
    local path = stream_path(switch, stream.name)
    run("%s write %s %s %d", switch.program, stream.name, path, stream.steps)
    local expected = run("%s check %s", switch.program, path)
    for _, build in ipairs(builds) do
      if run("%s check %s", build.program, path) ~= expected then
        fail("%s: --opt %s disagrees with the switch on the stream '%s'", machine, build.kind, stream.name)
      end
    end
  end
  return switch, builds[1], builds[2]
end

local function padding(bytes)
  local stem = ("%s/padding%d"):format(work, bytes)
  run("%s -c %s -o %s.o", CC, shell.write(stem .. ".c", ('__asm__(".text\\n.skip %d");\n'):format(bytes)), stem)
  return stem .. ".o"
end

--- Where code lies moves its time by several per cent, so each contender is linked at several offsets.
local function link_layouts(contenders)
  for layout = 0, LAYOUTS - 1 do
    local first, second = padding(64 + 208 * layout), padding(64 + 336 * layout)
    for _, each in ipairs(contenders) do
      local harness, hooks, machine = table.unpack(each.objects)
      run("%s %s -o %s%d", CC, table.concat({ harness, first, hooks, second, machine }, " "), each.program, layout)
    end
  end
end

--- A shared processor changes speed from second to second, so the two run back to back, and the median pair counts.
local function speed_up(switch, ours, stream)
  local ratios = {}
  for turn = 1, TURNS * LAYOUTS do
    local function nanoseconds(subject)
      return tonumber(run("%s%d time %s %d", subject.program, turn % LAYOUTS, stream_path(subject, stream), ROUNDS))
    end
    ratios[turn] = nanoseconds(switch) / nanoseconds(ours)
  end
  table.sort(ratios)
  return (ratios[#ratios // 2] + ratios[#ratios // 2 + 1]) / 2
end

--- Of the first steps of the walk, with the harness's loop and the hooks.
local function instructions(subject)
  local counts = subject.folder .. "/callgrind.out"
  local valgrind = "valgrind --tool=callgrind --toggle-collect=play --callgrind-out-file=" .. counts
  run("%s %s play %s %d", valgrind, subject.program, stream_path(subject, "walk"), COUNTED_STEPS)
  return tonumber(shell.read(counts):match("\ntotals: (%d+)"))
end

--- The bytes that init, start, the sends and tick reach. The helpers of libgcc count. Hooks, memset and memcpy do not:
--- they are stubs in a section of their own.
local function flash(subject)
  local stem, roots, stubs, bytes = subject.folder .. "/arm", {}, { '.section .stubs,"ax"\n' }, 0
  run("%s %s -c %s -o %s.o", ARM_CC, subject.flags, subject.source, stem)
  for kind, symbol in run("arm-none-eabi-nm -g %s.o", stem):gmatch(" (%u) (%S+)") do
    local call = symbol:match("^" .. subject.machine .. "_(%l+)")
    if kind == "U" and (call == "hook" or symbol:find("^mem")) then
      stubs[#stubs + 1] = (".global %s\n.thumb_func\n%s: bx lr\n"):format(symbol, symbol)
    elseif call == "send" or list.words("init start tick")[symbol:sub(#subject.machine + 2)] then
      roots[#roots + 1] = "-Wl,-u," .. symbol
    end
  end
  local link = ("%s -nostdlib -Wl,--gc-sections -Wl,-e,%s_init"):format(ARM_CC, subject.machine)
  shell.write(stem .. ".s", table.concat(stubs))
  run("%s %s %s.o %s.s -lgcc -o %s.elf", link, table.concat(roots, " "), stem, stem, stem)
  for section, size in run("arm-none-eabi-size -A %s.elf", stem):gmatch("\n%.(%a+)%S*%s+(%d+)") do
    bytes = bytes + (list.words("text rodata data")[section] and tonumber(size) or 0)
  end
  return bytes
end

local function ram(subject)
  return tonumber(run("%s sizeof", subject.program))
end

--- Of the source and its header.
local function lines(subject)
  return select(2, (shell.read(subject.source) .. shell.read((subject.source:gsub("c$", "h")))):gsub("\n", ""))
end

--- A ratio for each column, or false where it cannot be measured.
local function ratios_of(machine, is_lean)
  local switch, speed, size = agreeing(machine, is_lean)
  local their_flash = has("arm-none-eabi-gcc") and flash(switch)
  link_layouts({ switch, speed })
  return {
    speed_up(switch, speed, "walk"),
    speed_up(switch, speed, "cycle"),
    has("valgrind") and instructions(switch) / instructions(speed),
    their_flash and flash(speed) / their_flash,
    their_flash and flash(size) / their_flash,
    ram(speed) / ram(switch),
    lines(speed) / lines(switch),
  }
end

local function print_row(head, ratios)
  local cells = { head }
  for column, ratio in ipairs(ratios) do
    cells[column + 1] = ratio and ("%.2f"):format(ratio) or "-"
  end
  print("| " .. table.concat(cells, " | ") .. " |")
  io.flush()
end

local function print_table(title, is_lean)
  print(("\n| %s | Walk | Cycle | Instructions | Flash | Flash, `--opt size` | RAM | Lines |"):format(title))
  print("|---|--:|--:|--:|--:|--:|--:|--:|")
  local means = {}
  for _, machine in ipairs(names) do
    local ratios = ratios_of(machine, is_lean)
    print_row(machine, ratios)
    for column, ratio in ipairs(ratios) do
      means[column] = ratio and (means[column] or 1) * ratio ^ (1 / #names)
    end
  end
  print_row("geometric mean", means)
end

if mode == "table" then
  print("Walk, cycle and instructions are the switch's over Detent's, so higher is better.")
  print("Flash on a Cortex-M0, RAM and lines are Detent's over the switch's, so lower is better.")
  print_table("Const hooks, `--minimal`", true)
  print_table("Plain hooks", false)
else
  for index, machine in ipairs(names) do
    agreeing(machine, index % 2 == 0)
  end
end
