/* What the firmware needs of a board. Each folder in boards/ has one implementation. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

enum { BOARD_TICK_MILLISECONDS = 10 };

/* Only cores/systick.c needs this. */
extern const uint32_t board_core_hertz;
/* The silence after which a packet counts as cut off. */
extern const uint32_t board_timeout_milliseconds;

/* Starts the clocks and the UART, and leaves the trigger low. */
void board_init(void);

/* Does not wait. Returns whether there was a byte. */
bool board_receive(uint8_t *byte);
void board_send(uint8_t byte);

/* A board with a SysTick takes these from cores/systick.c. */
void board_timer_start(void);
/* Does not wait. Returns whether a tick has ended since the start, or since it last said so. */
bool board_timer_ticked(void);
void board_timer_stop(void);

void board_trigger_high(void);
void board_trigger_low(void);

/* Fills `words` from a hardware generator. Returns false if there is none, or if it fails. */
bool board_random(uint32_t *words, unsigned count);

#endif
