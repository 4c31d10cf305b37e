-- Between the protocol's URIs and paths. A document that is not a file keeps its URI as its path.

local normalise = require("base.path").normalise

local uri = {}

---@param text string
---@return string
function uri.to_path(text)
  local path = text:match("^[Ff][Ii][Ll][Ee]:(.*)")
  path = path and path:gsub("^//localhost/", "/"):gsub("^///", "/")
  if not path or not path:find("^/") or path:find("^//") or path:find("%%00") then
    return text
  end
  return normalise((path:gsub("%%(%x%x)", function(code)
    return string.char(tonumber(code, 16))
  end)))
end

---@param path string
---@return string
function uri.of_path(path)
  if not path:find("^/") then
    return path
  end
  return "file://" .. path:gsub("[^%w/._~-]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end)
end

return uri
