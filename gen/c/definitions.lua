-- Prints what a machine's calls can reach, each thing before its first use. Helpers that run nothing of the spec come
-- first, by name; then come the states' blocks and the handlers in the order of the spec; then the calls.

local data = require("c.data")
local list = require("base.list")
local statements = require("c.stmt")

---@alias Definition { subject: any, text: string?, needs: any[], has_lines: boolean?, place: integer }

---@param names Names
---@param subject any a procedure, a table, an enumeration or a type
---@return Definition
local function define(names, subject)
  local body = { names = names, needs = { subject.element } }
  local text = subject.body and statements.procedure(body, subject)
    or subject.entries and data.table(body, subject)
    or subject.items and data.enumeration(body, subject)
    or subject.private_name and data.record(names, subject)
  if not text and subject.plan then
    names.templates[subject.name] = subject
  end
  return { subject = subject, text = text, needs = body.needs, has_lines = body.has_lines }
end

---@param a Definition
---@param b Definition
---@return boolean
local function comes_before(a, b)
  local first, second = a.subject.rank or -1, b.subject.rank or -1
  if first == -1 and second == -1 and a.subject.name ~= b.subject.name then
    return a.subject.name < b.subject.name
  end
  return first < second or first == second and a.place < b.place
end

---@param names Names
---@return Definition[] in the order of the source; one that is declared ahead is there twice
return function(names)
  local defined, is_late, leading, ahead, pending = {}, {}, {}, {}, list.join(names.plan.roots)
  local function reach(subject)
    if not defined[subject] then
      local definition = define(names, subject)
      defined[subject], is_late[subject] = definition, subject.rank or subject.is_ahead
      for _, need in ipairs(definition.needs) do
        if need.is_ahead then
          table.insert(pending, need)
        else
          reach(need)
        end
        is_late[subject] = is_late[subject] or is_late[need] and not need.is_ahead
      end
      definition.place = #leading
      leading[#leading + 1] = subject.body and (subject.rank or not is_late[subject]) and definition or nil
    end
  end
  for _, root in ipairs(pending) do
    reach(root)
  end
  table.sort(leading, comes_before)

  local ordered, is_placed = {}, {}
  local function place(definition, is_due)
    local subject = definition.subject
    if subject.is_ahead and not is_due then
      ahead[#ahead + 1] = not is_placed[subject] and definition or nil
      ordered[#ordered + 1] = not is_placed[subject] and { text = statements.head(names, subject) .. ";" } or nil
      is_placed[subject] = true
    elseif is_due or not is_placed[subject] then
      is_placed[subject] = true
      for _, need in ipairs(definition.needs) do
        place(defined[need])
      end
      ordered[#ordered + 1] = definition.text and definition or nil
    end
  end
  for _, definition in ipairs(leading) do
    if definition.subject.public_name and ahead[1] then
      place(table.remove(ahead), true)
    end
    place(definition)
  end
  for _, root in ipairs(names.plan.roots) do
    place(defined[root])
  end
  return ordered
end
