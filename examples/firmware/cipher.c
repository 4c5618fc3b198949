#include "cipher.h"

#include "aes128.h"
#include "board.h"
#include "masks.h"

enum { ROUND_KEY_BYTES = (KERNEL_ROUNDS + 1) * KERNEL_BLOCKS * BLOCK_BYTES };

static aes128_key_t key;
static aes128_round_keys_t round_keys;
static aes128_plaintext_t plaintext;
static aes128_ciphertext_t ciphertext;
static bool has_key;
/* For values in the clear. It is zero between commands. */
static uint8_t clear[ROUND_KEY_BYTES];

static void wipe(volatile void *start, size_t size)
{
    for (volatile uint8_t *byte = start; size != 0; size--)
        *byte++ = 0;
}

static const uint8_t *for_every_block(const uint8_t block[BLOCK_BYTES])
{
    for (size_t index = 0; index < KERNEL_BLOCKS * BLOCK_BYTES; index++)
        clear[index] = block[index % BLOCK_BYTES];
    return clear;
}

static status_t status_of(bool failed)
{
    if (failed)
        masks_recover();
    return failed ? STATUS_NO_RANDOMNESS : STATUS_OK;
}

void cipher_reset(void)
{
    has_key = false;
    wipe(&round_keys, sizeof round_keys);
    masks_reset();
}

/* After a failure there is no key, since the old one would give results that look right. */
static status_t expand_key(maskc_rng *rng, bool failed)
{
    has_key = !failed && aes128_expand_key(&round_keys, &key, rng) == 0;
    wipe(&key, sizeof key);
    return status_of(!has_key);
}

status_t cipher_set_key(const uint8_t bytes[BLOCK_BYTES])
{
    maskc_rng *rng = masks_open();
    bool failed = rng == NULL || aes128_key_encode(&key, for_every_block(bytes), rng) != 0;
    wipe(clear, sizeof clear);
    return expand_key(rng, failed);
}

status_t cipher_set_key_shares(const uint8_t shares[SHARED_BYTES])
{
    maskc_rng *rng = masks_open();
    aes128_key_from_shares(&key, shares);
    return expand_key(rng, rng == NULL);
}

/* The claim counts probes over all uses of one sharing of the key, so each trace gets its own. */
static bool encrypt_under_trigger(maskc_rng *rng)
{
    if (aes128_round_keys_refresh(&round_keys, rng) != 0 || !masks_make_ahead())
        return false;
    board_trigger_high();
    int failed = aes128_encrypt(&ciphertext, &round_keys, &plaintext, rng);
    board_trigger_low();
    return !failed;
}

status_t cipher_encrypt(uint8_t out[BLOCK_BYTES], const uint8_t in[BLOCK_BYTES])
{
    if (!has_key)
        return STATUS_NO_KEY;
    maskc_rng *rng = masks_open();
    bool failed = rng == NULL || aes128_plaintext_encode(&plaintext, for_every_block(in), rng) != 0;
    failed = failed || !encrypt_under_trigger(rng);
    if (!failed) {
        aes128_ciphertext_decode(clear, &ciphertext);
        for (size_t index = 0; index < BLOCK_BYTES; index++)
            out[index] = clear[index];
    }
    wipe(clear, sizeof clear);
    return status_of(failed);
}

status_t cipher_encrypt_shares(uint8_t shares[SHARED_BYTES])
{
    if (!has_key)
        return STATUS_NO_KEY;
    maskc_rng *rng = masks_open();
    aes128_plaintext_from_shares(&plaintext, shares);
    bool failed = rng == NULL || !encrypt_under_trigger(rng);
    if (!failed)
        aes128_ciphertext_to_shares(shares, &ciphertext);
    return status_of(failed);
}

/*
 * The stored key has masks too, which a refresh with zeros would keep: so it is encoded again.
 * The other way needs nothing, since every encryption starts with a refresh.
 */
status_t cipher_switch_masks(bool on)
{
    status_t status = masks_switch(on);
    if (status != STATUS_OK || on || !has_key)
        return status;
    aes128_round_keys_decode(clear, &round_keys);
    has_key = aes128_round_keys_encode(&round_keys, clear, masks_open()) == 0;
    wipe(clear, sizeof clear);
    return status_of(!has_key);
}
