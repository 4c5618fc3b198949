/* From reset to main, on any Cortex-M4. No interrupt is enabled, so none can disturb a trace. */
#include "board.h"

#define SCB_VTOR REGISTER(0xe000ed08)

/* From sections.ld. */
extern uint32_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);
void reset(void);

static void halt(void)
{
    for (;;) {}
}

/* The other faults are not enabled, and so become hard faults. */
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, halt, halt};

void reset(void)
{
    SCB_VTOR = (uint32_t)&vectors; /* a boot loader may have left its own */
    const uint32_t *image = data_image;
    for (volatile uint32_t *word = data_start; word != data_end; word++)
        *word = *image++;
    for (volatile uint32_t *word = bss_start; word != bss_end; word++)
        *word = 0;
    main();
    halt();
}
