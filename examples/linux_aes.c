/*
 * Masked AES-128 under Linux on ARMv7-A, with four sources of randomness.
 *
 *     maskc compile aes128 --target neon --scheme gpss --shares 4 -o build/neon
 *     arm-linux-gnueabihf-gcc -O2 -mfpu=neon -Ibuild/neon examples/linux_aes.c \
 *         build/neon/aes128.c build/neon/aes128_kernel.S -o build/linux_aes
 *     qemu-arm -L /usr/arm-linux-gnueabihf build/linux_aes chacha8
 *
 * It encrypts the example of FIPS 197, appendix C.1, and prints the ciphertext.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "aes128.h"
#include "maskc_chacha8.h"

/* NEON loads random words 16 bytes at a time, from an aligned buffer. */
MASKC_ALIGNED static uint32_t pool[AES128_MAX_REQUEST_WORDS];
MASKC_ALIGNED static uint32_t preloaded[1 << 20];
static maskc_chacha8 generator;
static maskc_rng plain;
static FILE *file;

static int from_kernel(void *buffer, size_t size)
{
    for (char *next = buffer; size > 0;) {
        ssize_t got = getrandom(next, size, 0);
        if (got < 0 && errno != EINTR)
            return 1;
        if (got > 0) {
            next += got;
            size -= (size_t)got;
        }
    }
    return 0;
}

static int refill(maskc_rng *self, size_t words)
{
    self->next = self->end = pool; /* so that a failure leaves no used word readable */
    if (file ? fread(pool, sizeof *pool, words, file) != words : from_kernel(pool, words * sizeof *pool))
        return 1;
    self->end = pool + words;
    return 0;
}

/* Returns 0, or the exit status. */
static int open_source(maskc_rng **rng, int count, char **arguments)
{
    *rng = &plain;
    if (count == 2 && strcmp(arguments[1], "chacha8") == 0) {
        /* One system call, for a seed. After a fork, the child must seed again. */
        uint8_t seed[MASKC_CHACHA8_SEED_BYTES];
        maskc_chacha8_init(&generator, pool, AES128_MAX_REQUEST_WORDS);
        int failed = from_kernel(seed, sizeof seed) || maskc_chacha8_seed(&generator, seed);
        explicit_bzero(seed, sizeof seed);
        if (failed) {
            perror("getrandom");
            return 1;
        }
        *rng = &generator.rng;
    } else if (count == 2 && strcmp(arguments[1], "getrandom") == 0) {
        /* A system call for every request: the simplest and the slowest. */
        plain = (maskc_rng){NULL, NULL, refill};
    } else if (count == 3 && strcmp(arguments[1], "file") == 0) {
        /* The file must be secret, and may serve only one run. */
        plain = (maskc_rng){NULL, NULL, refill};
        if ((file = fopen(arguments[2], "rb")) == NULL) {
            perror(arguments[2]);
            return 2;
        }
    } else if (count == 2 && strcmp(arguments[1], "preloaded") == 0) {
        /* All words are made beforehand, which is what the modelled cycles assume. */
        plain = (maskc_rng){preloaded, preloaded + sizeof preloaded / sizeof *preloaded, NULL};
        if (from_kernel(preloaded, sizeof preloaded)) {
            perror("getrandom");
            return 1;
        }
    } else {
        fputs("usage: linux_aes chacha8 | getrandom | file PATH | preloaded\n", stderr);
        return 2;
    }
    return 0;
}

int main(int count, char **arguments)
{
    aes128_key_t key;
    aes128_round_keys_t round_keys;
    aes128_plaintext_t plaintext;
    aes128_ciphertext_t ciphertext;
    uint8_t key_bytes[16], block[16];
    maskc_rng *rng;
    int status = open_source(&rng, count, arguments);
    if (status != 0)
        return status;

    for (size_t i = 0; i < 16; i++) {
        key_bytes[i] = (uint8_t)i;
        block[i] = (uint8_t)(0x11 * i);
    }
    int failed = aes128_key_encode(&key, key_bytes, rng) || aes128_expand_key(&round_keys, &key, rng)
        || aes128_plaintext_encode(&plaintext, block, rng)
        || aes128_encrypt(&ciphertext, &round_keys, &plaintext, rng);
    if (!failed)
        aes128_ciphertext_decode(block, &ciphertext);
    aes128_key_wipe(&key);
    aes128_round_keys_wipe(&round_keys);
    aes128_plaintext_wipe(&plaintext);
    aes128_ciphertext_wipe(&ciphertext);
    if (failed) {
        fputs("linux_aes: the random source ran out\n", stderr);
        return 1;
    }
    for (size_t i = 0; i < 16; i++)
        printf("%02x", block[i]);
    putchar('\n');
    return 0;
}
