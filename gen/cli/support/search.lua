-- Finds the scripts and specs in a folder. Hidden files and folders are passed over.

local list = require("base.list")
local notations = require("base.notations")
local system = require("cli.support.system")

local search = {}

local EXTENSIONS = list.join({ "run", "hsm" }, list.sorted_keys(notations.BY_EXTENSION))
local NAMED = ("\\( -iname '*.%s' \\) \\( -type f -o -type l \\) -print0"):format(
  table.concat(EXTENSIONS, "' -o -iname '*.")
)

---Drops idle slashes and dots. It keeps "..", which may follow a link.
---@param path string
---@return string
function search.tidy(path)
  return (path:gsub("//+", "/"):gsub("/%./", "/"):gsub("^%./(.)", "%1"):gsub("(.)/$", "%1"))
end

---@param folder string
---@param is_deep boolean
---@return string[] scripts
---@return string[] specs
---@return string? trouble what could not be searched
---@return string[] diagrams and pages, which may or may not hold a machine
function search.folder(folder, is_deep)
  local start, depth = system.quote(folder:find("^/") and folder or "./" .. folder), is_deep and "" or "-maxdepth 1"
  local find = ("find -H %s -mindepth 1 %s -name '.*' -prune -o %s"):format(start, depth, NAMED)
  local scripts, specs, diagrams = {}, {}, {}
  -- Complaints are held back until after the names, so that the two cannot mix.
  local output = system.capture(('{ trouble=$(%s 2>&1 >&3); } 3>&1; printf %%s "$trouble"'):format(find))
  for path in output:gmatch("([^\0]*)\0") do
    local is_diagram = notations.of(path) and notations.of(path) ~= "scxml"
    table.insert(path:lower():find("%.run$") and scripts or is_diagram and diagrams or specs, search.tidy(path))
  end
  table.sort(scripts)
  table.sort(specs)
  table.sort(diagrams)
  local trouble = output:reverse():match("^[^\0]*"):reverse()
  return scripts, specs, trouble ~= "" and trouble:gsub("^find: ", ""):match("[^\n]*") or nil, diagrams
end

return search
