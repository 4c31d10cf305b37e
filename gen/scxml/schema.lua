-- Checks that a document uses only the elements and attributes that can be translated, and drops foreign elements.

local list = require("base.list")
local suggest = require("base.suggest")

local NAMESPACE = "http://www.w3.org/2005/07/scxml"
local XINCLUDE = "^http://www%.w3%.org/200%d/XInclude$"
local ACTIONS = "raise send cancel assign if log"
local IN_STATE = "state parallel final history initial transition onentry onexit datamodel"

---@param attributes string
---@param children? string
---@return { attributes: table<string, boolean>, children: table<string, boolean> }
local function shape(attributes, children)
  return { attributes = list.words(attributes), children = list.words(children or "") }
end

local SHAPES = {
  scxml = shape("initial name version datamodel binding", "state parallel final initial transition datamodel"),
  state = shape("id initial", IN_STATE),
  parallel = shape("id", (IN_STATE:gsub("initial", ""))),
  final = shape("id", "onentry onexit"),
  history = shape("id type", "transition"),
  initial = shape("id", "transition"),
  transition = shape("event cond target type", ACTIONS),
  onentry = shape("", ACTIONS),
  onexit = shape("", ACTIONS),
  datamodel = shape("", "data"),
  data = shape("id expr"),
  assign = shape("location expr"),
  raise = shape("event"),
  send = shape("event eventexpr target targetexpr type typeexpr id delay delayexpr"),
  cancel = shape("sendid sendidexpr"),
  log = shape("label expr"),
  ["if"] = shape("cond", ACTIONS .. " elseif else"),
  ["elseif"] = shape("cond"),
  ["else"] = shape(""),
}

local REQUIRED = { data = "id", assign = "location", raise = "event", ["if"] = "cond", ["elseif"] = "cond" }
local CHOICES = {
  scxml = { datamodel = "ecmascript null", binding = "early late" },
  history = { type = "shallow deep" },
  transition = { type = "external internal" },
}

local NO_PAYLOADS = "imported events carry no data"
local UNTRANSLATABLE = {
  script = "write it with <assign> and <if>, or as a hook in the imported spec",
  invoke = "in the imported spec, a state can host a machine with 'update once machine NAME'",
  finalize = "it belongs to <invoke>",
  foreach = "data are integers and booleans, not arrays",
  donedata = NO_PAYLOADS,
  param = NO_PAYLOADS,
  content = NO_PAYLOADS,
}
local UNTRANSLATABLE_ATTRIBUTES = list.words("src namelist idlocation")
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
  for _, key in ipairs(list.sorted_keys(element.attributes)) do
    local attribute, choices = element.attributes[key], CHOICES[tag] and CHOICES[tag][key]
    if UNTRANSLATABLE_ATTRIBUTES[key] then
      report:add("untranslatable", attribute.span, "the attribute '%s' cannot be translated", key)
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
local function pass_over(child, parent, report)
  local tag, allowed = child.tag, SHAPES[parent.tag].children
  if assert(child.namespace):find(XINCLUDE) then
    report
      :add("untranslatable", child.span, "XInclude's <%s> is not followed: nothing outside the file is read", tag)
      :help("put the other file's elements here, as 'xmllint --xinclude' does")
  elseif parent.tag == "data" or parent.tag == "assign" then
    report:add("untranslatable", child.span, "data are integers and booleans, not XML")
  elseif child.namespace:lower():find("w3%.org.*scxml") then
    report:add("passed-over", child.span, "<%s> is passed over, since SCXML's namespace is %s", tag, NAMESPACE)
  elseif not LAYOUT[tag] and holds_scxml(child) then
    report:add("passed-over", child.span, "<%s> is of another namespace, so the SCXML inside it is passed over", tag)
  elseif not LAYOUT[tag] and allowed.raise then
    report:add("passed-over", child.span, "<%s> is of another namespace; if it is an action, it does not run", tag)
  end
end

---@param element Element
---@param report Report
---@param all Element[]
local function visit(element, report, all)
  local allowed, kept = SHAPES[element.tag].children, {}
  all[#all + 1] = element
  check_attributes(element, report)
  for _, child in ipairs(element.children) do
    local tag = child.tag
    if not is_scxml(child) then
      pass_over(child, element, report)
    elseif UNTRANSLATABLE[tag] then
      report:add("untranslatable", child.span, "<%s> cannot be translated", tag):help(UNTRANSLATABLE[tag])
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
