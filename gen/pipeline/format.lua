-- Formats a spec, and proves on the result that only the layout has changed.

local diagnostic = require("base.diagnostic")
local lay_out = require("format")
local list = require("base.list")
local parse = require("syntax.parser")
local policy = require("lint.policy")
local sources = require("base.source")

local PUNCTUATION = list.words("; , { } end")

---@param a any
---@param b any
---@return boolean
local function is_same_tree(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for field, value in pairs(a) do
    if field ~= "span" and not is_same_tree(value, b[field]) then
      return false
    end
  end
  for field in pairs(b) do
    if a[field] == nil then
      return false
    end
  end
  return true
end

---@param file AstFile
---@return string[] comments without the blanks that a layout may change
local function wording(file)
  return list.map(file.comments, function(comment)
    return (comment.text:match("^.*[^ \t]"):gsub("\n[ \t]+", "\n "))
  end)
end

---What each `detent: allow` comment covers, as a stretch of the tokens at which a warning can point.
---@param file AstFile
---@return table<integer, string> covered by the comment's index
local function coverage(file)
  local words = list.filter(file.tokens, function(token)
    return not PUNCTUATION[token.kind]
  end)
  local function count_before(offset)
    local low, high = 0, #words
    while low < high do
      local middle = (low + high + 1) // 2
      if words[middle].from < offset then
        low = middle
      else
        high = middle - 1
      end
    end
    return low
  end
  local covered = {}
  for _, directive in ipairs(policy.directives(file)) do
    local first, last = count_before(directive.stretch.from), count_before(directive.stretch.to + 1)
    covered[directive.index] = first < last and first .. "-" .. last or ""
  end
  return covered
end

---An `allow` comment speaks for a line. Where the new layout changes what one covers, its lines are to be kept.
---@param file AstFile
---@param result AstFile
---@param kept_lines table<integer, true>
---@param keeps_all boolean those of the other `allow` comments too
---@return boolean has_shifted
local function keep_shifted_lines(file, result, kept_lines, keeps_all)
  local before, after, has_shifted = coverage(file), coverage(result), false
  for _, directive in ipairs(policy.directives(file)) do
    local is_shifted = before[directive.index] ~= after[directive.index]
    if is_shifted or keeps_all then
      kept_lines[file.source:position(directive.stretch.from)], kept_lines[directive.line] = true, true
    end
    has_shifted = has_shifted or is_shifted
  end
  return has_shifted
end

local ATTEMPTS = 4

---@param source Source
---@param report Report
---@return string? text nil once the reason is reported
return function(source, report)
  local errors = report.errors
  local file, kept_lines = parse(source, report), {}
  if report.errors > errors then
    return nil
  end
  for attempt = 1, ATTEMPTS do
    local text, trouble = lay_out(file, kept_lines), diagnostic.report()
    local result = parse(sources.new(source.path, text), trouble)
    if trouble.errors > 0 and trouble.items[1].name == "too-large" then
      report:add("too-large", source:span(1), "formatted, this file would be too large: %s", trouble.items[1].message)
      return nil
    elseif trouble.errors > 0 or not is_same_tree({ file.items, wording(file) }, { result.items, wording(result) }) then
      break
    elseif not keep_shifted_lines(file, result, kept_lines, attempt == ATTEMPTS - 1) then
      return text
    end
  end
  error(("formatting '%s' would change its meaning or its comments, so it is left alone"):format(source.path), 0)
end
