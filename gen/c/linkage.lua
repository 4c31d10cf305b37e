-- An imported machine is compiled into each spec that hosts it, as weak symbols. Their link names carry a hash of the
-- machine's code, so the linker merges only copies that are equal.

local hash = require("base.hash")
local instance = require("c.instance")
local list = require("base.list")
local listing = require("c.listing")
local sections = require("c.sections")

---@class Linkage
---@field functions string[] the public ones
---@field shape integer a hash of its types
---@field hash integer of those and its code

local linkage = {}

---Marks every public function as one that other files may define too.
---@param definitions string
---@param functions string[] gets their names
---@return string
function linkage.weakened(definitions, functions)
  return (
    ("\n" .. definitions):gsub("\n(%a[^\n]*%) {)%f[\n]", function(head)
      if not head:find("^static ") then
        functions[#functions + 1] = head:match("([%w_]+)%(")
        return "\nDETENT_IMPORTED " .. head
      end
    end)
  )
end

---Notes the link names of a machine whose code has been written, after those of the machines that it hosts.
---@param names Names
---@param functions string[]
---@param code string
function linkage.note(names, functions, code)
  local linkages = names.registry.linkages
  local of_guests = list.map(names.plan.hosted, function(field)
    return linkages[field.hosted] and linkages[field.hosted].hash
  end)
  local types = table.concat(sections(names, "types")) .. instance(names)
  linkages[names.plan] =
    { functions = functions, shape = hash(types), hash = hash(table.concat(of_guests, " ") .. types .. code) }
end

local RENAMES = [=[
#define DETENT_SHAPE_${name} ${shape}

/* The linker merges this imported machine only with copies that have the same code. */
#define DETENT_LINK_${name}(name) name##_${hash}
${renames}
]=]

---The macros that give a machine's functions their link names, and the number of its shape; none unless it is imported.
---@param names Names
---@return string macros
---@return string? shape
function linkage.renames(names)
  local noted, name = names.registry.linkages[names.plan], names.plan.name
  if not noted then
    return ""
  end
  local shape = ("0x%08X"):format(noted.shape)
  local macros = names:fill(RENAMES, {
    name = name,
    shape = shape,
    hash = ("%08x"):format(noted.hash),
    renames = listing.lines(noted.functions, function(each)
      return ("#define %s DETENT_LINK_%s(%s)"):format(each, name, each)
    end),
  })
  return macros, shape
end

return linkage
