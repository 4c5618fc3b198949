/* The reset of any Cortex-M. */
#include "board.h"
#include "startup.h"

#define SCB_VTOR REGISTER(0xe000ed08)

/* From sections.ld. */
extern uint32_t stack_top[];

void reset(void);

/* The other faults are not enabled, and so become hard faults. */
__attribute__((section(".boot"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, halt, halt};

void reset(void)
{
#if __ARM_ARCH >= 7 /* a Cortex-M0 has no such register, and an M0+ need not have it */
    SCB_VTOR = (uint32_t)&vectors; /* a boot loader may have left its own */
#endif
    start();
}
