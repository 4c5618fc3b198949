#include "cipher.h"

#include "aes128.h"
#include "board.h"
#include "masks.h"

enum { ROUND_KEY_BYTES = (KERNEL_ROUNDS + 1) * KERNEL_BLOCKS * BLOCK_BYTES };

static aes128_key_t key;
static aes128_round_keys_t round_keys;
static aes128_plaintext_t plaintext;
static aes128_ciphertext_t ciphertext;
/* The key after a boot is expanded at its first use, since there may be no randomness before. */
static enum { KEY_OF_BOOT, KEY_EXPANDED, KEY_LOST } key_state;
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
    key_state = KEY_OF_BOOT;
    wipe(&round_keys, sizeof round_keys);
    masks_reset();
}

/* After a failure there is no key, since the old one would give results that look right. */
static status_t keep_key_unless(bool failed)
{
    key_state = failed ? KEY_LOST : KEY_EXPANDED;
    return status_of(failed);
}

static status_t expand_key(maskc_rng *rng, bool failed)
{
    failed = failed || aes128_expand_key(&round_keys, &key, rng) != 0;
    wipe(&key, sizeof key);
    return keep_key_unless(failed);
}

status_t cipher_set_key(const uint8_t bytes[BLOCK_BYTES])
{
    maskc_rng *rng = masks_open();
    bool failed = rng == NULL || aes128_key_encode(&key, for_every_block(bytes), rng) != 0;
    wipe(clear, sizeof clear);
    return expand_key(rng, failed);
}

/* The refresh parts the blocks, to which a host may have given copies of one sharing. */
status_t cipher_set_key_shares(const uint8_t shares[SHARED_BYTES])
{
    maskc_rng *rng = masks_open();
    if (rng == NULL)
        return keep_key_unless(true);
    aes128_key_from_shares(&key, shares);
    return expand_key(rng, aes128_key_refresh(&key, rng) != 0);
}

/* ChipWhisperer's client takes a target to start with a key of zeros, and does not send that. */
static status_t need_key(void)
{
    static const uint8_t zeros[BLOCK_BYTES];
    if (key_state != KEY_OF_BOOT)
        return key_state == KEY_EXPANDED ? STATUS_OK : STATUS_NO_KEY;
    status_t status = cipher_set_key(zeros);
    if (status != STATUS_OK)
        key_state = KEY_OF_BOOT;
    return status;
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
    status_t status = need_key();
    if (status != STATUS_OK)
        return status;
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
    status_t status = need_key();
    if (status != STATUS_OK)
        return status;
    maskc_rng *rng = masks_open();
    if (rng == NULL)
        return status_of(true);
    aes128_plaintext_from_shares(&plaintext, shares);
    wipe(shares, SHARED_BYTES); /* or the ciphertext's shares would overwrite the plaintext's */
    bool failed = !encrypt_under_trigger(rng);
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
    if (status != STATUS_OK || on || key_state != KEY_EXPANDED)
        return status;
    aes128_round_keys_decode(clear, &round_keys);
    bool failed = aes128_round_keys_encode(&round_keys, clear, masks_open()) != 0;
    wipe(clear, sizeof clear);
    return keep_key_unless(failed);
}
