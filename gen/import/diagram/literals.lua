-- Finds the strings and characters in a line of a diagram, inside which its own signs mean nothing.

local lpeg = require("lpeg")

local P = lpeg.P
local ESCAPE = "\\" * P(1)

local literals = {}

-- A stray \" counts as one, so that a string that is never closed is tried only once.
literals.PATTERN = '"' * (ESCAPE + (1 - P('"'))) ^ 0 * '"' + "'" * (ESCAPE + (1 - P("'"))) * "'" + '\\"'

local MASK = lpeg.Cs((literals.PATTERN / function(literal)
  return ("'"):rep(#literal)
end + 1) ^ 0)

---@param text string
---@return string text of the same length, with only quotes where its literals were
function literals.masked(text)
  return MASK:match(text)
end

return literals
