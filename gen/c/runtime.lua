-- Which header of the runtime defines a macro or a function that the step uses. What is not named here is in detent.h,
-- or comes with the part of the interface that needs it.

local list = require("base.list")

local OF_PORT = list.words([[
  DETENT_APART DETENT_HAS_FAULTED DETENT_IMPORTED DETENT_LENGTH DETENT_NO_OR_FAULTED DETENT_OPAQUE DETENT_SETTLING
  DETENT_REGIONS_HANDLER DETENT_STOPPED DETENT_UP_TO DETENT_WAITING DETENT_YES_OR_FAULTED detent_afresh detent_bit
  detent_copy detent_short_time_pass
]])

local OF_MATH = list.words([[
  DETENT_EXCLUDED DETENT_ROUNDED detent_best detent_clamp detent_draw detent_holds detent_lot detent_same_text
  detent_time_add detent_time_is_later detent_time_min detent_top_rank detent_weight
]])

---@param name string
---@return string? header
return function(name)
  local is_typed = name:find("^detent_[%w_]*[fiu]%d%d$") -- as detent_add_i32 is
  return name == "DETENT_AGREES" and "detent_extern.h"
    or OF_PORT[name] and "detent_port.h"
    or (OF_MATH[name] or is_typed) and "detent_math.h"
    or nil
end
