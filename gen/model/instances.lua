-- The names of a member's instances, one at a time and in groups.

local list = require("base.list")

local instances = {}

local MOST_RANGES = 6

---@param member Member
---@param index? integer each instance, if absent
---@return string "seats[2]"
function instances.name(member, index)
  return member.is_array and index and ("%s[%d]"):format(member.name, index) or member.name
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
