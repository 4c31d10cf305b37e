# To swap a behaviour in: make examples && .build/goalkeeper/goalkeeper .build/goalkeeper/punt.so
PUNT_LIBRARY := $(BUILD)/goalkeeper/punt.so

goalkeeper_FLAGS := --hooks table
goalkeeper_CFLAGS := -DPUNT_LIBRARY='"$(PUNT_LIBRARY)"'
goalkeeper_LDLIBS := -ldl

$(PUNT_LIBRARY): specs/goalkeeper/behaviours/punt.c $(BUILD)/goalkeeper/goalkeeper.h
	$(CC) $(STRICT) $(CFLAGS) -shared -fPIC -I$(@D) $< -o $@

examples test-c-goalkeeper: $(PUNT_LIBRARY)

.PHONY: test-swap
TEST_TARGETS += test-swap
test-swap: $(BUILD)/goalkeeper/goalkeeper $(PUNT_LIBRARY)
	@$< | grep -q 'rolls the ball'
	@$< $(PUNT_LIBRARY) | grep -q 'punts the ball'
	@echo "specs/goalkeeper: one host played with two behaviours"
