-- What sets apart the languages in which a chart's code may be written.

---@class Dialect
---@field integer "i32"|"i64" the type of its whole numbers
---@field is_ecmascript? boolean
---@field is_c? boolean with neither, only what all the usual languages agree on is translated
---@field is_free? boolean an assignment declares its variable, and a name alone is a call
---@field words table<string, string> other spellings of operators and values

local WORDS = { ["and"] = "&&", ["or"] = "||", ["not"] = "!" }
local OTHER_WORDS = { eq = "==", ne = "!=", lt = "<", le = "<=", gt = ">", ge = ">=", True = "true", False = "false" }
for word, sign in pairs(WORDS) do
  OTHER_WORDS[word] = sign
end

local dialects = {}

---@type Dialect
dialects.DIAGRAM = { integer = "i32", is_c = true, is_free = true, words = WORDS }

---@param model? string SCXML's `datamodel`
---@return Dialect
function dialects.of_data_model(model)
  local name = (model or "null"):lower()
  if name == "null" or name == "ecmascript" or name == "javascript" then
    return { integer = "i64", is_ecmascript = true, words = {} }
  elseif name:find("^cplusplus") or name == "c++" or name == "c" then
    return { integer = "i64", is_c = true, words = WORDS }
  end
  return { integer = "i64", words = OTHER_WORDS }
end

return dialects
