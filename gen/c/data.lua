-- Prints the step's records, tables and enumerations as C.

local emit = require("c.expr")
local list = require("base.list")
local text = require("c.text")
local writer = require("base.writer")

local data = {}

---@param names Names
---@param out Writer
---@param type Type a record
---@param before string
---@param after string
local function write_record(names, out, type, before, after)
  out:open(before .. " {")
  for _, field in ipairs(type.fields) do
    local name, inner = names:field(field.namesake or field, type), field.type.element or field.type
    local comment = field.comment and " " .. text.comment({ field.comment }) or ""
    if type.word then
      out:line("%s : %d;", names:declaration(type.word, name), field.bits)
    elseif inner.fields and not (inner.public_name or inner.native or inner.is_data) then
      local length = field.type.length and ("[%d]"):format(field.type.length.value) or ""
      write_record(names, out, inner, inner.is_union and "union" or "struct", " " .. name .. length .. ";" .. comment)
    else
      local declared = field.hosted
          and not field.type.holds_machines
          and names:of(field.hosted):public("t") .. " " .. name
        or names:declaration(field.type, name)
      out:line(declared .. ";" .. comment)
    end
  end
  out:close("}" .. after)
end

---@param names Names
---@param type Type a record
---@param before? string by default it is a typedef
---@param after? string
---@return string
function data.record(names, type, before, after)
  local out, kind = writer.new(), type.is_union and "union" or "struct"
  write_record(names, out, type, before or ("typedef " .. kind), after or (" " .. names:type(type) .. ";"))
  return table.concat(out.lines, "\n")
end

---A count or a place, as a table's declaration says it.
---@param body Body
---@param node Expr
---@return string
local function plain(body, node)
  if node.tag == "binary" then
    return ("%s %s %s"):format(plain(body, node.operands[1]), node.op, plain(body, node.operands[2]))
  end
  return node.symbol and emit.value(body, node).text or tostring(node.value)
end

---@param body Body
---@param enumeration Enumeration
---@return string
function data.enumeration(body, enumeration)
  local names, lines = body.names, { enumeration.comment and text.comment({ enumeration.comment }) }
  lines[#lines + 1] = "enum {"
  for _, item in ipairs(enumeration.items) do
    lines[#lines + 1] = ("  %s%s,"):format(names:listed(item), item.value and " = " .. plain(body, item.value) or "")
  end
  return table.concat(lines, "\n") .. "\n};"
end

local WIDEST_LINE = 100

---@param names Names
---@param subject Table that holds a constant of the spec
---@return string
local function constant_array(names, subject)
  local name = (subject.is_addressed and "" or "DETENT_ROM ") .. names:private(subject.name, subject)
  local parts, lines = emit.parts(names, subject.literal.value, subject.type), { "" }
  local head = ("static %s = "):format(names:declaration(subject.type, name, true))
  local whole = head .. emit.braced(parts, subject.type) .. ";"
  for _, part in ipairs(parts) do
    local is_full = lines[#lines] ~= "" and (subject.type.element.is_data or #lines[#lines] + #part + 3 > WIDEST_LINE)
    lines[#lines + (is_full and 1 or 0)] = ("%s %s,"):format(is_full and "" or lines[#lines], part)
  end
  return (#whole <= WIDEST_LINE or not parts[1]) and whole or ("%s{\n %s\n};"):format(head, table.concat(lines, "\n "))
end

---@param body Body
---@param subject Table
---@return string
function data.table(body, subject)
  local names, type = body.names, subject.type
  if subject.literal then
    return constant_array(names, subject)
  end
  local declarator = names:private(subject.name, subject)
  list.extend(body.needs, { type, subject.default })
  while type.kind == "array" do
    declarator, type =
      ("%s[%s]"):format(declarator, type.length.value == 0 and "" or plain(body, type.length)), type.element
  end
  local head
  if subject.type.fields then
    return ("static const DETENT_ROM %s = {0};"):format(names:declaration(type, declarator))
  elseif type.kind == "procedure" then
    local params = list.map(type.params, function(param)
      return ", " .. names:declaration(param.type, param.name)
    end)
    head = ("static %s (*const DETENT_ROM %s)(%s *m%s) = {"):format(
      names:type(type.answer),
      declarator,
      names:public("t"),
      table.concat(params)
    )
  elseif type.fields and not type.private_name then
    head = data.record(names, type, "static const DETENT_ROM struct", " " .. declarator .. " = {")
  else
    head = (type.kind == "str" and "static %sconst DETENT_ROM %s = {" or "static const DETENT_ROM %s %s = {"):format(
      names:type(type),
      declarator
    )
  end
  local lines = list.join({ subject.comment and text.comment({ subject.comment }) }, { head })
  if subject.default then
    table.insert(lines, #lines, "DETENT_FILLED")
    lines[#lines + 1] = ("  DETENT_FILL(%s, %s, %s)"):format(
      plain(body, subject.type.length),
      plain(body, subject.type.element.length),
      names:proc(subject.default)
    )
  end
  for _, entry in ipairs(subject.entries) do
    local keys = ""
    for _, key in ipairs(entry.keys or {}) do
      keys = keys .. "[" .. plain(body, key) .. "]"
    end
    local is_code = entry.value.tag == "cells"
    lines[#lines + 1] = is_code and entry.keys and "  " .. keys .. " =" or nil
    for _, comment in ipairs((type.fields or is_code) and entry.comments or {}) do
      lines[#lines + 1] = (is_code and "    " or "  ") .. text.comment({ comment })
    end
    local cells = list.map(is_code and entry.value.operands or {}, function(cell)
      return cell.tag == "binary" and plain(body, cell) or emit.value(body, cell).text
    end)
    lines[#lines + 1] = is_code and "    " .. table.concat(cells, ", ") .. ","
      or "  " .. (entry.keys and keys .. " = " or "") .. emit.initialiser(body, entry.value) .. ","
  end
  return table.concat(lines, "\n") .. "\n};"
end

return data
