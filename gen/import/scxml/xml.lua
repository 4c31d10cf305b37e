-- Reads XML into a tree of located elements. Nothing outside the file is ever read.

local is_out_of_memory = require("base.exhaustion")
local limits = require("base.limits")
local list = require("base.list")

local SEPARATOR = "\1"
local MOST_ENTITIES, FREE_EXPANSION = 100, 1024 * 1024
local DEEPEST = limits.state_depth + limits.block_depth

---Expat does not say where attributes are, so the start tag is read again.
---@param tag string
---@param at integer
---@param source Source
---@return table<string, Span>
local function value_spans(tag, at, source)
  local spans, position = {}, tag:match("^<[^%s/>]+()")
  while position do
    local name, quote, from = tag:match("^%s+([^%s=]+)%s*=%s*([\"'])()", position)
    local closing = name and tag:find(quote, from, true)
    if closing then
      spans[name] = source:span(at + from - 1, at + math.max(from, closing - 1) - 1)
    end
    position = closing and closing + 1
  end
  return spans
end

---@param lxp any LuaExpat
---@param source Source
---@param report Report
---@return Element? root nil once an error is reported
return function(lxp, source, report)
  local document = { children = {}, text = {} }
  local open, depth, has_failed = document, 0, false
  local entities, entity_count = list.words("lt gt amp quot apos"), 0
  local callbacks = {}

  local function place(parser)
    return math.max(1, math.min(select(3, parser:pos()), #source.text))
  end
  local function fail(parser, code, ...)
    if not has_failed then
      has_failed = true
      report:add(code, source:span(place(parser)), ...)
      parser:stop()
    end
  end

  function callbacks.SkippedEntity(parser, name)
    fail(parser, "bad-xml", "the entity '%s' is not declared in this file", name)
  end

  function callbacks.EntityDecl(parser, name, is_parameter, content)
    entities[name], entity_count = true, entity_count + 1
    if is_parameter or not content then
      fail(parser, "bad-xml", "'%s' is an external or parameter entity, and those are never read", name)
    elseif entity_count > MOST_ENTITIES or not parser.setblathreshold then
      fail(parser, "too-large", "this file declares more entities than can be expanded safely")
    end
  end

  function callbacks.StartElement(parser, name, attributes)
    local at = place(parser)
    local written = source.text:sub(at, at + parser:getcurrentbytecount() - 1)
    local namespace, tag = name:match("^(.*)" .. SEPARATOR .. "(.*)$")
    local span = source:span(at, at + #(written:match("^[^%s/>]+") or "<") - 1)
    local element = {
      tag = tag or name,
      namespace = namespace,
      span = span,
      attributes = {},
      prefixed = {},
      children = {},
      text = {},
      content = { text = "", span = source:span(math.min(at + #written, #source.text)) },
      parent = open,
    }
    local spans = value_spans(written, at, source)
    for key, content in pairs(attributes) do
      if type(key) == "string" and not key:find(SEPARATOR, 1, true) then
        element.attributes[key] = { text = content, span = spans[key] or span }
      end
    end
    for _, key in ipairs(attributes) do
      local space, own = key:match("^(.*)" .. SEPARATOR .. "(.*)$")
      if space then
        element.prefixed[space] = list.extend(element.prefixed[space] or {}, { own })
      end
    end
    -- If the file names an external DTD, Expat drops unknown entities from attributes without a word.
    for entity in written:gmatch("&([^#;][^;]*);") do
      if not entities[entity] then
        callbacks.SkippedEntity(parser, entity)
      end
    end
    table.insert(open.children, element)
    open, depth = element, depth + 1
    if depth > DEEPEST then
      fail(parser, "too-large", "elements may nest at most %d deep", DEEPEST)
    end
  end

  function callbacks.EndElement(parser)
    local inside = open.content.span.from
    inside = source.text:find("^%s*<!%[CDATA%[", inside) and inside + #"<![CDATA[" or inside
    open.content, open.text =
      { text = table.concat(open.text), span = source:span(math.min(inside, #source.text)) }, nil
    open.last = place(parser) + parser:getcurrentbytecount() - 1
    open, depth = open.parent, depth - 1
  end

  function callbacks.CharacterData(_, piece)
    table.insert(open.text, piece)
  end

  local parser = lxp.new(callbacks, SEPARATOR, false)
  parser:setencoding("UTF-8")
  if parser.setblathreshold then
    parser:setblathreshold(FREE_EXPANSION)
    parser:setblamaxamplification(2)
  end
  local ok, problem = parser:parse(source.text)
  if ok then
    ok, problem = parser:parse()
  end
  if is_out_of_memory(problem) then
    error(problem, 0)
  elseif not ok and not has_failed then
    local is_bomb = problem:find("amplification")
    local message = is_bomb and "entities expand to too much text" or "this is not well-formed XML: " .. problem
    report:add(is_bomb and "too-large" or "bad-xml", source:span(place(parser)), "%s", message)
  end
  if not ok or has_failed then
    return nil
  end
  document.children[1].parent = nil
  return document.children[1]
end
