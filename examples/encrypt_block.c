/*
 * Calling masked AES from firmware. Build it with the output of
 *
 *     maskc compile aes128 --shares 4 -o build/aes128
 */
#include "aes128.h"
#include "maskc_chacha8.h"

/* Yours: one word from a hardware generator. Returns 0 on success. */
int trng_read(uint32_t *word);

static uint32_t pool[AES128_MAX_REQUEST_WORDS];
static maskc_chacha8 generator;
static aes128_round_keys_t round_keys;
static int has_key;

/* The generator is not masked, so call this again as often as you can afford. */
int reseed(void)
{
    uint32_t seed[MASKC_CHACHA8_SEED_BYTES / 4];
    int failed = 0;
    for (size_t i = 0; i < sizeof seed / sizeof *seed; i++)
        failed |= trng_read(&seed[i]);
    failed = failed || maskc_chacha8_seed(&generator, (const uint8_t *)seed);
    for (size_t i = 0; i < sizeof seed / sizeof *seed; i++)
        ((volatile uint32_t *)seed)[i] = 0;
    return failed;
}

/* Once, at boot. Until it has succeeded, the functions below fail. */
int start(void)
{
    maskc_chacha8_init(&generator, pool, AES128_MAX_REQUEST_WORDS);
    return reseed();
}

/* A failure leaves no key. Ports are wiped, since a later call must find no share on the stack. */
int set_key(const uint8_t bytes[16])
{
    aes128_key_t key;
    maskc_rng *rng = &generator.rng;
    aes128_round_keys_wipe(&round_keys);
    has_key = !aes128_key_encode(&key, bytes, rng) && !aes128_expand_key(&round_keys, &key, rng);
    aes128_key_wipe(&key);
    return !has_key;
}

int encrypt_block(uint8_t out[16], const uint8_t in[16])
{
    aes128_plaintext_t plaintext;
    aes128_ciphertext_t ciphertext;
    maskc_rng *rng = &generator.rng;
    /* A stored key is refreshed between uses, so that no one sharing of it is exposed for long. */
    int failed = !has_key || aes128_round_keys_refresh(&round_keys, rng)
        || aes128_plaintext_encode(&plaintext, in, rng)
        || aes128_encrypt(&ciphertext, &round_keys, &plaintext, rng);
    if (!failed)
        aes128_ciphertext_decode(out, &ciphertext);
    aes128_plaintext_wipe(&plaintext);
    aes128_ciphertext_wipe(&ciphertext);
    return failed;
}
