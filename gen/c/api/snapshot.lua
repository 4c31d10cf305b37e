-- Saving an instance as bytes, and loading it again.

local layout = require("c.snapshot.layout")
local loading = require("c.snapshot.loading")
local parts = require("c.snapshot.parts")
local saving = require("c.snapshot.saving")
local schema = require("c.snapshot.schema")

local DECLARATIONS = [=[
/* No snapshot of this machine is longer. */
#define $^SNAPSHOT_SIZE ${size}

@if const_hooks
/* Writes a snapshot and answers its length; 0 if the buffer is too small. Call it only between steps.
   It changes nothing: `m` lacks `const` so that a const hook cannot save half a step. */
size_t $_save($_t *m, void *buffer, size_t size);
@else
/* Writes a snapshot and answers its length; 0 if the buffer is too small, or from a hook. */
size_t $_save(const $_t *m, void *buffer, size_t size);
@end

/* Gives an initialised instance the state of a snapshot. It runs no action, and keeps `ptr` and `str` variables.
   False, with the instance untouched, if the snapshot is damaged or does not fit the machine. */
bool $_load($_t *m, const void *buffer, size_t size);

@if members
/* The same, for an owner that is too large for the stack: it builds the new instance in `spare`, which is not `m`. */
bool $_load_using($_t *m, $_t *spare, const void *buffer, size_t size);

@end
/* Answers what `load` would, and tells `listen`, if not null, why it would refuse, or what it would drop or default. */
bool $_explain_load(const void *buffer, size_t size, detent_listener listen, void *context);
]=]

---@type Part
return {
  needs = "snapshots",

  declarations = function(names)
    return names:fill(DECLARATIONS, { size = layout.of(names).size })
  end,

  definitions = function(names)
    names:include("detent_snapshot.h")
    return schema(names) .. parts.definitions(names) .. saving(names) .. loading(names)
  end,
}
