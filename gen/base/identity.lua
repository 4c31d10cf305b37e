-- What snapshots and scripts call the rows of a state and the leaves of a tree: the label, or else the shortest
-- description that fits no other. A place counts only among those that are the same in every word.

local hash = require("base.hash")
local limits = require("base.limits")
local list = require("base.list")

---@class Identity
---@field name string
---@field plain string its name if it had no label
---@field stated? Name[]
---@field implied string[]

local identity = {}

---@param forms string[][] for each thing its descriptions, shortest first
---@param labels table<integer, Name>
---@return Identity[]
local function choose(forms, labels)
  local counts, labelled, numbers = {}, {}, {}
  for index, own in ipairs(forms) do
    for form in pairs(list.places(own)) do
      counts[form] = (counts[form] or 0) + 1
    end
    if labels[index] then
      labelled[labels[index].text] = (labelled[labels[index].text] or 0) + 1
    end
  end
  return list.map(forms, function(own, index)
    local label, longest = labels[index], own[#own]
    local fitting = list.filter(own, function(form)
      return counts[form] == 1 and not labelled[form]
    end)
    numbers[longest] = (numbers[longest] or 0) + 1
    local plain = fitting[1] or ("%s #%d"):format(longest, numbers[longest])
    local name = label and (labelled[label.text] == 1 and label.text or label.text .. ": " .. plain) or plain
    return { name = name, plain = plain, stated = label and label.was, implied = list.join({ plain }, fitting) }
  end)
end

---@param rows { label_name: Name?, trigger_text: string, text: string }[] those of one state that have fields
---@return Identity[]
function identity.of_rows(rows)
  local labels = {}
  local forms = list.map(rows, function(row, index)
    labels[index] = row.label_name
    return { row.trigger_text, row.text }
  end)
  return choose(forms, labels)
end

---A `wait` has no name, so it goes by the task before it: one that has moved past a task is another.
---@param leaves { name: string, text: string, label: Name? }[]
---@return Identity[]
function identity.of_leaves(leaves)
  local labels, words, counts = {}, {}, {}
  for index, leaf in ipairs(leaves) do
    labels[index], words[index] = leaf.label, leaf.name:match("^[^#]*")
    counts[words[index]] = (counts[words[index]] or 0) + 1
  end
  local shape, place = (" in %08x"):format(hash(table.concat(words, " "))), " at first"
  local forms = list.map(leaves, function(leaf, index)
    local word = words[index]
    if leaf.text:find("^wait ") then
      return { word .. place, leaf.text .. place, leaf.text .. place:gsub(shape, "") .. shape }
    end
    place = " after " .. (counts[word] == 1 and word or leaf.name .. shape)
    return { word, leaf.text, leaf.text .. shape }
  end)
  return choose(forms, labels)
end

---The ways in which descriptions were spelt before the things that they mention were renamed.
---@param texts string[]
---@param old_words table<string, string[]>
---@return string[] texts those given too
function identity.respelt(texts, old_words)
  local all = {}
  for _, text in ipairs(texts) do
    local spellings, seen = { text }, {}
    for word in text:gmatch(next(old_words) and "[%w_]+" or "^$") do
      local before = #spellings
      for _, old in ipairs(not seen[word] and old_words[word] or {}) do
        for index = 1, math.min(before, limits.old_names - #spellings) do
          spellings[#spellings + 1] = spellings[index]:gsub("[%w_]+", { [word] = old })
        end
      end
      seen[word] = true
    end
    list.extend(all, spellings)
  end
  return all
end

return identity
