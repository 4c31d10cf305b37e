-- Numbers the procedures that a machine's tables refer to, and writes `act` and `test`, which run them by number.

local list = require("base.list")
local listing = require("c.listing")

---@class Ops
---@field names Names
---@field role "act"|"test"
---@field procs Procedure[]
---@field seen table<Procedure, boolean>
local Ops = {}
Ops.__index = Ops

local ops = {}

---@param names Names
---@param role "act"|"test"
---@return Ops
function ops.new(names, role)
  return setmetatable({ names = names, role = role, procs = {}, seen = {} }, Ops)
end

---The constant that stands for a procedure in the tables. Number 0, an entry's default, stands for none.
---@param proc? Procedure
---@return string?
function Ops:number(proc)
  if not proc then
    return nil
  elseif not self.seen[proc] then
    self.seen[proc] = true
    table.insert(self.procs, proc)
  end
  return self.names:private(proc.name .. "_op", self.names:proc(proc) .. " op")
end

---@return string
function Ops:declarations()
  return self.names:fill(
    [=[
enum {
  ${none},
  ${numbers}
};

@acts static void $:act($_t *m, unsigned op);
@!acts static bool $:test($_t *m, unsigned op);
]=],
    {
      acts = self.role == "act",
      none = self.names:private(self.role == "act" and "no_action" or "no_guard"),
      numbers = listing.lines(self.procs, function(proc)
        return self:number(proc) .. ","
      end),
    }
  )
end

local ACT = [=[
static void (*const DETENT_ROM $.actions[])($_t *m) = {
  [$.no_action] = NULL,
  ${entries}
};

static void $:act($_t *m, unsigned op) {
  @faults if (op != $.no_action && m->result != DETENT_FAULTED) {
  @!faults if (op != $.no_action) {
    DETENT_READ($.actions[op])(m);
  }
}
]=]

local TEST = [=[
static bool (*const DETENT_ROM $.guards[])($_t *m) = {
  [$.no_guard] = NULL,
  ${entries}
};

static bool $:test($_t *m, unsigned op) {
  return op == $.no_guard || DETENT_READ($.guards[op])(m);
}
]=]

---@return string
function Ops:definitions()
  local entries = list.map(self.procs, function(proc)
    return ("[%s] = %s,"):format(self:number(proc), self.names:proc(proc))
  end)
  return self.names:fill(self.role == "act" and ACT or TEST, { entries = table.concat(entries, "\n") })
end

return ops
