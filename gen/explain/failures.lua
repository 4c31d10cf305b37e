-- Tells the steps that led to an unmet expectation or a broken invariant, whichever back end found it.

local expectations = require("script.expectations")
local list = require("base.list")
local phrase = require("explain.phrase")
local story = require("explain.story")

local failures = {}

---Plays the script again on the interpreter, to give each failure the steps since the one before it.
---@param commands Command[]
---@param unmet table<Command, Diagnostic>
---@param machine Machine
function failures.add_steps(commands, unmet, machine)
  local told, steps, heading = story.new(machine), story.no_steps(), "= steps that led here:"
  for _, command in ipairs(commands) do
    local failure = unmet[command]
    if failure then
      failure.details = steps.count > 0 and list.join({ heading }, story.steps(steps, machine))
        or { "= no step since the failure before" }
      if expectations.complaint(command, told.session:observe(command)) ~= failure.message then
        table.insert(
          failure.details,
          "= note: the interpreter, which told these steps, differs from the generated C here"
        )
      end
      steps, heading = story.no_steps(), "= steps since the failure before:"
    elseif command.tag ~= "expect" then
      story.add_step(steps, told:perform(command))
    end
  end
end

---Reports the invariant that the last of the commands broke, with the steps as the interpreter tells them.
---@param commands Command[]
---@param found Break
---@param report Report
---@param machine Machine
function failures.report_break(commands, found, report, machine)
  local told, steps, last = story.new(machine), story.no_steps(), commands[#commands]
  for _, command in ipairs(commands) do
    if command.tag ~= "expect" then
      story.add_step(steps, told:perform(command))
    end
  end
  local breach = list.find(told.session.breaches, function(each)
    return each.invariant.text == found.text
  end)
  local span = breach and breach.invariant.span or last.span or machine.span
  local guest = breach and breach.guest
  local kind = guest and machine.named.member[guest:match("[^/[]*")] and "member" or "hosted machine"
  local whose = guest and (" of the %s '%s'"):format(kind, guest) or ""
  local why = breach and phrase.breach(breach) or "the generated C says so, but the interpreter does not"
  local failure = report:add("broken-invariant", span, "the invariant '%s'%s is broken: %s", found.text, whose, why)
  failure.details = list.join({ "= steps that led here:" }, story.steps(steps, machine))
  failure:note(breach and last.span, "the script ends at this command")
end

return failures
