-- Turns an XML file's bytes into UTF-8, so that diagnostics can quote its lines.

local list = require("base.list")

local LATIN_1 = list.words("iso-8859-1 iso_8859-1 iso8859-1 latin1 latin-1 l1")
local UTF_8 = list.words("utf-8 utf8 us-ascii ascii utf-16")

---@param bytes string
---@param unit string the format of one code unit
---@return string text up to the first fault
---@return string? problem
local function from_utf16(bytes, unit)
  local characters, position = {}, 1
  while position < #bytes do
    local code = unit:unpack(bytes, position)
    local low = code & 0xFC00 == 0xD800 and position + 2 < #bytes and unit:unpack(bytes, position + 2)
    if low and low & 0xFC00 == 0xDC00 then
      code, position = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF), position + 2
    elseif code & 0xF800 == 0xD800 then
      break
    end
    characters[#characters + 1], position = utf8.char(code), position + 2
  end
  return table.concat(characters), position <= #bytes and "this is not valid UTF-16" or nil
end

---@param bytes string
---@return string text up to the first fault
---@return string? problem
return function(bytes)
  local start = bytes:sub(1, 2)
  if start == "\0\0" or bytes:sub(3, 4) == "\0\0" then
    return "", "UTF-32 is not supported; save the file as UTF-8"
  elseif start == "\255\254" or start == "<\0" then
    return from_utf16(bytes, "<I2")
  elseif start == "\254\255" or start == "\0<" then
    return from_utf16(bytes, ">I2")
  end
  local head, name = bytes:sub(1, 200):match("^(<%?xml[^>]-encoding%s*=%s*[\"'])([%w_.-]+)")
  if name and LATIN_1[name:lower()] then
    return (bytes:gsub("[\128-\255]", function(byte)
      return utf8.char(byte:byte())
    end))
  elseif name and not UTF_8[name:lower()] and bytes:find("[\128-\255]") then
    return head .. name, ("the encoding '%s' is not supported; save the file as UTF-8"):format(name)
  end
  local _, fault = utf8.len(bytes)
  if fault then
    return bytes:sub(1, fault - 1), "this is not valid UTF-8, and the file declares no other encoding"
  end
  return bytes
end
