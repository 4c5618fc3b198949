/*
 * Calling masked AES from firmware. Build it with the output of
 *
 *     maskc compile aes128 --shares 4 -o build/aes128
 */
#include "aes128.h"

/* Yours: one word from a hardware generator. Returns 0 on success. */
int trng_read(uint32_t *word);

static uint32_t pool[AES128_MAX_REQUEST_WORDS];

static int refill(maskc_rng *self, size_t words)
{
    self->next = self->end = pool; /* so that a failure leaves no used word readable */
    for (size_t i = 0; i < words; i++)
        if (trng_read(&pool[i]) != 0)
            return 1;
    self->end = pool + words;
    return 0;
}

static maskc_rng rng = {NULL, NULL, refill};
static aes128_round_keys_t round_keys;

int set_key(const uint8_t bytes[16])
{
    static aes128_key_t key;
    return aes128_key_encode(&key, bytes, &rng) || aes128_expand_key(&round_keys, &key, &rng);
}

int encrypt_block(uint8_t out[16], const uint8_t in[16])
{
    aes128_plaintext_t plaintext;
    aes128_ciphertext_t ciphertext;
    /* A stored key is refreshed between uses, so that no one sharing of it is exposed for long. */
    if (aes128_round_keys_refresh(&round_keys, &rng)
        || aes128_plaintext_encode(&plaintext, in, &rng)
        || aes128_encrypt(&ciphertext, &round_keys, &plaintext, &rng))
        return 1;
    aes128_ciphertext_decode(out, &ciphertext);
    return 0;
}
