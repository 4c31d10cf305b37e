-- Writes the C program that runs scripts on a generated machine. It speaks script.protocol on its standard
-- streams, so one build serves any number of scripts, and it uses only the machine's public calls.

local list = require("base.list")
local protocol = require("script.protocol")
local write_reload = require("script.reload")
local write_routes = require("script.routes")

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
  word *answers;
  size_t count;
  size_t next;
} stub;

stub driver_stubs[${stub_count} + 1];
$_t driver_machine;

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

word driver_read(void) {
  word read = {0, NULL};
  int next = getchar();
  while (next == ' ') {
    next = getchar();
  }
  if (next != 's') {
    ungetc(next, stdin);
    if (scanf("%" SCNx64, &read.bits) != 1) {
      exit(2);
    }
    return read;
  }
  size_t room = 16, length = 0;
  char *text = driver_allocate(room);
  for (char digits[3] = {0}; (next = getchar()) > ' '; length++) {
    digits[0] = (char)next;
    digits[1] = (char)getchar();
    if (length + 1 == room) {
      room *= 2;
      text = memcpy(driver_allocate(room), text, length);
    }
    text[length] = (char)strtoul(digits, NULL, 16);
  }
  read.text = text;
  return read;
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

word driver_answer(size_t number) {
  const word zero = {0, NULL};
  stub *const used = &driver_stubs[number];
  used->next += used->next < used->count;
  return used->count > 0 ? used->answers[used->next - 1] : zero;
}

${stubs}
@if trace

static void driver_record(void *context, detent_record record) {
  (void)context;
  if (record.kind == DETENT_TRACE_ENTER || record.kind == DETENT_TRACE_EXIT) {
    printf("%s %" PRIx32 "\n", record.kind == DETENT_TRACE_ENTER ? "enter" : "exit", record.value);
  }
}
@end
]=]

local MAIN = [=[
static void driver_observe(const $_t *m) {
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
  @if trace
  fputs("fired 0", stdout);
  driver_put_text($_last_row(m));
  driver_put_text($_cause(m));
  putchar('\n');
  @end
  printf("result %x\nobserved 0\n", (unsigned)$_result(m));
}

static word *driver_read_list(size_t *count) {
  *count = (size_t)driver_read().bits;
  word *const words = driver_allocate(*count * sizeof *words);
  for (size_t i = 0; i < *count; i++) {
    words[i] = driver_read();
  }
  return words;
}

static void driver_set($_t *m, uint64_t number) {
  const word value = driver_read();
  (void)m, (void)number, (void)value;
  ${setters}
}

${routes}

static detent_outcome driver_send($_t *m, uint64_t number) {
  size_t count;
  const word *const args = driver_read_list(&count);
  (void)args;
  ${typed_sends}
  return driver_send_plainly(m, ($_event)number);
}

${reload}

/* Carries out a command that runs nothing, or answers false. */
static bool driver_adjust($_t *m, const char *command, uint64_t number) {
  if (strcmp(command, "expect") == 0) {
    driver_observe(m);
  } else if (strcmp(command, "set") == 0) {
    driver_set(m, number);
  } else if (strcmp(command, "reload") == 0) {
    driver_reload(m);
  } else if (strcmp(command, "stub") == 0) {
    driver_stubs[number].answers = driver_read_list(&driver_stubs[number].count);
    driver_stubs[number].next = 0;
  } else if (strcmp(command, "seed") == 0) {
    @random $_seed(m, (uint32_t)number);
  @if authority
  } else if (strcmp(command, "authority") == 0) {
    $_set_authority(m, ($_authority_t)number);
  @end
  } else {
    return false;
  }
  return true;
}

static void driver_run($_t *m, const char *command, uint64_t number) {
  puts("begin 0");
  if (strcmp(command, "send") == 0) {
    printf("outcome %x\n", (unsigned)driver_send(m, number));
  } else if (strcmp(command, "tick") == 0) {
    driver_tick(m, (uint32_t)number);
  } else if (strcmp(command, "start") == 0) {
    $_start(m);
  } else if (strcmp(command, "stop") == 0) {
    $_stop(m);
  @if inputs
  } else if (strcmp(command, "input") == 0) {
    printf("outcome %x\n", (unsigned)$_input(m, ($_input_t)number));
  @end
  @if requests
  } else if (strcmp(command, "request") == 0) {
    $_request(m, (detent_how)driver_read().bits, ($_state_t)number);
  @end
  @if statuses
  } else if (strcmp(command, "apply") == 0) {
    $_apply(m, ($_status_t)number);
  } else if (strcmp(command, "clear") == 0) {
    $_clear(m, ($_status_t)number);
  @end
  } else {
    exit(2);
  }
}

int main(void) {
  $_t *const m = &driver_machine;
  $_init(m);
  @trace $_trace_to(m, driver_record, NULL);
  @if hook_table
  static $_hooks_t hooks;
  ${hook_entries}
  $_set_hooks(m, &hooks);
  @end
  for (char command[16]; scanf("%15s", command) == 1;) {
    const uint64_t number = driver_read().bits;
    if (!driver_adjust(m, command, number)) {
      driver_run(m, command, number);
    }
  }
  return 0;
}
]=]

---@param names Names
---@param type Type
---@param word string
---@return string
local function from_word(names, type, word)
  if type.kind == "str" or type.kind == "ptr" then
    return type.kind == "str" and word .. ".text" or ("((void)%s, NULL)"):format(word)
  end
  return ("(%s)"):format(names:type(type)) .. (type.kind == "float" and "driver_float(%s)" or "%s.bits"):format(word)
end

---@param type Type
---@param code string
---@return string
local function put(type, code)
  local form = type.kind == "float" and "driver_put_float((double)%s);"
    or type.kind == "str" and "driver_put_text(%s);"
    or type.kind == "ptr" and "driver_put_bits(%s != NULL);"
    or "driver_put_bits((uint64_t)%s);"
  return form:format(code)
end

local STUB = [=[
${head} {
  @is_hook (void)m;
  printf("call ${number}");
  ${puts}
  putchar('\n');
  @answer return ${answer};
}
]=]

---@param unit Unit
---@param registry Registry
---@return string code
---@return integer count
local function stubs_of(unit, registry)
  local functions, numbers = protocol.functions(unit.plans)
  local code = {}
  for _, plan in ipairs(unit.plans) do
    local names = registry.by_plan[plan]
    for _, callee in ipairs(plan.functions) do
      local params = list.map(callee.params, function(param, index)
        return names:declaration(param.type, "arg" .. index)
      end)
      params = list.join({ callee.is_hook and names:public("t") .. " *m" or nil }, params)
      local puts = list.map(callee.params, function(param, index)
        return put(param.type, "arg" .. index)
      end)
      local answer = ("driver_answer(%d)"):format(numbers[protocol.stub_key(callee)])
      code[#code + 1] = names:fill(STUB, {
        head = ("%s(%s)"):format(
          names:declaration(callee.type, names:callee(callee)),
          params[1] and table.concat(params, ", ") or "void"
        ),
        is_hook = callee.is_hook,
        number = ("%x"):format(#code),
        puts = table.concat(puts, "\n"),
        answer = callee.type.kind ~= "void" and from_word(names, callee.type, answer),
      })
    end
  end
  return table.concat(code, "\n"), #functions
end

---@param names Names
---@return string
local function variables(names)
  local lines = {}
  for _, node in ipairs(list.join({ names.plan.root }, names.plan.states)) do
    local puts = list.map(node.parent and node.fields or names.plan.variables, function(field)
      return field.role == "variable" and put(field.type, "m->" .. names:path(field)) or nil
    end)
    if puts[1] then
      local when = node.parent and ("if (%s(m, %s)) "):format(names:public("is"), names:state(node)) or ""
      lines[#lines + 1] = ("%s{ printf(\"vars %x\"); %s putchar('\\n'); }"):format(
        when,
        node.index,
        table.concat(puts, " ")
      )
    end
  end
  return table.concat(lines, "\n")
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
  for _, field in ipairs(names.plan.hosted) do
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
  local stubs, stub_count = stubs_of(unit, output.registry)
  local setters = list.map(plan.variables, function(field, index)
    return ("if (number == %d) { m->%s = %s; }"):format(
      index - 1,
      names:path(field),
      from_word(names, field.type, "value")
    )
  end)
  local typed_sends = list.map(plan.events, function(event, index)
    local args = list.map(event.params, function(param, position)
      return from_word(names, param.type, ("args[%d]"):format(position - 1))
    end)
    local call = args[1] and ("%s(m, %s)"):format(names:declared("send_%s", "event", event), table.concat(args, ", "))
    return call and ("if (number == %d && count > 0) { return %s; }"):format(index - 1, call)
  end)
  return names:fill(PRELUDE .. "\n" .. MAIN, {
    header = output.stem .. ".h",
    stubs = stubs,
    stub_count = stub_count,
    routes = write_routes(unit, names),
    reload = write_reload(unit, output.registry),
    variables = variables(names),
    setters = table.concat(setters, "\n"),
    typed_sends = table.concat(typed_sends, "\n"),
    hook_entries = plan.uses.hook_table and table.concat(hook_entries(names, "hooks", {}), "\n"),
  })
end
