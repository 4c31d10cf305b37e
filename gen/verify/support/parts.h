/* Detent verifier: the host's data, and the structs that pointers lead to.

   A part of either has no value until a call reads or writes it. A pointer from outside leads to a new struct, or to
   one that the machine already knows. Structs are numbered from 1, and a state numbers them anew as it meets them. */

enum { DETENT_MOST_OBJECTS = 255, DETENT_MOST_CELLS = 1 << 12 };

typedef struct {
  void *address;
  size_t size;
} detent_cell;

static uint64_t detent_heap[DETENT_MOST_OBJECTS + 1][DETENT_OBJECT_WORDS];

static struct {
  unsigned count, kinds[DETENT_MOST_OBJECTS + 1]; /* the quantity of each one's type */
  unsigned kept;                                  /* how many the state has met */
  unsigned char numbers[DETENT_MOST_OBJECTS + 1]; /* that they have there */
} detent_objects;

/* The parts that have a value in this run. */
static struct {
  size_t count;
  detent_cell items[DETENT_MOST_CELLS];
} detent_cells;

static bool detent_is_unaliased, detent_has_aliases; /* the search */

static void detent_reset_parts(void) {
  memset(detent_objects.numbers, 0, detent_objects.count + 1);
  detent_cells.count = detent_objects.count = detent_objects.kept = 0;
}

static void *detent_object(unsigned number) {
  return number > 0 ? detent_heap[number] : NULL;
}

/* Answers 0 for any other address. */
static unsigned detent_object_at(const void *address) {
  const uintptr_t offset = (uintptr_t)address - (uintptr_t)detent_heap;
  return offset < sizeof detent_heap ? (unsigned)(offset / sizeof detent_heap[0]) : 0;
}

/* A loose search may get past the conditions that made a test needless. An exact one must not. */
static void detent_rule_out(void) {
  assert(DETENT_APPROXIMATES);
  detent_abandon();
}

static uint32_t detent_within(uint64_t index, uint32_t count) {
  if (index >= count) {
    detent_rule_out();
  }
  return (uint32_t)index;
}

static void detent_mind_place(const void *address) {
  if (detent_object_at(address) == 0 && (unsigned long)detent_offset(address) >= sizeof detent_machine) {
    detent_rule_out();
  }
}

static bool detent_has_value(const void *address) {
  for (size_t cell = 0; cell < detent_cells.count; cell++) {
    if (detent_cells.items[cell].address == address) {
      return true;
    }
  }
  return false;
}

/* Whether the part has no value yet. From now on it has. */
static bool detent_is_unread(void *address, size_t size) {
  detent_mind_place(address);
  if (detent_has_value(address)) {
    return false;
  }
  if (detent_cells.count == DETENT_MOST_CELLS) {
    detent_give_up("parts");
  }
  detent_cells.items[detent_cells.count++] = (detent_cell){address, size};
  return true;
}

/* C that is given a pointer may change any struct that one leads to. */
static bool detent_forget_objects(void) {
  size_t kept = 0;
  for (size_t cell = 0; cell < detent_cells.count; cell++) {
    if (detent_object_at(detent_cells.items[cell].address) == 0) {
      detent_cells.items[kept++] = detent_cells.items[cell];
    }
  }
  detent_cells.count = kept;
  return true;
}

/* The plainest pointer comes first: the failures that need a known struct seldom have a script. */
static void *detent_any_pointer(unsigned quantity, unsigned kind, bool may_be_null, bool may_be_known) {
  unsigned options[DETENT_MOST_OBJECTS + 2] = {detent_objects.count + 1}, count = may_be_null ? 2 : 1;
  for (unsigned known = 1; may_be_known && !detent_is_unaliased && known <= detent_objects.count; known++) {
    if (detent_objects.kinds[known] == kind) {
      options[count++] = known;
    }
  }
  const unsigned chosen = options[detent_choose(count)];
  if (chosen > DETENT_MOST_OBJECTS) {
    detent_give_up("parts");
  }
  detent_has_aliases |= chosen > 0 && chosen <= detent_objects.count;
  if (chosen > detent_objects.count) {
    detent_objects.kinds[++detent_objects.count] = kind;
  }
  DETENT_TELL("pointer %u %u\n", quantity, chosen);
  return detent_object(chosen);
}

static void detent_keep_pointer(void *member, unsigned quantity, unsigned kind) {
  unsigned char number = 0;
  void *pointer;
  if (detent_packing.is_aside) {
    detent_give_up("parts");
  }
  if (detent_packing.is_loading) {
    DETENT_KEEP(number);
    pointer = detent_object(number);
    memcpy(member, &pointer, sizeof pointer);
    detent_objects.kinds[number] = kind;
    detent_objects.count = number > detent_objects.count ? number : detent_objects.count;
    return;
  }
  memcpy(&pointer, member, sizeof pointer);
  const unsigned object = detent_object_at(pointer);
  if (object > 0) {
    if (detent_objects.numbers[object] == 0) {
      detent_objects.numbers[object] = (unsigned char)++detent_objects.kept;
    }
    number = detent_objects.numbers[object];
    DETENT_TELL("holds %u %u %u\n", quantity, object, (unsigned)number);
  }
  DETENT_KEEP(number);
}

/* Whether a part of a struct that only the spec writes has a value, which the state then keeps. */
static bool detent_keep_cell(void *address, size_t size) {
  bool has_value = !detent_packing.is_loading && detent_has_value(address);
  DETENT_KEEP(has_value);
  if (has_value && detent_packing.is_loading) {
    (void)detent_is_unread(address, size);
  }
  return has_value;
}
