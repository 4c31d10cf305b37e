-- The instance type: the user's variables, each state's own fields, and the bookkeeping of the features in use.

local list = require("base.list")
local plans = require("plan.plan")
local sections = require("c.sections")
local writer = require("base.writer")

---@param names Names
---@param out Writer
---@param fields Field[]
---@param group any
---@param name string
local function write_struct(names, out, fields, group, name)
  out:open("struct {")
  for _, field in ipairs(fields) do
    local member = names:member(field, group)
    out:line(
      "%s;",
      field.hosted and names:of(field.hosted):public("t") .. " " .. member or names:declaration(field.type, member)
    )
  end
  out:close("} %s;", name)
end

---Widest first, so that little is lost to padding.
---@param fields Field[]
---@return Field[]
local function by_width(fields)
  local sorted = {}
  for _, bits in ipairs({ 64, 32, 16, 8 }) do
    list.extend(
      sorted,
      list.filter(fields, function(field)
        return (field.type.bits or 64) == bits
      end)
    )
  end
  return sorted
end

---@param names Names
---@param out Writer
---@param nodes Node[]
---@param opening string
---@param name string
local function write_states(names, out, nodes, opening, name)
  if nodes[1] then
    out:open(opening)
    for _, node in ipairs(nodes) do
      write_struct(names, out, by_width(node.fields), node, names:state_member(node))
    end
    out:close("} %s;", name)
  end
end

---@param names Names
---@return string
return function(names)
  local plan, out, lanes, apart = names.plan, writer.new(), {}, {}
  for _, node in ipairs(plans.nodes(plan)) do
    if node.lane then
      lanes[node.lane] = list.extend(lanes[node.lane] or {}, { node })
    elseif node.fields[1] then
      apart[#apart + 1] = node
    end
  end
  out:line("/* An instance is plain data: copy it or keep it anywhere. Only `vars` is for you to touch. */")
  out:open("struct %s {", names:public("instance"))
  if plan.variables[1] then
    write_struct(names, out, plan.variables, "vars", "vars")
  end
  write_states(names, out, apart, "struct {", "states")
  for _, lane in ipairs(list.sorted_keys(lanes)) do
    local opening = lanes[lane][2] and "union { /* states that are never active together */" or "struct {"
    write_states(names, out, lanes[lane], opening, "lane" .. lane)
  end
  for _, members in ipairs(sections(names, "members")) do
    out:text(members)
  end
  out:close("};")
  return out:result()
end
