-- Every block of the manual is in a test, all that it names exists, and it names every command and option.

local list = require("base.list")
local manual = require("support.manual")
local shell = require("support.shell")

-- The blocks that no test can run, and why.
local NOT_RUN = {
  ["docs/editors.md: VS Code: sh 1"] = "it needs the network and VS Code",
}

-- Options that `detent --help` does not list, and whose they are.
local OTHER_OPTIONS = {
  ["--licenses"] = "the single executable",
  ["-Werror"] = "a hidden spelling of --werror",
  ["--deps-mode"] = "luarocks",
  ["--cc"] = "the benchmark of build time",
}

local PAGES, parsed = manual.pages(), {}
for _, page in ipairs(PAGES) do
  parsed[page] = manual.parse(shell.read(page))
end

local function exists(path)
  local file = io.open(path)
  return file and file:close()
end

local function set_of(...)
  local set = {}
  for word in ... do
    set[word] = true
  end
  return set
end

--- `check(page, complain)` looks at each page. Fails with all the complaints at once.
local function check_pages(check)
  local complaints = {}
  for _, page in ipairs(PAGES) do
    check(page, function(format, ...)
      complaints[#complaints + 1] = page .. ": " .. format:format(...)
    end)
  end
  assert(#complaints == 0, "\n" .. table.concat(complaints, "\n"))
end

local function code_spans(page)
  local spans = {}
  for span in parsed[page].prose:gmatch("`([^`]+)`") do
    spans[#spans + 1] = span:gsub("\n", " ")
  end
  return spans
end

--- What a page has as code, in spans and in blocks of commands, cut into single commands.
local function commands_in(page)
  local lines = code_spans(page)
  for _, block in ipairs(parsed[page].blocks) do
    local pattern = ({ sh = "\n([^#\n]+)", console = "\n%$ ([^\n]+)", make = "\n\t([^\n]+)" })[block.language]
    for line in ("\n" .. block.text):gmatch(pattern or "\0") do
      lines[#lines + 1] = line
    end
  end
  local commands = {}
  for command in table.concat(lines, ";"):gmatch("%s*([^;&|]+)") do
    commands[#commands + 1] = command:gsub("^sudo ", "")
  end
  return commands
end

local function options_in(text)
  return (" " .. text):gmatch("[%s%[`](%-%-?%a[%w-]*)")
end

--- The path that a link on a page leads to, and its anchor or "".
local function resolve(page, link)
  local path, anchor = link:match("^([^#]*)#?(.*)")
  return path == "" and page or (page:gsub("[^/]*$", "") .. path):gsub("^docs/%.%./", ""), anchor
end

describe("the manual", function()
  it("has no block that is in no test", function()
    local function key(page, heading, language, number)
      return ("%s: %s: %s %s"):format(page, heading, language, number)
    end
    local tested = {}
    for path in shell.must("grep -rl 'support.manual' tests"):gmatch("[^\n]+") do
      local source = shell.read(path):gsub("%-%- [^\n]*", "")
      for page in source:gmatch('manual%.blocks%("(.-)"%)') do
        tested[page] = true
      end
      for page, rest in source:gsub("manual%.page%(", "\0"):gmatch('\0"(.-)"([^\0]*)') do
        for heading, language, number in rest:gmatch('shown%("([^"]+)", "(%a+)",? ?(%d*)%)') do
          tested[key(page, heading, language, number == "" and 1 or number)] = true
        end
      end
    end
    check_pages(function(page, complain)
      for _, block in ipairs(parsed[page].blocks) do
        local name, lines = key(page, block.heading, block.language, block.number), "\n" .. block.text
        local is_whole_spec = block.language == "hsm" and block.remark == "" -- manual_spec.lua compiles them all
        local has_command = lines:find("\n%$ ") or lines:find("\n%S*detent ") or lines:find("\nmake ")
        local is_notation = block.language == "text" and not has_command
        if not (tested[page] or tested[name] or NOT_RUN[name] or is_whole_spec or is_notation) then
          complain("no test runs the block at line %d; see tests/lua/support/manual.lua", block.line)
        end
      end
    end)
  end)

  it("links to files and headings that exist", function()
    check_pages(function(page, complain)
      local prose = parsed[page].prose:gsub("`[^`]*`", ""):gsub('src="(.-)"', "](%1)")
      for link in prose:gmatch("%]%((.-)%)") do
        local path, anchor = resolve(page, link)
        local found = link:find("^https://") or anchor == "" and exists(path)
        for _, heading in ipairs(parsed[path] and parsed[path].headings or {}) do
          found = found or heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor
        end
        if not found then
          complain("the link '%s' leads nowhere", link)
        end
      end
    end)
  end)

  it("has every page in the README's index", function()
    local index = parsed["README.md"].prose:match("\n## Manual\n.*")
    check_pages(function(page, complain)
      if page ~= "README.md" and not index:find("(" .. page .. ")", 1, true) then
        complain("it is not in the index")
      end
    end)
  end)

  it("names files of the sources that exist", function()
    local FOLDERS = set_of(("docs gen out runtime specs tests"):gmatch("%S+"))
    check_pages(function(page, complain)
      for _, span in ipairs(code_spans(page)) do
        if FOLDERS[span:match("^(%l+)/[%l%d_./-]*$")] and not exists(span) then
          complain("there is no '%s'", span)
        end
      end
    end)
  end)

  it("and `make help` name goals that exist", function()
    local MAKE = "unset MAKEFLAGS MAKELEVEL; make "
    local function goals_of(makefile)
      return set_of(("\n" .. makefile):gmatch("\n([%w-]+):"))
    end
    local goals = goals_of("deps:\n" .. select(2, shell.run(MAKE .. "--question --print-data-base help")))
    -- That page also speaks of the reader's own Makefile.
    local readers = goals_of(shell.read("docs/building.md") .. shell.read("gen/cli/starter/makefile.in"))
    check_pages(function(page, complain)
      for _, command in ipairs(commands_in(page)) do
        for goal in (command:match("^make( .*)") or ""):gsub("%S+=.*", ""):gmatch(" (%l[%l%d_-]*)%f[%s\0]") do
          if not (goals[goal] or page == "docs/building.md" and readers[goal]) then
            complain("there is no goal '%s'", goal)
          end
        end
      end
    end)
    for named in shell.must(MAKE .. "help"):gmatch("\n  (%l.-)  ") do
      for goal in named:gmatch("%l[%l-]*") do
        assert(goals[goal], goal)
      end
    end
  end)

  describe("and `detent --help`", function()
    local options, any_option = {}, {}
    setup(function()
      local help = shell.must("%s --help", shell.DETENT)
      any_option = set_of(options_in(help))
      for name in help:match("Commands:(.-)\n\n"):gmatch("\n   (%l+)") do
        local usage, listed = shell.must("%s %s --help", shell.DETENT, name):match("^(.-)\n\n.*\nOptions:(.*)")
        local spellings = listed:gsub("\n( *%-[^\n]-)  [^\n]*", "\n%1"):gsub("\n +[^ -][^\n]*", "")
        options[name] = set_of(options_in(usage .. spellings))
        for option in pairs(options[name]) do
          any_option[option] = true
        end
      end
    end)

    it("agree that each command and option exists", function()
      check_pages(function(page, complain)
        for _, command in ipairs(commands_in(page)) do
          local name = command:gsub("^%S*/detent ", "detent "):match("^detent (%l+)")
          if name and not options[name] then
            complain("there is no command '%s'", name)
          elseif name or command:find("^%-%-%a") or command:find("^detent %-") then
            for option in options_in(command) do
              if not ((options[name] or any_option)[option] or OTHER_OPTIONS[option]) then
                complain("there is no option '%s' for '%s'", option, command)
              end
            end
          end
        end
      end)
    end)

    it("have the same options, on the page of the command line or the one that it names for a command", function()
      local INDEX, missing = "docs/command-line.md", {}
      for _, name in ipairs(list.sorted_keys(options)) do
        local link = assert(parsed[INDEX].prose:match("\n| %[`detent " .. name .. "[^`]*`%]%((.-)%)"), name)
        local named = set_of(options_in(parsed[INDEX].prose .. "\n" .. parsed[resolve(INDEX, link)].prose))
        for _, option in ipairs(list.sorted_keys(options[name])) do
          missing[#missing + 1] = not named[option] and name .. " " .. option or nil
        end
      end
      assert.same({}, missing)
    end)
  end)
end)
