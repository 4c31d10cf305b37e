-- Lets one procedure stand in for all that are equal. Callees come first, so their callers may become equal too.

local list = require("base.list")
local walk = require("ir.walk")

---@param kept Procedure
---@param other Procedure
---@param listed table<Procedure, table<string, any>>
local function add_comments(kept, other, listed)
  if not listed[kept] then
    listed[kept], kept.comments = list.places(kept.comments), list.join(kept.comments)
  end
  for _, comment in
    ipairs(other.comments[1] and other.comments or not kept.comments[3] and { "Also " .. other.name .. "." } or {})
  do
    kept.comments[#kept.comments + 1], listed[kept][comment] = not listed[kept][comment] and comment or nil, true
  end
end

---@param plan Plan
return function(plan)
  local by_sum, by_body, keys, stand_in, listed, sum = {}, {}, {}, {}, {}, 0
  local function add(node)
    if stand_in[node.proc] then
      node.proc = stand_in[node.proc]
    end
    local subject = node.proc or node.state or node.var
    sum = sum * 31 + (subject and walk.number_of(subject) or math.type(node.value) == "integer" and node.value or 1)
  end
  local function key_of(proc)
    keys[proc] = keys[proc] or ("%s %s %s %d"):format(walk.key(proc.body), proc.is_step, proc.type.name, #proc.params)
    return keys[proc]
  end
  plan.procs = list.filter(plan.procs, function(proc)
    sum = #proc.body
    walk.each(proc.body, add, add)
    -- Only procedures with the same sum can be equal, and few have.
    local first = proc.is_shareable and by_sum[sum]
    if first then
      by_body[key_of(first)] = by_body[key_of(first)] or first
      stand_in[proc], by_body[key_of(proc)] = by_body[key_of(proc)], by_body[key_of(proc)] or proc
    end
    by_sum[sum] = by_sum[sum] or proc.is_shareable and proc
    if stand_in[proc] then
      add_comments(stand_in[proc], proc, listed)
    end
    return not stand_in[proc]
  end)
  for _, data in ipairs(plan.tables) do
    for _, entry in ipairs(data.entries) do
      add(entry.value)
    end
  end
end
