-- The table of params: its type, its defaults, and the calls that reach them.

local data = require("c.data")
local emit = require("c.expr")
local listing = require("c.listing")
local tuning = require("c.tuning")

local DECLARATIONS = [=[
/* Any number of instances may read one table. It must last until it is replaced, and may change between calls.
   NULL stands for the defaults, which `init` chooses. Hosted machines and members follow, and `load` keeps it. */
void $_set_params($_t *m, const $_params_t *params);
const $_params_t *$_default_params(void);
]=]

local DEFAULTS = [=[
static const $_params_t ${defaults} = {
  ${values}
};
]=]

local DEFINITIONS = [=[
const $_params_t *$=default_params(void) {
  return &${defaults};
}
]=]

---@param names Names
---@param field Field
---@return string
local function default_of(names, field)
  local type, held = field.type, field.tunable.initial.value
  local spelt = type.is_data and emit.braced(emit.parts(names, held, type), type) or emit.literal(names, held, type)
  return (".%s = %s,"):format(tuning.path(names, field), spelt)
end

---@type Part
return {
  needs = "tunables",

  -- The header of an imported machine is the same whichever spec imports it.
  types = function(names)
    local keeper, own = tuning.keeper(names), names:public("params_t")
    if keeper == names then
      return data.record(names, names.plan.tuning.type, "typedef struct " .. names:public("params"), " " .. own .. ";")
    end
    return names.plan.is_imported and ("typedef void %s; /* the table of the machine that holds it */"):format(own)
      or ("typedef struct %s %s;"):format(keeper:public("params"), own)
  end,

  declarations = DECLARATIONS,

  support = function(names)
    local keeper, layout = tuning.keeper(names), names.plan.tuning
    local values = layout.first == names.plan.name
      and listing.lines(layout.fields, function(field)
        return default_of(keeper, field)
      end)
    return values and keeper:fill(DEFAULTS, { defaults = tuning.defaults(names), values = values }) or ""
  end,

  definitions = function(names)
    return names:fill(DEFINITIONS, { defaults = tuning.defaults(names) })
  end,
}
