-- The plan: a machine reduced to data and procedures, which is all that a back end sees.
-- Timers, work, trees, authority and completion are gone: they have become fields, statements and guards.
-- Each concurrent region has one slot, which holds its innermost active state; no product of regions is built.

---@class BuildOptions
---@field opt? "speed"|"size"
---@field trace? boolean
---@field requests? boolean
---@field crowd? boolean
---@field invariants? boolean
---@field is_guest? boolean set by lowering, for a machine that is only hosted
---@field hooks? "link"|"table"
---@field lines? boolean emit `#line`
---@field stubs? boolean for `detent run`: externs get names of their own, and nothing is included

---One piece of an instance's data.
---@class Field
---@field name string unique within its owner
---@field key string names it in a snapshot; it does not depend on the order of the spec
---@field type Type
---@field role "variable"|"internal"|"machine"
---@field owner? Node none for the machine's own bookkeeping
---@field span? Span
---@field initial? Expr what `init` or the owner's entry gives it, if that is not zero
---@field hosted? Plan it is an instance of this machine
---@field recorded_offset? integer in a recording, from the number of the instance to that of this hosted one
---@field is_transient? boolean it means nothing between calls
---@field outlives_state? boolean it is read while its owner is not active

---@class Procedure
---@field name string a suggestion for C
---@field comments string[]
---@field body Stmt[]
---@field type Type|"outcome" what it answers
---@field takes_time? boolean it reads `dt`
---@field is_query? boolean it changes nothing
---@field is_shared? boolean it stands for several equal ones
---@field effects? Effects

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
---@field deadline? Procedure
---@field action? Procedure names what it is doing, for tracing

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
---@field lane? integer states of one lane are never live together, so their fields share storage
---@field memory? MemoryCell for a history, the first of its cells
---@field descents? table<string, Node> for each way of entering it, the answer of `paths.descend`
---@field holds_parallel? boolean it, or a state inside it, is parallel
---@field has_work boolean `once` or `repeat` work, which may call for a closing scan
---@field fields Field[]
---@field procs NodeProcedures
---@field invariants { text: string, holds: Procedure }[] only with --invariants
---@field any_rules Rule[]
---@field rules Rule[]

---Holds the child that a region was last left in, or a history's copy of that.
---@class MemoryCell
---@field index integer from 1
---@field region Node
---@field history? Node

---@class Trigger: Named
---@field kind "event"|"completion"|"always"|"tick"|"wildcard"
---@field params Parameter[]
---@field blockers Status[]
---@field applies Status[]
---@field state Node completion: the state that has finished

---A row as tracing names it.
---@class RowInfo
---@field name string
---@field owner Node
---@field label? string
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
---@field targets Node[]
---@field how? How
---@field domain? Node the move happens inside this state; for an `any` row, inside its nearest active ancestor
---@field is_any boolean
---@field procs { guard: Procedure?, notice: Procedure?, action: Procedure? } only without fusion

---@class PlanStatus
---@field status Status
---@field left? Field
---@field apply Procedure

---@class Change
---@field clears boolean first
---@field adds integer

---What a handler does, as data: either a choice by a test, or changes, a move and an outcome.
---@class ExpressEntry
---@field condition? Expr
---@field test? ExpressTest
---@field yes ExpressEntry
---@field no ExpressEntry
---@field fields Field[]
---@field changes table<Field, Change>
---@field arrival? Node
---@field outcome string

---@alias ExpressTest { key: string, condition: Expr }
---@alias ExpressColumn { field: Field, clears: boolean, largest: integer }

---@class Express
---@field tests ExpressTest[]
---@field columns ExpressColumn[] the fields that entries change
---@field entry_of table<Procedure, ExpressEntry> for the handlers that are data

---The handlers of a machine with one slot, in which the hierarchy is resolved.
---@class Fusion
---@field start Procedure
---@field cells { leaf: Node, trigger: Trigger, handler: Procedure, comments: string[] }[]
---@field express? Express
---@field by_leaf table<string, table<Node, Procedure>> "always", "scan", "tick" and the phases of NodeProcedures
---@field handlers Procedure[]
---@field has_dropped_cells? boolean some leaf has rows for an event, but none of them can ever fire there

---The events of a parallel machine that each region takes by itself, with fused handlers.
---@class Regions
---@field cells { leaf: Node, trigger: Trigger, handler: Procedure }[]
---@field slots_of table<Trigger, integer[]> the slots in which each of those events has rows
---@field handlers Procedure[]

---Procedures that differ only in their integer constants, and the one body that can serve them all.
---@class ProcedureFamily
---@field name string
---@field type Type what its members answer
---@field body Stmt[] reads each operand as a `bound` expression
---@field operands { name: string, type: Type }[]
---@field values table<Procedure, integer[]> each member's operands

---An operation on lanes: see lower.lanes.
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

---@class Plan: Named
---@field fingerprint? integer with --trace: ties a recording to the spec
---@field batch? Batch
---@field regions? Regions
---@field options BuildOptions
---@field is_imported boolean
---@field clock string
---@field limits Limits
---@field uses table<string, boolean> see lower.features
---@field root Node
---@field states Node[]
---@field leaves Node[]
---@field histories Node[]
---@field memory MemoryCell[]
---@field events Trigger[]
---@field completions Trigger[]
---@field always Trigger
---@field tick Trigger
---@field wildcard Trigger
---@field inputs Named[]
---@field maps { input: Named, state: Node, event: Trigger }[] inner states first
---@field statuses PlanStatus[]
---@field status_of table<Status, PlanStatus>
---@field authorities Named[]
---@field constants Constant[]
---@field enums Type[]
---@field functions Function[]
---@field variables Field[] the machine-level ones
---@field own table<string, Field> "result", "authority", "moved" and "work_ended"
---@field hosted Field[]
---@field rules Rule[]
---@field rows RowInfo[]
---@field procs Procedure[] each after those that it runs
---@field expire? Procedure ends statuses, in step 1 of a tick
---@field fusion? Fusion absent if the machine runs from its tables
---@field families? table<Procedure, ProcedureFamily> only when built for size
---@field first Node without fusion: how far the way down from the root is known at build time

---@class Unit
---@field plans Plan[] each after those that it hosts
---@field main Plan
---@field includes string[]
---@field options BuildOptions

local list = require("base.list")
local tree = require("base.tree")

local plan = {}

---The phases of a tick and the queries, which visit every active state, outermost first.
plan.PHASES = { "advance", "open", "work", "complete", "deadline", "action" }

---@param subject Plan
---@return Node[] nodes the root, then every state in document order
function plan.nodes(subject)
  return list.join({ subject.root }, subject.states)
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

return plan
