/* Reads a decapsulation key and a ciphertext in hex, and prints the shared secret. On the Cortex-M4,
 * its input, its output and its seed are the host's, through semihosting. */
#include <stdio.h>

#include "kem.h"
#include "maskc_chacha8.h"

#if __ARM_ARCH_PROFILE == 'M'
/* A first stack, in the RAM of QEMU's mps2-an386, and the C library's start-up code. */
void _start(void);
__attribute__((section(".vectors"))) const struct {
    uint32_t stack;
    void (*reset)(void);
} vectors = {0x20400000, _start};
#endif

MASKC_ALIGNED static uint32_t masks[KEM_MAX_REQUEST_WORDS];
static maskc_chacha8 generator;
static kem_key key;

static int read_hex(uint8_t *bytes, size_t size)
{
    for (unsigned byte; size != 0 && scanf("%2x", &byte) == 1; size--)
        *bytes++ = (uint8_t)byte;
    return size != 0;
}

static int seed_generator(void)
{
    uint8_t seed[MASKC_CHACHA8_SEED_BYTES];
    FILE *source = fopen("/dev/urandom", "rb");
    if (source == NULL)
        return 1;
    size_t size = fread(seed, 1, sizeof seed, source);
    fclose(source);
    maskc_chacha8_init(&generator, masks, KEM_MAX_REQUEST_WORDS);
    return size != sizeof seed || maskc_chacha8_seed(&generator, seed);
}

int main(void)
{
    static uint8_t dk[KEM_KEY_BYTES], ciphertext[KEM_CIPHERTEXT_BYTES];
    kem_secret secret;
    char extra;
    if (read_hex(dk, sizeof dk) || read_hex(ciphertext, sizeof ciphertext) || scanf(" %c", &extra) == 1) {
        fprintf(stderr, "give a key of %d bytes and a ciphertext of %d, in hex\n", KEM_KEY_BYTES, KEM_CIPHERTEXT_BYTES);
        return 2;
    }
    if (seed_generator()) {
        fputs("cannot read a seed from /dev/urandom\n", stderr);
        return 1;
    }
    int status = kem_load_key(&key, dk, sizeof dk, &generator.rng);
    if (status == 0)
        status = kem_decapsulate(&secret, &key, ciphertext, sizeof ciphertext, &generator.rng);
    kem_wipe_key(&key);
    maskc_chacha8_wipe(&generator);
    if (status != 0) {
        fprintf(stderr, "error %d: see kem.h\n", status);
        return 1;
    }

    /* Only a demonstration unmasks the secret, or leaves the clear key and the seed in memory. */
    printf("secret=");
    for (size_t at = 0; at < KEM_SECRET_BYTES; at++) {
        unsigned byte = 0;
        for (size_t i = 0; i < KEM_SHARES; i++)
            byte ^= secret.share[i][at];
        printf("%02x", byte);
    }
    printf("\n");
    kem_wipe_secret(&secret);
    return 0;
}
