-- Saves and loads the outputs that wait in a machine.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local parts = require("c.snapshot.parts")

local outputs = {}

local SAVE = [=[
@if outputs
static void $.save_outputs(detent_writer *out, const $_t *m) {
  if (m->outputs.count == 0U) {
    return;
  }
  uint8_t *const list = detent_save_open(out, ${key});
  for (unsigned i = 0; i < m->outputs.count; i++) {
    const $_output_t *const output = &m->outputs.items[i];
    uint8_t *const group = detent_save_open(out, DETENT_READ($.saved_outputs[output->kind]));
    @if has_output_params
    for (unsigned param = 0; param < DETENT_LENGTH($.saved_output_params); param++) {
      if (detent_field_owner(&$.saved_output_params[param]) == output->kind) {
        $.save_field(out, &$.saved_output_params[param], output);
      }
    }
    @end
    ${data}
    detent_save_close(out, group);
  }
  detent_save_close(out, list);
}

@end
]=]

local SAVE_DATA = [=[
if (output->kind == ${event}) {
  $.save_data(out, ${index}, output);
}
]=]

local LOAD = [=[
@if outputs
@has_output_data static bool $.load_outputs($_t *m, detent_reader *in, uint8_t *changes) {
@!has_output_data static bool $.load_outputs($_t *m, detent_reader *in) {
  const unsigned known = DETENT_LENGTH($.saved_outputs);
  detent_reader list;
  detent_reader group;
  if (!detent_open_list(in, ${key}, DETENT_OF_RECORDS, &list)) {
    return false;
  }
  for (unsigned i = 0; detent_take(&list); i++) {
    const unsigned kind = detent_key_index($.saved_outputs, known, list.key);
    if (i == ${limit}U || kind == known) {
      return detent_refuse(&list, kind == known ? DETENT_LOAD_OUTPUT_GONE : DETENT_LOAD_NO_ROOM);
    }
    if (!detent_open_group(&list, list.key, &group)) {
      return false;
    }
    $_output_t *const output = &m->outputs.items[i];
    @if has_output_params
    for (unsigned param = 0; param < DETENT_LENGTH($.saved_output_params); param++) {
      const detent_saved_field *const field = &$.saved_output_params[param];
      if (detent_field_owner(field) == kind && !$.load_field(&group, field, output)) {
        return false;
      }
    }
    @end
    ${data}
    output->kind = ($_output_kind)kind;
    m->outputs.count++;
  }
  return true;
}

@end
]=]

local LOAD_DATA = [=[
if (kind == ${event} && !$.load_data(&group, ${index}, output, changes)) {
  return false;
}
]=]

---@param text string
---@param data string the template for a parameter that is saved part by part
---@return fun(names: Names): string
local function section(text, data)
  return function(names)
    local plan = names.plan
    local values = { limit = plan.limits.outputs, data = parts.for_params(names, data, true) }
    values.key = plan.uses.outputs and layout.key(names, plan.own.outputs)
    return names:fill(text, list.with(layout.of(names).flags, values))
  end
end

outputs.saving, outputs.loading = section(SAVE, SAVE_DATA), section(LOAD, LOAD_DATA)

return outputs
