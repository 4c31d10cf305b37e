-- Where an option such as -o sends a text: to a file, or without one to standard output.

local replacement = require("cli.support.replacement")
local system = require("cli.support.system")

local destination = {}

---For an option that has to name a file.
---@param option string
---@param word? string
---@return string? path
function destination.file(option, word)
  if word and (word == "-" or not word:find("[^/]$")) then
    system.refuse("%s needs a file", option)
  end
  return word
end

---@param args table
---@return string? path of -o; nil for standard output
function destination.of(args)
  return args.output ~= "-" and destination.file("-o", args.output) or nil
end

---Gives up before the work is done, if something else is in the way.
---@param path? string
---@param kind FileKind
function destination.claim(path, kind)
  if path then
    replacement.claim(path, kind)
  end
end

---@param path? string
---@param text string
---@param kind FileKind
function destination.write(path, text, kind)
  if path then
    replacement.write({ { path = path, content = text, kind = kind } })
  else
    system.print(text)
  end
end

return destination
