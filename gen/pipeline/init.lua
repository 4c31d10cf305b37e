-- The passes, in order. Each is loaded when it is reached, and a run stops after the first that reports an error.

local diagnostic = require("base.diagnostic")
local list = require("base.list")
local load_files = require("pipeline.imports")
local policy = require("lint.policy")

---How the pipeline reaches files, which it never touches itself.
---@class Reader
---@field read fun(path: string): string?, string? the bytes, or nil and why not
---@field search string[] the folders in which imports are looked for, after the importing file's own
---@field need? fun(module: string, package_name: string): any loads a library; `require` by default

---@class Job
---@field path string
---@field reader Reader
---@field options? BuildOptions
---@field stop_after? "parse"|"check"|"lower"|"names"|"step"|"opt" without it, C is written
---@field last_pass? string of `opt`
---@field stem? string of the generated files
---@field needs_machine? boolean
---@field lints? boolean also look for what is probably not meant
---@field levels? WarningLevels
---@field is_for_report? boolean
---@field references? References is told what each name stands for
---@field once_lowered? fun(result: Compilation) may drop `files` and `program`, which no later pass needs
---@field is_chart? boolean it is in another notation, whatever the file is called

---@class Compilation
---@field report Report
---@field ok boolean
---@field passes integer how many have run
---@field paths string[] of the files, each after those that it imports
---@field files AstFile[]
---@field policy WarningPolicy
---@field program Program
---@field unit Unit
---@field output Output

---@type { name: string, run: fun(job: Job, result: Compilation) }[]
local PASSES = {
  {
    name = "parse",
    run = function(job, result)
      result.files = load_files(job.path, job.reader, result.report, job.is_chart)
      result.paths = list.map(result.files, function(file)
        return file.source.path
      end)
      result.policy = policy.new(result.files, job.levels, job.is_for_report)
    end,
  },
  {
    name = "check",
    run = function(job, result)
      result.program = require("check").program(result.files, result.report, job.references)
      if job.needs_machine and not result.program.main then
        local span = result.files[#result.files].source:span(1)
        result.report:add("no-machine", span, "this file has no machine"):help("start one with 'machine NAME { ... }'")
      elseif job.lints and result.report.errors == 0 then
        require("lint")(result, job.options or {})
      end
    end,
  },
  {
    name = "lower",
    run = function(job, result)
      result.unit = result.program.main and require("lower")(result.program, job.options or {}) --[[@as Unit]]
      if job.once_lowered then
        job.once_lowered(result)
      end
    end,
  },
  {
    name = "names",
    run = function(job, result)
      if result.unit and job.stop_after == "names" then
        require("c").check_names(result.unit, result.report)
      end
    end,
  },
  {
    name = "step",
    run = function(_, result)
      require("step")(result.unit)
    end,
  },
  {
    name = "opt",
    run = function(job, result)
      require("opt").run(result.unit, job.last_pass)
    end,
  },
  {
    name = "emit",
    run = function(job, result)
      result.output = require("c").emit(result.unit, job.stem or result.unit.main.name, result.report) --[[@as Output]]
    end,
  },
}

local pipeline = { find_warning = policy.find }

---@param job Job
---@param result Compilation
---@return Compilation
local function run_passes(job, result)
  for index = result.passes + 1, #PASSES do
    PASSES[index].run(job, result)
    result.policy:apply(result.report)
    result.ok, result.passes = result.report.errors == 0, index
    if not result.ok or PASSES[index].name == job.stop_after then
      break
    end
  end
  return result
end

---@param job Job the spec at `path` must be readable
---@return Compilation
function pipeline.compile(job)
  return run_passes(job, { report = diagnostic.report(), passes = 0 })
end

---Takes a compilation that stopped early further, leaving it as it is. The new one has a report of its own.
---@param earlier Compilation
---@param job table a Job, without what has been used already
---@return Compilation
function pipeline.resume(earlier, job)
  return run_passes(job, list.with(earlier, { report = diagnostic.report() }))
end

return pipeline
