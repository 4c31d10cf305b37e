-- Reads the parts that several of SCXML's elements have in common.

local list = require("base.list")
local names = require("import.names")
local parser = require("import.code.parser")
local refusal = require("import.code.refusal")

---@alias ChartArgument { key: string, code: Name, slot: Slot? }

local markup = {}

---An element as the file has it, for a hook that stands in for it.
---@param element Element
---@return Name
function markup.whole(element)
  local span = element.span
  return { text = span.source.text:sub(span.from, math.max(element.last, span.to)), span = span }
end

---@param element Element
---@param tag string
---@return Element[]
function markup.children(element, tag)
  return list.filter(element.children, function(child)
    return child.tag == tag
  end)
end

---An attribute that may also be given as an expression.
---@param element Element
---@param key string
---@param document Chart
---@return Name? value
---@return Name? code unless that is one string
function markup.constant(element, key, document)
  local plain, code = element.attributes[key], element.attributes[key .. "expr"]
  local script = code and refusal.attempt(parser.expression, code.text, document.dialect)
  if plain and code then
    document.report:add("bad-scxml", code.span, "'%s' and '%sexpr' exclude each other", key, key)
  elseif script and script.kind == "string" then
    return { text = script.text, span = code.span }
  end
  return plain, not plain and code or nil
end

---Code for what a text stands for: a number or a boolean if it looks like one, and else itself.
---@param written Name
---@return Name
function markup.literal(written)
  local text = written.text
  local is_plain = text == "true"
    or text == "false"
    or #text < 16 and text:find("^%-?%d+%.?%d*$") and not text:find("^%-?0%d")
  return { text = is_plain and text or '"' .. text:gsub('[\\"]', "\\%0") .. '"', span = written.span }
end

---What `namelist`, <param> and <content> pass.
---@param element Element
---@param report Report
---@param has_content? boolean its <content> is data
---@return ChartArgument[]? arguments nil if they are markup
function markup.arguments(element, report, has_content)
  local arguments = list.map(names.split(element.attributes.namelist), function(name)
    return { key = name.text, code = name }
  end)
  for _, child in ipairs(element.children) do
    local attributes = child.attributes
    if child.tag == "param" and not (attributes.expr or attributes.location) then
      report:add("bad-scxml", child.span, "<param> needs the attribute 'expr' or 'location'")
    elseif child.tag == "param" then
      arguments[#arguments + 1] = { key = attributes.name.text, code = attributes.expr or attributes.location }
    elseif child.tag == "content" and has_content and child.children[1] then
      return nil
    elseif child.tag == "content" and has_content then
      arguments[#arguments + 1] =
        { key = "data", code = attributes.expr or markup.literal(names.trimmed(child.content)) }
    end
  end
  local seen = {}
  for _, argument in ipairs(arguments) do
    if seen[argument.key] or #argument.key > 100 then
      return nil
    end
    seen[argument.key] = true
  end
  return arguments
end

return markup
