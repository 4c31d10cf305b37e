-- Makes a sequence diagram of a recording: its lanes and its rows. However long the run and however many the instances,
-- it stays of a size that can be read.

local exchanges = require("script.exchanges")
local instances = require("model.instances")
local list = require("base.list")

local MOST_LANES, FIRST_ROWS, LAST_ROWS, LONGEST_TEXT = 10, 100, 300, 40
local OTHERS = "(others)"

---@param party Party
---@param is_shared table<Member, boolean>
---@return string
local function lane_name(party, is_shared)
  if not party.outer then
    return party.name
  end
  local own = is_shared[party.member] and party.member.name .. "[*]" or party.name:match("[^/]*$")
  return (party.outer.outer and lane_name(party.outer, is_shared) .. "/" or "") .. own
end

---The member that has the most instances among the parties, of those whose instances have lanes of their own.
---@param parties Party[]
---@param is_shared table<Member, boolean>
---@return Member? member nil if none has several
local function most_numerous(parties, is_shared)
  local counts, is_counted, found = {}, {}, nil
  for _, party in ipairs(parties) do
    local member = party.member
    local key = member and not is_shared[member] and ("%p %d"):format(member, party.index)
    if member and key and not is_counted[key] then
      counts[member], is_counted[key] = (counts[member] or 0) + 1, true
      found = counts[member] > (counts[found] or 1) and member or found
    end
  end
  return found
end

---Gives each party a lane, after the caller's. While they are too many, the instances of a member come to share one,
---and at last so do all that come late.
---@param parties Party[] by number
---@param is_shared table<Member, boolean> gains those members
---@return string[] lanes
---@return table<Party, integer> lane_of
local function lanes_for(parties, is_shared)
  local lanes, lane_of, by_name = { "(caller)" }, {}, {}
  for _, party in ipairs(parties) do
    local name = lane_name(party, is_shared)
    local key = party.outer and name or ""
    lanes[#lanes + 1], by_name[key] = not by_name[key] and name or nil, by_name[key] or #lanes + 1
    lane_of[party] = math.min(by_name[key], MOST_LANES)
  end
  local member = lanes[MOST_LANES + 1] and most_numerous(parties, is_shared)
  if member then
    is_shared[member] = true
    return lanes_for(parties, is_shared)
  end
  lanes[MOST_LANES] = lanes[MOST_LANES + 1] and OTHERS or lanes[MOST_LANES]
  return table.move(lanes, 1, MOST_LANES, 1, {}), lane_of
end

---@param shown string
---@return string
local function clipped(shown)
  local cut = (utf8.len(shown) or 0) > LONGEST_TEXT and utf8.offset(shown, LONGEST_TEXT - 2)
  return cut and shown:sub(1, cut - 1) .. "..." or shown
end

---@class DraftArrow: SequenceRow
---@field party? Party the inner of its two ends
---@field label string which instances of a shared lane it is about

---What one instance in a shared lane exchanges without a break, or else a single arrow.
---@class Turn
---@field party? Party
---@field indices integer[] of that instance, and of those that took the same turn after it
---@field shape string equal for turns that differ only in the instance and in arguments
---@field [integer] DraftArrow

---@param arrows DraftArrow[]
---@param depth integer of the instances
---@param is_shared table<Member, boolean>
---@return Turn[]
local function turns_of(arrows, depth, is_shared)
  local turns = {}
  for _, arrow in ipairs(arrows) do
    local party, last = arrow.party, turns[#turns]
    while party and #party.hosts > depth do
      party = party.outer
    end
    party = party and #party.hosts == depth and is_shared[party.member] and party or nil
    if not (party and last and last.party == party) then
      last = { party = party, indices = { party and party.index } }
      turns[#turns + 1] = last
    end
    last[#last + 1] = arrow
  end
  for _, turn in ipairs(turns) do
    turn.shape = table.concat(list.map(turn, function(arrow)
      return ("%d %d %s %s %s\n"):format(arrow.from, arrow.to, arrow.is_dropped, arrow.label, arrow.text:match("[^(]*"))
    end))
  end
  return turns
end

---Joins the turns that the instances of a member take alike, one after another.
---@param turns Turn[]
---@return DraftArrow[]
local function joined(turns)
  local kept, arrows = {}, {}
  for _, turn in ipairs(turns) do
    local last, party = kept[#kept] or {}, turn.party
    local is_next = party and last.party and last.party.member == party.member and last.party.outer == party.outer
    if party and is_next and last.shape == turn.shape and last.indices[#last.indices] < party.index then
      table.insert(last.indices, party.index)
      for place, arrow in ipairs(turn) do
        last[place].text = last[place].text == arrow.text and arrow.text or arrow.text:match("[^(]*") .. "(...)"
      end
    else
      kept[#kept + 1] = turn
    end
  end
  for _, turn in ipairs(kept) do
    local group = turn.party and instances.group_name(turn.party.member --[[@as Member]], turn.indices)
    for _, arrow in ipairs(turn) do
      arrow.label, arrows[#arrows + 1] = (group and group:match("%[.*") or "") .. arrow.label, arrow
    end
  end
  return arrows
end

---@param exchanged Exchange[] of one call
---@param lanes string[]
---@param lane_of table<Party, integer>
---@param is_shared table<Member, boolean>
---@return DraftArrow[]
local function arrows_for(exchanged, lanes, lane_of, is_shared)
  local deepest = 0
  local arrows = list.map(exchanged, function(exchange)
    local from, to = exchange.from, exchange.to
    local party = (not to or from and from.number > to.number) and from or to --[[@as Party]]
    local arrow = { from = lane_of[from] or 1, to = lane_of[to] or 1, text = exchange.text, party = party, label = "" }
    arrow.is_dropped, arrow.is_answer = exchange.is_dropped, exchange.kind == "output" or exchange.kind == "notice"
    if lanes[lane_of[party]] == OTHERS then
      arrow.label, arrow.party = party.name .. ":", nil
    end
    deepest = math.max(deepest, #party.hosts)
    return arrow
  end)
  for depth = next(is_shared) and deepest or 0, 1, -1 do
    arrows = joined(turns_of(arrows, depth, is_shared))
  end
  for _, arrow in ipairs(arrows) do
    arrow.text = (arrow.label ~= "" and arrow.label .. " " or "") .. clipped(arrow.text)
  end
  return arrows
end

---@param step RecordedStep
---@return string?
local function remark_on(step)
  local fault = list.find(step.happenings, function(happening)
    return happening.what == "fault"
  end)
  return step.lost and step.text
    or step.is_unfinished and "the recording ends inside a call"
    or fault and "fault: " .. fault.reason
    or step.command and step.command.tag == "load" and "a snapshot is loaded"
    or nil
end

---@param rows SequenceRow[]
---@return string
local function signature(rows)
  return table.concat(list.map(rows, function(row)
    return ("%s %s %s %s\n"):format(row.from, row.to, row.is_dropped, row.text)
  end))
end

---@param steps RecordedStep[]
---@return Exchange[][] by step
---@return Party[] parties that take part, by number
local function gather(steps)
  local outermost = steps[1] and steps[1].outermost
  local by_number = { [0] = outermost }
  local by_step = list.map(steps, function(step)
    local exchanged = exchanges.of_call(outermost, step.command, step.records)
    for _, exchange in ipairs(exchanged) do
      for _, party in pairs({ exchange.from, exchange.to }) do
        by_number[party.number] = party
      end
    end
    return exchanged
  end)
  return by_step, list.map(list.sorted_keys(by_number), function(number)
    return by_number[number]
  end)
end

---@param steps RecordedStep[]
---@param machine Machine
---@param shows_all? boolean no call is counted as a repeat, and no row is left out
---@return Sequence
return function(steps, machine, shows_all)
  local by_step, parties = gather(steps)
  local is_shared, rows, previous, repeats = {}, {}, nil, 0
  local lanes, lane_of = lanes_for(parties, is_shared)
  for index, step in ipairs(steps) do
    local time = not step.lost and ("%s%d%s"):format(step.is_time_unsure and "~" or "", step.time, machine.clock) or nil
    local remark = remark_on(step)
    local own = list.join(arrows_for(by_step[index], lanes, lane_of, is_shared), { remark and { text = remark } })
    for _, row in ipairs(own) do
      row.time = time
    end
    if own[1] and not shows_all and signature(own) == previous then
      repeats = repeats + 1
      local text = ("the same, %s"):format(repeats == 1 and "once more" or repeats .. " more times")
      rows[#rows + (repeats == 1 and 1 or 0)] = { text = text, time = time }
    elseif own[1] then
      previous, repeats = signature(own), 0
      list.extend(rows, own)
    end
  end
  local left_out = #rows - FIRST_ROWS - LAST_ROWS
  if left_out > 1 and not shows_all then
    local gap = { text = ("%d rows are left out; --all shows them"):format(left_out) }
    rows =
      list.join(table.move(rows, 1, FIRST_ROWS, 1, {}), { gap }, table.move(rows, #rows - LAST_ROWS + 1, #rows, 1, {}))
  end
  return { lanes = list.map(lanes, clipped), rows = rows }
end
