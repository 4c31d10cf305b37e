-- Saving an instance as bytes, and loading it again.

local completion = require("c.snapshot.completion")
local layout = require("c.snapshot.layout")
local list = require("base.list")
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
]=]

local DEFINITIONS = [=[
@const_hooks size_t $=save($_t *m, void *buffer, size_t size) {
@!const_hooks size_t $=save(const $_t *m, void *buffer, size_t size) {
  @if reentrant
  if (${is_busy}(m)) {
    return 0;
  }
  @end
  detent_saving out;
  detent_save_begin(&out, &$.schema, m, buffer, size);
  ${guests}
  return detent_save_end(&out);
}

@if has_completion
/* Gives `m` what is not among the snapshot's own fields, and answers whether it can run. */
static bool $.complete_load($_t *m${params}) {
  ${completion}
  return true;
}

@end
bool $=load($_t *m, const void *buffer, size_t size) {
  @if reentrant
  if (${refuse_hook}(m)) {
    return false;
  }
  @end
  $_t loaded;
  detent_loading in;
  $_init(&loaded);
  @hook_table loaded.hooks = m->hooks;
  @trace $_trace_to(&loaded, m->trace.sink, m->trace.context);
  @has_completion if (!detent_load_begin(&in, &$.schema, &loaded, buffer, size) || !$.complete_load(&loaded${args})) {
  @!has_completion if (!detent_load_begin(&in, &$.schema, &loaded, buffer, size)) {
    return false;
  }
  @trace loaded.trace.recorder = m->trace.instance == 0U ? m->trace.recorder : NULL;
  @trace loaded.trace.has_run = true;
  @gate ${come_to_rest}(&loaded);
  detent_copy(m, &loaded, sizeof loaded);
  @trace $.record_afresh(m, DETENT_TRACE_CALL_LOAD, 0U);
  return true;
}
]=]

local GUEST = [=[
if (detent_save_open_guest(&out, ${key}, ${host})) {
  detent_save_close_guest(&out, ${save}(&m->${path}, &out.bytes[out.at], size - out.at));
}
]=]

---@type Part
return {
  needs = "snapshots",

  declarations = function(names)
    return names:fill(DECLARATIONS, { size = layout.of(names).size })
  end,

  definitions = function(names)
    local guests = list.map(names.plan.hosted, function(field)
      local values = { key = layout.key(names, field), host = names:state(field.owner), path = names:path(field) }
      values.save = names:of(field.hosted):public("save")
      return names:fill(GUEST, values)
    end)
    local code, reads_old, reads_input = completion(names)
    local values = { guests = table.concat(guests), has_completion = code ~= "", completion = code }
    names:include("detent_snapshot_load.h")
    names:include("detent_snapshot_save.h")
    values.params =
      names:snippet((reads_old and ", const $_t *old" or "") .. (reads_input and ", detent_loading *in" or ""))
    values.args = (reads_old and ", m" or "") .. (reads_input and ", &in" or "")
    return schema(names) .. names:fill(DEFINITIONS, values)
  end,
}
