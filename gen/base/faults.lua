-- The faults that an expression can cause, in words.

---@type table<string, string>
return {
  division = "a division by zero",
  index = "an index out of range",
  null = "a null pointer",
  cast = "a number that is no member of its enum",
}
