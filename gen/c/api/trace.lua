-- With --trace: what the machine last did and why, and where its records go.

local listing = require("c.listing")
local text = require("c.text")

local DEFINITIONS = [=[
enum {
  $.no_cause,
  ${cause_numbers}
};

static const char *const DETENT_ROM $.causes[] = {
  [$.no_cause] = "",
  ${causes}
};

typedef struct {
  const char *name;
  uint32_t first_cause;
} $.row_info;

static const DETENT_ROM $.row_info $.row_infos[] = {
  [$.no_row_yet] = {"", $.no_cause},
  ${rows}
};

const char *$=last_row(const $_t *m) {
  return DETENT_READ($.row_infos[m->trace.last_row].name);
}

const char *$=cause(const $_t *m) {
  return DETENT_READ($.causes[DETENT_READ($.row_infos[m->trace.last_row].first_cause) + m->trace.last_cause]);
}

void $=trace_to($_t *m, detent_trace_sink trace_sink, void *context) {
  m->trace.sink = trace_sink;
  @if hosts members
  m->trace.whole_sink = NULL;
  @end
  m->trace.context = context;
}
@if hosts members

void $=trace_all_to($_t *m, detent_whole_sink trace_sink, void *context) {
  $_trace_to(m, NULL, context);
  m->trace.whole_sink = trace_sink;
}
@end
]=]

---@param names Names
---@return string
local function definitions(names)
  local numbers, causes = {}, {}
  local rows = listing.lines(names.plan.rows, function(row)
    local first
    for index, cause in ipairs(row.causes) do
      local number = names:private(("cause_%s_%d"):format(row.name, index))
      first, numbers[#numbers + 1] = first or number, number .. ","
      causes[#causes + 1] = ("[%s] = %s,"):format(number, text.string(cause))
    end
    return ("[%s] = {%s, %s},"):format(names:row(row), text.string(row.label or row.text), first)
  end)
  local values = { rows = rows, cause_numbers = table.concat(numbers, "\n"), causes = table.concat(causes, "\n") }
  return names:fill(DEFINITIONS, values)
end

---@type Part
return {
  needs = "trace",

  types = function(names)
    names:include("detent_trace.h", "header")
    return ""
  end,

  declarations = [=[
/* The label of the last row taken, or its text if it has none; "" before the first. */
const char *$_last_row(const $_t *m);

/* The condition or the trigger that decided that row. */
const char *$_cause(const $_t *m);

/* What the innermost state with work is doing: the label of its update, or its task or hosted machine. */
const char *$_action(const $_t *m);

/* Has `sink` called with a record of each thing that the machine does. */
void $_trace_to($_t *m, detent_trace_sink trace_sink, void *context);
@if hosts members

/* In its place, has one called for this machine and for all that it hosts or owns. */
void $_trace_all_to($_t *m, detent_whole_sink trace_sink, void *context);
@end
]=],

  support = function(names)
    local rows = listing.lines(names.plan.rows, function(row)
      return names:row(row) .. ","
    end)
    return names:fill("enum {\n  $.no_row_yet,\n  ${rows}\n};\n", { rows = rows })
  end,

  definitions = definitions,
}
