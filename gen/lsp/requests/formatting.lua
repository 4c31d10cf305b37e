-- `textDocument/formatting`: the layout of `detent fmt`, as one edit from the first line that differs to the last.

local diagnostic = require("base.diagnostic")
local documents = require("lsp.documents")
local notations = require("base.notations")
local source = require("base.source")

---@param server Server
---@param params any
---@return table[]? edits nil for a spec with a syntax error
return function(server, params)
  local path = documents.path_in(params)
  local bytes = not notations.of(path) and server.workspace:read(path)
  if not bytes then
    return nil
  end
  local old, report = source.new(path, bytes), diagnostic.report()
  local formatted = require("pipeline.format")(old, report)
  if not formatted or report.errors > 0 then
    return nil
  end
  local new = source.new(path, formatted)
  if new.text == old.text then
    return {}
  end
  local first, old_last, new_last = 1, #old:lines(), #new:lines()
  while first < math.min(old_last, new_last) and old:line(first) == new:line(first) do
    first = first + 1
  end
  while first < math.min(old_last, new_last) and old:line(old_last) == new:line(new_last) do
    old_last, new_last = old_last - 1, new_last - 1
  end
  local function stretch(subject, last)
    local line, start = subject:line(last)
    return subject:span(subject:lines()[first], start + #line - 1)
  end
  local replacement, line_end = stretch(new, new_last), bytes:match("\r\n?") or "\n"
  local inserted = new.text:sub(replacement.from, replacement.to):gsub("\n", line_end)
  return { { range = server.documents:range(stretch(old, old_last)), newText = inserted } }
end
