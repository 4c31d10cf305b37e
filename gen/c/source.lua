-- The generated source: for each machine its support code, its tables, its own code, and its public calls.

local chart = require("c.chart")
local dispatch = require("c.dispatch")
local header = require("c.header")
local linkage = require("c.linkage")
local list = require("base.list")
local listing = require("c.listing")
local sections = require("c.sections")
local statements = require("c.stmt")
local text = require("c.text")

local TRIGGERS = [=[
/* After the events come the triggers that only the machine itself makes. */
enum {
  ${first} = $^EVENT_COUNT,
  ${others}
};
]=]

---@param names Names
---@param out Listing
local function write_triggers(names, out)
  local function enumeration(constants)
    local others = listing.lines(constants, function(constant, index)
      return index > 1 and constant .. "," or nil
    end)
    return constants[1] and names:fill(TRIGGERS, { first = constants[1], others = others })
  end
  local is_fused = names.plan.uses.fused
  local completions = list.map(names.plan.completions, function(trigger)
    return names:trigger(trigger)
  end)
  if is_fused and not completions[1] then
    return
  end
  local optional = is_fused and names:trigger_count() or names:engine("on_always")
  local engines = is_fused and {} or { names:engine("on_tick"), names:engine("on_wildcard") }
  local whole = enumeration(list.join(completions, { optional }, engines))
  out:helper(optional, whole, enumeration(list.join(completions, engines)))
end

---@param names Names
---@param out Listing
local function write_machine(names, out)
  local plan, first, public = names.plan, #out.paragraphs + 1, {}
  write_triggers(names, out)
  for _, support in ipairs(sections(names, "support")) do
    out:definitions(support)
  end
  local finish_chart = chart.is_needed(plan) and chart.write(names, out)
  for _, proc in
    ipairs(list.join(plan.procs, plan.fusion and plan.fusion.handlers, plan.regions and plan.regions.handlers))
  do
    out:helper(names:proc(proc), statements.procedure(names, proc))
  end
  if finish_chart then
    finish_chart()
  end
  dispatch.write(names, out)
  for _, definitions in ipairs(sections(names, "definitions")) do
    out:definitions(plan.is_imported and linkage.weakened(definitions, public) or definitions)
  end
  if plan.is_imported then
    linkage.note(names, public, out:since(first))
  end
end

---Turns each `#line RESUME` into the line and file that it stands in.
---@param code string
---@param file string
---@param skipped integer lines that will come before the code
---@return string
local function resume_lines(code, file, skipped)
  local number = skipped
  return (
    code:gsub("([^\n]*)\n", function(line)
      number = number + 1
      return line == "#line RESUME" and ("#line %d %s\n"):format(number + 1, text.string(file)) or nil
    end)
  )
end

-- What in the code needs which of the runtime's headers.
local NEEDS = {
  { "detent_mailbox.h", "DETENT_ACQUIRE" },
  { "detent_math.h", "detent_" },
  { "detent_port.h", "DETENT_" },
  { "detent_tables.h", '"detent_engine.h"' },
  { "detent_threads.h", "DETENT_THREADS" },
  { "detent_vector.h", "DETENT_VECTOR_BYTES", "detent_columns" },
}

---@param unit Unit
---@param registry Registry
---@param stem string
---@return string
return function(unit, registry, stem)
  local out = listing.new()
  for _, plan in ipairs(unit.plans) do
    write_machine(registry.by_plan[plan], out)
  end
  local code = out:result()
  local runtime = listing.lines(NEEDS, function(need)
    return (code:find(need[2], 1, true) or need[3] and code:find(need[3], 1, true)) and header.include(need[1])
  end)
  local top = { header.include(stem .. ".h"), runtime }
  top[#top + 1] = registry.has_includes
      and not header.has_includes(unit)
      and listing.lines(unit.includes, header.include)
    or nil
  code = table.concat(top, "\n\n") .. "\n\n" .. code
  return unit.options.lines and resume_lines(code, stem .. ".c", 1) or code
end
