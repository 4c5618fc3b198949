/* The nRF51822 of a micro:bit v1, with no radio stack in its flash. */
MEMORY
{
    CODE (rx) : ORIGIN = 0x00000000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}
