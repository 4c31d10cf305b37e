-- A C file for the user to fill in, with an empty definition of each hook and extern.

local callees = require("c.callees")
local domain = require("base.domain")
local emit = require("c.expr")
local list = require("base.list")
local reserved = require("c.reserved")
local text = require("c.text")
local value = require("base.value")
local writer = require("base.writer")

---Zero, as from the stubs of a script, unless the spec promises another answer.
---@param names Names
---@param callee Function
---@return string
local function answer(names, callee)
  local chosen = callee.type.kind == "str" and "" or value.zero(callee.type)
  if callee.domain and not domain.contains(callee.domain, chosen, callee.type) then
    chosen = callee.domain[1].low
  end
  return emit.literal(names, chosen, callee.type)
end

local WIDEST_QUOTE = 110

---The code that a hook stands for. A comment would cut a long line short and drop a doubled "?".
---@param quote string[]
---@return string[]
local function quoted(quote)
  local lines = {}
  for _, whole in ipairs(quote) do
    local line, from = whole:gsub("%?%?", "? ?"):gsub("%?%?", "? ?"), 1
    repeat
      local piece = line:sub(from, from + WIDEST_QUOTE - 1)
      piece = from + #piece <= #line and (piece:match("^.*%S.*[ ,;]") or piece:match("^(.+)[^\128-\191]")) or piece
      lines[#lines + 1], from = piece, from + #piece
    until from > #line
  end
  return lines
end

---@param out Writer
---@param names Names
---@param callee Function
local function define(out, names, callee)
  local signature = callees.signature(names, callee)
  out:gap()
  if not callee.is_hook then
    -- No header declares an extern.
    out:line("%s;", signature)
  end
  out:open("%s {", signature)
  for line in text.comment(quoted(callee.quote or {})):gmatch("[^\n]+") do
    out:line("%s", line)
  end
  if callee.is_hook then
    out:line("(void)m;")
  end
  for _, param in ipairs(callee.params) do
    out:line("(void)%s;", names:parameter(param, callee.params))
  end
  if callee.type.kind ~= "void" then
    out:line("return %s;", answer(names, callee))
  end
  out:close()
end

---@param out Writer
---@param names Names
---@param callee Function
local function write_callee(out, names, callee)
  if not callee.is_hook and names.registry.has_includes then
    out:paragraph(text.comment({ callee.name .. " is as the spec's includes declare it." }))
  elseif not callee.is_hook and reserved.library_signature(callee.name) then
    out:paragraph(text.comment({ callee.name .. " comes from the C library." }))
  else
    define(out, names, callee)
  end
end

local TABLE = [=[
/* After $_init, call $_set_hooks(&m, &$.hooks). */
extern const $_hooks_t $.hooks;
const $_hooks_t $.hooks = {
  ${entries}
};
]=]

---@param names Names
---@return string
local function filled_table(names)
  local entries = list.map(callees.table_entries(names), function(entry)
    return (".%s = %s,"):format(entry.member, entry.symbol)
  end)
  return names:fill(TABLE, { entries = table.concat(entries, "\n") })
end

---@param unit Unit
---@param output Output
---@return string
return function(unit, output)
  local out, registry, is_written = writer.new(), output.registry, {}
  local main = registry.by_plan[unit.main]
  out:line(text.comment({ ("What the machine %s calls."):format(unit.main.name) }))
  if registry.has_includes then
    out:line("#define DETENT_DECLARE_HOOKS")
  end
  out:line('#include "%s.h"', output.stem)
  for _, plan in ipairs(list.reversed(unit.plans)) do
    local names = main:of(plan)
    for _, callee in ipairs(plan.functions) do
      -- Machines may share an extern.
      if not is_written[names:callee(callee)] then
        is_written[names:callee(callee)] = true
        write_callee(out, names, callee)
      end
    end
  end
  out:paragraph(unit.main.uses.hook_table and filled_table(main) or "")
  return out:result()
end
