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

---A state inside a template's use takes the name of the use, and so has an old name for each of the use's too.
---@param name Name
---@param use? State
---@return Name[]?
function renames.of_state(name, use)
  if not (use and (use.was or name.was)) then
    return name.was
  end
  local found = {}
  for _, outer in ipairs(list.join({ { text = use.name } }, use.was)) do
    for _, own in ipairs(list.join({ name }, name.was)) do
      if (outer.span or own ~= name) and #found <= limits.old_names then
        found[#found + 1] = { text = outer.text .. "." .. own.text, span = own ~= name and own.span or outer.span }
      end
    end
  end
  return found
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
  renames.check(report, "a state", list.join(machine.states, machine.histories))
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
