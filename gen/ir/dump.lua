-- The plan and its procedures as text, for `--dump`.

local expr = require("base.expr")
local list = require("base.list")
local plans = require("ir.plan")
local stmt = require("base.stmt")
local value = require("base.value")
local walk = require("ir.walk")
local writer = require("base.writer")

local dump = {}

---@param subject table
---@return string
local function name_of(subject)
  local owner = subject.owner and subject.owner.name
  return (owner and owner .. "." or "") .. subject.name .. (subject.position and "[" .. subject.position .. "]" or "")
end

---@param node Expr
---@return string
local function show(node)
  local tag, symbol = node.tag, node.symbol
  if tag == "const" then
    local named = symbol and symbol.subject or node.constant
    local shown = value.show(node.value, node.type)
    return named and (type(named) == "string" and named or named.name and name_of(named) or "") .. "=" .. shown or shown
  elseif tag == "local" or tag == "var" then
    return node.name or name_of(node.var)
  end
  local subject = node.field or node.proc or node.callee or node.table or node.state or node.var or node.binding
  local shown = (node.op or node.name or tag) .. (subject and " " .. name_of(subject) or "")
  shown = node.guest and shown .. " of " .. name_of(node.guest) or shown
  for index, operand in ipairs(node.operands or {}) do
    shown = shown .. " " .. (node.fields and name_of(node.fields[index]) .. ":" or "") .. show(operand)
  end
  return "(" .. shown .. "):" .. node.type.name
end

---@param block Stmt[]
---@param lines string[]
---@param indent string
---@return string[] lines
local function add_block(block, lines, indent)
  for _, node in ipairs(block) do
    if node.branches then
      for index, branch in ipairs(node.branches) do
        lines[#lines + 1] = indent .. (index == 1 and "if " or "else if ") .. show(branch.condition)
        add_block(branch.body, lines, indent .. "  ")
      end
      lines[#lines + 1] = node.otherwise[1] and indent .. "else" or nil
      add_block(node.otherwise, lines, indent .. "  ")
    else
      local subject = node.var or node.state
      lines[#lines + 1] = indent
        .. node.tag
        .. (subject and " " .. name_of(subject) or node.slot and " " .. node.slot or "")
        .. (node.target and " " .. show(node.target) or "")
        .. (node.op and " " .. node.op or "")
        .. (node.value and " " .. show(node.value) or "")
      if node.body then
        add_block(list.join({ node.start }, node.body, { node.step }), lines, indent .. "  ")
      end
    end
  end
  return lines
end

---@param out Writer
---@param node Node
local function dump_node(out, node)
  out:open("state %s: slot %d, width %d {", node.name, node.slot, node.width)
  for _, field in ipairs(node.fields) do
    out:line("field %s: %s", field.name, field.hosted and field.hosted.name or field.type.name)
  end
  for _, rule in ipairs(list.join(node.any_rules, node.rules)) do
    local triggers, targets =
      table.concat(list.names(rule.triggers), ", "), table.concat(list.names(rule.targets), ", ")
    local move = rule.domain and (" in %s to %s"):format(rule.domain.name, targets) or ""
    out:line("rule %s: %s %s %s%s", triggers, expr.show(rule.guard), stmt.show(rule.action), rule.kind, move)
  end
  out:close()
end

---@param out Writer
---@param plan Plan
local function dump_plan(out, plan)
  local used = list.filter(list.sorted_keys(plan.uses), function(feature)
    return plan.uses[feature]
  end)
  out:line("uses %s", table.concat(used, " "))
  for _, node in ipairs(plans.nodes(plan)) do
    dump_node(out, node)
  end
  for _, proc in ipairs(plan.procs) do
    out:line("proc %s %s", proc.name, stmt.show(proc.body))
  end
end

---@param out Writer
---@param plan Plan
local function dump_step(out, plan)
  local procs, tables = walk.reachable(plan)
  for _, data in ipairs(tables) do
    out:open("table %s {", data.name)
    for _, entry in ipairs(data.entries) do
      local keys = list.map(entry.keys or {}, function(key)
        return "[" .. show(key) .. "] "
      end)
      out:line(table.concat(keys) .. show(entry.value))
    end
    out:close()
  end
  for _, proc in ipairs(procs) do
    local params = table.concat(list.names(proc.params), ", ")
    out:open("%s %s(%s): %s {", proc.is_step and "step" or "proc", proc.name, params, proc.type.name)
    list.extend(out.lines, add_block(proc.body, {}, out.indent))
    out:close()
  end
end

---A unit as lowering left it or, once it has its step, the procedures and tables of that.
---@param unit Unit
---@return string
function dump.unit(unit)
  local out = writer.new()
  for _, plan in ipairs(unit.plans) do
    out:open("plan %s {", plan.name);
    (plan.roots and dump_step or dump_plan)(out, plan)
    out:close()
  end
  return out:result()
end

return dump
