-- How the C driver reads and prints values. An array or a struct comes in as a text of words, one for each number in
-- it, and goes out as such words. `driver.words` is the other end.

local list = require("base.list")
local template = require("base.template")
local types = require("base.types")

local values = {}

local PRELUDE = [=[
/* What a script has made for a pointer to point at. */
typedef struct driver_pointee {
  struct driver_pointee *next;
  void *address;
  void (*put)(const void *);
  unsigned type;
  bool is_shown;
  const char *name; /* of a numbered one */
} driver_pointee;

driver_pointee *driver_pointees;

/* "-" keeps a part as it is. A "+" starts each array and struct. */
bool driver_is_kept(void) {
  const bool is_kept = driver_find_word() == 1 && driver_input[0] == '-';
  driver_input += is_kept ? 1 : 0;
  return is_kept;
}

void driver_get(void (*get)(void *), void *to, word given) {
  const char *const outer = driver_input;
  driver_input = given.text;
  if (given.text != NULL) {
    get(to);
  }
  driver_input = outer;
}

/* "m" makes a struct to point at, and "i" goes into the one that is there; their words follow. */
void *driver_get_pointer(void *before, unsigned type, size_t size, void (*get)(void *), void (*put)(const void *)) {
  (void)driver_find_word();
  const char how = driver_input[0];
  const word read = driver_read();
  if (how == 'm' || (how == 'i' && before == NULL)) {
    driver_pointee *const made = driver_allocate(sizeof *made);
    *made = (driver_pointee){driver_pointees, driver_allocate(size), put, type, false, NULL};
    driver_pointees = made;
    before = made->address;
  } else if (how != 'i') {
    return (void *)(uintptr_t)read.bits;
  }
  get(before);
  return before;
}

/* A struct that it points to follows, the first time in a line. */
void driver_put_pointer(const void *address) {
  driver_pointee *found = driver_pointees;
  while (found != NULL && found->address != address) {
    found = found->next;
  }
  if (found == NULL) {
    driver_put_bits((uintptr_t)address);
    return;
  }
  printf(" p%x.%" PRIxPTR "%s%s%s", found->type, (uintptr_t)address, found->name != NULL ? "n" : "",
         found->name != NULL ? strchr(found->name, '.') + 1 : "", found->is_shown ? "" : ":");
  if (!found->is_shown) {
    found->is_shown = true;
    found->put(address);
  }
}

void driver_end_line(void) {
  for (driver_pointee *each = driver_pointees; each != NULL; each = each->next) {
    each->is_shown = false;
  }
  putchar('\n');
}
]=]

local NUMBERED = [=[
static const struct {
  const char *prefix;
  unsigned type;
  size_t size;
  void (*get)(void *);
  void (*put)(const void *);
} driver_structs[] = {
${structs}
  {"", 0, 0, NULL, NULL},
};

size_t driver_struct_of(const char *name) {
  size_t place = 0;
  while (strncmp(name, driver_structs[place].prefix, strlen(driver_structs[place].prefix)) != 0) {
    place++;
  }
  return place;
}

/* The word "nframe.1" stands for the address of the script's frame[1]. */
void *driver_numbered(const char *name, size_t length) {
  driver_pointee *found = driver_pointees;
  while (found != NULL && !(found->name && strncmp(found->name, name, length) == 0 && found->name[length] == 0)) {
    found = found->next;
  }
  if (found == NULL) {
    const size_t place = driver_struct_of(name);
    found = driver_allocate(sizeof *found);
    *found = (driver_pointee){driver_pointees, driver_allocate(driver_structs[place].size), driver_structs[place].put,
                              driver_structs[place].type, false, memcpy(driver_allocate(length + 1), name, length)};
    driver_pointees = found;
  }
  return found->address;
}

void driver_set_numbered(void) {
  (void)driver_find_word();
  void (*const get)(void *) = driver_structs[driver_struct_of(driver_input)].get;
  void *const address = (void *)(uintptr_t)driver_read().bits;
  const word given = driver_read();
  if (get != NULL) {
    driver_get(get, address, given);
  }
}

/* The block of a const hook or an extern. */
void driver_tune(uint64_t number);

void driver_set_each_numbered(const char *block) {
  const char *const outer = driver_input;
  driver_input = block;
  for (char command[16]; block != NULL && driver_read_command(command);) {
    const uint64_t number = driver_read().bits;
    if (strcmp(command, "tune") == 0) {
      driver_tune(number);
    } else {
      driver_set_numbered();
    }
  }
  driver_input = outer;
}
]=]

---@alias DriverTypes { all: Type[], numbers: table<Type, integer>, names: table<Type, Names> }

---Numbers the arrays, the structs and the pointers to structs that a script can see.
---@param plans Plan[]
---@param registry? Registry
---@return DriverTypes
function values.types(plans, registry)
  local found = { all = {}, numbers = {}, names = {} }
  for _, plan in ipairs(plans) do
    local function note(subject)
      local type = subject.type
      if (type.is_data or type.target) and not found.numbers[type] then
        table.insert(found.all, type)
        found.numbers[type], found.names[type] = #found.all, registry and registry.by_plan[plan]
        list.map(type.fields or { { type = type.element or type.target } }, note)
      end
    end
    list.map(list.join(plan.variables, plan.functions, plan.tunables), note)
    for _, struct in ipairs(plan.structs) do
      note({ type = struct })
    end
    for _, holder in ipairs(list.join(plan.functions, plan.events, plan.outputs, plan.states)) do
      list.map(holder.params or holder.fields, note)
    end
  end
  return found
end

---@class DriverValues
---@field known DriverTypes
local Values = {}
Values.__index = Values

---@param unit Unit
---@param registry Registry
---@return DriverValues
function values.new(unit, registry)
  return setmetatable({ known = values.types(unit.plans, registry) }, Values)
end

---A statement that prints a value.
---@param type Type
---@param code string
---@return string
function Values:put(type, code)
  local form = type.is_data and "driver_put_" .. self.known.numbers[type] .. (type.element and "(%s);" or "(&%s);")
    or type.kind == "float" and "driver_put_float((double)%s);"
    or type.kind == "str" and "driver_put_text(%s);"
    or type.kind == "ptr" and "driver_put_pointer(%s);"
    or type.kind == "bool" and "driver_put_bits(*(const unsigned char *)&%s);" -- a fault may have left it unset
    or "driver_put_bits((uint64_t)%s);"
  return form:format(code)
end

---A statement that gives a place the value of a word.
---@param names Names
---@param type Type
---@param place string
---@param word string
---@return string
function Values:get(names, type, place, word)
  if self.known.numbers[type] then
    return ("driver_get(driver_get_%d, &%s, %s);"):format(self.known.numbers[type], place, word)
  elseif type.kind == "str" or type.kind == "ptr" then
    return (type.kind == "str" and "%s = %s.text;" or "%s = (void *)(uintptr_t)%s.bits;"):format(place, word)
  end
  local number = (type.kind == "float" and "driver_float(%s)" or "%s.bits"):format(word)
  return ("%s = (%s)%s;"):format(place, names:type(type), number)
end

---Declares a variable that has the value of a word.
---@param names Names
---@param type Type
---@param name string
---@param word string
---@return string
function Values:declare(names, type, name, word)
  return ("%s = {0}; %s"):format(names:declaration(type, name), self:get(names, type, name, word))
end

---The bodies of the two functions that read and print one of the numbered types.
---@param names Names
---@param type Type
---@return string get
---@return string put
function Values:bodies(names, type)
  local numbers = self.known.numbers
  if type.target then
    local form = "*it = driver_get_pointer(*it, 0x%x, sizeof **it, driver_get_%d, driver_put_%d);"
    return form:format(numbers[type.target], numbers[type.target], numbers[type.target]), "driver_put_pointer(*it);"
  end
  local gets, puts = {}, {}
  for place = 1, type.element and 1 or #type.fields do
    local own = types.part(type, place)
    local part = type.element and "(*it)[i]" or "it->" .. names:field(type.fields[place], type)
    local loop = type.element and ("for (size_t i = 0; i < %d; i++) "):format(type.count) or ""
    local read = numbers[own] and ("driver_get_%d(&%s);"):format(numbers[own], part)
      or self:get(names, own, part, "driver_read()")
    gets[place], puts[place] = ("%sif (!driver_is_kept()) { %s }"):format(loop, read), loop .. self:put(own, part)
  end
  return "(void)driver_read();\n  " .. table.concat(gets, "\n  "), table.concat(puts, "\n  ")
end

---@return string definitions
function Values:write()
  local heads, functions, structs = {}, {}, {}
  for number, type in ipairs(self.known.all) do
    local names = self.known.names[type]
    local it, get, put = names:declaration(type, "(*it)"), self:bodies(names, type)
    heads[number] = ("void driver_get_%d(void *to);\nvoid driver_put_%d(const void *from);"):format(number, number)
    structs[#structs + 1] = type.fields
      and ('  {"n%s.", 0x%x, sizeof(%s), driver_get_%d, driver_put_%d},'):format(
        type.name,
        number,
        names:type(type),
        number,
        number
      )
    list.extend(functions, {
      ("void driver_get_%d(void *to) {\n  %s = to;\n  %s\n}"):format(number, it, get),
      ("void driver_put_%d(const void *from) {\n  %s = (void *)(uintptr_t)from;\n  %s\n}"):format(number, it, put),
    })
  end
  return table.concat(
    list.join({ PRELUDE }, heads, functions, { template(NUMBERED, { structs = table.concat(structs, "\n") }) }),
    "\n"
  )
end

return values
