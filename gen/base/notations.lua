-- The notations other than Detent's own in which a machine may be written, and how each is told.

---@alias Notation "scxml"|"plantuml"|"mermaid"|"markdown"

local notations = {}

---@type table<string, Notation>
notations.BY_EXTENSION = {
  scxml = "scxml",
  puml = "plantuml",
  plantuml = "plantuml",
  pu = "plantuml",
  mmd = "mermaid",
  mermaid = "mermaid",
  md = "markdown",
  markdown = "markdown",
}

---@param path string
---@return Notation? notation nil for a spec
function notations.of(path)
  return notations.BY_EXTENSION[path:lower():match("%.(%a+)$")]
end

---@param text string
---@return Notation
function notations.guess(text)
  return text:find("^%s*<") and "scxml"
    or (text:find("```", 1, true) or text:find("~~~", 1, true)) and "markdown"
    or text:find("@startuml", 1, true) and "plantuml"
    or text:find("stateDiagram", 1, true) and "mermaid"
    or "scxml"
end

---@param text string
---@return integer? position of the comment with which `detent draw` marks its pictures
function notations.drawn_mark(text)
  return text:find("\n[#'] Drawn by Detent%f[\r\n]")
end

---Whether a diagram or a page seems to be the source of a machine.
---@param text string
---@return boolean
function notations.holds_machine(text)
  local has_states = text:find("stateDiagram", 1, true) or text:find("@startuml", 1, true) and text:find("[*]", 1, true)
  return has_states ~= nil and not notations.drawn_mark(text)
end

return notations
