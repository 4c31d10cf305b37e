-- Bugs to plant in lowering, in memory only, to show that the differential tests would catch their like.

local list = require("base.list")

local planted = {}

-- name = { module, the text to change, what it becomes, the build that shows it, the features to draw from }
local BUGS = {
  ["exits-outermost-first"] = {
    "lower.steps",
    "ipairs(tree.upwards(leaf, domain))",
    "ipairs(list.reversed(tree.upwards(leaf, domain)))",
    "speed",
    "nesting entries log",
  },
  ["region-kinds-ignored"] = { "lower.paths", ' and node.kind == "plain"', "", "size", "nesting regions log" },
  ["after-fires-late"] = { "lower.timers", '">=", elapsed', '">", elapsed', "speed", "timers log" },
  ["subtraction-added"] = { "lower.express", "or -right.value", "or right.value", "speed", "entries" },
  ["masks-overlap"] = {
    "lower.batch",
    'mask = builder:binary("&", mask, builder:invert(fires))',
    "",
    "crowd",
    "polling log",
  },
  ["fresh-states-work"] = { "lower.work", "set(fresh, true)", "set(fresh, false)", "size", "polling log" },
}

planted.NAMES = list.sorted_keys(BUGS)

function planted.plant(name)
  local module, from, to, build, features = table.unpack((assert(BUGS[name], "no such bug")))
  local file = assert(io.open((assert(package.searchpath(module, package.path)))))
  local text = file:read("a")
  file:close()
  local first, last = text:find(from, 1, true)
  assert(first, ("%s no longer holds '%s'"):format(module, from))
  package.preload[module] = assert(load(text:sub(1, first - 1) .. to .. text:sub(last + 1), module))
  return { build = build, features = list.words(features) }
end

return planted
