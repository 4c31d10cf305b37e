-- A machine's `explain_load`. Nothing else refers to it or to its table of names, so the linker can drop both.

local layout = require("c.snapshot.layout")
local list = require("base.list")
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

bool $=explain_load(const void *buffer, size_t size, detent_listener listen, void *context) {
  const detent_teller teller = {listen, context, ${machine}, $.name_of_key};
  detent_loading loading;
  detent_reader in;
  $_t loaded;
  @reads_old $_t blank;
  $_init(&loaded);
  @reads_old $_init(&blank);
  const bool loads =
      $.open_snapshot(&in, &loading, buffer, size) && $.load_records(&loaded, &in${old});
  if (loads) {
    uint8_t again[$^SNAPSHOT_SIZE];
    detent_tell_changes(&teller, &in, again, $_save(&loaded, again, sizeof again));
  } else {
    detent_tell(&teller, loading.refusal, loading.culprit);
  }
  ${guests}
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
---@param reads_old boolean whether `load_records` takes the instance whose pointers it keeps
---@return string
return function(names, reads_old)
  names:include("detent_explain.h")
  local saved, seen, width = layout.of(names), {}, 0
  for _, enum in ipairs(saved.enums) do
    for _, member in ipairs(enum.items) do
      seen[member] = true -- a finding names the field that holds it
    end
  end
  local rows = list.map(saved.catalogue.named, function(entry)
    if not (seen[entry.item] or seen[entry.key] or entry.item.is_remark) then
      local name = shown(entry.name)
      seen[entry.key], width = true, math.max(width, #name + 1)
      return ("{%s, %s},"):format(layout.key(names, entry.item), text.string(name))
    end
  end)
  local guests = list.map(names.plan.hosted, function(field)
    local explain = names:of(field.hosted):public("explain_load")
    return names:fill(GUEST, { host = names:state(field.owner), key = layout.key(names, field), explain = explain })
  end)
  return names:fill(EXPLAIN, {
    width = width,
    names = table.concat(rows, "\n"),
    machine = text.string(names.plan.name),
    reads_old = reads_old,
    old = reads_old and ", &blank" or "",
    guests = table.concat(guests),
  })
end
