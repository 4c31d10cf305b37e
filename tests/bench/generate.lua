-- Prints one part of a benchmark: lua5.4 tests/bench/generate.lua SPEC PART
--   switch.h, flattened.h, msm.h                     a rival's implementation of the spec
--   switch.c, flattened.c, msm.cpp, speed.c, size.c  what makes an implementation a contender; see bench.h
--   hooks.c                                          every contender's hooks

package.path = "gen/?.lua;gen/?/init.lua;tests/lua/?.lua;tests/bench/?.lua;" .. package.path

local compile = require("support.compile")
local flatten = require("flatten")
local list = require("base.list")
local rivals = require("rivals")

local machine = compile.must(assert(io.open(arg[1])):read("a"), { stop_after = "check" }).program.main
local kind, ending = arg[2]:match("^(%a+)%.(%a+)$")
local prefix = machine.name .. (kind == "size" and "_size" or "")

-- As weak functions, the rivals' entry points stay real calls, as Detent's are.
local RIVAL_EVENTS = [[
#include "$name_$kind.h"
#define CALLED __attribute__((weak, noinline, aligned(64)))
CALLED void $kind_send(baseline *m, unsigned event) { baseline_step(m, event); }
CALLED void $kind_feed(baseline *m, const uint8_t *events, size_t count) {
  $batch
}
static baseline one;
static void start(void) { baseline_start(&one); }
static void send(const uint8_t *events, size_t count) {
  for (size_t i = 0; i < count; i++) $kind_send(&one, events[i]);
}
static void feed(const uint8_t *events, size_t count) { $kind_feed(&one, events, count); }
static uint64_t digest(void) { uint64_t sum = 0; ${digest one.%s} return sum; }
const event_contender by_$kind = {$event_count, start, send, feed, digest};
]]

local BATCH = "baseline local = *m; for (size_t i = 0; i < count; i++) baseline_step(&local, events[i]); *m = local;"
local BATCH_IN_PLACE = "for (size_t i = 0; i < count; i++) baseline_step(m, events[i]);"

local DETENT_EVENTS = [[
#include "$prefix.h"
static $prefix_t one;
static void start(void) { $prefix_init(&one); $prefix_start(&one); }
static void send(const uint8_t *events, size_t count) {
  for (size_t i = 0; i < count; i++) $prefix_send(&one, events[i]);
}
static void feed(const uint8_t *events, size_t count) { $prefix_feed(&one, events, count); }
static uint64_t digest(void) { uint64_t sum = 0; ${digest one.vars.%s} return sum; }
const event_contender by_$kind = {$event_count, start, send, feed, digest};
]]

local RIVAL_TICKS = [[
#include "$name_$kind.h"
static baseline all[INSTANCES];
__attribute__((weak, noinline)) void $kind_tick_all(baseline *m, size_t count) {
  for (size_t i = 0; i < count; i++) baseline_step(&m[i]);
}
static void start(void) { for (size_t i = 0; i < INSTANCES; i++) baseline_start(&all[i]); }
static void set(size_t i, unsigned variable, uint32_t value) { ${set all[i].%s} }
static void tick(void) { $kind_tick_all(all, INSTANCES); }
static uint64_t digest(size_t i) { uint64_t sum = 0; ${digest all[i].%s} return sum; }
const tick_contender ticks_by_$kind = {start, set, tick, digest};
]]

local DETENT_TICKS = [[
#include "$prefix.h"
#include <stdlib.h>
static $prefix_t all[INSTANCES];
static void start(void) { for (size_t i = 0; i < INSTANCES; i++) { $prefix_init(&all[i]); $prefix_start(&all[i]); } }
static void set(size_t i, unsigned variable, uint32_t value) { ${set all[i].vars.%s} }
static void tick(void) { $prefix_tick_all(all, INSTANCES, 16); }
static uint64_t digest(size_t i) { uint64_t sum = 0; ${digest all[i].vars.%s} return sum; }
const tick_contender ticks_by_$kind = {start, set, tick, digest};

static $prefix_crowd_t columns;
static void start_crowd(void) {
  void *storage = malloc($prefix_crowd_size(INSTANCES));
  if (storage == NULL) abort();
  $prefix_crowd_init(&columns, storage, INSTANCES);
  $prefix_crowd_start(&columns);
}
static void set_crowd(size_t i, unsigned variable, uint32_t value) { ${set columns.vars.%s[i]} }
static void tick_crowd(void) { $prefix_crowd_tick(&columns, 16); }
static uint64_t digest_crowd(size_t i) { uint64_t sum = 0; ${digest columns.vars.%s[i]} return sum; }
const tick_contender crowd_by_$kind = {start_crowd, set_crowd, tick_crowd, digest_crowd};
]]

local function for_each_variable(job, place)
  local statements = list.map(machine.root.vars, function(var, index)
    local named = place:format(var.name)
    return job == "digest" and ("sum = bench_mix(sum, %s);"):format(named)
      or ("if (variable == %d) %s = (%s)value;"):format(index - 1, named, flatten.c_type(var.type))
  end)
  return table.concat(statements, " ")
end

local function contender()
  local choices = rivals[kind] and { RIVAL_EVENTS, RIVAL_TICKS } or { DETENT_EVENTS, DETENT_TICKS }
  local text = choices[machine.events[1] and 1 or 2]:gsub("%${(%a+) (.-)}", for_each_variable)
  local batch = kind == "msm" and BATCH_IN_PLACE or BATCH
  text = text:gsub("%$event_count", #machine.events)
  return (text:gsub("%$(%a+)", { name = machine.name, kind = kind, prefix = prefix, batch = batch }))
end

local function hooks()
  local parts = { ('#include "%s.h"\n#include "%s_size.h"\n'):format(prefix, prefix) }
  for _, owner in ipairs({ "baseline", prefix, prefix .. "_size" }) do
    for index, hook in ipairs(machine.functions) do
      local head = rivals.hook_head(owner, owner == "baseline" and "void" or owner .. "_t", hook)
      local call = table.concat(list.join({ index << 8 }, list.names(hook.params)), " + ")
      parts[#parts + 1] = ("%s { (void)m; bench_calls = bench_mix(bench_calls, %s); }\n"):format(head, call)
    end
  end
  return table.concat(parts)
end

io.write(("/* Generated from %s by tests/bench/generate.lua. */\n"):format(arg[1]))
if ending == "h" then
  io.write(rivals[kind](machine))
else
  io.write('#include "bench.h"\n', kind == "hooks" and hooks() or contender())
end
