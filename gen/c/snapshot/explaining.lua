-- A machine's `explain_load`. Nothing else refers to it or to its table of names, so the linker can drop both.

local hash = require("base.hash")
local layout = require("c.snapshot.layout")
local list = require("base.list")
local listing = require("c.listing")
local members = require("c.snapshot.members")
local parts = require("c.snapshot.parts")
local text = require("c.text")

local LONGEST_NAME = 79 -- as detent_tell has room for

local EXPLAIN = [=[

static const char *$.name_of_key(uint32_t key) {
  static const DETENT_ROM struct {
    uint32_t key;
    char name[${width}];
  } names[] = {
    ${names}
  };
  for (size_t i = 0; i < DETENT_LENGTH(names); i++) {
    if (DETENT_READ(names[i].key) == key) {
      return names[i].name;
    }
  }
  return NULL;
}

@if has_data
/* Tells of each array or struct that has lost parts, and of each part that starts afresh. */
static void $.tell_of_parts(const detent_teller *teller, const uint8_t *changes) {
  static const DETENT_ROM uint32_t keys[] = {
    ${titles}
  };
  for (size_t i = 0; i < DETENT_LENGTH(keys); i++) {
    if ((changes[i] & DETENT_PART_DROPPED) != 0) {
      detent_tell(teller, DETENT_LOAD_DROPPED, DETENT_READ(keys[i]));
    }
    if ((changes[i] & DETENT_PART_DEFAULTED) != 0) {
      detent_tell(teller, DETENT_LOAD_DEFAULTED, DETENT_READ(keys[i]));
    }
  }
}

@end
bool $=explain_load(const void *buffer, size_t size, detent_listener listen, void *context) {
  const detent_teller teller = {listen, context, ${machine}, $.name_of_key};
  detent_loading loading;
  detent_reader in;
  $_t loaded;
  @reads_old $_t blank;
  @has_data uint8_t changes[DETENT_LENGTH($.saved_parts)];
  @has_data detent_zero(changes, sizeof changes);
  @members loading.instance = NULL;
  $_init(&loaded);
  @reads_old $_init(&blank);
  const bool loads =
      $.open_snapshot(&in, &loading, buffer, size) && $.load_records(&loaded, &in${old}${changes});
  if (loads) {
    @members uint8_t again[${own_size}]; /* the instances speak for themselves */
    @!members uint8_t again[$^SNAPSHOT_SIZE];
    @if outputs
    const size_t length = ${save};
    detent_tell_changes(&teller, &in, again, length);
    detent_tell_of_outputs(&teller, &in, ${outputs_key}, again, length);
    @else
    detent_tell_changes(&teller, &in, again, ${save});
    @end
    @has_data $.tell_of_parts(&teller, changes);
  } else {
    detent_tell(&teller, loading.refusal, loading.culprit);
  }
  ${guests}
  ${tell_of_members}
  return loads;
}
]=]

local GUEST = [=[
if ((loads ? $.is_current(&loaded, ${host}, DETENT_WHILE_WORKING)
           : loading.culprit == ${key}) &&
    detent_find(&in, ${key}) && in.type == (DETENT_SAVED_GROUP | 4U)) {
  (void)${explain}(&in.value[4], (size_t)detent_decode(in.value), listen, context);
}
]=]

---@param name string
---@return string
local function shown(name)
  name = name:gsub("^:", "")
  return #name > LONGEST_NAME and name:sub(1, LONGEST_NAME - 3):gsub("[\192-\255][\128-\191]*$", "") .. "..." or name
end

---@param names Names
---@return string
return function(names)
  names:include("detent_explain.h")
  local saved, seen, width, rows = layout.of(names), {}, 0, {}
  local function add(key, name)
    if not seen[key] then
      name = shown(name)
      seen[key], width = true, math.max(width, #name + 1)
      rows[#rows + 1] = ("{0x%08XU, %s},"):format(key, text.string(name))
    end
  end
  for _, entry in ipairs(saved.catalogue.named) do
    -- A finding names the field that holds a member.
    if not (entry.is_inner or entry.item.is_remark) then
      add(entry.key, entry.name)
    end
  end
  local titles = listing.lines(parts.of(names).entries, function(part)
    local key = part.title and hash(part.title) or part.subject and saved.keys[part.subject]
    if part.title then
      add(key, part.title)
    end
    return key and ("0x%08XU,"):format(key) or "0,"
  end)
  local guests = list.map(names.plan.hosted, function(field)
    local explain = names:of(field.hosted):public("explain_load")
    return names:fill(GUEST, { host = names:state(field.owner), key = layout.key(names, field), explain = explain })
  end)
  return names:fill(EXPLAIN, {
    width = width,
    names = table.concat(rows, "\n"),
    machine = text.string(names.plan.name),
    own_size = saved.own_size,
    save = layout.saving(names, "&loaded, again, sizeof again", { outputs = true, instances = false }),
    reads_old = saved.reads_old,
    outputs_key = names.plan.uses.outputs and layout.key(names, names.plan.own.outputs),
    tell_of_members = members.explaining(names),
    old = saved.reads_old and ", &blank" or "",
    guests = table.concat(guests),
    has_data = saved.flags.has_data,
    changes = saved.flags.has_data and ", changes" or "",
    titles = titles,
  })
end
