/*
 * The STM32F405 or F415 of ChipWhisperer's CW308 target, with registers as in ST's RM0090.
 * This has not been run on a board.
 */
#include "board.h"
#include "polling.h"

#define RCC_CR REGISTER(0x40023800)
#define RCC_PLLCFGR REGISTER(0x40023804)
#define RCC_CFGR REGISTER(0x40023808)
#define RCC_AHB1ENR REGISTER(0x40023830)
#define RCC_AHB2ENR REGISTER(0x40023834)
#define RCC_APB2ENR REGISTER(0x40023844)
#define GPIOA_MODER REGISTER(0x40020000)
#define GPIOA_OSPEEDR REGISTER(0x40020008)
#define GPIOA_PUPDR REGISTER(0x4002000c)
#define GPIOA_BSRR REGISTER(0x40020018)
#define GPIOA_AFRH REGISTER(0x40020024)
#define USART1_SR REGISTER(0x40011000)
#define USART1_DR REGISTER(0x40011004)
#define USART1_BRR REGISTER(0x40011008)
#define USART1_CR1 REGISTER(0x4001100c)
#define RNG_CR REGISTER(0x50060800)
#define RNG_SR REGISTER(0x50060804)
#define RNG_DR REGISTER(0x50060808)

enum { HSEON = 1 << 16, HSERDY = 1 << 17, HSEBYP = 1 << 18, PLLON = 1 << 24, PLLRDY = 1 << 25 };
enum { PLL_FIELDS = 0x0f437fff, PLL_FROM_HSE = 1 << 22 };
enum { SW = 3 << 0, SW_HSE = 1 << 0, SWS = 3 << 2, SWS_HSE = 1 << 2 };
enum { GPIOAEN = 1 << 0, RNGEN_BUS = 1 << 6, USART1EN = 1 << 4 };
enum { TX_PIN = 9, RX_PIN = 10, TRIGGER_PIN = 12 };
enum { OUTPUT = 1, ALTERNATE = 2, PULL_UP = 1, FAST = 2, USART1_FUNCTION = 7 };
enum { RXNE = 1 << 5, TXE = 1 << 7, RE = 1 << 2, TE = 1 << 3, UE = 1 << 13 };
enum { RNGEN = 1 << 2, DRDY = 1 << 0, RNG_ERRORS = 0x66 };

/* Far more than the PLL takes to lock, or the generator to make a word. */
enum { MOST_POLLS = 10000 };

/* The capture board's clock drives the core directly, so that samples keep in step with it. */
const uint32_t board_core_hertz = 7372800;
const uint32_t board_timeout_milliseconds = 100;

static void set_field(volatile uint32_t *word, unsigned width, unsigned index, uint32_t value)
{
    *word = (*word & ~(((1u << width) - 1) << width * index)) | value << width * index;
}

static void start_clocks(void)
{
    RCC_CR |= HSEBYP;
    RCC_CR |= HSEON;
    while (!(RCC_CR & HSERDY)) {} /* the capture board may be set up later */
    RCC_CFGR = (RCC_CFGR & ~(uint32_t)SW) | SW_HSE;
    while ((RCC_CFGR & SWS) != SWS_HSE) {}

    /* Only the generator runs on the PLL: 7.3728 MHz / 4 * 182 / 7 is 47.9 MHz. */
    const uint32_t m = 4, n = 182, p = 4, q = 7;
    RCC_PLLCFGR = (RCC_PLLCFGR & ~(uint32_t)PLL_FIELDS) | PLL_FROM_HSE
        | m | n << 6 | (p / 2 - 1) << 16 | q << 24;
    RCC_CR |= PLLON;
    /* If it does not lock, the generator fails, and that is reported to the host. */
    for (unsigned polls = 0; polls < MOST_POLLS && !(RCC_CR & PLLRDY); polls++) {}

    RCC_AHB1ENR |= GPIOAEN;
    RCC_AHB2ENR |= RNGEN_BUS;
    RCC_APB2ENR |= USART1EN;
    (void)RCC_AHB2ENR; /* a peripheral is ready only a moment after its clock */
}

void board_init(void)
{
    start_clocks();

    board_trigger_low();
    set_field(&GPIOA_OSPEEDR, 2, TRIGGER_PIN, FAST);
    set_field(&GPIOA_MODER, 2, TRIGGER_PIN, OUTPUT);

    set_field(&GPIOA_PUPDR, 2, RX_PIN, PULL_UP);
    for (unsigned pin = TX_PIN; pin <= RX_PIN; pin++) {
        set_field(&GPIOA_AFRH, 4, pin - 8, USART1_FUNCTION);
        set_field(&GPIOA_MODER, 2, pin, ALTERNATE);
    }
    USART1_BRR = board_core_hertz / 230400;
    USART1_CR1 = UE | TE | RE;
}

/* Reading the status and then the data also clears an overrun. */
bool board_receive(uint8_t *byte)
{
    if (!(USART1_SR & RXNE))
        return false;
    *byte = (uint8_t)USART1_DR;
    return true;
}

void board_send(uint8_t byte)
{
    while (!(USART1_SR & TXE)) {}
    USART1_DR = byte;
}

void board_trigger_high(void)
{
    GPIOA_BSRR = 1u << TRIGGER_PIN;
}

void board_trigger_low(void)
{
    GPIOA_BSRR = 1u << (16 + TRIGGER_PIN);
}

/* Gives 0 on failure. So does the data register, after an error just behind the poll. */
static uint32_t next_word(void)
{
    for (unsigned polls = 0; polls < MOST_POLLS; polls++)
        if ((RNG_SR & (DRDY | RNG_ERRORS)) == DRDY)
            return RNG_DR;
    return 0;
}

/* The generator is on only in here: it adds no noise to a trace, and a restart ends an error. */
bool board_random(uint32_t *words, unsigned count)
{
    RNG_SR = 0;
    if (RNG_SR & DRDY)
        (void)RNG_DR; /* a word left from last time must not pass for the first */
    RNG_CR = RNGEN;
    bool healthy = healthy_words(next_word, words, count);
    RNG_CR = 0;
    return healthy;
}
