-- Finds the scripts under some folders, and the spec that each is for.

local files = require("cli.support.files")
local list = require("base.list")
local normalise = require("base.path").normalise
local notations = require("base.notations")
local search = require("cli.support.search")
local system = require("cli.support.system")

local suite = {}

---@param specs string[]
---@param stem string
---@return string?
local function with_stem(specs, stem)
  return list.find(specs, function(path)
    return files.stem(path) == stem
  end)
end

---@param path string
---@return boolean
local function holds_machine(path)
  return notations.holds_machine(files.read_source(path) or "")
end

---@param script FoundScript
---@param specs_in fun(folder: string): string[], string[] its specs, and its diagrams of machines
---@param mains fun(specs: string[]): string[]
---@return string? spec
---@return string? why_not
local function spec_of(script, specs_in, mains)
  local folder = files.folder_of(script.path)
  local lines = "\n" .. script.text:gsub("^\239\187\191", "")
  local named = lines:match("[\r\n][ \t]*//[ \t]*spec:[ \t]*([^\r\n]*[^%s])")
  if named then
    return normalise(named:find("^/") and named or folder .. "/" .. named)
  end
  local specs, diagrams = specs_in(folder)
  local found = with_stem(list.join(specs, diagrams), files.stem(script.path))
  specs = specs[1] and specs or diagrams
  found = found or not specs[2] and specs[1] or nil
  if not found and specs[1] then
    local name = system.capture(("CDPATH= cd -- %s && pwd"):format(system.quote(folder))):match("([^/\n]*)\n$")
    found = with_stem(specs, name)
    specs = found and specs or mains(specs)
    found = found or not specs[2] and specs[1] or nil
  end
  if found then
    return found
  end
  local why = specs[1] and "its folder has several specs, and none has its name" or "its folder has no spec"
  return nil, why .. "; name one in a line '// spec: FILE'"
end

---@param places string[] folders and scripts
---@param given? string the spec for all scripts
---@param mains fun(specs: string[]): string[] those that have a machine, and that none of the others imports
---@return FoundScript[] scripts
---@return string[] specs all that lie under the folders
function suite.find(places, given, mains)
  local scripts, all_specs, is_known, by_folder = {}, {}, {}, {}
  local function specs_in(folder)
    if not by_folder[folder] then
      local _, specs, _, diagrams = search.folder(folder, false)
      by_folder[folder] = { specs, list.filter(diagrams, holds_machine) }
    end
    return table.unpack(by_folder[folder])
  end
  local function is_new(path)
    local was_known = is_known[path]
    is_known[path] = true
    return not was_known
  end
  for _, place in ipairs(places) do
    local paths, specs, trouble = { search.tidy(place) }, {}, nil
    if system.is_folder(place) then
      paths, specs, trouble = search.folder(place, true)
    elseif place:lower():find("%.hsm$") or notations.of(place) then
      system.refuse("'%s' is a spec; give a folder or a script, and name the spec with --spec if need be", place)
    end
    list.extend(all_specs, list.filter(specs, is_new))
    scripts[#scripts + 1] = trouble and { path = place, problem = "cannot search " .. trouble }
    for _, path in ipairs(list.filter(paths, is_new)) do
      local text, why_not = files.read_source(path)
      local script = { path = path, text = text, problem = why_not and "cannot read it: " .. why_not }
      if text and given then
        script.spec = search.tidy(given)
      elseif text then
        script.spec, script.problem = spec_of(script, specs_in, mains)
      end
      scripts[#scripts + 1] = script
    end
  end
  return scripts, all_specs
end

return suite
