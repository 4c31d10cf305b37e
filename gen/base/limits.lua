-- What the compiler accepts at most. Each limit turns a runaway input into a quick, located error.

return {
  file_bytes = 16 * 1024 * 1024,
  state_depth = 2000,
  block_depth = 60, -- of blocks, trees and parentheses; C compilers promise little more
  expression_depth = 1000,
  states = 200000,
  events = 200000,
  statuses = 64,
  parameters = 64,
  expansion = 500000, -- items and expression nodes that templates and conditions may add
  import_depth = 100,
  hosting_depth = 16,
  capacity = 65535, -- of each `limit`
  diagnostics = 100,
}
