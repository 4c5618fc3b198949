/* QEMU's `virt` machine for RISC-V. It has no pins, so the UART's OUT1 stands in for a trigger. */
#include "board.h"

/* A 16550, whose registers are bytes. */
#define UART_REGISTER(index) (*(volatile uint8_t *)(0x10000000 + (index)))
#define UART_DATA UART_REGISTER(0)
#define UART_LCR UART_REGISTER(3)
#define UART_MCR UART_REGISTER(4)
#define UART_LSR UART_REGISTER(5)
#define MTIME_LOW REGISTER(0x0200bff8)

enum { LCR_8N1 = 3, MCR_OUT1 = 1 << 2, LSR_DATA_READY = 1 << 0, LSR_TX_EMPTY = 1 << 5 };
enum { MTIME_HERTZ = 10000000, MTIME_PER_TICK = MTIME_HERTZ / 1000 * BOARD_TICK_MILLISECONDS };

const uint32_t board_timeout_milliseconds = 1000; /* an emulator may be kept waiting */

static uint32_t last_tick;

/* QEMU needs no baud rate. The FIFOs stay off, since enabling them drops a byte that has come. */
void board_init(void)
{
    UART_LCR = LCR_8N1;
    board_trigger_low();
}

bool board_receive(uint8_t *byte)
{
    if (!(UART_LSR & LSR_DATA_READY))
        return false;
    *byte = UART_DATA;
    return true;
}

void board_send(uint8_t byte)
{
    while (!(UART_LSR & LSR_TX_EMPTY)) {}
    UART_DATA = byte;
}

void board_timer_start(void)
{
    last_tick = MTIME_LOW;
}

bool board_timer_ticked(void)
{
    uint32_t now = MTIME_LOW;
    if (now - last_tick < MTIME_PER_TICK)
        return false;
    last_tick = now;
    return true;
}

/* This counter cannot be stopped. */
void board_timer_stop(void)
{
}

void board_trigger_high(void)
{
    UART_MCR = MCR_OUT1;
}

void board_trigger_low(void)
{
    UART_MCR = 0;
}

/* The machine has no generator of its own, so the host must send a seed. */
bool board_random(uint32_t *words, unsigned count)
{
    (void)words;
    (void)count;
    return false;
}
