-- Which states were entered and which rows fired, in some machines of a spec and in those that they host or own.

local list = require("base.list")
local phrase = require("explain.phrase")
local session = require("script.session")
local with_guests = require("script.guests")

---@class Coverage
---@field machines Machine[]
---@field reached table<State|Row, boolean>
local Coverage = {}
Coverage.__index = Coverage

---@class Tally
---@field states integer
---@field states_reached integer
---@field rows integer
---@field rows_reached integer

---@class Gap
---@field span Span
---@field message string

local coverage = {}

---@param machines Machine[]
---@return Coverage
function coverage.new(machines)
  return setmetatable({ machines = machines, reached = {} }, Coverage)
end

---Runs commands on the interpreter, and adds what they reach.
---@param machine Machine
---@param commands Command[] with their start
function Coverage:add(machine, commands)
  local played = session.new(machine, function(happening)
    while happening.happening do
      happening = happening.happening
    end
    if happening.what == "enter" then
      self.reached[happening.state] = true
    elseif happening.what == "row" then
      self.reached[happening.row.original or happening.row] = true
    end
  end)
  for _, command in ipairs(commands) do
    if command.tag ~= "expect" then
      played:perform(command)
    end
  end
end

---@return Tally
function coverage.no_tally()
  return { states = 0, states_reached = 0, rows = 0, rows_reached = 0 }
end

---@param tally Tally gains this machine's counts
---@return Gap[] gaps machine by machine: its states, then its rows
function Coverage:count(tally)
  local gaps, counted = {}, {}
  for _, outermost in ipairs(self.machines) do
    for _, machine in ipairs(with_guests(outermost)) do
      counted[#counted + 1] = not list.index(counted, machine) and machine or nil
    end
  end
  for _, machine in ipairs(counted) do
    local guest = machine == self.machines[1] and not self.machines[2] and "" or " in the machine " .. machine.name
    local function count(kind, subject, name, lack)
      tally[kind] = tally[kind] + 1
      if self.reached[subject] then
        tally[kind .. "_reached"] = tally[kind .. "_reached"] + 1
      else
        gaps[#gaps + 1] = { span = subject.span, message = ("%s%s %s"):format(name, guest, lack) }
      end
    end
    for _, state in ipairs(machine.states) do
      if not state.is_implied then
        count("states", state, "state " .. phrase.name(state), "was never entered")
      end
    end
    for _, row in ipairs(machine.rows) do
      if not row.original then
        count("rows", row, "row " .. phrase.row_and_owner(row), "never fired")
      end
    end
  end
  return gaps
end

---@param tally Tally
---@return string
function coverage.show(tally)
  local function share(reached, all, noun)
    return ("%d of %s (%d%%)"):format(reached, phrase.count(all, noun), all == 0 and 100 or reached * 100 // all)
  end
  return share(tally.states_reached, tally.states, "state") .. ", " .. share(tally.rows_reached, tally.rows, "row")
end

---Whether the states and the rows are each reached to at least this share.
---@param tally Tally
---@param percent number
---@return boolean
function coverage.reaches(tally, percent)
  return tally.states_reached * 100 >= percent * tally.states and tally.rows_reached * 100 >= percent * tally.rows
end

return coverage
