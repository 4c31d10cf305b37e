-- Tells keywords from names as the parser does: a word is a name if the syntax tree holds it as one.

local diagnostic = require("base.diagnostic")
local parse = require("syntax.parser")
local source = require("base.source")
local types = require("base.types")

local function mark_names(node, names, is_type)
  if node.text and not node.tag and not (is_type and types.builtin[node.text]) then
    for offset = node.span.from, is_type and node.span.from or node.span.to do
      names[offset] = true
    end
  end
  for field, child in pairs(node) do
    if type(child) == "table" and field ~= "span" then
      mark_names(child, names, field == "type" or node.tag == "name")
    end
  end
  return names
end

--- Answers { text, line, column, is_keyword } for each word of a spec.
return function(text)
  local report = diagnostic.report()
  local file, words = parse(source.new("test.hsm", text), report), {}
  assert(report.errors == 0, report.errors > 0 and diagnostic.render(report.items[1]))
  local names = mark_names(file.items, {})
  for _, token in ipairs(file.tokens) do
    if token.kind == "name" then
      local line, column = file.source:position(token.from)
      words[#words + 1] = { text = token.text, line = line, column = column, is_keyword = not names[token.from] }
    end
  end
  return words
end
