/* The nRF51822 of a BBC micro:bit. */
MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 256K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(on_reset)

uart = 0x40002000;
clock_timer = 0x40008000;
first_timer = 0x40009000;
second_timer = 0x4000A000;
interrupt_enable = 0xE000E100;
interrupt_priorities = 0xE000E400;
reset_control = 0xE000ED0C;

SECTIONS {
  .text : {
    LONG(ORIGIN(ram) + LENGTH(ram)) /* the first stack pointer */
    KEEP(*(.vectors))
    *(.text* .rodata*)
  } > flash
  .data : { *(.data*) } > ram
  .bss : ALIGN(4) {
    zeroed_start = .;
    *(.bss* COMMON)
    . = ALIGN(4);
    zeroed_end = .;
  } > ram
}

ASSERT(SIZEOF(.data) == 0, "board_start does not copy initialised variables")
