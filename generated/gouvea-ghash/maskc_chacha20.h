/*
 * A maskc_rng that expands a 32-byte seed with ChaCha20. This file is the same for every build.
 *
 *     MASKC_ALIGNED static uint32_t buffer[NAME_MAX_REQUEST_WORDS];
 *     static maskc_chacha20 generator;
 *
 *     maskc_chacha20_init(&generator, buffer, NAME_MAX_REQUEST_WORDS);
 *     if (maskc_chacha20_seed(&generator, seed) || NAME_P_encode(&port, bytes, &generator.rng)) ...
 *
 * The masks are then pseudo-random, so security is computational. The generator is not masked, and
 * is outside the probing claim: its state gives away every mask. A seed must be secret, and fresh
 * at every boot.
 *
 * The words are the key stream of RFC 8439 under a nonce of zeros, with the block counter carried
 * into the nonce's first word. Names with `internal` in them are no part of the interface.
 */
#ifndef MASKC_CHACHA20_H_INCLUDED
#define MASKC_CHACHA20_H_INCLUDED

#include "maskc.h"

#define MASKC_CHACHA20_SEED_BYTES 32

/* Pass `&generator.rng` to a build; the other fields are private. A copy would repeat the words. */
typedef struct maskc_chacha20 {
    maskc_rng rng; /* its `refill` is NULL unless there is a key */
    uint32_t *buffer;
    size_t capacity;
    uint32_t key[8];
    uint64_t blocks; /* made so far, under all keys */
} maskc_chacha20;

#ifdef __cplusplus
extern "C" {
#endif

#define MASKC_CHACHA20_INTERNAL_ROTATE(x, n) ((x) << ((n) & 31) | (x) >> (-(n) & 31))

/*
 * A quarter round that leaves out the rotations of b and d: they are `late_b` and `late_d` bits
 * behind at first, and 19 and 24 more afterwards. ARM rotates an operand for free.
 */
#define MASKC_CHACHA20_INTERNAL_QUARTER(a, b, c, d, late_b, late_d) \
    a += MASKC_CHACHA20_INTERNAL_ROTATE(b, late_b); \
    d ^= MASKC_CHACHA20_INTERNAL_ROTATE(a, -(late_d)); \
    c += MASKC_CHACHA20_INTERNAL_ROTATE(d, late_d + 16); \
    b ^= MASKC_CHACHA20_INTERNAL_ROTATE(c, -(late_b)); \
    a += MASKC_CHACHA20_INTERNAL_ROTATE(b, late_b + 12); \
    d ^= MASKC_CHACHA20_INTERNAL_ROTATE(a, -(late_d + 16)); \
    c += MASKC_CHACHA20_INTERNAL_ROTATE(d, late_d + 24); \
    b ^= MASKC_CHACHA20_INTERNAL_ROTATE(c, -(late_b + 12))

/* Writes the next 16 words. Here and below, volatile keeps copies from becoming library calls. */
static inline void maskc_chacha20_internal_block(maskc_chacha20 *self, volatile uint32_t *out)
{
    const volatile uint32_t *key = self->key;
    uint32_t a0 = 0x61707865u, a1 = 0x3320646eu, a2 = 0x79622d32u, a3 = 0x6b206574u;
    uint32_t b0 = key[0], b1 = key[1], b2 = key[2], b3 = key[3];
    uint32_t d0 = (uint32_t)self->blocks, d1 = (uint32_t)(self->blocks >> 32), d2 = 0, d3 = 0;
    /* Registers are too few for all four rows, and compilers choose badly what to leave out. */
    volatile uint32_t c0 = key[4], c1 = key[5], c2 = key[6], c3 = key[7];
    uint32_t c;

    for (int rounds = 0; rounds < 20; rounds += 2) {
        c = c0; MASKC_CHACHA20_INTERNAL_QUARTER(a0, b0, c, d0, 0, 0); c0 = c;
        c = c1; MASKC_CHACHA20_INTERNAL_QUARTER(a1, b1, c, d1, 0, 0); c1 = c;
        c = c2; MASKC_CHACHA20_INTERNAL_QUARTER(a2, b2, c, d2, 0, 0); c2 = c;
        c = c3; MASKC_CHACHA20_INTERNAL_QUARTER(a3, b3, c, d3, 0, 0); c3 = c;
        c = c3; MASKC_CHACHA20_INTERNAL_QUARTER(a1, b2, c, d0, 19, 24); c3 = c;
        c = c0; MASKC_CHACHA20_INTERNAL_QUARTER(a2, b3, c, d1, 19, 24); c0 = c;
        c = c1; MASKC_CHACHA20_INTERNAL_QUARTER(a3, b0, c, d2, 19, 24); c1 = c;
        c = c2; MASKC_CHACHA20_INTERNAL_QUARTER(a0, b1, c, d3, 19, 24); c2 = c;
        b0 = MASKC_CHACHA20_INTERNAL_ROTATE(b0, 2 * 19);
        d0 = MASKC_CHACHA20_INTERNAL_ROTATE(d0, 2 * 24);
        b1 = MASKC_CHACHA20_INTERNAL_ROTATE(b1, 2 * 19);
        d1 = MASKC_CHACHA20_INTERNAL_ROTATE(d1, 2 * 24);
        b2 = MASKC_CHACHA20_INTERNAL_ROTATE(b2, 2 * 19);
        d2 = MASKC_CHACHA20_INTERNAL_ROTATE(d2, 2 * 24);
        b3 = MASKC_CHACHA20_INTERNAL_ROTATE(b3, 2 * 19);
        d3 = MASKC_CHACHA20_INTERNAL_ROTATE(d3, 2 * 24);
    }
    out[0] = a0 + 0x61707865u;
    out[1] = a1 + 0x3320646eu;
    out[2] = a2 + 0x79622d32u;
    out[3] = a3 + 0x6b206574u;
    out[4] = b0 + key[0];
    out[5] = b1 + key[1];
    out[6] = b2 + key[2];
    out[7] = b3 + key[3];
    out[8] = c0 + key[4];
    out[9] = c1 + key[5];
    out[10] = c2 + key[6];
    out[11] = c3 + key[7];
    out[12] = d0 + (uint32_t)self->blocks;
    out[13] = d1 + (uint32_t)(self->blocks >> 32);
    out[14] = d2;
    out[15] = d3;
    self->blocks++;
}

/* Moves the unread words to the front, which keeps them aligned, and adds as few as will do. */
static inline int maskc_chacha20_internal_fill(maskc_chacha20 *self, size_t words)
{
    /* Not inlined, so that the rounds have all registers to themselves. */
    void (*volatile block)(maskc_chacha20 *, volatile uint32_t *) = maskc_chacha20_internal_block;
    volatile uint32_t *buffer = self->buffer;
    size_t ready = 0;

    for (const uint32_t *unread = self->rng.next, *end = self->rng.end; unread < end; unread++)
        buffer[ready++] = *unread;
    while (ready < words && self->blocks != ~(uint64_t)0) {
        if (self->capacity - ready >= 16) {
            block(self, buffer + ready);
            ready += 16;
        } else {
            volatile uint32_t last[16];
            block(self, last);
            for (size_t index = 0; ready < self->capacity; index++)
                buffer[ready++] = last[index];
        }
    }
    self->rng.next = self->buffer;
    self->rng.end = self->buffer + ready;
    return ready < words;
}

/* Returns non-zero if the seed is all zeros. */
static inline int maskc_chacha20_internal_set_key(maskc_chacha20 *self, const uint8_t *seed)
{
    volatile uint32_t *key = self->key;
    uint32_t any = 0;
    for (int index = 0; index < 8; index++, seed += 4) {
        uint32_t word = (uint32_t)seed[0] | (uint32_t)seed[1] << 8 | (uint32_t)seed[2] << 16
            | (uint32_t)seed[3] << 24;
        key[index] = word;
        any |= word;
    }
    return any == 0;
}

/*
 * Overwrites the frames that its caller's earlier callees have left. All of them are called through
 * volatile pointers, so that none is inlined and their frames start at the same place.
 */
static inline void maskc_chacha20_internal_clear_stack(void)
{
    volatile uintptr_t frames[64];
    for (volatile uintptr_t *word = frames; word != frames + 64; word += 4) {
        word[0] = 0;
        word[1] = 0;
        word[2] = 0;
        word[3] = 0;
    }
}

static inline int maskc_chacha20_internal_refill(maskc_rng *rng, size_t words)
{
    int (*volatile fill)(maskc_chacha20 *, size_t) = maskc_chacha20_internal_fill;
    void (*volatile clear_stack)(void) = maskc_chacha20_internal_clear_stack;
    maskc_chacha20 *self = (maskc_chacha20 *)(void *)rng;
    int failed;

    if (rng->refill == NULL || words > self->capacity)
        return 1;
    failed = fill(self, words);
    clear_stack();
    return failed;
}

/* Zeroes the key and the buffer. The generator then refuses until it is seeded again. */
static inline void maskc_chacha20_wipe(maskc_chacha20 *generator)
{
    generator->rng.next = generator->rng.end = generator->buffer;
    generator->rng.refill = NULL;
    for (size_t index = 0; index < 8; index++)
        ((volatile uint32_t *)generator->key)[index] = 0;
    for (size_t index = 0; index < generator->capacity; index++)
        ((volatile uint32_t *)generator->buffer)[index] = 0;
}

/*
 * Starts a generator that has no seed yet. The buffer holds `words` words, at least
 * NAME_MAX_REQUEST_WORDS of each build that it serves. For NEON it is MASKC_ALIGNED.
 */
static inline void maskc_chacha20_init(maskc_chacha20 *generator, uint32_t *buffer, size_t words)
{
    generator->buffer = buffer;
    generator->capacity = buffer != NULL ? words : 0;
    generator->blocks = 0;
    maskc_chacha20_wipe(generator);
}

/*
 * Replaces the key, and drops the unread words. The counter runs on, so that even the same seed
 * gives new words. Returns 0; or non-zero, with the generator wiped, if it has no buffer or if the
 * seed is all zeros, as from a dead source.
 */
MASKC_MUST_USE static inline int maskc_chacha20_seed(
    maskc_chacha20 *generator, const uint8_t seed[MASKC_CHACHA20_SEED_BYTES])
{
    int (*volatile set_key)(maskc_chacha20 *, const uint8_t *) = maskc_chacha20_internal_set_key;
    void (*volatile clear_stack)(void) = maskc_chacha20_internal_clear_stack;
    int failed = set_key(generator, seed);

    clear_stack();
    if (failed || generator->capacity == 0) {
        maskc_chacha20_wipe(generator);
        return 1;
    }
    generator->rng.next = generator->rng.end = generator->buffer;
    generator->rng.refill = maskc_chacha20_internal_refill;
    return 0;
}

/*
 * Makes `words` words readable now, so that a call which needs no more does not stop to refill.
 * Returns 0; or non-zero if there is no seed, the buffer is smaller, or the counter is at its end.
 */
MASKC_MUST_USE static inline int maskc_chacha20_reserve(maskc_chacha20 *generator, size_t words)
{
    return maskc_chacha20_internal_refill(&generator->rng, words);
}

#undef MASKC_CHACHA20_INTERNAL_QUARTER
#undef MASKC_CHACHA20_INTERNAL_ROTATE

#ifdef __cplusplus
}
#endif

#endif
