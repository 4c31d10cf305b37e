-- Plays every entry of docs/diagnostics.md: the mistake must print what is shown, and the fix must be clean.

local codes = require("base.codes")
local list = require("base.list")
local manual = require("support.manual")
local shell = require("support.shell")

local FILES = { hsm = "a.hsm", xml = "a.scxml", mermaid = "a.mmd", run = "a.run" }

local entries = {}
for _, block in ipairs(manual.blocks("docs/diagnostics.md")) do
  local code, name = block.heading:match("^([EW]%d+) (%S+)")
  if code then
    local entry = entries[name] or { code = code, blocks = {} }
    entries[name] = entry
    entry.needs_spin = entry.needs_spin or block.text:find("$ detent verify", 1, true)
    table.insert(entry.blocks, block)
  else
    assert(block.language == "hsm" and block.remark == "", "only manual_spec.lua tests a block outside an entry")
  end
end

describe("the page of diagnostics", function()
  it("lists only codes that exist", function()
    for name, entry in pairs(entries) do
      assert.equal(codes[name], entry.code)
    end
  end)

  for _, name in ipairs(list.sorted_keys(codes)) do
    local needs_spin = entries[name] and entries[name].needs_spin
    local test = needs_spin and shell.run("command -v spin") ~= 0 and pending or it
    test(("shows %s %s and its fix"):format(codes[name], name), function()
      local entry, folder = assert(entries[name], "it has no entry"), shell.scratch()
      finally(function()
        shell.remove(folder)
      end)
      local function play(command)
        return shell.run('cd %s; detent() { %s "$@"; }; %s', shell.quote(folder), shell.DETENT, command)
      end
      local last
      for _, block in ipairs(entry.blocks) do
        if block.language == "console" then
          local status, output
          status, output, last = manual.replay(block.text, play)
          assert.matches("[" .. entry.code, output, 1, true)
          assert.equal(entry.code:find("^W") and not last:find("--deny", 1, true) and 0 or 1, status)
        elseif block.language == "sh" then
          assert.equal(0, (play(block.text)))
        else
          shell.write(folder .. "/" .. FILES[block.language], block.text)
        end
      end
      local status, output = play(assert(last, "it shows no command"))
      assert.equal(0, status, output)
      assert.is_nil(output:find("%[[EW]%d"), output)
    end)
  end
end)
