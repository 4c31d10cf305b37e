-- The instances of members that an old save has and the spec lacks, and the other way round.

local catalogue = require("c.snapshot.catalogue")
local comparison = require("against.comparison")

---@param self Comparison
---@param now PlanMember
local function check_instances(self, now)
  local was = self.predecessor[now]
  if was and now.count < was.count then
    self:loses(now.span, "the instances of '%s' after the first %d, of %d", now.name, now.count, was.count)
  end
  if was and was.is_spawned and not now.is_spawned then
    self:refuses(now.span, "if an instance of '%s' had not been spawned", now.name)
  elseif now.count > (was and was.count or 0) and not (now.is_spawned or now.starts_quietly) then
    self
      :refuses(now.span, "since a new instance of '%s' would have to be started", now.name)
      :help("'load' runs no action and takes no scores: let its start do without them, or make it 'spawned'")
  end
end

---@param self Comparison
return function(self)
  local old, new = self.old.plan.members, self.new.plan.members
  local lost = self:match(catalogue.RECORDS, old)
  local heirs = self:guess(lost, new, {
    function(member)
      return member.plan.name
    end,
    comparison.anything,
  })
  for _, member in ipairs(old) do
    local now = self.successor[member]
    if not now then
      self:gone(self.loses, ("the member '%s'"):format(member.name), member, heirs[member])
    elseif self.predecessor[now] ~= member then
      self:loses(now.span, "'%s' or '%s', which have become one", self.predecessor[now].name, member.name)
    end
  end
  for _, member in ipairs(new) do
    check_instances(self, member)
  end
end
