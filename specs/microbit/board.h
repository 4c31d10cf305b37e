/* What the firmware examples need of a micro:bit: its serial port, its timers, and sleep. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stdint.h>

/* An interrupt's place in the table of vectors, which follows the first stack pointer. */
enum { RESET_VECTOR = 0, HARD_FAULT_VECTOR = 2, CLOCK_VECTOR = 23 };
typedef enum { FIRST_TIMER = 24, SECOND_TIMER } board_timer;
typedef enum { URGENT = 0x00, ROUTINE = 0xC0 } board_priority;

#define BOARD_VECTORS __attribute__((section(".vectors"), used)) static void (*const vectors[])(void)

/* The program. It calls `board_start` first. */
void on_reset(void);

void board_start(void);
void board_restart(void);
void board_on_clock(void);

void board_print(const char *text);
void board_print_number(uint32_t number);

/* Interrupts every `period_ms`, at most 524. The handler acknowledges each. */
void board_repeat(board_timer timer, board_priority priority, uint32_t period_ms);
void board_acknowledge(board_timer timer);
void board_stop(board_timer timer);

/* Sleeps until an interrupt, if `is_idle`, and answers the whole milliseconds since the last call. */
uint32_t board_sleep_at_most(uint32_t ms, bool (*is_idle)(void));

#endif
