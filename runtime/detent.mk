# Detent runtime: GNU Make rules that turn specs into C. Set what you need, then include this file:
#
#   DETENT_SPECS := guard.hsm ui/menu.hsm   the specs to compile (default: *.hsm)
#   DETENT_OUT := build                     the folder for STEM.c, STEM.h and the runtime's headers (default: .)
#   DETENT_FLAGS := -I lib                  options of `detent build` for every spec
#   DETENT_FLAGS_guard := --trace           more of them for one spec, by its stem
#   DETENT := tools/detent                  the compiler (default: the one that came with this file, or on the PATH)
#   include path/to/detent/runtime/detent.mk
#
#   game: main.c $(DETENT_SOURCES)
#   	$(CC) -I$(DETENT_OUT) $^ -o $@
#
# An object that includes a generated header should depend on it, or on all of $(DETENT_HEADERS).
# With --no-runtime among the options, no header of the runtime is copied: compile with -I$(DETENT_RUNTIME) too.
# A spec is compiled again when it, one of its imports, its options, the compiler or the runtime has changed.
# For a spec with a folder of its own: $(eval $(call detent_rules,SPEC,FOLDER,OPTIONS))

detent_here := $(dir $(lastword $(MAKEFILE_LIST)))
detent_beside := $(wildcard $(detent_here)../gen/detent)
detent_default_goal := $(.DEFAULT_GOAL)

DETENT ?= $(or $(detent_beside),detent)
DETENT_SPECS ?= $(wildcard *.hsm)
DETENT_OUT ?= .
# A comment after a setting leaves blanks at its end.
ifneq ($(DETENT_OUT),$(or $(strip $(DETENT_OUT)),.))
ifeq ($(origin DETENT_OUT),command line)
override DETENT_OUT := $(or $(strip $(DETENT_OUT)),.)
endif
DETENT_OUT := $(or $(strip $(DETENT_OUT)),.)
endif

detent_signs := % = : ; | \# $$ * ? ( ) ' " ` & < > \$(detent_nothing)
detent_is_unfit = $(strip $(word 2,$1) $(foreach sign,$(detent_signs),$(findstring $(sign),$1)))
detent_refuse_unfit = $(if $(call detent_is_unfit,$1),\
  $(error these rules cannot name '$1', which has a blank or one of $(strip $(detent_signs)); rename it))
$(call detent_refuse_unfit,$(DETENT_OUT))

detent_stem = $(basename $(notdir $1))
DETENT_SOURCES := $(foreach spec,$(DETENT_SPECS),$(DETENT_OUT)/$(call detent_stem,$(spec)).c)
DETENT_HEADERS := $(DETENT_SOURCES:.c=.h)

ifneq ($(words $(DETENT_SOURCES)),$(words $(sort $(DETENT_SOURCES))))
$(error two of DETENT_SPECS have the same file name, so their C files would collide in $(DETENT_OUT))
endif

# The files whose change means a new Detent. They stay patterns, in which `?` can stand for a space.
detent_program := $(shell set -- $(DETENT); readlink -f -- "$$(command -v "$$1")" | tr -c '[:alnum:]/._\n\200-\377-' '?')
detent_gen := $(firstword $(foreach gen,$(addprefix $(dir $(detent_program)),./ ../share/detent/gen/),\
  $(if $(wildcard $(gen)cli/support/shipped.lua),$(gen))))
detent_compiler := $(detent_program) $(if $(detent_gen),$(addprefix $(detent_gen),*/*.lua */*/*.lua ../runtime/*.h))

detent_runtime_in = $(subst /detent.h,,$(wildcard $1detent.h))
DETENT_RUNTIME ?= $(or $(call detent_runtime_in,$(dir $(detent_program))../runtime/),\
  $(call detent_runtime_in,$(dir $(detent_program))../share/detent/runtime/),$(call detent_runtime_in,$(detent_here)),\
  $(error no runtime lies beside $(DETENT); set DETENT_RUNTIME, or let `detent install` unpack one))

detent_equal = $(and $(findstring $1,$2),$(findstring $2,$1))

# $1: the outputs' path without its ending. $2: that of the files that record the last build. $3: the spec.
# $4: the arguments of `detent build`.
#
# The header stands for the pair, so that parallel jobs compile a spec once. Both are touched, because Detent leaves
# a file alone if its text is the same, and Make would then try again on every run.
define detent_pair_rules
detent_arguments_$1 := $4
ifneq ($$(and $$(wildcard $2.d),$$(wildcard $2.args),\
  $$(call detent_equal,$$(shell cat $2.args),$$(detent_arguments_$1))),)
include $2.d
else
$1.h: detent-force
endif

$1.h: $3 $$(detent_compiler)
	$$(DETENT) build $$(detent_arguments_$1) --depfile $2.d --depend-on-runtime
	@printf '%s\n' '$$(subst ','\'',$$(detent_arguments_$1))' >$2.args
	@touch $$@

$1.c: $1.h
	$$(if $$(shell test -f $$@ || echo gone),$$(DETENT) build $$(detent_arguments_$1))
	@touch $$@
endef

# Make takes build//door.h and build/door.h for two files, and the dependency file names the second. So the rules are
# for that, and the first stands for it.
define detent_alias_rules
$1.c $1.h: $1.%: $2.%
	@:
endef

detent_trimmed = $(if $(filter %/,$1),$(call detent_trimmed,$(patsubst %/,%,$1)),$1)
detent_needs_alias = $(and $(filter %/,$1),$(subst /,,$(subst ./,,$1)))

define detent_rules
$(call detent_refuse_unfit,$1)$(call detent_refuse_unfit,$2)
$(call detent_pair_rules,$(call detent_trimmed,$2)/$(detent_stem),$2/.detent/$(detent_stem),$1,$(strip $1 -o $2 $3))
$(if $(call detent_needs_alias,$2),$(call detent_alias_rules,$2/$(detent_stem),$(call detent_trimmed,$2)/$(detent_stem)))
endef

$(foreach spec,$(DETENT_SPECS),\
  $(eval $(call detent_rules,$(spec),$(DETENT_OUT),$(DETENT_FLAGS) $(DETENT_FLAGS_$(call detent_stem,$(spec))))))

.PHONY: detent-force
detent-force:

.DEFAULT_GOAL := $(detent_default_goal)
