/* The timer of board.h, for a Cortex-M that has a SysTick. */
#include "board.h"

#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define SYSTICK_VALUE REGISTER(0xe000e018)

enum { SYSTICK_ENABLE = 1 << 0, SYSTICK_CORE_CLOCK = 1 << 2, SYSTICK_WRAPPED = 1 << 16 };

void board_timer_start(void)
{
    SYSTICK_RELOAD = board_core_hertz / 1000 * BOARD_TICK_MILLISECONDS;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = SYSTICK_ENABLE | SYSTICK_CORE_CLOCK;
}

bool board_timer_ticked(void)
{
    return SYSTICK_CONTROL & SYSTICK_WRAPPED;
}

void board_timer_stop(void)
{
    SYSTICK_CONTROL = SYSTICK_CORE_CLOCK;
}
