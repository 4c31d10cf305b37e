-- Ticking an array of instances. Where the machine has a batch program, blocks of them are copied into columns.

local listing = require("c.listing")
local vector = require("c.vector")

local TICK_ALL = [=[
void $=tick_all($_t *machines, size_t count, uint32_t dt) {
@if transposes
  size_t done = 0;
#if DETENT_VECTOR_BYTES > 0
  struct {
    ${arrays}
  } block;
  const $.columns columns = {
    ${pointers}
  };
  for (; count - done >= DETENT_BLOCK; done += DETENT_BLOCK) {
    $_t *const first = &machines[done];
    DETENT_UNROLLED
    for (size_t i = 0; i < DETENT_BLOCK; i++) {
      ${extract}
    }
    $.tick_lanes(columns, DETENT_BLOCK, dt);
    DETENT_UNROLLED
    for (size_t i = 0; i < DETENT_BLOCK; i++) {
      ${restore}
    }
  }
#endif
  for (; done < count; done++) {
    $_tick(&machines[done], dt);
  }
@else
  for (size_t i = 0; i < count; i++) {
    $_tick(&machines[i], dt);
  }
@end
}
]=]

---@param names Names
---@return string
local function tick_all(names)
  local plan = names.plan
  local batch = plan.batch and plan.batch.suits_arrays and plan.batch or { columns = {}, stores = {} }
  local function element(field)
    return ("block.%s[i]"):format(vector.column_name(names, field))
  end
  local function singly(statement)
    return statement .. "\nDETENT_KEEP_APART();"
  end
  return names:fill(TICK_ALL, {
    transposes = batch == plan.batch,
    arrays = listing.lines(batch.columns, function(field)
      return vector.block_array(names, field)
    end),
    pointers = listing.lines(batch.columns, function(field)
      return ("block.%s,"):format(vector.column_name(names, field))
    end),
    extract = listing.lines(batch.columns, function(field)
      return singly(vector.extract(names, field, "first[i].", element(field)))
    end),
    restore = listing.lines(batch.stores, function(store)
      return singly(vector.restore(names, store.field, "first[i].", element(store.field)))
    end),
  })
end

---@type Part
return {
  declarations = [=[
@if tick_all
/* The same as ticking each machine, in any order. */
void $_tick_all($_t *machines, size_t count, uint32_t dt);
@end
]=],

  -- A crowd uses the kernel too.
  support = function(names)
    return names.plan.batch and vector.kernel(names) or ""
  end,

  definitions = function(names)
    return names.plan.uses.tick_all and tick_all(names) or ""
  end,
}
