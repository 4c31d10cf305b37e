-- The version of Detent. Whatever states it reads it here.

return "1.1.0"
