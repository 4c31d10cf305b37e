-- What the header says of a machine's outputs and members, and the call that takes an output.

local data = require("c.data")
local list = require("base.list")
local listing = require("c.listing")
local statements = require("c.stmt")

local DECLARATIONS = [=[
@if outputs
/* Takes the oldest output that waits, and answers false if none does. The machine keeps at most ${limit}. */
bool $_next_output($_t *m, $_output_t *output);

@end
@if members
/* Read an instance in `members` with its own calls, and send to it with these. `count` says how many run.
   DETENT_EACH as an index sends to each instance in turn. */
${calls}
@end
]=]

local DEFINITIONS = [=[
@if outputs
bool $=next_output($_t *m, $_output_t *output) {
  if (m->outputs.count == 0U) { return false; }
  *output = m->outputs.items[0];
  m->outputs.count--;
  @if has_several
  for (unsigned i = 0U; i < m->outputs.count && i < ${last}U; i++) {
    m->outputs.items[i] = m->outputs.items[i + 1U];
  }
  @end
  @trace $.record_take(m, output);
  return true;
}
@end
]=]

---@type Part
return {
  types = function(names)
    local plan = names.plan
    local sizes = list.map(plan.members, function(member)
      return member.is_array and ("%s = %d"):format(names:instances(member), member.count) or nil
    end)
    local parts = { sizes[1] and ("enum { %s };"):format(table.concat(sizes, ", ")) }
    return table.concat(list.join(parts, { plan.outputs[1] and data.record(names, plan.types.output) }), "\n\n")
  end,

  declarations = function(names)
    local calls = listing.lines(names.plan.roots or {}, function(proc)
      return proc.member and statements.prototype(names, proc) .. ";" or nil
    end)
    return names:fill(DECLARATIONS, { limit = names.plan.limits.outputs, calls = calls })
  end,

  definitions = function(names)
    local limit = names.plan.limits.outputs
    return names:fill(DEFINITIONS, { has_several = limit > 1, last = limit - 1 })
  end,
}
