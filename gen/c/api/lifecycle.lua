-- Initialising, starting and stopping an instance.

local chart = require("c.chart")
local emit = require("c.expr")
local listing = require("c.listing")
local statements = require("c.stmt")
local stmt = require("base.stmt")
local types = require("base.types")
local value = require("base.value")

local MEMBERS = [=[
@express uint32_t active[1]; /* the active leaf, in a word, which a processor reads back sooner than a byte */
@!express $_state_t active[${slots}]; /* the innermost active state of each concurrent region */
@memory $_state_t memory[${cells}]; /* the child that each region was last left in */
@stirs bool stirred[${slots}];
@if push
struct {
  struct {
    $_state_t active[${slots}];
    $_state_t domain;
    $_state_t branch;
  } items[${depth}];
  ${count} count;
} stack;
@end
]=]

local DEFINITIONS = [=[
/* Forgets the active states and everything that waits. */
static void $.forget($_t *m) {
  @if parallel
  for (unsigned slot = 0; slot < ${slots}U; slot++) {
    m->active[slot] = $^NO_STATE;
  }
  @else
  m->active[0] = $^NO_STATE;
  @end
  @queue m->queue.count = 0;
  @defer m->deferred.count = 0;
  @delays m->delayed.count = 0;
  @requests m->requests.count = 0;
  @push m->stack.count = 0;
}

void $_init($_t *m) {
  detent_zero(m, sizeof *m);
  ${defaults}
  @if memory
  for (unsigned cell = 0; cell < (unsigned)$:no_memory; cell++) {
    m->memory[cell] = $^NO_STATE;
  }
  @end
  $.forget(m);
}

@trace static void $.untraced_stop($_t *m) {
@!trace void $_stop($_t *m) {
  @if hooks
  if (m->busy) {
    $:halt(m, DETENT_FAULT_REENTRY);
  }
  @end
  @if has_exits
  @faults if (m->active[0] != $^NO_STATE && m->result != DETENT_FAULTED) {
  @!faults if (m->active[0] != $^NO_STATE) {
    @hooks m->busy = true;
    @has_engine $:leave(m, $^NO_STATE);
    @if has_root_exit
    @!has_engine m->active[0] = $^NO_STATE;
    @if faults
    if (m->result != DETENT_FAULTED) {
      ${root_exit}(m);
    }
    @else
    ${root_exit}(m);
    @end
    @end
    @hooks m->busy = false;
  }
  @end
  @if faults
  if (m->result == DETENT_FAULTED) {
    return;
  }
  @end
  @statuses m->statuses = 0;
  $.forget(m);
}

${first_entries}

@trace static void $.untraced_start($_t *m) {
@!trace void $_start($_t *m) {
  @if hooks
  if (m->busy) {
    $:halt(m, DETENT_FAULT_REENTRY);
    return;
  }
  @end
  if ($.is_running(m)) {
    @checks $.check_invariants(m);
    return;
  }
  @if result
  if (m->active[0] != $^NO_STATE || m->result == DETENT_FAULTED) {
    $_stop(m);
    @statuses m->statuses = 0;
  }
  $.forget(m);
  m->result = DETENT_RUNNING;
  @faults m->fault_code = 0;
  @invariants m->broken_invariant = NULL;
  @end
  @hooks m->busy = true;
  ${enter}(m);
  @always $.settle(m, true);
  @settles+!always $.settle(m);
  @hooks m->busy = false;
  @checks $.check_invariants(m);
}
]=]

---@param plan Plan
---@return Procedure
local function starting(plan)
  local root = plan.root
  local body = { root.procs.enter and stmt.new.run(root.procs.enter) }
  body[#body + 1] = stmt.new.enter(root, { plan.first })
  return { name = "enter_first_states", body = body, type = types.void, comments = {} }
end

---@param names Names
---@return string
local function definitions(names)
  local plan, root = names.plan, names.plan.root
  local start = plan.fusion and plan.fusion.start or starting(plan)
  return names:fill(DEFINITIONS, {
    slots = root.width,
    defaults = listing.lines(plan.variables, function(field)
      local initial = field.initial --[[@as Expr]]
      local is_zero = value.is_zero(initial.value, field.type)
      return not is_zero and ("m->%s = %s;"):format(names:path(field), emit.inline(names, initial)) or nil
    end),
    has_engine = chart.is_needed(plan),
    has_exits = chart.is_needed(plan) or root.procs.exit ~= nil,
    has_root_exit = root.procs.exit ~= nil,
    root_exit = root.procs.exit and names:proc(root.procs.exit),
    first_entries = statements.procedure(names, start),
    enter = names:proc(start),
  })
end

---@type Part
return {
  members = function(names)
    local plan = names.plan
    local count = names:type(types.counter(plan.limits.stack))
    return names:fill(
      MEMBERS,
      { slots = plan.root.width, cells = #plan.memory, depth = plan.limits.stack, count = count }
    )
  end,

  declarations = [=[
/* Gives the variables their defaults. It runs no action. */
void $_init($_t *m);

/* Enters the first states. A machine that has ended or faulted starts over, and keeps its variables. */
void $_start($_t *m);

/* Leaves every state, and drops whatever waits. A faulted machine stays as it is. */
void $_stop($_t *m);
]=],

  definitions = definitions,
}
