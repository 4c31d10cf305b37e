# `make install` and `make uninstall`. They write nothing in the checkout, so sudo leaves no files of root's there.

PREFIX ?= /usr/local
shell_word = '$(subst ','\'',$1)'
INSTALL_DETENT = $(LUA) gen/detent install --destdir $(call shell_word,$(DESTDIR)) $(call shell_word,$(PREFIX))

.PHONY: install uninstall
install:
	@$(INSTALL_DETENT) --lua $(LUA)

uninstall:
	@$(INSTALL_DETENT) --remove
