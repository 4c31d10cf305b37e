-- The states and arrows of a diagram, gathered as its lines are read.

local limits = require("base.limits")
local list = require("base.list")
local names = require("import.names")

---@alias VertexKind "state"|"parallel"|"initial"|"start"|"final"|"history"|"deep"|"choice"|"entry"|"exit"|"fork"|"join"

---@class Vertex
---@field id string
---@field span Span
---@field kind VertexKind
---@field region? Region where it is written
---@field regions Region[] its own
---@field parent? Vertex once all is read
---@field children Vertex[] once all is read
---@field arrows DiagramArrow[] that leave it
---@field incoming DiagramArrow[]
---@field texts Name[] its descriptions
---@field notes string[]
---@field is_declared? boolean
---@field is_initial? boolean
---@field is_of_whole? boolean a history that is written with its state's name
---@field is_unnamed? boolean
---@field is_alias? boolean it stands for the state around it

---@class Region
---@field owner Vertex
---@field unnamed table<string, Vertex> by kind
---@field vertex? Vertex that stands for it, if it has any states

---@class DiagramArrow
---@field source Vertex
---@field target Vertex
---@field span Span
---@field text? Name
---@field label Label
---@field notes string[]
---@field also? Vertex[] the other targets of a fork
---@field requires? Vertex[] the states that a join waits for

---@class DiagramGraph
---@field report Report
---@field notation Notation
---@field root Vertex
---@field vertices Vertex[]
---@field arrows DiagramArrow[]
---@field by_id table<string, Vertex>
---@field open { region: Region, span: Span }[]
---@field namer Namer once all is read
---@field name? Name
---@field spellings? Spellings of a file of StateSmith, to which case means nothing: the first of each name
local Graph = {}
Graph.__index = Graph

local UNNAMED = { initial = "start", final = "done", history = "history", deep = "deep_history" }

---@param id string
---@param span Span
---@param kind VertexKind
---@return Vertex
function Graph:add(id, span, kind)
  local vertex = { id = id, span = span, kind = kind, regions = {}, children = {}, arrows = {}, incoming = {} }
  vertex.texts, vertex.notes = {}, {}
  table.insert(self.vertices, vertex)
  return vertex
end

---@param owner Vertex
---@param number? integer the next, by default
---@return Region
local function region_of(owner, number)
  number = number or #owner.regions + 1
  owner.regions[number] = owner.regions[number] or { owner = owner, unnamed = {} }
  return owner.regions[number]
end

---@return Region
function Graph:here()
  return self.open[#self.open].region
end

---@param region? Region
---@param outer Region|Vertex
---@return boolean
local function lies_in(region, outer)
  while region and region ~= outer and region.owner ~= outer do
    region = region.owner.region
  end
  return region ~= nil
end

---@param kind "state"|"event"
---@param name Name
---@return Name
function Graph:spelt(kind, name)
  local first = self.spellings and self.spellings[kind] or {}
  first[name.text:lower()] = first[name.text:lower()] or name.text
  return { text = first[name.text:lower()], span = name.span }
end

---A state lies where it is first named. Saying more of it in a block further in, or opening its own, moves it there.
---@param id Name
---@param how? "declared"|"opened"|"initial"|"source"
---@return Vertex
function Graph:state(id, how)
  id = self:spelt("state", id)
  local outer, last = id.text:match("^(.+)%.([^.]+)$")
  local vertex, here = self.by_id[id.text] or outer and self.by_id[outer] and self.by_id[last], self:here()
  if not vertex then
    vertex = self:add(id.text, id.span, "state")
    vertex.region, self.by_id[id.text] = here, vertex
  elseif how and vertex.region ~= here and not lies_in(here, vertex) then
    local is_inward, is_declaration = lies_in(here, vertex.region), how == "declared" or how == "opened"
    if is_inward and (how ~= "source" or not (vertex.is_initial or vertex.regions[1])) then
      vertex.region = here
    elseif is_declaration and not vertex.is_declared and (how == "opened" or not lies_in(vertex.region, here)) then
      vertex.region = here
    elseif is_declaration and not lies_in(vertex.region, here) then
      self.report
        :add("duplicate", id.span, "there is already a state named '%s', in another block", id.text)
        :note(vertex.span, "it is here")
    end
  end
  vertex.is_declared = vertex.is_declared or how == "declared" or how == "opened"
  vertex.is_initial = vertex.is_initial or how == "initial"
  return vertex
end

---`[*]`, `[H]` or `[H*]`, of which each block has its own.
---@param kind VertexKind
---@param span Span
---@param owner? Vertex
---@return Vertex
function Graph:unnamed(kind, span, owner)
  local region = owner and region_of(owner, 1) or self:here()
  if not region.unnamed[kind] then
    region.unnamed[kind] = list.fill(self:add(UNNAMED[kind], span, kind), { region = region, is_unnamed = true })
    region.unnamed[kind].is_of_whole = owner ~= nil
  end
  return region.unnamed[kind]
end

---@param source Vertex
---@param target Vertex
---@param span Span
---@param text? Name
---@return DiagramArrow
function Graph:connect(source, target, span, text)
  local arrow = { source = source, target = target, span = span, text = text, label = {}, notes = {} }
  table.insert(self.arrows, arrow)
  table.insert(source.arrows, arrow)
  table.insert(target.incoming, arrow)
  return arrow
end

---@param vertex Vertex
---@param span Span
function Graph:enter(vertex, span)
  if #self.open == limits.state_depth // 2 then
    self.report:add("too-large", span, "blocks may nest at most %d deep", limits.state_depth // 2 - 1)
  end
  self.open[#self.open + 1] = { region = region_of(vertex, 1), span = span }
end

function Graph:divide()
  self.open[#self.open].region = region_of(self:here().owner)
end

---@param span Span
function Graph:leave(span)
  if #self.open == 1 then
    self.report:add("bad-diagram", span, "this closes no block")
  else
    self.open[#self.open] = nil
  end
end

---@param parent Vertex
---@param vertex Vertex
function Graph.adopt(parent, vertex)
  vertex.parent = parent
  table.insert(parent.children, vertex)
end

---A state that the diagram does not name.
---@param base string
---@param parent Vertex
---@param span Span
---@param kind? VertexKind
---@return Vertex
function Graph:invent(base, parent, span, kind)
  local vertex = self:add(self.namer:invent(base), span, kind or "state")
  Graph.adopt(parent, vertex)
  return vertex
end

---Hands all that is said of StateSmith's `$parent_alias` to the state around it.
---@param alias Vertex
---@return boolean is_merged
function Graph:merge_alias(alias)
  local owner = assert(alias.region).owner
  if owner == self.root or owner.is_alias or alias.regions[1] then
    self.report:add("bad-diagram", alias.span, "'$parent_alias' stands inside a state, and holds none")
    return false
  end
  for _, arrow in ipairs(alias.arrows) do
    arrow.source, owner.arrows[#owner.arrows + 1] = owner, arrow
  end
  for _, arrow in ipairs(alias.incoming) do
    arrow.target, owner.incoming[#owner.incoming + 1] = owner, arrow
  end
  list.extend(owner.texts, alias.texts)
  list.extend(owner.notes, alias.notes)
  return true
end

---Gives each vertex its parent, and those without a name one. A state with several regions becomes parallel.
function Graph:close()
  for index = 2, #self.open do
    self.report:add("bad-diagram", self.open[index].span, "this block is not closed")
  end
  self.namer = names.namer(names.letter_key, list.sorted_keys(self.by_id))
  local written, is_filled =
    list.filter(self.vertices, function(vertex)
      return not (vertex.is_alias and self:merge_alias(vertex))
    end), {}
  for _, vertex in ipairs(written) do
    is_filled[vertex.region or false] = true
  end
  for _, owner in ipairs(written) do
    local regions = list.filter(owner.regions, function(region)
      return is_filled[region]
    end)
    if regions[1] and owner.kind ~= "state" then
      self.report:add("bad-diagram", owner.span, "'%s' is a point to pass through, so it holds no states", owner.id)
    end
    owner.kind = regions[2] and "parallel" or owner.kind
    for index, region in ipairs(regions) do
      local base = (owner == self.root and "region" or owner.id) .. "_" .. index
      region.vertex = regions[2] and self:invent(base, owner, owner.span) or owner
    end
  end
  for _, is_last in ipairs({ false, true }) do
    for _, vertex in ipairs(written) do
      local parent = vertex.region and (vertex.is_of_whole and vertex.region.owner or vertex.region.vertex)
      if parent and (vertex.is_unnamed == true and vertex.kind == "final") == is_last then
        Graph.adopt(parent, vertex)
        if vertex.is_unnamed then
          vertex.id = self.namer:invent((parent == self.root and "" or parent.id .. "_") .. vertex.id)
        end
      end
    end
  end
end

---@param vertex? Vertex
---@param outer Vertex
---@return Vertex? child of `outer` that is the vertex, or holds it
function Graph.child_towards(outer, vertex)
  while vertex and vertex.parent ~= outer do
    vertex = vertex.parent
  end
  return vertex
end

---@param span Span
---@param notation Notation
---@param report Report
---@return DiagramGraph
return function(span, notation, report)
  local graph = setmetatable({ report = report, notation = notation, vertices = {}, arrows = {}, by_id = {} }, Graph)
  graph.root = graph:add("", span, "state")
  graph.open = { { region = region_of(graph.root), span = span } }
  return graph
end
