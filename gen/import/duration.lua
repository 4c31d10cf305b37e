-- Reads a span of time, such as "1.5s".

local ast = require("syntax.ast")

local SECONDS = { s = 1, m = 60, h = 3600, d = 86400 }

---Works on the digits, so that nothing is rounded.
---@param amount string a decimal number
---@param factor integer
---@return string
local function multiplied(amount, factor)
  local carry = 0
  local digits = amount:reverse():gsub("%d", function(digit)
    local product = tonumber(digit) * factor + carry
    carry = product // 10
    return product % 10
  end)
  local whole, fraction = (carry .. digits:reverse()):match("^0*(%d+)%.?(%d-)0*$")
  return fraction == "" and whole or whole .. "." .. fraction
end

---@param written Name
---@param family ChartFamily is told if this needs a finer clock
---@return Ast? duration nil unless it is a number with us, ms, s, m, h or d
return function(written, family)
  local amount, unit = written.text:sub(1, 100):lower():match("^%s*(%d*%.?%d+)%s*(%a*)%s*$")
  unit = unit == "" and tonumber(amount) == 0 and "ms" or unit
  if not amount or #amount > 30 or not (SECONDS[unit] or unit == "ms" or unit == "us") then
    return nil
  elseif SECONDS[unit] and unit ~= "s" then
    amount, unit = multiplied(amount, SECONDS[unit]), "s"
  end
  local fraction = amount:match("%.(%d*)") or ""
  if unit == "us" or fraction:find("[1-9]", unit == "s" and 4 or 1) then
    family.needs_microseconds = true
  end
  return ast.node("duration", written.span, { text = amount:gsub("^%.", "0.") .. unit, unit = unit })
end
