-- What a diagram shows, whatever its format: nested boxes and the arrows between them, after focus and depth.
-- No arrow joins a box to one inside it, or a box with others inside to itself, since no layout engine draws those
-- well. Such an arrow ends at a "proxy", a small box inside that bears the outer one's name.

local captions = require("diagram.captions")
local code = require("model.code")
local list = require("base.list")
local machine_model = require("model.machine")
local routes_of = require("diagram.routes")
local tree = require("base.tree")

---@class DiagramOptions
---@field focus? State only it, the states around it, and the far ends of its arrows
---@field depth? integer levels that are drawn below the root or the focus

---@class Box
---@field key string a word that is unique in the scene, whatever the state is called
---@field id? string
---@field shape "state"|"final"|"history"|"initial"|"any"|"return"|"proxy"|"members"|"member"|"port"
---@field name string[] its lines
---@field note? string
---@field captions Caption[]
---@field parent? Box
---@field children Box[]
---@field level integer how many boxes are around it
---@field initial_arrows Arrow[] those from its "initial" child
---@field state? State
---@field member? Member
---@field is_dashed? boolean a region of a parallel state, a proxy, or a member that is spawned
---@field is_context? boolean it lies outside the focus
---@field is_collapsed? boolean

---@class Arrow
---@field from Box
---@field to Box
---@field kind "move"|"push"|"return"|"initial"|"route"
---@field rows Row[]
---@field captions Caption[]
---@field id? string

---@class Scene
---@field root Box
---@field arrows Arrow[]

---@class SceneBuilder: Scene
---@field clock string
---@field focus State
---@field deepest number
---@field boxes table<State|string, Box> by state, and those that are no states by key
---@field shared table<string, Arrow> the arrows that rows of hidden states may join
---@field uses table<Row, integer>

---@param parent? Box
---@param box table
---@return Box
local function add_box(parent, box)
  box.parent, box.children, box.captions, box.level = parent, {}, {}, parent and parent.level + 1 or 0
  box.initial_arrows = {}
  if parent then
    table.insert(parent.children, box)
  end
  return box
end

---The one box of this shape in `parent`.
---@param scene SceneBuilder
---@param parent Box
---@param shape "initial"|"any"|"return"|"proxy"
---@return Box
local function marker(scene, parent, shape)
  local key, is_proxy = parent.key .. "_" .. shape, shape == "proxy"
  scene.boxes[key] = scene.boxes[key]
    or add_box(parent, { key = key, shape = shape, name = is_proxy and parent.name or { shape }, is_dashed = is_proxy })
  return scene.boxes[key]
end

---@param scene SceneBuilder
---@param state State
---@return boolean is_framed it is around the focus
local function is_frame(scene, state)
  return state ~= scene.focus and tree.contains(state, scene.focus)
end

---The state itself, or the collapsed one that hides it.
---@param scene SceneBuilder
---@param state any
---@return State
local function visible(scene, state)
  while state.depth > scene.deepest and tree.contains(scene.focus, state) do
    state = state.parent
  end
  return state
end

---@param scene SceneBuilder
---@param state State a visible one
---@return Box
local function box_of(scene, state)
  if not scene.boxes[state] then
    local is_context, around = not tree.contains(scene.focus, state), state.parent
    while is_context and around and not is_frame(scene, around) do
      around = around.parent
    end
    local hidden = not is_context and not state.history and state.depth == scene.deepest and state.last - state.index
    scene.boxes[state] = add_box(around and box_of(scene, around), {
      key = (state.history and "h" or "s") .. state.index,
      id = (state.history and "history-" or "state-") .. state.index,
      shape = state.history and "history" or state.final and "final" or "state",
      name = state.history and { state.history == "deep" and "H*" or "H" } or captions.name(state.name),
      note = captions.note(state, hidden or 0),
      state = state,
      is_context = is_context,
      is_collapsed = hidden and hidden > 0,
      is_dashed = around and around == state.parent and around.kind == "parallel" and not state.history,
    })
  end
  return scene.boxes[state]
end

---@param outer Box
---@param inner? Box
---@return boolean
local function encloses(outer, inner)
  while inner and inner ~= outer do
    inner = inner.parent
  end
  return inner ~= nil
end

---@param scene SceneBuilder
---@param arrow table
---@return Arrow
local function add_arrow(scene, arrow)
  local from, to = arrow.from, arrow.to
  arrow.from = from.children[1] and encloses(from, to) and marker(scene, from, "proxy") or from
  arrow.to = to.children[1] and encloses(to, from) and marker(scene, to, "proxy") or to
  table.insert(scene.arrows, arrow)
  if from.shape == "initial" then
    table.insert(from.parent.initial_arrows, arrow)
  end
  return arrow
end

---The arrows of an `initial`, of a history's default, or to the first child.
---@param scene SceneBuilder
---@param state State
local function add_defaults(scene, state)
  local is_implied = state.kind == "plain" or state.kind == "resumable"
  local initial = state.initial or { states = { is_implied and state.children[1] or nil }, action = {} }
  local seen = {}
  for _, target in ipairs(initial.states) do
    local shown = visible(scene, target)
    if not seen[shown] and (tree.contains(scene.focus, target) or is_frame(scene, target)) then
      local box, action = box_of(scene, state), initial.action
      seen[shown] = add_arrow(scene, {
        from = state.history and box or marker(scene, box, "initial"),
        to = box_of(scene, shown),
        kind = "initial",
        rows = {},
        captions = { action[1] and captions.plain("do " .. code.block(action, scene.clock)) },
      })
    end
  end
end

---@param scene SceneBuilder
---@param row Row
---@return Box
local function origin(scene, row)
  local box = box_of(scene, visible(scene, row.owner))
  return row.is_any and box.children[1] and marker(scene, box, "any") or box
end

---@param scene SceneBuilder
---@param row Row
---@param caption Caption
---@param to Box
---@param is_hidden boolean one of its ends is inside a collapsed state
local function add_row_arrow(scene, row, caption, to, is_hidden)
  local from, kind = origin(scene, row), assert(row.target).kind
  local key = from.key .. " " .. to.key .. " " .. kind
  local shared = is_hidden and scene.shared[key]
  if not shared then
    local arrow = add_arrow(scene, { from = from, to = to, kind = kind, rows = { row }, captions = { caption } })
    scene.shared[key] = is_hidden and arrow or scene.shared[key]
  elseif shared.rows[#shared.rows] ~= row then
    table.insert(shared.rows, row)
  end
end

---@param scene SceneBuilder
---@param row Row
---@param priority? integer
local function add_row(scene, row, priority)
  local owner, target = row.owner, row.target
  local shown = visible(scene, owner)
  local applies = tree.contains(scene.focus, owner) or is_frame(scene, owner)
  local function caption()
    local made = captions.row(row, shown == owner and priority or nil)
    if row.is_any and origin(scene, row).shape ~= "any" then
      table.insert(made.lines, 1, { text = "any" })
    end
    return made
  end
  if not target or target.kind == "keep" then
    if applies and shown == owner then
      table.insert(origin(scene, row).captions, caption())
    end
    return
  elseif target.kind == "return" and applies then
    local box = box_of(scene, shown)
    add_row_arrow(scene, row, caption(), marker(scene, box.parent or box, "return"), shown ~= owner)
  end
  for _, state in ipairs(target.states) do
    local arrival = visible(scene, state)
    local is_hidden = shown ~= owner or arrival ~= state
    if (applies or tree.contains(scene.focus, state)) and not (shown ~= owner and arrival == shown) then
      add_row_arrow(scene, row, caption(), box_of(scene, arrival), is_hidden)
    end
  end
end

---@param scene SceneBuilder
---@param rows Row[]
local function add_block(scene, rows)
  local written = list.filter(rows, function(row)
    return not row.original
  end)
  for place, row in ipairs(written) do
    add_row(scene, row, written[2] and place)
  end
end

---The members, and the routes between them. Beside states they get a frame of their own.
---@param scene SceneBuilder
---@param machine Machine
local function add_members(scene, machine)
  local is_whole = scene.focus == machine.root
  local routes = list.filter(routes_of(machine), function(route)
    return tree.contains(scene.focus, route.state) or route.row and is_frame(scene, route.state)
  end)
  if not (is_whole or routes[1]) then
    return
  end
  local frame = scene.root.children[1]
      and add_box(scene.root, { key = "members", shape = "members", name = { "members" } })
    or scene.root
  local boxes, between = {}, {}
  local function box_at(place)
    if not boxes[place] then
      boxes[place] = add_box(frame, type(place) == "table" and {
        key = "m" .. place.index,
        id = "member-" .. place.index,
        shape = "member",
        name = captions.name(place.name),
        note = captions.member(place),
        member = place,
        is_dashed = place.is_spawned,
      } or { key = place, shape = "port", name = place == "owner" and scene.root.name or { place } })
      boxes[place].captions = captions.contents(place, machine)
    end
    return boxes[place]
  end
  for _, place in ipairs(is_whole and list.join({ "events" }, machine.members, { "outputs" }) or {}) do
    if type(place) == "table" or captions.contents(place, machine)[1] then
      box_at(place)
    end
  end
  for _, route in ipairs(routes) do
    local from, to = box_at(route.from), box_at(route.to)
    local key = from.key .. "_" .. to.key
    if not between[key] then
      between[key] = { from = from, to = to, kind = "route", id = "route-" .. key, routes = {} }
      add_arrow(scene, between[key])
    end
    table.insert(between[key].routes, route)
  end
  for _, arrow in pairs(between) do
    arrow.captions, arrow.rows = captions.routes(arrow.routes)
  end
end

---@param scene SceneBuilder
---@param row Row
---@return string
local function next_id(scene, row)
  local use = (scene.uses[row] or 0) + 1
  scene.uses[row] = use
  return "row-" .. row.index .. (use > 1 and "-" .. use or "")
end

---@param scene SceneBuilder
---@param items Caption[]
---@param except? Row
local function name_captions(scene, items, except)
  for _, caption in ipairs(items) do
    caption.id = caption.row and caption.row ~= except and next_id(scene, caption.row) or nil
  end
end

---@param scene SceneBuilder
---@param box Box
local function name_rows_within(scene, box)
  name_captions(scene, box.captions)
  for _, child in ipairs(box.children) do
    name_rows_within(scene, child)
  end
end

---@param machine Machine
---@param options? DiagramOptions
---@return Scene
return function(machine, options)
  options = options or {}
  local is_stateless = machine.states[1] and machine.states[1].is_implied
  local focus = not is_stateless and options.focus or machine.root
  local states = is_stateless and { machine.root } or machine_model.all_states(machine)
  local deepest = focus.depth + (options.depth or math.huge)
  local scene = { clock = machine.clock, focus = focus, deepest = deepest, boxes = {}, shared = {}, uses = {} }
  scene.root, scene.arrows = box_of(scene, machine.root), {}
  local drawn = list.filter(states, function(state)
    return tree.contains(focus, state) and state.depth <= deepest or is_frame(scene, state)
  end)
  for _, state in ipairs(drawn) do
    local box = box_of(scene, state)
    box.captions = box.is_context and {} or captions.facts(state, machine.clock)
  end
  for _, state in ipairs(drawn) do
    if state.depth < deepest and not is_stateless then
      add_defaults(scene, state)
      for _, history in ipairs(tree.contains(focus, state) and state.histories or {}) do
        box_of(scene, history)
        add_defaults(scene, history)
      end
    end
  end
  for _, state in ipairs(states) do
    add_block(scene, state.any_rows)
    add_block(scene, state.rows)
  end
  for _, arrow in ipairs(scene.arrows) do
    arrow.id = arrow.rows[1] and next_id(scene, arrow.rows[1])
    arrow.captions = arrow.rows[2] and captions.merged(arrow.rows) or arrow.captions
    name_captions(scene, arrow.captions, arrow.rows[1])
  end
  name_rows_within(scene, scene.root)
  local of_states = #scene.arrows
  if machine.members[1] then
    add_members(scene, machine)
  end
  for place = of_states + 1, #scene.arrows do
    name_captions(scene, scene.arrows[place].captions)
  end
  return scene
end
