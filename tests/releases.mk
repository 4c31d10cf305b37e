# What each release wrote, and programs that were written against it, on today's compiler; see releases/README.md.
# `make test-releases` does without the sanitizers, to be quick. CI does it again with them.

FROZEN := $(patsubst tests/releases/%/main.c,%,$(wildcard tests/releases/*/*/main.c))

.PHONY: test-releases ci-releases $(FROZEN:%=test-release-%) $(FROZEN:%=ci-release-%) freeze-release
TEST_TARGETS += test-releases
CI_TARGETS += ci-releases

# Checks the folder $1 in $(BUILD)/$2, with the compiler's options $3.
check_frozen = CC="$(CC)" CXX="$(CXX)" WARNINGS="$(WARNINGS)" CFLAGS="$3" \
  sh tests/releases/check.sh tests/releases/$1 $(BUILD)/$2/$1

test-releases: $(FROZEN:%=test-release-%)
ci-releases: $(FROZEN:%=ci-release-%)

$(FROZEN:%=test-release-%): test-release-%:
	@$(call check_frozen,$*,releases,-O0)

$(FROZEN:%=ci-release-%): ci-release-%:
	@$(call check_frozen,$*,ci-releases,-O0 $(SANITIZE))

# Only the compiler of a release may write that release's files.
freeze-release:
	@release=$$($(DETENT) --version) && for main in tests/releases/$${release##* }/*/main.c; do \
	  test -e $$main || { echo "there is no $$main" >&2; exit 1; }; \
	  name=$${main#tests/releases/}; $(call check_frozen,$${name%/*},releases,-O0) freeze || exit 1; done

# clang-tidy needs each machine built with its folder's options.
$(foreach options,$(wildcard tests/releases/*/*/options),$(foreach spec,$(wildcard $(dir $(options))*.hsm),\
  $(eval TIDY_FLAGS_$(spec) = $$(shell cat $(options)))))
