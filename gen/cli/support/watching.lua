-- The options by which `trace` and `view` choose a running program, and one of its instances.

local destination = require("cli.support.destination")
local system = require("cli.support.system")

---With neither a port nor a path, it is standard input.
---@class SourceWish
---@field name string as the user gave it
---@field port? integer
---@field path? string
---@field baud? integer
---@field save? string the file that keeps its bytes

local watching = { SOURCES = "a growing file, a pipe, a serial device, tcp:PORT, or '-' for standard input" }

local LOCAL_HOSTS = { tcp = true, localhost = true, ["127.0.0.1"] = true, [""] = true }

---@param command any
function watching.add_options(command)
  command:option("--instance", "The instance with this name, of those on a link."):argname("<name>")
  command:option("--save", "Keep the bytes of the running program in this new file."):argname("<file>")
  command:option("--baud", "Set the serial device to this speed."):argname("<n>")
end

---@param what string
---@param word? string
---@param most integer
---@return integer?
function watching.number(what, word, most)
  local number = word and word:find("^[1-9]%d*$") and math.tointeger(tonumber(word)) or nil
  if word and not (number and number <= most) then
    system.refuse("%s needs a whole number from 1 to %d, not '%s'", what, most, word)
  end
  return number
end

---@param args table
---@param name? string of the source; nil if no program is to be watched
---@param switch string the option that asks for that
---@return SourceWish?
function watching.wish(args, name, switch)
  if not name then
    return (args.save or args.baud) and system.refuse("%s needs %s", args.save and "--save" or "--baud", switch) or nil
  end
  local host, port = name:match("^([^/]*):(%d+)$")
  if host and not LOCAL_HOSTS[host] then
    system.refuse("only a port of this computer can be watched, as tcp:%s; ssh -L brings another's here", port)
  elseif name == "" or name:find("^tcp:") and not port then
    system.refuse("the source is %s", watching.SOURCES)
  end
  local wish = { name = name, path = not port and name ~= "-" and name or nil }
  wish.port, wish.baud = watching.number("a port", port, 65535), watching.number("--baud", args.baud, 100000000)
  wish.save = destination.file("--save", args.save)
  if wish.baud and not wish.path then
    system.refuse("--baud is for a serial device")
  end
  return wish
end

return watching
