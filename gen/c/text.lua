-- Puts the user's text and values into C, where they must stay text and keep their value.

local value = require("base.value")

local text = {}

local ESCAPES = { ["\n"] = "\\n", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }
local LONGEST_STRING = 4095 -- that C99 promises
local LONGEST_COMMENT = 160

---A string literal in plain ASCII, without trigraphs.
---@param content string
---@return string
function text.string(content)
  if #content > LONGEST_STRING then
    return ('__extension__ "%s"'):format(content:gsub(".", function(character)
      return character:find("[%w ]") and character or ("\\%03o"):format(character:byte())
    end))
  end
  local escaped = content:gsub('[\0-\31\127-\255"\\]', function(character)
    return ESCAPES[character] or ("\\%03o"):format(character:byte())
  end)
  return '"' .. escaped:gsub("%?%?+", function(marks)
    return "?" .. ("\\?"):rep(#marks - 1)
  end) .. '"'
end

---@param line string
---@return string
local function defused(line)
  if #line > LONGEST_COMMENT then
    local head = line:sub(1, LONGEST_COMMENT // 2):gsub("[\192-\255][\128-\191]*$", "")
    line = head .. " ... " .. line:sub(-LONGEST_COMMENT // 3):gsub("^[\128-\191]+", "")
  end
  if line:find("^[ -)+->@-Z_-~]*$") then
    return line
  end
  line = line:gsub(utf8.len(line) and "%c" or "[%c\128-\255]", " ")
  -- Direction marks make compilers warn that the comment may not read as it is.
  line = line:gsub("\226\128[\142\143\170-\174]", ""):gsub("\226\129[\166-\169]", "")
  return (line:gsub("%*/", "* /"):gsub("/%*", "/ *"):gsub("%?%?+", "?"):gsub("\\$", "\\."))
end

---@param lines string[]
---@return string comment empty if there are no lines
function text.comment(lines)
  local shown = {}
  for index, line in ipairs(lines) do
    shown[index] = defused(line)
  end
  if #shown < 2 then
    return shown[1] and "/* " .. shown[1] .. " */" or ""
  end
  return "/* " .. table.concat(shown, "\n   ") .. " */"
end

---A number of the given type.
---@param number any
---@param type Type
---@return string
function text.number(number, type)
  local shown = value.show(number, type)
  if type.kind == "float" then
    local suffix = type.bits == 32 and "F" or ""
    local numerator = shown == "nan" and "0.0" or shown == "inf" and "1.0" or shown == "-inf" and "-1.0"
    return numerator and ("(%s%s / 0.0%s)"):format(numerator, suffix, suffix) or shown .. suffix
  elseif type.signed and number == type.min and type.bits >= 32 then
    return ("INT%d_MIN"):format(type.bits)
  elseif type.bits == 64 then
    return ("%s%sINT64_C(%s)"):format(shown:match("^%-?"), type.signed and "" or "U", shown:match("%d+"))
  elseif type.bits == 32 and not type.signed then
    return number == 0xFFFFFFFF and "UINT32_MAX" or shown .. "U"
  end
  return shown
end

return text
