-- `detent test`

local cc = require("cli.support.cc")
local destination = require("cli.support.destination")
local list = require("base.list")
local pipeline = require("pipeline")
local spec = require("cli.support.spec")
local suite = require("cli.support.suite")
local system = require("cli.support.system")

---@type Subcommand
local test = {
  summary = "Run all the scripts in some folders, and report what they miss.",
  description = "Runs every .run file under the folders, and lists the states and rows that none reached. "
    .. "A script's spec is the one that a line '// spec: FILE' names, or else the one with the script's name, "
    .. "or else its folder's. Its machine is the one that a line '// machine: NAME' names, or else the last.",
}

function test.configure(command)
  command:argument("place", "A folder to search, or a script; the current folder by default."):args("*")
  command:option("--spec", "Run every script against this spec."):argname("<file>")
  spec.add_machine_option(command, "Test only this machine, with the scripts that name no other.")
  command:option("--junit", "Also write the results as JUnit XML."):argname("<file>")
  command
    :option("--min-coverage", "Fail unless this share of the states, and of the rows, is reached.")
    :argname("<percent>")
  cc.add_option(command)
  spec.add_reading_options(command)
  spec.add_warning_options(command)
  spec.add_build_options(command)
end

---@param word? string
---@return number?
local function percentage(word)
  local percent = word and tonumber(word:match("^([%d.]+)%%?$") or "")
  if word and not (percent and percent <= 100) then
    system.refuse("--min-coverage takes a percentage from 0 to 100, not '%s'", word)
  end
  return percent
end

---@param args table
---@return TestBench
local function bench(args)
  local levels = spec.warning_levels(args)
  -- Other warnings are left to `detent check`.
  local lints = list.find(list.sorted_keys(levels), function(name)
    return levels[name] == "deny"
  end) ~= nil
  return {
    machine = args.machine,
    check = function(path)
      local reader = spec.reader(args)
      local bytes, why_not = reader.read(path)
      if not bytes then
        return nil, ("cannot read '%s': %s"):format(path, why_not)
      end
      return system.attempt(pipeline.compile, {
        path = path,
        reader = reader,
        stop_after = "check",
        needs_machine = true,
        levels = levels,
        lints = lints,
        options = spec.build_options(args),
      })
    end,
    toolchain = cc.toolchain(args),
    attempt = system.attempt,
    print = system.print,
    complain = function(text)
      io.stderr:write(text)
    end,
    show = function(report)
      spec.show(report, args)
    end,
    clean_up = system.clean_up,
  }
end

function test.run(args)
  local testing, least = require("pipeline.testing"), percentage(args.min_coverage)
  local places, junit = args.place[1] and args.place or { "." }, destination.file("--junit", args.junit)
  local kind = { is_ours = testing.is_junit, objection = "is not a JUnit report" }
  destination.claim(junit, kind)
  local tests, has_passed = testing.new(bench(args)), false
  local scripts, specs = suite.find(places, args.spec, function(paths)
    return tests:mains(paths)
  end)
  if scripts[1] then
    tests:run_all(scripts)
    tests:add_untested(args.spec and {} or specs)
    has_passed = not tests:lacks_machine() and tests:conclude(least)
  end
  -- Even without a script, since an earlier run's report must not pass for this one's.
  if junit then
    destination.write(junit, tests:junit(), kind)
  end
  if not scripts[1] then
    system.fail("there is no script (a .run file) in '%s'", table.concat(places, "' or '"))
  elseif tests:lacks_machine() then
    system.refuse("%s", tests:lacks_machine())
  end
  return has_passed and 0 or 1
end

return test
