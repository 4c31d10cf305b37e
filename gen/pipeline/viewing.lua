-- The page of `detent view`: the diagrams of a machine and of those inside it, and perhaps a run.

local controls = require("pipeline.live.controls")
local dot = require("diagram.dot")
local list = require("base.list")
local numbering = require("model.numbering")
local outline = require("view.outline")
local page = require("view.page")
local phrase = require("explain.phrase")
local read_script = require("pipeline.script")
local recording = require("recording")
local session = require("script.session")
local source = require("base.source")
local timeline_of_recording = require("pipeline.timelines.recorded")
local timeline_of_script = require("pipeline.timelines.played")

---@class ViewedRun
---@field timeline? Timeline absent if there is a problem, or the script has errors
---@field problem? string why the dump cannot be read
---@field failures? string[] what went wrong in the script's run

local viewing = { is_page = page.is_ours }

---@param path string
---@param bytes string a script or a dump
---@param machine Machine
---@param report Report for a script's errors
---@param instance? string its name, in the dump of a link
---@return ViewedRun
function viewing.read_run(path, bytes, machine, report, instance)
  if recording.is_dump(bytes) then
    local steps, problem = recording.decode(bytes, machine, instance)
    if not (steps and steps[1]) then
      return { problem = problem or "nothing was recorded in it" }
    end
    local timeline, add = timeline_of_recording(machine, path)
    for _, step in ipairs(steps) do
      add(step)
    end
    return { timeline = timeline }
  elseif instance then
    return { problem = "it is no recording, so leave out --instance" }
  end
  local commands = read_script(source.new(path, bytes), machine, report)
  if report.errors > 0 then
    return {}
  end
  local timeline, failed, first_break = timeline_of_script(machine, session.with_start(commands), path)
  local failures = { failed > 0 and phrase.count(failed, "expectation") .. " failed" or nil }
  failures[#failures + 1] = first_break and ("the invariant '%s' is broken"):format(first_break.text)
  return { timeline = timeline, failures = failures }
end

---@alias PageTools { lay_out: (fun(dot: string): string), asset: (fun(name: string): string), dkjson: any }

---@param machine Machine
---@param options? DiagramOptions
---@param timeline? Timeline
---@param tools PageTools
---@param live? table
---@return string html
function viewing.page(machine, options, timeline, tools, live)
  local svgs = list.map(outline.machines(machine), function(each)
    return tools.lay_out(dot(each, each == machine and options or nil))
  end)
  local parts = { machine = machine, svgs = svgs, timeline = timeline, live = live }
  parts.asset, parts.dkjson = tools.asset, tools.dkjson
  return page.write(parts)
end

---A page that has no steps yet, and asks its server for them.
---@param machine Machine
---@param options? DiagramOptions
---@param origin string the source's name
---@param tools PageTools
---@return string html
function viewing.live_page(machine, options, origin, tools)
  local timeline = timeline_of_recording(machine, origin)
  local live = { machine = numbering.fingerprint(machine), controls = controls.of(machine, timeline.parties) }
  return viewing.page(machine, options, timeline, tools, live)
end

return viewing
