-- Gives up on a piece of code, from however deep inside its translation.

local refusal = {}

---The code is foreign, and will be left to a hook.
---@param format string
---@param ... any
---@return any
function refusal.refuse(format, ...)
  error({ why = format:format(...) })
end

---The code is wrong in any language.
---@param format string
---@param ... any
---@return any
function refusal.reject(format, ...)
  error({ why = format:format(...), is_mistake = true })
end

---@param action function
---@param ... any
---@return any result
---@return { why: string, is_mistake: boolean? }? refusal
function refusal.attempt(action, ...)
  local ok, result = pcall(action, ...)
  if ok then
    return result
  elseif type(result) ~= "table" or not result.why then
    error(result, 0)
  end
  return nil, result
end

return refusal
