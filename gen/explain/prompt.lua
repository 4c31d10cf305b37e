-- A conversation with a machine on the interpreter. Its state is always that of its commands run as a script,
-- which is what makes `undo` and `save` exact.

local diagnostic = require("base.diagnostic")
local expectations = require("script.expectations")
local list = require("base.list")
local narration = require("explain.narration")
local outlook = require("explain.outlook")
local phrase = require("explain.phrase")
local session = require("script.session")
local source = require("base.source")
local story = require("explain.story")
local suggest = require("base.suggest")

---What a prompt needs from its surroundings.
---@class Console
---@field say fun(line: string)
---@field complain fun(message: string, fix: string?)
---@field read fun(script: Source, report: Report): Command[]
---@field save fun(path: string, script: string): string? answers why not
---@field witness? fun(commands: Command[]): Observation the generated C after these commands

---@class Prompt
---@field machine Machine
---@field console Console
---@field commands Command[] as typed
---@field unmet table<Command, boolean>
---@field story Story
---@field opening string[] what the start did, while it is only implied
---@field choices? string where the machine was and what could happen, when last looked at
---@field lines string[] the list that was made then
---@field pending? string the lines so far of a stub that goes on
---@field is_over boolean
local Prompt = {}
Prompt.__index = Prompt

local HELP = [[
Run the machine:
  send EVENT, send EVENT(1, 2)    send an event; to a member with 'send seats[2].eat'
  input NAME                      give a raw input
  tick, tick 16ms                 pass time; 'when' rows, timers and work run only in a tick
  set VARIABLE = VALUE            set a variable, or a part of one: a[2].x, a[0..3], rx.len
  stub HOOK = ANSWER, ...         give a hook its answers; until then it answers 0, false or running
  apply STATUS, clear STATUS      set or end a status
  request [HOW] STATE             ask for a move at the next tick
  authority NAME, seed NUMBER, fault CODE, stop, start, init, keep outputs, take
Check it:
  expect CONDITION                also: active STATE..., fired "LABEL", outcome WORD, result WORD, trace -A +B
Look around:
  now                             what can happen now
  vars, vars NAME                 variables and statuses, or all of one variable or instance; 'status' does the same
  history                         the commands so far
  undo                            take back the last command
  save FILE                       write the commands as a script
  help, quit]]

---@param lines string[]
function Prompt:say_indented(lines)
  for _, line in ipairs(lines) do
    self.console.say("  " .. line)
  end
end

---Lists what can happen if that is different now; if only how it stands is, just those lines.
---@param is_asked? boolean
function Prompt:look(is_asked)
  local instance = self.story.session.instance
  local prospects, position = outlook.prospects(instance), outlook.position(instance)
  local lines, earlier = list.map(prospects, outlook.line), self.lines
  local choices = position .. table.concat(list.map(prospects, narration.line), "\n")
  local is_different = is_asked or choices ~= self.choices
  self.choices, self.lines = choices, lines
  if is_different then
    self.console.say(position)
    return self:say_indented(not lines[1] and instance:is_running() and { "no row or work is left to run" } or lines)
  end
  local changed = list.map(lines, function(line, index)
    return line ~= earlier[index] and line or nil
  end)
  if changed[1] then
    self.console.say(position .. ", as before, except:")
    self:say_indented(changed)
  end
end

---Runs all the commands on a new instance.
function Prompt:replay()
  self.story = story.new(self.machine)
  for _, command in ipairs(session.with_start(self.commands)) do
    local chapter = command.tag ~= "expect" and self.story:perform(command)
    if chapter and command.tag == "start" then
      self.opening = story.lines(chapter, self.machine)
    end
  end
end

---@return boolean
function Prompt:has_only_settings()
  return not list.find(self.commands, function(command)
    return not session.SETTINGS[command.tag]
  end)
end

---@param expectation? Command the last of the commands
---@return Observation
function Prompt:observe(expectation)
  local witness = self.console.witness
  return witness and witness(session.with_start(self.commands)) or self.story.session:observe(expectation)
end

---@param command Command
function Prompt:expect(command)
  local complaint = expectations.complaint(command, self:observe(command))
  self.unmet[command] = complaint ~= nil
  self:say_indented({ complaint and "failed  " .. complaint or "ok" })
end

---@param command Command
function Prompt:perform(command)
  local may_be_early = session.SETTINGS[command.tag] or session.OPENINGS[command.tag]
  local is_before_start = may_be_early and self:has_only_settings()
  table.insert(self.commands, command)
  if command.tag == "expect" then
    return self:expect(command)
  elseif is_before_start then
    local before = table.concat(self.opening, "\n")
    self:replay()
    if command.tag == "start" then
      self:say_indented(self.opening)
    elseif before ~= table.concat(self.opening, "\n") then
      self.console.say("As in a script, this comes before the start, which now goes:")
      self:say_indented(self.opening)
    end
  else
    local lines = story.lines(self.story:perform(command), self.machine)
    self:say_indented(not lines[1] and command.tag == "tick" and { "no row fires" } or lines)
  end
  local difference = self.console.witness and expectations.difference(self.story.session:observe(), self:observe())
  if difference then
    self.unmet[command] = true
    self.console.complain("the generated C differs from the interpreter in its " .. difference)
  end
  self:look()
end

---@return string[]
function Prompt:history()
  return list.map(self.commands, function(command)
    return command.source or command.text
  end)
end

---The prompt's own commands. Only `save` and `vars` take an argument.
local OWN = {}

---@param self Prompt
function OWN.help(self)
  self.console.say(HELP)
end

---@param self Prompt
function OWN.now(self)
  self:look(true)
end

---@param self Prompt
---@param name string
function OWN.vars(self, name)
  local instance = self.story.session.instance
  local lines = name == "" and outlook.holdings(instance) or outlook.holding(instance, name)
  if not lines then
    local fix = suggest(name, list.places(list.names(self.machine.root.vars))) or "'vars' alone lists them"
    return self.console.complain(("there is no variable '%s' now"):format(name), fix)
  end
  self:say_indented(lines[1] and lines or { "there are no variables or statuses" })
end

---@param self Prompt
function OWN.history(self)
  self:say_indented(self.commands[1] and self:history() or { "no commands yet" })
end

---@param self Prompt
function OWN.undo(self)
  local command = table.remove(self.commands)
  if not command then
    return self.console.complain("there is nothing to undo")
  end
  self:replay()
  self:say_indented({ "undone  " .. command.text })
  self:look()
end

---@param self Prompt
---@param argument string
function OWN.save(self, argument)
  local path = argument:match('^"(.*)"$') or argument
  if path == "" then
    return self.console.complain("'save' needs the name of a file", "try 'save session.run'")
  end
  local why_not = self.console.save(path, table.concat(list.join(self:history(), { "" }), "\n"))
  if why_not then
    return self.console.complain(why_not)
  end
  self:say_indented({ ("saved   %s in %s"):format(phrase.count(#self.commands, "command"), path) })
end

---@param self Prompt
function OWN.quit(self)
  self.is_over = true
end

local ALIASES = { ["?"] = "help", status = "vars", exit = "quit", q = "quit" }
local SCRIPT_COMMANDS = list.words(
  "set stub send input tick request apply clear authority seed fault init start stop restore reload keep take expect"
)

---What someone who starts a line with this word may have meant.
---@param word string
---@param line string
---@return string
function Prompt:guess(word, line)
  local named = self.machine.named
  local is_variable = named.member[word] or list.index(list.names(self.machine.root.vars), word)
  local command = (named.event[word] or named.member[word] and not line:find("=")) and "send"
    or named.input[word] and "input"
    or named.status[word] and "apply"
    or named.state[word] and "request"
    or is_variable and line:find("^[%w_.%[%]]+%s*=[^=]") and "set"
  return command and ("did you mean '%s %s'?"):format(command, line)
    or is_variable and "'vars' shows the variables"
    or suggest(word, SCRIPT_COMMANDS, OWN)
    or "'help' lists the commands"
end

---Takes one line. A line with a mistake does nothing.
---A stub or a `restore` goes on after a comma or inside a block, until an empty line.
---@param typed string
function Prompt:take(typed)
  local whole = (self.pending and self.pending .. "\n" or "") .. typed
  local code = whole:gsub("\\.", ""):gsub('"[^"\n]*"', ""):gsub("//[^\n]*", "")
  local is_open = code:find(",%s*$") or code:gsub("%b{}", ""):find("{")
  self.pending = is_open and (code:find("^%s*stub%s") or code:find("^%s*restore[%s{]")) and typed:find("%S") and whole
    or nil
  if self.pending then
    return
  end
  local script, report = source.new("prompt", whole), diagnostic.report()
  local line = script.text:match("^%s*(.*%S)") or ""
  local word, rest = line:match("^([%w_?]*)%s*(.*)")
  local own = OWN[ALIASES[word] or word]
  if own then
    rest = (" " .. rest):gsub("%s//.*", ""):match("^%s*(.*%S)") or ""
    if rest ~= "" and own ~= OWN.save and own ~= OWN.vars and own ~= OWN.help then
      return self.console.complain(("'%s' takes nothing after it"):format(word))
    end
    return own(self, rest)
  end
  local commands = self.console.read(script, report)
  if report.errors > 0 then
    local first = report:sorted()[1]
    local is_unknown = first.message:find("^unknown command") and first.span.from == script.text:find("%S")
    return self.console.complain(first.message, is_unknown and self:guess(word, line) or first.fix)
  end
  for _, command in ipairs(commands) do
    self:perform(command)
  end
end

---Whether, in what has not been undone, an expectation failed or an invariant was broken.
---@return boolean
function Prompt:has_failed()
  return self.story.session.first_break ~= nil
    or list.find(self.commands, function(command)
      return self.unmet[command]
    end) ~= nil
end

local prompt = {}

---Starts the machine, and says what that did.
---@param machine Machine
---@param console Console
---@return Prompt
function prompt.open(machine, console)
  local self =
    setmetatable({ machine = machine, console = console, commands = {}, unmet = {}, is_over = false }, Prompt)
  self:replay()
  console.say(("Starting %s. 'help' lists the commands, and 'quit' leaves."):format(machine.name))
  self:say_indented(self.opening)
  self:look()
  return self
end

return prompt
