-- Tagged records. A representation declares its shapes once; an unknown tag is an internal error.

local union = {}

---Makes a table of handlers, keyed by tag, that raises an error for a tag it lacks.
---@generic T: table
---@param what string
---@param handlers T
---@return T
function union.cases(what, handlers)
  return setmetatable(handlers, {
    __index = function(_, tag)
      error(("unknown %s '%s'"):format(what, tag), 2)
    end,
  })
end

---Makes one constructor per shape. A shape lists up to three fields in order; "name?" may be left out.
---@param what string
---@param shapes table<string, string>
---@return table<string, fun(...): any>
function union.constructors(what, shapes)
  local constructors = {}
  for tag, shape in pairs(shapes) do
    local fields = {}
    for field in shape:gmatch("[%w_]+") do
      fields[#fields + 1] = field
    end
    assert(#fields <= 3, tag)
    local first, second, third = fields[1] or 1, fields[2] or 2, fields[3] or 3
    constructors[tag] = function(a, b, c)
      -- A table that is made at its full size never has to grow.
      return { tag = tag, [first] = a, [second] = b, [third] = c }
    end
  end
  return union.cases(what, constructors)
end

return union
