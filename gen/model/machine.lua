-- The model: a machine whose names are resolved and whose expressions are typed.
-- It keeps the hierarchy as written; how a move walks it is for the interpreter and for lowering to work out.

local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")

---@class Named
---@field name string
---@field span Span
---@field index integer place among its kind, from 1
---@field was? Name[] what older snapshots call it

---@class Parameter: Named
---@field type Type
---@field owner? Event
---@field domain? Domain what the host may pass with the event
---@field is_built_in? boolean it is `index`, which nothing declares

---@class Variable: Named
---@field type Type
---@field owner State the root for a machine-level variable
---@field initial Expr constant at machine level
---@field readers? table<Named, boolean> the authorities that may read it
---@field is_host? boolean the host may write it between any two calls
---@field domain? Domain what the host may write
---@field outlives_state? boolean a score reads it, perhaps while its state is not active

---@class Constant: Named
---@field type Type
---@field value any
---@field is_extern? boolean C has it under the same name

---A variable of a block or a loop, or a parameter of an action or a function.
---@class Local
---@field name string
---@field type Type
---@field span? Span
---@field role? "parameter"|"loop's variable" which cannot be assigned
---@field is_built_in? boolean as for a Parameter
---@field low? number a loop's is known to be no less
---@field high? number and no more

---An action or a function. What it sums up holds for those that it calls, too.
---@class Subroutine: Named
---@field is_action boolean
---@field params Local[]
---@field implied Local[] further parameters, for what it reads of its caller: `elapsed` and `dt`
---@field type Type
---@field body Stmt[]
---@field depth integer of calls, itself included
---@field acts? boolean it calls C, or changes more than its own variables
---@field writes_data? boolean it may change an array or a struct that is not its own
---@field may_fault? boolean on an index, a pointer, a cast or a division
---@field callee? Function the first of the user's C that it calls
---@field calls_hook? boolean
---@field readers? table<Named, boolean> the authorities that may read all that it does

---@class Function: Named
---@field is_hook boolean
---@field is_const? boolean a hook that can only read the instance
---@field quote? string[] the code that a hook stands for
---@field params Parameter[]
---@field type Type
---@field domain? Domain what it may answer

---@class Event: Named
---@field params Parameter[]
---@field applies Status[]
---@field blockers Status[]
---@field route? Route it is an output of a member or of a hosted machine, and nothing else can send it

---A `param`. Its `index` is unique in the program.
---@class Tunable: Named
---@field type Type
---@field initial Expr a constant
---@field domain? Domain
---@field owner? Machine none if it stands in a file
---@field clock string
---@field written Span its name, type and range
---@field is_duration boolean its default is written as one

---@class Output: Named
---@field params Parameter[]

---@class Route
---@field member? Member
---@field guest? Machine if a state hosts it
---@field output? Output whose parameters the event has
---@field notice? "ended"|"faulted"|"full" in place of one
---@field index? Parameter after those, the number of the instance
---@field is_taken boolean a row or a `defer` names the event, or there is an `on *`
---@field is_deferred boolean

---@alias Binding { var: Variable, value: Expr }

---One `spawn` statement.
---@class Spawning
---@field index integer among those of its member
---@field span Span
---@field given Variable[] whose values the message carries
---@field late Binding[] constants, and those that are worked out with the instance's `index`

---@class Member: Named
---@field owner Machine
---@field machine Machine
---@field count integer of its instances
---@field is_array boolean
---@field is_spawned boolean
---@field number Local what `index` is in its bindings
---@field bindings Binding[]
---@field spawnings Spawning[]
---@field routes table<Output|string, Event> by output or notice

---@class Status: Named
---@field is_host? boolean the host may apply or clear it
---@field duration? Expr
---@field is_timed? boolean it has a duration, or some `apply` gives it one
---@field condition? Expr

---@class Target
---@field kind "move"|"push"|"return"|"keep" "keep" is `-> resume S` on a row of S
---@field states State[]
---@field how? How
---@field reenter? boolean
---@field span Span

---@class Row
---@field owner State
---@field span Span
---@field index integer among the machine's rows
---@field label? string
---@field label_name? Name the same, with its place and its old names
---@field text string its source, in canonical form
---@field trigger "on"|"when"|"always"|"after"|"every"|"finish"|"iteration"
---@field trigger_text string
---@field is_any boolean
---@field events Event[] a row that reads parameters has one; the checker copies such a row for each event
---@field original? Row the row that it is such a copy of
---@field wildcard? boolean
---@field results? table<integer, boolean> that `finish`, `iteration` or an exposed event accepts
---@field duration? Expr
---@field causes { text: string, condition: Expr }[] the alternatives of `condition`, tried in order
---@field condition Expr of its `when` and its `if`
---@field readers? table<Named, boolean> the authorities for which it is not declined
---@field action Stmt[]
---@field target? Target
---@field continues? boolean an event or a completion goes on past it

---@class WorkNode
---@field tag "task"|"check"|"wait"|"invert"|"sequence"|"selector"
---@field span Span
---@field name string of a task or a wait; unique in its tree
---@field text string of a task or a wait: its source, in canonical form
---@field label? Name
---@field value Expr
---@field cancel? Expr
---@field children WorkNode[]

---@class Work
---@field span Span
---@field repeats boolean
---@field completes boolean
---@field tree? WorkNode a lone task is a tree too
---@field machine? Machine
---@field bindings Binding[]

---@class Invariant
---@field condition Expr
---@field text string
---@field span Span

---@class State: Named, TreeNode
---@field parent? State
---@field depth integer
---@field kind "plain"|"resumable"|"utilitarian"|"random"|"parallel"
---@field is_implied? boolean it stands in for the states that an owner does not declare
---@field finishes? boolean the answer of `can_finish`, once it has been asked
---@field children State[]
---@field histories State[]
---@field final? integer its result
---@field history? "shallow"|"deep" a history is never active, and has only a name, a parent and a default
---@field initial? { states: State[], action: Stmt[], span: Span } also the default of a history
---@field vars Variable[]
---@field enter Stmt[]
---@field exit Stmt[]
---@field discard Stmt[]
---@field has_discard? boolean it has such a block, if only an empty one
---@field update Stmt[] what is written before the work, or all of it
---@field work? Work
---@field after_work Stmt[]
---@field action_label? string
---@field exposes table<string, table<integer, boolean>>
---@field utility? Expr
---@field utility_span Span
---@field rank? Expr
---@field invariants Invariant[]
---@field reachables Invariant[] what `verify` is asked to reach
---@field maps { input: Named, event: Event }[]
---@field defers Event[]
---@field any_rows Row[]
---@field rows Row[]

---@class Limits
---@field queue integer
---@field requests integer
---@field posts? integer
---@field stack integer
---@field steps integer
---@field outputs integer
---@field messages integer
---@field exchanges integer the messages that one call may deliver

---@class Machine: Named
---@field root State
---@field states State[] in document order, without the root and the histories
---@field histories State[]
---@field rows Row[]
---@field events Event[]
---@field outputs Output[]
---@field tunables Tunable[] its own, and those of the files that it reads
---@field tunables_within? Tunable[] see model.tuning
---@field members Member[]
---@field guest_routes table<Output, Event> for the outputs of hosted machines
---@field inputs Named[]
---@field statuses Status[]
---@field authorities Named[]
---@field constants Constant[]
---@field enums Type[]
---@field structs Type[]
---@field invariant_types Type[] imported enums and structs that only invariants name
---@field functions Function[] hooks and externs
---@field subroutines Subroutine[] each after those that it calls
---@field clock "ms"|"us"
---@field carries? boolean what an `after` row enters starts at the time by which the row was late
---@field limits Limits
---@field takes_requests boolean it has a `request` statement or `limit requests`
---@field is_random boolean it may choose at random, or hosts a machine that may
---@field has_checks? boolean it has an index, a pointer or a cast that the language tests
---@field is_imported boolean
---@field has_invariants? boolean the answer of `has_invariants`, once it has been asked
---@field has_reachables? boolean likewise
---@field reads table<Named, boolean> the variables, statuses and callees that expressions name, even if folded away
---@field named table<"state"|"event"|"input"|"output"|"member"|"status"|"authority"|"function", table<string, any>>
---@field scope any for checking a script's expressions

---@class Program
---@field machines Machine[] each after those that it hosts or owns
---@field main? Machine the last one in the file
---@field includes string[]

local machine = {}

---How a region of each kind chooses its child, unless a move says otherwise.
machine.HOW_OF_KIND = { plain = "restart", resumable = "resume", utilitarian = "utilize", random = "randomize" }

---The root, then every state in document order.
---@param subject Machine
---@return State[]
function machine.all_states(subject)
  return list.join({ subject.root }, subject.states)
end

---@param node? WorkNode
---@param visit fun(node: WorkNode)
function machine.each_work_node(node, visit)
  if node then
    visit(node)
    for _, child in ipairs(node.children) do
      machine.each_work_node(child, visit)
    end
  end
end

---A state's rows in the order in which they are tried. The list is not to be changed.
---@param state State
---@return Row[]
function machine.rows_of(state)
  return state.any_rows[1] and list.join(state.any_rows, state.rows) or state.rows
end

---Whether an `every` row counts its time in 64 bits. With a short period, 32 hold more missed firings than matter.
---@param row Row
---@return boolean
function machine.has_wide_clock(row)
  return row.trigger == "every" and not (row.duration.tag == "const" and row.duration.value <= 0xFFFF)
end

---Whether a row may be due, and yet not fire.
---@param row Row
---@return boolean
function machine.may_hold_back(row)
  return row.readers ~= nil or not expr.is(row.condition, true)
end

local BLOCKS = { "enter", "exit", "discard", "update", "after_work" }

---Walks every block of statements that a state holds, in its rows and histories too.
---@param state State
---@param walk fun(block: Stmt[], visit: function?)
---@param visit? function
local function each_block(state, walk, visit)
  for _, role in ipairs(BLOCKS) do
    walk(state[role], visit)
  end
  if state.initial then
    walk(state.initial.action, visit)
  end
  for _, history in ipairs(state.histories) do
    walk(history.initial and history.initial.action or {}, visit)
  end
  for _, row in ipairs(machine.rows_of(state)) do
    walk(row.action, visit)
  end
end

---Visits every statement of the machine.
---@param subject Machine
---@param visit fun(node: Stmt, state: State)
function machine.each_stmt(subject, visit)
  local owner
  local function visit_here(node)
    visit(node, owner)
  end
  for _, state in ipairs(machine.all_states(subject)) do
    owner = state
    each_block(state, stmt.each, visit_here)
  end
  owner = subject.root
  for _, subroutine in ipairs(subject.subroutines) do
    stmt.each(subject.reads[subroutine] and subroutine.body or {}, visit_here)
  end
end

---The machines that its states host and that its members are, each once.
---@param subject Machine
---@return Machine[]
function machine.inner_machines(subject)
  local found, is_listed = {}, {}
  local function add(inner)
    found[#found + 1] = inner and not is_listed[inner] and inner or nil
    is_listed[inner or false] = true
  end
  for _, state in ipairs(machine.all_states(subject)) do
    add(state.work and state.work.machine)
  end
  for _, member in ipairs(subject.members) do
    add(member.machine)
  end
  return found
end

---The event of a host or a hosted machine that is the same as one of the other. Outputs are not passed on.
---@param subject Machine
---@param theirs Event
---@return Event?
function machine.shared_event(subject, theirs)
  local ours = subject.named.event[theirs.name]
  return ours and not (ours.route or theirs.route) and ours or nil
end

---The machines that another of the program hosts or owns.
---@param program Program
---@return table<Machine, boolean>
function machine.hosted_in(program)
  local is_hosted = {}
  for _, host in ipairs(program.machines) do
    for _, inner in ipairs(machine.inner_machines(host)) do
      is_hosted[inner] = true
    end
  end
  return is_hosted
end

---Whether it, or a machine inside it at any depth, has an invariant.
---@param subject Machine
---@return boolean
function machine.has_invariants(subject)
  if subject.has_invariants == nil then
    subject.has_invariants = (
      list.find(machine.all_states(subject), function(state)
        return state.invariants[1]
      end) or list.find(machine.inner_machines(subject), machine.has_invariants)
    ) ~= nil
  end
  return subject.has_invariants
end

---Likewise for `reachable`.
---@param subject Machine
---@return boolean
function machine.has_reachables(subject)
  if subject.has_reachables == nil then
    subject.has_reachables = (
      list.find(machine.all_states(subject), function(state)
        return state.reachables[1]
      end) or list.find(machine.inner_machines(subject), machine.has_reachables)
    ) ~= nil
  end
  return subject.has_reachables
end

---Visits the machine's blocks and the expressions outside them, but not the bodies of actions and functions.
---@param subject Machine
---@param on_expr fun(root: Expr)
---@param on_block fun(block: Stmt[])
---@param skips_invariants? boolean
function machine.each_root(subject, on_expr, on_block, skips_invariants)
  local function walk(root)
    if root then
      on_expr(root)
    end
  end
  local function walk_bindings(bindings)
    for _, binding in ipairs(bindings) do
      on_expr(binding.value)
    end
  end
  local function walk_work(node)
    walk(node.value)
    walk(node.cancel)
  end
  for _, state in ipairs(machine.all_states(subject)) do
    each_block(state, on_block)
    walk(state.utility)
    walk(state.rank)
    for _, var in ipairs(state.vars) do
      walk(var.initial)
    end
    for _, invariant in ipairs(skips_invariants and {} or list.join(state.invariants, state.reachables)) do
      walk(invariant.condition)
    end
    if state.work then
      machine.each_work_node(state.work.tree, walk_work)
      walk_bindings(state.work.bindings)
    end
  end
  for _, member in ipairs(subject.members) do
    walk_bindings(member.bindings)
    for _, spawning in ipairs(member.spawnings) do
      walk_bindings(spawning.late)
    end
  end
  for _, row in ipairs(subject.rows) do
    walk(row.duration)
    walk(row.condition)
  end
  for _, status in ipairs(subject.statuses) do
    walk(status.duration)
    walk(status.condition)
  end
end

---Visits every expression node of the machine.
---@param subject Machine
---@param visit fun(node: Expr)
---@param skips_invariants? boolean and the bodies of actions and functions, which may serve only those
function machine.each_expr(subject, visit, skips_invariants)
  local function on_block(block)
    stmt.each_expr(block, visit)
  end
  machine.each_root(subject, function(root)
    expr.each(root, visit)
  end, on_block, skips_invariants)
  for _, subroutine in ipairs(skips_invariants and {} or subject.subroutines) do
    on_block(subject.reads[subroutine] and subroutine.body or {})
  end
end

---The name of the first hook, extern or `random` that an expression calls, itself or through a function.
---@param root Expr
---@return string?
function machine.first_call(root)
  local function called_by(node)
    local callee = node.callee or node.subroutine and node.subroutine.callee
    return callee and callee.name or node.tag == "draw" and "random" or nil
  end
  local found = expr.find(root, called_by)
  return found and called_by(found)
end

---Whether the state can finish by reaching final states.
---@param state State
---@return boolean
function machine.can_finish(state)
  if state.finishes == nil then
    local is_parallel = state.kind == "parallel"
    local decisive = list.find(state.children, function(child)
      return is_parallel and not (child.final or machine.can_finish(child)) or not is_parallel and child.final
    end)
    state.finishes = #state.children > 0 and (decisive == nil) == is_parallel
  end
  return state.finishes
end

return machine
