# Builds the examples, and runs the tests and the linters; `make help` lists the goals.
# Examples and tests are found by wildcard. Build products go to .build/.

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

# ---- Debian packages, by the goal that needs them ----

PACKAGES_generate := lua5.4 lua-lpeg lua-argparse
PACKAGES_install := $(PACKAGES_generate)
PACKAGES_uninstall := $(PACKAGES_generate)
PACKAGES_demo := $(PACKAGES_generate) gcc libc6-dev
PACKAGES_test := $(PACKAGES_demo) g++ clang libcriterion-dev lua-busted lua-expat lua-dkjson lua-luv
PACKAGES_lint := $(PACKAGES_demo) libcriterion-dev liblua5.4-dev lua-check clang-format clang-tidy
PACKAGES_dist := $(PACKAGES_demo) liblua5.4-dev lua-lpeg-dev lua-expat-dev libexpat1-dev lua-dkjson lua-luv-dev \
  libuv1-dev
PACKAGES_size := $(PACKAGES_generate) gcc-arm-none-eabi libnewlib-arm-none-eabi
PACKAGES_soak := $(PACKAGES_test) libclang-rt-dev
PACKAGES_warnings := $(PACKAGES_demo) clang
PACKAGES_misra := $(PACKAGES_generate) cppcheck
PACKAGES_building := $(PACKAGES_dist) $(PACKAGES_size) lua-busted lua-expat pkgconf cmake ninja-build meson
PACKAGES_draw := $(PACKAGES_generate) lua-busted lua-expat graphviz
PACKAGES_editors := $(PACKAGES_generate) lua-busted neovim
PACKAGES_firmware := $(PACKAGES_size) qemu-system-arm
PACKAGES_fuzz := $(PACKAGES_demo) clang libclang-rt-dev lua-expat
PACKAGES_lsp := $(PACKAGES_generate) lua-dkjson neovim
PACKAGES_manual := $(PACKAGES_test) $(PACKAGES_size) graphviz spin
PACKAGES_package := $(PACKAGES_dist) lua-busted lua-expat git luarocks pkgconf mandoc zsh fish graphviz spin
PACKAGES_verify := $(PACKAGES_demo) lua-busted lua-expat spin
PACKAGES_view := $(PACKAGES_demo) lua-busted lua-dkjson lua-luv graphviz chromium
PACKAGES_watch := $(PACKAGES_demo) lua-dkjson lua-luv graphviz
PACKAGES_ci := gcc-avr avr-libc simavr \
  $(foreach goal,building draw editors firmware fuzz lint lsp manual package verify view,$(PACKAGES_$(goal)))

# A probe succeeds if what its package provides is here, however it was installed. The default looks for a program.
LUA ?= lua5.4
lua_has = $(LUA) -e 'require("$1")'
c_has = printf '\043include <$1>\n' | $(CC) $(CPPFLAGS) -E -
PROBE_avr-libc = printf '\043include <avr/io.h>\n' | avr-gcc -mmcu=atmega328p -E -
PROBE_gcc-arm-none-eabi = command -v arm-none-eabi-gcc
PROBE_gcc-avr = command -v avr-gcc
PROBE_libnewlib-arm-none-eabi = printf '\043include <stdio.h>\n' | arm-none-eabi-gcc -E -
PROBE_neovim = command -v nvim
PROBE_gcc = command -v $(firstword $(CC))
PROBE_graphviz = command -v dot
PROBE_libc6-dev = $(call c_has,stdio.h)
PROBE_libclang-rt-dev = echo "int main(void) { return 0; }" | clang -fsanitize=address -xc - -o /dev/null
PROBE_libcriterion-dev = $(call c_has,criterion/criterion.h)
has_archive = test -f "$$($(CC) -print-file-name=$1)"
PROBE_libexpat1-dev = $(call has_archive,libexpat.a)
PROBE_liblua5.4-dev = $(call has_archive,liblua5.4.a)
PROBE_lua-expat-dev = $(call has_archive,liblua5.4-expat.a)
PROBE_lua-lpeg-dev = $(call has_archive,liblua5.4-lpeg.a)
PROBE_lua-luv-dev = $(call has_archive,liblua5.4-luv.a)
PROBE_libuv1-dev = $(call has_archive,libuv_a.a)
PROBE_lua-argparse = $(call lua_has,argparse)
PROBE_lua-busted = command -v busted && $(call lua_has,busted.core)
PROBE_lua-check = command -v luacheck
PROBE_lua-dkjson = $(call lua_has,dkjson)
PROBE_lua-expat = $(call lua_has,lxp)
PROBE_lua5.4 = command -v $(LUA)
PROBE_lua-lpeg = $(call lua_has,lpeg)
PROBE_lua-luv = $(call lua_has,luv)
PROBE_ninja-build = command -v ninja

# `test-c` needs what `test` does, and a goal with no list of its own what `demo` does.
GOALS := $(filter-out deps,$(MAKECMDGOALS))
packages_for = $(or $(PACKAGES_$(firstword $(subst -, ,$1))),$(PACKAGES_demo))
missing_for = $(strip $(foreach package,$(sort $(foreach goal,$(filter-out help clean,$1),$(call packages_for,$(goal)))),\
  $(shell { $(or $(PROBE_$(package)),command -v $(package)); } >/dev/null 2>&1 || echo $(package))))

ifneq ($(filter deps,$(MAKECMDGOALS)),)

# The other goals run in a Make of their own, so that even with -j nothing starts before the packages are there.
MISSING := $(call missing_for,$(or $(GOALS),test))
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
APT := $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120

.PHONY: deps after-deps $(GOALS)
deps:
ifneq ($(MISSING),)
	@command -v apt-get >/dev/null || { echo "No apt-get here; install the equivalents of: $(MISSING)" >&2; exit 1; }
	@command -v $(firstword $(APT)) >/dev/null || { echo "No sudo here; as root, install: $(MISSING)" >&2; exit 1; }
	$(APT) update
	$(APT) install -y --no-install-recommends $(MISSING)
else
	@echo "Nothing to install."
endif

after-deps: deps
	@$(MAKE) $(GOALS)

$(GOALS): after-deps
	@:

else

MISSING := $(if $(PROBED),,$(call missing_for,$(GOALS)))
ifneq ($(MISSING),)
$(error missing Debian packages: $(MISSING). `make deps $(GOALS)` installs them)
endif

# ---- Settings, which the included files may use and add to ----

BUILD := .build
DETENT := gen/detent
BUSTED = lua5.4 "$$(command -v busted)"
JOBS ?= $(shell nproc 2>/dev/null || echo 2)
CFLAGS ?= -O2
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror
STRICT := -std=c99 $(WARNINGS)
# Without the last option, undefined behaviour is reported and the test still passes.
SANITIZE := -g -fsanitize=address,undefined -fno-sanitize-recover=all

EXAMPLES := $(foreach name,$(notdir $(wildcard specs/*)),$(if $(wildcard specs/$(name)/$(name).hsm),$(name)))
C_TESTS := $(patsubst tests/c/%_test.c,%,$(wildcard tests/c/*_test.c))
LUA_TESTS := $(patsubst tests/lua/%_spec.lua,%,$(wildcard tests/lua/*_spec.lua))
CASES := $(patsubst tests/cases/%.run,%,$(wildcard tests/cases/*.run))
TEST_TARGETS := test-fresh test-lua test-c test-examples test-cases
CI_TARGETS :=

# An example or C test NAME may set NAME_FLAGS (for `detent build`), NAME_CFLAGS and NAME_LDLIBS, and may give more
# prerequisites to $(BUILD)/NAME/NAME and $(BUILD)/tests/NAME_test: those that end in .c are compiled in.
DETENT_SPECS :=
include runtime/detent.mk
-include $(sort $(wildcard gen/package/*.mk tests/*.mk specs/*/example.mk tests/c/*.mk))

# Makes goals on every core, unless the caller chose a number of jobs.
IN_PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) --output-sync=target PROBED=yes

.PHONY: help demo examples generate test ci clean
help:
	@printf '%s\n' \
	  "Try" \
	  "  demo                generate, compile and play the player example" \
	  "  play                play the terminal game" \
	  "  watch               run a small game in the terminal, and watch and tune it in a browser" \
	  "  examples            build every example, as $(BUILD)/NAME/NAME" \
	  "  firmware            cross-compile the thermostat and the philosophers, and run them under QEMU" \
	  "  deps GOAL           first install the Debian packages that GOAL lacks, as root or through sudo" \
	  "Install" \
	  "  install, uninstall  under PREFIX, by default /usr/local" \
	  "  dist                build the source tarball and the single executable, in $(BUILD)/dist" \
	  "Develop" \
	  "  test                run the tests; or one, with test-lua-NAME, test-c-NAME or test-case-NAME" \
	  "  lint                run the linters, the format checks and the type checker" \
	  "  ci                  run the checks that are too slow for 'test', or need more tools" \
	  "  generate            refresh the generated sources in out/" \
	  "  clean               remove $(BUILD)/" \
	  "Check one thing" \
	  "  manual              do what the README and docs/ say, and check their links and names" \
	  "  building            follow the recipes for Make, CMake and Meson" \
	  "  package             try a clone, the tarball, the executable and a rock as a new user would" \
	  "  verify              prove the examples, and compare the verifier with the interpreter" \
	  "  view                click through the page of 'detent view' in Chromium" \
	  "  lsp, editors        use the language server and the highlighting from Neovim" \
	  "  soak                compare 10,000 random machines on the interpreter and as C" \
	  "  fuzz, fuzz-load     give the compiler damaged input, and 'load' damaged snapshots" \
	  "  warnings            compile every test machine under gcc and clang at -O0 to -O3" \
	  "  misra               count the deviations from MISRA C" \
	  "Measure" \
	  "  bench               the speed of the generated C, beside a switch" \
	  "  bench-real          the part of it on machines with hooks, timers and payloads, with flash and RAM" \
	  "  bench-framer        the part of it on a parser of frames" \
	  "  bench-members       the part of it on messages and ticks of members" \
	  "  size                the flash that two machines take on a Cortex-M0" \
	  "  bench-scale         the time that the compiler takes" \
	  "  view-bench          the viewer on a long run" \
	  "  view-live-bench     the viewer on a running game, for an hour at speed" \
	  "  lsp-bench           the language server on large specs"

clean:
	rm -rf $(BUILD)

# ---- Examples ----

define example_rules
$(call detent_rules,specs/$1/$1.hsm,$(BUILD)/$1,$($1_FLAGS))

$(BUILD)/$1/$1: specs/$1/main.c $(BUILD)/$1/$1.c $(wildcard specs/$1/*.h)
	$$(CC) $$(STRICT) $$(CFLAGS) $$($1_CFLAGS) -I$(BUILD)/$1 -Ispecs/$1 $$(filter %.c,$$^) -o $$@ $$($1_LDLIBS)
endef
$(foreach name,$(EXAMPLES),$(eval $(call example_rules,$(name))))

examples: $(foreach name,$(EXAMPLES),$(if $(wildcard specs/$(name)/main.c),$(BUILD)/$(name)/$(name)))

demo: $(BUILD)/player/player
	$<

# What out/NAME should hold, made from nothing so that a file which is no longer generated shows.
.PHONY: $(EXAMPLES:%=fresh-%) $(EXAMPLES:%=generate-%)
$(EXAMPLES:%=fresh-%): fresh-%:
	@rm -rf $(BUILD)/fresh/$*
	@$(DETENT) build specs/$*/$*.hsm -o $(BUILD)/fresh/$* --no-runtime $($*_FLAGS)

$(EXAMPLES:%=generate-%): generate-%: fresh-%
	$(DETENT) build specs/$*/$*.hsm -o out/$* --no-runtime $($*_FLAGS)
	@for file in out/$*/*; do test -e $(BUILD)/fresh/$*/"$${file##*/}" || rm -v "$$file"; done

generate: $(EXAMPLES:%=generate-%)

include tests/make/test.mk tests/make/lint.mk

test:
	@$(MAKE) $(IN_PARALLEL) $(TEST_TARGETS)
	@echo "All tests passed."

# Checks that are too slow for `make test`, or need more tools; .ci/run makes them.
ci:
	@$(if $(CI_TARGETS),$(MAKE) $(IN_PARALLEL) $(CI_TARGETS),:)

endif
