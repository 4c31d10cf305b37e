-- Checks that a document uses only what SCXML has, and drops foreign elements that are no actions.

local list = require("base.list")
local suggest = require("base.suggest")

local NAMESPACE = "http://www.w3.org/2005/07/scxml"
local XINCLUDE = "^http://www%.w3%.org/200%d/XInclude$"
local ACTIONS = "raise send cancel assign if log script foreach"
local IN_STATE = "state parallel final history initial transition onentry onexit datamodel invoke"

---@param attributes string
---@param children? string
---@return { attributes: table<string, boolean>, children: table<string, boolean> }
local function shape(attributes, children)
  return { attributes = list.words(attributes), children = list.words(children or "") }
end

local SHAPES = {
  scxml = shape("initial name version datamodel binding", "state parallel final initial transition datamodel script"),
  state = shape("id initial", IN_STATE),
  parallel = shape("id", (IN_STATE:gsub("initial", ""))),
  final = shape("id", "onentry onexit donedata"),
  donedata = shape("", "param content"),
  history = shape("id type", "transition"),
  initial = shape("id", "transition"),
  transition = shape("event cond target type", ACTIONS),
  onentry = shape("", ACTIONS),
  onexit = shape("", ACTIONS),
  datamodel = shape("", "data"),
  data = shape("id expr src"),
  assign = shape("location expr"),
  raise = shape("event"),
  send = shape(
    "event eventexpr target targetexpr type typeexpr id idlocation delay delayexpr namelist",
    "param content"
  ),
  invoke = shape("type typeexpr src srcexpr id namelist autoforward", "param content finalize"),
  finalize = shape("", ACTIONS),
  param = shape("name expr location"),
  content = shape("expr"),
  script = shape("src"),
  foreach = shape("array item index"),
  cancel = shape("sendid sendidexpr"),
  log = shape("label expr"),
  ["if"] = shape("cond", ACTIONS .. " elseif else"),
  ["elseif"] = shape("cond"),
  ["else"] = shape(""),
}

local REQUIRED =
  { data = "id", param = "name", assign = "location", raise = "event", ["if"] = "cond", ["elseif"] = "cond" }
local CHOICES = {
  scxml = { binding = "early late" },
  invoke = { autoforward = "true false" },
  history = { type = "shallow deep" },
  transition = { type = "external internal" },
}

-- What these hold is data, foreign code or a chart of its own.
local OPAQUE = list.words("data assign content script foreach")
local OF_DRAFTS = list.words("target exit var anchor validate")
local LAYOUT = list.words("editorinfo layout metadata")

---@param element Element
---@return boolean
local function is_scxml(element)
  return element.namespace == nil or element.namespace == NAMESPACE
end

---@param element Element
---@param report Report
local function check_attributes(element, report)
  local tag, known = element.tag, SHAPES[element.tag].attributes
  if tag == "assign" and not element.attributes.location then
    -- Drafts of SCXML had this spelling.
    element.attributes.location, element.attributes.name = element.attributes.name, nil
  end
  for _, key in ipairs(list.sorted_keys(element.attributes)) do
    local attribute, choices = element.attributes[key], CHOICES[tag] and CHOICES[tag][key]
    if key == "src" and not known[key] then
      report:add("untranslatable", attribute.span, "the attribute 'src' of <%s> cannot be translated", tag)
    elseif not known[key] then
      element.attributes[key] = nil
      report
        :add("passed-over", attribute.span, "<%s> has no attribute '%s', so it is passed over", tag, key)
        :help(suggest(key, known))
    elseif choices and not list.words(choices)[attribute.text] then
      report:add("untranslatable", attribute.span, "'%s' must be '%s'", key, (choices:gsub(" ", "' or '")))
    end
  end
  for _, key in ipairs(element.prefixed[NAMESPACE] or {}) do
    report:add("passed-over", element.span, "the attribute '%s' has a prefix, so it is passed over", key)
  end
  local required = REQUIRED[tag]
  if required and not (element.attributes[required] and element.attributes[required].text:find("%S")) then
    report:add("bad-scxml", element.span, "<%s> needs the attribute '%s'", tag, required)
  end
end

---@param element Element
---@return boolean
local function holds_scxml(element)
  return list.find(element.children, function(child)
    return is_scxml(child) and SHAPES[child.tag] or holds_scxml(child)
  end) ~= nil
end

---Says so if an element of another namespace may have been meant to change what the chart does.
---@param child Element
---@param parent Element
---@param report Report
---@return boolean? is_action so it is kept
local function pass_over(child, parent, report)
  local tag, allowed = child.tag, SHAPES[parent.tag].children
  if assert(child.namespace):find(XINCLUDE) then
    report
      :add("untranslatable", child.span, "XInclude's <%s> is not followed", tag)
      :help("put the other file's elements here, as 'xmllint --xinclude' does")
  elseif child.namespace:lower():find("w3%.org.*scxml") then
    report:add("passed-over", child.span, "<%s> is passed over, since SCXML's namespace is %s", tag, NAMESPACE)
  elseif not LAYOUT[tag] and allowed.raise then
    return true
  elseif not LAYOUT[tag] and holds_scxml(child) then
    report:add("passed-over", child.span, "<%s> is of another namespace, so the SCXML inside it is passed over", tag)
  elseif not LAYOUT[tag] and allowed.param then
    parent.is_foreign = true
  end
  return false
end

---@param element Element
---@param report Report
---@param all Element[]
local function visit(element, report, all)
  local allowed, kept = SHAPES[element.tag].children, {}
  all[#all + 1] = element
  check_attributes(element, report)
  if OPAQUE[element.tag] then
    element.children = list.filter(element.children, function(child)
      return not LAYOUT[child.tag] or is_scxml(child)
    end)
    return
  end
  for _, child in ipairs(element.children) do
    local tag = child.tag
    if not is_scxml(child) then
      child.is_custom = pass_over(child, element, report)
      kept[#kept + 1] = child.is_custom and child or nil
    elseif not SHAPES[tag] and allowed.raise and not (OF_DRAFTS[tag] or suggest(tag, allowed)) then
      report:add("read-as-name", child.span, "SCXML has no element <%s>, so it is taken for a custom action", tag)
      child.is_custom, kept[#kept + 1] = true, child
    elseif not SHAPES[tag] then
      report:add("bad-scxml", child.span, "SCXML has no element <%s>", tag):help(suggest(tag, allowed))
    elseif not allowed[tag] then
      report:add("bad-scxml", child.span, "<%s> does not belong in <%s>", tag, element.tag)
    else
      kept[#kept + 1] = child
      visit(child, report, all)
    end
  end
  element.children = kept
end

---@param root Element
---@param report Report
---@return Element[] elements all that are kept, in document order
return function(root, report)
  local all = {}
  if root.tag == "scxml" and is_scxml(root) then
    visit(root, report, all)
  else
    report:add("bad-scxml", root.span, "the outermost element must be <scxml>, in the namespace %s", NAMESPACE)
  end
  return all
end
