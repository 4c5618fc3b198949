#include "poly.h"

/* zetas[i] is 17 to the power of i's 7 bits in reverse. The compiler works it out. */
enum { Z1 = 17, Z2 = Z1 * Z1 % Q, Z4 = Z2 * Z2 % Q, Z8 = Z4 * Z4 % Q };
enum { Z16 = Z8 * Z8 % Q, Z32 = Z16 * Z16 % Q, Z64 = Z32 * Z32 % Q };
#define FACTOR(i, power) ((i) & 64 / power ? Z##power : 1)
#define ZETA(i) (FACTOR(i, 1) * FACTOR(i, 2) % Q * FACTOR(i, 4) % Q * FACTOR(i, 8) % Q \
    * FACTOR(i, 16) % Q * FACTOR(i, 32) % Q * FACTOR(i, 64) % Q)
#define ZETAS4(i) ZETA(i), ZETA(i + 1), ZETA(i + 2), ZETA(i + 3)
#define ZETAS16(i) ZETAS4(i), ZETAS4(i + 4), ZETAS4(i + 8), ZETAS4(i + 12)
#define ZETAS64(i) ZETAS16(i), ZETAS16(i + 16), ZETAS16(i + 32), ZETAS16(i + 48)
static const uint16_t zetas[N / 2] = {ZETAS64(0), ZETAS64(64)};

enum { ONE_OVER_128 = Q - (Q - 1) / 128, RECIPROCAL = (1ull << 40) / Q + 1 };

/* x mod Q, for x below 2^28. There the quotient is exact, so no correction follows that a compiler
 * could turn into a branch. */
static uint16_t reduce(uint32_t x)
{
    uint32_t quotient = (uint32_t)((uint64_t)x * RECIPROCAL >> 40);
    return (uint16_t)(x - quotient * Q);
}

void poly_decode(poly *p, const uint8_t *bytes, unsigned bits)
{
    uint32_t window = 0;
    unsigned held = 0;
    for (unsigned i = 0; i < N; i++) {
        for (; held < bits; held += 8)
            window |= (uint32_t)*bytes++ << held;
        p->at[i] = reduce(window & ((1u << bits) - 1));
        window >>= bits;
        held -= bits;
    }
}

void poly_decompress(poly *p, unsigned bits)
{
    for (unsigned i = 0; i < N; i++)
        p->at[i] = (uint16_t)(((uint32_t)p->at[i] * Q + (1u << (bits - 1))) >> bits);
}

void poly_negate(poly *p)
{
    for (unsigned i = 0; i < N; i++)
        p->at[i] = reduce(Q - (uint32_t)p->at[i]);
}

void poly_add(poly *sum, const poly *p)
{
    for (unsigned i = 0; i < N; i++)
        sum->at[i] = reduce((uint32_t)sum->at[i] + p->at[i]);
}

void poly_ntt(poly *p)
{
    const uint16_t *next = zetas + 1;
    for (unsigned half = N / 2; half >= 2; half /= 2)
        for (uint16_t *x = p->at; x != p->at + N; x += half) {
            uint32_t zeta = *next++;
            for (const uint16_t *end = x + half; x != end; x++) {
                uint32_t a = x[0], b = x[half] * zeta;
                x[0] = reduce(a + b);
                x[half] = reduce(a + Q * Q - b);
            }
        }
}

void poly_inverse_ntt(poly *p)
{
    const uint16_t *next = zetas + N / 2;
    for (unsigned half = 2; half <= N / 2; half *= 2)
        for (uint16_t *x = p->at; x != p->at + N; x += half) {
            uint32_t zeta = *--next;
            for (const uint16_t *end = x + half; x != end; x++) {
                uint32_t a = x[0], b = x[half];
                x[0] = reduce(a + b);
                x[half] = reduce((b + Q - a) * zeta);
            }
        }
    for (unsigned i = 0; i < N; i++)
        p->at[i] = reduce((uint32_t)p->at[i] * ONE_OVER_128);
}

void poly_add_product(poly *sum, const poly *a, const poly *b)
{
    for (unsigned i = 0; i < N; i += 2) {
        /* Each pair is a residue modulo X^2 - gamma. Neighbours have opposite gammas. */
        uint32_t zeta = zetas[N / 4 + i / 4], gamma = i & 2 ? Q - zeta : zeta;
        uint32_t a0 = a->at[i], a1 = a->at[i + 1], b0 = b->at[i], b1 = b->at[i + 1];
        sum->at[i] = reduce(sum->at[i] + a0 * b0 + reduce(a1 * b1) * gamma);
        sum->at[i + 1] = reduce(sum->at[i + 1] + a0 * b1 + a1 * b0);
    }
}
