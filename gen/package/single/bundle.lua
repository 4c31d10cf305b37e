-- Prints, as C, the files that the single executable carries. Run it from the top folder:
--   lua5.4 gen/package/single/bundle.lua NOTICES

package.path = "gen/?.lua;gen/?/init.lua;" .. package.path

local files = require("cli.support.files")
local list = require("base.list")
local shipped = require("cli.support.shipped")

local LIBRARIES = { "argparse", "dkjson" }

-- A question mark could start a trigraph.
local ESCAPES = { ["\n"] = '\\n"\n"', ['"'] = '\\"', ["\\"] = "\\\\", ["?"] = "\\?" }

---@param bytes string
---@return string
local function literal(bytes)
  return '"'
    .. bytes:gsub('[%c"\\?\128-\255]', function(byte)
      return ESCAPES[byte] or ("\\%03o"):format(byte:byte())
    end)
    .. '"'
end

local contents = { notices = assert(files.read(arg[1])) }
for _, path in ipairs(shipped.paths()) do
  contents[path] = shipped.read(path)
end
for _, name in ipairs(LIBRARIES) do
  contents["libraries/" .. name .. ".lua"] = assert(files.read((assert(package.searchpath(name, package.path)))))
end

local entries = list.map(list.sorted_keys(contents), function(path)
  return ("{%s,\n%s,\n%d},\n"):format(literal(path), literal(contents[path]), #contents[path])
end)
assert(io.write('#include "bundle.h"\n\nconst bundled_file bundled_files[] = {\n', table.concat(entries)))
assert(io.write("{NULL, NULL, 0}};\n"))
assert(io.stdout:flush())
