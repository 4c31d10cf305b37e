-- Checks `was`: an old name must lead to one thing alone, or `load` could not tell what a snapshot means by it.

local limits = require("base.limits")
local list = require("base.list")
local machine_model = require("model.machine")

local renames = {}

---@param report Report
---@param what string
---@param subjects Named[] all that a snapshot looks up among each other
function renames.check(report, what, subjects)
  local present, former = nil, {}
  for _, subject in ipairs(subjects) do
    for index, old in ipairs(subject.was or {}) do
      if not present then
        present = {}
        for _, each in ipairs(subjects) do
          present[each.name] = each
        end
      end
      if index > limits.old_names then
        report:add("too-large", old.span, "%s may have at most %d old names", what, limits.old_names)
        break
      elseif present[old.text] then
        report
          :add("duplicate", old.span, "'%s' cannot be an old name, since %s still has it", old.text, what)
          :note(present[old.text].span, "it is here")
          :help("a snapshot could mean either; give that one a name that was never used")
      elseif former[old.text] then
        report
          :add("duplicate", old.span, "'%s' is already an old name of '%s'", old.text, former[old.text].name)
          :note(former[old.text].span, "it is here")
      end
      former[old.text] = former[old.text] or { name = subject.name, span = old.span }
    end
  end
end

---@class OldName: Name
---@field is_guess? boolean it counts only if no other state has or claims it

---Adds each of some names, after the present name and the old names of a prefix.
---@param found OldName[]
---@param names Name[]
---@param prefix? Prefix
---@param is_guess? boolean
local function add_prefixed(found, names, prefix, is_guess)
  for _, outer in ipairs(prefix and list.join({ { text = prefix.state.name } }, prefix.state.was) or { {} }) do
    for _, own in ipairs(names) do
      if (outer.span or own.span) and #found <= limits.old_names then
        local text = (outer.text and outer.text .. "." or "") .. own.text
        found[#found + 1] = { text = text, span = own.span or outer.span, is_guess = is_guess or outer.is_guess }
      end
    end
  end
end

---A state with a prefix has an old name for each of the prefix's too. Inside a scoped state, an old name may also be
---from before that was scoped, and its present name can only be.
---@param name Name
---@param prefix? Prefix
---@return OldName[]?
function renames.of_state(name, prefix)
  if not (prefix and (prefix.state.was or name.was)) then
    return name.was
  end
  local found, same, others = {}, {}, {}
  for _, old in ipairs(name.was or {}) do
    table.insert(prefix.is_scoped and old.text == name.text and same or others, old)
  end
  add_prefixed(found, list.join({ { text = name.text } }, others), prefix)
  if prefix.is_scoped then
    add_prefixed(found, same, prefix.outer)
    add_prefixed(found, others, prefix.outer, true)
  end
  return found
end

---@param states State[]
local function drop_ambiguous_guesses(states)
  local claims = {}
  for _, state in ipairs(states) do
    claims[state.name] = (claims[state.name] or 0) + 1
    for _, old in ipairs(state.was or {}) do
      claims[old.text] = (claims[old.text] or 0) + 1
    end
  end
  for _, state in ipairs(states) do
    state.was = state.was
      and list.filter(state.was --[=[@as OldName[]]=], function(old)
        return not old.is_guess or claims[old.text] == 1
      end)
  end
end

---@param label? Name
---@return Named?
local function as_named(label)
  return label and { name = label.text, span = label.span, was = label.was }
end

---@param report Report
---@param state State
local function check_labels(report, state)
  local rows = list.map(machine_model.rows_of(state), function(row)
    return not row.original and as_named(row.label_name) or nil
  end)
  renames.check(report, "a row of this state", rows)
  local leaves, seen = {}, {}
  machine_model.each_work_node(state.work and state.work.tree, function(node)
    local label = node.label
    if label and seen[label.text] then
      report
        :add("duplicate", label.span, "there is already a leaf labelled '%s'", label.text)
        :note(seen[label.text].span, "it is here")
    elseif label then
      seen[label.text], leaves[#leaves + 1] = label, as_named(label)
    end
  end)
  renames.check(report, "a leaf of this tree", leaves)
end

---@param report Report
---@param machine Machine
function renames.check_machine(report, machine)
  local states = list.join(machine.states, machine.histories)
  drop_ambiguous_guesses(states)
  renames.check(report, "a state", states)
  renames.check(report, "an event", machine.events)
  renames.check(report, "a status", machine.statuses)
  renames.check(report, "an authority", machine.authorities)
  for _, event in ipairs(machine.events) do
    renames.check(report, "a parameter", event.params)
  end
  for _, state in ipairs(machine_model.all_states(machine)) do
    renames.check(report, "a variable", state.vars)
    check_labels(report, state)
  end
end

return renames
