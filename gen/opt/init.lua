-- The passes over the step, in order. `detent check --dump NAME` shows what each leaves.

local opt = {}

opt.PASSES = {
  "share", -- one procedure stands in for all that are equal
  "places", -- drops the writes of active states that nothing can see
  "batch", -- works out a tick without branches, for many instances at once
  "data_cells", -- turns handlers that only move and add into numbers
  "clocks", -- narrows the clocks of short timers
  "families", -- lets one procedure serve the numbered ones that differ only in constants
  "bytecode", -- turns routines into data, and writes their interpreter
  "order", -- gives each call that may fault a statement of its own, and a test after it
  "gate", -- marks the machine as busy around the user's C, and ends each step at rest
  "unused", -- drops the fields that nothing reads
  "pack", -- makes tables smaller
  "inline", -- writes small helpers out where they are called
  "flatten", -- makes branches shallower
  "instances", -- names the instance of a member that a block works on
}

---@param unit Unit whose plans are changed
---@param last? string the pass after which to stop
function opt.run(unit, last)
  for _, name in ipairs(opt.PASSES) do
    for _, plan in ipairs(unit.plans) do
      require("opt." .. name)(plan)
    end
    if name == last then
      break
    end
  end
end

return opt
