-- What `load` does beyond reading the tables' fields: it keeps pointers, gives defaults to what the snapshot lacks,
-- checks the fields of work against each other, and loads hosted machines. In this code `m` is the new instance.

local expr = require("base.expr")
local layout = require("c.snapshot.layout")
local list = require("base.list")
local plans = require("plan.plan")
local statements = require("c.stmt")
local stmt = require("base.stmt")
local types = require("base.types")
local value = require("base.value")

local DEFAULT = [=[
if (detent_load_lacks(in, ${key}, ${owner}, DETENT_WHILE_${lifetime})) {
  ${default}
}
]=]

local POINTER = [=[
@is_kept m->${path} = old->${path};
@if is_owned
if (detent_is_working(in, m, ${owner})) {
  if (detent_is_working(in, old, ${owner})) {
    m->${path} = old->${path};
  } else {
    ${default}
  }
}
@end
]=]

local TREE = [=[
if (detent_is_working(in, m, ${owner}) && m->${running} != 0U && m->${work} != DETENT_RUNNING) {
  return false;
}
]=]

local GUEST = [=[
if (detent_is_working(in, m, ${owner})) {
  if (detent_is_working(in, old, ${owner})) {
    detent_copy(&m->${path}, &old->${path}, sizeof m->${path});
  } else {
    ${fresh}
  }
  if (!detent_load_find(in, ${key}) || !${load}(&m->${path}, in->found.contents.bytes, in->found.contents.size)) {
    return false;
  }
  const detent_result result = ${result}(&m->${path});
  const bool agrees = m->${work} == DETENT_RUNNING || m->${work} == result;
  if (${state}(&m->${path}) == ${no_state} || result == DETENT_FAULTED || !agrees) {
    return false;
  }
  @has_table ${set_hooks}(&m->${path}, m->hooks != NULL ? &m->hooks->${table} : NULL);
}
]=]

---@param names Names
---@param field Field
---@return string? code nil if its default is zero, or needs a call or may fault
local function default_of(names, field)
  local initial = field.key == "#fresh" and expr.TRUE or field.initial
  if not initial or not expr.is_pure(initial) then
    return nil
  end
  local is_zero = initial.tag == "const" and value.is_zero(initial.value, field.type)
  return not is_zero and statements.block(names, { stmt.new.assign(field, initial) }, types.void) or nil
end

---@param node Node
---@param key string
---@return Field
local function sibling(node, key)
  return list.find(node.fields, function(field)
    return field.key == key
  end) --[[@as Field]]
end

---Initialises a hosted machine, and binds those of its pointers that can be had without a call.
---@param names Names
---@param field Field
---@return string
local function fresh_guest(names, field)
  local lines = { ("%s(&m->%s);\n"):format(names:of(field.hosted):public("init"), names:path(field)) }
  stmt.each(field.owner.procs.enter.body, function(node)
    local binds = node.tag == "host" and node.op == "bind" and node.var == field
    if binds and layout.is_pointer(node.inner.type) and expr.is_pure(node.args[1]) then
      lines[#lines + 1] = statements.block(names, { node }, types.void)
    end
  end)
  return table.concat(lines)
end

---@param names Names
---@param field Field
---@param values table
---@return string
local function guest(names, field, values)
  local theirs, has_table = names:of(field.hosted), field.hosted.uses.hook_table
  for _, call in ipairs({ "load", "result", "state" }) do
    values[call] = theirs:public(call)
  end
  values.no_state, values.fresh, values.has_table = theirs:public("NO_STATE"), fresh_guest(names, field), has_table
  values.set_hooks = has_table and theirs:public("set_hooks")
  values.table = has_table and names:member(field.hosted, "hooks")
  values.key, values.work = layout.key(names, field), names:path(sibling(field.owner, "#work"))
  return names:fill(GUEST, values)
end

---@param names Names
---@param saved SavedField
---@return string?
local function complete(names, saved)
  local field = saved.field
  local values = { owner = names:state(saved.owner), path = names:path(field) }
  local is_machine_variable = plans.is_machine_variable(field)
  values.default = not is_machine_variable and default_of(names, field) or nil
  if field.hosted then
    return guest(names, field, values)
  elseif layout.is_pointer(field.type) then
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
  return values.default and names:fill(DEFAULT, values)
end

---@param names Names
---@return string statements perhaps none
return function(names)
  return table.concat(list.map(layout.lasting_fields(names.plan), function(saved)
    return complete(names, saved)
  end))
end
