# The host prints the label of each row that fires.
player_FLAGS := --trace
