-- The plan: a machine reduced to data and procedures. Lowering makes it, and `step` adds the calls that run it.
-- Timers, work, trees, authority and completion are gone: they have become fields, statements and guards.
-- Each concurrent region has one slot, which holds its innermost active state; no product of regions is built.

---@class BuildOptions
---@field opt? "speed"|"size"
---@field rows? boolean for tests: with "size", a table of rows even where bytecode would be smaller
---@field trace? boolean
---@field requests? boolean
---@field faults? boolean for `detent run`: adds the `fault` call, even if nothing else can fault
---@field restores? boolean for `detent run`: the driver can carry out a `restore`
---@field crowd? boolean
---@field invariants? boolean
---@field is_guest? boolean set by lowering, for a machine that is only hosted
---@field is_member? boolean set by lowering, for a machine that another owns
---@field is_one_of_many? boolean and for one of which it owns several instances
---@field is_searched? boolean for `verify`, in which no clock overflows and no hook asks anything
---@field probes? boolean for the differential tests: the driver's hooks print what their queries answer
---@field hooks? "link"|"table"
---@field parts? table<string, boolean> of a minimal build, those of `base.parts` that it has; any other has all
---@field lines? boolean emit `#line`
---@field stubs? boolean for `detent run`: externs get names of their own, and nothing is included

---One piece of an instance's data.
---@class Field
---@field name string unique within its owner
---@field key string names it in a snapshot; that of a row's field, only in version 1
---@field was? Name[]
---@field row? RowInfo whose timer or flag it is
---@field part? string which of that row's fields it is
---@field leaves? { name: string, text: string, label: Name?, span: Span }[] of the tree whose running leaf it numbers
---@field type Type
---@field role "variable"|"internal"|"machine"
---@field owner? Node none for the machine's own bookkeeping
---@field span? Span
---@field initial? Expr what `init` or the owner's entry gives it, if that is not zero
---@field blank? Expr what a hook's queries find in it while its owner is being entered
---@field hosted? Plan it is an instance of this machine
---@field recorded_offset? integer in a recording, from the number of the instance to that of this hosted one
---@field is_transient? boolean it means nothing between calls
---@field outlives_state? boolean it is read while its owner is not active
---@field comment? string
---@field index? integer of a parameter, which is a member of its event's arguments
---@field within? Field the record or array of the instance that it lies in
---@field position? integer in that array
---@field shared_in? "elapsed"|"fresh" the array in which it has its `storage`
---@field storage? Field the place that it shares with states that are never active with its owner
---@field is_moot_at_fault? boolean nothing depends on its value once the machine has faulted
---@field piece? HeldPiece of the model that it holds, with --trace or `restores`
---@field tunable? Tunable that it holds, in a table of params or for the verifier
---@field label? string what the verifier then calls it
---@field namesake? Field whose name it has in C
---@field original? Field the variable of a state, of which it is the last recorded copy
---@field most? integer that it holds, in a table
---@field bits? integer in a table whose entries are packed
---@field holds_states? boolean it is the array of active states
---@field unsettles? boolean writing it leaves the machine something to do before it can rest
---@field whole? Field of a part of an array or a struct, in a batch: the variable
---@field outer? Field likewise: that, or the part that it lies in
---@field place? integer likewise: in the outer one, from 1
---@field default? Procedure gives it its initial value, for a snapshot that lacks it

---What each state may do, each a procedure or absent.
---@class NodeProcedures
---@field enter? Procedure
---@field exit? Procedure
---@field discard? Procedure
---@field initial? Procedure the action of its `initial`, or of a history's default
---@field utility? Procedure
---@field rank? Procedure
---@field advance? Procedure step 1 of a tick
---@field open? Procedure readies the opening scan
---@field work? Procedure
---@field complete? Procedure
---@field deadline? Expr[] the least of them is how long it may sleep
---@field action? Expr[] names what it is doing, for tracing

---@class Node: Named, TreeNode
---@field parent? Node
---@field depth integer
---@field kind string
---@field children Node[]
---@field histories Node[]
---@field final? integer
---@field history? "shallow"|"deep"
---@field initial Node[] its `initial`, or a history's default; perhaps empty
---@field slot integer from 0; the first region of a parallel state shares its parent's
---@field width integer how many slots it and its descendants use
---@field height integer the most levels of states inside it
---@field fork? Node the nearest parallel state around it
---@field memory? Remembered for a history, the first of its entries
---@field fresh? Field it has been entered since the tick's opening scan began, so its work waits
---@field pick? integer its place among the regions that may choose by scores
---@field number? integer of a history, from 1
---@field fields Field[]
---@field procs NodeProcedures
---@field invariants { text: string, holds: Procedure, reachable: Invariant? }[] only with --invariants
---@field any_rules Rule[]
---@field rules Rule[]

---Holds the child that a region was last left in, or a history's copy of that.
---@class Remembered
---@field index integer from 1
---@field region Node
---@field history? Node

---@class Trigger: Named
---@field kind "event"|"completion"|"always"|"tick"|"wildcard"
---@field params Parameter[]
---@field blockers Status[]
---@field applies Status[]
---@field payload? Field its member of the union of arguments
---@field route? Route it is the output of another machine
---@field state Node completion: the state that has finished

---A row as tracing names it.
---@class RowInfo
---@field name string
---@field owner Node
---@field label? string
---@field label_name? Name
---@field trigger_text string
---@field period? integer of a timer, if it is constant
---@field text string
---@field causes string[]
---@field span Span

---A row with one kind of trigger. A state's `defer` is a rule too.
---@class Rule
---@field name string unique in the machine
---@field row? RowInfo
---@field text string
---@field owner Node
---@field triggers Trigger[]
---@field kind "stay"|"keep"|"move"|"push"|"return"|"defer"
---@field guard Expr
---@field notice Stmt[] runs as soon as the rule has won
---@field action Stmt[] runs between the exits and the entries
---@field carry? Stmt[] runs just before the entries, and sets the time that they start at
---@field continues? boolean it runs as soon as it matches, and its event or completion goes on
---@field targets Node[]
---@field how? How
---@field domain? Node the move happens inside this state; for an `any` row, inside its nearest active ancestor
---@field is_any boolean

---@class PlanOutput: Output
---@field payload? Field its member of the union of arguments

---@alias PlanBinding { field: Field, value: Expr }

---@class PlanSpawning
---@field index integer
---@field span Span
---@field member PlanMember
---@field given Field[] of the member's machine, whose values the message carries
---@field late PlanBinding[]
---@field payload Field its member of a message's union, which has a field for each of `given`

---@class PlanMember: Named
---@field plan Plan
---@field field Field that holds its instances
---@field count integer
---@field is_array boolean
---@field is_spawned boolean
---@field is_random boolean
---@field number Expr the local that is `index` in its bindings
---@field bindings PlanBinding[]
---@field spawnings PlanSpawning[]
---@field routes table<integer|string, Trigger> by the index of an output, or by notice
---@field payload Field its member of a message's union
---@field recorded_offset integer in a recording, from the owner's number to its first instance's
---@field recorded_stride integer and from that to the next
---@field starts_quietly boolean it starts with its owner, and that runs no action, so `load` can begin an instance
---@field ready? Procedure for `load`: gives an instance that it begins what a start would
---@field rebinds { field: Field, proc: Procedure }[] for `load`: each repeats a binding that needs no call

---A table of params, and the names of the first and the last of the machines that read it.
---@class Tuning
---@field first string
---@field keeper string
---@field type Type
---@field fields Field[] one for each param, which may lie `within` the part of its machine
---@field field_of table<Tunable, Field>

---@class PlanStatus
---@field status Status
---@field left? Field
---@field is_limited? Field whether `left` counts, for one without a duration of its own
---@field apply Procedure

---An operation on lanes: see opt.lanes.
---@class Lane
---@field id integer greater than its operands'
---@field op string "const", "state", "load", "dt", "to_float", or an operator of C
---@field operands Lane[]
---@field detail any a constant's bits, a Node, a Field, or how the operands are read: "signed", "unsigned" or "float"

---The tick of many instances, as one program without branches.
---@class Batch
---@field width integer bits in a lane
---@field covers table<Node, boolean> the leaves that it ticks; it leaves instances in others as they are
---@field covered integer
---@field active Field stands for the active state, and has no type
---@field columns Field[] that it reads or writes
---@field operations Lane[] each after its operands
---@field uses table<Lane, integer>
---@field unions table<Lane, boolean> the masks that gather paths
---@field labels table<Lane, { name: string, comments: string[] }>
---@field stores { field: Field, value: Lane }[]
---@field cost number operations for one instance, times the 32-bit lanes in a vector
---@field suits_arrays boolean it pays even when instances have to be copied into columns

---How events reach their code.
---@class Dispatch
---@field procedure Procedure
---@field cells? Table of handlers, by event and state
---@field from_rows string[] the triggers that run from the table of rows
---@field own_triggers Trigger[] those in it that are numbered on from the events and completions
---@field routines? Routines the handlers are to be bytecode
---@field is_data? boolean the cells have become data
---@field is_bare? boolean an event needs nothing but its cell

---What the passes need to make the step stop at faults and end at rest.
---@alias Gate { halt: Procedure?, finish: Procedure?, close: Stmt?, has_more: Expr? }

---@class Plan: Named
---@field reads_members? boolean it reads a variable of a member
---@field fingerprint? integer with --trace: ties a recording to the spec
---@field pieces_fingerprint? integer and the rest of a checkpoint
---@field pointees Type[] with --trace: the structs that it uses through pointers, as a recording numbers them
---@field batch? Batch
---@field options BuildOptions
---@field is_imported boolean
---@field clock string
---@field limits Limits
---@field uses table<string, boolean> see lower.features
---@field root Node
---@field states Node[]
---@field leaves Node[]
---@field histories Node[]
---@field memory Remembered[]
---@field events Trigger[]
---@field completions Trigger[]
---@field always Trigger
---@field tick Trigger
---@field wildcard Trigger
---@field outputs PlanOutput[]
---@field tuning Tuning if it uses `tunables`
---@field tunable_names table<Tunable, string> as a script calls them
---@field held_params table<Tunable, Field> for the verifier: see lower.searched_params
---@field given_params table<Tunable, Field> likewise
---@field tunables Tunable[] that it and the machines inside it read
---@field recorded_params Field[] with --trace: those, as they were last recorded
---@field recorded_states { node: Node, copies: Field[] }[] with --trace: likewise, the variables of states
---@field members PlanMember[]
---@field recipients (PlanMember|PlanSpawning)[] what a message can be for
---@field guest_routes table<PlanOutput, Trigger> for the outputs of hosted machines
---@field is_running Expr for an owner, which asks that of its members
---@field inputs Named[]
---@field maps { input: Named, state: Node, event: Trigger }[] inner states first
---@field statuses PlanStatus[]
---@field status_of table<Status, PlanStatus>
---@field authorities Named[]
---@field constants Constant[]
---@field enums Type[]
---@field structs Type[]
---@field functions Function[]
---@field variables Field[] the machine-level ones
---@field own table<string, Field> the machine's bookkeeping: see ir.layout
---@field types table<"state"|"event"|"args"|"message"|"output"|"instance", Type>
---@field hot_fields Field[] the part of it that comes first in the instance, where small processors reach it soonest
---@field cold_fields Field[] the rest
---@field clocks Field[] the times since entry that states share
---@field marks Field[] the `fresh` fields that they share
---@field hosted Field[]
---@field rules Rule[]
---@field rows RowInfo[]
---@field procs Procedure[] lowering's, and then the step's; each after those that it runs
---@field tables Table[] of the step
---@field expire? Procedure ends statuses, in step 1 of a tick
---@field calls table<string|Trigger|PlanMember, Procedure> the public ones, typed sends, and members' counts
---@field helpers table<string, Procedure> what the templates of the C back end, and the machine's host, may call
---@field roots Procedure[] all of those, in the order of the source
---@field dispatch Dispatch
---@field gate Gate

---@class Unit
---@field plans Plan[] each after those that it hosts
---@field main Plan
---@field includes string[]
---@field options BuildOptions

local list = require("base.list")
local tree = require("base.tree")

local plan = {}

---@param subject Plan
---@return Node[] nodes the root, then every state in document order
function plan.nodes(subject)
  return list.join({ subject.root }, subject.states)
end

---The fields that hold other machines: those that states host, then the members.
---@param subject Plan
---@return Field[]
function plan.inner_fields(subject)
  return list.join(
    subject.hosted,
    list.map(subject.members, function(member)
      return member.field
    end)
  )
end

---Whether a field is one of the machine-level variables, which the host reaches as `vars`.
---@param field Field
---@return boolean
function plan.is_machine_variable(field)
  return field.role == "variable" and not field.owner.parent
end

---The states that a push can make its branch.
---@param subject Plan
---@return table<Node, boolean>
function plan.pushed_branches(subject)
  local branches = {}
  for _, rule in ipairs(subject.rules) do
    if rule.kind == "push" then
      local target = rule.targets[1]
      local nodes = rule.is_any and tree.upwards(target, subject.root) or { tree.child_toward(rule.domain, target) }
      for _, node in ipairs(nodes) do
        branches[node] = true
      end
    end
  end
  return branches
end

---The states that an `initial` leads to while no history has recorded anything.
---@param chooser Node a state or a history
---@return Node[]
function plan.initial_states(chooser)
  local found = {}
  for _, target in ipairs(chooser.initial) do
    local states = target.history and plan.initial_states(target) or { target }
    list.extend(found, states[1] and states or { target.parent })
  end
  return found
end

return plan
