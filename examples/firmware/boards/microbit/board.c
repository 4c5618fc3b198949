/* The BBC micro:bit v1, an nRF51822, as QEMU emulates it. This has not been run on a board. */
#include "board.h"
#include "polling.h"

#define CLOCK_HFCLKSTART REGISTER(0x40000000)
#define CLOCK_HFCLKSTARTED REGISTER(0x40000100)
#define UART_STARTRX REGISTER(0x40002000)
#define UART_STARTTX REGISTER(0x40002008)
#define UART_RXDRDY REGISTER(0x40002108)
#define UART_TXDRDY REGISTER(0x4000211c)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_PSELTXD REGISTER(0x4000250c)
#define UART_PSELRXD REGISTER(0x40002514)
#define UART_RXD REGISTER(0x40002518)
#define UART_TXD REGISTER(0x4000251c)
#define UART_BAUDRATE REGISTER(0x40002524)
#define TIMER_START REGISTER(0x40008000)
#define TIMER_STOP REGISTER(0x40008004)
#define TIMER_CLEAR REGISTER(0x4000800c)
#define TIMER_COMPARE0 REGISTER(0x40008140)
#define TIMER_SHORTS REGISTER(0x40008200)
#define TIMER_PRESCALER REGISTER(0x40008510)
#define TIMER_CC0 REGISTER(0x40008540)
#define RNG_START REGISTER(0x4000d000)
#define RNG_STOP REGISTER(0x4000d004)
#define RNG_VALRDY REGISTER(0x4000d100)
#define RNG_CONFIG REGISTER(0x4000d504)
#define RNG_VALUE REGISTER(0x4000d508)
#define GPIO_OUTSET REGISTER(0x50000508)
#define GPIO_OUTCLR REGISTER(0x5000050c)
#define GPIO_PIN_CNF(pin) REGISTER(0x50000700 + 4 * (pin))

enum { TX_PIN = 24, RX_PIN = 25, TRIGGER_PIN = 3 /* ring 0 of the edge connector */ };
enum { INPUT = 0, OUTPUT = 1 };
enum { UART_ENABLED = 4, BAUD_230400 = 0x03afb000 };
enum { COUNT_MICROSECONDS = 4 /* 16 MHz / 2^4 */, CLEAR_ON_COMPARE0 = 1 << 0 };
enum { CORRECT_BIAS = 1 << 0 };

const uint32_t board_timeout_milliseconds = 1000; /* an emulator may be kept waiting */

void board_init(void)
{
    CLOCK_HFCLKSTART = 1; /* the crystal, for an exact baud rate */
    while (!CLOCK_HFCLKSTARTED) {}

    board_trigger_low();
    GPIO_PIN_CNF(TRIGGER_PIN) = OUTPUT;

    GPIO_OUTSET = 1u << TX_PIN;
    GPIO_PIN_CNF(TX_PIN) = OUTPUT;
    GPIO_PIN_CNF(RX_PIN) = INPUT;
    UART_PSELTXD = TX_PIN;
    UART_PSELRXD = RX_PIN;
    UART_BAUDRATE = BAUD_230400;
    UART_ENABLE = UART_ENABLED;
    UART_STARTTX = 1;
    UART_STARTRX = 1;

    TIMER_PRESCALER = COUNT_MICROSECONDS;
    TIMER_CC0 = 1000 * BOARD_TICK_MILLISECONDS;
    TIMER_SHORTS = CLEAR_ON_COMPARE0;
}

/* The event is cleared first, since the read raises it again if another byte is waiting. */
bool board_receive(uint8_t *byte)
{
    if (!UART_RXDRDY)
        return false;
    UART_RXDRDY = 0;
    *byte = (uint8_t)UART_RXD;
    return true;
}

void board_send(uint8_t byte)
{
    UART_TXDRDY = 0;
    UART_TXD = byte;
    while (!UART_TXDRDY) {}
}

/* The chip has no SysTick, although QEMU gives it one. */
void board_timer_start(void)
{
    TIMER_CLEAR = 1;
    TIMER_COMPARE0 = 0;
    TIMER_START = 1;
}

bool board_timer_ticked(void)
{
    if (!TIMER_COMPARE0)
        return false;
    TIMER_COMPARE0 = 0;
    return true;
}

void board_timer_stop(void)
{
    TIMER_STOP = 1;
}

void board_trigger_high(void)
{
    GPIO_OUTSET = 1u << TRIGGER_PIN;
}

void board_trigger_low(void)
{
    GPIO_OUTCLR = 1u << TRIGGER_PIN;
}

/* The event is cleared last, so that a byte may be missed, but is never read twice. */
static bool poll_generator(uint8_t *byte)
{
    if (!RNG_VALRDY)
        return false;
    *byte = (uint8_t)RNG_VALUE;
    RNG_VALRDY = 0;
    return true;
}

static uint32_t next_word(void)
{
    uint32_t word = 0;
    for (unsigned index = 0; index < sizeof word; index++) {
        uint8_t byte;
        if (!byte_in_time(poll_generator, &byte))
            return 0;
        word = word << 8 | byte;
    }
    return word;
}

/* The generator is on only in here, so that it adds no noise to a trace. */
bool board_random(uint32_t *words, unsigned count)
{
    RNG_CONFIG = CORRECT_BIAS;
    RNG_VALRDY = 0;
    RNG_START = 1;
    bool healthy = healthy_words(next_word, words, count);
    RNG_STOP = 1;
    return healthy;
}
