-- The instances of a machine's members: reading them, calling them, and starting and stopping them with their owner.

local context = require("step.context")
local effects = require("ir.effects")
local expr = require("base.expr")
local guests = require("step.guests")
local ir = require("ir")
local list = require("base.list")
local recording = require("step.recording")
local types = require("base.types")

local when, answer, eq, helper = ir.when, ir.answer, ir.eq, context.helper

local members = {}

members.INDEX = ir.variable("index")

---One instance of a member.
---@class MemberInstance
---@field member PlanMember
---@field index Expr
---@field place Expr

---@param member PlanMember
---@param index? Expr
---@param outer? MemberInstance that has the member, if the machine itself does not
---@return MemberInstance
function members.at(member, index, outer)
  local all = outer and members.field(outer, member.field) or expr.read(member.field)
  return { member = member, index = index or ir.value(0), place = member.is_array and ir.get(all, index or 0) or all }
end

---@param instance MemberInstance
---@param field Field of its machine
---@return Expr
function members.field(instance, field)
  return guests.member(instance.member.field, field, instance.place)
end

---One of the constants of a member's machine.
---@param member PlanMember
---@param symbol Expr
---@return Expr
function members.theirs(member, symbol)
  return list.with(symbol, { guest = member.field })
end

---@param member PlanMember
---@return Expr
function members.size(member)
  return member.is_array and ir.symbol(ir.INDEX, member.count, "instances", member) or ir.value(1)
end

---@param instance MemberInstance
---@param proc Procedure of its machine
---@param ... Expr
---@return Expr
function members.call(instance, proc, ...)
  local call = guests.call(instance.member.field, proc, ...)
  return list.with(call, { operands = list.join({ ir.address(instance.place) }, call.operands), has_instance = true })
end

---A call that runs nothing of the user's.
---@param instance MemberInstance
---@param proc Procedure
---@param ... Expr
---@return Stmt
local function setting(instance, proc, ...)
  return ir.evaluate(list.with(members.call(instance, proc, ...), { effects = effects.CHANGES }))
end

---@param instance MemberInstance
---@return Expr offset in a recording, from its owner's number to its own
function members.offset(instance)
  local member = instance.member
  local stride = member.recorded_stride > 1 and expr.binary("*", instance.index, ir.value(member.recorded_stride))
  return ir.plus(member.recorded_offset, stride or instance.index)
end

---Surrounds what runs an instance: it borrows from its owner, and the recording is brought up to date.
---@param step Step
---@param instance MemberInstance
---@param body any
---@return Stmt[]
function members.running(step, instance, body)
  local member = instance.member
  local trace = member.is_array and step.uses.trace and members.field(instance, member.plan.own.trace)
  return ir.block(
    guests.lend(step, member.field, instance.place, members.offset(instance)),
    trace and ir.set(ir.get(trace, "index"), ir.fit(instance.index, types.u16)),
    recording.instance(step, "written", instance),
    body,
    recording.own(step, "written", member.plan)
  )
end

---Runs a block for each instance.
---@param member PlanMember
---@param body fun(instance: MemberInstance): any
---@return Stmt[]
function members.each(member, body)
  return ir.count("index", 0, members.size(member), function(index)
    return body(members.at(member, index))
  end)
end

---Whether an instance has started, and has neither ended nor faulted. It may be in the middle of a call.
---@param instance MemberInstance
---@return Expr
function members.is_running(instance)
  return expr.rewrite(instance.member.plan.is_running, function(node)
    return node.var and members.field(instance, node.var)
      or node.symbol and members.theirs(instance.member, node)
      or nil
  end)
end

---The same, for one that is at rest while its owner runs.
---@param instance MemberInstance
---@return Expr
function members.is_at_work(instance)
  local theirs = instance.member.plan
  if not (instance.member.is_spawned or theirs.uses.result) then
    return expr.TRUE
  end
  return theirs.own.gate and ir.ne(members.field(instance, theirs.own.gate), 0) or members.is_running(instance)
end

---@param instance MemberInstance
---@param op "=="|"!="
---@param result string
---@return Expr
function members.has_result(instance, op, result)
  local field = instance.member.plan.own.result
  return expr.binary(op, field and members.field(instance, field) or ir.results.running, ir.results[result])
end

---@param step Step
---@param member PlanMember
---@return Procedure
function members.counting(step, member)
  return step:once("counting", member, function()
    local count, type = ir.variable("count"), types.narrowest(0, member.count)
    local body = members.each(member, function(instance)
      return when(members.is_running(instance), ir.change(count, "+"))
    end)
    return step:procedure({
      name = "count_" .. member.name,
      type = type,
      is_query = true,
      body = { ir.declare(count, 0), body, answer(ir.fit(count, type)) },
    })
  end)
end

---What an expression reads of a member.
---@param step Step
---@param node Expr
---@return Expr
function members.reading(step, node)
  local instance, given, last = nil, 0, node.path[#node.path]
  for place = 1, #node.path - (node.inner and 0 or 1) do
    given = given + (node.path[place].is_array and 1 or 0)
    instance = members.at(node.path[place], node.path[place].is_array and node.operands[given] or nil, instance)
  end
  if node.tag == "owned_var" then
    return members.field(instance, node.inner)
  elseif node.tag == "owned_in" then
    local state = ir.symbol(last.plan.types.state, node.inner.index - 1, "state", node.inner)
    return members.call(instance, last.plan.calls.is, members.theirs(last, state))
  end
  local count = instance and members.call(instance, instance.member.plan.calls[last])
    or ir.call(members.counting(step, last))
  return list.with(count, { low = node.low, high = node.high })
end

---@param step Step
---@param instance MemberInstance
---@param bindings { field: Field, value: Expr }[]
---@return Stmt[]
function members.bind(step, instance, bindings)
  return ir.block(list.map(bindings, function(binding)
    local store = { tag = "store", target = members.field(instance, binding.field), value = binding.value }
    -- What was bound before must not pass for the deed of a hook that this one calls.
    return { not expr.is_pure(binding.value) and recording.instance(step, "changed", instance), step:expand({ store }) }
  end))
end

---Makes a procedure of the owner that works on one instance, whose number its bindings know as `index`.
---@param step Step
---@param member PlanMember
---@param name string
---@param body fun(instance: MemberInstance): any
---@param more? Expr[] parameters
---@return Procedure
function members.preparing(step, member, name, body, more)
  local params = list.join({ member.number }, more)
  local fields = { name = name, params = params, body = body(members.at(member, member.number)) }
  return step:procedure(list.with(fields, { locals = list.places(list.names(params)), rank = context.RANKS.own }))
end

---Binds an instance's variables, and then those that are given, and hands it what else it has from its owner.
---@param step Step
---@param instance MemberInstance
---@param more? Stmt[]
---@return any
function members.readying(step, instance, more)
  local theirs, numbers = instance.member.plan, {}
  for _, authority in ipairs(theirs.authorities) do
    numbers[authority.name] = authority.index - 1
  end
  local start = {
    list.map(step.plan.authorities, function(ours)
      local number = numbers[ours.name]
        and members.theirs(instance.member, ir.value(numbers[ours.name], theirs.own.authority.type))
      local is_ours = eq(step.m.authority, ir.value(ours.index - 1, step.m.authority.type))
      return number and when(is_ours, setting(instance, theirs.calls.set_authority, number))
    end),
    instance.member.is_random and setting(instance, theirs.calls.seed, step:expand_expr(expr.new.draw(types.u32))),
  }
  return {
    not instance.member.is_spawned and recording.instance(step, "written", instance),
    members.bind(step, instance, instance.member.bindings),
    more,
    recording.instance(step, "changed", instance),
    members.running(step, instance, start),
    theirs.uses.reentrant and recording.catch_up(step),
  }
end

---@param step Step
---@param instance MemberInstance
---@param more? Stmt[] bindings
---@return any
function members.starting(step, instance, more)
  return {
    members.readying(step, instance, more),
    ir.evaluate(members.call(instance, instance.member.plan.calls.start)),
    recording.own(step, "written", instance.member.plan),
  }
end

---@param instance MemberInstance
---@return Stmt
function members.init(instance)
  return setting(instance, instance.member.plan.calls.init)
end

---@param step Step
---@param instance MemberInstance
---@return Stmt|false
function members.share_params(step, instance)
  local theirs = instance.member.plan
  return theirs.uses.tunables and setting(instance, theirs.calls.set_params, step.m.params)
end

---@param step Step
---@return any what the owner's `init` does
function members.init_all(step)
  return list.map(step.plan.members, function(member)
    return members.each(member, members.init)
  end)
end

---@param step Step
---@return any what makes the members stopped, without running any of their code
function members.abandon_all(step)
  return list.map(step.plan.members, function(member)
    return members.each(member, function(instance)
      return setting(instance, member.plan.helpers.abandon)
    end)
  end)
end

members.start = helper("start_members", function(step)
  local body = list.map(step.plan.members, function(member)
    local proc = not member.is_spawned
      and members.preparing(step, member, "start_" .. member.name, function(instance)
        return members.starting(step, instance)
      end)
    return proc and members.each(member, function(instance)
      return ir.run(proc, instance.index)
    end) or nil
  end)
  return { body = body, rank = context.RANKS.own }
end)

members.stop = helper("stop_members", function(step)
  local body = list.map(list.reversed(step.plan.members), function(member)
    return members.each(member, function(counted)
      local instance = members.at(member, ir.minus(member.count - 1, counted.index))
      return when(member.is_spawned and members.is_at_work(instance) or members.has_result(instance, "!=", "faulted"), {
        members.running(step, instance, ir.evaluate(members.call(instance, member.plan.calls.stop))),
        when(members.has_result(instance, "==", "faulted"), ir.fault("hosted")),
      })
    end)
  end)
  return { comment = "The last first.", body = body, rank = context.RANKS.own }
end)

members.deadline = helper("soonest_of_members", function(step)
  local soonest = ir.variable("soonest", types.u32)
  local body = list.map(step.plan.members, function(member)
    return members.each(member, function(instance)
      local theirs = members.call(instance, member.plan.calls.next_deadline)
      return ir.set(soonest, expr.new.saturating(types.u32, { soonest, theirs }, "min"))
    end)
  end)
  return { type = types.u32, is_query = true, body = { ir.declare(soonest, types.u32.max), body, answer(soonest) } }
end)

---Answers the first invariant of a member that does not hold, if there is one.
---@param step Step
---@return any
function members.find_broken_invariant(step)
  return list.map(step.plan.members, function(member)
    local theirs, broken =
      member.plan.helpers.find_broken_invariant, ir.variable("broken_in_" .. member.name, types.str)
    return theirs
      and members.each(member, function(instance)
        return when(member.is_spawned and members.is_running(instance) or expr.TRUE, {
          ir.declare(broken, members.call(instance, theirs)),
          when(ir.is_set(broken), answer(broken)),
        })
      end)
  end)
end

return members
