-- The data model: each <data> becomes a variable of the machine, typed by what is stored in it.

local ast = require("syntax.ast")
local build = require("scxml.build")
local ecmascript = require("scxml.ecmascript")
local expressions = require("scxml.expressions")
local list = require("base.list")
local names = require("scxml.names")

---@class Datum
---@field name string
---@field element Element
---@field type? "i64"|"bool"
---@field flag? string the variable that says whether it has a value, if it may lack one
---@field nan_flag? string the variable that says whether it lacks one because it is NaN

---@class DataModel
---@field document ScxmlDocument
---@field variables table<string, Datum> by id
---@field order Datum[]
---@field namer Namer
---@field markers Ast[] the variables that say which states have bound their data
local Data = {}
Data.__index = Data

---@param element Element a <data> or an <assign>
---@return Name?
local function code_of(element)
  local content = table.concat(element.text)
  return element.attributes.expr or content:find("%S") and { text = content, span = element.span } or nil
end

---@param element Element
---@return string
local function location_of(element)
  return (element.attributes.id or element.attributes.location).text:match("^%s*(.*%S)")
end

---@param name string
---@param type string
---@param span Span
---@param value? Ast
---@return Ast
local function variable(name, type, span, value)
  return ast.node(
    "var",
    span,
    { name = { text = name, span = span }, type = { text = type, span = span }, value = value }
  )
end

---The null data model writes In(id) without quotes, and some tools take a chart that names no data model for that.
---@param code string
---@return string
function Data:with_quoted_ids(code)
  local model = self.document.root.attributes.datamodel
  if model and model.text ~= "null" then
    return code
  end
  return (
    code:gsub("%f[%w_$.]In%s*%(%s*([%a_\128-\255][^%s()'\"]*)%s*%)", function(id)
      return (model or not self.variables[id]) and ("In('%s')"):format(id)
    end)
  )
end

---@param translate fun(code: string, context: Translation): any
---@param code Name
---@param variables? table<string, Datum> those in sight, if not all
---@return any result
---@return string? refusal
function Data:attempt(translate, code, variables)
  local context = { span = code.span, variables = variables or self.variables, document = self.document }
  return ecmascript.attempt(function()
    return translate(self:with_quoted_ids(code.text), context)
  end)
end

---@param translate fun(code: string, context: Translation): any
---@param code Name
---@return any result nil once an error is reported
function Data:translate(translate, code)
  local result, refusal = self:attempt(translate, code)
  if refusal then
    self.document.report:add("untranslatable", code.span, "this expression cannot be translated: %s", refusal)
  end
  return result
end

---@param code Name
---@return Ast
function Data:condition(code)
  return self:translate(expressions.condition, code) or build.literal(false, code.span)
end

---A <log> is dropped, so its expression must not matter.
---@param element Element
---@return Ast[] statements none
function Data:log(element)
  if element.attributes.expr then
    self:translate(ecmascript.check_harmless, element.attributes.expr)
  end
  return {}
end

---@param datum Datum
function Data:allow_undefined(datum)
  datum.flag = datum.flag or self.namer:invent(datum.name .. "_defined")
end

---@param datum Datum
---@return boolean
function Data:is_late(datum)
  local root = self.document.root
  local binding = root.attributes.binding
  return binding ~= nil and binding.text == "late" and datum.element.parent.parent ~= root
end

---Learns from every store until there is nothing more to learn.
---@param stores Element[]
function Data:infer(stores)
  repeat
    local has_learnt = false
    for _, element in ipairs(stores) do
      local datum, code = self.variables[location_of(element)], code_of(element)
      local operand = datum and code and self:attempt(expressions.value, code)
      if operand then
        has_learnt = has_learnt
          or operand.type and not datum.type
          or operand.present and not datum.flag
          or operand.is_nan and not datum.nan_flag
        datum.type = datum.type or operand.type
        datum.nan_flag = datum.nan_flag or operand.is_nan and self.namer:invent(datum.name .. "_is_nan")
        if operand.present then
          self:allow_undefined(datum)
        end
      end
    end
  until not has_learnt
end

---@param element Element a <data> or an <assign>
---@return Ast[] statements
function Data:store(element)
  local report, id, code = self.document.report, location_of(element), code_of(element)
  local datum = self.variables[id]
  if not datum then
    report:add("untranslatable", element.attributes.location.span, "'%s' is not declared by a <data> element", id)
    return {}
  elseif not code and element.tag == "assign" then
    report:add("bad-scxml", element.span, "<assign> needs the attribute 'expr'")
  end
  local operand = code and self:translate(expressions.value, code)
  if not (code and operand) then
    return {}
  elseif operand.type and operand.type ~= datum.type then
    report:add("untranslatable", code.span, "'%s' holds both numbers and booleans, and a variable has one type", id)
  end
  local store = operand.type and build.assign(datum.name, operand.node)
  local yes, no = build.literal(true, code.span), build.literal(false, code.span)
  local function marks(present, is_nan)
    local nan_mark = datum.nan_flag and build.assign(datum.nan_flag, is_nan or no)
    return list.join({ nan_mark }, { datum.flag and build.assign(datum.flag, present or yes) })
  end
  if store and operand.present then
    -- The value and the condition may each read what the other changes.
    local branch = build.when(operand.present, list.join({ store }, marks(yes)))
    branch.otherwise = marks(no, operand.is_nan)
    return { branch }
  end
  return list.join({ store }, marks(operand.present))
end

---What a state does at its first entry, under late binding.
---@param state Element
---@param name string
---@return Ast[] statements
function Data:bind(state, name)
  local body = {}
  for _, model in ipairs(state.children) do
    for _, element in ipairs(model.tag == "datamodel" and model.children or {}) do
      list.extend(body, self:is_late(self.variables[location_of(element)]) and self:store(element) or nil)
    end
  end
  if #body == 0 then
    return body
  end
  local marker = self.namer:invent(names.identifier(name, "state") .. "_bound")
  table.insert(self.markers, variable(marker, "bool", state.span))
  table.insert(body, 1, build.assign(marker, build.literal(true, state.span)))
  return { build.when(build.unary("not", build.named("name", marker, state.span)), body) }
end

---@param node Ast
---@return boolean
local function is_literal(node)
  return node.tag == "integer" or node.tag == "boolean" or node.tag == "unary" and is_literal(node.value)
end

---@return Ast[] variables
---@return Ast[] statements that the machine runs as it starts
function Data:declarations()
  local variables, start, earlier = {}, {}, {}
  for _, datum in ipairs(self.order) do
    local element, defaults = datum.element, {}
    local stores = self:is_late(datum) and {} or self:store(element)
    if
      stores[1] and not self:attempt(expressions.value, code_of(element) --[[@as Name]], earlier)
    then
      self.document.report:add("untranslatable", stores[1].span, "this reads data that have no value yet")
    elseif stores[1] and stores[1].op == "=" and is_literal(stores[1].value) then
      for _, store in ipairs(stores) do
        defaults[store.place.name.text] = store.value
      end
    else
      list.extend(start, stores)
    end
    earlier[location_of(element)] = datum
    table.insert(variables, variable(datum.name, datum.type or "i64", element.span, defaults[datum.name]))
    for _, flag in ipairs({ datum.flag, datum.nan_flag }) do
      table.insert(variables, variable(flag, "bool", element.span, defaults[flag]))
    end
  end
  return list.extend(variables, self.markers), start
end

---@param document ScxmlDocument
---@return DataModel
return function(document)
  local declared = document.tagged("data")
  local namer = names.namer(names.member_key, list.map(declared, location_of))
  local data = setmetatable({ document = document, variables = {}, order = {}, namer = namer, markers = {} }, Data)
  for _, element in ipairs(declared) do
    local id = location_of(element)
    if data.variables[id] then
      document.report
        :add("duplicate", element.span, "there are already data named '%s'", id)
        :note(data.variables[id].element.span, "they are here")
    else
      local name = names.identifier(id, "data")
      local datum = { name = name == id and namer:keep(id) or namer:invent(name), element = element }
      data.variables[id], data.order[#data.order + 1] = datum, datum
      if not code_of(element) or data:is_late(datum) then
        data:allow_undefined(datum)
      end
    end
  end
  data:infer(list.join(declared, document.tagged("assign")))
  return data
end
