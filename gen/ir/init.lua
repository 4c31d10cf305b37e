-- The step's representation: the model's expressions and statements, and beside them locals, records, arrays, tables,
-- loops and calls. This file declares them, and answers their builders. Nodes are never changed once built.
--
--   expressions  local, member, element, table, record, procedure, invoke, jump, native, address, instance, faulted
--   statements   declare, store, loop, leave_loop, answer, place, vacate, fault
--   for opt      won (a row has fired, so a fault now answers "handled"), pause, and in bytecode choose and yield

---@class Type
---@field is_union? boolean
---@field group? any what the names of a record's fields are unique within, if not the record
---@field answer Type of a procedure
---@field params Expr[] of a procedure
---@field is_query? boolean of a procedure
---@field is_alone? boolean it has four bytes on a 64-bit processor: see DETENT_ALONE
---@field native? string its name in C or in the runtime
---@field public_name? string what follows the machine's name in the header
---@field private_name? string a suggestion for its name in the source
---@field word? Type of a record whose fields are bit-fields
---@field plan? Plan the machine whose header names it
---@field holds_machines? boolean it is the instance of a member, or an array of those
---@field is_positional? boolean its values list every field, so they need not name them

---@class Expr
---@field symbol? StandsFor const: what the number stands for
---@field table Table table; jump: where its targets are
---@field guest? Field invoke: the hosted machine that it is for
---@field has_instance? boolean invoke: its first operand is the address of that machine
---@field effects? Effects native; call: in place of those that its callee would have
---@field operation? { name: "recall"|"no_room", place: Expr?, budget: Expr? } what it is for, and its locals
---@field is_held? boolean local: opt.order has made it, to hold an operand
---@field is_variable? boolean local: it is not to be declared constant
---@field params? Parameter[] local: those of the spec among which its `param` is

---@class Stmt
---@field start? Stmt loop
---@field step? Stmt loop
---@field slot integer vacate
---@field is_brief? boolean branch: it only leaves, after a fault

---@alias StandsFor { kind: SymbolKind, subject: any }
---@alias SymbolKind "state"|"trigger"|"status"|"memory"|"row"|"input"|"public"|"native"|"listed"|"output"|"instances"

---Constants that the source numbers for itself.
---@class Enumeration
---@field comment? string
---@field items { name: string, enumeration: Enumeration, value: Expr? }[]

---@class Procedure
---@field name string a suggestion for C
---@field comments string[]
---@field body Stmt[] absent if the C back end has it as a template
---@field type Type what it answers
---@field params Expr[] locals, after the instance
---@field plan? Plan
---@field public_name? string what follows the machine's name in the header
---@field event? Trigger whose typed send it is
---@field member? PlanMember that it is a public call for
---@field sent? Trigger the event of that member, if it is a typed send
---@field rank? number where it stands in the source
---@field is_query? boolean it changes nothing
---@field is_free? boolean it takes no instance
---@field is_step? boolean it takes the machine from rest to rest: see opt.gate
---@field is_inline? boolean
---@field is_seldom? boolean
---@field is_ahead? boolean it is declared before what it calls, which calls it back
---@field is_shareable? boolean an equal one may stand in for it
---@field is_handler? boolean a jump table, or a hot loop of the host, leads to it
---@field has_choices? boolean several regions choose in it
---@field finishes? boolean it brings the machine to rest
---@field minds_faults? boolean it tests for faults itself
---@field recorded? Type of the answers that it adds to a recording
---@field queued_in? Type the union in which it finds the values of a spawning
---@field pointed_to? Type of the values behind pointers that it adds to one
---@field tests? Node it answers whether this state is active
---@field locals? table<string, boolean> it is the spec's own code, and these are its names
---@field may_fault? boolean that code
---@field calls_hook? boolean likewise
---@field effects? Effects

---@alias TableEntry { keys: Expr[]?, value: Expr, comments: string[]? }

---Constant data. An entry that is left out is zero.
---@class Table
---@field name string
---@field comment? string
---@field type Type an array, perhaps of arrays, or a record of zeros
---@field entries TableEntry[]
---@field literal? Expr in place of entries, a constant of the spec
---@field is_addressed? boolean a function is given its address, so it cannot be DETENT_ROM
---@field default? Procedure what a jump finds where there is no entry
---@field numbering? Numbering
---@field has_columns? boolean its entries are records of numbers, whose types opt.pack chooses
---@field may_pack? boolean those may be bit-fields

---The procedures that other tables refer to by number, and the one that runs them.
---@alias Numbering { enumeration: Enumeration, runner: Procedure, number: Expr, otherwise: Stmt[] }

return require("ir.statements")
