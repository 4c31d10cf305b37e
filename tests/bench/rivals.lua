-- What Detent is measured against. Each is a header with the type `baseline`, `baseline_start` and `baseline_step`.

local flatten = require("flatten")
local list = require("base.list")

local rivals = {}

local function lines(items, line)
  return table.concat(list.map(items, line))
end

function rivals.hook_head(prefix, instance, hook)
  local params = lines(hook.params, function(param)
    return (", %s %s"):format(flatten.c_type(param.type), param.name)
  end)
  return ("void %s_hook_%s(%s *m%s)"):format(prefix, hook.name, instance, params)
end

local function fields(machine)
  return lines(machine.root.vars, function(var)
    return (" %s %s;"):format(flatten.c_type(var.type), var.name)
  end)
end

local function hook_prototypes(machine)
  return lines(machine.functions, function(hook)
    return rivals.hook_head("baseline", "void", hook) .. ";\n"
  end)
end

local function step_head(machine)
  return ("static inline void baseline_step(baseline *m%s) {\n"):format(machine.events[1] and ", unsigned event" or "")
end

local function if_chain(region, cell)
  local arms = list.map(cell.arms, function(arm)
    local move = arm.arrival and (" m->%s = %d;"):format(region.field, region.number[arm.arrival]) or ""
    return ("%s{ %s%s }"):format(arm.guard and ("if (%s) "):format(arm.guard) or "", arm.code, move)
  end)
  return table.concat(arms, " else ")
end

local function with_switches(machine, switch_of)
  local start, regions = flatten.machine(machine)
  return table.concat({
    "#define VARS(X)",
    lines(machine.root.vars, function(var)
      return (" X(%s)"):format(var.name)
    end),
    "\ntypedef struct {" .. fields(machine),
    lines(regions, function(region)
      return (" uint32_t %s;"):format(region.field)
    end),
    " } baseline;\n" .. hook_prototypes(machine),
    "\nstatic inline void baseline_start(baseline *m) {\n  " .. start,
    lines(regions, function(region)
      return (" m->%s = %d;"):format(region.field, region.number[region.first])
    end),
    "\n}\n\n" .. step_head(machine) .. lines(regions, switch_of) .. "}\n",
  })
end

function rivals.switch(machine)
  return with_switches(machine, function(region)
    local cases = lines(region.leaves, function(leaf)
      local body = lines(region.cells[leaf], function(cell)
        local chain = if_chain(region, cell)
        return machine.events[1] and ("    case %d: %s break;\n"):format(cell.event, chain) or "    " .. chain .. "\n"
      end)
      body = machine.events[1] and "    switch (event) {\n" .. body .. "    }\n" or body
      return ("  case %d: /* %s */\n%s    break;\n"):format(region.number[leaf], leaf.name, body)
    end)
    return ("  switch (m->%s) {\n%s  default: __builtin_unreachable();\n  }\n"):format(region.field, cases)
  end)
end

function rivals.flattened(machine)
  local stride = math.max(#machine.events, 1)
  return with_switches(machine, function(region)
    local cases = lines(region.leaves, function(leaf)
      return lines(region.cells[leaf], function(cell)
        return ("  case %d: %s break;\n"):format(region.number[leaf] * stride + cell.event, if_chain(region, cell))
      end)
    end)
    local key = machine.events[1] and ("%s * %d + event"):format(region.field, stride) or region.field
    return ("  switch (m->%s) {\n%s  }\n"):format(key, cases)
  end)
end

local MSM = [[
#include <boost/fusion/include/mpl.hpp>
#include <boost/fusion/include/vector.hpp>
#include <boost/msm/back/state_machine.hpp>
#include <boost/msm/front/functor_row.hpp>
#include <boost/msm/front/state_machine_def.hpp>
using boost::msm::front::none;
using boost::msm::front::Row;
extern "C" {
%s}
template <int> struct event_ {};
template <int> struct state_ : boost::msm::front::state<> {};
%s
struct front : boost::msm::front::state_machine_def<front> {
  typedef int no_exception_thrown;
  typedef int no_message_queue;
  typedef boost::mpl::vector<%s> initial_state;
  typedef boost::fusion::vector<
    %s> transition_table;
  template <class M, class E> void no_transition(E const &, M &, int) {}
 %s
};
typedef boost::msm::back::state_machine<front> baseline;

static inline void baseline_start(baseline *m) { %s m->start(); }

%s%s}
]]

local FUNCTOR = "struct %s { template <class E, class M, class S, class T> "
  .. "%s operator()(E const &, M &fsm, S &, T &) { M *m = &fsm; (void)m; %s } };\n"

--- MSM gets the resolved hierarchy too, which spares it the cost of submachines.
function rivals.msm(machine)
  local start, regions = flatten.machine(machine)
  local functors, rows, firsts = {}, {}, {}
  local function functor(type, body)
    functors[#functors + 1] = FUNCTOR:format("functor" .. #functors + 1, type, body)
    return "functor" .. #functors
  end
  local function state(leaf)
    return leaf and ("state_<%d>"):format(leaf.index) or "none"
  end
  for index, region in ipairs(regions) do
    firsts[index] = state(region.first)
    for _, leaf in ipairs(region.leaves) do
      for _, cell in ipairs(region.cells[leaf]) do
        -- MSM tries the last row first.
        for _, arm in ipairs(list.reversed(cell.arms)) do
          local action = functor("void", arm.code)
          local guard = arm.guard and functor("bool", ("return %s;"):format(arm.guard)) or "none"
          rows[#rows + 1] = ("Row<%s, event_<%d>, %s, %s, %s>"):format(
            state(leaf),
            cell.event,
            state(arm.arrival),
            action,
            guard
          )
        end
      end
    end
  end
  local cases = lines(machine.events, function(event)
    return ("  case %d: m->process_event(event_<%d>()); break;\n"):format(event.index - 1, event.index - 1)
  end)
  return MSM:format(
    hook_prototypes(machine),
    table.concat(functors),
    table.concat(firsts, ", "),
    table.concat(rows, ",\n    "),
    fields(machine),
    start,
    step_head(machine),
    machine.events[1] and "  switch (event) {\n" .. cases .. "  }\n" or "  m->process_event(event_<0>());\n"
  )
end

return rivals
