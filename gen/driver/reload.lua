-- The driver's `reload`: it saves the machine, loads the snapshot into a new instance, and goes on with that one.
-- A snapshot holds no pointers, so they are carried over afterwards, as a host would have to.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local listing = require("c.listing")

local CARRY = [=[
void driver_carry_${name}($_t *to, const $_t *from) {
  (void)to, (void)from;
  @trace to->trace = from->trace;
  @invariants to->broken_invariant = from->broken_invariant;
  ${fields}
  @if queue
  for (size_t i = 0; i < to->queue.count; i++) {
    const $_message *const old = &from->queue.items[(from->queue.first + i) % ${capacity}U];
    $_message *const new = &to->queue.items[i];
    ${payloads}
  }
  @end
  @if defer
  for (size_t i = 0; i < to->deferred.count; i++) {
    const $_message *const old = &from->deferred.items[i];
    $_message *const new = &to->deferred.items[i];
    ${payloads}
  }
  @end
  @if delays
  for (size_t i = 0; i < to->delayed.count; i++) {
    const $_message *const old = &from->delayed.items[i];
    $_message *const new = &to->delayed.items[i];
    ${payloads}
  }
  @end
}

]=]

local RELOAD = [=[
static void driver_reload($_t *m) {
  static unsigned char saved[$^SNAPSHOT_SIZE], again[$^SNAPSHOT_SIZE];
  static $_t fresh;
  const size_t size = $_save(m, saved, sizeof saved);
  $_init(&fresh);
  @hook_table $_set_hooks(&fresh, m->hooks);
  if (size == 0 || !$_load(&fresh, saved, size)) {
    fputs(size == 0 ? "reload: the machine could not be saved\n" : "reload: the snapshot was refused\n", stderr);
    exit(1);
  }
  if ($_save(&fresh, again, sizeof again) != size || memcmp(saved, again, size) != 0) {
    fputs("reload: the loaded machine saves other bytes\n", stderr);
    exit(1);
  }
  driver_carry_${name}(&fresh, m);
  *m = fresh;
}
]=]

---@param names Names
---@param saved SavedField
---@return string?
local function carry_field(names, saved)
  local field, owner, path = saved.field, names:state(saved.owner), names:path(saved.field)
  local copy = field.hosted and ("driver_carry_%s(&to->%s, &from->%s);"):format(field.hosted.name, path, path)
    or layout.is_pointer(field.type) and ("to->%s = from->%s;"):format(path, path)
  if copy and saved.lifetime ~= "any" and saved.owner.parent and not names.plan.uses.push then
    return ("if (%s(to, %s)) { %s }"):format(names:public("is"), owner, copy)
  end
  return copy or nil
end

---@param names Names
---@return string
local function carry(names)
  local plan, payloads = names.plan, { "(void)old, (void)new;" }
  for _, event in ipairs(plan.events) do
    for _, param in ipairs(event.params) do
      local path = names:argument_path(event, param)
      payloads[#payloads + 1] = layout.is_pointer(param.type)
          and ("if (old->event == %s) { new->%s = old->%s; }"):format(names:trigger(event), path, path)
        or nil
    end
  end
  return names:fill(CARRY, {
    name = plan.name,
    capacity = plan.limits.queue,
    payloads = table.concat(payloads, "\n"),
    fields = listing.lines(layout.lasting_fields(plan), function(saved)
      return carry_field(names, saved)
    end),
  })
end

---@param unit Unit
---@param registry Registry
---@return string definitions that end with `driver_reload`
return function(unit, registry)
  local carriers = list.map(unit.plans, function(plan)
    return carry(registry.by_plan[plan])
  end)
  return table.concat(carriers) .. registry.by_plan[unit.main]:fill(RELOAD, { name = unit.main.name })
end
