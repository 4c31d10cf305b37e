fleet_FLAGS := --crowd --hooks table --trace
