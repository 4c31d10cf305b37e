-- The editors' grammars know every word that the parsers give a meaning to.

local json = require("dkjson")
local list = require("base.list")
local shell = require("support.shell")
local types = require("base.types")

-- The ways in which a parser's source names a word.
local MENTIONS = {
  ':a[ct]%l*%("(%l+)"',
  ':expect%("(%l+)"',
  'list%.words%("([^"]*)"%)',
  'one_of%(p, "([^"]*)"',
  '%f[%w_]text [=~]= "(%l+)"',
  'word == "(%l+)"',
  "accept_modifier%({ (%l+)",
  "function %u+%.(%l+)",
  "\nCOMMANDS%.(%l+) =",
}
local TABLES =
  { "local ITEMS = (%b{})", "local KEYWORDS = (%b{})", "local EXPECTATIONS = (%b{})", "STATEMENTS = (%b{})" }

local function keywords_in(paths)
  local code, found = shell.must("cat " .. paths):gsub("local PLACES = %b{}", ""), {}
  for _, pattern in ipairs(MENTIONS) do
    for words in code:gmatch(pattern) do
      for word in words:gmatch("%l+") do
        found[word] = true
      end
    end
  end
  for _, pattern in ipairs(TABLES) do
    for word in (code:match(pattern) or ""):gmatch("\n  (%l+) =") do
      found[word] = true
    end
  end
  return list.sorted_keys(found)
end

local function unknown_to(path, keywords)
  local text = shell.read(path):gsub('\n *"comment": "[^\n]*', ""):gsub('\n" [^\n]*', ""):gsub("\\+%a", " ")
  return list.filter(keywords, function(word)
    return not text:find("%f[%w_]" .. word .. "%f[^%w_]")
  end)
end

describe("the editors' grammars", function()
  it("know the keywords and types of a spec, and so does the sample that they are tried on", function()
    local keywords = keywords_in("gen/syntax/cursor.lua gen/syntax/parser.lua gen/syntax/rows.lua")
    list.extend(keywords, keywords_in("gen/syntax/expressions.lua gen/syntax/statements.lua gen/syntax/work.lua"))
    list.extend(keywords, keywords_in("gen/syntax/renames.lua gen/syntax/declarations.lua"))
    list.extend(keywords, keywords_in("gen/syntax/members.lua"))
    list.extend(keywords, list.sorted_keys(types.builtin))
    for _, word in ipairs({ "import", "state", "applies", "complete", "randomize", "raise", "invert", "tree", "u8" }) do
      assert.truthy(list.index(keywords, word), word)
    end
    assert.same({}, unknown_to("gen/editors/vscode/syntaxes/detent.tmLanguage.json", keywords))
    assert.same({}, unknown_to("gen/editors/vim/syntax/detent.vim", keywords))
    assert.same({}, unknown_to("tests/editors/words.hsm", keywords))
  end)

  it("know the words of a script", function()
    local keywords = list.filter(keywords_in("gen/script/parser.lua"), function(word)
      return not types.builtin[word]
    end)
    for _, word in ipairs({ "send", "reload", "fired", "deferred" }) do
      assert.truthy(list.index(keywords, word), word)
    end
    assert.same({}, unknown_to("gen/editors/vscode/syntaxes/detent-script.tmLanguage.json", keywords))
    assert.same({}, unknown_to("gen/editors/vim/syntax/detentscript.vim", keywords))
  end)

  it("are named by the VS Code extension under their own scopes", function()
    local function read(path)
      return assert(json.decode(shell.read("gen/editors/vscode/" .. path)))
    end
    local offered = read("package.json").contributes
    assert.equal(2, #offered.grammars)
    for index, grammar in ipairs(offered.grammars) do
      assert.equal(grammar.scopeName, read(grammar.path).scopeName)
      assert.equal(grammar.language, offered.languages[index].id)
      assert.equal("//", read(offered.languages[index].configuration).comments.lineComment)
    end
  end)
end)
