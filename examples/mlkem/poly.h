/* Polynomials of ML-KEM. Each function works on one share or on public data, and none has a branch,
 * an index or a division that depends on a coefficient. */
#ifndef POLY_H
#define POLY_H

#include "maskc.h"

enum { Q = 3329, N = 256 };

/* Coefficients are always below Q. On a little-endian core, this is the string of one share that a
 * port takes and gives. It is aligned so that no word holds parts of two shares. */
typedef struct {
    MASKC_ALIGNED uint16_t at[N];
} poly;

/* ByteDecode of FIPS 203, from 32 * bits bytes. */
void poly_decode(poly *p, const uint8_t *bytes, unsigned bits);
void poly_decompress(poly *p, unsigned bits);

void poly_negate(poly *p);
void poly_add(poly *sum, const poly *p);

void poly_ntt(poly *p);
void poly_inverse_ntt(poly *p);
/* sum += a * b, all in the NTT domain. */
void poly_add_product(poly *sum, const poly *a, const poly *b);

#endif
