-- With --trace: the C that holds variables and params against the copies that were last recorded.

local list = require("base.list")
local listing = require("c.listing")
local recorded_values = require("c.api.recorded_values")
local tuning = require("c.tuning")

local recorded_variables = {}

local VARIABLE = [=[
if (kind == (unsigned)DETENT_TRACE_VALUE || ${differs}) {
  ${known} = ${now};
  detent_put_start(out, ${instance}, kind, ${number}U);
  ${put}
  detent_put_done(out);
}
]=]

local DATA = [=[
detent_begin_scalars(scalars, ${number}U, &${known}, sizeof ${known});
${compare}
detent_end_run(scalars);
]=]

---@param writing RecordedValues
---@param type Type
---@param values { known: string, now: string, number: integer, instance: string, [string]: any }
---@return string
function recorded_variables.comparison(writing, type, values)
  local names, known, now = writing.names, values.known, values.now
  if type.is_data then
    return names:snippet(DATA, list.with(values, { compare = writing:compare(type, known, now) }))
  end
  values.differs, values.put = recorded_values.differ(type, now, known), writing:put(type, now)
  return names:snippet(VARIABLE, values)
end

---@param fields Field[]
---@return boolean
function recorded_variables.has_scalars(fields)
  return list.find(fields, function(field)
    return field.type.is_data
  end) ~= nil
end

---@param writing RecordedValues
---@param values table<string, any> gains what the templates need for the machine's variables
function recorded_variables.add(writing, values)
  local names, variables = writing.names, writing.names.plan.variables
  values.has_scalars = recorded_variables.has_scalars(variables)
  values.variables = listing.lines(variables, function(field, index)
    local member = names:member(field, "vars")
    return recorded_variables.comparison(writing, field.type, {
      known = "m->recorded_vars." .. member,
      now = "m->vars." .. member,
      number = index - 1,
      instance = values.instance,
    })
  end)
end

---A param is recorded as a further variable of the outermost machine, also after a hook of a machine inside. An
---imported machine cannot know whether that has any.
---@param writing RecordedValues
---@param values table<string, any> gains what the templates need for params
function recorded_variables.add_params(writing, values)
  local names, plan = writing.names, writing.names.plan
  values.table, values.has_scalar_params =
    plan.uses.tunables and tuning.keeper(names):public("params_t"), recorded_variables.has_scalars(plan.recorded_params)
  values.tunings = listing.lines(plan.recorded_params, function(field, index)
    return recorded_variables.comparison(writing, field.type, {
      known = "m->" .. names:path(field),
      now = "params->" .. tuning.path(names, plan.tuning.field_of[field.tunable]),
      number = #plan.variables + index - 1,
      instance = "0U",
    })
  end)
  values.shares_params = values.is_in_whole
    and list.find(names.registry.plans, function(other)
        return other.uses.tunables or other.is_imported
      end)
      ~= nil
  values.compare_params = values.is_inner and values.shares_params and "detent_trace_params(m->trace.recorder);"
    or plan.uses.tunables and names:snippet("$.record_params(m, DETENT_TRACE_WRITTEN);")
    or ""
end

return recorded_variables
