-- Reads the value before a dot backwards from its tokens, since the item that it stands in seldom parses yet.

local cursor = require("syntax.cursor")

---A value, as the steps that lead to it: its first name, and then each member's name, or "[" for an element.
---@class PartPath
---@field steps string[]
---@field is_dotted boolean it is nothing but names and dots, as a state's name may be
---@field first integer the place of its first token

local OPENINGS = { [")"] = "(", ["]"] = "[" }

---@param tokens Token[]
---@param closing integer
---@return integer? opening
local function opening_of(tokens, closing)
  local depth, kind = 0, tokens[closing].kind
  for place = closing, 1, -1 do
    depth = depth + (tokens[place].kind == kind and 1 or tokens[place].kind == OPENINGS[kind] and -1 or 0)
    if depth == 0 then
      return place
    end
  end
  return nil
end

---A call stands for its answer, and parentheses for the last value in them, which has the type of a whole `a ? b : c`.
---@param tokens Token[]
---@param last integer the place of the value's last token
---@return PartPath?
return function(tokens, last)
  local steps, is_dotted, place, first = {}, true, last, last
  while tokens[place] do
    local token = tokens[place]
    local opening = OPENINGS[token.kind] and opening_of(tokens, place)
    local before = tokens[(opening or place) - 1] or {}
    first = math.min(first, opening or place)
    if token.kind == "name" then
      table.insert(steps, 1, token.text)
      if before.kind ~= "." then
        return { steps = steps, is_dotted = is_dotted, first = first }
      end
      place = place - 2
    elseif not opening then
      return nil
    elseif token.kind == "]" then
      table.insert(steps, 1, "[")
      place, is_dotted = opening - 1, false
    else
      local is_call = before.kind == "name"
        and before.to + 1 == tokens[opening].from
        and not cursor.RESERVED[before.text]
      place, is_dotted = (is_call and opening or place) - 1, false
    end
  end
  return nil
end
