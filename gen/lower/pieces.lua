-- Tells each field which piece of the model it holds, for checkpoints and for a script's `restore`.

local list = require("base.list")
local machine_model = require("model.machine")
local numbering = require("model.numbering")
local pieces = require("model.pieces")

local OF_STATES = {
  ["#elapsed"] = "elapsed",
  ["#fresh"] = "fresh",
  ["#work"] = "work",
  ["#running"] = "running",
  ["#wait_left"] = "wait",
  ["#hosted_time"] = "owed",
}

---@param lowering Lowering
return function(lowering)
  local machine, plan = lowering.machine, lowering.plan
  local of, rows, places = pieces.of(machine).of, numbering.rows(machine), list.places(plan.rows)
  plan.pieces_fingerprint = pieces.fingerprint(machine)
  for _, lowered in ipairs(plan.statuses) do
    for kind, field in pairs({ left = lowered.left, limited = lowered.is_limited }) do
      field.piece = of[lowered.status][kind]
    end
  end
  for _, state in ipairs(machine_model.all_states(machine)) do
    for _, var in ipairs(state.parent and state.vars or {}) do
      lowering.read_of[var].var.piece = of[var].set
    end
    for _, field in ipairs(lowering.node_of[state].fields) do
      field.piece = field.piece
        or field.row and of[rows[places[field.row]]][field.part]
        or of[state][OF_STATES[field.key]]
    end
  end
end
