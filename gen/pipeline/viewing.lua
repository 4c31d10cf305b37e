-- The page of `detent view`: a machine's diagram, and perhaps a script's run or a target's.

local dot = require("diagram.dot")
local page = require("view.page")
local phrase = require("explain.phrase")
local read_script = require("pipeline.script")
local recording = require("recording")
local session = require("script.session")
local source = require("base.source")
local timelines = require("pipeline.timelines")

---@class ViewedRun
---@field timeline? Timeline absent if there is a problem, or the script has errors
---@field problem? string why the dump cannot be read
---@field failures? string[] what went wrong in the script's run

local viewing = { is_page = page.is_ours }

---@param path string
---@param bytes string a script or a dump
---@param machine Machine
---@param report Report for a script's errors
---@return ViewedRun
function viewing.read_run(path, bytes, machine, report)
  if recording.is_dump(bytes) then
    local steps, problem = recording.decode(bytes, machine)
    if not (steps and steps[1]) then
      return { problem = problem or "nothing was recorded in it" }
    end
    return { timeline = timelines.of_recording(machine, steps, path) }
  end
  local commands = read_script(source.new(path, bytes), machine, report)
  if report.errors > 0 then
    return {}
  end
  local timeline, failed, first_break = timelines.of_script(machine, session.with_start(commands), path)
  local failures = { failed > 0 and phrase.count(failed, "expectation") .. " failed" or nil }
  failures[#failures + 1] = first_break and ("the invariant '%s' is broken"):format(first_break.text)
  return { timeline = timeline, failures = failures }
end

---@param machine Machine
---@param options DiagramOptions
---@param timeline? Timeline
---@param tools { lay_out: (fun(dot: string): string), asset: (fun(name: string): string), dkjson: any }
---@return string html
function viewing.page(machine, options, timeline, tools)
  local svg = tools.lay_out(dot(machine, options))
  return page.write({ machine = machine, svg = svg, timeline = timeline, asset = tools.asset, dkjson = tools.dkjson })
end

return viewing
