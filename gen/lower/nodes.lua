-- Lays out the hierarchy: a node per state, a slot per concurrent region, and the entries that remember children.

local list = require("base.list")
local machine_model = require("model.machine")
local plans = require("ir.plan")

local nodes = {}

---@param state State
---@param parent? Node
---@return Node
local function new_node(state, parent)
  return {
    name = parent and state.name or "(root)",
    span = state.span,
    was = state.was,
    parent = parent,
    depth = state.depth,
    index = state.index,
    last = state.last,
    kind = state.children[1] and state.kind or "plain",
    final = state.final,
    history = state.history,
    children = {},
    histories = {},
    fields = {},
    procs = {},
    invariants = {},
    rules = {},
    any_rules = {},
  }
end

---@param node Node
---@param slot integer
local function assign_slots(node, slot)
  node.slot, node.width, node.height = slot, 0, 0
  for _, history in ipairs(node.histories) do
    history.slot = slot
  end
  for _, child in ipairs(node.children) do
    local offset = node.kind == "parallel" and node.width or 0
    child.fork = node.kind == "parallel" and node or node.fork
    assign_slots(child, slot + offset)
    node.height = math.max(node.height, child.height + 1)
    node.width = math.max(node.width, offset + child.width)
  end
  node.width = math.max(node.width, 1)
end

---Gives an entry of `memory` to each region that can be resumed, in document order, then to each history its copies.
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
      node.number = state.history and #plan.histories or nil
      plan.leaves[#plan.leaves + 1] = not state.history and #state.children == 0 and node or nil
    end
  end
  for _, state in ipairs(states) do
    node_of[state].initial = state.initial and list.look_up(state.initial.states, node_of) or {}
  end
  plan.root = node_of[machine.root]
  assign_slots(plan.root, 0)
  assign_memory(plan)
  return node_of
end

return nodes
