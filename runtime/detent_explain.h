/* Detent runtime: the parts of `explain_load`. What a load drops and defaults is the difference between the snapshot
   and one of the machine that it has made. */
#ifndef DETENT_EXPLAIN_H
#define DETENT_EXPLAIN_H

#include "detent_snapshot.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

typedef struct {
  detent_listener listen;
  void *context;
  const char *machine;
  const char *(*name_of)(uint32_t key); /* in a table, or NULL */
} detent_teller;

/* Copies a text out of a table, which on an AVR lies in flash. */
static inline const char *detent_copy_text(char *to, const char *from) {
  size_t length = 0;
  for (; (from != NULL) && (DETENT_READ(from[length]) != '\0'); length++) {
    to[length] = DETENT_READ(from[length]);
  }
  to[length] = '\0';
  return to;
}

static inline void detent_tell(const detent_teller *teller, detent_finding_kind kind, uint32_t key) {
  /* In an array of their own, the texts are linked only with this function. */
  static const DETENT_ROM struct {
    char text[56];
  } kinds[] = {
      [DETENT_LOAD_DROPPED] = {"saved data is dropped"},
      [DETENT_LOAD_DEFAULTED] = {"the snapshot lacks it, so it starts afresh"},
      [DETENT_LOAD_DAMAGED] = {"the bytes are damaged, or are no snapshot"},
      [DETENT_LOAD_NEWER_FORMAT] = {"a later release of Detent wrote the snapshot"},
      [DETENT_LOAD_OTHER_MACHINE] = {"the snapshot is of another machine"},
      [DETENT_LOAD_OTHER_CLOCK] = {"the clock has another unit"},
      [DETENT_LOAD_STATE_GONE] = {"a state that was in use is gone"},
      [DETENT_LOAD_FINAL_CHANGED] = {"a state that was in use has changed in being final"},
      [DETENT_LOAD_EVENT_GONE] = {"an event that was waiting is gone"},
      [DETENT_LOAD_MEMBER_GONE] = {"the member, authority or leaf that it held is gone"},
      [DETENT_LOAD_ROW_GONE] = {"it may be a row that has fired under another name"},
      [DETENT_LOAD_UNFIT_VALUE] = {"its type cannot hold the saved value"},
      [DETENT_LOAD_NO_ROOM] = {"a queue or the stack is too short, or gone"},
      [DETENT_LOAD_HOSTED] = {"its hosted machine cannot be loaded"},
      [DETENT_LOAD_IMPOSSIBLE] = {"the machine could not have come to this state"},
      [DETENT_LOAD_OUTPUT_GONE] = {"an output that was waiting is gone"},
      [DETENT_LOAD_INSTANCE_GONE] = {"the instance that it came from is gone"},
      [DETENT_LOAD_OWNED] = {"an instance of the member cannot be loaded"},
      [DETENT_LOAD_NOT_STARTED] = {"an instance of the member would have to be started"},
  };
  char text[sizeof kinds[0].text];
  char name[80];
  detent_finding finding;
  finding.kind = kind;
  finding.text = detent_copy_text(text, kinds[kind].text);
  finding.machine = teller->machine;
  finding.name = detent_copy_text(name, teller->name_of(key));
  finding.key = key;
  if (teller->listen != NULL) {
    teller->listen(teller->context, &finding);
  }
}

/* Whether a record of `ours` that `theirs` lacks is there under another name, with which it shares a synonym. */
static inline bool detent_has_counterpart(detent_reader ours, detent_reader theirs, uint32_t key) {
  for (ours.next = ours.first; detent_take(&ours);) {
    if ((ours.type == (DETENT_SAVED_REMARK | 4U)) && (detent_read_key(ours.loading, ours.scope, ours.value) == key)) {
      return detent_find(&theirs, ours.key) && (theirs.type == (DETENT_SAVED_REMARK | 4U)) &&
             !detent_find(&ours, detent_read_key(theirs.loading, theirs.scope, theirs.value));
    }
  }
  return false;
}

/* Whether the record last taken has an old name, and a field that takes it has another record to choose from. */
static inline bool detent_has_rival(detent_reader in) {
  const uint8_t *const value = in.value;
  return (detent_decode(&value[-5]) != in.key) && detent_find(&in, in.key) && (in.value != value);
}

/* Tells of each named record of `ours` that `theirs` lacks. */
static inline void detent_tell_lacking(const detent_teller *teller, detent_finding_kind kind, detent_reader ours,
                                       detent_reader theirs) {
  for (ours.next = ours.first; detent_take(&ours);) {
    if ((ours.key > (uint32_t)DETENT_LAST_FIXED_KEY) && (ours.type < DETENT_SAVED_REMARK) &&
        (detent_find(&theirs, ours.key) ? detent_has_rival(ours) : !detent_has_counterpart(ours, theirs, ours.key))) {
      detent_tell(teller, kind, ours.key);
    }
  }
}

/* Compares two groups of marks, or of an event's parameters. A state that has gained children is not dropped. */
static inline void detent_tell_of_group(const detent_teller *teller, const detent_reader *saved,
                                        const detent_reader *loaded, uint32_t scope) {
  detent_reader before;
  detent_reader after;
  if (detent_open_group(saved, scope, &before) && detent_open_group(loaded, scope, &after)) {
    if (scope != (uint32_t)DETENT_OF_STATES) {
      detent_tell_lacking(teller, DETENT_LOAD_DROPPED, before, after);
    }
    detent_tell_lacking(teller, DETENT_LOAD_DEFAULTED, after, before);
  }
}

static inline void detent_tell_of_list(const detent_teller *teller, detent_reader *saved, detent_reader *loaded,
                                       uint32_t key, uint32_t scope) {
  detent_reader before;
  detent_reader after;
  const bool has_both = detent_open_list(saved, key, scope, &before) && detent_open_list(loaded, key, scope, &after);
  while (has_both && detent_take(&before) && detent_take(&after)) {
    detent_tell_of_group(teller, &before, &after, (scope == (uint32_t)DETENT_OF_STATES) ? scope : before.key);
  }
}

/* `bytes` are what the machine that was loaded from `saved` has saved in turn. */
static inline void detent_tell_changes(const detent_teller *teller, detent_reader *saved, const uint8_t *bytes,
                                       size_t size) {
  detent_loading loading;
  detent_reader loaded;
  if ((size == 0U) || !detent_open_own(&loaded, &loading, &bytes[DETENT_SNAPSHOT_RECORDS_AT], &bytes[size - 4U])) {
    return;
  }
  detent_tell_lacking(teller, DETENT_LOAD_DROPPED, *saved, loaded);
  detent_tell_lacking(teller, DETENT_LOAD_DEFAULTED, loaded, *saved);
  if (detent_find(saved, DETENT_KEY_ACTIVE) && detent_find(&loaded, DETENT_KEY_ACTIVE)) {
    detent_tell_of_group(teller, saved, &loaded, DETENT_OF_STATES);
  }
  detent_tell_of_list(teller, saved, &loaded, DETENT_KEY_STACK, DETENT_OF_STATES);
  for (uint32_t key = DETENT_KEY_RAISED; key <= (uint32_t)DETENT_KEY_DELAYED; key++) {
    detent_tell_of_list(teller, saved, &loaded, key, DETENT_OF_EVENTS);
  }
}

/* The same for the parameters of the outputs that wait in the list with `key`. */
static inline void detent_tell_of_outputs(const detent_teller *teller, detent_reader *saved, uint32_t key,
                                          const uint8_t *bytes, size_t size) {
  detent_loading loading;
  detent_reader loaded;
  if ((size != 0U) && detent_open_own(&loaded, &loading, &bytes[DETENT_SNAPSHOT_RECORDS_AT], &bytes[size - 4U])) {
    detent_tell_of_list(teller, saved, &loaded, key, DETENT_OF_RECORDS);
  }
}

/* Passes a finding on only the first time, as far as it can remember: many instances have the same to say. */
typedef struct {
  const detent_teller *teller;
  unsigned count;
  struct {
    const char *machine;
    uint32_t key;
    detent_finding_kind kind;
  } told[32];
} detent_sieve;

static inline void detent_sift(void *context, const detent_finding *finding) {
  detent_sieve *const sieve = context;
  for (unsigned i = 0; i < sieve->count; i++) {
    if ((sieve->told[i].machine == finding->machine) && (sieve->told[i].key == finding->key) &&
        (sieve->told[i].kind == finding->kind)) {
      return;
    }
  }
  if (sieve->count < DETENT_LENGTH(sieve->told)) {
    sieve->told[sieve->count].machine = finding->machine;
    sieve->told[sieve->count].key = finding->key;
    sieve->told[sieve->count].kind = finding->kind;
    sieve->count++;
  }
  sieve->teller->listen(sieve->teller->context, finding);
}

typedef bool (*detent_explainer)(const void *buffer, size_t size, detent_listener listen, void *context);

/* Tells what the `count` instances of a member say of a snapshot that loads, and whether it had more or fewer. */
static inline void detent_tell_of_instances(const detent_teller *teller, detent_reader *saved, uint32_t key,
                                            unsigned count, detent_explainer explain) {
  detent_reader list;
  detent_sieve sieve;
  sieve.teller = teller;
  sieve.count = 0;
  if ((teller->listen == NULL) || !detent_find(saved, key) || !detent_open_instances(saved, key, &list)) {
    return;
  }
  unsigned taken = 0;
  for (; (taken < count) && detent_take(&list); taken++) {
    (void)explain(&list.value[4], (size_t)detent_decode(list.value), detent_sift, &sieve);
  }
  if ((taken < count) || (list.next != list.end)) {
    detent_tell(teller, (taken < count) ? DETENT_LOAD_DEFAULTED : DETENT_LOAD_DROPPED, key);
  }
}

/* Tells why an instance of the member with `key` refused its snapshot, if one did. */
static inline void detent_tell_of_refusal(const detent_teller *teller, const detent_loading *loading, uint32_t key,
                                          detent_explainer explain) {
  if ((loading->instance != NULL) && (loading->culprit == key)) {
    (void)explain(&loading->instance[4], (size_t)detent_decode(loading->instance), teller->listen, teller->context);
  }
}

#endif
