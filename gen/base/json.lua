-- JSON in valid UTF-8, with its keys sorted so that it is the same on every run. The caller loads dkjson.

local list = require("base.list")
local source = require("base.source")

local json = {}

-- dkjson takes a microsecond or two for each number, and a long run has millions.
local INTEGERS = {
  __tojson = function(numbers)
    return "[" .. table.concat(numbers, ",") .. "]"
  end,
}

---An empty list that will hold only integers.
---@return integer[]
function json.integers()
  return setmetatable({}, INTEGERS)
end

---@param node any
---@param keys table<string, boolean>
---@return table<string, boolean> keys
local function collect_keys(node, keys)
  if type(node) == "table" and getmetatable(node) ~= INTEGERS then
    for key, inner in pairs(node) do
      if type(key) == "string" then
        keys[key] = true
      end
      collect_keys(inner, keys)
    end
  end
  return keys
end

---@param data table
---@param dkjson any the library
---@return string
function json.encode(data, dkjson)
  local text = dkjson.encode(data, { keyorder = list.sorted_keys(collect_keys(data, {})) })
  return source.repaired(text)
end

return json
