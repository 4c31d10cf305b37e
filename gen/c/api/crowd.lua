-- With --crowd: many instances, stored by column. Whatever has no column lies in one whole instance each, `rest`,
-- which is also the temporary that hooks receive.

local list = require("base.list")
local listing = require("c.listing")
local payloads = require("c.payloads")
local plans = require("ir.plan")
local vector = require("c.vector")

local DECLARATIONS = [=[
/* Many instances, with one array for each field. Only `vars` and `count` are for you to touch. */
typedef struct {
  @if has_vars
  struct {
    ${var_columns}
  } vars;
  @end
  size_t count;
  @if has_own
  struct {
    ${own_columns}
  } own;
  @end
  @has_rest $_t *rest;
} $_crowd_t;

/* The bytes that a crowd of `count` needs; SIZE_MAX if no memory could hold it. */
size_t $_crowd_size(size_t count);

/* Lays a crowd out in the caller's storage, aligned as by malloc, and initialises each instance. */
void $_crowd_init($_crowd_t *crowd, void *storage, size_t count);

void $_crowd_start($_crowd_t *crowd);
void $_crowd_stop($_crowd_t *crowd);
void $_crowd_tick($_crowd_t *crowd, uint32_t dt);

/* Ticks `count` instances from `first` on. Threads may tick ranges that do not overlap. */
void $_crowd_tick_range($_crowd_t *crowd, size_t first, size_t count, uint32_t dt);

/* The calls of one instance. An index out of range is refused. */
detent_outcome $_crowd_send($_crowd_t *crowd, size_t index, $_event event);
${typed_sends}
bool $_crowd_is(const $_crowd_t *crowd, size_t index, $_state_t state);
$_state_t $_crowd_state(const $_crowd_t *crowd, size_t index);
@outputs bool $_crowd_next_output($_crowd_t *crowd, size_t index, $_output_t *output);

/* Copy an instance out and back in, for any other call. */
bool $_crowd_get(const $_crowd_t *crowd, size_t index, $_t *m);
bool $_crowd_put($_crowd_t *crowd, size_t index, const $_t *m);
@if hooks

/* In a hook: which instance of the crowd `m` stands for. */
size_t $_index(const $_t *m);
@end
]=]

local STORAGE = [=[
static void $.read_columns(const $_crowd_t *crowd, size_t index, $_t *m) {
  @!has_columns (void)crowd;
  @!has_columns (void)index;
  @!has_columns (void)m;
  @hooks+!has_rest m->index = index;
  ${reads}
}

static void $.write_columns($_crowd_t *crowd, size_t index, const $_t *m) {
  @!has_columns (void)crowd;
  @!has_columns (void)index;
  @!has_columns (void)m;
  ${writes}
}

bool $=crowd_get(const $_crowd_t *crowd, size_t index, $_t *m) {
  if (index >= crowd->count) {
    return false;
  }
  @has_rest *m = crowd->rest[index];
  @!has_rest detent_zero(m, sizeof *m);
  @if reentrant
  if (!${is_busy}(m)) {
    $.read_columns(crowd, index, m);
  }
  @else
  $.read_columns(crowd, index, m);
  @end
  return true;
}

bool $=crowd_put($_crowd_t *crowd, size_t index, const $_t *m) {
  if (index >= crowd->count) {
    return false;
  }
  @has_rest crowd->rest[index] = *m;
  @hooks+has_rest crowd->rest[index].index = index;
  $.write_columns(crowd, index, m);
  return true;
}

/* Gives each column its place, or without storage only measures them. */
static size_t $.lay_out($_crowd_t *crowd, void *storage, size_t count) {
  detent_columns columns = detent_columns_in(storage, count);
  ${places}
  @has_rest crowd->rest = detent_next_column(&columns, sizeof *crowd->rest);
  crowd->count = count;
  return columns.used;
}

size_t $=crowd_size(size_t count) {
  $_crowd_t unplaced;
  return $.lay_out(&unplaced, NULL, count);
}

void $=crowd_init($_crowd_t *crowd, void *storage, size_t count) {
  $_t fresh;
  $_init(&fresh);
  (void)$.lay_out(crowd, storage, count);
  for (size_t index = 0; index < count; index++) {
    (void)$_crowd_put(crowd, index, &fresh);
  }
}

bool $=crowd_is(const $_crowd_t *crowd, size_t index, $_state_t state) {
  @if parallel
  return index < crowd->count && $_is(&crowd->rest[index], state);
  @else
  const $_state_t leaf = $_crowd_state(crowd, index);
  return state < $^STATE_COUNT && ${contains}(state, leaf);
  @end
}

$_state_t $=crowd_state(const $_crowd_t *crowd, size_t index) {
  @parallel return index < crowd->count ? $_state(&crowd->rest[index]) : ($_state_t)$^NO_STATE;
  @if reentrant+!parallel
  if (index < crowd->count && ${is_busy}(&crowd->rest[index])) {
    return $_state(&crowd->rest[index]);
  }
  @end
  @!parallel return ($_state_t)(index < crowd->count ? crowd->own.${active}[index] : (unsigned)$^NO_STATE);
}
@if outputs

bool $=crowd_next_output($_crowd_t *crowd, size_t index, $_output_t *output) {
  return index < crowd->count && $_next_output(&crowd->rest[index], output);
}
@end
@if hooks

size_t $=index(const $_t *m) {
  return m->index;
}
@end
]=]

-- A call on one instance: `m` is read from the columns before it, and written back after it.
local ON_ONE = [=[
${head} {
  @if answers
  if (index >= crowd->count) {
    return DETENT_REFUSED;
  }
  @end
  @has_rest $_t *const m = &crowd->rest[index];
  @!has_rest $_t m[1];
  @!has_rest detent_zero(m, sizeof m);
  @if reentrant
  if (${is_busy}(m)) { /* called from a hook: the columns are out of date */
    @answers return ${call};
    @!answers ${call};
    @!answers return;
  }
  @end
  $.read_columns(crowd, index, m);
  @answers const detent_outcome outcome = ${call};
  @!answers ${call};
  $.write_columns(crowd, index, m);
  @answers return outcome;
}
]=]

local ON_ALL = [=[
void $=crowd_start($_crowd_t *crowd) {
  for (size_t index = 0; index < crowd->count; index++) {
    $.start_one(crowd, index);
  }
}

void $=crowd_stop($_crowd_t *crowd) {
  for (size_t index = 0; index < crowd->count; index++) {
    $.stop_one(crowd, index);
  }
}

@if is_mixed
#if DETENT_VECTOR_BYTES > 0
/* The states that the lanes pass over. */
static const bool $.ticks_alone[$^STATE_COUNT + 1] = {
  ${alone}
};
#endif

@end
void $=crowd_tick_range($_crowd_t *crowd, size_t first, size_t count, uint32_t dt) {
  const size_t end = first < crowd->count && count < crowd->count - first ? first + count : crowd->count;
  size_t index = first < end ? first : end;
@if has_batch
#if DETENT_VECTOR_BYTES > 0
  @if has_parts
  /* The parts of arrays and structs have no columns of their own, so they are copied a block at a time. */
  struct {
    ${arrays}
  } block;
  @end
  while (end - index >= $.lane_count) {
    const size_t whole = (end - index) - (end - index) % $.lane_count;
    const $.columns columns = {
      ${pointers}
    };
    @if is_mixed has_parts
    @is_mixed /* These are noted first, since the lanes may move others into their states. */
    const size_t length = whole < DETENT_BLOCK ? whole : DETENT_BLOCK;
    @if is_mixed
    size_t alone[DETENT_BLOCK];
    size_t alone_count = 0;
    for (size_t i = index; i < index + length; i++) {
      alone[alone_count] = i;
      alone_count += $.ticks_alone[crowd->own.${active}[i]] ? 1U : 0U;
    }
    @end
    @if has_parts
    for (size_t i = 0; i < length; i++) {
      ${gather}
    }
    @end
    $.tick_lanes(columns, length, dt);
    @if stores_parts
    for (size_t i = 0; i < length; i++) {
      ${scatter}
    }
    @end
    @if is_mixed
    for (size_t i = 0; i < alone_count; i++) {
      $.tick_one(crowd, alone[i], dt);
    }
    @end
    index += length;
    @else
    $.tick_lanes(columns, whole, dt);
    index += whole;
    @end
  }
#endif
@end
  for (; index < end; index++) {
    $.tick_one(crowd, index, dt);
  }
}

void $=crowd_tick($_crowd_t *crowd, uint32_t dt) {
  $_crowd_tick_range(crowd, 0, crowd->count, dt);
}
]=]

local NEEDS_REST = "faults statuses random authority trace parallel memory defer hosts hook_table outputs"

---@class CrowdLayout
---@field has_rest boolean
---@field active Field stands for the active state
---@field own Field[] the columns that are not variables

---@param plan Plan
---@return CrowdLayout
local function lay_out(plan)
  local layout = { active = plan.batch and plan.batch.active or { name = "active" }, has_rest = false, own = {} }
  for flag in NEEDS_REST:gmatch("%S+") do
    layout.has_rest = layout.has_rest or plan.uses[flag]
  end
  if not plan.uses.parallel then
    layout.own[1] = layout.active
  end
  local fields = list.map(plan.batch and plan.batch.columns or {}, function(field)
    return field.whole or field
  end)
  if not layout.has_rest then
    list.extend(fields, list.join({ plan.own.gate or plan.own.started }, { plan.own.result }, plan.clocks))
    for _, node in ipairs(plans.nodes(plan)) do
      list.extend(fields, node.fields)
    end
  end
  local is_listed = { [layout.active] = true }
  for _, field in ipairs(fields) do
    if not (is_listed[field] or field.storage) and not plans.is_machine_variable(field) then
      layout.own[#layout.own + 1], is_listed[field] = field, true
    end
  end
  return layout
end

---@param names Names
---@return CrowdLayout
local function layout_of(names)
  return names:once("crowd", names.plan, function()
    return lay_out(names.plan)
  end)
end

---@param names Names
---@param field Field
---@return string
local function column_of(names, field)
  local is_variable = plans.is_machine_variable(field)
  return "crowd->" .. (is_variable and names:path(field) or "own." .. vector.column_name(names, field))
end

---@param names Names
---@param event Trigger
---@param is_defined? boolean
---@return string
local function typed_head(names, event, is_defined)
  return "detent_outcome " .. payloads.head(names, "crowd_send", event, "$_crowd_t *crowd, size_t index", is_defined)
end

---@param names Names
---@return string
local function declarations(names)
  local plan, layout = names.plan, layout_of(names)
  return names:fill(DECLARATIONS, {
    has_vars = plan.variables[1] ~= nil,
    has_own = layout.own[1] ~= nil,
    has_rest = layout.has_rest,
    var_columns = listing.lines(plan.variables, function(field)
      return vector.column(names, field, names:member(field, "vars"))
    end),
    own_columns = listing.lines(layout.own, function(field)
      return vector.column(names, field, vector.column_name(names, field))
    end),
    typed_sends = listing.lines(payloads.events(plan), function(event)
      return typed_head(names, event) .. ";"
    end),
  })
end

---@param names Names
---@param has_rest boolean
---@return string
local function calls_on_one(names, has_rest)
  local function on_one(head, call, answers)
    local values = { head = names:snippet(head), call = names:snippet(call), answers = answers or false }
    values.has_rest = has_rest
    return names:fill(ON_ONE, values)
  end
  local parts = {
    on_one("static void $.start_one($_crowd_t *crowd, size_t index)", "$_start(m)"),
    on_one("static void $.stop_one($_crowd_t *crowd, size_t index)", "$_stop(m)"),
    on_one("static void $.tick_one($_crowd_t *crowd, size_t index, uint32_t dt)", "$_tick(m, dt)"),
    on_one("detent_outcome $=crowd_send($_crowd_t *crowd, size_t index, $_event event)", "$_send(m, event)", true),
  }
  for _, event in ipairs(payloads.events(names.plan)) do
    local send, args = names:declared("send_%s", "event", event), table.concat(payloads.arguments(names, event), ", ")
    parts[#parts + 1] = on_one(typed_head(names, event, true), ("%s(m, %s)"):format(send, args), true)
  end
  return table.concat(parts, "\n")
end

---How the parts of arrays and structs reach the lanes.
---@param names Names
---@param values table for the template
local function add_parts(names, values)
  local batch = names.plan.batch or { columns = {}, stores = {} }
  local function copy(field, format)
    local stored = field.whole and column_of(names, field.whole) .. "[index + i]" .. vector.part_path(names, field)
    local places = { stored = stored, staged = ("block.%s[i]"):format(vector.column_name(names, field)) }
    return stored and (format:gsub("%a+", places))
  end
  values.arrays = listing.lines(batch.columns, function(field)
    return field.whole and vector.block_array(names, field)
  end)
  values.gather = listing.lines(batch.columns, function(field)
    return copy(field, "staged = stored;")
  end)
  values.scatter = listing.lines(batch.stores, function(store)
    return copy(store.field, "stored = staged;")
  end)
  values.has_parts, values.stores_parts = values.arrays ~= "", values.scatter ~= ""
end

---@param names Names
---@return string
local function definitions(names)
  local plan, layout, batch = names.plan, layout_of(names), names.plan.batch
  local columns = list.join(plan.variables, layout.own)
  names:include("detent_vector.h")
  local function each_column(line)
    return listing.lines(columns, function(field)
      return line(field, column_of(names, field))
    end)
  end
  local values = {
    has_rest = layout.has_rest,
    has_columns = columns[1] ~= nil,
    has_batch = batch ~= nil,
    is_mixed = batch ~= nil and batch.covered < #plan.leaves,
    active = vector.column_name(names, layout.active),
    reads = each_column(function(field, column)
      return vector.restore(names, field, "m->", column .. "[index]")
    end),
    writes = each_column(function(field, column)
      return vector.extract(names, field, "m->", column .. "[index]")
    end),
    places = each_column(function(_, column)
      return ("%s = detent_next_column(&columns, sizeof *%s);"):format(column, column)
    end),
    pointers = listing.lines(batch and batch.columns or {}, function(field)
      return field.whole and ("block.%s,"):format(vector.column_name(names, field))
        or ("&%s[index],"):format(column_of(names, field))
    end),
    alone = listing.lines(plan.leaves, function(leaf)
      return batch and not batch.covers[leaf] and ("[%s] = true,"):format(names:state(leaf)) or nil
    end),
  }
  add_parts(names, values)
  return table.concat(
    { names:fill(STORAGE, values), calls_on_one(names, layout.has_rest), names:fill(ON_ALL, values) },
    "\n"
  )
end

---@type Part
return {
  needs = "crowd",
  declarations = declarations,
  definitions = definitions,
}
