# `make dist`: the source tarball, its rockspec and the single executable. Equal sources give equal bytes.

VERSION = $(shell $(LUA) -e 'io.write((dofile("gen/base/version.lua")))')
DIST := $(BUILD)/dist
SINGLE := $(BUILD)/single

.PHONY: dist dist-source dist-executable
dist: dist-source dist-executable

# ---- Sources ----

# By name and not through git, so that an unpacked tarball makes the same tarball.
DISTRIBUTED := Makefile README.md docs gen out runtime specs tests \
  $(wildcard .biome.json .busted .ci .clang-format .clang-tidy .gitignore .luacheckrc .stylua.toml)
# Every file gets this time. It is the start of 2000, because some tools take zero for no time at all.
SOURCE_DATE_EPOCH ?= 946684800

dist-source:
	@mkdir -p $(DIST)
	@tar -cf $(DIST)/sources.tar --format=gnu --sort=name --mtime=@$(SOURCE_DATE_EPOCH) --owner=0 --group=0 \
	  --numeric-owner --mode=a-st,u+w,go-w,a+rX --hard-dereference --exclude-backups --exclude='.*.sw?' \
	  --transform='s,^,detent-$(VERSION)/,S' $(sort $(DISTRIBUTED))
	@gzip -nf $(DIST)/sources.tar
	@mv $(DIST)/sources.tar.gz $(DIST)/detent-$(VERSION).tar.gz
	@sed '1,/^$$/d; /^version\|^source/s/dev/$(VERSION)/' gen/package/detent-dev-1.rockspec \
	  >$(DIST)/detent-$(VERSION)-1.rockspec
	@echo "Wrote $(DIST)/detent-$(VERSION).tar.gz and $(DIST)/detent-$(VERSION)-1.rockspec"

# ---- The single executable ----

# These name Debian's places. The C library stays shared: its licence asks more of those who link it in.
LUA_CFLAGS ?= -isystem /usr/include/lua5.4
LUA_LIBS ?= -Wl,-Bstatic -llua5.4-lpeg -llua5.4-expat -lexpat -llua5.4-luv -luv_a -llua5.4 -Wl,-Bdynamic -lm -ldl \
  -pthread
NOTICES ?= $(patsubst %,/usr/share/doc/%/copyright,liblua5.4-dev lua-lpeg-dev lua-argparse lua-expat-dev libexpat1-dev \
  lua-dkjson lua-luv-dev libuv1-dev) /usr/share/common-licenses/Apache-2.0

dist-executable:
	@mkdir -p $(DIST) $(SINGLE)
	@{ echo "This program contains Lua, LPeg, argparse, LuaExpat, Expat, dkjson, luv and libuv. Their notices follow."; \
	  for notice in $(NOTICES); do printf '\n==== %s ====\n\n' "$$(basename "$${notice%/copyright}")"; \
	  cat "$$notice" || exit 1; done; } >$(SINGLE)/notices
	@$(LUA) gen/package/single/bundle.lua $(SINGLE)/notices >$(SINGLE)/bundle.c
	@$(CC) $(STRICT) -Wno-overlength-strings $(CPPFLAGS) $(CFLAGS) $(LUA_CFLAGS) -Igen/package/single \
	  gen/package/single/launcher.c $(SINGLE)/bundle.c -s $(LDFLAGS) $(LUA_LIBS) -o $(DIST)/detent
	@echo "Wrote $(DIST)/detent"

# ---- Its lint ----

.PHONY: lint-launcher
LINT_TARGETS += lint-launcher
lint-launcher:
	@clang-format --dry-run --Werror $(wildcard gen/package/single/*.[ch])
	@$(TIDY) gen/package/single/launcher.c -- -std=c99 $(LUA_CFLAGS)
