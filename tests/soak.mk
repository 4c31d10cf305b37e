# `make soak`: random machines on the interpreter and as C under ASan and UBSan. Each machine gets one kind of build,
# in turn; SOAK_FLAGS= gives each all of them. SOAK_FIRST and SOAK_COUNT choose the seeds.

SOAK_FIRST ?= 1
SOAK_COUNT ?= 10000
SOAK_FLAGS ?= --rotate

.PHONY: soak
soak:
	@seq $(SOAK_FIRST) 100 $$(($(SOAK_FIRST) + $(SOAK_COUNT) - 1)) | \
	  CC=clang CFLAGS="$(WARNINGS) $(filter-out -g,$(SANITIZE))" xargs -P $(JOBS) -I FIRST sh -c \
	  'left=$$(($(SOAK_FIRST) + $(SOAK_COUNT) - FIRST)); \
	   exec lua5.4 tests/lua/random/main.lua FIRST $$((left < 100 ? left : 100)) $(SOAK_FLAGS)'
