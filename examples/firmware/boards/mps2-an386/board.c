/* Arm's MPS2 with the AN386 image, as QEMU emulates it. User LED 0 stands in for a trigger pin. */
#include "board.h"

#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CTRL REGISTER(0x40004008)
#define UART_BAUDDIV REGISTER(0x40004010)
#define FPGAIO_LED REGISTER(0x40028000)

enum { STATE_TX_FULL = 1 << 0, STATE_RX_FULL = 1 << 1 };
enum { CTRL_TX_ENABLE = 1 << 0, CTRL_RX_ENABLE = 1 << 1 };

const uint32_t board_core_hertz = 25000000;
const uint32_t board_timeout_milliseconds = 1000; /* an emulator may be kept waiting */

void board_init(void)
{
    UART_BAUDDIV = board_core_hertz / 230400;
    UART_CTRL = CTRL_TX_ENABLE | CTRL_RX_ENABLE;
}

bool board_receive(uint8_t *byte)
{
    if (!(UART_STATE & STATE_RX_FULL))
        return false;
    *byte = (uint8_t)UART_DATA;
    return true;
}

void board_send(uint8_t byte)
{
    while (UART_STATE & STATE_TX_FULL) {}
    UART_DATA = byte;
}

void board_trigger_high(void)
{
    FPGAIO_LED = 1;
}

void board_trigger_low(void)
{
    FPGAIO_LED = 0;
}

/* The board has no generator, so the host must send a seed. */
bool board_random(uint32_t *words, unsigned count)
{
    (void)words;
    (void)count;
    return false;
}
