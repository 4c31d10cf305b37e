-- Saves, loads and explains an owner's members. Each instance is a whole snapshot of its own machine, in a list.

local layout = require("c.snapshot.layout")
local list = require("base.list")
local listing = require("c.listing")
local plans = require("ir.plan")
local shapes = require("c.snapshot.shapes")

local members = {}

local SAVE = [=[
static void ${saver}(detent_writer *out, ${const}$_t *m, bool has_instances) {
  uint8_t *const list = detent_save_open(out, ${key});
  for (unsigned i = 0; has_instances && i < ${count}; i++) {
    uint8_t *const group = detent_save_open(out, DETENT_KEY_INSTANCE);
    detent_save_guest(out, ${save});
    detent_save_close(out, group);
  }
  detent_save_close(out, list);
}

]=]

local LOAD = [=[
@keeps static bool ${loader}($_t *m, detent_reader *in, const $_t *old) {
@!keeps static bool ${loader}($_t *m, detent_reader *in) {
  const uint32_t key = ${key};
  const bool is_stopped = m->result != DETENT_FAULTED && m->active[0] == $^NO_STATE;
  @!is_spawned const bool runs = m->result == DETENT_RUNNING && !is_stopped;
  detent_reader list;
  @binds_gained detent_reader saved;
  @binds_gained detent_loading loading;
  if (!detent_open_instances(in, key, &list)) {
    return false;
  }
  for (unsigned i = 0; i < ${count}; i++) {
    ${type} *const instance = &m->${path};
    @keeps detent_copy(instance, &old->${path}, sizeof *instance);
    @if binds_pointers
    if (${state}(instance) == ${no_state}) {
      ${bind_pointers}
    }
    @end
    if (!detent_take(&list)) { /* the spec has gained it */
      @keeps (void)${load_unsaved}(instance, false);
      @if begins
      if (runs) {
        @readies ${ready}(m, (${number})i);
        (void)${load_unsaved}(instance, true);
      }
      @end
    } else if (!${load}(instance, &list.value[4], (size_t)detent_decode(list.value))) {
      in->loading->instance = list.value;
      return detent_refuse_member(in, key, DETENT_LOAD_OWNED);
    @if binds_gained
    } else if (${state}(instance) != ${no_state} &&
               ${open}(&saved, &loading, &list.value[4], (size_t)detent_decode(list.value))) {
      ${bind_gained}
    @end
    }
    const bool has_started = ${state}(instance) != ${no_state};
    @has_outputs if ((is_stopped && has_started) || instance->outputs.count > 0U) {
    @!has_outputs if (is_stopped && has_started) {
      return detent_refuse_member(in, key, DETENT_LOAD_IMPOSSIBLE);
    }
    @if !is_spawned
    if (runs && !has_started && ${result}(instance) != DETENT_FAULTED) {
      return detent_refuse_member(in, key, DETENT_LOAD_NOT_STARTED);
    }
    @end
  }
  return true;
}

]=]

local BIND = "${bind}(m, (${number})i);"

-- For a variable that the member's machine has gained.
local BIND_GAINED = [=[
if (!detent_find(&saved, ${key})) {
  ${bind}(m, (${number})i);
}
]=]

-- It loads records that it makes up, so states and fields begin just as those that a spec has gained.
local LOAD_UNSAVED = [=[

/* For an owner whose snapshot lacks this instance: resets all but its pointers, or else activates its first states. */
static bool $.load_unsaved($_t *m, bool begins) {
  @keeps const $_t old = *m;
  uint8_t records[${size}];
  detent_writer out = {records, sizeof records, false, false};
  @counts_in_us detent_save_record(&out, DETENT_KEY_MICROSECONDS, DETENT_SAVED_MARK, 0);
  uint8_t *const active = detent_save_open(&out, DETENT_KEY_ACTIVE);
  if (begins) {
    ${marks}
  } else {
    $_init(m);
    @trace $_trace_to(m, old.trace.sink, old.trace.context);
  }
  detent_save_close(&out, active);
  detent_loading loading;
  detent_reader in;
  if (!detent_open_own(&in, &loading, records, out.next) || !$.load_records(m, &in${old}${no_changes})) {
    return false;
  }
  @if gate started
  ${come_to_rest}(m);
  @end
  return true;
}
]=]

local INDEX_CHECK = [=[
if (event == ${event} && items[i].${path} >= ${count}) {
  return detent_refuse(&list, DETENT_LOAD_INSTANCE_GONE);
}
]=]

local EXPLAIN = [=[
if (loads) {
  ${changes}
} else {
  ${refusals}
}
]=]

---@param names Names
---@param member PlanMember
---@return table values for the templates
local function values_of(names, member)
  local theirs = names:of(member.plan)
  return {
    key = layout.key(names, member),
    count = member.is_array and "(unsigned)" .. names:instances(member) or "1U",
    path = names:path(member.field) .. (member.is_array and "[i]" or ""),
    has_outputs = member.plan.uses.outputs,
    explain = theirs:public("explain_load"),
  }
end

---@param names Names
---@return string definitions
---@return string statements of `save`
function members.saving(names)
  local definitions = {}
  local calls = listing.lines(names.plan.members, function(member)
    local theirs, values = names:of(member.plan), values_of(names, member)
    values.saver, values.const =
      names:private("save_member_" .. member.name), names.plan.uses.const_hooks and "" or "const "
    local arguments = ("&m->%s, out->next, out->room"):format(values.path)
    values.save = layout.saving(theirs, arguments, { outputs = false, instances = true })
    definitions[#definitions + 1] = names:fill(SAVE, values)
    return values.saver .. "(&out, m, has_instances);"
  end)
  return table.concat(definitions), calls
end

---@param names Names
---@param member PlanMember
---@param is_wanted fun(type: Type): boolean
---@param template string
---@return string statements that repeat the bindings of such variables
local function rebinding(names, member, is_wanted, template)
  local theirs = names:of(member.plan)
  return listing.lines(member.rebinds, function(rebind)
    local values = { bind = names:proc(rebind.proc), number = names:type(member.number.type) }
    values.key = layout.of(theirs).keys[rebind.field] and layout.key(theirs, rebind.field)
    return is_wanted(rebind.field.type) and names:snippet(template, values) or nil
  end)
end

---@param names Names
---@return string definitions
---@return string condition that ends `load_records`
function members.loading(names)
  local definitions = {}
  local calls = list.map(names.plan.members, function(member)
    local theirs = names:of(member.plan)
    local values = list.with(values_of(names, member), {
      loader = names:private("load_member_" .. member.name),
      load_unsaved = theirs:private("load_unsaved"),
      type = theirs:public("t"),
      no_state = theirs:public("NO_STATE"),
      number = names:type(member.number.type),
      keeps = layout.of(theirs).keeps,
      is_spawned = member.is_spawned,
      begins = member.starts_quietly,
      readies = member.ready or false,
      ready = member.ready and names:proc(member.ready),
      open = theirs:private("open_snapshot"),
      bind_pointers = rebinding(names, member, shapes.is_partly_kept, BIND),
      bind_gained = rebinding(names, member, shapes.is_saved, BIND_GAINED),
    })
    values.binds_pointers, values.binds_gained = values.bind_pointers ~= "", values.bind_gained ~= ""
    for _, call in ipairs({ "load", "result", "state" }) do
      values[call] = theirs:public(call)
    end
    definitions[#definitions + 1] = names:fill(LOAD, values)
    return ("%s(m, in%s)"):format(values.loader, values.keeps and ", old" or "")
  end)
  return table.concat(definitions), calls[1] and table.concat(calls, " &&\n         ") or "true"
end

---@param names Names
---@param values table those of the machine's `load`
---@return string definition of `$.load_unsaved`, if an owner calls it
function members.load_unsaved(names, values)
  local plan, saved = names.plan, layout.of(names)
  local is_called = plan.options.is_member
    and list.find(names.registry.plans, function(owner)
      return list.find(owner.members, function(member)
        return member.plan == plan and (saved.keeps or member.starts_quietly)
      end)
    end)
  if not is_called then
    return ""
  end
  local firsts = plans.initial_states(plan.root)
  firsts = firsts[1] and firsts[1].parent and firsts or { plan.states[1] }
  return names:fill(
    LOAD_UNSAVED,
    list.with(values, {
      size = shapes.GROUP + (#firsts + 1) * shapes.MARK,
      keeps = saved.keeps,
      old = saved.reads_old and ", &old" or "",
      counts_in_us = plan.clock == "us",
      marks = listing.lines(firsts, function(node)
        local key = ("detent_state_key(&%s, %s)"):format(names:private("schema"), names:state(node))
        return ("detent_save_record(&out, %s, DETENT_SAVED_MARK, 0);"):format(key)
      end),
    })
  )
end

---The step trusts the `index` of an event that came from an instance.
---@param names Names
---@return string statements of `load_messages`
function members.index_checks(names)
  return listing.lines(names.plan.events, function(event)
    local index = event.route and event.route.index
    if not index then
      return nil
    end
    local member = names.plan.members[event.route.member.index]
    return member.count <= index.type.max
        and names:snippet(INDEX_CHECK, {
          event = names:trigger(event),
          path = names:argument_path(event, index),
          count = values_of(names, member).count,
        })
      or nil
  end)
end

---@param names Names
---@return string statements of `explain_load`
function members.explaining(names)
  local function for_each(call)
    return listing.lines(names.plan.members, function(member)
      return names:snippet(call, values_of(names, member))
    end)
  end
  return names.plan.members[1]
      and names:fill(EXPLAIN, {
        changes = for_each("detent_tell_of_instances(&teller, &in, ${key}, ${count}, ${explain});"),
        refusals = for_each("detent_tell_of_refusal(&teller, &loading, ${key}, ${explain});"),
      })
    or ""
end

return members
