-- Plays every entry of docs/diagnostics.md: the mistake must print what is shown, and the fix must be clean.

local codes = require("base.codes")
local list = require("base.list")
local shell = require("support.shell")

local FILES = { hsm = "a.hsm", xml = "a.scxml", run = "a.run" }

local entries = {}
for section in (shell.read("docs/diagnostics.md"):gsub("\n## ", "\n\0")):gmatch("\0([^\0]*)") do
  local code, name = section:match("^([EW]%d+) (%S+)")
  if code then
    entries[name] = { code = code, text = section }
  end
end

describe("the page of diagnostics", function()
  it("lists only codes that exist", function()
    for name, entry in pairs(entries) do
      assert.equal(codes[name], entry.code)
    end
  end)

  for _, name in ipairs(list.sorted_keys(codes)) do
    local needs_spin = entries[name] and entries[name].text:find("$ detent verify", 1, true)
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
      for language, block in entry.text:gmatch("\n```(%a+)[^\n]*\n(.-\n)```") do
        if language == "console" then
          local transcript, status, output = "", nil, nil
          for command in ("\n" .. block):gmatch("\n%$ ([^\n]*)") do
            status, output = play(command)
            transcript, last = ("%s$ %s\n%s"):format(transcript, command, output), command
          end
          assert.equal(block, transcript)
          assert.matches("[" .. entry.code, output, 1, true)
          assert.equal(entry.code:find("^W") and 0 or 1, status)
        elseif language == "sh" then
          assert.equal(0, (play(block)))
        else
          shell.write(folder .. "/" .. FILES[language], block)
        end
      end
      local status, output = play(assert(last, "it shows no command"))
      assert.equal(0, status, output)
      assert.is_nil(output:find("%[[EW]%d"), output)
    end)
  end
end)
