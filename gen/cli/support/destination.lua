-- Where an option such as -o sends a text: to a file, or without one to standard output.

local files = require("cli.support.files")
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

---Gives up unless writing there would lose nothing.
---@param path? string
---@param is_ours fun(content: string): boolean
---@param objection string what is wrong with any other file
function destination.claim(path, is_ours, objection)
  if path then
    files.refuse_special({ path })
    files.refuse_foreign(path, is_ours, objection .. ", so it is not replaced; remove it, or name another file")
  end
end

---@param path? string
---@param text string
function destination.write(path, text)
  if path then
    files.write(path, text)
  else
    system.print(text)
  end
end

return destination
