-- Prints a syntax tree as canonical source text. Expressions are printed as they stand: parentheses are nodes.

local list = require("base.list")
local style = require("format.style")
local text = require("syntax.text")
local value = require("base.value")

local INDENT = (" "):rep(style.indent)
local COMPOUND = list.words("array call cast")
local HAS_BLOCKS = list.words("branch for")

---@class Printer
---@field lines string[]
---@field margin string
local Printer = {}
Printer.__index = Printer

---@param line string
function Printer:line(line)
  self.lines[#self.lines + 1] = self.margin .. line
end

---Continues the last line.
---@param more string
function Printer:append(more)
  self.lines[#self.lines] = self.lines[#self.lines] .. more
end

---@param more string
---@return boolean
function Printer:fits(more)
  return #self.lines[#self.lines] + #more <= style.width
end

---Continues the last line with a list, which breaks after a comma where it has to.
---@param words string[]
function Printer:commas(words)
  for index, word in ipairs(words) do
    local piece = " " .. word .. (index < #words and "," or "")
    if index > 1 and not self:fits(piece) then
      self:line(INDENT .. " ")
    end
    self:append(piece)
  end
end

---@param names Name[]
function Printer:names(names)
  self:commas(list.map(names, function(name)
    return text.declared(name) .. (name.value and " = " .. text.of(name.value) or "")
  end))
end

---Continues the last line with braces around what `fill` prints.
---@param fill fun(self: Printer, nodes: Ast[])
---@param nodes Ast[]
function Printer:braces(fill, nodes)
  if #nodes == 0 then
    return self:append(" {}")
  end
  local margin = self.margin
  self:append(" {")
  self.margin = margin .. INDENT
  fill(self, nodes)
  self.margin = margin
  self:line("}")
end

---Continues the last line with a value. An array that is too long for it is opened up into rows.
---@param node Ast
---@param after? string
function Printer:value(node, after)
  local whole = text.of(node) .. (after or "")
  if node.tag ~= "array" or not node.args[1] or self:fits(whole) then
    return self:append(whole)
  end
  local margin = self.margin
  self:append("[")
  self.margin = margin .. INDENT
  for index, element in ipairs(node.args) do
    if index > 1 and not COMPOUND[element.tag] and self:fits(" " .. text.of(element) .. ",") then
      self:append(" ")
    else
      self:line("")
    end
    self:value(element, ",")
  end
  self.margin = margin
  self:line("]" .. (after or ""))
end

---Continues the last line with a value that is given or assigned, if there is one.
---@param node Ast
function Printer:definition(node)
  if node.value then
    self:append(" " .. (node.op or "=") .. " ")
    self:value(node.value)
  end
end

---@param body Ast[]
function Printer:statements(body)
  for _, node in ipairs(body) do
    if node.tag == "branch" then
      self:line("")
      for index, branch in ipairs(node.branches) do
        self:append((index > 1 and " else if " or "if ") .. text.of(branch.condition))
        self:braces(self.statements, branch.body)
      end
      if node.otherwise then
        self:append(" else")
        self:braces(self.statements, node.otherwise)
      end
    elseif node.tag == "for" then
      local ends = { low = node.left, high = node.right, span = node.span }
      self:line("for " .. node.name.text .. text.range({ is_set = false, parts = { ends }, span = node.span }))
      self:braces(self.statements, node.body)
    elseif node.tag == "var" or node.tag == "assign" then
      self:line(node.place and text.of(node.place) or ("var %s: %s"):format(node.name.text, text.type(node.type)))
      self:definition(node)
    else
      self:line(text.of(node))
    end
  end
end

---A block of one plain statement stays on its line.
---@param body Ast[]
function Printer:block(body)
  local short = #body == 1 and not HAS_BLOCKS[body[1].tag] and " " .. text.block(body)
  if short and self:fits(short) then
    self:append(short)
  else
    self:braces(self.statements, body)
  end
end

---@param body? Ast[]
function Printer:action(body)
  if body then
    self:append(" do")
    self:block(body)
  end
end

---@param nodes Ast[]
function Printer:tree_nodes(nodes)
  for _, node in ipairs(nodes) do
    self:line("")
    self:work(node)
  end
end

---@param node Ast
---@return string
local function label_of(node)
  local label = node.label_name or node.label and { text = node.label }
  return label and text.declared(label, value.quote) .. ": " or ""
end

---@param node Ast
function Printer:work(node)
  self:append(label_of(node))
  if node.tag == "task" then
    self:append(text.of(node.call) .. (node.cancel and " cancel " .. text.of(node.cancel) or ""))
  elseif node.tag == "hosted" then
    self:append("machine " .. node.name.text .. text.bindings(node.bindings))
  elseif node.items then
    self:append(node.tag)
    self:braces(self.tree_nodes, node.items)
  elseif node.work then
    self:append(node.tag .. " ")
    self:work(node.work)
  else
    self:append(node.tag .. " " .. text.of(node.value))
  end
end

---@param params? AstParam[]
---@return string
local function parameters(params)
  local parts = list.map(params or {}, function(param)
    return text.declared(param.name) .. ": " .. text.type(param.type) .. text.range(param.range)
  end)
  return params and "(" .. table.concat(parts, ", ") .. ")" or ""
end

---@param before string
---@param node? Ast
---@return string
local function clause(before, node)
  return node and before .. text.of(node) or ""
end

---Each continues a line that holds the item's label, kind and keyword.
---@type table<string, fun(p: Printer, node: Ast)>
local ITEMS = {}

---@param tags string
---@param print_item fun(p: Printer, node: Ast)
local function define(tags, print_item)
  for tag in tags:gmatch("%S+") do
    ITEMS[tag] = print_item
  end
end

define("import include", function(p, node)
  p:append(" " .. value.quote(node.text))
end)

define("machine template state final", function(p, node)
  p:append(" " .. text.declared(node.name) .. parameters(node.params) .. clause(" = ", node.use))
  p:append(node.result and " " .. node.result or "")
  if node.items[1] or node.tag == "machine" or node.tag == "template" then
    p:braces(p.items, node.items)
  end
end)

define("const tunable var", function(p, node)
  p:append((" %s: %s"):format(text.declared(node.name), text.type(node.type) .. text.range(node.range)))
  p:definition(node)
  if node.readable then
    p:append(" readable")
    p:names(node.readable)
  end
end)

define("hook extern condition", function(p, node)
  local answer = node.type and ": " .. text.type(node.type) .. text.range(node.range) or clause(" = ", node.value)
  p:append(" " .. node.name.text .. parameters(node.params) .. answer)
end)

define("action function", function(p, node)
  p:append(" " .. node.name.text .. parameters(node.params) .. (node.type and ": " .. text.type(node.type) or ""))
  p:block(node.body)
end)

define("input authority defer initial", function(p, node)
  p:names(node.names)
  p:action(node.body)
end)

define("clock limit", function(p, node)
  p:append(" " .. node.name.text .. clause(" ", node.value) .. (node.carries and " carry" or ""))
end)

define("utility rank invariant reachable", function(p, node)
  p:append(clause(" ", node.value))
end)

define("enter exit discard update", function(p, node)
  p:block(node.body)
end)

function ITEMS.enum(p, node)
  p:append(" " .. node.name.text .. " {")
  p:names(node.names)
  p:append(" }")
end

function ITEMS.struct(p, node)
  local fields = list.map(node.params, function(field)
    -- A field's name may be any word, and is never quoted.
    return text.declared(field.name, tostring) .. ": " .. text.type(field.type)
  end)
  p:append(" " .. node.name.text .. (node.text and " " .. value.quote(node.text) or ""))
  local short = " { " .. table.concat(fields, ", ") .. " }"
  if p:fits(short) then
    return p:append(short)
  end
  p:braces(function()
    for _, field in ipairs(fields) do
      p:line(field .. ",")
    end
  end, node.params)
end

define("events outputs", function(p, node)
  p:commas(list.map(node.items, function(event)
    local applies = list.map(event.applies or {}, function(status)
      return " applies " .. status.text
    end)
    return text.declared(event.name) .. parameters(event.params) .. table.concat(applies)
  end))
end)

function ITEMS.owns(p, node)
  local count = node.count and "[" .. text.of(node.count) .. "]" or ""
  p:append((" %s: %s%s"):format(text.declared(node.name), node.machine.text, count))
  p:append(text.bindings(node.bindings) .. (node.is_spawned and " spawned" or ""))
end

function ITEMS.status(p, node)
  p:append(" " .. text.declared(node.name) .. (node.blocks[1] and " blocks" or ""))
  p:names(node.blocks)
  p:append(clause(" for ", node.duration) .. clause(" while ", node.condition))
end

function ITEMS.history(p, node)
  p:append(" " .. text.declared(node.name))
  p:action(node.body)
  p:append(node.names and " -> " .. text.names(node.names) or "")
end

function ITEMS.work(p, node)
  p:append(" " .. node.mode .. " ")
  p:work(node.work)
  p:append(node.completes and " then complete" or "")
end

function ITEMS.exposes(p, node)
  p:append((" %s as %s"):format(node.result, text.name(node.name.text)))
end

function ITEMS.map(p, node)
  p:names(node.names)
  p:append(" to " .. text.name(node.name.text))
end

function ITEMS.any(p, node)
  p:braces(p.items, node.items)
end

function ITEMS.row(p, node)
  if node.names then
    p:append("on")
    p:names(node.names)
  else
    p:append(text.trigger(node))
  end
  p:append(clause(" if ", node.guard))
  p:action(node.body)
  p:append(node.target and " -> " .. text.target(node.target) or node.continues and " continue" or "")
end

local KEYWORDS = {
  template = "state",
  events = "event",
  outputs = "output",
  owns = "member",
  tunable = "param",
  work = "update",
  row = "",
}
local STATES = list.words("machine template state final history")

---A blank line sets off each state with a body and each hook that quotes code, and parts states from other items.
---@param before Ast
---@param after Ast
---@return boolean
local function stand_apart(before, after)
  if STATES[before.tag] and STATES[after.tag] then
    return (before.items and before.items[1] or after.items and after.items[1]) ~= nil
  end
  local is_quoting = before.quote or after.quote
  return STATES[before.tag] or STATES[after.tag] or is_quoting ~= nil
end

---@param nodes Ast[]
function Printer:items(nodes)
  for index, node in ipairs(nodes) do
    if index > 1 and stand_apart(nodes[index - 1], node) then
      self.lines[#self.lines + 1] = ""
    end
    for _, note in ipairs(node.notes or {}) do
      -- A note is no directive.
      self:line(note == "" and "//" or "// " .. note:gsub("^(%s*detent):", "%1 :"))
    end
    for _, line in ipairs(node.quote or {}) do
      self:line(line == "" and "// >" or "// > " .. line)
    end
    local modifier = node.kind or node.deep and "deep" or node.host and "host" or node.is_const and "const"
    modifier = modifier or (node.is_extern or node.tag == "struct" and node.text) and "extern"
    local modifiers = (node.is_scoped and "scoped " or "") .. (modifier and modifier .. " " or "")
    self:line(label_of(node) .. modifiers .. (KEYWORDS[node.tag] or node.tag))
    ITEMS[node.tag](self, node)
  end
end

local printer = {}

---@param file AstFile
---@return string
function printer.file(file)
  local p = setmetatable({ lines = {}, margin = "" }, Printer)
  p:items(file.items)
  p:line("")
  return table.concat(p.lines, "\n")
end

return printer
