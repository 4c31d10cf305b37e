/* Detent runtime: a link, which carries the recordings of any number of instances out as one stream of bytes, and
   commands back in. It neither blocks nor allocates; your code moves the bytes, from where it runs the machines.

   Between the records lie notices. They, and commands, are 0xFB, a letter, numbers as in a recording, a check and 0xFF.
 */
#ifndef DETENT_LINK_H
#define DETENT_LINK_H

#include "detent_commands.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#define DETENT_LINK_OPENING 0xFBU
#define DETENT_LINK_CLOSING 0xFFU
#define DETENT_LINK_COMMAND_SIZE 256U

typedef struct detent_link detent_link;

/* One instance on a link. Its fields are private. */
typedef struct detent_channel {
  detent_recorder recorder;
  detent_remote remote;
  const char *name;
  detent_link *link;
  struct detent_channel *next;
  void *params;
  uint32_t number;
  bool accepts;
  bool is_in_call;
} detent_channel;

/* Its fields are private. */
struct detent_link {
  uint8_t *buffer;
  size_t size;
  size_t first;
  size_t ready;     /* bytes of whole calls, from `first` on */
  size_t pending;   /* and after them, of calls that have not returned */
  size_t call_size; /* of those calls, with what was dropped */
  size_t until_naming;
  detent_channel *channels; /* by number */
  const detent_channel *speaker;
  unsigned open_calls;
  uint8_t check;
  bool is_dropping;
  bool is_too_small;
  bool is_in_command;
  size_t command_size;
  uint8_t command[DETENT_LINK_COMMAND_SIZE];
};

/* When the buffer is full, the calls that are under way are dropped whole. */
static inline void detent_link_put(detent_link *link, unsigned byte) {
  const size_t used = link->ready + link->pending;
  if (!link->is_dropping && used == link->size) {
    link->is_dropping = true;
    link->pending = 0;
  }
  if (!link->is_dropping) {
    const size_t to_end = link->size - link->first;
    link->buffer[used < to_end ? link->first + used : used - to_end] = (uint8_t)byte;
    link->pending++;
    link->check = (uint8_t)(link->check * 3U + byte);
    link->until_naming -= link->until_naming > 0U ? 1U : 0U;
  }
}

static inline void detent_link_release(detent_link *link) {
  if (link->open_calls == 0U) {
    link->ready += link->pending;
    link->pending = 0;
  }
}

static inline void detent_link_put_number(detent_link *link, uint32_t number) {
  uint32_t rest = number;
  for (; rest > 63U; rest >>= 6U) {
    detent_link_put(link, (unsigned)(rest & 63U) | 64U);
  }
  detent_link_put(link, (unsigned)rest);
}

static inline void detent_link_open_notice(detent_link *link, char letter, uint32_t number) {
  detent_link_put(link, DETENT_LINK_OPENING);
  link->check = 0;
  detent_link_put(link, (uint8_t)letter);
  detent_link_put_number(link, number);
}

static inline void detent_link_close_notice(detent_link *link) {
  detent_link_put(link, link->check & 127U);
  detent_link_put(link, DETENT_LINK_CLOSING);
  detent_link_release(link);
}

static inline void detent_link_name(const detent_channel *channel) {
  detent_link *const link = channel->link;
  detent_link_open_notice(link, 'N', channel->number);
  detent_link_put_number(link, channel->remote.fingerprint);
  detent_link_put_number(link, (channel->accepts ? 1U : 0U) | (channel->params != NULL ? 2U : 0U));
  for (size_t i = 0; channel->name[i] != '\0'; i++) {
    detent_link_put_number(link, (uint8_t)channel->name[i]);
  }
  detent_link_close_notice(link);
}

/* For whoever joins. It is repeated so that it takes a small part of the stream. */
static inline void detent_link_name_all(detent_link *link) {
  const size_t before = link->ready + link->pending;
  for (const detent_channel *each = link->channels; each != NULL; each = each->next) {
    detent_link_name(each);
  }
  link->until_naming = link->is_dropping ? 0U : 32U * (link->ready + link->pending - before);
  link->speaker = NULL;
}

/* Comes between calls. After a loss it waits for room, since checkpoints will follow. */
static inline void detent_link_catch_up(detent_link *link) {
  if (link->is_dropping && link->ready <= link->size / 4U) {
    link->is_dropping = false;
    link->until_naming = 0;
    detent_link_open_notice(link, 'L', link->is_too_small ? 1U : 0U);
    link->is_too_small = false;
    detent_link_close_notice(link);
    for (detent_channel *each = link->channels; each != NULL; each = each->next) {
      detent_recorder_want_checkpoint(&each->recorder);
    }
  }
  if (link->until_naming == 0U && !link->is_dropping) {
    detent_link_name_all(link);
  }
}

/* The output of a channel's recorder. Where there are several channels, each call says whose it is. */
static inline void detent_link_carry(void *context, const uint8_t *bytes, size_t count) {
  detent_channel *const channel = (detent_channel *)context;
  detent_link *const link = channel->link;
  const bool begins_call = !channel->is_in_call;
  if (count == 0U) {
    return;
  }
  if (begins_call) {
    if (link->open_calls == 0U) {
      detent_link_catch_up(link);
      link->call_size = 0;
    }
    channel->is_in_call = true;
    link->open_calls++;
  }
  if (link->speaker != channel || (begins_call && (link->channels->next != NULL || channel->number != 0U))) {
    link->speaker = channel;
    detent_link_open_notice(link, 'C', channel->number);
    detent_link_close_notice(link);
  }
  for (size_t i = 0; i < count; i++) {
    detent_link_put(link, bytes[i]);
  }
  link->call_size += count;
  link->is_too_small = link->is_too_small || (link->is_dropping && link->call_size > link->size / 2U);
  if (bytes[0] == 0x80U + DETENT_TRACE_END) {
    channel->is_in_call = false;
    link->open_calls--;
    detent_link_release(link);
  }
}

/* `size` bytes of the caller's hold what has yet to be sent: at least twice a call with a checkpoint.
 */
static inline void detent_link_init(detent_link *link, void *memory, size_t size) {
  for (size_t i = 0; i < sizeof *link; i++) {
    ((uint8_t *)link)[i] = 0;
  }
  link->buffer = (uint8_t *)memory;
  link->size = size;
}

/* Takes an instance off its link, outside its hooks and before it or its channel goes away. */
static inline void detent_link_remove(detent_link *link, detent_channel *channel) {
  for (detent_channel **each = &link->channels; *each != NULL; each = &(*each)->next) {
    if (*each == channel) {
      channel->remote.record_to(channel->remote.instance, NULL);
      *each = channel->next;
      link->speaker = NULL;
      detent_link_open_notice(link, 'G', channel->number);
      detent_link_close_notice(link);
      return;
    }
  }
}

/* Records an instance, NAME_remote(m), to the link under a name that lasts. It comes after each `init`. */
static inline void detent_link_add(detent_link *link, detent_channel *channel, detent_remote remote, const char *name) {
  detent_channel **place = &link->channels;
  uint32_t number = 0;
  detent_link_remove(link, channel);
  for (; *place != NULL && (*place)->number == number; place = &(*place)->next) {
    number++;
  }
  channel->remote = remote;
  channel->name = name;
  channel->link = link;
  channel->next = *place;
  channel->params = NULL;
  channel->number = number;
  channel->accepts = false;
  channel->is_in_call = false;
  *place = channel;
  detent_link_name(channel);
  detent_recorder_init_callback(&channel->recorder, detent_link_carry, channel);
  remote.record_to(remote.instance, &channel->recorder);
}

/* Lets commands change the instance. `params` is the table that it reads, if they may change that too, or NULL. */
static inline void detent_link_accept(detent_channel *channel, void *params) {
  channel->accepts = true;
  channel->params = params;
  detent_link_name(channel);
}

/* How many bytes wait in one piece at `*bytes`. They stay there until detent_link_sent. */
static inline size_t detent_link_waiting(const detent_link *link, const uint8_t **bytes) {
  const size_t to_end = link->size - link->first;
  *bytes = &link->buffer[link->first];
  return link->ready < to_end ? link->ready : to_end;
}

static inline void detent_link_sent(detent_link *link, size_t count) {
  link->ready -= count;
  link->first = link->first + count < link->size ? link->first + count : 0U;
}

/* Tells someone who has just joined all that there is to know. */
static inline void detent_link_greet(detent_link *link) {
  if (link->open_calls == 0U) {
    link->until_naming = 0;
    detent_link_catch_up(link);
  }
  for (detent_channel *each = link->channels; each != NULL; each = each->next) {
    detent_recorder_want_checkpoint(&each->recorder);
    each->remote.record_checkpoint(each->remote.instance);
  }
}

static inline detent_answer detent_link_obey(detent_link *link, uint8_t letter, detent_command *command) {
  const uint32_t number = detent_command_number(command);
  const uint32_t fingerprint = detent_command_number(command);
  const detent_channel *channel = link->channels;
  while (channel != NULL && channel->number != number) {
    channel = channel->next;
  }
  if (channel == NULL || channel->remote.fingerprint != fingerprint) {
    return DETENT_ANSWER_STRANGER;
  }
  if (!channel->accepts) {
    return DETENT_ANSWER_UNASKED;
  }
  if (link->open_calls > 0U) {
    return DETENT_ANSWER_BUSY;
  }
  if (letter == (uint8_t)'S') {
    return detent_obey_set(&channel->remote, channel->params, command);
  }
  return letter == (uint8_t)'E' ? detent_obey_send(&channel->remote, command) : (detent_answer)DETENT_ANSWER_UNKNOWN;
}

static inline void detent_link_take_command(detent_link *link) {
  detent_command command;
  if (detent_command_open(&command, link->command, link->command_size)) {
    const uint32_t number = detent_command_number(&command);
    detent_answer answer = DETENT_ANSWER_DONE;
    if (link->command[0] == (uint8_t)'H') {
      detent_link_greet(link);
    } else {
      answer = detent_link_obey(link, link->command[0], &command);
    }
    if (link->open_calls == 0U) {
      detent_link_catch_up(link);
    }
    detent_link_open_notice(link, 'A', number);
    detent_link_put_number(link, answer);
    detent_link_close_notice(link);
  }
}

/* Gives the link what has arrived, in pieces of any size, and carries out each command that is now whole.
   Call it between the calls of the machines: in a hook or an interrupt, no command can be carried out. */
static inline void detent_link_received(detent_link *link, const uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (bytes[i] == DETENT_LINK_OPENING) {
      link->is_in_command = true;
      link->command_size = 0;
    } else if (link->is_in_command && bytes[i] < 128U && link->command_size < sizeof link->command) {
      link->command[link->command_size] = bytes[i];
      link->command_size++;
    } else if (link->is_in_command) {
      link->is_in_command = false;
      if (bytes[i] == DETENT_LINK_CLOSING) {
        detent_link_take_command(link);
      }
    }
  }
}

#endif
