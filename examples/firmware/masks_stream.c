/* For `--rng stream`: ChaCha8, seeded by the board or by the host; or zeros, as a control. */
#include "masks.h"

#include "aes128.h"
#include "board.h"
#include "kernel_facts.h"
#include "maskc_chacha8.h"

#ifndef MOST_POOL_WORDS
#define MOST_POOL_WORDS BOARD_POOL_WORDS /* from its board.mk */
#endif

enum {
    AHEAD_WORDS = KERNEL_RANDOM_WORDS < MOST_POOL_WORDS ? KERNEL_RANDOM_WORDS : MOST_POOL_WORDS,
    NEEDED_WORDS = AHEAD_WORDS > AES128_MAX_REQUEST_WORDS ? AHEAD_WORDS : AES128_MAX_REQUEST_WORDS,
    POOL_WORDS = NEEDED_WORDS > 0 ? NEEDED_WORDS : 1 /* one share needs none */
};

/* Both sources use it, so that the kernel's addresses are the same with masks on and off. */
static uint32_t pool[POOL_WORDS];
static maskc_chacha8 generator;
static bool switched_on, seeded_by_host;

static int refill_with_zeros(maskc_rng *self, size_t words)
{
    for (size_t index = 0; index < words; index++)
        ((volatile uint32_t *)pool)[index] = 0;
    self->next = pool;
    self->end = pool + words;
    return 0;
}

static maskc_rng zeros = {NULL, NULL, refill_with_zeros};

void masks_reset(void)
{
    maskc_chacha8_init(&generator, pool, POOL_WORDS);
    switched_on = true;
    seeded_by_host = false;
}

/* The stream starts over, so a host that picks the seed can work out the masks. */
status_t masks_seed(const uint8_t seed[MASKS_SEED_BYTES])
{
    maskc_chacha8_init(&generator, pool, POOL_WORDS);
    seeded_by_host = maskc_chacha8_seed(&generator, seed) == 0;
    return seeded_by_host ? STATUS_OK : STATUS_NO_RANDOMNESS;
}

status_t masks_switch(bool on)
{
    /* What one source has left unread, the other overwrites. */
    generator.rng.next = generator.rng.end;
    zeros.next = zeros.end;
    switched_on = on;
    return STATUS_OK;
}

bool masks_are_on(void)
{
    return switched_on;
}

static bool seed_from_board(void)
{
    enum { WORDS = MASKS_SEED_BYTES / 4 };
    uint32_t seed[WORDS];
    bool seeded = board_random(seed, WORDS) && maskc_chacha8_seed(&generator, (uint8_t *)seed) == 0;
    for (size_t index = 0; index < WORDS; index++)
        ((volatile uint32_t *)seed)[index] = 0;
    return seeded;
}

/* ChaCha8 is not masked, so the board mixes a new seed into its key for every command. */
maskc_rng *masks_open(void)
{
    if (!switched_on)
        return &zeros;
    return seeded_by_host || seed_from_board() ? &generator.rng : NULL;
}

bool masks_make_ahead(void)
{
    if (!switched_on)
        return refill_with_zeros(&zeros, AHEAD_WORDS) == 0;
    return maskc_chacha8_reserve(&generator, AHEAD_WORDS) == 0;
}

bool masks_are_all_made_ahead(void)
{
    return AHEAD_WORDS == KERNEL_RANDOM_WORDS;
}

/* Nothing to mend: the board's generator starts anew for every command. */
void masks_recover(void)
{
}
