-- Dependency files, in the form that Make and Ninja read.

local files = require("cli.support.files")
local list = require("base.list")
local system = require("cli.support.system")

local depfile = {}

-- What Make or Ninja would misread, with no escape that both take.
local UNFIT = {
  { "%c", "a control character" },
  { "[;|\\]", "'%s'" },
  { "^~", "'~' at its start" },
  { "^%./+~", "'~' at its start" },
  { "[ &:]$", "'%s' at its end" },
  { "%(.*%)$", "'%s' at its end" },
}
local UNFIT_TARGET = list.join(UNFIT, { { "[%%=]", "'%s' and is an output" } })

---Make takes brackets for a pattern, and for themselves only if that matches nothing.
---@param path string
---@return string? other a file that Make would watch instead
local function lookalike(path)
  if not path:find("%[.*%]") then
    return nil
  end
  local pattern = path:gsub("[^][*?!%w/-]", "\\%0")
  return system.capture(('for f in %s; do test -e "$f" && printf "%%s\\n" "$f"; done'):format(pattern)):match("[^\n]+")
end

---@param path string
---@param rules { [1]: string, [2]: string }[]
---@return string
local function escaped(path, rules)
  local function refuse(why)
    system.fail("a dependency file cannot name '%s', which %s; rename it", path:gsub("%c", "?"), why)
  end
  for _, rule in ipairs(rules) do
    local found = path:match(rule[1])
    if found then
      refuse("has " .. rule[2]:format(found))
    end
  end
  local other = lookalike(path)
  if other and other ~= path then
    refuse(("Make would take for '%s'"):format(other))
  end
  return (path:gsub("[ #:]", "\\%0"):gsub("%$", "$$"))
end

---Make takes `out: a=b` for the setting of a variable, so another word has to come first.
---@param words string[]
---@return string
local function prerequisites(words)
  local plain = list.find(words, function(word)
    return not word:find("=")
  end)
  local others = list.filter(words, function(word)
    return word ~= plain
  end)
  return table.concat(list.join({ plain or "/dev/null" }, others), " ")
end

---Keeps Make going once the file is gone. A '%' makes the rule a pattern, which matches the file too but counts only
---with a recipe; and a bare '=' would set a variable.
---@param word string
---@return string
local function empty_rule(word)
  -- Ninja, which runs its commands beside its own file, would take the disguise for more outputs.
  local is_disguised = word:find("=") and not files.read("build.ninja", 0)
  return ("\n%s:\n%s"):format(is_disguised and word:gsub("=", "$(or =)") or word, word:find("%%") and "\t\n" or "")
end

---@param targets string[]
---@param inputs string[] the spec first
---@return string
function depfile.text(targets, inputs)
  local read = list.map(inputs, function(path)
    return escaped(path, UNFIT)
  end)
  local made = list.map(targets, function(path)
    return escaped(path, UNFIT_TARGET)
  end)
  local rule = ("%s: %s\n"):format(table.concat(made, " "), prerequisites(read))
  return rule .. table.concat(list.map(read, empty_rule), "", 2)
end

---Ninja allows no comment that could mark the file, so it is known by its shape: a rule for a generated pair,
---then only empty rules.
---@param content string
---@return boolean
function depfile.is_ours(content)
  local rest = content:gsub("\r\n", "\n"):match("^[^\n]+%.c [^\n]+%.h: [^\n]+\n(.*)")
  return rest ~= nil and rest:gsub(":\n\t\n", ":\n"):gsub("\n[^\n]+:\n", "") == ""
end

return depfile
