-- What only Mermaid has: its front matter, its comments, and the lines that style a picture.

local list = require("base.list")
local literals = require("import.diagram.literals")
local names = require("import.names")
local new_reader = require("import.diagram.statements")

local STYLING = list.words("direction classDef class style click scale hide linkStyle")

---In a label, a comment needs a space before it, and stands outside strings.
---@param text string
---@return integer?
local function comment_in(text)
  local masked = literals.masked(text):gsub(":::", "   ")
  return masked:match("^[^:]-()%%%%") or masked:match("%s()%%%%")
end

---@param lines Name[]
---@return Name[] lines without comments and directives
local function plain_lines(lines)
  local is_in_directive = false
  return list.map(lines, function(line)
    is_in_directive = is_in_directive or line.text:find("^%%%%{") ~= nil
    local comment = is_in_directive and 1 or comment_in(line.text)
    is_in_directive = is_in_directive and not line.text:find("}%%", 1, true)
    return comment and names.trimmed(names.part(line, 1, comment - 1)) or line
  end)
end

---@param reader DiagramReader
---@param line Name
---@return boolean is_read
local function read_own(reader, line)
  local caption = line.text:match("^acc%a+%s*:(.*)")
    or line.text:match("^accDescr%s*{(.*)}$")
    or line.text:match("^title%s+([^:].*)")
  if caption then
    reader:note(caption)
  elseif line.text:find("^accDescr%s*{") then
    reader:note(line.text:match("{(.*)") .. "\n" .. table.concat(reader:until_line(line, "}$"), "\n"))
  else
    return STYLING[line.text:match("^(%a+)%s+[^%s:]")] or line.text:find("^#") ~= nil
  end
  return true
end

---@param lines Name[]
---@param graph DiagramGraph
return function(lines, graph)
  local reader = new_reader(graph, plain_lines(lines))
  for line in reader.next_line, reader do
    local rest = line.text:match("^stateDiagram%-v2;?()") or line.text:match("^stateDiagram;?()")
    if rest then
      reader.position = reader.position - 1
      reader.lines[reader.position] = names.trimmed(names.part(line, rest))
      return reader:read_all(read_own)
    elseif line.text == "---" then
      for _, setting in ipairs(reader:until_line(line, "^%-%-%-$")) do
        reader:note(setting:match("^title:(.*)") or "")
      end
    elseif line.text ~= "" then
      graph.report:add("bad-diagram", line.span, "this is no state diagram, which starts with 'stateDiagram-v2'")
      return
    end
  end
  graph.report:add("bad-diagram", graph.root.span, "there is no 'stateDiagram-v2' here")
end
