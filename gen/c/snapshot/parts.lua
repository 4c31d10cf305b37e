-- The table and the functions by which detent_data.h saves and loads a machine's arrays, structs and numbered enums.

local by_kind = require("c.snapshot.kinds")
local layout = require("c.snapshot.layout")
local listing = require("c.listing")
local shapes = require("c.snapshot.shapes")
local text = require("c.text")

---An entry of the table.
---@class SavedPart
---@field type Type
---@field subject? Field|Parameter unless it is an element
---@field record string the C type that the subject lies in
---@field path string to it
---@field title? string what a finding calls a struct's field
---@field first? integer the place of its element, or of its first field

---@class SavedParts
---@field entries SavedPart[] the variables and parameters first
---@field firsts table<Type, integer>
---@field depth integer
---@field kinds table<string, boolean>

local parts = {}

---What loads a value of each kind.
parts.LOADS = {
  INTEGER = "return detent_load_whole(in, type, value);",
  FLOAT = "return detent_load_float(in, type, value);",
  BOOL = "return detent_load_bool(in, value);",
  NAME = "return detent_load_member(in, part, value);",
}

local DEFINITIONS = [=[
/* The variables and parameters that are saved part by part. */
enum {
  ${roots}
};

static const DETENT_ROM detent_part $.saved_parts[] = {
  ${entries}
};

static void $.save_data(detent_writer *out, unsigned index, const void *record) {
  detent_save_level levels[${levels}];
  detent_save_data(out, $.saved_parts, index, record, levels);
}

static bool $.load_part(const detent_reader *in, const detent_part *part, uint8_t *value) {
  @reads_type const unsigned type = detent_part_type(part);
  @ignores_part (void)part;
  ${by_kind}
}

static bool $.load_data(detent_reader *in, unsigned index, void *record, uint8_t *changes) {
  detent_load_level levels[${levels}];
  const detent_data_loader loader = {$.saved_parts, $.load_part, levels, changes};
  return detent_load_data(in, &loader, index, record);
}

]=]

---@param names Names
---@param self SavedParts
---@param type Type an array or a struct
local function add_inside(names, self, type)
  self.firsts[type] = #self.entries
  if type.element then
    table.insert(self.entries, { type = type.element })
  end
  for _, field in ipairs(type.element and {} or shapes.saved_fields(type)) do
    local entry = { type = field.type, subject = field, record = names:type(type), path = names:field(field, type) }
    entry.title = type.name .. "." .. field.name
    table.insert(self.entries, entry)
  end
end

---@param names Names
---@return SavedParts
local function build(names)
  local saved, self = layout.of(names), { entries = {}, firsts = {}, depth = 0, kinds = {} }
  for index, each in ipairs(saved.data) do
    local subject = each.field or each.param
    local record, path = layout.place(names, each)
    self.entries[index] = { type = subject.type, subject = subject, record = record, path = path }
    self.depth = math.max(self.depth, subject.type.depth or 0)
  end
  for _, entry in ipairs(self.entries) do
    if not entry.type.is_data then
      self.kinds[shapes.kind(entry.type)] = true
    elseif not self.firsts[entry.type] then
      add_inside(names, self, entry.type)
    end
    entry.first = self.firsts[entry.type]
  end
  return self
end

---@param names Names
---@return SavedParts
function parts.of(names)
  return names:once("snapshot parts", names.plan, function()
    return build(names)
  end)
end

---@param names Names
---@param saved SavedField|SavedParameter
---@return string constant for its place in the table
function parts.index(names, saved)
  local holder = saved.event or saved.owner.parent and saved.owner
  local subject = saved.field or saved.param
  local key = names:once("part", subject, function()
    return {}
  end)
  return names:private(("part_%s%s"):format(holder and holder.name .. "_" or "", subject.name), key)
end

---@param names Names
---@param template string of the code for one, with its `event` and its `index`
---@param of_output? true
---@return string code for all the parameters in the table, of events or of outputs
function parts.for_params(names, template, of_output)
  return listing.lines(layout.of(names).data, function(saved)
    local is_wanted = saved.param and saved.of_output == of_output
    return is_wanted
        and names:snippet(template, {
          event = layout.holder(names, saved --[[@as SavedParameter]]),
          index = parts.index(names, saved),
        })
      or nil
  end)
end

---@param names Names
---@param entry SavedPart
---@return string
local function form_of(names, entry)
  local type, saved = entry.type, layout.of(names)
  if type.element then
    return ("ARRAY, .first = %d, .count = %d"):format(entry.first, type.count)
  elseif type.is_data then
    local known = saved.structs[type]
    return ("STRUCT, .first = %d, .count = %d, .scope = %d"):format(entry.first, #known.items, known.scope)
  elseif type.kind ~= "enum" then
    return shapes.kind(type)
  end
  local form = type.signed and "NEGATIVE" or type.numbers and "NUMBERED" or "NAME"
  return ("%s, .members = %s"):format(form, layout.members_name(names, saved.known_enums[type]))
end

---@param names Names
---@return string definitions of `$.saved_parts`, `$.save_data` and `$.load_data`, if the machine needs them
function parts.definitions(names)
  local saved = layout.of(names)
  if not saved.data[1] then
    return ""
  end
  local self = parts.of(names)
  names:include("detent_data.h")
  local values = {
    levels = self.depth + 1,
    roots = listing.lines(saved.data, function(each)
      return parts.index(names, each) .. ","
    end),
    entries = listing.lines(self.entries, function(entry, index)
      local start = entry.subject
          and ("DETENT_PART(%s, %s, %s)"):format(layout.key(names, entry.subject), entry.record, entry.path)
        or (".size = sizeof(%s)"):format(names:type(entry.type))
      return ("%s {%s, .form = DETENT_SAVED_%s},"):format(
        text.comment({ tostring(index - 1) }),
        start,
        form_of(names, entry)
      )
    end),
  }
  values.by_kind = by_kind(self.kinds, parts.LOADS)
  values.reads_type = self.kinds.SIGNED
    or self.kinds.UNSIGNED
    or self.kinds.FLOAT
    or self.kinds.BOOL and self.kinds.NAME
    or false
  values.ignores_part = not (values.reads_type or self.kinds.NAME)
  return names:fill(DEFINITIONS, values)
end

return parts
