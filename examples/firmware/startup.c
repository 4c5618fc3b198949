/* The way to main, on any core. No interrupt is enabled, so none can disturb a trace. */
#include "startup.h"

#include <stdint.h>

/* From sections.ld. */
extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);

void halt(void)
{
    for (;;) {}
}

void start(void)
{
    const uint32_t *image = data_image;
    for (volatile uint32_t *word = data_start; word != data_end; word++)
        *word = *image++;
    for (volatile uint32_t *word = bss_start; word != bss_end; word++)
        *word = 0;
    main();
    halt();
}
