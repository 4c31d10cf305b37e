-- The few places where the search needs the engine, or the generated C, to ask the oracle. They are changed in the
-- search's own copy, so that what ships carries nothing of it. A place that is no longer there is an internal error.

local seams = {}

---@param code string
---@param pattern string
---@param replacement string
---@param is_expected any
---@return string
local function replaced(code, pattern, replacement, is_expected)
  local changed, count = code:gsub(pattern, replacement)
  assert(count > 0 or not is_expected, "the verifier cannot find " .. pattern)
  return changed
end

---@param source string generated from rewritten plans
---@return string
function seams.source(source)
  source = source:gsub("machine%d+_extern_(detent_)", "%1")
  local later, has_delays = "m%->delayed%.left%[place %- 1U%] > delay", source:find("delayed.left[place", 1, true)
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
