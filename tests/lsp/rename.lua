-- Renames every symbol of a spec through the language server, one after the other, and checks that the spec is then
-- lowered to the same plan. Each argument is a spec, or the seed of a random machine.

package.path = "gen/?.lua;gen/?/init.lua;tests/lua/?.lua;" .. package.path
collectgarbage("incremental", 400)

local compile = require("support.compile")
local editor = require("support.editor")
local list = require("base.list")
local random_machine = require("random.machine")
local shell = require("support.shell")
local symbols = require("lsp.symbols")
local text = require("syntax.text")

-- Every name gets this ending, so what the compiler prints must be as before once the endings are taken out.
local MARK = "_9071"

local function meaning_of(files, main)
  local compilation = compile.must(files[main], { path = main, files = files, stop_after = "names" })
  local dumps = require("model.dump")(compilation.program) .. require("ir.dump").unit(compilation.unit)
  return (dumps:gsub(MARK, ""))
end

local function rename_all(files, main)
  local client, count = editor.start(files), 0
  while true do
    local index = client.server.workspace:index("/w/" .. main)
    local occurrence = list.find(index:all_occurrences(), function(candidate)
      local symbol = index.symbols[candidate.declares]
      return symbol and not symbols.is_named_by_c(symbol) and not candidate.name.text:find(MARK .. "$")
    end)
    if not occurrence then
      return client.files, count
    end
    local source, name = occurrence.span.source, occurrence.name.text
    client.name, client.text = source.path:sub(#"/w/" + 1), source.text
    client.position = client.server.documents:position(source, occurrence.span.from)
    local renamed, problem = client:rename(text.name(name .. MARK))
    client.files, count = assert(renamed, ("%s: '%s': %s"):format(main, name, problem)), count + 1
  end
end

local function files_of(argument)
  if not argument:find("%.hsm$") then
    local main = argument .. ".hsm"
    return { [main] = random_machine.text((random_machine.generate(tonumber(argument), nil, true))) }, main
  end
  local files = {}
  for path in shell.must("find %s -name '*.hsm'", shell.quote(argument:match("^(.*)/"))):gmatch("[^\n]+") do
    files[path] = shell.read(path)
  end
  return files, argument
end

local total = 0
for _, argument in ipairs(arg) do
  local files, main = files_of(argument)
  local renamed, count = rename_all(files, main)
  local before, after = meaning_of(files, main), meaning_of(renamed, main)
  local next_line = after:gmatch("[^\n]+")
  for line in before:gmatch("[^\n]+") do
    local renamed_line = next_line()
    assert(line == renamed_line, ("%s has changed:\n%s\n%s"):format(main, line, renamed_line))
  end
  assert(count > 0 and not next_line(), main)
  total = total + count
end
print(("%d renames in %d specs changed no behaviour"):format(total, #arg))
