-- `textDocument/rename`. The edits are tried on a copy first, and refused unless every spec that they touch is no
-- more wrong than before, and each of its names still means what it did.

local caret = require("lsp.caret")
local cursor = require("syntax.cursor")
local diagnostic = require("base.diagnostic")
local family = require("lsp.family")
local key_of = require("lsp.index").key
local list = require("base.list")
local notations = require("base.notations")
local rpc = require("lsp.rpc")
local source = require("base.source")
local symbols = require("lsp.symbols")

---@alias Edits table<string, { span: Span, text: string }[]> by path, in order

local FREELY_NAMED = list.words("state final history event output")

---@param format string
---@param ... any
local function refuse(format, ...)
  rpc.fail("request_failed", format, ...)
end

---@param written string as in a spec, so perhaps in quotes
---@param symbol Symbol
---@return string
local function read_name(written, symbol)
  local report, is_free = diagnostic.report(), FREELY_NAMED[symbol.kind]
  local p = cursor.new(source.new("", written), report)
  local name = p:item(function()
    return is_free and p:free_name("a name") or symbol.kind == "field" and p:field_name("a name") or p:name("a name")
  end)
  if not name or report.errors > 0 or p.token.kind ~= "end" or p.comments[1] then
    local why = cursor.RESERVED[written] and "is reserved" or "is not a name"
    refuse("'%s' %s%s", written, why, is_free and "; a state or an event may have it in quotes" or "")
  end
  return assert(name).text
end

---A C header has the say over these names.
---@param members Family
local function refuse_names_from_c(members)
  for _, occurrence in ipairs(members.occurrences) do
    for _, index in ipairs(occurrence.declares and members.indexes or {}) do
      local symbol = index.symbols[occurrence.declares]
      if symbol and symbols.is_named_by_c(symbol) then
        refuse("'%s' is C's name, and has to match its header (%s)", symbol.name.text, source.place(symbol.name.span))
      end
    end
  end
end

---@param occurrences Occurrence[]
---@param symbol Symbol
---@param new string
---@return Edits
local function edits_for(occurrences, symbol, new)
  local edits, renamed, names = {}, {}, {}
  -- Backwards, so that the places of the earlier parts of a dotted name hold.
  for _, occurrence in ipairs(list.reversed(occurrences)) do
    local key = key_of(occurrence.name.span)
    names[#names + 1] = not renamed[key] and occurrence.name or nil
    local whole = renamed[key] or occurrence.name.text
    renamed[key] = whole:sub(1, occurrence.first - 1) .. new .. whole:sub(occurrence.last + 1)
  end
  for _, name in ipairs(list.reversed(names)) do
    local path = name.span.source.path
    if notations.of(path) then
      refuse("this name is also in '%s', and a chart is not edited", path)
    end
    local spelt = symbols.spelling(symbol, renamed[key_of(name.span)])
    edits[path] = list.extend(edits[path] or {}, { { span = name.span, text = spelt } })
  end
  return edits
end

---@param edits Edits
---@return table<string, string> texts by path
local function applied(edits)
  local texts = {}
  for path, changes in pairs(edits) do
    local old, pieces, from = changes[1].span.source.text, {}, 1
    for place, change in ipairs(changes) do
      pieces[place], from = old:sub(from, change.span.from - 1) .. change.text, change.span.to + 1
    end
    texts[path] = table.concat(pieces) .. old:sub(from)
  end
  return texts
end

---@param index Index
---@return Diagnostic[] errors with the clashes in what is not used, or not yet checked
local function errors_of(index)
  local errors = list.filter(index.analysis:diagnostics(), function(item)
    return item.severity == "error"
  end)
  for _, report in ipairs(index.analysis.unshown) do
    for _, item in ipairs(report.items) do
      errors[#errors + 1] = item.name == "duplicate" and item or nil
    end
  end
  return errors
end

---The checker passes over parts of a wrong item, where a use of the old name would be left behind.
---@param index Index
---@param old string
local function refuse_unseen_uses(index, old)
  local is_known, last_part = {}, old:match("[^.]*$")
  for _, occurrence in ipairs(index:all_occurrences()) do
    for at = occurrence.name.span.from, occurrence.name.span.to do
      is_known[key_of(occurrence.span.source:span(at))] = true
    end
  end
  for _, file in ipairs(index.analysis.files) do
    for _, token in ipairs(file.tokens or {}) do
      if (token.text == last_part or token.value == old) and not is_known[key_of(token)] then
        refuse("correct the errors first: it is not clear what '%s' means at %s", old, source.place(token))
      end
    end
  end
end

---@param index Index
---@return string[] meanings for each occurrence, which occurrences declare it
local function meanings_in(index)
  local occurrences, numbers = index:all_occurrences(), {}
  for number, occurrence in ipairs(occurrences) do
    numbers[occurrence.declares or ""] = number
  end
  return list.map(occurrences, function(occurrence)
    local declarations = list.map(occurrence.keys, function(key)
      return numbers[key]
    end)
    table.sort(declarations)
    return table.concat(declarations, " ")
  end)
end

---@param before Index
---@param after Index
---@param old string
---@param new string
local function refuse_changes(before, after, old, new)
  local errors, counts = errors_of(before), {}
  if errors[1] then
    refuse_unseen_uses(before, old)
  end
  for _, item in ipairs(errors) do
    counts[item.name] = (counts[item.name] or 0) + 1
  end
  for _, item in ipairs(errors_of(after)) do
    counts[item.name] = (counts[item.name] or 0) - 1
    if counts[item.name] < 0 then
      refuse("%s (%s)", item.message, source.place(item.span))
    end
  end
  if table.concat(meanings_in(before), ",") ~= table.concat(meanings_in(after), ",") then
    refuse("'%s' already means something else where '%s' is seen, in '%s'", new, old, before.path)
  elseif #before.analysis.references.ties ~= #after.analysis.references.ties then
    refuse("a machine and one that it hosts would come to share '%s', in '%s'", new, before.path)
  end
end

---@param server Server
---@param edits Edits
---@return table workspace_edit
local function converted(server, edits)
  local documents, changes, versioned = server.documents, {}, {}
  for place, path in ipairs(list.sorted_keys(edits)) do
    local uri, version = documents:uri(path), documents.open[path] and documents.open[path].version
    changes[uri] = list.map(edits[path], function(edit)
      if not documents:is_certain(edit.span) then
        refuse("editors differ on the columns of %s, which is not UTF-8; open that file first", source.place(edit.span))
      end
      return { range = documents:range(edit.span), newText = edit.text }
    end)
    local identifier = { uri = uri, version = version or server.connection.dkjson.null }
    versioned[place] = { textDocument = identifier, edits = changes[uri] }
  end
  return server.client.takes_edit_versions and { documentChanges = versioned } or { changes = changes }
end

---@param server Server
---@param params any
---@return table
return function(server, params)
  local written, at = rpc.field(params, "newName", "string"), caret.of(server.workspace, params)
  local found = at and at:resolve() or {}
  if not found[1] then
    refuse("there is no declared name here")
  end
  local new, members = read_name(written, found[1]), family(server.workspace, found)
  refuse_names_from_c(members)
  local edits = edits_for(members.occurrences, found[1], new)
  local texts = applied(edits)
  for _, index in ipairs(members.indexes) do
    refuse_changes(index, server.workspace:new_index(index.path, texts), found[1].name.text, new)
  end
  return converted(server, edits)
end
