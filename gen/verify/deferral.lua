-- Writes the C that joins one machine's deferred events to the ways in which the search follows them: see bag.h and
-- pool.h. verify.operations has the step call it.

local FEW = 2

local DEFERRAL = [=[
static detent_pool detent_pool_${name};

static detent_bag detent_bag_${name}($_t *m) {
  return (detent_bag){(unsigned char *)m->deferred.items, sizeof m->deferred.items[0], m->deferred.count};
}

static void detent_transfer_waiting_${name}($_t *m, size_t i) {
  ${message}
}

/* There and back, so that messages which behave alike have the same bytes. */
static void detent_tidy_${name}($_t *m, size_t i) {
  unsigned char bytes[sizeof m->deferred.items[0]];
  const detent_cursor outer = detent_packing;
  detent_packing = (detent_cursor){bytes, false, true};
  detent_transfer_waiting_${name}(m, i);
  memset(&m->deferred.items[i], 0, sizeof bytes);
  detent_packing = (detent_cursor){bytes, true, true};
  detent_transfer_waiting_${name}(m, i);
  detent_packing = outer;
}

/* Each message is the latest when this is called next after it was deferred. */
static void detent_learn_${name}($_t *m) {
  if (m->deferred.count > 0) {
    detent_tidy_${name}(m, m->deferred.count - 1U);
    detent_learn(&detent_pool_${name}, &m->deferred.items[m->deferred.count - 1U], sizeof m->deferred.items[0]);
  }
}

static void detent_shuffle_${name}($_t *m, const detent_recall *recall) {
  const size_t count = m->deferred.count;
  for (size_t i = 0; i < count; i++) {
    detent_tidy_${name}(m, i);
  }
  memset(m->deferred.items + count, 0, (${capacity} - count) * sizeof m->deferred.items[0]);
  detent_shuffle(detent_bag_${name}(m), recall);
}

static void detent_transfer_deferred_${name}($_t *m) {
  if (detent_deferring == DETENT_POOLED) {
    bool may_wait = m->deferred.count > 0;
    detent_learn_${name}(m);
    DETENT_KEEP(may_wait);
    m->deferred.count = may_wait ? ${capacity} : 0;
    detent_fill(detent_bag_${name}(m), &detent_pool_${name}, 0);
    return;
  }
  if (detent_deferring == DETENT_FEW) {
    detent_mind_room(m->deferred.count, ${few});
  } else if (detent_deferring == DETENT_UNORDERED && m->deferred.count > 0) {
    detent_shuffle_${name}(m, NULL);
  }
  ${all}
}

/* Comes before the test for room, and lets it go on. A count that is only a bound may leave some. */
static bool detent_defers_${name}($_t *m) {
  if (detent_deferring == DETENT_POOLED) {
    detent_learn_${name}(m);
    @if is_guest
    /* Its host's recall would otherwise pass a point for each count. */
    if (m->deferred.count < ${capacity} && detent_pool_${name}.count > 0) {
      m->deferred.count = ${capacity} - 1;
      detent_fill(detent_bag_${name}(m), &detent_pool_${name}, 0);
    }
    @end
    m->deferred.count -= m->deferred.count == ${capacity} && detent_either();
  }
  return true;
}

/* Comes before each step of a recall, and lets it go on. */
static bool detent_recalls_${name}($_t *m, uint32_t *recalled, uint32_t *context, uint32_t *budget) {
  const detent_recall recall = {recalled, context, budget};
  const detent_bag bag = detent_bag_${name}(m);
  if (detent_deferring < DETENT_UNORDERED || bag.count == 0 || *recalled == UINT32_MAX) {
    return true;
  }
  @queue memset(&m->queue, 0, sizeof m->queue);
  @picks memset(&m->picks, 0, sizeof m->picks);
  @args memset(&m->args, 0, sizeof m->args);
  if (detent_deferring == DETENT_UNORDERED) {
    detent_shuffle_${name}(m, &recall);
    return true;
  }
  detent_learn_${name}(m);
  memset(&m->deferred, 0, sizeof m->deferred);
  const size_t count = detent_draw_from(&detent_pool_${name}, bag, ${capacity}, &recall);
  m->deferred.count = count;
  return true;
}
]=]

---@param names Names of a machine that defers
---@param message string code that moves the `i`th deferred event to or from a state
---@param queue string code that moves them all
---@return string
return function(names, message, queue)
  local plan = names.plan
  return names:fill(DEFERRAL, {
    name = plan.name,
    capacity = plan.limits.queue,
    few = FEW,
    is_guest = plan.options.is_guest or false,
    message = message,
    all = queue,
    picks = plan.own.picks ~= nil,
  })
end
