# The hosts in tests/trace record, so clang-tidy needs their machines built with tracing.
TIDY_FLAGS_tests/trace/pump.hsm := --trace
TIDY_FLAGS_tests/trace/framer.hsm := --minimal --trace
TIDY_FLAGS_tests/trace/yard.hsm := --trace
TIDY_FLAGS_tests/trace/rover.hsm := --minimal --trace
TIDY_FLAGS_tests/link/rig.hsm := --trace
