local trial = require("fuzz.trial")

-- A damaged chart that is accepted is also printed and read again, which takes longer.
local COUNTS = { calls = 30, plantuml = 30, mermaid = 30 }

describe("a damaged", function()
  for _, kind in ipairs(trial.KINDS) do
    it(kind .. " is accepted or refused, without a crash or a hang", function()
      local accepted, count = 0, COUNTS[kind] or 150
      for seed = 1, count do
        local is_accepted, fault = trial.run(kind, seed)
        assert(not fault, fault)
        accepted = accepted + (is_accepted and 1 or 0)
      end
      assert(accepted > count / 20 and accepted < count, "the damage no longer reaches every pass")
    end)
  end
end)
