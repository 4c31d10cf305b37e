-- A hash that is the same in every run, so it can name things in output and in stored data.

---The 32-bit FNV-1a hash of a text.
---@param text string
---@return integer
return function(text)
  local hash = 0x811C9DC5
  for index = 1, #text do
    hash = ((hash ~ text:byte(index)) * 0x01000193) & 0xFFFFFFFF
  end
  return hash
end
