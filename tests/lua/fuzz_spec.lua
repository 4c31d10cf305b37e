local trial = require("fuzz.trial")

local COUNT = 150

describe("a damaged", function()
  for _, kind in ipairs(trial.KINDS) do
    it(kind .. " is accepted or refused, without a crash or a hang", function()
      local accepted = 0
      for seed = 1, COUNT do
        local is_accepted, fault = trial.run(kind, seed)
        assert(not fault, fault)
        accepted = accepted + (is_accepted and 1 or 0)
      end
      assert(accepted > COUNT / 20 and accepted < COUNT, "the damage no longer reaches every pass")
    end)
  end
end)
