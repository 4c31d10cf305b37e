-- The files in gen/editors/vim, tried in Neovim.

package.path = "tests/?.lua;" .. package.path

local list = require("base.list")
local manual = require("support.manual")
local shell = require("support.shell")
local words_of = require("editors.words")

local KEYWORD_GROUPS = list.words("Statement Type PreProc Constant")

describe("Neovim", function()
  local folder

  setup(function()
    folder = shell.scratch()
  end)

  teardown(function()
    shell.remove(folder)
  end)

  --- Opens a file, runs the commands, and answers the lines that the last one, an expression, gives.
  local function ask(path, commands)
    local answer = ("call writefile(%s, '%s/answer')"):format(table.remove(commands), folder)
    shell.write(folder .. "/ask.vim", table.concat(list.join(commands, { answer }), "\n"))
    local shown = manual.page("docs/editors.md")
    local setting =
      shown("Highlighting in Vim and Neovim", "vim"):gsub("/usr/local/share/vim/vimfiles", "gen/editors/vim")
    shell.write(folder .. "/init.vim", setting .. "filetype plugin indent on\nsyntax on\n")
    local nvim = "XDG_STATE_HOME=@ XDG_CACHE_HOME=@ nvim --headless -n -i NONE -u @/init.vim %s -S @/ask.vim -c 'qa!'"
    assert.equal("", shell.must(nvim:gsub("@", folder) .. " </dev/null", path))
    local lines = {}
    for line in io.lines(folder .. "/answer") do
      lines[#lines + 1] = line
    end
    return lines
  end

  local function groups_at(path, places)
    local pairs_text = table.concat(list.map(places, function(place)
      return ("[%d, %d],"):format(place.line, place.column)
    end))
    return ask(
      path,
      { ("map([%s], {_, p -> synIDattr(synIDtrans(synID(p[0], p[1], 1)), 'name')})"):format(pairs_text) }
    )
  end

  local examples = shell.must("cat specs/*/*.hsm tests/editors/words.hsm")

  it("highlights as keywords the very words that the parser takes for them", function()
    local words, wrong = words_of(examples), {}
    local groups = groups_at(shell.write(folder .. "/all.hsm", examples), words)
    for index, word in ipairs(words) do
      if (KEYWORD_GROUPS[groups[index]] or false) ~= word.is_keyword then
        wrong[#wrong + 1] = ("%d:%d %s is '%s'"):format(word.line, word.column, word.text, groups[index])
      end
    end
    assert.is_true(#words > 1000)
    assert.equal("", table.concat(wrong, "\n"))
  end)

  it("indents as 'detent fmt' does", function()
    local tidy = shell.must("%s fmt - <%s", shell.DETENT, shell.write(folder .. "/tidy.hsm", examples))
    local path = shell.write(folder .. "/flat.hsm", (tidy:gsub("\n +([^ *])", "\n%1")))
    assert.equal(tidy, table.concat(ask(path, { "silent normal gg=G", "getline(1, '$')" }), "\n") .. "\n")
  end)

  it("takes a .run file for a script only near a spec", function()
    shell.must("mkdir -p %s/far/away", folder)
    local script = "send start // set\nexpect outcome handled\n"
    shell.write(folder .. "/near.hsm", "")
    local places = { { 1, 1 }, { 1, 6 }, { 1, 15 }, { 2, 8 }, { 2, 16 } }
    assert.same(
      { "Statement", "", "Comment", "Statement", "Constant" },
      groups_at(
        shell.write(folder .. "/far/a.run", script),
        list.map(places, function(place)
          return { line = place[1], column = place[2] }
        end)
      )
    )
    assert.are_not.same({ "detentscript" }, ask(shell.write(folder .. "/far/away/a.run", script), { "[&filetype]" }))
    assert.are_not.same({ "detentscript" }, ask(shell.write(folder .. "/b.run", "#!/bin/sh\n"), { "[&filetype]" }))
  end)
end)
