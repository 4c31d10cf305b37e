-- Makes any text stand for itself in the languages of other tools.

local escapes = {}

---@param character string
---@return string
local function entity(character)
  return ("#%d;"):format(character:byte())
end

---Text passes through Mermaid's own syntax, then Markdown, then HTML.
---@param text string
---@param is_bold? boolean
---@return string
function escapes.mermaid(text, is_bold)
  local safe = text:gsub('["#$%%&*:;<>@%[\\%]`{|}~]', entity)
  -- Mermaid looks for formulas and backslash escapes after it has read the entities; a word joiner breaks them up.
  safe = safe:gsub("#36;", "%0#8288;"):gsub("#92;", "%0#8288;")
  safe = safe:gsub("^[-+=_]", entity):gsub("^(%d+)([.)])", function(number, mark)
    return number .. entity(mark)
  end)
  -- Within a word, an underscore means nothing to Markdown.
  safe = safe:gsub("()_()", function(at, after)
    return not (safe:sub(at - 1, at - 1):find("%w") and safe:find("^%w", after)) and entity("_") or nil
  end)
  -- Any line that holds these words sets the direction.
  safe = safe:gsub("([Dd][Ii][Rr][Ee][Cc][Tt][Ii][Oo])([Nn])", function(start, last)
    return start .. entity(last)
  end)
  return is_bold and "<b>" .. safe .. "</b>" or safe
end

---@param characters string
---@return string
local function code_points(characters)
  return (
    characters:gsub(utf8.charpattern, function(character)
      return ("<U+%04X>"):format(utf8.codepoint(character))
    end)
  )
end

---Text passes through the preprocessor and then Creole. The result is ASCII, whatever charset Java assumes.
---@param text string
---@param is_bold? boolean
---@return string
function escapes.plantuml(text, is_bold)
  local safe = text:gsub("()(" .. utf8.charpattern .. ")", function(at, character)
    local is_doubled = character:find("[-*/_.={}]") and text:sub(at + 1, at + 1) == character
    local opens_line = at == 1 and character:find("[-*=_.!:]")
    local is_markup = character:find("[\"#$%%&'<>@%[\\%]|~\128-\255]")
    return (is_doubled or opens_line or is_markup) and code_points(character) or nil
  end)
  return is_bold and "<b>" .. safe .. "</b>" or safe
end

return escapes
