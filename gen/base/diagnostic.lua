-- Diagnostics as data: passes collect them in a report and carry on; only `render` makes text of them.

local codes = require("base.codes")
local limits = require("base.limits")
local source = require("base.source")

---@class Diagnostic
---@field name string a key of base.codes
---@field code string
---@field severity "error"|"warning"
---@field span Span
---@field message string
---@field related { span: Span, message: string }[]
---@field fix? string
---@field details? string[] lines shown below the excerpt
local Diagnostic = {}
Diagnostic.__index = Diagnostic

---@param span? Span
---@param message string
---@return Diagnostic
function Diagnostic:note(span, message)
  if span then
    self.related[#self.related + 1] = { span = span, message = message }
  end
  return self
end

---@param fix? string
---@return Diagnostic
function Diagnostic:help(fix)
  self.fix = fix or self.fix
  return self
end

---@class Report
---@field items Diagnostic[]
---@field errors integer
---@field seen table<string, boolean>
---@field is_muted? boolean
local Report = {}
Report.__index = Report

local diagnostic = {}

---@return Report
function diagnostic.report()
  return setmetatable({ items = {}, errors = 0, seen = {} }, Report)
end

---A report that nobody is shown. It never fills up, so a pass goes on to the end.
---@return Report
function diagnostic.muted_report()
  return setmetatable({ items = {}, errors = 0, seen = {}, is_muted = true }, Report)
end

---Adds a diagnostic, unless it repeats one: a template reports a fault once, however often it is used.
---@param name string
---@param span Span
---@param format string
---@param ... any
---@return Diagnostic
function Report:add(name, span, format, ...)
  local code = assert(codes[name], name)
  local severity = code:sub(1, 1) == "W" and "warning" or "error"
  local message = format:format(...)
  local item = { name = name, code = code, severity = severity, span = span, message = message, related = {} }
  local key = ("%s:%d:%s"):format(span.source.path, span.from, message)
  if not self.seen[key] then
    self.seen[key] = true
    if severity == "error" then
      self.errors = self.errors + 1
    end
    if severity == "warning" or self.errors <= limits.diagnostics or self.is_muted then
      self.items[#self.items + 1] = item
    end
  end
  return setmetatable(item, Diagnostic)
end

---Whether so many errors are in that further ones are only counted.
---@return boolean
function Report:is_full()
  return self.errors >= limits.diagnostics and not self.is_muted
end

---@return Diagnostic[] items by file and place
function Report:sorted()
  local order, items = {}, {}
  for index, item in ipairs(self.items) do
    order[item], items[index] = index, item
    order[item.span.source] = order[item.span.source] or index
  end
  table.sort(items, function(a, b)
    if a.span.source ~= b.span.source then
      return order[a.span.source] < order[b.span.source]
    elseif a.span.from ~= b.span.from then
      return a.span.from < b.span.from
    end
    return order[a] < order[b]
  end)
  return items
end

local COLOURS = { error = "1;31", warning = "1;35", note = "1;36", help = "1;32", strong = "1" }
local EXCERPT_MARGIN = 80

---Keeps control characters and broken UTF-8 in a file away from the terminal.
---@param text string
---@return string
local function printable(text)
  return (source.repaired(text):gsub("[\0-\8\10-\31\127]", "?"):gsub("\194[\128-\159]", "?"))
end

-- Ranges of characters that a terminal does not give one column: first, last, columns.
local WIDTHS = {
  { 0x0300, 0x036F, 0 }, -- accents
  { 0x1100, 0x115F, 2 },
  { 0x200B, 0x200F, 0 },
  { 0x2E80, 0xA4CF, 2 }, -- Chinese and Japanese
  { 0xAC00, 0xD7A3, 2 }, -- Korean
  { 0xF900, 0xFAFF, 2 },
  { 0xFE00, 0xFE0F, 0 },
  { 0xFF01, 0xFF60, 2 },
  { 0x1F300, 0x1FAFF, 2 }, -- emoji
  { 0x20000, 0x3FFFD, 2 },
}

---@param text string valid UTF-8
---@return string blanks that take as much room on a terminal
local function blanked(text)
  return (
    text:gsub("[^\t][\128-\191]*", function(character)
      local code = utf8.codepoint(character)
      for _, range in ipairs(WIDTHS) do
        if code >= range[1] and code <= range[2] then
          return (" "):rep(range[3])
        end
      end
      return " "
    end)
  )
end

---@param span Span
---@param paint fun(text: string): string
---@return string
local function excerpt(span, paint)
  local number = span.source:position(span.from)
  local line, start = span.source:line(number)
  local from = span.from - start + 1
  local to = math.min(span.to - start + 1, #line, from + EXCERPT_MARGIN)
  local before = printable(line:sub(math.max(1, from - EXCERPT_MARGIN), from - 1))
  local marked = printable(line:sub(from, to))
  local after = printable(line:sub(math.max(to + 1, from), to + EXCERPT_MARGIN))
  local indent = blanked(before)
  local caret = paint("^" .. ("~"):rep(#blanked(marked) - 1))
  return ("%5d | %s%s%s\n      | %s%s\n"):format(number, before, marked, after, indent, caret)
end

---@param item Diagnostic
---@param colour? boolean
---@return string
function diagnostic.render(item, colour)
  local function paint(role, text)
    return colour and ("\27[%sm%s\27[0m"):format(COLOURS[role], text) or text
  end
  local function block(role, span, message)
    local head = paint("strong", source.place(span) .. ":") .. " " .. paint(role, role .. ":")
    return ("%s %s\n"):format(head, printable(message))
      .. excerpt(span, function(text)
        return paint(role, text)
      end)
  end
  local tag = item.code:sub(1, 1) == "W" and item.code .. " " .. item.name or item.code
  local parts = { block(item.severity, item.span, ("%s [%s]"):format(item.message, tag)) }
  if item.fix then
    parts[#parts + 1] = ("      = %s %s\n"):format(paint("help", "help:"), printable(item.fix))
  end
  for _, line in ipairs(item.details or {}) do
    parts[#parts + 1] = ("      %s\n"):format(printable(line))
  end
  for _, related in ipairs(item.related) do
    parts[#parts + 1] = block("note", related.span, related.message)
  end
  return table.concat(parts)
end

return diagnostic
