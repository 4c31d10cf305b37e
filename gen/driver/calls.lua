-- The part of the C driver that carries out commands on an instance: on the main one for the script itself, and on
-- whichever called a hook for the commands in a stub's block.

local list = require("base.list")
local listing = require("c.listing")
local payloads = require("c.payloads")

local calls = {}

local PERFORM = [=[
/* Answers an outcome, for the commands that have one. */
detent_outcome driver_perform_${name}($_t *m, const char *command, uint64_t number) {
  if (strcmp(command, "set") == 0) {
    const word value = driver_read();
    (void)value;
    ${setters}
  } else if (strcmp(command, "send") == 0) {
    size_t count;
    const word *const args = driver_read_list(&count);
    (void)args;
    ${typed_sends}
    return driver_send_${name}(m, ($_event)number);
  } else if (strcmp(command, "numbered") == 0) {
    driver_set_numbered();
  @if members
  } else if (strcmp(command, "within") == 0) {
    const size_t index = (size_t)driver_read().bits;
    char inner[16];
    (void)index, (void)driver_read_command(inner);
    ${within}
  } else if (strcmp(command, "tell") == 0) {
    const size_t index = (size_t)driver_read().bits;
    const uint64_t event = driver_read().bits;
    size_t count;
    const word *const args = driver_read_list(&count);
    (void)index, (void)event, (void)args;
    ${tellings}
  @end
  } else if (strcmp(command, "tick") == 0) {
    driver_tick_${name}(m, (uint32_t)number);
  } else if (strcmp(command, "start") == 0) {
    driver_start_${name}(m);
  } else if (strcmp(command, "stop") == 0) {
    $_stop(m);
  } else if (strcmp(command, "seed") == 0) {
    @random $_seed(m, (uint32_t)number);
  @if authority
  } else if (strcmp(command, "authority") == 0) {
    $_set_authority(m, ($_authority_t)number);
  @end
  @if inputs
  } else if (strcmp(command, "input") == 0) {
    return $_input(m, ($_input_t)number);
  @end
  @if requests
  } else if (strcmp(command, "request") == 0) {
    return $_request(m, (detent_how)driver_read().bits, ($_state_t)number);
  @end
  @if statuses
  } else if (strcmp(command, "apply") == 0) {
    $_apply(m, ($_status_t)number);
  } else if (strcmp(command, "clear") == 0) {
    $_clear(m, ($_status_t)number);
  @end
  @if outputs
  } else if (strcmp(command, "take") == 0) {
    $_output_t output;
    (void)$_next_output(m, &output);
  @end
  @if faults
  } else if (strcmp(command, "fault") == 0) {
    $_fault(m, (int32_t)number);
  @end
  } else {
    fprintf(stderr, "the C of the machine '${name}' has no call for '%s'\n", command);
    exit(2);
  }
  return DETENT_IGNORED;
}

void driver_perform_block_${name}($_t *m, const char *block) {
  const char *const outer = driver_input;
  driver_input = block;
  for (char command[16]; block != NULL && driver_read_command(command);) {
    const bool is_for_host = strcmp(command, "host") == 0 && driver_read_command(command);
    const uint64_t number = driver_read().bits;
    const detent_outcome outcome = is_for_host ? driver_perform_${main}(driver_outermost, command, number)
                                               : driver_perform_${name}(m, command, number);
    @if probes
    if (strcmp(command, "send") == 0 || strcmp(command, "tell") == 0 || strcmp(command, "input") == 0 ||
        strcmp(command, "request") == 0) {
      printf("given %x\n", (unsigned)outcome);
    }
    @else
    (void)outcome;
    @end
  }
  driver_input = outer;
}
]=]

---@param names Names
---@param values DriverValues
---@param event Trigger
---@param call string up to its arguments
---@return string statements that make a typed send
local function typed_send(names, values, event, call)
  local args, declarations = {}, {}
  for place, param in ipairs(event.params) do
    args[place] = "arg" .. place
    declarations[place] = values:declare(names, param.type, args[place], ("args[%d]"):format(place - 1))
  end
  return ("%s return %s, %s);"):format(table.concat(declarations, " "), call, table.concat(args, ", "))
end

---@param names Names
---@param values DriverValues
---@return string
local function tellings(names, values)
  -- The typed sends come after the plain one, and have to be tried first.
  return listing.lines(list.reversed(names.plan.roots), function(proc)
    local member = proc.params[1] and proc.member
    if not member then
      return nil
    end
    local call = ("%s(m%s"):format(names:proc(proc), member.is_array and ", index" or "")
    if proc.sent then
      local form = "if (number == %d && event == %d && count > 0) { %s }"
      return form:format(member.index - 1, proc.sent.index - 1, typed_send(names, values, proc.sent, call))
    end
    local form = "if (number == %d) { return %s, (%s)event); }"
    return form:format(member.index - 1, call, names:type(member.plan.types.event))
  end)
end

---@param names Names
---@param unit Unit
---@param values DriverValues
---@return string definitions of `driver_perform_NAME` and `driver_perform_block_NAME`
function calls.write(names, unit, values)
  local plan = names.plan
  return names:fill(PERFORM, {
    name = plan.name,
    main = unit.main.name,
    probes = unit.options.probes or false,
    setters = listing.lines(plan.variables, function(field, index)
      return ("if (number == %d) { %s }"):format(
        index - 1,
        values:get(names, field.type, "m->" .. names:path(field), "value")
      )
    end),
    typed_sends = listing.lines(payloads.events(plan), function(event)
      local sending = typed_send(names, values, event, names:declared("send_%s", "event", event) .. "(m")
      return ("if (number == %d && count > 0) { %s }"):format(event.index - 1, sending)
    end),
    tellings = tellings(names, values),
    within = listing.lines(plan.members, function(member, index)
      local instance = ("&m->%s%s"):format(names:path(member.field), member.is_array and "[index]" or "")
      local form = "if (number == %d) { return driver_perform_%s(%s, inner, driver_read().bits); }"
      return form:format(index - 1, member.plan.name, instance)
    end),
  })
end

return calls
