-- What `load` does beyond reading the tables' fields: it keeps pointers, gives defaults to what the snapshot lacks,
-- loads arrays, structs and hosted machines, and checks the fields of work against each other. In this code `m` is the
-- new instance.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local parts = require("c.snapshot.parts")
local plans = require("ir.plan")
local shapes = require("c.snapshot.shapes")

local DEFAULT = [=[
@is_owned if ($.is_current(m, ${owner}, DETENT_WHILE_${lifetime}) && !detent_find(in, ${key})) {
@!is_owned if (!detent_find(in, ${key})) {
  ${default}
}
]=]

local CLOCK = [=[
if ($.is_current(m, ${owner}, DETENT_WHILE_WORKING) && !detent_find(in, ${key}) && m->${clock} > m->${path}) {
  m->${clock} = m->${path}; /* a period that it never had is owed one firing at most */
}
]=]

local POINTER = [=[
@is_kept m->${path} = old->${path};
@if is_owned
if ($.is_current(m, ${owner}, DETENT_WHILE_WORKING)) {
  if ($.is_current(old, ${owner}, DETENT_WHILE_WORKING)) {
    m->${path} = old->${path};
  } else {
    ${default}
  }
}
@end
]=]

-- The initial value comes first, since the snapshot may lack any part.
local DATA = [=[
@if has_default
if ($.is_current(m, ${owner}, DETENT_WHILE_LIVE)) {
  ${default}
}
@end
@if is_saved
@is_owned if ($.is_current(m, ${owner}, DETENT_WHILE_LIVE) && !$.load_data(in, ${index}, m, changes)) {
@!is_owned if (!$.load_data(in, ${index}, m, changes)) {
  return false;
}
@end
@if keeps+of_state
@is_owned if ($.is_current(m, ${owner}, DETENT_WHILE_WORKING) && $.is_current(old, ${owner}, DETENT_WHILE_WORKING)) {
@!is_owned if (!$.is_current(m, ${owner}, DETENT_WHILE_WORKING) || $.is_current(old, ${owner}, DETENT_WHILE_WORKING)) {
  ${keep}
}
@end
@keeps+!of_state ${keep}
]=]

local TREE = [=[
if ($.is_current(m, ${owner}, DETENT_WHILE_WORKING) && m->${running} != 0U && m->${work} != DETENT_RUNNING) {
  return false;
}
]=]

local GUEST = [=[
if ($.is_current(m, ${owner}, DETENT_WHILE_WORKING)) {
  if ($.is_current(old, ${owner}, DETENT_WHILE_WORKING)) {
    detent_copy(&m->${path}, &old->${path}, sizeof m->${path});
  } else {
    ${default}
  }
  if (!detent_find(in, ${key}) || in->type != (DETENT_SAVED_GROUP | 4U) ||
      !${load}(&m->${path}, &in->value[4], (size_t)detent_decode(in->value))) {
    in->key = ${key};
    return detent_refuse(in, DETENT_LOAD_HOSTED);
  }
  const detent_result result = ${result}(&m->${path});
  const bool agrees = m->${work} == DETENT_RUNNING || m->${work} == result;
  if (${state}(&m->${path}) == ${no_state} || result == DETENT_FAULTED || !agrees) {
    return false;
  }
  @if has_outputs
  if (m->${path}.outputs.count > 0U) { /* its host takes them at once */
    return false;
  }
  @end
}
]=]

---@param node Node
---@param key string
---@return Field
local function sibling(node, key)
  return list.find(node.fields, function(field)
    return field.key == key
  end) --[[@as Field]]
end

---@param names Names
---@param field Field
---@param values table
---@return string
local function guest(names, field, values)
  local theirs = names:of(field.hosted)
  for _, call in ipairs({ "load", "result", "state" }) do
    values[call] = theirs:public(call)
  end
  values.has_outputs = field.hosted.uses.outputs
  values.no_state = theirs:public("NO_STATE")
  values.key, values.work = layout.key(names, field), names:path(sibling(field.owner, "#work"))
  return names:fill(GUEST, values)
end

---@param names Names
---@param saved SavedField
---@param values table
---@return string
local function data(names, saved, values)
  local type = saved.field.type
  values.is_saved, values.keeps = shapes.is_saved(type), shapes.is_partly_kept(type)
  values.has_default, values.is_owned = values.default ~= nil, saved.lifetime ~= "any"
  values.of_state, values.index = saved.owner.parent ~= nil, values.is_saved and parts.index(names, saved)
  values.keep = values.keeps
    and names:snippet(
      values.is_saved and "detent_keep_unsaved($.saved_parts, ${index}, m, old);"
        or "detent_copy(&m->${path}, &old->${path}, sizeof m->${path});",
      values
    )
  return names:fill(DATA, values)
end

---@param names Names
---@param saved SavedField
---@return string?
local function complete(names, saved)
  local field = saved.field
  local values = { owner = names:state(saved.owner), path = names:path(field) }
  local is_machine_variable = plans.is_machine_variable(field)
  values.default = field.default and names:proc(field.default) .. "(m);"
  if field.hosted then
    return guest(names, field, values)
  elseif shapes.is_data(field.type) then
    return data(names, saved, values)
  elseif shapes.is_pointer(field.type) then
    values.default = values.default or ("m->%s = NULL;"):format(values.path)
    return names:fill(
      POINTER,
      list.with(values, { is_kept = saved.lifetime == "any", is_owned = not is_machine_variable })
    )
  elseif field.key == "#running" then
    values.running, values.work = values.path, names:path(sibling(saved.owner, "#work"))
    return names:fill(TREE, values)
  end
  values.key = layout.of(names).keys[field] and layout.key(names, field)
  values.lifetime = (field.outlives_state and "live" or saved.lifetime):upper()
  values.is_owned = values.lifetime ~= "ANY"
  local clock = field.part == "period" and sibling(saved.owner, (field.key:gsub("period$", "clock")))
  values.clock = clock and names:path(clock)
  local code = (values.default and names:fill(DEFAULT, values) or "") .. (clock and names:fill(CLOCK, values) or "")
  return code ~= "" and code or nil
end

---@param names Names
---@return string statements perhaps none
return function(names)
  local pieces = list.map(layout.lasting_fields(names.plan), function(saved)
    return complete(names, saved)
  end)
  return table.concat(pieces)
end
