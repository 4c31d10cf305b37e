-- A random machine, random runs of it, and a random edit: each load goes on rightly, or is refused, or reports its
-- loss, and `--against` has said which. EDIT_SEEDS=FIRST..LAST tries every edit on other machines.

local compare_specs = require("pipeline.comparing")
local compile = require("support.compile")
local edits = require("random.edits")
local list = require("base.list")
local new_dice = require("random.dice")
local random_machine = require("random.machine")
local shell = require("support.shell")

local first, last = (os.getenv("EDIT_SEEDS") or ""):match("^(%d+)%.%.(%d+)$")
local SEEDS, EDITS_EACH = { 3, 5, 7 }, first and #edits or 5
for seed = tonumber(first or 1), tonumber(last or 0) do
  SEEDS = seed == tonumber(first) and { seed } or list.extend(SEEDS, { seed })
end

local ANSWERS = { void = "", str = 'return "";', bool = "return roll(2) == 0;", enum = "return roll(3);" }
ANSWERS.ptr = "return 0;"
local POINTERS = list.words("ptr str")
local NODE = "#include <stdint.h>\nstruct node { uint8_t n, cells[4]; struct node *next; };\n"

local function glue(compilation)
  local main, by_plan = compilation.unit.main, compilation.output.registry.by_plan
  local lines = {
    '#include "m.h"',
    ("#define MACHINE(name) %s_##name\n#define CONSTANT(name) %s_##name"):format(main.name, main.name:upper()),
  }
  for _, plan in ipairs(compilation.unit.plans) do
    local names = by_plan[plan]
    for index, callee in ipairs(plan.functions) do
      local instance = callee.is_hook and (callee.is_const and "const " or "") .. names:public("t") .. " *m" or nil
      lines[#lines + 1] = ("%s %s(%s) { witness(%d); %s }"):format(
        names:type(callee.type),
        callee.is_hook and plan.name .. "_hook_" .. callee.name or callee.name,
        names:parameters(callee.params, instance),
        index,
        ANSWERS[callee.type.kind] or ("return (%s){roll(5)};"):format(names:type(callee.type))
      )
    end
  end
  local reads = list.map(main.variables, function(field)
    return not (field.type.is_data or POINTERS[field.type.kind])
        and ("witness(m->%s);"):format(by_plan[main]:path(field))
      or nil
  end)
  for _, member in ipairs(main.members) do
    reads[#reads + 1] = ("witness(MACHINE(count_%s)(m));"):format(member.name)
  end
  -- One output is taken at a time, so that others wait.
  reads[#reads + 1] = main.outputs[1] and "MACHINE(output_t) o; witness(MACHINE(next_output)(m, &o) ? o.kind : -1);"
  lines[#lines + 1] = ("static void witness_variables(MACHINE(t) *m) { %s }\n"):format(table.concat(reads, " "))
  return table.concat(lines, "\n")
end

describe("a save of a random machine, after a random edit,", function()
  local folder, fates = nil, {}

  setup(function()
    folder = shell.scratch()
  end)

  teardown(function()
    shell.remove(folder)
  end)

  local function run(text, arguments)
    local compilation = compile.must(text)
    shell.write(folder .. "/m.h", NODE .. compilation.output.header)
    shell.write(folder .. "/" .. compilation.output.stem .. ".h", '#include "m.h"\n')
    shell.write(folder .. "/m.c", compilation.output.source)
    shell.write(folder .. "/glue.h", glue(compilation))
    local at = shell.quote(folder)
    shell.must("cc -w '-DGLUE=<glue.h>' -Iruntime -I%s %s/m.c tests/snapshots/walk.c -o %s/walk", at, at, at)
    return shell.must("cd %s && ./walk %s", at, arguments)
  end

  local function edited(old, edit, dice)
    for _ = 1, 5 do
      local text = edit.apply(old, dice)
      local checked = text and text ~= old and compile.run(text, { stop_after = "names" })
      if checked and checked.ok then
        return text, checked
      end
    end
  end

  local function judge(edit, report, saves, loads)
    local is_listed, digests = {}, saves:gmatch(" (%d+)\n")
    for _, item in ipairs(report.items) do
      is_listed[item.name] = true
    end
    for fate, digest in loads:gmatch("(%a+) (%d+)\n") do
      local goes_on = digests() == digest
      fates[fate] = (fates[fate] or 0) + 1
      if fate == "refused" and not is_listed["save-refused"] or fate == "lossy" and not next(is_listed) then
        return "--against did not foresee a load that is " .. fate
      elseif edit.is_safe and (fate ~= "whole" or next(is_listed)) then
        return "a safe edit is listed, or its load is " .. fate
      elseif edit.is_neutral and not goes_on and fate ~= "refused" and fate ~= "lossy" then
        return "the machine goes on wrongly in silence"
      end
    end
  end

  for place, seed in ipairs(SEEDS) do
    it("goes on rightly, is refused or reports its loss, as foreseen, with seed " .. seed, function()
      local dice = new_dice(seed)
      local old = edits.baited(random_machine.text((random_machine.generate(seed))), dice)
      local saves, before = run(old, "save"), compile.must(old, { stop_after = "names" })
      shell.write(folder .. "/saves", saves)
      for turn = 1, EDITS_EACH do
        local edit = edits[((place - 1) * EDITS_EACH + turn - 1) % #edits + 1]
        local new, after = edited(old, edit, dice)
        if new then
          local report = compare_specs(before, after)
          local problem = judge(edit, report, saves, run(new, "<saves"))
          assert(not problem, ("%s: %s\n%s\n%s\n%s"):format(edit.name, problem, compile.rendered(report), old, new))
        end
      end
    end)
  end

  it("has met each fate", function()
    assert.same({ "defaulted", "lossy", "refused", "whole" }, list.sorted_keys(fates))
  end)
end)
