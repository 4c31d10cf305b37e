# `make package` tries each way to get Detent as a new user would: a clone, the tarball, the executable and a rock.

PACKAGE_TRIALS := $(patsubst tests/package/%_trial.lua,package-%,$(wildcard tests/package/*_trial.lua))

.PHONY: package $(PACKAGE_TRIALS)
CI_TARGETS += $(PACKAGE_TRIALS)
package: $(PACKAGE_TRIALS)

$(PACKAGE_TRIALS): package-%:
	@printf 'tests/package/$*_trial.lua: '; $(BUSTED) tests/package/$*_trial.lua
