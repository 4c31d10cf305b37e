-- The few places where the search needs the engine, or the generated C, to ask the oracle. They are changed in the
-- search's own copy, so that what ships carries nothing of it. A place that is no longer there is an internal error.

local seams = {}

---@param code string
---@param pattern string
---@param replacement string|fun(found: string): string
---@param is_expected any
---@return string
local function replaced(code, pattern, replacement, is_expected)
  local changed, count = code:gsub(pattern, replacement)
  assert(count > 0 or not is_expected, "the verifier cannot find " .. pattern)
  return changed
end

---Lets the deferred events be rearranged before each step of their recall.
---@param source string
---@param name string of a machine that defers
---@return string
local function with_shuffle(source, name)
  local declarations = "%%0\n  uint32_t context = 0;\n  void detent_shuffle_%s(%s_t *, const detent_recall *);"
  local shuffle = "if (detent_shuffle_%s(m, &(detent_recall){&recalled, &context, %s}), %%1)"
  return replaced(source, "\nstatic void " .. name .. "_settle%b() {.-\n}", function(settle)
    local budget = settle:find("uint32_t budget", 1, true) and "budget" or "0"
    settle = replaced(settle, "uint32_t recalled = UINT32_MAX;", declarations:format(name, name), true)
    return replaced(settle, "if %((recalled < m%->deferred%.count)%)", shuffle:format(name, budget), true)
  end, true)
end

---@param source string generated from rewritten plans
---@param plans Plan[]
---@return string
function seams.source(source, plans)
  local has_delays = false
  for _, plan in ipairs(plans) do
    has_delays = has_delays or plan.uses.delays
    source = plan.uses.defer and with_shuffle(source, plan.name) or source
  end
  source = source:gsub("machine%d+_extern_(detent_)", "%1")
  local later = "m%->delayed%.left%[place %- 1U%] > delay"
  source = replaced(source, later, "detent_is_later(m->delayed.left[place - 1U], delay)", has_delays)
  local seed, has_guests = "machine%d+_seed%(&(m%->[%w_.]+), t%d+%);", source:find("detent_draw(", 1, true)
  return replaced(source, seed, "detent_spawn(&m->random, &%1.random);", has_guests)
end

local PICK = [=[
  if (detent_has_unknown_score) {
    chosen = first;
    for (uint32_t skipped = detent_choose(count); skipped > 0U; skipped--) {
      chosen = DETENT_(competitor)(scores, DETENT_(next_sibling)(chosen));
    }
  }
%0]=]

local DRAW = [=[
  float reached = 0.0F;
  unsigned last = first;
  for (unsigned child = first; child != DETENT_ROOT; child = DETENT_(next_sibling)(child)) {
    last = (scores[child] > 0.0F) ? child : last;
  }
  for (uint32_t low = 0, high = 0;; low = high, chosen = DETENT_(next_sibling)(chosen)) {
    reached = detent_f32(reached + DETENT_(weight)(scores[chosen]));
    high = (chosen == last) ? DETENT_LOTS : detent_lots_below(reached, total);
    if (detent_draws(&m->random, low, high)) {
      break;
    }
  }
#else]=]

---@param name string of a file of the runtime
---@param content string
---@return string
function seams.runtime(name, content)
  if name ~= "detent_score.h" then
    return content
  end
  content = replaced(content, "  const float fraction = .-\n#else", DRAW, true)
  return replaced(content, "  move%->picks%[region%] = ", PICK, true)
end

return seams
