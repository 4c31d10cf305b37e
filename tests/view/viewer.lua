-- The page of `detent view` as its tests write, read and use it.

local Browser = dofile("tests/view/browser.lua")
local background = require("support.background")
local shell = require("support.shell")

local Viewer = setmetatable({}, { __index = Browser })
Viewer.__index = Viewer
Viewer.FOLDER = assert(os.getenv("VIEW_FOLDER"), "run this through 'make view'")

function Viewer.start(seconds)
  return setmetatable(Browser.start(seconds), Viewer)
end

--- Writes a file into the folder that is kept, and answers its path.
function Viewer.file(name, text)
  return shell.write(Viewer.FOLDER .. "/" .. name, text)
end

--- Writes a page from the arguments of `detent view`, and answers its path.
function Viewer.page(name, ...)
  local path, words = ("%s/%s.html"):format(Viewer.FOLDER, name), {}
  for place, word in ipairs({ ... }) do
    words[place] = shell.quote(word)
  end
  shell.must("%s view %s -o %s", shell.DETENT, table.concat(words, " "), shell.quote(path))
  return path
end

--- Starts `detent view` with these arguments, and answers the process, with the `address` that it serves.
function Viewer.serve(...)
  local server = background("gen/detent", "view", ...)
  server.address = server:await("http://%S+")
  return server
end

function Viewer:take_errors()
  local errors = self.errors
  self.errors = {}
  return errors
end

function Viewer:text(selector)
  return self:texts(selector)[1]
end

function Viewer:step()
  return self:value('$("#step-number").valueAsNumber')
end

function Viewer:states_marked(class)
  return self:value('$$("#diagram .is-state.%s").map((shape) => shape.querySelector("text").textContent).sort()', class)
end

function Viewer:type(text)
  self:call("Input.insertText", { text = text })
end

function Viewer:go_to(number)
  self:press("Escape", "g")
  self:type(tostring(number))
  self:press("Enter", "Escape")
end

--- Chooses the option of a menu whose text begins so.
function Viewer:pick(menu, start)
  local script = [[(($(%q).selectedIndex = $$(%q).findIndex((option) => option.text.startsWith(%q))),
    ["input", "change"].map((type) => $(%q).dispatchEvent(new Event(type))))]]
  self:value(script, menu, menu .. " option", start, menu)
end

--- Waits until a JavaScript expression holds.
function Viewer:await(condition)
  local script = [[new Promise((done, fail) => {
    const timer = setInterval(() => (%s) && done(clearInterval(timer)), 20);
    setTimeout(() => fail(new Error(%q)), 30000);
  })]]
  self:value(script, condition, "never came true: " .. condition)
end

--- Whether all of an element can be seen in another.
function Viewer:is_within(selector, frame)
  local inner, outer = self:box(selector), self:box(frame)
  return inner.left >= outer.left - 1
    and inner.right <= outer.right + 1
    and inner.top >= outer.top - 1
    and inner.bottom <= outer.bottom + 1
end

function Viewer:photograph(name)
  self:screenshot(("%s/%s.png"):format(Viewer.FOLDER, name))
end

return Viewer
