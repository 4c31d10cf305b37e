-- What the compiler accepts at most. Each limit turns a runaway input into a quick, located error.

return {
  file_bytes = 16 * 1024 * 1024,
  tokens = 2000000, -- in one file; they take far more memory than its bytes
  name_bytes = 1000,
  state_depth = 2000,
  block_depth = 60, -- of blocks, trees and parentheses; C compilers promise little more
  expression_depth = 1000,
  branches = 1000, -- of one `if`; C compilers nest each in the one before
  states = 200000,
  events = 200000,
  statuses = 64,
  old_names = 64,
  parameters = 64,
  fields = 1000, -- of one struct
  type_depth = 16, -- of arrays and structs, one in another
  value_bytes = 1024 * 1024, -- of one array or struct
  instance_bytes = 16 * 1024 * 1024, -- of the data in one instance
  call_depth = 60, -- of actions and functions
  expansion = 500000, -- items and expression nodes that templates and conditions may add
  import_depth = 100,
  hosting_depth = 16,
  guests = 10000, -- the hosted machines and members in one instance, at every depth
  capacity = 65535, -- of each `limit`
  diagnostics = 100,
}
