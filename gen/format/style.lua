-- The measures of the canonical layout, in characters.

return {
  width = 100,
  indent = 2,
  hang = 4, -- of the rest of an item that is too long for its line
  -- The most that is padded to line parts up. Past it, the eye loses the line.
  padding = { trigger = 12, action = 4, target = 8, body = 10, comment = 20 },
}
