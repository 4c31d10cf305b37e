-- Resolves a benchmark's hierarchy into what a careful programmer would write for each leaf and event, as plain C.
-- It knows only what benchmarks use. The regions of a parallel machine must not share variables or rows.

local list = require("base.list")
local tree = require("base.tree")

local flatten = {}

function flatten.c_type(type)
  assert(type.kind == "int", "a benchmark's variables and parameters are integers")
  return ("%sint%d_t"):format(type.signed and "" or "u", type.bits)
end

local SPELLINGS = { ["and"] = "&&", ["or"] = "||", ["not"] = "!" }

local function expression(node)
  local operands, op = list.map(node.operands or {}, expression), SPELLINGS[node.op] or node.op
  if node.tag == "const" then
    return tostring(node.value)
  elseif node.tag == "var" then
    return "m->" .. node.var.name
  elseif node.tag == "cast" then
    return node.explicit and ("(%s)%s"):format(flatten.c_type(node.type), operands[1]) or operands[1]
  elseif node.tag == "unary" then
    return ("(%s%s)"):format(op, operands[1])
  elseif node.tag == "call" then
    return ("baseline_hook_%s(%s)"):format(node.callee.name, table.concat(list.join({ "m" }, operands), ", "))
  end
  assert(node.tag == "binary" or node.tag == "logical", "the baselines do not know the expression " .. node.tag)
  return "(" .. table.concat(operands, " " .. op .. " ") .. ")"
end

local function add_block(code, block)
  for _, node in ipairs(block) do
    assert(node.tag == "assign" or node.tag == "evaluate", "the baselines do not know the statement " .. node.tag)
    code[#code + 1] = (node.var and ("m->%s = "):format(node.var.name) or "") .. expression(node.value) .. ";"
  end
  return code
end

--- Adds the entries on the way from `domain` through `target` to a leaf, and answers that leaf.
local function add_entries(code, domain, target)
  while target.children[1] do
    assert(target.kind == "plain", "the baselines know only plain states")
    target = target.initial and target.initial.states[1] or target.children[1]
  end
  for _, state in ipairs(list.reversed(tree.upwards(target, domain))) do
    add_block(code, state.enter)
  end
  return target
end

--- The state inside which a row's move happens.
local function domain_of(row, target)
  local domain = tree.common_ancestor(row.target.reenter and row.owner.parent or row.owner, target.parent)
  assert(domain.kind ~= "parallel", "the baselines know only rows that stay in their regions")
  return domain
end

local function arm_of(leaf, row)
  local code, target = {}, row.target and row.target.states[1]
  local domain = target and domain_of(row, target)
  for _, state in ipairs(target and tree.upwards(leaf, domain) or {}) do
    add_block(code, state.exit)
  end
  add_block(code, row.action)
  local arrival = target and add_entries(code, domain, target)
  local guard = row.condition.value ~= true and expression(row.condition) or nil
  return { guard = guard, code = table.concat(code, " "), arrival = arrival }
end

--- The alternatives of a leaf for an event, or without one for a tick, in the order in which they are tried.
local function arms_of(leaf, event)
  local arms, updates = {}, {}
  for _, state in ipairs(tree.upwards(leaf)) do
    for _, row in ipairs(state.rows) do
      local is_decided = arms[1] and not arms[#arms].guard
      local matches = event and list.index(row.events, event) or not event and row.trigger == "when"
      arms[#arms + 1] = matches and not is_decided and arm_of(leaf, row) or nil
    end
    updates = list.join(state.update, updates)
  end
  arms[#arms + 1] = not event and updates[1] and { code = table.concat(add_block({}, updates), " ") } or nil
  return arms
end

--- Answers the code that starts the machine, and its regions. A machine without events has one cell a leaf, its tick.
function flatten.machine(machine)
  local root, start, regions = machine.root, {}, {}
  for _, var in ipairs(root.vars) do
    start[#start + 1] = ("m->%s = %s;"):format(var.name, expression(var.initial))
  end
  add_block(start, root.enter)
  for index, top in ipairs(root.kind == "parallel" and root.children or { root }) do
    local region = { field = top == root and "state" or "state" .. index, leaves = {}, number = {}, cells = {} }
    region.first = add_entries(start, root, top)
    for _, leaf in ipairs(machine.states) do
      if not leaf.children[1] and tree.contains(top, leaf) then
        region.number[leaf] = #region.leaves
        table.insert(region.leaves, leaf)
        region.cells[leaf] = list.map(machine.events[1] and machine.events or { false }, function(event)
          local arms = arms_of(leaf, event)
          return arms[1] and { event = event and event.index - 1 or 0, arms = arms }
        end)
      end
    end
    regions[index] = region
  end
  return table.concat(start, " "), regions
end

return flatten
