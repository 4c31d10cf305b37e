/* The nRF51822, without an operating system. microbit.ld gives the addresses of its registers. */
#include "board.h"

extern volatile uint32_t uart[], clock_timer[], first_timer[], second_timer[];
extern volatile uint32_t interrupt_enable, interrupt_priorities[], reset_control;
extern volatile uint32_t zeroed_start[], zeroed_end[];

enum {
  UART_START_TX = 0x008 / 4,
  UART_TX_READY = 0x11C / 4,
  UART_ENABLE = 0x500 / 4,
  UART_TX_PIN = 0x50C / 4,
  UART_TX = 0x51C / 4,
  UART_BAUD_RATE = 0x524 / 4,
};
enum { UART_ENABLED = 4, UART_USB_PIN = 24, UART_115200_BAUD = 0x01D7E000 };

enum {
  TIMER_START = 0x000 / 4,
  TIMER_STOP = 0x004 / 4,
  TIMER_CAPTURE = 0x044 / 4, /* copies the count into TIMER_CAPTURED */
  TIMER_MATCHED = 0x140 / 4,
  TIMER_SHORTCUTS = 0x200 / 4,
  TIMER_INTERRUPTS = 0x304 / 4,
  TIMER_WIDTH = 0x508 / 4,
  TIMER_PRESCALER = 0x510 / 4, /* it counts at 16 MHz >> this */
  TIMER_MATCH = 0x540 / 4,
  TIMER_CAPTURED = 0x544 / 4,
};
enum { TIMER_CLEAR_ON_MATCH = 1, TIMER_INTERRUPT_ON_MATCH = 1 << 16, TIMER_32_BITS = 3 };

enum { FIRST_INTERRUPT_VECTOR = 15, RESET_REQUEST = 0x05FA0004 };
enum { COUNTS_PER_MS = 125, LONGEST_SLEEP_MS = 60000 };

static void start_timer(volatile uint32_t *timer, unsigned vector, board_priority priority) {
  const unsigned interrupt = vector - FIRST_INTERRUPT_VECTOR;
  timer[TIMER_PRESCALER] = 7;
  timer[TIMER_INTERRUPTS] = TIMER_INTERRUPT_ON_MATCH;
  interrupt_priorities[interrupt / 4U] |= (uint32_t)priority << (interrupt % 4U * 8U);
  interrupt_enable = 1U << interrupt;
  timer[TIMER_START] = 1;
}

void board_start(void) {
  for (volatile uint32_t *word = zeroed_start; word != zeroed_end; word++) {
    *word = 0;
  }
  uart[UART_TX_PIN] = UART_USB_PIN;
  uart[UART_BAUD_RATE] = UART_115200_BAUD;
  uart[UART_ENABLE] = UART_ENABLED;
  uart[UART_START_TX] = 1;
  clock_timer[TIMER_WIDTH] = TIMER_32_BITS;
  start_timer(clock_timer, CLOCK_VECTOR, ROUTINE);
}

void board_restart(void) {
  reset_control = RESET_REQUEST;
  for (;;) {
  }
}

void board_on_clock(void) {
  clock_timer[TIMER_MATCHED] = 0;
}

void board_print(const char *text) {
  for (const char *at = text; *at != '\0'; at++) {
    uart[UART_TX_READY] = 0;
    uart[UART_TX] = (uint8_t)*at;
    while (uart[UART_TX_READY] == 0U) {
    }
  }
}

void board_print_number(uint32_t number) {
  char digits[sizeof "4294967295"];
  char *first = &digits[sizeof digits - 1U];
  *first = '\0';
  do {
    *--first = (char)('0' + number % 10U);
    number /= 10U;
  } while (number != 0U);
  board_print(first);
}

static volatile uint32_t *registers_of(board_timer timer) {
  return timer == FIRST_TIMER ? first_timer : second_timer;
}

void board_repeat(board_timer timer, board_priority priority, uint32_t period_ms) {
  registers_of(timer)[TIMER_MATCH] = period_ms * COUNTS_PER_MS;
  registers_of(timer)[TIMER_SHORTCUTS] = TIMER_CLEAR_ON_MATCH;
  start_timer(registers_of(timer), timer, priority);
}

void board_acknowledge(board_timer timer) {
  registers_of(timer)[TIMER_MATCHED] = 0;
}

void board_stop(board_timer timer) {
  registers_of(timer)[TIMER_STOP] = 1;
}

static uint32_t now(void) {
  clock_timer[TIMER_CAPTURE] = 1;
  return clock_timer[TIMER_CAPTURED];
}

uint32_t board_sleep_at_most(uint32_t ms, bool (*is_idle)(void)) {
  static uint32_t counted;
  const uint32_t counts = (ms < LONGEST_SLEEP_MS ? ms : LONGEST_SLEEP_MS) * COUNTS_PER_MS;
  /* With interrupts masked, one that comes after the test still ends the sleep. */
  __asm__ volatile("cpsid i" : : : "memory");
  clock_timer[TIMER_MATCH] = counted + counts;
  if (is_idle() && now() - counted < counts) {
    __asm__ volatile("wfi");
  }
  __asm__ volatile("cpsie i\n\tisb" : : : "memory");
  const uint32_t slept = (now() - counted) / COUNTS_PER_MS;
  counted += slept * COUNTS_PER_MS; /* the fraction is carried over */
  return slept;
}
