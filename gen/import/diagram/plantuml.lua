-- What only PlantUML has: its frame, its comments, and the lines that style a picture.

local list = require("base.list")
local literals = require("import.diagram.literals")
local lpeg = require("lpeg")
local names = require("import.names")
local new_reader = require("import.diagram.statements")

local LONGEST_JOINED = 8000
local STYLING = list.words("skinparam hide show remove restore scale set allowmixing allow_mixing skin sprite url page")
local CAPTIONS = list.words("title header footer legend caption mainframe")
local ALIGNMENTS = list.words("left right center top bottom")

local COMMENT = "/'" * (1 - lpeg.P("'/")) ^ 0 * "'/"
local UP_TO_OPEN_COMMENT = lpeg.Cs((COMMENT / " " + literals.PATTERN + (1 - lpeg.P("/'"))) ^ 0) * lpeg.Cp()

---@param lines Name[]
---@param graph DiagramGraph
---@return Name[] lines without comments, and joined where one ends in a backslash
local function plain_lines(lines, graph)
  local report, plain, comment, pieces = graph.report, {}, nil, {}
  for _, line in ipairs(lines) do
    local text = not comment and line.text:find("^'") and "" or (comment and "/'" or "") .. line.text
    local rest, opening = UP_TO_OPEN_COMMENT:match(text)
    if text:find("$CONFIG", 1, true) and text:find("/'!", 1, true) then
      graph.spellings = { state = {}, event = {} }
      report
        :add("passed-over", line.span, "StateSmith's settings are passed over, and with them its expansions and types")
        :help("what the diagram assigns becomes a variable, and every other name a hook")
    end
    comment = opening <= #text and (opening == 1 and comment or line) or nil
    pieces[#pieces + 1], pieces.span = rest:match("^(.*)\\$") or rest, pieces.span or line.span
    pieces.bytes = (pieces.bytes or 0) + #rest
    if pieces.bytes > LONGEST_JOINED then
      report:add("too-large", pieces.span, "lines that continue each other may have at most %d bytes", LONGEST_JOINED)
      pieces = {}
    elseif not rest:find("\\$") then
      plain[#plain + 1], pieces = names.trimmed({ text = table.concat(pieces), span = pieces.span }), {}
    end
  end
  if comment then
    report:add("bad-diagram", comment.span, "this comment is not closed")
  end
  return list.extend(plain, { pieces[1] and { text = table.concat(pieces), span = pieces.span } })
end

---@param reader DiagramReader
---@param line Name
local function preprocess(reader, line)
  local word, report = line.text:match("^!(%$?%a*)"):lower(), reader.graph.report
  if word:find("^include") or word == "define" or word:find("^%$") then
    report:add("passed-over", line.span, "PlantUML's preprocessor is not run, so this line has no effect")
  elseif word ~= "theme" and word ~= "pragma" then
    report
      :add("untranslatable", line.span, "PlantUML's preprocessor is not run")
      :help("import what 'plantuml -preproc' makes of this file")
  end
end

---@param reader DiagramReader
---@param line Name
---@return any is_read
local function read_own(reader, line)
  local text = line.text:lower()
  local word, rest = line.text:match("^(%S+)%s*(.*)$")
  if ALIGNMENTS[word:lower()] and CAPTIONS[rest:match("^%S*")] then
    word, rest = rest:match("^(%S+)%s*(.*)$")
  end
  word = word:lower()
  if text:find("^!") then
    preprocess(reader, line)
  elseif text:find("^<style>") and not text:find("</style>$") then
    reader:until_line(line, "</style>$")
  elseif rest:find("^:") then
    return false
  elseif CAPTIONS[word] then
    local is_block = rest == "" or word == "legend" and ALIGNMENTS[rest:match("^%S*")]
    reader:note(is_block and table.concat(reader:until_line(line, "^end%s*" .. word), "\n") or rest)
  elseif STYLING[word] then
    local depth = (text:find("{$") or (reader.lines[reader.position] or {}).text == "{" and reader:next_line()) and 1
      or 0
    while depth > 0 do
      for _, inner in ipairs(reader:until_line(line, "^}$")) do
        depth = depth + (inner:find("{$") and 1 or 0)
      end
      depth = depth - 1
    end
  else
    local first, second = line.text:match("^([%w_]+)%s*[.-][%a.-]*%s+([%w_]+)$")
    return reader.floating[first]
      or reader.floating[second]
      or text:find("^%a+ to %a+ direction$")
      or text:find("^<style>")
  end
  return true
end

---@param lines Name[]
---@param graph DiagramGraph
return function(lines, graph)
  local report, first, last = graph.report, nil, nil
  for index, line in ipairs(lines) do
    if line.text:lower():find("^@startuml") and first then
      report:add("passed-over", line.span, "only the first diagram of a file is read")
    end
    first = first or line.text:lower():find("^@startuml") and index
    last = last or line.text:lower():find("^@enduml") and index
  end
  if first then
    local from, after = lines[first].text:match('^@%a+%s+"?()[^"]+()')
    graph.name = from and names.part(lines[first], from, after - 1)
    if not last then
      report:add("bad-diagram", lines[first].span, "this has no '@enduml', so the file may be cut short")
    end
  end
  local own = plain_lines(table.move(lines, (first or 0) + 1, (last or #lines + 1) - 1, 1, {}), graph)
  -- The lines of a sequence diagram would pass for arrows between states.
  if
    not list.find(own, function(line)
      return line.text:find("[*]", 1, true) or line.text:find("^[Ss]tate%s")
    end)
  then
    report:add("bad-diagram", graph.root.span, "this is no state diagram: it has neither '[*]' nor 'state'")
  else
    new_reader(graph, own):read_all(read_own)
  end
end
