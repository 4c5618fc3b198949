/* STM32F405RG and STM32F415RG. Their 64K of core-coupled RAM are not used. */
MEMORY
{
    CODE (rx) : ORIGIN = 0x08000000, LENGTH = 1M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}
