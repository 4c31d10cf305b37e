-- Runs the pipeline on specs held in memory.

local diagnostic = require("base.diagnostic")
local pipeline = require("pipeline")

local compile = {}

--- `job` may give `stop_after`, `options`, `lints`, `path`, and `files` for imports to find.
function compile.run(text, job)
  job = job or {}
  local path = job.path or "test.hsm"
  local function read(wanted)
    return wanted == path and text or (job.files or {})[wanted:gsub("^%./", "")]
  end
  return pipeline.compile({
    path = path,
    reader = { read = read, search = {} },
    options = job.options,
    lints = job.lints,
    stop_after = job.stop_after,
    needs_machine = true,
  })
end

function compile.rendered(report)
  local parts = {}
  for index, item in ipairs(report:sorted()) do
    parts[index] = diagnostic.render(item)
  end
  return table.concat(parts)
end

--- As `run`, for a spec that has to be right.
function compile.must(text, job)
  local compilation = compile.run(text, job)
  assert(compilation.ok, compile.rendered(compilation.report))
  return compilation
end

return compile
