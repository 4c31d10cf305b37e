-- Reads the lines that PlantUML and Mermaid have in common: states, arrows, descriptions and notes.

local list = require("base.list")
local names = require("import.names")

---@class DiagramReader
---@field graph DiagramGraph
---@field lines Name[] without comments, or space around them
---@field position integer of the next line
---@field notes { id: string?, lines: string[] }[]
---@field floating table<string, boolean> the ids of notes
---@field last? Vertex that was declared
local Reader = {}
Reader.__index = Reader

---@class Endpoint
---@field id? Name
---@field mark? "*"|"H"|"H*"
---@field kind? VertexKind
---@field span Span

local KINDS = {
  choice = "choice",
  junction = "choice",
  fork = "fork",
  join = "join",
  start = "start",
  ["end"] = "final",
  history = "history",
  ["history*"] = "deep",
  entrypoint = "entry",
  inputpin = "entry",
  expansioninput = "entry",
  exitpoint = "exit",
  outputpin = "exit",
  expansionoutput = "exit",
}
local STYLES = { "^%s*:::%s*[%w_,-]*[%w_]()", "^%s*#[^%s{]*[^%s{:]()", "^%s*%[%[.-%]%]()" }

---@return Name?
function Reader:next_line()
  self.position = self.position + 1
  return self.lines[self.position - 1]
end

---The lines up to one that ends them.
---@param opening Name
---@param closing string a pattern, in lower case
---@return string[]
function Reader:until_line(opening, closing)
  local texts = {}
  for line in self.next_line, self do
    if line.text:lower():find(closing) then
      return texts
    end
    texts[#texts + 1] = line.text
  end
  self.graph.report:add("bad-diagram", opening.span, "this is not closed")
  return texts
end

---@param text string
---@param id? string of the state that it is about, if not the machine
function Reader:note(text, id)
  table.insert(self.notes, { id = id, lines = names.lines((text:gsub("\\n", "\n"):gsub("<br%s*/?>", "\n"))) })
end

---Passes stereotypes, colours and classes.
---@param text string
---@param position integer
---@return integer position
---@return VertexKind?
local function past_styles(text, position)
  local kind
  repeat
    local before, word, after = position, text:match("^%s*<<%s*([^<>]*)>>()", position)
    if not word then
      word, after = text:match("^%s*%[%[(%a+)%]%]()", position)
    end
    kind = word and KINDS[word:lower():match("^%S*")] or kind
    for _, style in ipairs(STYLES) do
      after = after or text:match(style, position)
    end
    position = after or position
  until position == before
  return position, kind
end

---@param line Name
---@param position integer
---@return Name? id
---@return integer after
function Reader:id(line, position)
  local from, after = line.text:match('^%s*"()[^"]+"()', position)
  if from then
    return names.part(line, from, after - 2), after
  end
  from, after = line.text:match('^%s*()[^%s:{}<>%[%]#"|;-]+()', position)
  while from and self.graph.notation == "mermaid" and line.text:find("^%-[%w_]", after) do
    after = line.text:match("^%-[%w_]+()", after)
  end
  return from and names.part(line, from, after - 1), after or position
end

---@param line Name
---@param position integer
---@return Endpoint?
---@return integer after
function Reader:endpoint(line, position)
  local id, after = self:id(line, position)
  local from, mark, past = line.text:match(id and "^()%[(H%*?)%]()" or "^%s*()%[([*H]%*?)%]()", after)
  local rest, kind = past_styles(line.text, past or after)
  local span = id and id.span or mark and names.part(line, from, past - 1).span
  return span and mark ~= "**" and { id = id, mark = mark, kind = kind, span = span } or nil, rest
end

---@param endpoint Endpoint
---@param how? "initial"|"source"
---@param is_source? boolean
---@return Vertex
function Reader:vertex(endpoint, how, is_source)
  local graph, mark = self.graph, endpoint.mark
  local named = endpoint.id and graph:state(endpoint.id, not mark and how or nil)
  if mark then
    local kind = mark == "H" and "history" or mark == "H*" and "deep" or is_source and "initial" or "final"
    return graph:unnamed(kind, endpoint.span, named)
  end
  ---@cast named Vertex
  named.kind = endpoint.kind or named.kind
  return named
end

---@param line Name
---@param position integer
---@return Name|false|nil text after a colon; false if something else follows
local function text_at(line, position)
  local after = line.text:match("^%s*:()", position)
  local text = after and names.trimmed(names.part(line, after))
  if text then
    return text.text ~= "" and text or nil
  elseif line.text:find("^[%s;]*[^%s;']", position) then
    return false
  end
  return nil
end

---@param line Name
---@return boolean is_one
function Reader:arrow(line)
  local first, position = self:endpoint(line, 1)
  local back, style, after = line.text:match("^%s*(<?)(%-+%a*%b[]%a*%-*)()", position)
  if not style then
    back, style, after = line.text:match("^%s*(<?)(%-+%a*%-*)()", position)
  end
  local ahead = after and line.text:match("^>[ox]?%f[%s]", after) or after and line.text:match("^>", after)
  if not (first and style) or (back == "") == (ahead == nil) then
    return false
  end
  local second, rest = self:endpoint(line, after + #(ahead or ""))
  local text = text_at(line, rest)
  if not second or text == false then
    return false
  end
  first, second = ahead and first or second, ahead and second or first
  if self.floating[(first.id or {}).text] or self.floating[(second.id or {}).text] or style:find("hidden") then
    return true
  end
  local source = self:vertex(first, self.graph.notation == "mermaid" and "source" or nil, true)
  local target = self:vertex(second, source.kind == "initial" and "initial" or nil)
  if source == target and text and text.text:lower():find("^internal%s*:") then
    table.insert(source.texts, text)
  else
    self.graph:connect(source, target, line.span, text)
  end
  return true
end

---@param line Name
---@return boolean is_one
function Reader:declaration(line)
  local text, start = line.text, line.text:match("^[Ss]tate%s+()")
  local id, position = self:id(line, start or #text + 1)
  if not id then
    return false
  end
  local title, alias = nil, text:match("^%s+as%s+()", position)
  if alias then
    local other, after = self:id(line, alias)
    local is_title_last = text:find('^"', alias) and not text:find('^"', start)
    id, title, position = is_title_last and id or other, is_title_last and other or id, after
  end
  local rest, kind = past_styles(text, position)
  local inside = text:match("^%s*{()", rest) or text:match("^%s+begin$", rest) and #text + 1
  if not inside and rest > #text and (self.lines[self.position] or {}).text == "{" then
    inside, self.position = rest, self.position + 1
  end
  local description = not inside and text_at(line, rest)
  if not id or not inside and description == false then
    return false
  end
  local vertex = self.graph:state(id, inside and "opened" or "declared")
  vertex.kind, self.last = kind or vertex.kind, vertex
  vertex.texts[#vertex.texts + 1] = description or nil
  if title and title.text:lower() == "$parent_alias" then
    vertex.is_alias = true
  elseif title and title.text ~= id.text then
    self:note(title.text, vertex.id)
  end
  if inside then
    self.graph:enter(vertex, line.span)
    local closing = text:match("()}$")
    local inner = names.trimmed(names.part(line, inside, closing and closing - 1))
    if inner.text ~= "" and not self:arrow(inner) then
      self:misread(inner)
    elseif closing then
      self.graph:leave(line.span)
    end
  end
  return true
end

---@param line Name
---@return boolean is_one
function Reader:annotation(line)
  local rest = line.text:match("^[Nn]ote%s+(.*)$")
  if not rest then
    return false
  end
  local floating, id = rest:match('^"(.*)"%s+as%s+([%w_]+)')
  id = id or rest:match("^as%s+([%w_]+)")
  self.floating[id or ""] = true
  local head, text = rest:match("^([^:]*):(.*)$")
  text = floating or text or table.concat(self:until_line(line, "^end%s*note$"), "\n")
  local arrow = (head or rest):find("o[nf] link%f[%W]") and self.graph.arrows[#self.graph.arrows]
  self:note(text, not id and ((head or rest):match('^%a+%s+of%s+"?([^%s"]+)') or (self.last or {}).id) or nil)
  if arrow then
    list.extend(arrow.notes, table.remove(self.notes).lines)
  end
  return true
end

---A state's name, alone or with a description.
---@param line Name
---@return boolean is_one
function Reader:description(line)
  local endpoint, position = self:endpoint(line, 1)
  local text = text_at(line, position)
  if not (endpoint and endpoint.id) or endpoint.mark or text == false then
    return false
  end
  local texts = self:vertex(endpoint).texts
  texts[#texts + 1] = text or nil
  return true
end

---@param line Name
function Reader:misread(line)
  self.graph.report:add("bad-diagram", line.span, "this line is no state, arrow, description or note")
end

---@param own fun(reader: DiagramReader, line: Name): any reads a line that only this notation has
function Reader:read_all(own)
  local graph = self.graph
  for line in self.next_line, self do
    local text = line.text
    if graph.report:is_full() then
      break
    elseif text == "}" or text == "};" or text:find("^end%s*state$") then
      graph:leave(line.span)
    elseif text:find("^%-%-+$") or text:find("^||+$") then
      graph:divide()
    elseif text ~= "" and not (self:arrow(line) or self:declaration(line) or self:annotation(line)) then
      if not (own(self, line) or self:description(line)) then
        self:misread(line)
      end
    end
  end
  for _, note in ipairs(self.notes) do
    list.extend((graph.by_id[note.id] or graph.root).notes, note.lines)
  end
end

---@param graph DiagramGraph
---@param lines Name[]
---@return DiagramReader
return function(graph, lines)
  return setmetatable({ graph = graph, lines = lines, position = 1, notes = {}, floating = {} }, Reader)
end
