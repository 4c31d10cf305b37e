-- Asserts that a text holds each of some parts, as they are written.

local assert = require("luassert")

return function(text, ...)
  for _, part in ipairs({ ... }) do
    assert.matches(part, text, 1, true)
  end
end
