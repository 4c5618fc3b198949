/* The reset of a 32-bit RISC-V core, in machine mode. */
    .option arch, +zicsr
    .option norelax /* or the linker would make gp from gp */

    .section .boot, "ax", %progbits
    .balign 4
    .global reset
    .type reset, %function
reset:
    csrr t0, mhartid
    bnez t0, park /* one hart is enough */
    la t0, park
    csrw mtvec, t0
    la gp, __global_pointer$
    la sp, stack_top
    tail start

    .balign 4 /* as mtvec needs */
park:
    wfi
    j park
    .size reset, . - reset
