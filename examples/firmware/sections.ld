/* For every board. Its memory.ld, which the linker reads first, gives CODE and RAM. */
ENTRY(reset)

/* The kernel's need comes from its report, through kernel_facts.py.
   The rest is for the C code around it. */
STACK_BYTES = ALIGN(KERNEL_STACK_BYTES + 2K, 8);

SECTIONS
{
    .text : {
        KEEP(*(.boot))
        *(.text .text.* .rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(4);
    } > CODE

    /* Lowest in RAM, so that an overflow does not run into the data. */
    .stack (NOLOAD) : {
        . += STACK_BYTES;
        stack_top = .;
    } > RAM

    .bss (NOLOAD) : ALIGN(4) {
        bss_start = .;
        *(.bss .bss.* COMMON)
        small_start = .;
        *(.sbss .sbss.*)
        . = ALIGN(4);
        bss_end = .;
    } > RAM

    .data : ALIGN(4) {
        data_start = .;
        *(.sdata .sdata.* .data .data.*)
        . = ALIGN(4);
        data_end = .;
    } > RAM AT > CODE
    data_image = LOADADDR(.data);

    /* RISC-V reaches the 4K around this with one instruction. */
    PROVIDE(__global_pointer$ = small_start + 1K);

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
