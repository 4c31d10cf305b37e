# `make draw-svg` tests what Graphviz makes of the diagrams, and `make draw-readme` redraws the README's picture.
# The picture ends with the checksum of its DOT, so `make test` can tell that it is fresh with any Graphviz or none.

PICTURE := docs/images/guard.svg
PICTURE_SPEC := specs/guard/guard.hsm
PICTURE_STAMP = echo "<!-- DOT $$($(DETENT) draw $(PICTURE_SPEC) | cksum) -->"

.PHONY: draw-svg draw-readme test-picture
CI_TARGETS += draw-svg
TEST_TARGETS += test-picture

draw-svg:
	@$(BUSTED) tests/draw/svg.lua

draw-readme:
	$(DETENT) draw $(PICTURE_SPEC) -o $(PICTURE)
	@$(PICTURE_STAMP) >>$(PICTURE)

test-picture:
	@test "$$(tail -n 1 $(PICTURE))" = "$$($(PICTURE_STAMP))" || \
	  { echo "$(PICTURE) is stale; 'make draw-readme' redraws it" >&2; exit 1; }
