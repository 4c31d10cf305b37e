-- Bugs to plant in the back end, in memory only, to show that the differential tests would catch their like.

local list = require("base.list")

local planted = {}

-- name = { module, the text to change, what it becomes, the build that shows it, the features to draw from }
local BUGS = {
  ["exits-run-early"] = {
    "step.leave",
    "ir.block(\n    inside(step, node, given),",
    "ir.block(\n    exit, inside(step, node, given),",
    "speed",
    "nesting entries log",
  },
  ["region-kinds-ignored"] = { "step.descend", "== wanted", "== nil", "size, as rows", "nesting regions log" },
  ["after-fires-late"] = { "lower.timers", '">=", elapsed', '">", elapsed', "speed", "timers log" },
  ["subtraction-added"] = { "opt.data_cells", "or -right.value", "or right.value", "speed", "entries" },
  ["masks-overlap"] = {
    "opt.batch",
    'builder:binary("&", path.mask, builder:invert(holds))',
    "path.mask",
    "crowd",
    "polling log",
  },
  ["fresh-states-work"] = {
    "lower.work",
    "set(node.fresh, true)",
    "set(node.fresh, false)",
    "size, as rows",
    "polling log",
  },
  ["regions-exit-in-order"] = {
    "opt.bytecode.interpreter",
    "ir.minus(ir.minus(COUNT, 1), TURN)",
    "TURN",
    "size",
    "nearby parallel nesting entries hooks log",
  },
  ["steps-never-finish"] = {
    "opt.gate",
    "now.is_unsettled or now.has_closed) and",
    "false) and",
    "speed",
    "hooks raises log",
  },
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
