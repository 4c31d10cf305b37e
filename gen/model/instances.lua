-- The instances that take part in a run, and their names, one at a time and in groups.

local list = require("base.list")
local numbering = require("model.numbering")

---The outermost machine, a machine that a state hosts, or an instance of a member. There is one table for each.
---@class Party
---@field machine Machine
---@field name string "crew", "hands[2]" or "hands[2]/tool"; the outermost has its machine's
---@field number integer in a recording
---@field outer? Party its host or its owner
---@field member? Member
---@field index? integer
---@field hosts (State|Member)[] the states and members that lead to it; none for the outermost
---@field inner table<integer, Party> those that have been met, by number

local instances = {}

local MOST_RANGES = 6

---@param member Member
---@param index? integer each instance, if absent
---@return string "seats[2]"
function instances.name(member, index)
  return member.is_array and index and ("%s[%d]"):format(member.name, index) or member.name
end

---@param machine Machine
---@return Party
function instances.outermost(machine)
  return { machine = machine, name = machine.name, number = 0, hosts = {}, inner = {} }
end

---@param outer Party
---@param holder any a state that hosts a machine, or a member
---@param index? integer of a member's instance
---@return Party
function instances.inside(outer, holder, index)
  local machine = index and holder.machine or holder.work.machine
  local offset = numbering.hosting(outer.machine).offsets[holder] + (index or 0) * numbering.hosting(machine).count
  local number = outer.number + offset
  outer.inner[number] = outer.inner[number]
    or {
      machine = machine,
      name = (outer.outer and outer.name .. "/" or "") .. (index and instances.name(holder, index) or machine.name),
      number = number,
      outer = outer,
      member = index and holder,
      index = index,
      hosts = list.join(outer.hosts, { holder }),
      inner = {},
    }
  return outer.inner[number]
end

---@param outer Party
---@param number integer
---@return Party? party nil if none has that number
function instances.numbered(outer, number)
  local hosting, rest = numbering.hosting(outer.machine), number - outer.number
  if rest == 0 or rest >= hosting.count then
    return rest == 0 and outer or nil
  end
  local holder = list.find(list.reversed(list.join(hosting.hosts, outer.machine.members)), function(each)
    return hosting.offsets[each] <= rest
  end) --[[@as any]]
  local index = holder.spawnings and (rest - hosting.offsets[holder]) // numbering.hosting(holder.machine).count
  return instances.numbered(instances.inside(outer, holder, index), number)
end

---How a script names an instance's variables and states.
---@param party Party
---@param from? Party the outermost, if absent
---@return string? prefix such as "hands[2]."; nil unless members alone lead there
function instances.prefix(party, from)
  if party == from or not party.outer then
    return (party == from or not from) and "" or nil
  end
  local before = party.member and instances.prefix(party.outer, from)
  return before and before .. instances.name(party.member, party.index) .. "."
end

---@param member Member
---@param indices integer[] in rising order
---@return string "seats[0..2, 4]"
function instances.group_name(member, indices)
  local ranges, first = {}, 1
  for place, index in ipairs(indices) do
    if #ranges == MOST_RANGES then
      ranges[#ranges + 1] = ("and %d more"):format(#indices - place + 1)
      break
    elseif indices[place + 1] ~= index + 1 then
      ranges[#ranges + 1], first = place == first and index or indices[first] .. ".." .. index, place + 1
    end
  end
  return member.is_array and ("%s[%s]"):format(member.name, table.concat(ranges, ", ")) or member.name
end

---Puts together the instances of which the same is to be said.
---@param member Member
---@param sayings { index: integer, text: string }[] by rising index
---@return { name: string, first: table }[] groups each with the first of its sayings
function instances.groups(member, sayings)
  local groups, by_text = {}, {}
  for _, saying in ipairs(sayings) do
    if not by_text[saying.text] then
      by_text[saying.text] = { first = saying }
      groups[#groups + 1] = by_text[saying.text]
    end
    local group = by_text[saying.text]
    group[#group + 1] = group[#group] ~= saying.index and saying.index or nil
  end
  return list.map(groups, function(group)
    return { name = instances.group_name(member, group), first = group.first }
  end)
end

return instances
