-- The expectations by which a replay checks that it does what the target did.

local commands = require("recording.commands")
local instances = require("model.instances")
local list = require("base.list")
local scalars = require("model.scalars")
local text = require("syntax.text")
local types = require("base.types")
local value = require("base.value")
local wording = require("script.wording")

local expected = {}

local MOST_PARTS = 16

---@param var { name: string, type: Type }
---@param held Value
---@return string? expectation
local function expect_value(var, held)
  local shown = commands.literal(held, var.type)
  if var.type.kind == "ptr" and type(held) ~= "table" or held ~= held then
    return ("expect %s %s %s"):format(var.name, held and "!=" or "==", held ~= held and var.name or "null")
  end
  return shown and ("expect %s == %s"):format(var.name, shown)
end

---@param party Party
---@param is_replaced table<Party, boolean>
---@return boolean
local function is_gone(party, is_replaced)
  return is_replaced[party] or party.outer ~= nil and is_gone(party.outer, is_replaced)
end

---Expects what the call changed last in arrays and structs, behind pointers, and in members.
---@param step RecordedStep
---@return string[]
local function expect_parts(step)
  local found, is_settled, is_replaced = {}, {}, {}
  local function settle(record, name, type, held)
    if not is_settled[name] and (record.what == "changed" or record.what == "stored") then
      found[#found + 1] = expect_value({ name = name, type = type }, held)
    end
    is_settled[name] = true
  end
  local last = list.index(
    list.map(step.records, function(record)
      return record.what
    end),
    "checkpoint"
  )
  for place = last or #step.records, 1, -1 do
    local record = step.records[place]
    local way = not is_gone(record.of, is_replaced) and instances.prefix(record.of)
    if found[MOST_PARTS] then
      break
    elseif record.what == "spawned" then
      is_replaced[instances.inside(record.of, record.member, record.index)] = true
    elseif record.values and (record.struct or way) then
      local name, type = commands.subject(record)
      for index = #record.values, 1, -1 do
        if found[MOST_PARTS] then
          break
        end
        local scalar = scalars.at(type, record.first + index - 1) --[[@as Scalar]]
        settle(
          record,
          (record.var and way or "") .. name .. scalars.spell(type, scalar.path),
          scalar.type,
          record.values[index]
        )
      end
    elseif way and record.of.outer and record.var then
      settle(record, way .. record.var.name, record.var.type, record.value)
    elseif way and record.of.outer and record.leaves and not is_settled[record.of] then
      local leaf = record.result == types.results.running and record.leaves[#record.leaves]
      found[#found + 1] = leaf and not leaf.is_implied and ("expect in(%s%s)"):format(way, text.name(leaf.name)) or nil
      is_settled[record.of] = true
    end
  end
  return list.reversed(found)
end

---@param step RecordedStep
---@param known RecordedState
---@return string[]
local function expect_changes(step, known)
  local machine, found = step.outermost.machine, {}
  local function active(leaves)
    return table.concat(list.join({ "expect active" }, list.map(list.names(leaves), text.name)), " ")
  end
  -- A bare `expect active` would mean the variable.
  local is_sayable = step.leaves[1] or not list.index(list.names(machine.root.vars), "active")
  if step.leaves ~= known.leaves and is_sayable and active(step.leaves) ~= active(known.leaves) then
    found[1] = active(step.leaves)
  end
  found[#found + 1] = step.result ~= known.result and "expect result " .. types.result.members[step.result + 1] or nil
  for _, var in ipairs(step.values ~= known.values and machine.root.vars or {}) do
    local held, before = step.values[var], known.values[var]
    found[#found + 1] = held ~= before and (held == held or before == before) and expect_value(var, held) or nil
  end
  for _, status in ipairs(machine.statuses) do
    local is_on = step.statuses[status]
    found[#found + 1] = is_on ~= known.statuses[status] and ("expect %s == %s"):format(status.name, is_on or false)
      or nil
  end
  return found
end

---@param outputs { output: Output, args: Value[] }[]
---@return string
function expected.outputs(outputs)
  return "expect emitted "
    .. table.concat(
      list.map(outputs, function(each)
        -- Without arguments it may have any.
        local has_literals = #each.args
          == #list.map(each.output.params, function(param, place)
            return not param.type.is_data
                and param.type.kind ~= "ptr"
                and commands.literal(each.args[place], param.type)
              or nil
          end)
        return has_literals and wording.event(each.output, each.args, commands.literal) or text.name(each.output.name)
      end),
      " "
    )
end

---@param step RecordedStep
---@param known RecordedState what the script has set or expected so far
---@param keeps_outputs boolean
---@return string[]
function expected.after(step, known, keeps_outputs)
  local moves, row = {}, nil
  for _, happening in ipairs(step.happenings) do
    local sign = happening.what == "enter" and "+" or happening.what == "exit" and "-"
    moves[#moves + 1], row = sign and sign .. text.name(happening.state.name) or nil, happening.row or row
  end
  local outputs = list.filter(step.records, function(record)
    return record.what == "emit" and not record.of.outer
  end)
  return list.join(
    { step.outcome and step.command.tag ~= "request" and "expect outcome " .. step.outcome or nil },
    { row and "expect fired " .. value.quote(row.label or row.text) },
    { moves[1] and "expect trace " .. table.concat(moves, " ") },
    { outputs[1] and not keeps_outputs and expected.outputs(outputs) or nil },
    expect_changes(step, known),
    expect_parts(step)
  )
end

return expected
