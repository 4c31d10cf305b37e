# The parts of `make lint`. They cover all hand-written code, and nothing in out/.

# Debian lacks StyLua, Biome and the Lua language server; .ci/run installs them here if they are not on the PATH.
TOOLS := $(BUILD)/tools
tool = PATH="$$PATH:$(CURDIR)/$(TOOLS)/node_modules/.bin:$(CURDIR)/$(TOOLS)/luals/bin"; \
  command -v $1 >/dev/null || { echo "$1 is missing; '.ci/run tools' installs it" >&2; exit 1; }; $1

LUA_CODE := gen/detent gen tests
C_CODE := $(sort $(shell find runtime specs tests -name '*.[ch]' -o -name '*.cpp'))
# The runtime's headers are checked through the sources that use them.
TIDIED := $(filter %.c,$(C_CODE))
# The analyser would otherwise spend minutes on the paths through the generated loops.
TIDY := clang-tidy --quiet $(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang max-nodes=10000)
LINT_TARGETS += lint-types lint-luacheck lint-stylua lint-javascript lint-format lint-specs lint-tidy

.PHONY: lint $(LINT_TARGETS) $(TIDIED:%=lint-tidy-%) $(EXAMPLES:%=lint-runtime-%)
lint:
	@$(MAKE) $(IN_PARALLEL) --keep-going $(LINT_TARGETS)

lint-luacheck:
	luacheck --quiet $(LUA_CODE)

lint-stylua:
	@$(call tool,stylua) --check $(LUA_CODE)

lint-javascript:
	@$(call tool,biome) lint --config-path .biome.json --error-on-warnings

lint-types:
	@mkdir -p $(BUILD)
	@$(call tool,lua-language-server) --check=gen --checklevel=Warning --logpath=$(BUILD)/luals \
	  --metapath=$(BUILD)/luals/meta

lint-format:
	@clang-format --dry-run --Werror $(C_CODE)

lint-specs:
	@$(DETENT) fmt --check specs

lint-tidy: $(TIDIED:%=lint-tidy-%) $(EXAMPLES:%=lint-runtime-%)

# The example or C test that a file belongs to.
owner_of = $(if $(filter specs/%,$1),$(word 2,$(subst /, ,$1)),$(patsubst %_test,%,$(basename $(notdir $1))))

$(foreach name,$(C_TESTS),$(eval lint-tidy-tests/c/$(name)_test.c: $(filter %.c,$(call test_machine,$(name)))))

# A test with a folder of its own includes the headers of the specs in that folder.
FOLDER_TESTS := $(filter-out specs/% tests/c/%,$(TIDIED))
specs_beside = $(wildcard $(addsuffix *.hsm,$(dir $1)))
$(foreach spec,$(sort $(call specs_beside,$(FOLDER_TESTS))),\
  $(eval $(call detent_rules,$(spec),$(BUILD)/tidy/$(patsubst %/,%,$(dir $(spec))),--allow warnings $(TIDY_FLAGS_$(spec)))))
$(foreach file,$(FOLDER_TESTS),\
  $(eval lint-tidy-$(file): $(patsubst %.hsm,$(BUILD)/tidy/%.h,$(call specs_beside,$(file)))))

$(TIDIED:%=lint-tidy-%): lint-tidy-%:
	@$(TIDY) $* -- -std=gnu11 $(call test_includes,$(call owner_of,$*)) $(addprefix -I,$(dir $* $(filter %.h,$^)))

# Each example is built both ways, to reach as much of the runtime as the examples use. The line filter passes
# whole files, by name: the runtime's headers, and not the generated code around them.
comma := ,
RUNTIME_FILTER := [$(subst } {,}$(comma){,$(patsubst runtime/%,{"name":"%"},$(wildcard runtime/*.h)))]
$(EXAMPLES:%=lint-runtime-%): lint-runtime-%:
	@$(DETENT) build specs/$*/$*.hsm -o $(BUILD)/tidy/$* $($*_FLAGS) --opt size
	@for source in out/$*/$*.c $(BUILD)/tidy/$*/$*.c; do \
	  $(TIDY) --line-filter='$(RUNTIME_FILTER)' $$source -- -std=c99 -Iruntime -Ispecs/$* $($*_CFLAGS) || exit 1; done
