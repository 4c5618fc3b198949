/* For `--rng stm32f4`: the kernel reads the generator itself, so its masks cannot be chosen. */
#include "masks.h"

#include "aes128.h"

static aes128_trng_t stream;
static bool running;

void masks_reset(void)
{
    running = aes128_trng_init() == 0;
}

status_t masks_seed(const uint8_t seed[MASKS_SEED_BYTES])
{
    (void)seed;
    return STATUS_UNSUPPORTED;
}

status_t masks_switch(bool on)
{
    return on ? STATUS_OK : STATUS_UNSUPPORTED;
}

bool masks_are_on(void)
{
    return true;
}

maskc_rng *masks_open(void)
{
    running = running || aes128_trng_recover() == 0;
    return running ? aes128_trng_stream(&stream) : NULL;
}

bool masks_make_ahead(void)
{
    return true;
}

bool masks_are_all_made_ahead(void)
{
    return false;
}

void masks_recover(void)
{
    running = false;
}
