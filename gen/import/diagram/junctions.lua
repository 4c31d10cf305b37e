-- Turns forks and joins into parallel states, and into arrows that enter or leave several regions at once.

local list = require("base.list")

-- Each is worked out from all the states around it.
local MOST_LOOSE_FORKS = 100
local STAYING = list.words("initial final history deep")

---@param graph DiagramGraph
---@param vertices Vertex[]
---@return Vertex around the innermost state that holds them all
---@return boolean are_apart each lies in another of its children
local function common_parent(graph, vertices)
  local around = vertices[1].parent --[[@as Vertex]]
  for _, vertex in ipairs(vertices) do
    while not graph.child_towards(around, vertex) do
      around = assert(around.parent)
    end
  end
  local seen = {}
  for _, vertex in ipairs(vertices) do
    local child = assert(graph.child_towards(around, vertex))
    if seen[child] then
      return around, false
    end
    seen[child] = true
  end
  return around, true
end

---@param graph DiagramGraph
---@param vertex Vertex
---@param parent? Vertex nil to take it out
local function move(graph, vertex, parent)
  local siblings = assert(vertex.parent).children
  table.remove(siblings, list.index(siblings, vertex))
  if parent then
    graph.adopt(parent, vertex)
  end
end

---@param arrows DiagramArrow[]
---@param side "source"|"target"
---@return Vertex[]
local function ends(arrows, side)
  return list.map(arrows, function(arrow)
    return arrow[side]
  end)
end

---Which branch of a fork each of the states around it belongs to: the one through which alone it is reached.
---@param graph DiagramGraph
---@param fork Vertex
---@param around Vertex
---@return table<Vertex, integer|false>
local function branch_numbers(graph, fork, around)
  local following, is_led_to, numbers = {}, {}, { [fork] = false }
  local starts = { outside = {} }
  for _, arrow in ipairs(graph.arrows) do
    local from, to = graph.child_towards(around, arrow.source), graph.child_towards(around, arrow.target)
    if to and from ~= to then
      is_led_to[to] = true
      if arrow.source ~= fork then
        local reached = from and (following[from] or {}) or starts.outside
        reached[#reached + 1], following[from or false] = to, reached
      end
    end
  end
  local function spread(waiting, number)
    while waiting[1] do
      local vertex = table.remove(waiting)
      if numbers[vertex] ~= false and numbers[vertex] ~= number then
        local own = numbers[vertex] == nil and not STAYING[vertex.kind] and number
        numbers[vertex] = own
        if own == number then
          list.extend(waiting, following[vertex])
        else
          spread(list.join(following[vertex]), false)
        end
      end
    end
  end
  for _, child in ipairs(around.children) do
    starts.outside[#starts.outside + 1] = not is_led_to[child] and child or nil
  end
  spread(starts.outside, false)
  for number, arrow in ipairs(fork.arrows) do
    spread({ graph.child_towards(around, arrow.target) }, number)
  end
  return numbers
end

---A fork into plain states becomes a parallel state, with a region for each branch.
---@param graph DiagramGraph
---@param fork Vertex
---@param around Vertex
---@return boolean is_done
local function make_regions(graph, fork, around)
  local numbers, regions = branch_numbers(graph, fork, around), {}
  for number, arrow in ipairs(fork.arrows) do
    if numbers[graph.child_towards(around, arrow.target)] ~= number then
      return false
    end
  end
  if fork.parent ~= around then
    move(graph, fork, around)
  end
  for number, arrow in ipairs(fork.arrows) do
    regions[number] = graph:invent(fork.id .. "_" .. number, fork, arrow.span)
    arrow.source = graph:invent(regions[number].id .. "_start", regions[number], arrow.span, "initial")
    arrow.source.arrows = { arrow }
  end
  around.children = list.filter(around.children, function(child)
    if numbers[child] then
      graph.adopt(regions[numbers[child]], child)
    end
    return not numbers[child]
  end)
  fork.kind, fork.arrows = "parallel", {}
  return true
end

---A fork into the regions of one state is left by one arrow.
---@param graph DiagramGraph
---@param fork Vertex
local function merge_arrows(graph, fork)
  local first, actions = fork.arrows[1], {}
  for _, arrow in ipairs(fork.arrows) do
    list.extend(actions, arrow.label.actions)
    if arrow.label.events and arrow.text then
      graph.report:add("passed-over", arrow.text.span, "an arrow out of a fork waits for no event, so this is a note")
      table.insert(fork.notes, arrow.text.text)
    end
    list.extend(fork.notes, arrow.notes)
  end
  first.also = table.move(ends(fork.arrows, "target"), 2, #fork.arrows, 1, {})
  first.label, first.notes, fork.kind, fork.arrows = { actions = actions }, {}, "choice", { first }
end

---@param graph DiagramGraph
---@param fork Vertex
---@param may_be_loose boolean
---@return boolean is_loose its targets lie in no regions
local function resolve_fork(graph, fork, may_be_loose)
  local around, are_apart = common_parent(graph, ends(fork.arrows, "target"))
  local waiting = list.find(fork.arrows, function(arrow)
    return arrow.label.guard or arrow.label.trigger or arrow.label.is_default
  end)
  if waiting then
    graph.report:add("untranslatable", waiting.span, "a fork takes all its arrows, so none has a guard or a time")
  elseif are_apart and around.kind == "parallel" then
    merge_arrows(graph, fork)
    return false
  elseif not may_be_loose then
    graph.report:add("too-large", fork.span, "at most %d forks may lead to states outside regions", MOST_LOOSE_FORKS)
  elseif not (are_apart and make_regions(graph, fork, around)) then
    graph.report
      :add("untranslatable", fork.span, "the branches of this fork are not apart: each needs states of its own")
      :help("put them in the regions of one state, with '--' between")
  end
  return true
end

---A join's arrows leave the parallel state once each region has come to it.
---@param graph DiagramGraph
---@param join Vertex
---@param parallel Vertex
local function resolve_join(graph, join, parallel)
  local awaited = list.map(join.incoming, function(arrow, number)
    local source = arrow.source
    if arrow.text or arrow.notes[1] or source.children[1] or source.kind ~= "state" then
      arrow.target = graph:invent(join.id .. "_" .. number, assert(graph.child_towards(parallel, source)), arrow.span)
      return arrow.target
    end
    table.remove(source.arrows, list.index(source.arrows, arrow))
    return source
  end)
  for _, arrow in ipairs(join.arrows) do
    arrow.source, arrow.requires, arrow.notes = parallel, awaited, list.join(join.notes, arrow.notes)
    table.insert(parallel.arrows, arrow)
  end
  move(graph, join, nil)
end

---@param graph DiagramGraph
return function(graph)
  local all, loose, errors = list.join(graph.vertices), 0, graph.report.errors
  for _, vertex in ipairs(all) do
    if vertex.kind == "fork" and vertex.arrows[2] then
      loose = loose + (resolve_fork(graph, vertex, loose < MOST_LOOSE_FORKS) and 1 or 0)
    end
  end
  for _, vertex in ipairs(graph.report.errors == errors and all or {}) do
    if vertex.kind == "fork" or vertex.kind == "join" then
      local around, are_apart = graph.root, false
      if vertex.incoming[2] and vertex.arrows[1] then
        around, are_apart = common_parent(graph, ends(vertex.incoming, "source"))
      end
      if are_apart and around.kind == "parallel" and around ~= vertex.parent then
        resolve_join(graph, vertex, around)
      elseif vertex.kind == "join" and vertex.incoming[2] and vertex.arrows[1] then
        graph.report
          :add("untranslatable", vertex.span, "this join waits for states that are never active together")
          :help("they belong in different regions of one state; to merge arrows, use <<choice>>")
      else
        vertex.kind = "choice"
      end
    end
  end
end
