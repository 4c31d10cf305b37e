-- How a trigger, or a phase of a tick, reaches its code. The rest of the source calls only the functions written
-- here, so it is the same whether the machine is fused or runs from its tables.

local express = require("c.express")
local list = require("base.list")
local listing = require("c.listing")
local plans = require("plan.plan")

local dispatch = {}

local FUSED_EVENTS = [=[
@if is_filled
static DETENT_HANDLER detent_outcome $.ignore($_t *m) {
  (void)m;
  return DETENT_IGNORED;
}

@end
@if has_cells
typedef detent_outcome (*$.handler)($_t *m);
@is_filled DETENT_FILLED
static const DETENT_ROM $.handler $.handlers[$^STATE_COUNT + 1][${triggers}] = {
  @is_filled DETENT_FILL($^STATE_COUNT + 1, ${triggers}, $.ignore)
  ${cells}
};

@end
static DETENT_INLINE detent_outcome $.dispatch($_t *m, unsigned event) {
  @if has_cells
  const $.handler cell_handler = DETENT_READ($.handlers[m->active[0]][event]);
  @is_filled return DETENT_IS_FILLED || cell_handler != NULL ? cell_handler(m) : $.ignore(m);
  @!is_filled return cell_handler != NULL ? cell_handler(m) : DETENT_IGNORED;
  @else
  (void)m;
  (void)event;
  return DETENT_IGNORED;
  @end
}
]=]

local SCANNED = [=[
@if has_regions
static detent_outcome (*const DETENT_ROM $.handlers[$^STATE_COUNT + 1][$^EVENT_COUNT])($_t *m) = {
  ${cells}
};

typedef struct {
  $_state_t first;
  $_state_t end;
} $.slot_range;

/* The slots that take each event by themselves, one after another. Other events go through the table of rows. */
static const DETENT_ROM $.slot_range $.own_slots[$:on_always] = {
  ${ranges}
};

static detent_outcome $.dispatch($_t *m, unsigned event) {
  const unsigned end = DETENT_READ($.own_slots[event].end);
  if (end == 0U) {
    return $:scan(m, event);
  }
  detent_outcome outcome = DETENT_IGNORED;
  for (unsigned slot = DETENT_READ($.own_slots[event].first); slot < end; slot++) {
    detent_outcome (*const cell_handler)($_t *m) = DETENT_READ($.handlers[m->active[slot]][event]);
    if (cell_handler != NULL && cell_handler(m) == DETENT_HANDLED) {
      outcome = DETENT_HANDLED;
    }
  }
  return outcome;
}
@else
static detent_outcome $.dispatch($_t *m, unsigned event) {
  return $:scan(m, event);
}
@end

static detent_outcome $.try_always($_t *m) {
  return $:scan(m, $:on_always);
}

static detent_outcome $.try_tick_rows($_t *m) {
  return $:scan(m, $:on_tick);
}
]=]

---What a table of one procedure per state holds, and what its caller answers for a state without one.
---@class Role
---@field name string of the function that calls it
---@field type string
---@field default? string
---@field params? string
---@field is_query? boolean
---@field merge? string how a further state's `answer` joins what was `found` so far

---@type table<string, Role>
local ROLES = {
  always = { name = "try_always", type = "detent_outcome ", default = "DETENT_IGNORED" },
  scan = { name = "try_tick_rows", type = "detent_outcome ", default = "DETENT_IGNORED" },
  tick = { name = "tick_state", type = "void ", params = ", uint32_t dt" },
  advance = { name = "advance_states", type = "void ", params = ", uint32_t dt" },
  open = { name = "open_states", type = "void " },
  work = { name = "work_states", type = "void " },
  complete = { name = "complete_states", type = "void " },
  deadline = {
    name = "states_deadline",
    type = "uint32_t ",
    default = "DETENT_NEVER",
    is_query = true,
    merge = "detent_time_min(found, state_step(m))",
  },
  action = { name = "states_action", type = "const char *", default = '""', is_query = true, merge = "state_step(m)" },
  utility = { name = "utility", type = "float ", default = "1.0F" },
  rank = { name = "rank", type = "int32_t ", default = "0" },
}

local BY_STATE = [=[
static ${type}(*const DETENT_ROM ${table}[$^STATE_COUNT + 1])(${instance} *m${params}) = {
  ${entries}
};

static ${type}${name}(${instance} *m${params}${state_param}) {
  @if walks
  @answers ${type}found = ${default};
  unsigned state = $^NO_STATE;
  do {
    ${type}(*const state_step)(${instance} *m${params}) = DETENT_READ(${table}[state]);
    if (state_step != NULL) {
      @answers found = ${merge};
      @!answers state_step(m${args});
    }
    state = $:next_active(m, state);
  @faults+!answers } while (state != $^NO_STATE && m->result != DETENT_FAULTED);
  @if !faults answers
  } while (state != $^NO_STATE);
  @end
  @answers return found;
  @else
  ${type}(*const state_step)(${instance} *m${params}) = DETENT_READ(${table}[${index}]);
  @if answers
  return state_step != NULL ? state_step(m${args}) : ${default};
  @else
  if (state_step != NULL) {
    state_step(m${args});
  }
  @end
  @end
}
]=]

local WITHOUT_ANY = [=[
static ${type}${name}($_t *m${state_param}) {
  (void)m;
  @is_score (void)state;
  return ${default};
}
]=]

---The procedures that the states have for a role: whole ones per leaf if the machine is fused.
---@param plan Plan
---@param role string
---@return { node: Node, proc: Procedure }[]
local function procedures(plan, role)
  local by_leaf = plan.fusion and plan.fusion.by_leaf[role]
  return list.map(by_leaf and plan.leaves or plans.nodes(plan), function(node)
    local proc = by_leaf and by_leaf[node] or not by_leaf and node.procs[role]
    return proc and { node = node, proc = proc } or nil
  end)
end

---Which of a tick's phases and of the queries any state takes part in, as flags "has_advance" and so on.
---@param plan Plan
---@return table<string, boolean>
function dispatch.phases(plan)
  local flags = {}
  for _, role in ipairs(list.join(plans.PHASES, { "tick" })) do
    flags["has_" .. role] = procedures(plan, role)[1] ~= nil
  end
  return flags
end

---@param names Names
---@param role string
---@return string
local function by_state(names, role)
  local shape, found = ROLES[role], procedures(names.plan, role)
  local is_score = role == "utility" or role == "rank"
  local values = list.with(shape, {
    name = is_score and names:engine(shape.name) or names:private(shape.name),
    instance = (shape.is_query and "const " or "") .. names:public("t"),
    params = shape.params or "",
    args = shape.params and ", dt" or "",
    state_param = is_score and ", unsigned state" or "",
    index = is_score and "state" or "m->active[0]",
    is_score = is_score,
    answers = shape.default ~= nil,
    walks = not is_score and not names.plan.fusion,
  }) --[[@as table]]
  if not found[1] then
    return shape.default and not shape.is_query and names:fill(WITHOUT_ANY, values) or ""
  end
  values.table = names:private(role .. "_table")
  values.entries = listing.lines(found, function(entry)
    return ("[%s] = %s,"):format(names:state(entry.node), names:proc(entry.proc))
  end)
  return names:fill(BY_STATE, values)
end

local LARGEST_FILLED_TABLE = 8192

---Whether cells without rows hold a handler too, which saves a branch but costs each a relocation.
---@param plan Plan
---@return boolean
function dispatch.is_filled(plan)
  return plan.fusion.cells[1] ~= nil and #plan.states * #plan.events <= LARGEST_FILLED_TABLE
end

local SURROUNDING = { "messages", "result", "blocks", "guests", "trace" }

---Whether an event needs nothing but its cell: no checks before it, and nothing to run after it.
---@param plan Plan
---@return boolean
function dispatch.is_bare(plan)
  return plan.uses.fused and not list.find(SURROUNDING, function(feature)
    return plan.uses[feature]
  end)
end

---For a fused machine with cells: whether the active leaf has one for `event`.
---@param names Names
---@return string
function dispatch.has_cell(names)
  if names.plan.uses.express then
    return express.has_cell(names)
  end
  local cell = ("DETENT_READ(%s[m->active[0]][event])"):format(names:private("handlers"))
  local empty = dispatch.is_filled(names.plan) and ("(DETENT_IS_FILLED ? %s : NULL)"):format(names:private("ignore"))
    or "NULL"
  return cell .. " != " .. empty
end

---@param names Names
---@param cells { leaf: Node, trigger: Trigger, handler: Procedure }[]
---@return string
local function cell_lines(names, cells)
  return listing.lines(cells, function(cell)
    return ("[%s][%s] = %s,"):format(names:state(cell.leaf), names:trigger(cell.trigger), names:proc(cell.handler))
  end)
end

---@param names Names
---@param out Listing
function dispatch.write(names, out)
  local plan = names.plan
  if plan.uses.express then
    out:add(express.tables(names))
  elseif plan.fusion then
    local cells = cell_lines(names, plan.fusion.cells)
    local values = { cells = cells, has_cells = cells ~= "", triggers = names:trigger_count() }
    values.is_filled = dispatch.is_filled(plan)
    out:definitions(names:fill(FUSED_EVENTS, values))
  else
    local regions = plan.regions or { cells = {}, slots_of = {} }
    local ranges = listing.lines(plan.events, function(event)
      local slots = regions.slots_of[event]
      return slots and ("[%s] = {%d, %d},"):format(names:trigger(event), slots[1], slots[#slots] + 1)
    end)
    local values = { has_regions = plan.regions ~= nil, cells = cell_lines(names, regions.cells), ranges = ranges }
    out:definitions(names:fill(SCANNED, values))
  end
  for _, role in ipairs(list.join(plan.fusion and { "always", "scan", "tick" }, plans.PHASES)) do
    out:definitions(by_state(names, role))
  end
  if plan.uses.scores then
    out:add(by_state(names, "utility"))
    out:add(by_state(names, "rank"))
  end
end

return dispatch
