-- The user's C: prototypes of hooks and externs, or with --hooks table, a table of hooks.

local callees = require("c.callees")
local list = require("base.list")
local listing = require("c.listing")
local text = require("c.text")

---@param names Names
---@param of_hooks boolean
---@return string
local function prototypes(names, of_hooks)
  return listing.lines(names.plan.functions, function(callee)
    return callee.is_hook == of_hooks and callees.signature(names, callee) .. ";" or nil
  end)
end

---@param names Names
---@return string
local function table_type(names)
  names:include("detent_hooks.h", "header")
  local members = list.map(names.plan.functions, function(callee)
    return callee.is_hook and callees.signature(names, callee, ("(*%s)"):format(names:member(callee, "hooks"))) .. ";"
      or nil
  end)
  for _, guest in ipairs(callees.guests_with_tables(names.plan)) do
    members[#members + 1] = ("%s %s;"):format(names:of(guest):public("hooks_t"), names:member(guest, "hooks"))
  end
  return names:fill("typedef struct {\n  ${members}\n} $_hooks_t;\n", { members = table.concat(members, "\n") })
end

---@param names Names
---@return string
local function slots(names)
  return listing.lines(callees.table_entries(names), function(entry)
    return ("{%s, offsetof(%s, %s)},"):format(text.string(entry.symbol), names:public("hooks_t"), entry.member)
  end)
end

local DECLARATIONS = [=[
@if hook_table
/* The table, which hosted machines share, must last until it is replaced. Needing a missing hook is a fault. */
void $_set_hooks($_t *m, const $_hooks_t *hooks);

/* Where each hook lies in the table, for detent_loader.h. */
const detent_hook_slot *$_hook_slots(void);

@end
@if hooks
@if has_includes
/* Hooks. A header that the spec includes may define them `static inline`, so C sees these only on request. */
#if defined(__cplusplus) || defined(DETENT_DECLARE_HOOKS)
${prototypes}
#endif
@else
@hook_table /* Hooks, under the names that a loader looks for. */
@!hook_table /* Hooks, for you to define. */
${prototypes}
@end
@end
]=]

local DEFINITIONS = [=[
static const detent_hook_slot $.slots[] = {
  ${slots}
  {NULL, 0},
};

const detent_hook_slot *$=hook_slots(void) {
  return $.slots;
}
]=]

---@type Part
return {
  types = function(names)
    return names.plan.uses.hook_table and table_type(names) or ""
  end,

  declarations = function(names)
    -- An extern that no header declares has to claim its name here too, before any private name does.
    for _, callee in ipairs(names.plan.functions) do
      names:callee(callee)
    end
    return names:fill(
      DECLARATIONS,
      { prototypes = prototypes(names, true), has_includes = names.registry.has_includes }
    )
  end,

  -- With includes, externs are declared by those headers, perhaps with types of their own or as macros.
  support = function(names)
    return prototypes(names, names.registry.has_includes)
  end,

  definitions = function(names)
    if not names.plan.uses.hook_table then
      return ""
    end
    return names:fill(DEFINITIONS, { slots = slots(names) })
  end,
}
