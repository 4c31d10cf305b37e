-- Names everything that a snapshot of a machine may hold. Both the generated C and `check --against` go by this.

local catalogue = require("c.snapshot.catalogue")
local identity = require("base.identity")
local list = require("base.list")
local shapes = require("c.snapshot.shapes")
local types = require("base.types")

---The values that an enum, or a tree's running leaf, may have in a snapshot; or the saved fields of a struct.
---@class Members
---@field name string
---@field items Keyed[]
---@field scope integer
---@field numbers? integer[] unless they count from 0

---A field of a row, with the remarks by which a later spec places it.
---@class SavedRow
---@field field Field
---@field saved SavedField
---@field synonym? table
---@field remark? table
---@field period? integer

---@class Contents
---@field catalogue Catalogue
---@field keys table<any, integer> of all that has a name in a snapshot, and of remarks
---@field fields SavedField[] without pointers and hosted machines
---@field params SavedParameter[]
---@field enums Members[]
---@field known_enums table<Type, Members>
---@field structs table<Type, Members>
---@field rows SavedRow[]
---@field parents Node[] the states with both children and fields
---@field identities table<RowInfo, Identity>

---@class ContentsBuilder: Contents
---@field plan Plan
---@field records Entry[]
---@field old_words table<string, string[]>
---@field scopes integer how many enums and structs have one

-- Work that faults takes its machine with it.
local WORK_RESULT = types.enum("work", { table.unpack(types.result.members, 1, 3) })
local LATCHES = list.words("fired answered")
local UNREAD = 0 -- a key that nothing looks for

---@param item Keyed|Named
---@return Entry
local function by_own_name(item)
  return { item = item, name = item.name, span = item.span, stated = item.was }
end

---Adds what an owner can name of its members, at every depth.
---@param subjects Keyed[]
---@param plan Plan
---@param seen table<Plan, boolean>
local function add_words_of_members(subjects, plan, seen)
  for _, member in ipairs(plan.members) do
    local theirs = member.plan
    table.insert(subjects, member)
    if not seen[theirs] then
      seen[theirs] = true
      list.extend(subjects, list.join(theirs.variables, theirs.states, theirs.events))
      add_words_of_members(subjects, theirs, seen)
    end
  end
end

---@param plan Plan
---@param lasting SavedField[]
---@return table<string, string[]> old_words for each word that a row or a leaf may mention
local function old_words_of(plan, lasting)
  local subjects, found = list.join(plan.states, plan.histories, plan.events, plan.outputs), {}
  add_words_of_members(subjects, plan, {})
  for _, saved in ipairs(lasting) do
    subjects[#subjects + 1] = saved.field
  end
  for _, lowered in ipairs(plan.statuses) do
    subjects[#subjects + 1] = lowered.status
  end
  for _, enum in ipairs(plan.enums) do
    list.extend(subjects, enum.declared)
  end
  for _, subject in ipairs(subjects) do
    for _, old in ipairs(subject.was or {}) do
      local word = (subject.key or subject.name):match("[^.]*$")
      local before, known = old.text:match("[^.]*$"), found[word] or {}
      found[word] = list.extend(known, { before ~= word and not list.index(known, before) and before or nil })
    end
  end
  return found
end

---Puts the same text around a name and all its old forms.
---@param own table a name with `stated`, `implied` or `legacy` ones
---@param before string
---@param after? string
---@return Entry
local function wrapped(own, before, after)
  local function wrap(name)
    return before .. name .. (after or "")
  end
  return {
    name = wrap(own.name),
    stated = own.stated and list.map(own.stated, function(old)
      return { text = wrap(old.text), span = old.span }
    end),
    implied = own.implied and list.map(own.implied, wrap),
    legacy = own.legacy and list.map(own.legacy, wrap),
  }
end

---Puts a state's name before a name, and each of its old names before each form of that.
---@param owner Node
---@param own table
---@return Entry
local function owned(owner, own)
  local entry = wrapped(own, (owner.parent and owner.name or "") .. ":")
  for _, old in ipairs(owner.parent and owner.was or {}) do
    local earlier = wrapped(own, old.text .. ":")
    entry.stated = list.join(entry.stated, { { text = earlier.name, span = old.span } }, earlier.stated)
    entry.implied, entry.legacy = list.join(entry.implied, earlier.implied), list.join(entry.legacy, earlier.legacy)
  end
  return entry
end

---@generic T
---@param self ContentsBuilder
---@param item T
---@param owner Node
---@param own table
---@param span? Span
---@return T item
local function add_record(self, item, owner, own, span)
  local entry = owned(owner, own)
  entry.item, entry.span = item, span or owner.span
  table.insert(self.records, entry)
  return item
end

---@param self ContentsBuilder
---@param name string
---@param entries Entry[]
---@return Members
local function add_scope(self, name, entries)
  local members = { name = name, scope = catalogue.FIRST_ENUM + 2 * self.scopes }
  self.scopes = self.scopes + 1
  members.items = list.map(entries, function(entry)
    entry.is_inner = true
    return entry.item
  end)
  self.catalogue:add(members.scope, entries)
  return members
end

---@param self ContentsBuilder
---@param name string
---@param entries Entry[]
---@return Members
local function add_enum(self, name, entries)
  local members = add_scope(self, name, entries)
  table.insert(self.enums, members)
  return members
end

---Names the members and fields in a type, at every depth.
---@param self ContentsBuilder
---@param type Type
---@param user string an enum without a name is called after its first user
---@return Members? members if it is an enum
local function members_of(self, type, user)
  if type.is_data and type.element then
    members_of(self, type.element, user)
  elseif type.is_data and not self.structs[type] then
    local fields = shapes.saved_fields(type)
    self.structs[type] = add_scope(self, type.name, list.map(fields, by_own_name))
    for _, field in ipairs(fields) do
      members_of(self, field.type, user)
    end
  elseif type.kind == "enum" and not self.known_enums[type] then
    local entries = list.map(type.members, function(member, index)
      local declared = type.declared and type.declared[index] or {}
      return by_own_name({ name = member, span = declared.span, was = declared.was })
    end)
    self.known_enums[type] = add_enum(self, type.name ~= "" and type.name or user, entries)
    self.known_enums[type].numbers = type.numbers
  end
  return self.known_enums[type]
end

---@param self ContentsBuilder
---@param field Field
---@param user string
---@return Members
local function leaves_of(self, field, user)
  local entries = { by_own_name({ name = field.type.members[1] }) }
  for index, known in ipairs(identity.of_leaves(field.leaves)) do
    local leaf = field.leaves[index]
    local entry = by_own_name({ name = known.name, span = leaf.span, was = known.stated, label = leaf.label })
    entry.implied, entry.legacy = identity.respelt(known.implied, self.old_words), { leaf.name }
    entries[#entries + 1] = entry
  end
  return add_enum(self, user, entries)
end

---@param row RowInfo
---@return string? name by its kind and its duration, however that is spelt
local function by_duration(row)
  return row.period and ("%s =%d"):format(row.trigger_text:match("^%a+"), row.period)
end

---Settles the names of a state's rows.
---@param self ContentsBuilder
---@param node Node
---@return table<string, integer> counts of each name by duration
local function identify_rows(self, node)
  local seen, counts = {}, {}
  local rows = list.map(node.fields, function(field)
    local row = (field.part ~= "ran" or self.plan.uses.push) and not seen[field.row] and field.row
    if row then
      seen[row] = true
      return row
    end
  end)
  for index, known in ipairs(identity.of_rows(rows)) do
    local synonym = by_duration(rows[index]) or ""
    known.implied, self.identities[rows[index]] = identity.respelt(known.implied, self.old_words), known
    counts[synonym] = (counts[synonym] or 0) + 1
  end
  return counts
end

---@param self ContentsBuilder
---@param field Field
---@param state { counts: table<string, integer>, fired: table? } what the rows of its owner share
local function add_row_field(self, field, state)
  local row, node, suffix = field.row, field.owner, "/" .. field.part ---@cast node Node
  ---@cast row RowInfo
  local own = wrapped(self.identities[row], "#", suffix)
  own.legacy = identity.respelt({ field.key }, self.old_words)
  add_record(self, field, node, own, row.span)
  local saved, synonym = { field = field, saved = self.fields[#self.fields] }, by_duration(row)
  if synonym and state.counts[synonym] == 1 and not row.label then
    saved.synonym = add_record(self, { is_remark = true }, node, { name = "#" .. synonym .. suffix })
  end
  if LATCHES[field.part] then
    state.fired = state.fired or add_record(self, { is_remark = true }, node, { name = "#fired" })
    saved.remark = state.fired
  elseif field.part == "clock" and row.period then
    saved.remark = add_record(self, { is_remark = true }, node, wrapped(self.identities[row], "#", "/every"))
    saved.period = row.period
  end
  self.rows[#self.rows + 1] = (saved.synonym or saved.remark) and saved or nil
end

---@param self ContentsBuilder
---@param lasting SavedField[]
local function add_fields(self, lasting)
  local status_of, rows_of = {}, {}
  for _, lowered in ipairs(self.plan.statuses) do
    for _, field in ipairs({ lowered.left, lowered.is_limited }) do
      status_of[field] = lowered.status
    end
  end
  for _, saved in ipairs(lasting) do
    local field, owner, user = saved.field, saved.owner, saved.owner.name .. "_" .. saved.field.name
    self.fields[#self.fields + 1] = not field.hosted and saved or nil
    if owner.parent and owner.children[1] and self.parents[#self.parents] ~= owner then
      table.insert(self.parents, owner)
    end
    if field.row then
      rows_of[owner] = rows_of[owner] or { counts = identify_rows(self, owner) }
      add_row_field(self, field, rows_of[owner])
    elseif status_of[field] then
      add_record(
        self,
        field,
        owner,
        wrapped(by_own_name(status_of[field]), field.key:match("^%S+ ")),
        status_of[field].span
      )
    else
      add_record(self, field, owner, { name = field.key, stated = field.was }, field.span)
    end
    saved.members = field.leaves and leaves_of(self, field, user)
      or members_of(self, field.key == "#work" and WORK_RESULT or field.type, user)
  end
end

---Version 1 also holds whether a row has run in the last tick, which only a machine that pushes needs.
---@param self ContentsBuilder
local function pass_over_legacy(self)
  for _, node in ipairs(list.join({ self.plan.root }, self.plan.states)) do
    for _, field in ipairs(node.fields) do
      local names = field.part == "ran" and not self.keys[field] and identity.respelt({ field.key }, self.old_words)
      for _, name in ipairs(names and owned(node, { name = "", legacy = names }).legacy or {}) do
        self.catalogue:lead(catalogue.RECORDS + 1, name, UNREAD)
      end
    end
  end
end

---@param self ContentsBuilder
---@param events (Trigger|PlanOutput)[] that have their keys
---@param of_output? boolean
local function add_parameters(self, events, of_output)
  for _, event in ipairs(events) do
    self.catalogue:add(self.keys[event], list.map(event.params, by_own_name))
    for _, param in ipairs(event.params) do
      local members = members_of(self, param.type, param.name)
      table.insert(self.params, { param = param, event = event, of_output = of_output, members = members })
    end
  end
end

---@param self ContentsBuilder
local function add_events(self)
  local completions = list.map(self.plan.completions, function(trigger)
    return list.with(owned(trigger.state, { name = "#done" }), { item = trigger, span = trigger.state.span })
  end)
  self.catalogue:add(catalogue.EVENTS, list.join(list.map(self.plan.events, by_own_name), completions))
  add_parameters(self, self.plan.events)
end

---@param self ContentsBuilder
local function add_outputs_and_members(self)
  local plan = self.plan
  for _, member in ipairs(plan.members) do
    add_record(self, member, plan.root, wrapped(by_own_name(member), "#member "), member.span)
  end
  for _, output in ipairs(plan.outputs) do
    add_record(self, output, plan.root, wrapped(by_own_name(output), "#output "), output.span)
  end
  if plan.outputs[1] then
    add_record(self, plan.own.outputs, plan.root, { name = "#outputs" })
  end
end

---@param plan Plan
---@param lasting SavedField[]
---@param report Report
---@return Contents
return function(plan, lasting, report)
  local known = catalogue.new(report, plan.span)
  local self =
    { plan = plan, catalogue = known, keys = known.keys, scopes = 0, old_words = old_words_of(plan, lasting) }
  for name in ("fields params enums rows parents identities records known_enums structs"):gmatch("%S+") do
    self[name] = {}
  end
  ---@cast self ContentsBuilder
  known:add(catalogue.MACHINES, {
    by_own_name(plan --[[@as Keyed]]),
  })
  add_fields(
    self,
    list.filter(lasting, function(saved)
      return saved.field.hosted or shapes.is_saved(saved.field.type)
    end)
  )
  for _, lowered in ipairs(plan.statuses) do
    add_record(self, lowered.status, plan.root, wrapped(by_own_name(lowered.status), "#on "), lowered.status.span)
  end
  for _, entry in ipairs(plan.memory) do
    local own = entry.history and wrapped(by_own_name(entry.history), "#memory ") or { name = "#memory" }
    add_record(self, entry, entry.region, own, entry.history and entry.history.span)
  end
  add_outputs_and_members(self)
  known:add(catalogue.RECORDS, self.records)
  known:add(catalogue.STATES, list.map(plan.states, by_own_name))
  pass_over_legacy(self)
  if plan.uses.queue or plan.uses.defer or plan.uses.delays then
    add_events(self)
  end
  add_parameters(self, plan.outputs, true)
  return self
end
