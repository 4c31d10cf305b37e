nest_FLAGS := --hooks table
