-- A spec's diagnostics as the protocol has them. One in another file is shown on the `import` that leads there.

local list = require("base.list")

local diagnostics = {}

local SEVERITIES = { error = 1, warning = 2 }
local UNNECESSARY = 1
-- A larger spec is lowered when it is opened or saved, but not at each key.
local LARGE_BYTES = 20000

---@param file? AstFile
---@param source Source
---@param seen table<AstFile, boolean>
---@return boolean
local function leads_to(file, source, seen)
  if not file or seen[file] then
    return false
  end
  seen[file] = true
  return file.source == source
    or list.find(file.items, function(node)
      return leads_to(file.imported[node], source, seen)
    end) ~= nil
end

---@param span Span
---@param message string
---@return string
local function placed(span, message)
  return ("%s:%d: %s"):format(span.source.path:match("[^/]*$"), span.source:position(span.from), message)
end

---@param server Server
---@param index Index
---@param item Diagnostic
---@return table
function diagnostics.convert(server, index, item)
  local documents, client = server.documents, server.client
  local file, span, message, related = index.file, item.span, item.message, item.related
  local is_here = span.source == file.source
  if not is_here then
    local import = list.find(file.items, function(node)
      return leads_to(file.imported[node], span.source, {})
    end)
    related = list.join({ { span = span, message = message } }, related)
    message = placed(span, message)
    span = import and import.span or file.source:span(1)
  end
  local notes = list.map(client.takes_related and {} or item.related or {}, function(note)
    return placed(note.span, note.message)
  end)
  -- What is missing at the end of a line is marked there, and not up to the start of the next.
  local is_line_end = span.from == span.to and span.source.text:sub(span.to, span.to) == "\n"
  return {
    range = documents:range(is_line_end and span.source:span(span.from, span.from - 1) or span),
    severity = SEVERITIES[item.severity],
    code = item.code,
    source = "detent",
    message = table.concat(list.join({ message }, { item.fix }, item.details, notes), "\n"),
    tags = client.tags[UNNECESSARY] and is_here and item.name:find("^unused") and { UNNECESSARY } or nil,
    relatedInformation = client.takes_related and related[1] and list.map(related, function(note)
      return { location = documents:location(note.span), message = note.message }
    end) or nil,
  }
end

---@param server Server
---@param index Index
---@param is_typing? boolean
---@return table[]
function diagnostics.of(server, index, is_typing)
  local bytes = 0
  for _, file in ipairs(index.analysis.files) do
    bytes = bytes + #file.source.text
  end
  return list.map(index.analysis:diagnostics(is_typing and bytes > LARGE_BYTES), function(item)
    return diagnostics.convert(server, index, item)
  end)
end

return diagnostics
