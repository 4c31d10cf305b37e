-- Writes the C program that runs scripts on a generated machine. It speaks protocol.lua on its standard
-- streams, so one build serves any number of scripts, and it uses only the machine's public calls.

local callees = require("c.callees")
local calls = require("driver.calls")
local driver_values = require("driver.values")
local list = require("base.list")
local listing = require("c.listing")
local params = require("driver.params")
local plans = require("ir.plan")
local restore = require("driver.restore")
local write_probes = require("driver.probes")
local write_reload = require("driver.reload")
local write_routes = require("driver.routes")

local PRELUDE = [=[
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "${header}"

typedef struct {
  uint64_t bits;
  const char *text;
} word;

typedef struct {
  word *answers; /* each followed by the commands of its block */
  size_t count;
  size_t next;
} stub;

stub driver_stubs[${stub_count} + 1];
$_t driver_machine;
$_t *driver_outermost = &driver_machine; /* or the copy of it that is being ticked */

detent_outcome driver_perform_${name}($_t *m, const char *command, uint64_t number);

/* Whatever is allocated stays on this list, and lives as long as the run. */
void **driver_allocations;

void *driver_allocate(size_t size) {
  void **block = calloc(1, 2 * sizeof(uint64_t) + size);
  if (block == NULL) {
    exit(2);
  }
  block[0] = driver_allocations;
  driver_allocations = block;
  return (uint64_t *)block + 2;
}

/* What is being read: all of standard input, or a stub's block. */
const char *driver_input;

void driver_read_all(void) {
  size_t room = 4096, length = 0;
  char *all = driver_allocate(room);
  while ((length += fread(all + length, 1, room - length, stdin)) == room) {
    room *= 2;
    all = memcpy(driver_allocate(room), all, length);
  }
  driver_input = all;
}

/* Moves to the next word, and answers its length. */
size_t driver_find_word(void) {
  driver_input += strspn(driver_input, " \n");
  return strcspn(driver_input, " \n");
}

bool driver_read_command(char command[16]) {
  const size_t length = driver_find_word();
  snprintf(command, 16, "%.*s", (int)(length % 16), driver_input);
  driver_input += length;
  return length > 0;
}

void *driver_numbered(const char *name, size_t length);

word driver_read(void) {
  word read = {0, NULL};
  const size_t length = driver_find_word();
  if (driver_input[0] == 's') {
    char *const text = driver_allocate(length);
    for (size_t i = 0; i < length / 2; i++) {
      const char digits[3] = {driver_input[2 * i + 1], driver_input[2 * i + 2], 0};
      text[i] = (char)strtoul(digits, NULL, 16);
    }
    read.text = text;
  } else if (driver_input[0] == 'n') {
    read.bits = (uintptr_t)driver_numbered(driver_input, length);
  } else {
    read.bits = strtoull(driver_input, NULL, 16);
  }
  driver_input += length;
  return read;
}

word *driver_read_list(size_t *count) {
  *count = (size_t)driver_read().bits;
  word *const words = driver_allocate(*count * sizeof *words);
  for (size_t i = 0; i < *count; i++) {
    words[i] = driver_read();
  }
  return words;
}

double driver_float(word read) {
  double value;
  memcpy(&value, &read.bits, sizeof value);
  return value;
}

void driver_put_bits(uint64_t bits) {
  printf(" %" PRIx64, bits);
}

void driver_put_float(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  driver_put_bits(bits);
}

void driver_put_text(const char *text) {
  fputs(text != NULL ? " s" : " 0", stdout);
  for (; text != NULL && *text != '\0'; text++) {
    printf("%02x", (unsigned)(unsigned char)*text);
  }
}

/* The next answer, and after it its block. */
const word *driver_answer(size_t number) {
  static const word none[2];
  stub *const used = &driver_stubs[number];
  used->next += used->next < used->count ? 2U : 0U;
  return used->count > 0 ? &used->answers[used->next - 2] : none;
}

${values}

${params}

${routes}

${performers}

${probes}

${stubs}
@if trace

static void driver_record(void *context, detent_record record) {
  (void)context;
  if (record.kind == DETENT_TRACE_ENTER || record.kind == DETENT_TRACE_EXIT) {
    printf("%s %" PRIx32 "\n", record.kind == DETENT_TRACE_ENTER ? "enter" : "exit", record.value);
  }
}

static FILE *driver_dump;
static detent_recorder driver_recorder;

static void driver_write(void *context, const uint8_t *bytes, size_t count) {
  fwrite(bytes, 1, count, context);
}
@end
]=]

local LOOK = [=[
void driver_look_at_${name}(const $_t *m) {
  for (uint32_t state = 0; state < $^STATE_COUNT; state++) {
    if ($_is(m, ($_state_t)state)) {
      printf("active %" PRIx32 "\n", state);
    }
  }
  @if statuses
  for (unsigned status = 0; status < $^STATUS_COUNT; status++) {
    if ($_has(m, ($_status_t)status)) {
      printf("status %x\n", status);
    }
  }
  @end
  ${variables}
  printf("result %x\n", (unsigned)$_result(m));
  ${members}
}
]=]

local MAIN = [=[
${looks}

static void driver_observe(const $_t *m) {
  driver_look_at_${name}(m);
  @tunables driver_put_params();
  @if trace
  fputs("fired 0", stdout);
  driver_put_text($_last_row(m));
  driver_put_text($_cause(m));
  putchar('\n');
  @end
  printf("deadline %" PRIx32 "\n", $_next_deadline(m));
  puts("observed 0");
}

${reload}

${restore}

static void driver_init($_t *m) {
  $_init(m);
  @tunables driver_params = *(const ${params_type} *)$_default_params();
  @tunables $_set_params(m, &driver_params);
  @trace $_trace_to(m, driver_record, NULL);
  @if hook_table
  static $_hooks_t hooks;
  ${hook_entries}
  $_set_hooks(m, &hooks);
  @end
  @if trace
  if (driver_dump != NULL) {
    detent_recorder_init_callback(&driver_recorder, driver_write, driver_dump);
    $_record_to(m, &driver_recorder);
  }
  @end
}

static void driver_run($_t *m, const char *command, uint64_t number) {
  @outputs static bool keeps_outputs;
  if (strcmp(command, "expect") == 0) {
    for (uint64_t place = 0; place < number; place++) {
      printf("struct 0");
      driver_put_pointer((void *)(uintptr_t)driver_read().bits);
      driver_end_line();
    }
    driver_observe(m);
  } else if (strcmp(command, "numbered") == 0) {
    driver_set_numbered();
  @if snapshots
  } else if (strcmp(command, "reload") == 0) {
    driver_reload(m, command);
  @end
  @if outputs
  } else if (strcmp(command, "keep") == 0) {
    keeps_outputs = true;
  @end
  } else if (strcmp(command, "stub") == 0) {
    driver_stubs[number].answers = driver_read_list(&driver_stubs[number].count);
    driver_stubs[number].next = 0;
  } else if (strcmp(command, "set") == 0 || strcmp(command, "within") == 0 || strcmp(command, "seed") == 0 ||
             strcmp(command, "authority") == 0 || strcmp(command, "tune") == 0) {
    (void)driver_perform_${name}(m, command, number);
  } else {
    puts("begin 0");
    if (strcmp(command, "init") == 0) {
      driver_init(m);
    @if restores
    } else if (strcmp(command, "restore") == 0) {
      driver_init(m);
      driver_restore_${name}(m);
      driver_reload(m, command);
    @end
    } else if (strcmp(command, "tick") == 0) {
      driver_tick(m, (uint32_t)number);
    } else if (strcmp(command, "send") == 0 || strcmp(command, "tell") == 0 || strcmp(command, "input") == 0) {
      printf("outcome %x\n", (unsigned)driver_perform_${name}(m, command, number));
    } else if (strcmp(command, "take") != 0) {
      (void)driver_perform_${name}(m, command, number);
    }
    @if outputs
    size_t wanted = !keeps_outputs ? SIZE_MAX : strcmp(command, "take") == 0 ? 1 : 0;
    for ($_output_t output; wanted > 0 && $_next_output(m, &output); wanted--) {
      printf("emitted %x", (unsigned)output.kind);
      ${output_arguments}
      driver_end_line();
    }
    @end
    @if checks
    fputs("broken 0", stdout);
    driver_put_text($_broken_invariant(m));
    putchar('\n');
    @end
  }
}

@trace /* Given a file's name, it records the run there; given a second argument, with a checkpoint in each call. */
int main(int count, char **arguments) {
  $_t *const m = &driver_machine;
  @trace driver_dump = count > 1 ? fopen(arguments[1], "wb") : NULL;
  @!trace (void)count, (void)arguments;
  driver_read_all();
  driver_init(m);
  for (char command[16]; driver_read_command(command);) {
    @if trace
    if (count > 2) {
      detent_recorder_want_checkpoint(&driver_recorder);
    }
    @end
    driver_run(m, command, driver_read().bits);
  }
  return 0;
}
]=]

local STUB = [=[
${head} {
  printf("call ${number}");
  ${puts}
  driver_end_line();
  @probes driver_probe_${name}(m);
  @probes+is_guest driver_probe_${main}(driver_outermost);
  const word *const answer = driver_answer(0x${number});
  @answer ${answer}
  @can_act driver_perform_block_${name}(m, answer[1].text);
  @is_const (void)m;
  @!can_act driver_set_each_numbered(answer[1].text);
  @answer return given;
}
]=]

---@param unit Unit
---@param registry Registry
---@param values DriverValues
---@return string code
---@return integer count
local function stubs_of(unit, registry, values)
  local code = {}
  for _, plan in ipairs(unit.plans) do
    local names = registry.by_plan[plan]
    for _, callee in ipairs(plan.functions) do
      local passed = list.map(callee.params, function(param, index)
        return names:passed(param.type, "arg" .. index)
      end)
      passed = list.join({ callees.instance_parameter(names, callee) }, passed)
      local puts = list.map(callee.params, function(param, index)
        return values:put(param.type, "arg" .. index)
      end)
      code[#code + 1] = names:fill(STUB, {
        head = ("%s(%s)"):format(
          names:declaration(callee.type, names:callee(callee)),
          passed[1] and table.concat(passed, ", ") or "void"
        ),
        can_act = callee.is_hook and not callee.is_const,
        probes = unit.options.probes and callee.is_hook or false,
        is_guest = plan ~= unit.main,
        main = unit.main.name,
        is_const = callee.is_const or false,
        number = ("%x"):format(#code),
        puts = table.concat(puts, "\n"),
        answer = callee.type.kind ~= "void" and values:declare(names, callee.type, "given", "answer[0]"),
        name = plan.name,
      })
    end
  end
  return table.concat(code, "\n"), #code
end

---@param names Names
---@param values DriverValues
---@return string
local function variables(names, values)
  local lines = {}
  for _, node in ipairs(list.join({ names.plan.root }, names.plan.states)) do
    local puts = list.map(node.parent and node.fields or names.plan.variables, function(field)
      return field.role == "variable" and values:put(field.type, "m->" .. names:path(field)) or nil
    end)
    if puts[1] then
      local when = node.parent and ("if (%s(m, %s)) "):format(names:public("is"), names:state(node)) or ""
      lines[#lines + 1] = ('%s{ printf("vars %x"); %s driver_end_line(); }'):format(
        when,
        node.index,
        table.concat(puts, " ")
      )
    end
  end
  return table.concat(lines, "\n")
end

---@param names Names
---@param values DriverValues
---@return string
local function look(names, values)
  local members = listing.lines(names.plan.members, function(member, index)
    local instance = ("&m->%s%s"):format(names:path(member.field), member.is_array and "[i]" or "")
    local form = 'for (size_t i = 0; i < %d; i++) { puts("member %x"); driver_look_at_%s(%s); puts("owner 0"); }'
    return form:format(member.count, index, member.plan.name, instance)
  end)
  return names:fill(LOOK, { name = names.plan.name, variables = variables(names, values), members = members })
end

---@param names Names
---@param values DriverValues
---@return string
local function output_arguments(names, values)
  local union = names.plan.types.output.fields[2]
  return listing.lines(names.plan.outputs, function(output)
    local puts = list.map(output.params, function(param)
      local payload, field =
        names:field(output.payload, union.type), names:field(param --[[@as Field]], output.payload.type)
      return values:put(param.type, ("output.args.%s.%s"):format(payload, field))
    end)
    return puts[1] and ("if (output.kind == %s) { %s }"):format(names:output(output), table.concat(puts, " "))
  end)
end

---@param names Names
---@param path string
---@param lines string[]
---@return string[] lines
local function hook_entries(names, path, lines)
  for _, callee in ipairs(names.plan.functions) do
    lines[#lines + 1] = callee.is_hook
        and ("%s.%s = %s;"):format(path, names:member(callee, "hooks"), names:callee(callee))
      or nil
  end
  for _, field in ipairs(plans.inner_fields(names.plan)) do
    if field.hosted.uses.hook_table then
      hook_entries(names:of(field.hosted), path .. "." .. names:member(field.hosted, "hooks"), lines)
    end
  end
  return lines
end

---@param unit Unit built with the option `stubs`
---@param output Output
---@return string
return function(unit, output)
  local plan, names = unit.main, output.registry.by_plan[unit.main]
  local values = driver_values.new(unit, output.registry)
  local stubs, stub_count = stubs_of(unit, output.registry, values)
  local performers = list.map(unit.plans, function(each)
    return calls.write(output.registry.by_plan[each], unit, values)
  end)
  return names:fill(PRELUDE .. "\n" .. MAIN, {
    header = output.stem .. ".h",
    stubs = stubs,
    stub_count = stub_count,
    params = params.write(names, values),
    params_type = plan.uses.tunables and params.type(names),
    routes = write_routes(unit, output.registry),
    probes = unit.options.probes and write_probes(unit, output.registry) or "",
    reload = plan.uses.snapshots and write_reload(unit, output.registry) or "",
    restores = unit.options.restores or false,
    restore = listing.lines(unit.options.restores and unit.plans or {}, function(each)
      return restore.write(names:of(each), values)
    end),
    looks = listing.lines(unit.plans, function(each)
      return (each == plan or each.options.is_member) and look(names:of(each), values) or nil
    end),
    output_arguments = output_arguments(names, values),
    values = values:write(),
    name = plan.name,
    performers = table.concat(performers, "\n"),
    hook_entries = plan.uses.hook_table and table.concat(hook_entries(names, "hooks", {}), "\n"),
  })
end
