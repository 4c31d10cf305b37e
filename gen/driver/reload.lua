-- The driver's `reload`: it saves the machine, loads the snapshot into a new instance, and goes on with that one.
-- A snapshot holds no pointers, so they are carried over afterwards, as a host would have to.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local listing = require("c.listing")
local shapes = require("c.snapshot.shapes")

local CARRY = [=[
@if queue defer delays
static void driver_message_carry_${name}($_message *to, const $_message *from) {
  (void)to, (void)from;
  ${payloads}
}

@end
void driver_carry_${name}($_t *to, const $_t *from) {
  (void)to, (void)from;
  @trace to->trace = from->trace;
  @invariants to->broken_invariant = from->broken_invariant;
  ${fields}
  ${instances}
  @if has_output_pointers
  for (size_t i = 0; i < to->outputs.count; i++) {
    ${output_pointers}
  }
  @end
  @if queue
  for (size_t i = 0; i < to->queue.count; i++) {
    driver_message_carry_${name}(&to->queue.items[i], &from->queue.items[(from->queue.first + i) % ${capacity}U]);
  }
  @end
  @if defer
  for (size_t i = 0; i < to->deferred.count; i++) {
    driver_message_carry_${name}(&to->deferred.items[i], &from->deferred.items[i]);
  }
  @end
  @if delays
  for (size_t i = 0; i < to->delayed.count; i++) {
    driver_message_carry_${name}(&to->delayed.items[i], &from->delayed.items[i]);
  }
  @end
}

]=]

local RELOAD = [=[
static void driver_reload($_t *m, const char *command) {
  static unsigned char saved[$^SNAPSHOT_SIZE], again[$^SNAPSHOT_SIZE];
  static $_t fresh;
  @members static $_t spare;
  const size_t size = $_save(m, saved, sizeof saved);
  $_init(&fresh);
  @hook_table $_set_hooks(&fresh, m->hooks);
  @tunables $_set_params(&fresh, m->params);
  @members if (size == 0 || !$_load_using(&fresh, &spare, saved, size)) {
  @!members if (size == 0 || !$_load(&fresh, saved, size)) {
    fprintf(stderr, "%s: %s\n", command, size == 0 ? "the machine could not be saved" : "the snapshot was refused");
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
---@param type Type
---@param path string from `to` and from `from`
---@param depth integer
---@return string? statements that copy the pointers in a value
local function carry_pointers(names, type, path, depth)
  if not shapes.is_partly_kept(type) then
    return nil
  elseif not type.is_data then
    return ("to->%s = from->%s;"):format(path, path)
  elseif type.element then
    local i = "i" .. depth
    local body = carry_pointers(names, type.element, ("%s[%s]"):format(path, i), depth + 1)
    return ("for (size_t %s = 0; %s < %dU; %s++) { %s }"):format(i, i, type.count, i, body)
  end
  return listing.lines(type.fields, function(field)
    return carry_pointers(names, field.type, path .. "." .. names:field(field, type), depth)
  end)
end

---@param names Names
---@param saved SavedField
---@return string?
local function carry_field(names, saved)
  local field, owner, path = saved.field, names:state(saved.owner), names:path(saved.field)
  local copy = field.hosted and ("driver_carry_%s(&to->%s, &from->%s);"):format(field.hosted.name, path, path)
    or carry_pointers(names, field.type, path, 1)
  if copy and saved.lifetime ~= "any" and saved.owner.parent and not names.plan.uses.push then
    return ("if (%s(to, %s)) { %s }"):format(names:public("is"), owner, copy)
  end
  return copy or nil
end

---@param names Names
---@param member PlanMember
---@return string
local function carry_member(names, member)
  local path = names:path(member.field) .. (member.is_array and "[i]" or "")
  local call = ("driver_carry_%s(&to->%s, &from->%s);"):format(member.plan.name, path, path)
  return member.is_array and ("for (size_t i = 0; i < %dU; i++) { %s }"):format(member.count, call) or call
end

---@param names Names
---@return string statements for the output `i`
local function carry_output(names)
  return listing.lines(names.plan.outputs, function(output)
    local copies = listing.lines(output.params, function(param)
      local _, path = layout.place(names, { param = param, event = output, of_output = true })
      return carry_pointers(names, param.type, "outputs.items[i]." .. path, 1)
    end)
    return copies ~= "" and ("if (to->outputs.items[i].kind == %s) { %s }"):format(names:output(output), copies) or nil
  end)
end

---@param names Names
---@return string
local function carry(names)
  local plan, payloads, output_pointers = names.plan, {}, carry_output(names)
  for _, event in ipairs(plan.events) do
    for _, param in ipairs(event.params) do
      local copy = carry_pointers(names, param.type, names:argument_path(event, param), 1)
      payloads[#payloads + 1] = copy and ("if (from->event == %s) { %s }"):format(names:trigger(event), copy)
    end
  end
  return names:fill(CARRY, {
    name = plan.name,
    capacity = plan.limits.queue,
    payloads = table.concat(payloads, "\n"),
    has_output_pointers = output_pointers ~= "",
    output_pointers = output_pointers,
    instances = listing.lines(plan.members, function(member)
      return carry_member(names, member)
    end),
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
