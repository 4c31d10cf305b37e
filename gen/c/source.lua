-- The generated source: for each machine its support code, its step, and the calls that are templates.

local definitions = require("c.definitions")
local hash = require("base.hash")
local header = require("c.header")
local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")
local sections = require("c.sections")
local text = require("c.text")

-- Stands where the compiler has to be told that it is back in the generated file.
local RESUME = "#line"

---@param names Names
---@param parts string[] is added to
local function write_machine(names, parts)
  local plan, first, step = names.plan, #parts + 1, definitions(names)
  list.extend(parts, sections(names, "support"))
  for _, definition in ipairs(step) do
    parts[#parts + 1] = definition.text
    parts[#parts + 1] = definition.has_lines and RESUME or nil
  end
  list.extend(parts, sections(names, "definitions"))
  if plan.is_imported then
    local of_guests = list.map(plans.inner_fields(plan), function(field)
      return names:of(field.hosted).code_hash
    end)
    names.code_hash = hash(table.concat(of_guests, " ") .. header.types(names) .. table.concat(parts, "", first))
  end
end

---@param unit Unit
---@param registry Registry
---@param stem string
---@param banner string its first line
---@return string
return function(unit, registry, stem, banner)
  local parts, line = { "" }, 0
  for _, plan in ipairs(unit.plans) do
    write_machine(registry.by_plan[plan], parts)
  end
  local runtime = list.filter(list.sorted_keys(registry.includes), function(name)
    return registry.includes[name] == "source"
  end)
  local own = registry.has_includes and not header.has_includes(unit) and listing.lines(unit.includes, header.include)
  local shared = "#define DETENT_SOURCE\n" .. listing.lines(list.join({ "detent.h" }, runtime), header.include)
  parts[1] = table.concat({ banner .. header.include(stem .. ".h"), shared, own or nil }, "\n\n")
  for index, part in ipairs(unit.options.lines and parts or {}) do
    line = line + select(2, part:gsub("\n", "")) + 2
    parts[index] = part == RESUME and ("#line %d %s"):format(line, text.string(stem .. ".c")) or part
  end
  return table.concat(parts, "\n\n") .. "\n"
end
