-- Lays out the hierarchy: a node per state, a slot per concurrent region, and the cells that remember children.

local list = require("base.list")
local machine_model = require("model.machine")
local plans = require("plan.plan")

local nodes = {}

---@param state State
---@param parent? Node
---@return Node
local function new_node(state, parent)
  local node = { name = parent and state.name or "(root)", span = state.span, parent = parent, depth = state.depth }
  node.index, node.last, node.kind, node.final, node.history =
    state.index, state.last, state.kind, state.final, state.history
  node.children, node.histories, node.fields, node.procs, node.rules, node.any_rules = {}, {}, {}, {}, {}, {}
  if #state.children == 0 then
    node.kind = "plain"
  end
  return node
end

---@param node Node
---@param slot integer
local function assign_slots(node, slot)
  node.slot, node.width = slot, 0
  for _, child in ipairs(node.children) do
    local offset = node.kind == "parallel" and node.width or 0
    assign_slots(child, slot + offset)
    node.width = math.max(node.width, offset + child.width)
  end
  node.width = math.max(node.width, 1)
end

---Gives a cell to each region that can be resumed, in document order, then to each history its copies of them.
---@param plan Plan
local function assign_memory(plan)
  local function add(region, history)
    plan.memory[#plan.memory + 1] = { index = #plan.memory + 1, region = region, history = history }
    return plan.memory[#plan.memory]
  end
  local kept_until = -1
  for _, node in ipairs(plans.nodes(plan)) do
    for _, history in ipairs(node.histories) do
      kept_until = math.max(kept_until, history.history == "deep" and node.last or node.index)
    end
    local is_resumed = node.kind == "resumable" or plan.uses.resumes and node.parent and node.kind ~= "parallel"
    if #node.children > 0 and (is_resumed or node.index <= kept_until) then
      node.memory = add(node)
    end
  end
  local region_cells = #plan.memory
  for _, history in ipairs(plan.histories) do
    local owner = history.parent --[[@as Node]]
    history.memory = add(owner, history)
    for index = owner.memory.index + 1, history.history == "deep" and region_cells or 0 do
      if plan.memory[index].region.index > owner.last then
        break
      end
      add(plan.memory[index].region, history)
    end
  end
  plan.uses.memory = #plan.memory > 0
end

---@param machine Machine
---@param plan Plan
---@return table<State, Node>
function nodes.build(machine, plan)
  local node_of, states = {}, list.join(machine_model.all_states(machine), machine.histories)
  for _, state in ipairs(states) do
    local parent = state.parent and node_of[state.parent]
    local node = new_node(state, parent)
    node_of[state] = node
    if parent then
      table.insert(state.history and parent.histories or parent.children, node)
      table.insert(state.history and plan.histories or plan.states, node)
      plan.leaves[#plan.leaves + 1] = not state.history and #state.children == 0 and node or nil
    end
  end
  for _, state in ipairs(states) do
    node_of[state].initial = list.map(state.initial and state.initial.states or {}, function(target)
      return node_of[target]
    end)
  end
  plan.root = node_of[machine.root]
  assign_slots(plan.root, 0)
  assign_memory(plan)
  return node_of
end

---Puts states whose fields are never live together in one lane. Suspended states stay live, so with a push
---nothing is shared, and a crowd has a column for each field.
---@param plan Plan
function nodes.assign_lanes(plan)
  local function assign(node, lane)
    local shares = node.parent
      and node.fields[1]
      and not list.find(node.fields, function(field)
        return field.outlives_state
      end)
    node.lane = shares and lane or nil
    local first = shares and lane + 1 or lane
    local free = first
    for _, child in ipairs(node.children) do
      free = math.max(free, assign(child, node.kind == "parallel" and free or first))
    end
    return free
  end
  if not plan.uses.push and not plan.options.crowd then
    assign(plan.root, 0)
  end
end

return nodes
