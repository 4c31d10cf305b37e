-- Which warnings are dropped and which become errors, by the command line and by `detent: allow(NAME)` comments.

local codes = require("base.codes")
local limits = require("base.limits")
local list = require("base.list")
local suggest = require("base.suggest")

---What the command line asks for, by a warning's name; "warnings" stands for all that are not named.
---@alias WarningLevels table<string, "allow"|"deny">

---@class WarningPolicy
---@field levels WarningLevels
---@field shows_all? boolean
---@field stretches table<Source, table<string, Span[]>> where each warning is allowed: in order, and apart
---@field mistakes { span: Span, message: string, fix: string }[]
local Policy = {}
Policy.__index = Policy

local NAMES = {} ---@type table<string, string> from a warning's name or code to its name
for name, code in pairs(codes) do
  if code:sub(1, 1) == "W" then
    NAMES[name], NAMES[code] = name, name
  end
end

-- These came after 1.0.0 and can be said of its specs: a build that denies all warnings must still pass.
local DENIED_ONLY_BY_NAME = list.words("computed-in-f64 never-sleeps deadlock")
-- These are right only for some programs, such as those that sleep between ticks.
local SHOWN_ONLY_ON_REQUEST = list.words("never-sleeps")

---Notes how far the items that start on each line reach.
---@param nodes? Ast[]
---@param ends table<integer, integer>
---@return table<integer, integer> ends
local function measure(nodes, ends)
  for _, node in ipairs(nodes or {}) do
    local line = node.span.source:position(node.span.from)
    ends[line] = math.max(ends[line] or 0, node.span.to)
    measure(node.items, ends)
    measure(node.body, ends)
    measure(node.otherwise, ends)
    for _, branch in ipairs(node.branches or {}) do
      measure(branch.body, ends)
    end
  end
  return ends
end

---The text that a comment speaks for: the items that start on its own line or, if it stands alone, on the next.
---@param file AstFile
---@param index integer of the comment
---@param ends table<integer, integer>
---@param resumes integer[] for each comment, where the code goes on after it
---@return Span
---@return integer line of those items
local function stretch_of(file, index, ends, resumes)
  local source, comment = file.source, file.comments[index]
  local line = source:position(comment.from)
  local text, start = source:line(line)
  if not ends[line] and not text:sub(1, comment.from - start):find("%S") then
    line = source:position(resumes[index])
  end
  return source:span(start, math.max(ends[line] or 0, (source:lines()[line + 1] or #source.text + 1) - 1)), line
end

---@param file AstFile
---@return integer[]
local function code_after_comments(file)
  local resumes, comments, text = {}, file.comments, file.source.text
  for index = #comments, 1, -1 do
    local position, following = text:find("%S", comments[index].to + 1) or #text, comments[index + 1]
    resumes[index] = following and following.from == position and resumes[index + 1] or position
  end
  return resumes
end

---@class Directive
---@field index integer of its comment
---@field words string the warnings that it names
---@field stretch Span
---@field line integer on which the items that it speaks for start

---@param file AstFile
---@return Directive[]
local function directives(file)
  local found, ends, resumes = {}, nil, nil
  for index, comment in ipairs(file.comments) do
    local directive = comment.text:match("^/[/*]+%s*detent:%s*(allow.*)")
    if directive then
      ends, resumes = ends or measure(file.items, {}), resumes or code_after_comments(file)
      local stretch, line = stretch_of(file, index, ends, resumes)
      local words = directive:match("^allow%s*%(([^)]*)%)") or ""
      found[#found + 1] = { index = index, words = words, stretch = stretch, line = line }
    end
  end
  return found
end

---@param file AstFile
function Policy:read_comments(file)
  local stretches = {}
  self.stretches[file.source] = stretches
  for _, directive in ipairs(directives(file)) do
    local comment, words, stretch = file.comments[directive.index], directive.words, directive.stretch
    if not words:find("[^,%s]") then
      local fix = "write '// detent: allow(NAME)'"
      table.insert(self.mistakes, { span = comment, message = "this comment names no warning", fix = fix })
    end
    for word in words:gmatch("[^,%s]+") do
      local name = NAMES[word]
      if name then
        stretches[name] = stretches[name] or {}
        local last = stretches[name][#stretches[name]]
        if last and last.to >= stretch.from then
          last.to = math.max(last.to, stretch.to)
        else
          table.insert(stretches[name], list.with(stretch))
        end
      else
        local fix = suggest(word, NAMES) or "a warning ends with its name, in brackets"
        table.insert(self.mistakes, { span = comment, message = ("there is no warning '%s'"):format(word), fix = fix })
      end
    end
  end
end

---Whether a comment allows the warning at this place.
---@param name string
---@param span Span
---@return boolean
function Policy:allows(name, span)
  local stretches = (self.stretches[span.source] or {})[name] or {}
  local low, high = 1, #stretches
  while low <= high do
    local middle = (low + high) // 2
    if span.from < stretches[middle].from then
      high = middle - 1
    elseif span.from > stretches[middle].to then
      low = middle + 1
    else
      return true
    end
  end
  return false
end

---@param name string
---@return "allow"|"deny"|nil
function Policy:level(name)
  local general = self.levels.warnings
  if SHOWN_ONLY_ON_REQUEST[name] and not (self.levels[name] or self.shows_all) then
    return "allow"
  end
  return self.levels[name] or not (general == "deny" and DENIED_ONLY_BY_NAME[name]) and general or nil
end

---@param report Report
function Policy:report_mistakes(report)
  for _, mistake in ipairs(self.mistakes) do
    report:add("unknown-warning", mistake.span, "%s", mistake.message):help(mistake.fix)
  end
end

---Drops the warnings that are allowed, and makes errors of those that are denied.
---@param report Report
function Policy:apply(report)
  report.items = list.filter(report.items, function(item)
    if item.severity ~= "warning" then
      return true
    elseif self:level(item.name) == "allow" or self:allows(item.name, item.span) then
      return false
    elseif self:level(item.name) == "deny" then
      item.severity, report.errors = "error", report.errors + 1
      return report.errors <= limits.diagnostics
    end
    return true
  end)
end

local policy = { directives = directives }

---@param word string a warning's name or code
---@return string? name
---@return string? fix if there is no such warning
function policy.find(word)
  return NAMES[word], not NAMES[word] and suggest(word, NAMES, { warnings = true }) or nil
end

---@param files AstFile[]
---@param levels? WarningLevels
---@param shows_all? boolean also the warnings that have to be asked for
---@return WarningPolicy
function policy.new(files, levels, shows_all)
  local self = setmetatable({ levels = levels or {}, shows_all = shows_all, stretches = {}, mistakes = {} }, Policy)
  for _, file in ipairs(files) do
    self:read_comments(file)
  end
  return self
end

return policy
