-- What leads to what among an owner's members: each message, spawn and output, with the cause that the spec gives it.

local code = require("model.code")
local list = require("base.list")
local machine_model = require("model.machine")
local stmt = require("base.stmt")

---@alias RouteEnd Member|"events"|"outputs"|"owner"

---@class DrawnRoute
---@field from RouteEnd
---@field to RouteEnd
---@field cause string
---@field effect? string absent if the owner only takes an output
---@field state State in which it is written
---@field row? Row

---@alias RouteEffect { to: RouteEnd, text: string }

---@param node Stmt
---@return RouteEffect?
local function effect_of(node)
  if node.tag == "message" then
    local each = node.owned.is_array and not node.value and " (each)" or ""
    local index = node.value and "[" .. code.expression(node.value) .. "]." or ""
    return { to = node.owned, text = index .. node.inner.name .. each }
  elseif node.tag == "spawn" then
    return { to = node.owned, text = "spawn" }
  end
  return node.tag == "emit" and { to = "outputs", text = node.output.name } or nil
end

---What a block sends, spawns and emits, itself or through actions; each once.
---@param block Stmt[]
---@param of_actions table<Subroutine, RouteEffect[]>
---@return RouteEffect[]
local function effects_of(block, of_actions)
  local found, seen = {}, {}
  stmt.each(block, function(node)
    for _, effect in ipairs(node.tag == "evaluate" and of_actions[node.value.subroutine] or { effect_of(node) }) do
      seen[effect.to] = seen[effect.to] or {}
      found[#found + 1] = not seen[effect.to][effect.text] and effect or nil
      seen[effect.to][effect.text] = true
    end
  end)
  return found
end

---@param row Row
---@param is_raised table<Event, boolean>
---@return { from: RouteEnd, text: string }[]
local function causes_of(row, is_raised)
  local causes = list.map(row.events, function(event)
    local route = event.route
    if route and route.member then
      return { from = route.member, text = route.output and route.output.name or route.notice }
    end
    return { from = (route or is_raised[event]) and "owner" or "events", text = event.name }
  end)
  return causes[1] and causes or { { from = "owner", text = row.trigger_text } }
end

---A state's blocks outside its rows.
---@param state State
---@return { word: string, block: Stmt[] }[]
local function blocks_of(state)
  local blocks = {
    { word = "enter", block = state.enter },
    { word = "update", block = list.join(state.update, state.after_work) },
    { word = "exit", block = state.exit },
    { word = "discard", block = state.discard },
  }
  for _, each in ipairs(list.join({ state }, state.histories)) do
    blocks[#blocks + 1] = each.initial and { word = "initial", block = each.initial.action }
  end
  return blocks
end

---@param machine Machine
---@return DrawnRoute[] routes in the order written
return function(machine)
  local routes, of_actions, is_raised = {}, {}, {}
  for _, subroutine in ipairs(machine.subroutines) do
    of_actions[subroutine] = effects_of(subroutine.body, of_actions)
  end
  machine_model.each_stmt(machine, function(node)
    is_raised[node.tag == "raise" and node.event or false] = true
  end)
  for _, state in ipairs(machine_model.all_states(machine)) do
    local function add(cause, effects, row)
      local is_only_taken = not effects[1] and type(cause.from) == "table"
      for _, effect in ipairs(is_only_taken and { { to = "owner" } } or effects) do
        routes[#routes + 1] =
          { from = cause.from, to = effect.to, cause = cause.text, effect = effect.text, state = state, row = row }
      end
    end
    for _, each in ipairs(blocks_of(state)) do
      add({ from = "owner", text = each.word }, effects_of(each.block, of_actions))
    end
    for _, row in ipairs(machine_model.rows_of(state)) do
      local effects = effects_of(row.action, of_actions)
      for _, cause in ipairs(causes_of(row, is_raised)) do
        add(cause, effects, row.original or row)
      end
    end
  end
  return routes
end
