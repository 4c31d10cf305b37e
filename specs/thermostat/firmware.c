/* The thermostat on a micro:bit, without an operating system. `make firmware` runs it under QEMU.
   The board has no heater, so the readings are a recording and the outputs go to the serial port. */
#include "board.h"
#include "thermostat.h"

enum { COUNTS_PER_MS = 125, LONGEST_SLEEP_MS = 60000, READING_PERIOD_MS = 100 };

static const int16_t recording[] = {200, 195, 188, 196, 204, 211, 186, 185, 184, 190};

static thermostat_t thermostat;
static thermostat_mailbox_t mailbox;

static void print(const char *text) {
  for (const char *at = text; *at != '\0'; at++) {
    uart[UART_TX_READY] = 0;
    uart[UART_TX] = (uint8_t)*at;
    while (uart[UART_TX_READY] == 0U) {
    }
  }
}

void thermostat_hook_set_heater(const thermostat_t *m, bool is_on) {
  (void)m;
  print(is_on ? "heater on\n" : "heater off\n");
}

void thermostat_hook_sound_alarm(const thermostat_t *m) {
  (void)m;
  print("alarm: the sensor is silent\n");
}

/* An interrupt only posts. The machine runs in the main loop. */
static void on_sensor_timer(void) {
  static size_t played;
  sensor_timer[TIMER_MATCHED] = 0;
  if (played < sizeof recording / sizeof recording[0]) {
    (void)thermostat_post_reading(&mailbox, recording[played]); /* if it is full, the next reading will do */
    played++;
  } else {
    sensor_timer[TIMER_STOP] = 1;
  }
}

static void on_clock_timer(void) {
  clock_timer[TIMER_MATCHED] = 0;
}

static void start_timer(volatile uint32_t *timer, unsigned interrupt) {
  timer[TIMER_PRESCALER] = 7;
  timer[TIMER_INTERRUPTS] = TIMER_INTERRUPT_ON_MATCH;
  interrupt_enable = 1U << interrupt;
  timer[TIMER_START] = 1;
}

static void start_board(void) {
  uart[UART_TX_PIN] = UART_USB_PIN;
  uart[UART_BAUD_RATE] = UART_115200_BAUD;
  uart[UART_ENABLE] = UART_ENABLED;
  uart[UART_START_TX] = 1;
  clock_timer[TIMER_WIDTH] = TIMER_32_BITS;
  start_timer(clock_timer, CLOCK_INTERRUPT);
  sensor_timer[TIMER_MATCH] = READING_PERIOD_MS * COUNTS_PER_MS;
  sensor_timer[TIMER_SHORTCUTS] = TIMER_CLEAR_ON_MATCH;
  start_timer(sensor_timer, SENSOR_INTERRUPT);
}

static uint32_t now(void) {
  clock_timer[TIMER_CAPTURE] = 1;
  return clock_timer[TIMER_CAPTURED];
}

/* Sleeps until an interrupt, and answers the whole milliseconds since the last call. The rest is carried over. */
static uint32_t sleep_at_most(uint32_t ms) {
  static uint32_t counted;
  const uint32_t counts = (ms < LONGEST_SLEEP_MS ? ms : LONGEST_SLEEP_MS) * COUNTS_PER_MS;
  /* With interrupts masked, one that comes after the test still ends the sleep. */
  __asm__ volatile("cpsid i" : : : "memory");
  clock_timer[TIMER_MATCH] = counted + counts;
  if (thermostat_mailbox_is_empty(&mailbox) && now() - counted < counts) {
    __asm__ volatile("wfi");
  }
  __asm__ volatile("cpsie i\n\tisb" : : : "memory");
  const uint32_t slept = (now() - counted) / COUNTS_PER_MS;
  counted += slept * COUNTS_PER_MS;
  return slept;
}

static void restart(void) {
  reset_control = RESET_REQUEST;
  for (;;) {
  }
}

void on_reset(void) {
  for (volatile uint32_t *word = zeroed_start; word != zeroed_end; word++) {
    *word = 0;
  }
  start_board();
  thermostat_init(&thermostat);
  thermostat_start(&thermostat);
  while (!thermostat_is(&thermostat, THERMOSTAT_ST_FAILED)) {
    thermostat_tick(&thermostat, sleep_at_most(thermostat_next_deadline(&thermostat)));
    (void)thermostat_drain(&thermostat, &mailbox);
  }
  restart();
}

/* The table follows the first stack pointer. */
enum { RESET_VECTOR = 0, HARD_FAULT_VECTOR = 2, FIRST_INTERRUPT_VECTOR = 15 };

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    [RESET_VECTOR] = on_reset,
    [HARD_FAULT_VECTOR] = restart,
    [FIRST_INTERRUPT_VECTOR + CLOCK_INTERRUPT] = on_clock_timer,
    [FIRST_INTERRUPT_VECTOR + SENSOR_INTERRUPT] = on_sensor_timer,
};
