.PHONY: play test-replay

play: $(BUILD)/game/game
	@$<

# Without a terminal the game replays its input. Left alone, the snake eats the first apple and runs into the wall.
TEST_TARGETS += test-replay
test-replay: $(BUILD)/game/game
	@printf '  %0200dqq' 0 | $< | tr '\n' ' ' | grep -q 'splash menu.* play.* game_over, score [1-9].* menu.* quit'
	@echo "specs/game: a round was replayed"
