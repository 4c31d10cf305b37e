-- What an editor shows of the calls that the language itself offers.

---@type table<string, { signature: string, meaning: string }>
local built_ins = {}

for signature, meaning in pairs({
  ["abs(a)"] = "The number without its sign.",
  ["blocked(event): bool"] = "Whether a status blocks the event.",
  ["clamp(a, low, high)"] = "The number from `low` to `high` that is nearest to `a`.",
  ["count(member)"] = "How many of the member's instances are running.",
  ["len(array)"] = "How many elements the array has, which is a constant.",
  ["max(a, b)"] = "The greater of two numbers.",
  ["min(a, b)"] = "The lesser of two numbers.",
  ["random(low, high)"] = "An integer from the machine's generator, both ends included.",
  ["seconds(duration): f32"] = "The duration in seconds.",
}) do
  built_ins[signature:match("^%l+")] = { signature = signature, meaning = meaning }
end

return built_ins
