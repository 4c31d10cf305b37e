-- A script of so many steps for kiln.hsm, with its start. Round N has the steps 5N - 3 to 5N + 1, and its second
-- brings the heat to 20 + N % 400.

return function(steps)
  local rounds = {}
  for round = 1, steps // 5 do
    local by = round % 400 == 0 and -399 or 1
    rounds[round] = ("send load\nsend stoke(%d)\nsend peek\nsend shut\ntick 10s\n"):format(by)
  end
  return (table.concat(rounds):gsub("tick 10s\n$", ""))
end
