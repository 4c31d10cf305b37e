# `make bench` times every spec in tests/bench/ beside its rivals, and prints the table of docs/performance.md.
# `make bench-agree` only checks that they agree. BENCHES="flat deep" picks machines; BENCH_MSM= leaves out Boost.
# `make bench-real` is the part of it that measures tests/bench/real/; BENCH_REAL="modem npc" picks machines there.
# `make bench-framer` is the part that counts the instructions of specs/framer, `make bench-members` that on members.
#
# Other rules may depend on $(BUILD)/bench/NAME_switch.h: tests/bench/NAME.hsm as a nested switch. It needs
# <stdint.h>, and defines the type `baseline`, `baseline_start(m)` and `baseline_step(m, event)`.

BENCH := $(BUILD)/bench
BENCH_ALL := $(basename $(notdir $(wildcard tests/bench/*.hsm)))
BENCH_TICKED := $(basename $(notdir $(shell grep -L '^ *event ' tests/bench/*.hsm </dev/null 2>/dev/null)))
BENCHES ?= $(filter-out $(BENCH_TICKED),$(sort $(BENCH_ALL))) $(sort $(BENCH_TICKED))
BENCH_REAL ?= $(patsubst tests/bench/real/%/machine.hsm,%,$(sort $(wildcard tests/bench/real/*/machine.hsm)))
BENCH_ROUNDS ?= 15
BENCH_CFLAGS ?= -O2
BENCH_TICK_CFLAGS ?= -march=native
BENCH_MSM ?= $(shell printf '\043include <boost/msm/front/states.hpp>\n' | $(CXX) -xc++ -E - >/dev/null 2>&1 && echo yes)

CI_TARGETS += bench-agree

bench_ticks = $(filter $1,$(BENCH_TICKED))
bench_cflags = $(BENCH_CFLAGS) $(if $(bench_ticks),$(BENCH_TICK_CFLAGS)) -Itests/bench -I$(BENCH) \
  -I$(BENCH)/speed/$1 -I$(BENCH)/size/$1

# The compact build gets a name of its own, so that both link into one program.
define bench_rules
$(call detent_rules,tests/bench/$1.hsm,$(BENCH)/speed/$1,$(if $(bench_ticks),--crowd))
$(call detent_rules,$(BENCH)/$1_size.hsm,$(BENCH)/size/$1,--opt size $(if $(bench_ticks),--crowd))

$(BENCH)/$1_size.hsm: tests/bench/$1.hsm
	@mkdir -p $$(@D)
	@sed 's/machine $1 {/machine $1_size {/' $$< >$$@

$(addprefix $(BENCH)/$1_,switch.h flattened.h msm.h switch.c flattened.c msm.cpp speed.c size.c hooks.c): \
  $(BENCH)/$1_%: tests/bench/$1.hsm $(wildcard tests/bench/*.lua)
	@mkdir -p $$(@D)
	@lua5.4 tests/bench/generate.lua $$< $$* >$$@

$(BENCH)/$1_msm.o: $(BENCH)/$1_msm.cpp $(BENCH)/$1_msm.h tests/bench/bench.h
	@$$(CXX) $(bench_cflags) -DNDEBUG -DBOOST_ALLOW_DEPRECATED_HEADERS -DBOOST_BIND_GLOBAL_PLACEHOLDERS -c $$< -o $$@

bench_sources_$1 := tests/bench/$(if $(bench_ticks),ticks,events).c tests/bench/bench.c tests/bench/bench.h \
  $(addprefix $(BENCH)/$1_,switch.h flattened.h switch.c flattened.c speed.c size.c hooks.c) \
  $(BENCH)/speed/$1/$1.c $(BENCH)/size/$1/$1_size.c

$(BENCH)/$1: $$(bench_sources_$1)
	@$$(CC) $(bench_cflags) $$(filter %.c,$$^) -o $$@

$(BENCH)/$1_with_msm: $$(bench_sources_$1) $(BENCH)/$1_msm.o
	@$$(CC) $(bench_cflags) $$(filter %.c %.o,$$^) -o $$@ -lstdc++
endef
$(foreach name,$(BENCH_ALL),$(eval $(call bench_rules,$(name))))

# $1: `table` or `agree`. $2: the compiler's flags. It builds afresh, so a change of CC needs no `make clean`.
bench_real = $(if $(BENCH_REAL),CC="$(CC)" CFLAGS="$2" \
  lua5.4 tests/bench/real/measure.lua $1 $(BENCH)/real-$1 $(BENCH_REAL))

bench_framer = CC="$(CC)" CFLAGS="$(BENCH_CFLAGS)" tests/bench/framer/measure $1 $(BENCH)/framer-$1

.PHONY: bench bench-framer bench-members bench-real bench-agree

# The programs are built side by side, and then run one at a time.
bench:
	@set -e; ending=$(if $(BENCH_MSM),_with_msm); \
	  $(MAKE) -s $(IN_PARALLEL) $(BENCHES:%=$(BENCH)/%$$ending); \
	  echo '| Machine | Line | Nested switch | Flattened switch | Boost.MSM | Detent | `--opt size` | Speed-up |'; \
	  echo '|---|---|--:|--:|--:|--:|--:|--:|'; \
	  for name in $(BENCHES); do $(BENCH)/$$name$$ending $$name $(BENCH_ROUNDS); done
	@echo
	@$(call bench_real,table,$(BENCH_CFLAGS))
	@echo
	@$(call bench_framer,table)
	@echo
	@$(MAKE) -s bench-members

bench-framer:
	@$(call bench_framer,table)

bench-real:
	@$(call bench_real,table,$(BENCH_CFLAGS))

bench-agree: $(BENCHES:%=$(BENCH)/%) $(BENCH)/members/harness
	@$(BENCH)/members/harness 2 >/dev/null
	@set -e; for name in $(BENCHES); do $(BENCH)/$$name $$name 2 >/dev/null; done
	@$(call bench_real,agree,-O0)
	@$(call bench_framer,agree)
	@echo "The benchmarks agree with their switches."

# The linter finds the headers that these include. It reads the harness with one machine.
$(addprefix lint-tidy-,$(wildcard tests/bench/real/*/hooks.c)): tests/bench/real/harness.h
$(addprefix lint-tidy-,$(wildcard tests/bench/framer/*.c)): specs/framer/protocol.h out/framer/framer.h
lint-tidy-tests/bench/members/harness.c: tests/bench/bench.h
lint-tidy-tests/bench/real/harness.c: tests/bench/real/npc/steps.h $(BUILD)/tidy/tests/bench/real/npc/machine.h

# Members, beside instances that nobody owns and a queue that is written by hand.
$(eval $(call detent_rules,tests/bench/members/shop.hsm,$(BENCH)/members))

$(BENCH)/members/harness: $(wildcard tests/bench/members/*.[ch]) tests/bench/bench.c $(BENCH)/members/shop.c
	@$(CC) $(BENCH_CFLAGS) -Itests/bench -I$(@D) $(filter %.c,$^) -o $@

bench-members: $(BENCH)/members/harness
	@$< $$((10 * $(BENCH_ROUNDS)))
