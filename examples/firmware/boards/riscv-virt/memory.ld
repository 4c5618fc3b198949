/* Both are in the machine's DRAM. With `-bios none`, the core boots from its start. */
MEMORY
{
    CODE (rx) : ORIGIN = 0x80000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x80400000, LENGTH = 4M
}
