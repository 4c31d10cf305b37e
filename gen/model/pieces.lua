-- What a machine holds between calls, beyond its machine-level variables and its active states. A checkpoint gives each
-- such piece by its number, and a script's `restore` by its kind and by the name of what it belongs to.

local hash = require("base.hash")
local identity = require("base.identity")
local list = require("base.list")
local machine_model = require("model.machine")
local numbering = require("model.numbering")
local types = require("base.types")

---The kinds, by subject:
---  a status: left, limited                  a state: elapsed, fresh, work, running, wait, owed
---  a variable of a state: set               a row: period, clock, fired, answered, ran
---@class HeldPiece
---@field number integer
---@field kind string
---@field subject any
---@field state? State that holds it, if it is no status's
---@field type? Type

---@class HeldPieces
---@field all table<integer, HeldPiece> by number
---@field of table<any, table<string, HeldPiece>> by subject and kind
---@field count integer

local pieces = {}

---The first numbers, as runtime/detent_recorder.h has them.
local FIXED = { "seed", "authority", "remember", "pushed", "deferred", "delayed", "request", "output" }

local remembered = numbering.remembered

---The tasks and waits of a state's tree.
---@param state State
---@return WorkNode[]
function pieces.leaves(state)
  local leaves = {}
  machine_model.each_work_node(state.work and state.work.tree, function(node)
    leaves[#leaves + 1] = node.name and node or nil
  end)
  return leaves
end

---@param row Row
---@return boolean
local function is_for_ticks(row)
  return row.duration ~= nil or row.trigger == "when" or row.results ~= nil and row.owner.work ~= nil
end

---@type fun(machine: Machine): HeldPieces
pieces.of = remembered(function(machine)
  local found = { all = {}, of = {}, count = 0 }
  local function add(applies, kind, subject, type, state)
    if applies then
      local piece = { number = found.count, kind = kind, subject = subject, type = type, state = state }
      found.all[found.count], found.count = piece, found.count + 1
      found.of[subject] = list.fill(found.of[subject] or {}, { [kind] = piece })
    end
  end
  for _, kind in ipairs(FIXED) do
    add(true, kind, machine)
  end
  for _, status in ipairs(machine.statuses) do
    add(status.is_timed, "left", status, types.u32)
    add(status.is_timed, "limited", status, types.bool)
  end
  for _, state in ipairs(machine_model.all_states(machine)) do
    local work = state.work
    add(true, "elapsed", state, types.u32, state)
    add(work or state.update[1] or state.after_work[1], "fresh", state, types.bool, state)
    add(work, "work", state, types.result, state)
    add(work and work.tree, "running", state, types.u32, state)
    add(work and work.tree, "wait", state, types.u32, state)
    add(work and work.machine, "owed", state, types.u32, state)
    for _, var in ipairs(state.parent and state.vars or {}) do
      add(true, "set", var, var.type, state)
    end
    for _, row in ipairs(machine_model.rows_of(state)) do
      add(row.duration, "period", row, types.u32, state)
      add(row.trigger == "every", "clock", row, machine_model.has_wide_clock(row) and types.u64 or types.u32, state)
      add(row.trigger == "after", "fired", row, types.bool, state)
      add(row.results and work, "answered", row, types.bool, state)
      add(is_for_ticks(row), "ran", row, types.bool, state)
    end
  end
  return found
end)

---A hash of what the numbers mean, in this machine and in those inside it. It is apart from the fingerprint, so that a
---dump can still be read after a state has gained a variable.
---@type fun(machine: Machine): integer
pieces.fingerprint = remembered(function(machine)
  local found, signature, parts = pieces.of(machine), numbering.new_signer(), list.names(machine.histories)
  for number = #FIXED, found.count - 1 do
    local piece = found.all[number]
    local leaves = piece.kind == "running" and table.concat(list.names(pieces.leaves(piece.subject)), " ") or ""
    parts[#parts + 1] = piece.kind .. signature({ name = piece.subject.name or "", type = piece.type }) .. leaves
  end
  for _, inner in ipairs(machine_model.inner_machines(machine)) do
    parts[#parts + 1] = ("%x"):format(pieces.fingerprint(inner))
  end
  return hash(table.concat(parts, "\n"))
end)

---What a script calls the rows and the leaves of a state, as a snapshot does.
---@type fun(state: State): table<"row"|"leaf", { names: table<any, string>, named: table<string, any> }>
pieces.naming = remembered(function(state)
  local function naming(subjects, identify)
    local found, identities = { names = {}, named = {} }, identify(subjects)
    for place, known in ipairs(identities) do
      found.names[subjects[place]], found.named[known.name] = known.name, subjects[place]
    end
    for place, known in ipairs(identities) do
      for _, old in ipairs(list.join(known.stated, known.implied)) do
        found.named[old.text or old] = found.named[old.text or old] or subjects[place]
      end
    end
    return found
  end
  local rows = list.filter(machine_model.rows_of(state), is_for_ticks)
  return { row = naming(rows, identity.of_rows), leaf = naming(pieces.leaves(state), identity.of_leaves) }
end)

return pieces
