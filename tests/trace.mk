# tests/trace/host.c records, so clang-tidy needs its machine built with tracing.
TIDY_FLAGS_tests/trace/pump.hsm := --trace
